package playbooks

import (
	"testing"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/triage"
)

func TestUnmanaged(t *testing.T) {
	managed := healthy()
	managed.Version().Spec.Overrides = []configv1.ComponentOverride{{Kind: "Deployment", Name: "a"}}
	const root = "unmanaged ClusterVersion/version"
	run(t,
		kase{"overrides at rest", healthy().Overriding("Deployment", "a", "b"), one(triage.Healthy, "warning "+root, "Deployment a/b").withFields(`"blocks":"all"`)},
		kase{"on a build that lets patches through", healthy().Overriding("Deployment", "a", "b").VersionSays("Upgradeable", "False", "ClusterVersionOverridesSet",
			"Disabling ownership via cluster version overrides prevents upgrades between minor or major versions.", day), one(triage.Healthy, "warning "+root).withFields(`"blocks":"minor"`)},
		kase{"an Unmanaged operator", waitingOn("console").OperatorSays("console", "Available", "Unknown", "Unmanaged", "", day), one(triage.Stuck, "blocker unmanaged ClusterOperator/console")},
		kase{"an entry that is managed", managed, quiet(triage.Healthy)},
	)
}
