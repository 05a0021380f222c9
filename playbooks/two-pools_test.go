package playbooks

import (
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestTwoPools(t *testing.T) {
	pools := func() *scenario.Cluster { return healthy().AddPool("infra").AddPool("gpu") }
	run(t,
		kase{"left behind", named("two-pools"), one(triage.Stuck, "blocker two-pools Node/infra-0", "gpu and infra")},
		kase{"still on one pool's config", pools().AddNode("infra-0", "infra", "gpu"), one(triage.Healthy, "warning two-pools Node/infra-0")},
		kase{"one custom pool and worker", pools().AddNode("infra-0", "infra", "worker"), quiet(triage.Healthy)},
	)
}
