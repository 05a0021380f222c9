package preflight

import (
	"fmt"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/change"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/triage"
)

// Pools checks the MachineConfigPools' settings and state.
var Pools = triage.Precheck{
	ID: "pools", Title: "Pools", Reads: []triage.Readable{triage.Pools},
	Doc: "Fails on a pause that is no plan, and on a degraded pool. Warns if several masters, or most of a pool, may reboot at once, and of a rollout that has not finished.",
	Run: func(c *triage.Cluster, d *triage.Diagnosis) triage.ReadinessCheck {
		pools := lists.Filter(c.Pools(), func(pool *mcfgv1.MachineConfigPool) bool { return c.PoolProgress(pool).Total > 0 })
		if len(pools) == 0 {
			return triage.ReadinessCheck{}
		}
		check, known := answer("No pool is paused, behind or set to reboot too many nodes at once."), covered(d)
		var planned []triage.Ref
		for _, pool := range pools {
			if problem, unsafe := rebootsTooMany(c, pool); unsafe {
				check.Problems = append(check.Problems, problem)
			}
			switch pending := c.Pending(pool); {
			case known[refs.Pool(pool)]:
			case pool.Spec.Paused:
				planned = append(planned, refs.Pool(pool))
			case pending > 0:
				check.Problems = append(check.Problems, triage.Problem{
					Result: triage.Warn, Cause: "A pool has not finished its rollout", Object: refs.Pool(pool),
					Summary:   fmt.Sprintf("The %s pool still has %s to update.", pool.Name, triage.Count(pending, "node")),
					NextSteps: []triage.NextStep{{Text: "Let it finish first.", Command: refs.Pool(pool).OC("get")}},
				})
			}
		}
		if len(planned) > 0 {
			check.Summary = sentence.Naming("Pool", planned) + sentence.Plural(len(planned), " is", " are") + " paused, which looks planned. Those nodes follow only when resumed."
		}
		return check
	},
}

func rebootsTooMany(c *triage.Cluster, pool *mcfgv1.MachineConfigPool) (triage.Problem, bool) {
	total := c.PoolProgress(pool).Total
	atOnce := min(triage.MaxUnavailable(pool), total)
	p := triage.Problem{
		Result: triage.Warn, Cause: "Most of a pool may reboot at once", Object: refs.Pool(pool),
		Summary:   fmt.Sprintf("The %s pool's maxUnavailable of %s lets %d of its %d nodes reboot at once.", pool.Name, pool.Spec.MaxUnavailable, atOnce, total),
		NextSteps: describe("Lower spec.maxUnavailable, so that the other nodes can carry the workloads.", refs.Pool(pool)),
	}
	if pool.Name == "master" {
		p.Cause, p.Summary, p.NextSteps[0].Text = "Several masters may reboot at once", p.Summary+" That puts etcd's quorum at risk.", "Set spec.maxUnavailable to 1."
	}
	p.NextSteps = append(p.NextSteps, change.InGit(pool)...)
	return p, atOnce > 1 && (pool.Name == "master" || 2*atOnce > total)
}
