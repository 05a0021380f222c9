package playbooks

import (
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/triage"
)

func TestNodeDegraded(t *testing.T) {
	onlyInTheLog := failing("").DaemonSet(refs.MachineConfigNamespace, "machine-config-daemon", scenario.On("worker-0", scenario.Printing(
		`E0612 Marking Degraded due to: unexpected on-disk state validating against rendered-worker-a: content mismatch for file "/etc/motd"`)))
	run(t,
		kase{"a reason that nobody knows", failing("the moon is full"), one(triage.Stuck, "blocker node-degraded Node/worker-0", "the moon is full").explaining("MachineConfigPool/worker")},
		kase{"a known one, only in the daemon's log", onlyInTheLog, one(triage.Stuck, "blocker on-disk-drift Node/worker-0", "/etc/motd")},
		kase{"in its first minute", healthy().Rendered("worker", hour).Told("worker-0").Failing("worker-0", "connection refused", minute), one(triage.Progressing, "note node-degraded Node/worker-0")},
	)
}
