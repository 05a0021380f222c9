// Package symptom sorts the operators' symptoms, and says where their pods run.
package symptom

import (
	"slices"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// Text returns a symptom's reason and message.
func Text(s triage.Symptom) string { return s.Reason + ": " + s.Message }

func Subject(s triage.Symptom) triage.Ref { return s.Subject }

// IsFault tells an operator that reports trouble from one that is only busy or behind.
func IsFault(s triage.Symptom) bool {
	return s.Trouble != triage.IsBehind && s.Trouble != triage.IsRollingOut
}

// Faults returns what the operators and the ClusterVersion have reported for longer than is normal.
func Faults(c *triage.Cluster) []triage.Symptom {
	return lists.Filter(c.OperatorSymptoms(), func(s triage.Symptom) bool { return IsFault(s) && s.Overdue })
}

func Of(c *triage.Cluster, operator string) []triage.Symptom {
	return lists.Filter(c.OperatorSymptoms(), func(s triage.Symptom) bool { return s.Subject == refs.Operator(operator) })
}

// Struggling reports a symptom that is reason enough to look at an operator's pods. One that is behind or rolling
// out counts too: an operator that cannot start has no way to say so.
func Struggling(c *triage.Cluster, s triage.Symptom) bool {
	if s.Trouble == triage.IsRollingOut {
		return c.Overdue(s.Since, c.Patience().Operator) && (c.Updating() || c.Deep())
	}
	return s.Overdue || s.Trouble == triage.IsBehind && c.Overdue(s.Since, c.Patience().Operator)
}

// HeldBy returns the pool, and the machine-config operator too if that pool is what it waits for.
func HeldBy(c *triage.Cluster, pool *mcfgv1.MachineConfigPool) []triage.Ref {
	if pool == nil {
		return nil
	}
	held := []triage.Ref{refs.Pool(pool)}
	if !triage.RequiredForUpgrade(pool) && !PoolDegraded(pool) {
		return held
	}
	if waitsOnPools.Of(c) {
		held = append(held, refs.Operator("machine-config"))
	}
	return held
}

var waitsOnPools = &triage.Analysis[bool]{Run: func(c *triage.Cluster) bool {
	own := lists.Filter(Of(c, "machine-config"), IsFault)
	return len(own) == 0 || slices.ContainsFunc(own, func(s triage.Symptom) bool { return wording.WaitsOnPool.In(Text(s)) })
}}

// NoticeLag is how much earlier than a node's NotReady its effects may show: it is drained first, and its
// Ready condition is dated anew each time it moves between Unknown and False.
const NoticeLag = 15 * time.Minute

// PoolSays reports whether a pool's condition is True.
func PoolSays(pool *mcfgv1.MachineConfigPool, kind mcfgv1.MachineConfigPoolConditionType) bool {
	return triage.PoolCondition(pool, kind).Status == corev1.ConditionTrue
}

// PoolDegraded reports a pool that is degraded by its condition, or by its count of nodes.
func PoolDegraded(pool *mcfgv1.MachineConfigPool) bool {
	return pool.Status.DegradedMachineCount > 0 || PoolSays(pool, "Degraded")
}
