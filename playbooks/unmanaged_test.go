package playbooks

import (
	"testing"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestUnmanaged(t *testing.T) {
	managed := healthy()
	managed.Version().Spec.Overrides = []configv1.ComponentOverride{{Kind: "Deployment", Name: "a"}}
	byHand := healthy().Overriding("Deployment", "a", "b").RefusedByGate(scenario.NextPatch, hour)
	for _, object := range byHand.Objects() {
		if object.Resource == triage.ClusterVersions.Resource {
			object.Owned = append(object.Owned, scenario.Ownership{Manager: "kubectl-edit", At: now.Add(-2 * hour), Path: []string{"spec", "overrides"}})
		}
	}
	const root = "unmanaged ClusterVersion/version"
	run(t,
		kase{"overrides at rest", healthy().Overriding("Deployment", "a", "b"), one(triage.Healthy, "warning "+root, "Deployment a/b").withFields(`"blocks":"all"`)},
		kase{"on a build that lets patches through", healthy().Overriding("Deployment", "a", "b").VersionSays("Upgradeable", "False", "ClusterVersionOverridesSet",
			"Disabling ownership via cluster version overrides prevents upgrades between minor or major versions.", day), one(triage.Healthy, "warning "+root).withFields(`"blocks":"minor"`)},
		kase{"an Unmanaged operator", waitingOn("console").OperatorSays("console", "Available", "Unknown", "Unmanaged", "", day), one(triage.Stuck, "blocker unmanaged ClusterOperator/console")},
		kase{"in the newest wording", healthy().Overriding("Deployment", "a", "b").VersionSays("Upgradeable", "False", "ClusterVersionOverrides",
			"Disabling ownership via cluster version overrides prevents updates between minor or major versions.", day), one(triage.Healthy, "warning "+root, "not patch updates")},
		kase{"written by a person", byHand, one(triage.Stuck, "blocker "+root, "was last written by", "1h before the trouble began").offering("cancel-update disruptive")},
		kase{"during an update", healthy().Overriding("Deployment", "a", "b").Updating(scenario.NextPatch, minute), one(triage.Progressing, "warning "+root, "leave them as they are")},
		kase{"the installer's own", healthy().Overriding("ConfigMap", "a", "b").Installing(scenario.Release, 5*minute), quiet(triage.Progressing)},
		kase{"an entry that is managed", managed, quiet(triage.Healthy)},
	)
}
