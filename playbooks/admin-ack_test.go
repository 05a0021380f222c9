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

func TestAnAdminGateIsKnownByItsText(t *testing.T) {
	const key, text = "ack-4.19-boot-images", "Boot images will be updated for you."
	gated := func() *scenario.Cluster {
		return healthy().AdminGate(key, text).VersionSays("Upgradeable", "False", "RiskNameNotCompatibleWithReasonProperty", text, day).RefusedByGate(scenario.NextMinor, hour)
	}
	acknowledged := func(c *scenario.Cluster) *scenario.Cluster {
		c.ConfigMap("openshift-config", "admin-acks").Data = map[string]string{key: "true"}
		return c
	}
	const retried = "release-not-accepted ClusterVersion/version"
	run(t,
		kase{"closed", gated(), one(triage.Stuck, "blocker admin-ack ConfigMap/openshift-config/admin-acks", key).offering("ack-admin-gate disruptive", "cancel-update disruptive")},
		kase{"opened, and never tried again", acknowledged(gated()), one(triage.Stuck, "blocker "+retried, "no longer holds").offering("cancel-update disruptive")},
		kase{"opened just now", acknowledged(gated().RefusedByGate(scenario.NextMinor, minute)), one(triage.Progressing, "note "+retried, "no longer holds")},
	)
}
