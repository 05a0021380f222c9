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

func TestTheSourceOfARenderError(t *testing.T) {
	const root = "blocker render-failed MachineConfigPool/worker"
	failed := func(why string, old bool) *scenario.Cluster {
		return healthy().PoolSays("worker", "RenderDegraded", "True", "Failed to render configuration for pool worker: "+why, hour).With(withSource("60-shell", noAnnotations, "{extensions: [zsh]}", old))
	}
	run(t,
		kase{"an extension", failed("invalid extensions found: [zsh]", true), one(triage.Stuck, root, "MachineConfig 60-shell sets the extension zsh", "kubectl-create")},
		kase{"by its name", failed("machine config: 60-shell contains invalid ignition config", true), one(triage.Stuck, root, "MachineConfig 60-shell is named")},
		kase{"a bystander", failed("invalid kernel type", true), one(triage.Stuck, root).without("60-shell")},
	)
}

func TestPatienceWithANodeDelaysNothingElse(t *testing.T) {
	for _, playbook := range []string{"render-failed", "cordoned-node", "node-degraded", "os-update-failed"} {
		severity := func(patience triage.Patience) triage.Severity {
			if d := diagnose(t, named(playbook).Source(), triage.Options{Patience: patience}); len(d.Findings) > 0 && d.Findings[0].Playbook == playbook {
				return d.Findings[0].Severity
			}
			return triage.Note
		}
		if severity(triage.Patience{NodeDown: 99 * day}) != triage.Blocker || severity(triage.Patience{Retry: 99 * day}) != triage.Note {
			t.Errorf("%s must wait out Retry, and not NodeDown", playbook)
		}
	}
}
