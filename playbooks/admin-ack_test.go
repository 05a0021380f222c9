package playbooks

import (
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestAdminAck(t *testing.T) {
	const key, subject = "ack-4.19-api-removals-in-4.20", "admin-ack ConfigMap/openshift-config/admin-acks"
	gated := func() *scenario.Cluster { return healthy().AdminGate(key, "Check the removed APIs.") }
	acknowledged := gated()
	acknowledged.ConfigMap("openshift-config", "admin-acks").Data = map[string]string{key: "true"}
	run(t,
		kase{"holding a minor update", gated().RefusedByGate(scenario.NextMinor, minute), one(triage.Stuck, "blocker "+subject, key, "Check the removed APIs.").offering("ack-admin-gate disruptive", "cancel-update disruptive")},
		kase{"at rest", gated(), one(triage.Healthy, "warning "+subject).withFields(`"blocks":"minor"`).offering("ack-admin-gate disruptive")},
		kase{"beside a patch update", gated().Updating(scenario.NextPatch, minute), quiet(triage.Progressing)},
		kase{"just acknowledged", acknowledged, quiet(triage.Healthy)},
	)
}

func TestCheckTellsPatchFromMinor(t *testing.T) {
	source := healthy().AdminGate("ack-4.19-x", "Read this.").Source()
	for target, blocked := range map[string]bool{"": true, scenario.NextMinor: true, scenario.NextPatch: false} {
		r := diagnose(t, source, triage.Options{Deep: true, Target: target}).Readiness
		if r.Blocked != blocked || len(r.Patch) != 0 || len(r.Minor) != 1 {
			t.Errorf("to %q: got %+v, want blocked %v by one minor gate", target, r, blocked)
		}
	}
}
