package bench

import (
	"fmt"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
	"github.com/upgradebot/upgradebot/triage"
)

// BenchmarkCheckOf100 has two people ask the real binary, with its default settings and its polls running, about
// 100 clusters of 30 nodes and 300 more pods that are 50 ms away. One hangs, and one in ten has a budget that allows nothing.
func BenchmarkCheckOf100(b *testing.B) {
	const size, nodes, limit = 100, 30, 30 * time.Second
	withWorkloads := func() *scenario.Cluster {
		c := grow(scenario.Healthy(time.Now()), nodes)
		for i := range 100 {
			on := func(replica int) scenario.PodState {
				return scenario.On(fmt.Sprint("worker-", (3*i+replica)%(nodes-3)))
			}
			c.Deployment("apps", fmt.Sprint("app-", i), on(0), on(1), on(2)).Budget("apps", fmt.Sprint("app-", i), fmt.Sprint("app-", i), 2)
		}
		return c
	}
	ready := record(b, withWorkloads(), triage.Healthy)
	blocked := record(b, withWorkloads().Deployment("shop", "cart", scenario.On("worker-1")).Budget("shop", "cart", "cart", 1), triage.Healthy)
	clusters := map[string]*rest.Config{}
	var replays []*replay
	for n := range size {
		replies := ready
		if n == size-1 {
			replies = nil
		} else if n%10 == 0 {
			replies = blocked
		}
		replays = append(replays, newReplay(b, replies))
		clusters[fmt.Sprint("cluster-", n)] = replays[n].config
	}
	bot := bottest.New(b, bottest.Options{Clusters: clusters, Config: "poll: '@every 1m'\ngrace: 5m"})
	run := bot.StartBinary()
	bot.Slack.WaitConnected(b, 2)

	askers, start, cpu := []string{labslack.Approver, labslack.Member}, time.Now(), run.Metric("process_cpu_seconds_total")
	for _, asker := range askers {
		must(bot.Slack.Command(asker, labslack.Channel, "/upgrade check cluster-* "+scenario.NextPatch))
	}
	for _, asker := range askers {
		if answer := bot.Slack.WaitPrivate(b, asker, "on 100 clusters"); !answer.Contains("89 ready, 10 blocked, 1 unknown") {
			b.Fatal(answer.Text)
		}
	}
	took := time.Since(start)
	for _, cluster := range replays {
		if unknown := cluster.unknown.Load(); unknown != nil {
			b.Fatal("the bot asked for something that was not recorded: ", *unknown)
		}
	}
	if took > limit {
		b.Errorf("the answer took %s, and must come within %s", took, limit)
	}
	b.ReportMetric(took.Seconds(), "answer-s")
	b.ReportMetric(run.Metric("process_cpu_seconds_total")-cpu, "cpu-s")
	b.ReportMetric(run.Metric("process_resident_memory_bytes")/mebibyte, "MiB")
	b.ReportMetric(0, "ns/op")
}
