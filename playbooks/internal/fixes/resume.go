package fixes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/triage"
)

// ResumePool lets a paused MachineConfigPool update its nodes.
var ResumePool = &triage.FixKind{
	ID: "resume-pool",
	Doc: "Sets `spec.paused` to false on a MachineConfigPool. Routine for the required pool that a running update waits on. " +
		"Withheld while a node on the target config is broken, etcd has no member to spare, another program has paused " +
		"the pool or SR-IOV is working on one of its nodes, or an EUS update has a hop to go.",
	Risk:           triage.Disruptive,
	Rules:          rights(may(triage.Pools.Resource, "", "get", "patch")),
	NamespaceRules: clusterEvents,
	Changes:        patches(triage.Pools.Resource, "", "spec.paused"),
}

var paused = triage.Path{"spec", "paused"}

// OfferResume offers to resume a pool, if it is paused.
func OfferResume(c *triage.Cluster, pool *mcfgv1.MachineConfigPool) []triage.Fix {
	if !pool.Spec.Paused {
		return nil
	}
	target := targetOf(triage.Pools.Resource, pool)
	resume := set(target, paused, false, slices.Concat(
		all(is("the pool's target config", triage.Path{"spec", "configuration", "name"}, pool.Spec.Configuration.Name),
			is("the pool's maxUnavailable", triage.Path{"spec", "maxUnavailable"}, pool.Spec.MaxUnavailable)),
		sameRequest(c),
		// A pool that was resumed and paused again is somebody's new decision.
		all(is("the generation of the pool's spec", triage.Path{"metadata", "generation"}, pool.Generation)),
	)...)
	pause := set(target, paused, true)
	fix := triage.Fix{
		ID: ResumePool.ID, Risk: triage.Disruptive, Title: fmt.Sprintf("Resume %s pool", pool.Name),
		Effect: reboots(c, pool), Steps: []triage.Step{resume}, Success: rollout(c, pool),
		Undo: &triage.Fix{
			Risk: triage.Disruptive, Title: fmt.Sprintf("Pause %s pool again", pool.Name),
			Effect: "Pausing stops further nodes from being chosen. A node that was already told to update still reboots.",
			Steps:  []triage.Step{pause}, Success: lasts("the pool stays paused", pause),
		},
	}
	fix.Success.PutBack = reversal(resume)
	if triage.RequiredForUpgrade(pool) && c.Updating() {
		fix.Risk = triage.Routine
	}
	deferToGit(&fix, pool)
	return offer(c, fix, cmp.Or(poolClaim(c, pool), rebootsTwice(c, pool), brokenOnTarget(c, pool), noEtcdToSpare(c, pool)))
}

func reboots(c *triage.Cluster, pool *mcfgv1.MachineConfigPool) string {
	pending, atOnce := c.Pending(pool), triage.MaxUnavailable(pool)
	noun := "node"
	if pool.Name == "master" {
		noun = "control-plane node"
	}
	switch {
	case pending == 0 && c.Updating():
		return "No node reboots now. They will when the running update reaches this pool."
	case pending == 0:
		return "No node reboots now. They will at the next update or change of config."
	case pool.Name == "master" && c.PoolProgress(pool).Total == 1:
		return "Resuming reboots the only control-plane node. The API is down meanwhile."
	case pending == 1:
		return fmt.Sprintf("Resuming reboots 1 %s.", noun)
	case atOnce == 1:
		return fmt.Sprintf("Resuming reboots %s, one at a time.", triage.Count(pending, noun))
	}
	return fmt.Sprintf("Resuming reboots %s, up to %d at a time.", triage.Count(pending, noun), min(atOnce, pending))
}

func rollout(c *triage.Cluster, pool *mcfgv1.MachineConfigPool) triage.Success {
	pending := c.Pending(pool)
	if pending == 0 {
		return triage.Success{Settle: settle, Goals: []triage.Goal{{Says: "the pool stays resumed", Holds: all(is("", paused, false)), Within: time.Minute}}}
	}
	rounds := pending/triage.MaxUnavailable(pool) + 1
	success := triage.Success{
		Goals: []triage.Goal{
			{Says: "the pool is updating", Holds: all(is("", condition("Updating"), "True")), Within: c.Patience().Retry},
			{
				Says:   "every node of the pool is updated",
				Holds:  all(is("", condition("Updated"), "True"), not(is("", updatedCount, pool.Status.UpdatedMachineCount))),
				Within: time.Duration(rounds) * (c.Patience().Drain + c.Patience().Reboot),
			},
		},
		Tally: &triage.Tally{Done: updatedCount, Total: triage.Path{"status", "machineCount"}, Unit: "nodes updated"},
		Final: true,
	}
	if pool.Status.UpdatedMachineCount >= pool.Status.MachineCount {
		// The counts are still about the config before, so only the name of the finished config will tell.
		success.Goals[1].Holds[1] = is("", triage.Path{"status", "configuration", "name"}, pool.Spec.Configuration.Name)
	}
	if triage.PoolCondition(pool, mcfgv1.MachineConfigPoolDegraded).Status != corev1.ConditionTrue {
		success.Failed = all(is("the pool became degraded", condition("Degraded"), "True"))
	}
	return success
}

var updatedCount = triage.Path{"status", "updatedMachineCount"}

// EUSUpdate returns the release that the channel's EUS update leads to, if a pool may stay paused for it and the control
// plane is not there yet. The pause comes first, so the update is under way only from the start of its first hop.
func EUSUpdate(c *triage.Cluster, pool *mcfgv1.MachineConfigPool) (target string, underWay bool) {
	target, eus := strings.CutPrefix(c.Version().Spec.Channel, "eus-")
	major, minor, known := triage.Minor(target)
	if !eus || !known || triage.RequiredForUpgrade(pool) || !triage.ReleaseBefore(c.Completed(), major, minor) {
		return "", false
	}
	// Its first hop is to the minor before the target.
	return target, !triage.ReleaseBefore(c.Version().Status.Desired.Version, major, minor-1)
}

func rebootsTwice(c *triage.Cluster, pool *mcfgv1.MachineConfigPool) string {
	if target, underWay := EUSUpdate(c, pool); underWay {
		return fmt.Sprintf("The EUS update has not reached %s yet. Resumed now, these nodes would reboot twice.", target)
	}
	return ""
}

func brokenOnTarget(c *triage.Cluster, pool *mcfgv1.MachineConfigPool) string {
	target := pool.Spec.Configuration.Name
	for _, node := range c.Members(pool) {
		if node.DesiredConfig() != target || c.Pending(pool) == 0 {
			continue
		}
		if node.Failed() {
			return fmt.Sprintf("Node %s is %s on %s. Resuming would give more nodes that config: mend this one first.", node.Name, node.State(), target)
		}
		if node.NotReady && (!node.Updating() || c.Overdue(c.Step(node).Since, c.Patience().Reboot)) {
			return fmt.Sprintf("Node %s is NotReady on %s. Resuming would give more nodes that config: mend this one first.", node.Name, target)
		}
	}
	return ""
}

func etcdMembers(nodes []*triage.Node) []*triage.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *triage.Node) bool { return !n.RunsEtcd() })
}

func noEtcdToSpare(c *triage.Cluster, pool *mcfgv1.MachineConfigPool) string {
	inPool, members := len(etcdMembers(c.Members(pool))), len(etcdMembers(c.Nodes()))
	if inPool == 0 || c.Pending(pool) == 0 {
		return ""
	}
	if atOnce := min(triage.MaxUnavailable(pool), inPool); atOnce > max(1, (members-1)/2) {
		return fmt.Sprintf("maxUnavailable lets %d of %d control-plane nodes reboot at once, which etcd cannot spare.", atOnce, members)
	}
	return etcdAtRisk(c, pool)
}

// etcdAtRisk says why no etcd member in a pool should reboot now.
func etcdAtRisk(c *triage.Cluster, pool *mcfgv1.MachineConfigPool) string {
	const risk = " etcd has no member to spare, so a reboot could lose quorum."
	for _, node := range etcdMembers(c.Nodes()) {
		if node.NotReady {
			return fmt.Sprintf("Control-plane node %s is NotReady.", node.Name) + risk
		}
		// maxUnavailable counts only the pool's own nodes, and an arbiter has a pool to itself.
		if node.Updating() && node.Pool != pool.Name {
			return fmt.Sprintf("Control-plane node %s is updating.", node.Name) + risk
		}
	}
	available := triage.OperatorCondition(c.Operator("etcd"), configv1.OperatorAvailable)
	degraded := triage.OperatorCondition(c.Operator("etcd"), configv1.OperatorDegraded)
	// The messages name an unhealthy member some minutes before the status turns.
	said := available.Message + "\n" + degraded.Message
	if available.Status == configv1.ConditionFalse ||
		degraded.Status == configv1.ConditionTrue && strings.Contains(degraded.Reason, "EtcdMembers") ||
		strings.Contains(said, "is unhealthy") || strings.Contains(said, "not fault tolerant") {
		return "The etcd operator reports a member that is not healthy." + risk
	}
	return ""
}
