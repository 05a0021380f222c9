package bench

import (
	"fmt"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/internal/released"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

const mebibyte = 1 << 20

const (
	fleetPoll    = time.Minute
	fleetMinutes = 3
)

// BenchmarkFleet runs the real binary and the first release side by side, with their default rates, each on clusters
// of 30 nodes that are 50 ms away. One in 20 is upgrading and one in 20 hangs. The first minute, with all its
// handshakes, is reported apart from those that follow. Deep passes go on throughout, as in any fleet that has just started.
func BenchmarkFleet(b *testing.B) {
	const nodes = 30
	release := must(released.All[0].Binary(b.Context()))
	binary := bottest.Binary(b)
	for _, size := range []int{100, 1000} {
		b.Run(fmt.Sprint(size, " clusters"), func(b *testing.B) {
			quiet := recordMinutes(b, grow(scenario.Healthy(time.Now()), nodes), triage.Healthy, fleetMinutes, release)
			upgrading := recordMinutes(b, grow(scenario.Healthy(time.Now()).UpdatingNodes(scenario.NextPatch, time.Hour).
				Rendered("master", 10*time.Minute).Rendered("worker", 10*time.Minute).
				Rebooting("master-0", time.Minute).Draining("worker-0", time.Minute), nodes), triage.Progressing, fleetMinutes, release)
			ours, before := newFleet(b, size, quiet, upgrading), newFleet(b, size, quiet, upgrading)
			ours.start(binary)
			before.start(release)
			for minute := range fleetMinutes {
				ours.replay(minute)
				before.replay(minute)
				for range 6 {
					time.Sleep(fleetPoll / 6)
					ours.sampleMemory()
					before.sampleMemory()
				}
				ours.endMinute()
				before.endMinute()
			}
			b.ReportMetric(ours.report("")/before.report("release-"), "of-release")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// A fleet is one bot and its own clusters.
type fleet struct {
	*testing.B
	bot       *bottest.Bot
	run       *bottest.Run
	answering map[*replay][]recording
	began     time.Time

	minutes []usage // at the end of each
	memory  float64
}

type usage struct {
	at         time.Time
	cpu, polls float64
}

func newFleet(b *testing.B, size int, quiet, upgrading []recording) *fleet {
	f, clusters := &fleet{B: b, answering: map[*replay][]recording{}}, map[string]*rest.Config{}
	for n := range size {
		cluster := newReplay(b, nil)
		clusters[fmt.Sprint("cluster-", n)] = cluster.config
		if n%20 == 0 {
			f.answering[cluster] = upgrading
		} else if n%20 > 1 {
			f.answering[cluster] = quiet
		}
	}
	f.replay(0)
	f.bot = bottest.New(b, bottest.Options{Clusters: clusters, Config: fmt.Sprintf("poll: '@every %s'\ngrace: 5m", fleetPoll)})
	f.bot.Slack.SetRateLimits(true)
	return f
}

func (f *fleet) start(binary string) { f.began, f.run = time.Now(), f.bot.StartBinaryAt(binary) }

func (f *fleet) replay(minute int) {
	for cluster, recordings := range f.answering {
		cluster.recording.Store(&recordings[minute])
	}
}

func (f *fleet) gauge(name string) float64 {
	value := f.run.Metric(name)
	if value == 0 {
		f.Fatal("the bot does not answer for its metrics; this benchmark needs a core to itself")
	}
	return value
}

func (f *fleet) sampleMemory() { f.memory = max(f.memory, f.gauge("process_resident_memory_bytes")) }

func (f *fleet) endMinute() {
	f.minutes = append(f.minutes, usage{time.Now(), f.gauge("process_cpu_seconds_total"), f.gauge("upgradebot_polls_total")})
}

// report returns the cores that the bot used after its first minute.
func (f *fleet) report(prefix string) float64 {
	var gap time.Duration
	for cluster := range f.answering {
		if gap = max(gap, cluster.longestGap(f.began)); cluster.unknown.Load() != nil {
			f.Fatalf("the bot asked for %s, which was not recorded", *cluster.unknown.Load())
		}
	}
	if failed := f.run.Metric(`upgradebot_polls_total{result="error"`); failed > 0 {
		f.Fatalf("%v polls were not recorded", failed)
	}
	first, last := f.minutes[0], f.minutes[len(f.minutes)-1]
	seconds := last.at.Sub(first.at).Seconds()
	cores := (last.cpu - first.cpu) / seconds
	f.ReportMetric(cores, prefix+"cores")
	f.ReportMetric(first.cpu/first.at.Sub(f.began).Seconds(), prefix+"cores-at-start")
	f.ReportMetric((last.polls-first.polls)/seconds, prefix+"polls/s")
	f.ReportMetric(f.memory/mebibyte, prefix+"peak-MiB")
	f.ReportMetric(gap.Seconds(), prefix+"longest-gap-s")
	return cores
}
