package fixes

import (
	"fmt"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/triage"
)

// PausePool keeps an update from a pool's further nodes.
var PausePool = &triage.FixKind{
	ID: triage.PauseFix,
	Doc: "Sets `spec.paused` to true on a MachineConfigPool, where pods fail on the updated nodes and run well on the pool's others. " +
		"Never for a pool with an etcd member. A node that was already told to update still finishes.",
	Risk:           triage.Disruptive,
	Rules:          rights(may(triage.Pools.Resource, "", "get", "patch")),
	NamespaceRules: clusterEvents,
	Changes:        patches(triage.Pools.Resource, "", "spec.paused"),
}

// OwnPause reports a pool that was paused by one of upgradebot's fixes.
func OwnPause(pool *mcfgv1.MachineConfigPool) bool {
	return pool.Spec.Paused && PauseEvidence(pool).Manager != ""
}

// PauseEvidence shows that a pause is upgradebot's own. Otherwise it has no manager.
func PauseEvidence(pool *mcfgv1.MachineConfigPool) triage.Evidence {
	evidence := triage.Evidence{Object: refs.Pool(pool), Field: paused.String(), Value: "true"}
	for _, owner := range triage.Owners(pool, paused...) {
		if owner.Manager == triage.FieldManager {
			evidence.Manager, evidence.Since = owner.Manager, owner.Time
		}
	}
	return evidence
}

// RunsEtcd reports a pool that an update must finish, and that must never be left half done.
func RunsEtcd(c *triage.Cluster, pool *mcfgv1.MachineConfigPool) bool {
	return triage.RequiredForUpgrade(pool) || len(etcdMembers(c.Members(pool))) > 0
}

// Untold returns the nodes that a pool has yet to choose, which are those that a pause holds back.
func Untold(c *triage.Cluster, pool *mcfgv1.MachineConfigPool) []*triage.Node {
	return lists.Filter(c.Members(pool), func(n *triage.Node) bool { return n.DesiredConfig() != pool.Spec.Configuration.Name })
}

// OfferPause offers to pause a pool, if that would hold any node back.
func OfferPause(c *triage.Cluster, pool *mcfgv1.MachineConfigPool) []triage.Fix {
	untold := len(Untold(c, pool))
	if pool.Spec.Paused || untold == 0 || RunsEtcd(c, pool) {
		return nil
	}
	target := targetOf(triage.Pools.Resource, pool)
	sameConfig := is("the pool's target config", triage.Path{"spec", "configuration", "name"}, pool.Spec.Configuration.Name)
	pause := set(target, paused, true, sameConfig, is("the generation of the pool's spec", triage.Path{"metadata", "generation"}, pool.Generation))
	resume := set(target, paused, false, sameConfig)

	finishing := "No node is updating now."
	if told := lists.Filter(c.Members(pool), (*triage.Node).Updating); len(told) > 0 {
		finishing = fmt.Sprintf("%s %s already told to update, and will still finish.",
			sentence.Naming("Node", lists.Map(told, (*triage.Node).Ref)), sentence.Plural(len(told), "was", "were"))
	}
	fix := triage.Fix{
		ID: PausePool.ID, Risk: triage.Disruptive, Title: fmt.Sprintf("Pause %s pool", pool.Name),
		Effect: fmt.Sprintf("Pausing keeps the update from %s. %s", triage.Count(untold, "more node"), finishing),
		Steps:  []triage.Step{pause}, Success: lasts("the pool stays paused", pause),
		Undo: &triage.Fix{
			Risk: triage.Disruptive, Title: fmt.Sprintf("Resume %s pool", pool.Name),
			Effect: "The pool's other nodes reboot into the update. If the fault is not mended, it spreads to them.",
			Steps:  []triage.Step{resume}, Success: lasts("the pool stays resumed", resume),
		},
	}
	deferToGit(&fix, pool)
	return offer(c, fix, poolClaim(c, pool))
}
