package drains

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/live"
)

var (
	firstSeed = flag.Uint64("first", 1000, "the benchmark's first seed")
	seeds     = flag.Uint64("seeds", 100, "how many clusters the benchmark drains")
)

// A trial is the rehearsal of one cluster, and what then happened.
type trial struct {
	seed uint64
	triage.ReadinessCheck
	outcome
}

func (r *rig) try(seed uint64) trial {
	r.build(generate(seed))
	source := must(live.New(r.server.Config()))
	defer source.Close()
	checklist := playbooks.Checklist()
	checklist.Prechecks = slices.DeleteFunc(checklist.Prechecks, func(p *triage.Precheck) bool { return p.ID != "drain" })
	// An hour on, so that what is unwell has been so for long.
	d := triage.Diagnose(r.ctx, live.NewCache(source), nil, triage.Options{Now: time.Now().Add(time.Hour), Deep: true, Checklist: checklist})
	return trial{seed, d.Readiness.Checks[0], r.update()}
}

func (t trial) stuck() bool { return len(t.held) > 0 }

func (t trial) foreseen() bool { return t.Result == triage.Fail || t.Result == triage.Warn }

// named reports that a problem is about a workload that held the drain.
func (t trial) named() bool {
	return slices.ContainsFunc(t.Problems, func(p triage.Problem) bool {
		return slices.ContainsFunc(t.held, func(pod corev1.Pod) bool { return pod.Namespace == p.Object.Namespace })
	})
}

// wronglyFailed reports a drain that went through although the rehearsal said that it would not.
func (t trial) wronglyFailed() bool {
	return slices.ContainsFunc(t.Problems, func(p triage.Problem) bool {
		return p.Result == triage.Fail && (!t.stuck() || slices.ContainsFunc(t.drained, func(node string) bool { return strings.HasPrefix(p.Summary, "Node "+node+" ") }))
	})
}

func (t trial) String() string {
	happened := "drained"
	if t.stuck() {
		happened = fmt.Sprintf("stuck on %s by %s (%s)", t.held[0].Spec.NodeName, t.held[0].Name, t.why)
	}
	return fmt.Sprintf("seed %d: %s; %s: %s", t.seed, happened, t.Result, t.Summary)
}

func TestTheRehearsalAgreesWithRealDrains(t *testing.T) {
	r := newRig(t)
	for seed, want := range map[uint64]triage.CheckResult{3: triage.Pass, 5: triage.Pass, 7: triage.Fail, 28: triage.Fail} {
		got := r.try(seed)
		if t.Log(got); got.Result != want || got.named() != got.foreseen() || got.stuck() != got.foreseen() || got.wronglyFailed() {
			t.Errorf("want %s and a drain that agrees, got %s", want, got)
		}
	}
}

// BenchmarkRealDrains rehearses each cluster and then drains it. It fails if the rehearsal is not accurate enough.
func BenchmarkRealDrains(b *testing.B) {
	r := newRig(b)
	for b.Loop() {
		n := map[string]float64{"stuck": 0, "stuck-fail": 0, "stuck-warn": 0, "stuck-named": 0, "drained": 0, "drained-warn": 0, "wrongly-failed": 0}
		for seed := range *seeds {
			t := r.try(*firstSeed + seed)
			if testing.Verbose() || t.stuck() != t.foreseen() {
				fmt.Println(t)
			}
			sort := "drained"
			if t.stuck() {
				sort = "stuck"
				n["stuck-by-"+t.why]++
			}
			n[sort]++
			n[sort+"-"+string(t.Result)]++
			if t.named() {
				n["stuck-named"]++
			}
			if t.wronglyFailed() || t.Result == triage.Unchecked {
				n["wrongly-failed"]++
				b.Error(t, t.Problems)
			}
		}
		for name, count := range n {
			b.ReportMetric(count, name)
		}
		if *seeds >= 100 && (min(n["stuck"], n["drained"]) < 0.3*float64(*seeds) || n["stuck-fail"]+n["stuck-warn"] < 0.9*n["stuck"] || n["drained-warn"] > 0.1*n["drained"]) {
			b.Errorf("short of the target: %v", n)
		}
	}
}
