package playbooks

import (
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/triage"
)

func TestNodeStalled(t *testing.T) {
	rolling := func(ago time.Duration) *scenario.Cluster { return healthy().Rendered("worker", ago) }
	const root = "blocker node-stalled Node/worker-0"
	run(t,
		kase{"told, and never accepted", scenario.NeverAccepted(now), one(triage.Stuck, "blocker node-stalled Node/master-0", "never accepted", "Failed compatibility validation").withEvidence("spec.configVersion.desired")},
		kase{"told a moment ago", rolling(minute).Told("worker-0").Reporting("worker-0", "UpdatePrepared", "", minute), one(triage.Progressing, "note nodes-updating Node/worker-0", "preparing for 1m")},
		kase{"at one step", rolling(2*hour).Drained("worker-0", 2*hour).Reporting("worker-0", "AppliedFilesAndOS", "Applying files", hour), one(triage.Stuck, root, "applying the config for 1h")},
		kase{"a slow drain, then a fresh step", rolling(50*minute).Drained("worker-0", 50*minute).Reporting("worker-0", "AppliedFilesAndOS", "", minute), one(triage.Progressing, "note nodes-updating Node/worker-0")},
		kase{"an older cluster, with no MachineConfigNodes", rolling(2 * hour).At("4.12.5").Told("worker-0"), one(triage.Stuck, root, "never accepted")},
		kase{"its daemon does not run", rolling(2*hour).Told("worker-0").DaemonSet(refs.MachineConfigNamespace, "machine-config-daemon", scenario.On("worker-0", scenario.Crashing("panic", day))),
			one(triage.Stuck, root, "daemon is not running")},
		kase{"a report that lags the annotations", healthy().Reporting("worker-0", "Resumed", "", day).Rendered("worker", 2*hour).Told("worker-0"), one(triage.Stuck, root, "annotations are what counts")},
		kase{"a report that lags an idle node", healthy().Reporting("worker-0", "Resumed", "", day).Rendered("worker", day).Updated(day, "worker-0", "worker-1", "worker-2"),
			one(triage.Healthy, "note node-stalled MachineConfigNode/worker-0", "annotations are what counts")},
	)
}
