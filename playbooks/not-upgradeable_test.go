package playbooks

import (
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestNotUpgradeable(t *testing.T) {
	refusing := func() *scenario.Cluster {
		return healthy().NotUpgradeable("storage", "OldVSphere", "found an old vCenter")
	}
	oldBuild := refusing().At("4.8.2").Requested("4.9.0", hour).VersionSays("Failing", "True", "UpgradePreconditionCheckFailed", `Precondition "ClusterVersionUpgradeable" failed because of "OldVSphere"`, hour)
	const root = "not-upgradeable ClusterOperator/storage"
	run(t,
		kase{"holding a minor update", refusing().RefusedByGate(scenario.NextMinor, hour), one(triage.Stuck, "blocker "+root, "old vCenter").offering("cancel-update disruptive")},
		kase{"on a build with no ReleaseAccepted", oldBuild, one(triage.Stuck, "blocker "+root).offering("cancel-update disruptive")},
		kase{"with no operators to read", refusing().Unread(triage.Operators.Resource), one(triage.Unknown, "warning "+root)},
		kase{"during an update", refusing().Updating(scenario.NextMinor, minute), quiet(triage.Progressing)},
		kase{"a pool that is only updating", healthy().NotUpgradeable("machine-config", "PoolUpdating", "One or more machine config pools are updating"), quiet(triage.Healthy)},
	)
}
