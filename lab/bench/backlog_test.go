package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
	"github.com/upgradebot/upgradebot/triage"
)

// BenchmarkBacklog gives one cluster 2,000 nodes with an error each, and breaks another as their threads start to arrive in the same channel.
func BenchmarkBacklog(b *testing.B) {
	const faults, mostThreads, longestWait = 2000, 10, 5 * time.Second
	noisy := scenario.Healthy(time.Now())
	for n := range faults {
		// Errors that differ only in their numbers would be one cause.
		node, setting := fmt.Sprint("node-", n), fmt.Sprintf("tune%c%c%c", 'g'+n/400, 'g'+n/20%20, 'g'+n%20)
		noisy.AddNode(node, "worker").Failing(node, "the kernel has no setting "+setting, time.Hour)
	}
	broken := record(b, scenario.PausedMaster(time.Now()), triage.Stuck)
	other := newReplay(b, record(b, scenario.Healthy(time.Now()), triage.Healthy))
	clusters := map[string]*rest.Config{"noisy": newReplay(b, record(b, noisy, triage.Stuck)).config, "other": other.config}

	bot := bottest.New(b, bottest.Options{Clusters: clusters})
	bot.Slack.SetRateLimits(true)
	run := bot.StartBinary()

	bot.Slack.WaitMessage(b, "noisy: ", "the kernel has no setting")
	other.recording.Store(&broken)
	start := time.Now()
	bot.Slack.WaitMessage(b, "other: ", "Cause: The master pool is paused")
	wait := time.Since(start)
	behind := run.Metric("upgradebot_outbox_depth")

	run.AwaitDelivered()
	if found := run.Metric(`upgradebot_cluster_findings{cluster="noisy",severity="blocker"`); found < faults {
		b.Fatalf("the bot found %v blockers", found)
	}
	threads := len(slices.DeleteFunc(bot.Slack.Messages(labslack.Channel), func(m labslack.Message) bool { return !m.Contains("noisy: ") }))
	if threads > mostThreads || wait > longestWait {
		b.Errorf("%d threads, and the other cluster's blocker took %s", threads, wait)
	}
	b.ReportMetric(float64(threads), "threads")
	b.ReportMetric(wait.Seconds(), "other-blocker-s")
	b.ReportMetric(behind, "overtaken")
	b.ReportMetric(run.Metric("process_resident_memory_bytes")/mebibyte, "MiB")
	b.ReportMetric(0, "ns/op")
}
