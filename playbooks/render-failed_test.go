package playbooks

import (
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestRenderFailed(t *testing.T) {
	failed := func(ago time.Duration) *scenario.Cluster {
		return healthy().PoolSays("master", "RenderDegraded", "True", "Failed to render configuration for pool master: no MachineConfigs found", ago).
			PoolSays("worker", "RenderDegraded", "True", "Failed to render configuration for pool worker: invalid kernel type", ago)
	}
	run(t,
		kase{"for two reasons", failed(hour), one(triage.Stuck, "blocker render-failed MachineConfigPool/master").and("blocker render-failed MachineConfigPool/worker")},
		kase{"for a moment", failed(minute), one(triage.Healthy, "note render-failed MachineConfigPool/master").and("note render-failed MachineConfigPool/worker")},
	)
}
