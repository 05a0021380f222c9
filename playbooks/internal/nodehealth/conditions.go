package nodehealth

import (
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/machines"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/triage"
)

// ReadyButUnavailable starts a finding about the Ready nodes that have long had a condition for which their pool counts
// them as unavailable. It also returns the first node's condition.
func ReadyButUnavailable(c *triage.Cluster, kind corev1.NodeConditionType) (f triage.Finding, first corev1.NodeCondition, found bool) {
	// Summaries do not show it, but a pool counts more nodes unavailable than they account for.
	unaccounted := slices.ContainsFunc(c.Pools(), func(pool *mcfgv1.MachineConfigPool) bool {
		visible := lists.Filter(c.Members(pool), func(n *triage.Node) bool { return n.NotReady || n.Cordoned || n.Updating() && !n.Failed() })
		return int(pool.Status.UnavailableMachineCount) > len(visible)
	})
	if !unaccounted && (!c.Deep() || len(c.Nodes()) > machines.SmallCluster) {
		return f, first, false
	}
	nodes, _ := triage.Nodes.List(c, triage.Filter{})
	for _, node := range nodes {
		for _, k := range node.Status.Conditions {
			n := c.Node(node.Name)
			if n == nil || n.NotReady || k.Type != kind || k.Status != corev1.ConditionTrue || !c.Overdue(k.LastTransitionTime.Time, c.Patience().NodeDown) {
				continue
			}
			if found {
				f.AlsoAffects = append(f.AlsoAffects, n.Ref())
			} else {
				f, first, found = triage.Finding{Key: string(kind), Severity: triage.Warning, Blocks: triage.AllUpdates, Subject: n.Ref()}, k, true
			}
			addCondition(&f, c, n, k)
		}
	}
	return f, first, found
}

func addCondition(f *triage.Finding, c *triage.Cluster, n *triage.Node, k corev1.NodeCondition) {
	since := k.LastTransitionTime.Time
	f.Since = finding.Earliest(f.Since, since)
	if pool := c.Pool(n.Pool); pool != nil && !pool.Spec.Paused && (c.Pending(pool) > 0 || triage.RequiredForUpgrade(pool) && c.Updating()) {
		f.Severity, f.Explains = triage.Blocker, append(f.Explains, symptom.HeldBy(c, pool)...)
	}
	if len(f.Evidence) >= finding.MostEvidence {
		return
	}
	f.Evidence = append(f.Evidence, triage.Evidence{Object: n.Ref(), Field: "status.conditions[" + string(k.Type) + "]", Value: "True: " + k.Message, Since: since})
	for _, s := range MissedBy(c, Absence{Node: n.Name, Master: n.ControlPlane(), Since: since}) {
		if symptom.IsFault(s) && s.Overdue {
			f.Severity = triage.Blocker
			symptom.Explain(f, c, s)
		}
	}
}
