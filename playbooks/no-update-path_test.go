package playbooks

import (
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestNoUpdatePath(t *testing.T) {
	const root = "blocker no-update-path ClusterVersion/version"
	invalid := healthy().Requested("4.19.99", hour).VersionSays("Invalid", "True", "InvalidClusterVersion",
		`The cluster version is invalid: spec.desiredUpdate.version: Invalid value: "4.19.99": when image is empty the update must be a previous version or an available update`, hour)
	run(t,
		kase{"a rollback", named("no-update-path"), one(triage.Stuck, root, "rollback is unsupported").offering("cancel-update disruptive")},
		kase{"a version that is not offered", invalid, one(triage.Stuck, root, "not offered").offering("cancel-update disruptive")},
	)
	connected := func() *scenario.Cluster { return healthy().VersionSays("RetrievedUpdates", "True", "", "", day) }
	for _, k := range []struct {
		cluster *scenario.Cluster
		target  string
		want    want
	}{
		{connected(), "4.21.0", one(triage.Healthy, "warning no-update-path ClusterVersion/version", "through 4.20 first")},
		{connected(), "4.19.11", one(triage.Healthy, "warning no-update-path ClusterVersion/version", "does not offer it")},
		{connected(), "4.19.2", one(triage.Healthy, "warning no-update-path ClusterVersion/version", "rollback")},
		{connected(), scenario.NextMinor, quiet(triage.Healthy)},
		{healthy(), "4.19.11", quiet(triage.Healthy)},
	} {
		t.Run("check to "+k.target, func(t *testing.T) {
			k.want.check(t, diagnose(t, k.cluster.Source(), triage.Options{Deep: true, Target: k.target}))
		})
	}
}

func TestARefusedTarget(t *testing.T) {
	retargeted := func(c *scenario.Cluster) *scenario.Cluster {
		return c.VersionSays("Upgradeable", "False", "UpdateInProgress", "An update is already in progress", hour).RefusedByGate(scenario.NextMinor, hour)
	}
	unknown := healthy().Requested("4.19.99", hour).VersionSays("Invalid", "True", "InvalidClusterVersion",
		`The cluster version is invalid: spec.desiredUpdate.version: Invalid value: "4.19.99": when image is empty the update must be an available update`, hour)
	const root = "no-update-path ClusterVersion/version"
	run(t,
		kase{"not offered", unknown, one(triage.Stuck, "blocker "+root, "4.19.99", "not offered", "last written by").offering("cancel-update disruptive")},
		kase{"while an update goes well", retargeted(waitingOn("insights").Recovered("ingress", minute)),
			one(triage.Progressing, "warning "+root, "4.20.2 has not started: the update to 4.19.12 must finish first").offering("cancel-update disruptive")},
		kase{"while an update stands still", retargeted(waitingOn("insights")), one(triage.Stuck, "blocker stalled ClusterOperator/insights").and("warning " + root)},
	)
}
