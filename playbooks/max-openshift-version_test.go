package playbooks

import (
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestOperatorCapsVersion(t *testing.T) {
	capped := func() *scenario.Cluster {
		return healthy().NotUpgradeable("operator-lifecycle-manager", "IncompatibleOperatorsInstalled", "ClusterServiceVersions blocking minor version upgrades to 4.20.0 or higher:\n"+
			"- maximum supported OCP version for a/one.v1.0.0 is 4.19\n- maximum supported OCP version for b/two.v2.0.0 is 4.19")
	}
	const root = "warning max-openshift-version ClusterServiceVersion/a/one.v1.0.0"
	run(t,
		kase{"two, in the newer wording", capped(), one(triage.Healthy, root, "b/two.v2.0.0", "4.19 at most")},
		kase{"forced past", capped().Updating(scenario.NextMinor, minute), one(triage.Progressing, root, "goes past that")},
		kase{"a patch update", capped().Updating(scenario.NextPatch, minute), quiet(triage.Progressing)},
	)
}

func TestEachOperatorHasItsOwnCap(t *testing.T) {
	c := healthy().NotUpgradeable("operator-lifecycle-manager", "IncompatibleOperatorsInstalled",
		"- maximum supported OCP version for a/one.v1 is 4.20\n- maximum supported OCP version for b/two.v2 is 4.19")
	run(t, kase{"the lowest first", c, one(triage.Healthy, "warning max-openshift-version ClusterServiceVersion/b/two.v2", "b/two.v2 allows OpenShift 4.19", "a/one.v1 allows OpenShift 4.20").
		withFields(`"key":"max-openshift-version/operators"`)})
}
