//go:build unix

package playbooks

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

// replayed gives each answer again from memory, so that only the diagnosis is measured.
type replayed struct {
	triage.Source
	answers sync.Map
}

func (r *replayed) Read(ctx context.Context, q triage.Query) ([]json.RawMessage, error) {
	answer, _ := r.answers.LoadOrStore(q, sync.OnceValues(func() ([]json.RawMessage, error) { return r.Source.Read(ctx, q) }))
	return answer.(func() ([]json.RawMessage, error))()
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// measure reports the CPU time of one deep diagnosis, which must have the wanted number of findings.
func measure(b *testing.B, source triage.Source, playbooks []*triage.Playbook, findings int) {
	replay := &replayed{Source: source}
	once := func() {
		if d := triage.Diagnose(b.Context(), replay, playbooks, triage.Options{Now: now, Deep: true}); len(d.Findings) != findings || len(d.BlindSpots) > 0 {
			b.Fatalf("got %.500q and %v", roots(d), d.BlindSpots)
		}
	}
	once()
	replay.Source = nil // the collector would go over its objects again and again
	runtime.GC()
	start := cpuTime(b)
	for b.Loop() {
		once()
	}
	b.ReportMetric((cpuTime(b)-start).Seconds()/float64(b.N), "cpu-s/op")
}

// copies adds n copies of the objects whose names hold a word, each with another name for it. The builder is too slow for thousands.
func copies(b *testing.B, s *scenario.Snapshot, word string, n int) {
	var kept, added []*unstructured.Unstructured
	for _, u := range s.Objects {
		if !strings.Contains(u.GetName(), word) {
			kept = append(kept, u)
			continue
		}
		text := encode(b, u)
		for i := range n {
			added = append(added, &unstructured.Unstructured{})
			renamed := strings.ReplaceAll(text, word, fmt.Sprint(word, i))
			if err := added[len(added)-1].UnmarshalJSON([]byte(renamed)); err != nil {
				b.Fatal(err)
			}
		}
	}
	s.Objects = append(kept, added...)
}

// Every pod is on one of the 15 draining nodes, which is the worst case.
func BenchmarkVolumeOfPods(b *testing.B) {
	for _, pods := range []int{1500, 15000} {
		b.Run(fmt.Sprint(pods), func(b *testing.B) {
			c := healthy()
			for i := range 15 {
				c.AddNode(fmt.Sprint("drained-", i), "worker")
			}
			c.Rendered("worker", hour)
			for i := range 15 {
				c.Draining(fmt.Sprint("drained-", i), hour)
			}
			replicas := []scenario.PodState{scenario.On("drained-0", scenario.Crashing("boom", day))}
			for i := range 24 {
				replicas = append(replicas, scenario.On(fmt.Sprint("drained-", i%15)))
			}
			source := c.Deployment("shop", "webshop", replicas...).Budget("shop", "webshop", "webshop", 24).Source()
			copies(b, source, "webshop", pods/25)
			measure(b, source, All(), 1)
		})
	}
}

func BenchmarkVolumeOfText(b *testing.B) {
	for _, shape := range slices.Sorted(maps.Keys(floods)) {
		b.Run(shape, func(b *testing.B) {
			c := waitingOn("authentication")
			for _, operator := range []string{"authentication", "console", "monitoring", "kube-apiserver"} {
				c.Degraded(operator, "Failed", flood(floods[shape], 1<<20)+noSuchHost, hour)
			}
			measure(b, c.Source(), All(), 1)
		})
	}
}

func BenchmarkVolumeOfNodes(b *testing.B) {
	const node = "spare"
	for name, fault := range map[string]func(*scenario.Cluster){
		"down": func(c *scenario.Cluster) { c.Down(node, hour) },
		"degraded": func(c *scenario.Cluster) {
			c.Told(node).Failing(node, "dial tcp 10.0.1.7:443: connection refused", hour)
		},
		"draining": func(c *scenario.Cluster) { c.Draining(node, 2*hour) },
		"stalled":  func(c *scenario.Cluster) { c.Told(node) },
	} {
		for _, nodes := range []int{500, 5000} {
			b.Run(fmt.Sprint(name, "/", nodes), func(b *testing.B) {
				source := healthy().AddNode(node, "worker").Rendered("worker", 3*hour).With(fault).Source()
				copies(b, source, node, nodes)
				measure(b, byKind(source), All(), 1)
			})
		}
	}
}

// byKind spares each of thousands of reads a look at every object.
func byKind(s *scenario.Snapshot) triage.Source {
	index := indexed{Snapshot: s, objects: map[[2]string][]*unstructured.Unstructured{}}
	for _, u := range s.Objects {
		for _, key := range [][2]string{{u.GetKind()}, {u.GetKind(), u.GetName()}} {
			index.objects[key] = append(index.objects[key], u)
		}
	}
	return index
}

type indexed struct {
	*scenario.Snapshot
	objects map[[2]string][]*unstructured.Unstructured
}

func (i indexed) Read(ctx context.Context, q triage.Query) ([]json.RawMessage, error) {
	return (&scenario.Snapshot{Objects: i.objects[[2]string{q.Resource.Kind, q.Name}]}).Read(ctx, q)
}

func BenchmarkVolumeOfPools(b *testing.B) {
	for _, pools := range []int{20, 200} {
		b.Run(fmt.Sprint(pools), func(b *testing.B) {
			source := healthy().AddPool("spare").AddNode("spare-node", "spare").Rendered("spare", hour).Paused("spare", "oc", hour).Source()
			copies(b, source, "spare", pools)
			measure(b, source, All(), 1)
		})
	}
}

// Half of the findings differ, and each of those causes one of the others.
func BenchmarkVolumeOfFindings(b *testing.B) {
	for _, n := range []int{200, 2000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			many := &triage.Playbook{ID: "many", Run: func(*triage.Cluster) (findings []triage.Finding) {
				for i := range n / 2 {
					cause, effect := triage.Pods.Ref("shop", fmt.Sprint("cause-", i)), triage.Pods.Ref("shop", fmt.Sprint("effect-", i))
					findings = append(findings,
						triage.Finding{Severity: triage.Warning, Subject: effect, CausedBy: []triage.Ref{cause}},
						triage.Finding{Severity: triage.Blocker, Subject: cause, Summary: nameOf(i/100) + nameOf(i%100)})
				}
				return findings
			}}
			measure(b, healthy().Source(), []*triage.Playbook{many}, n/2)
		})
	}
}
