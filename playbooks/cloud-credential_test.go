package playbooks

import (
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestCloudCredential(t *testing.T) {
	run(t,
		kase{"holding a minor update", named("cloud-credential"), one(triage.Stuck, "blocker cloud-credential CloudCredential/cluster", "upgradeable-to="+scenario.NextMinor).offering("cancel-update disruptive")},
		kase{"a patch update", healthy().NotUpgradeable("cloud-credential", "MissingUpgradeableAnnotation", "").Updating(scenario.NextPatch, minute), quiet(triage.Progressing)},
	)
}
