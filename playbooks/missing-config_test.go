package playbooks

import (
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestMissingConfig(t *testing.T) {
	const root = "blocker missing-config Node/worker-1"
	onTheNode := func(release string) *scenario.Cluster {
		return healthy().At(release).Rendered("worker", hour).Told("worker-1").Failing("worker-1", `machineconfig.machineconfiguration.openshift.io "rendered-worker-old" not found`, hour)
	}
	silent := func() *scenario.Cluster {
		return healthy().Rendered("worker", 2*hour).Told("worker-1").Annotated("worker-1", "currentConfig", "rendered-worker-gone")
	}
	run(t,
		kase{"in an annotation", scenario.MissingConfig(now), one(triage.Stuck, root, "rendered-worker-0b9ad5e1", "currentConfig annotation").explaining("MachineConfigPool/worker")},
		kase{"in the journal of an old release", onTheNode("4.10.3"), one(triage.Stuck, root, "rendered-worker-old", "journal", "force file cannot help")},
		kase{"on the disk of a new one", onTheNode("4.16.3"), one(triage.Stuck, root, "/etc/machine-config-daemon/currentconfig").without("journal")},
		kase{"with a daemon that does not say", silent(), one(triage.Stuck, root, "rendered-worker-gone")},
		kase{"with no MachineConfigs to read", silent().Unread(triage.MachineConfigs.Resource), one(triage.Stuck, "blocker node-stalled Node/worker-1")},
		kase{"with none at all", healthy().Remove(triage.MachineConfigs.Resource, "", ""), quiet(triage.Healthy)},
	)
}
