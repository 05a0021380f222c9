// Package rehearsal plays an update's drains on a model of the cluster, and says which of them will stick.
//
// The scheduler's choices cannot be known ahead, so there are two parts. A proof finds the drains that stick whatever it
// chooses, and only those fail. A simulation, played several times, finds those that are likely to, and those warn.
package rehearsal

import (
	"fmt"
	"slices"

	policyv1 "k8s.io/api/policy/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/eviction"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/triage"
)

const notModelled = "Not modelled: preemption, autoscalers, required pod affinity, limits on attached volumes, quotas, StatefulSets that start pods in order, webhooks that refuse evictions, and pods that never finish terminating."

// Precheck is the rehearsal.
var Precheck = &triage.Precheck{
	ID: "drain", Title: "Drain rehearsal",
	Doc: `Plays the drains of every pool that is not paused, side by side, in the machine-config operator's order and with each pool's maxUnavailable. It follows budgets, requests, host ports, node selectors and affinity, taints, the nodes that a volume can reach, required pod anti-affinity and required topology spread.

It fails when a drain will stick wherever the scheduler puts the pods: a budget allows no disruption even when all is healthy, its pods have been unwell for longer than the reboot patience, a pod has two budgets, nothing replaces a pod, or replicas have nowhere to go.

It warns when the outcome depends on where the pods land, or on something that may step in: an operator that owns the budget, the cluster autoscaler, a job that ends, the update's own new platform pods, or a hosted cluster's nodeDrainTimeout. It takes an unwell pod's replacement to be unwell too.

A single-node cluster is not drained. A hosted cluster is taken to add a new node before it drains an old one. The budgets of Rook, Longhorn and KubeVirt are left out, since those operators give way to a drain. ` + notModelled,
	Reads: []triage.Readable{triage.Pools, triage.Nodes, triage.Budgets, triage.Pods, volumes},
	Run:   rehearse,
}

func rehearse(c *triage.Cluster, d *triage.Diagnosis) triage.ReadinessCheck {
	if singleNode(c) {
		return triage.ReadinessCheck{Summary: "A cluster with a single-node control plane is not drained."}
	}
	m := &model{}
	m.addNodes(c)
	var check triage.ReadinessCheck
	for _, pool := range c.Pools() {
		if pool.Spec.Paused && len(c.Members(pool)) > 0 {
			check.Details = append(check.Details, "Pool "+pool.Name+" is paused, so its drains were not rehearsed.")
		}
	}
	drained := len(m.drainOrder())
	if drained == 0 {
		check.Summary = "No node is ready to be drained."
		return check
	}
	all, _ := triage.Budgets.List(c, triage.Filter{})
	if left := lists.Filter(all, eviction.GivesWay); len(left) > 0 {
		check.Details = append(check.Details, "Left to the storage or virtual machine operator: "+sentence.Naming("budget", lists.Map(left, refs.Budget))+".")
	}
	budgets := lists.Filter(all, func(b *policyv1.PodDisruptionBudget) bool { return !eviction.GivesWay(b) })
	if len(budgets) == 0 {
		check.Summary = fmt.Sprintf("No disruption budget can hold the drain of %s.", triage.Count(drained, "node"))
		return check
	}
	m.load(c, budgets)
	holds := m.prove()
	holds = append(holds, m.simulate()...)
	for _, h := range holds {
		check.Problems = append(check.Problems, m.problem(h, d))
	}
	if len(holds) == 0 {
		check.Summary = fmt.Sprintf("In rehearsal, %s drained within %s.", triage.Count(drained, "node"), triage.Count(len(budgets), "disruption budget"))
	}
	if slices.ContainsFunc(m.pools, func(p *pool) bool { return p.hosted }) {
		check.Details = append(check.Details, "Each hosted node is taken to be replaced by a new one, so a lack of room would not show.")
	}
	check.Details = append(check.Details, notModelled)
	return check
}

// singleNode goes by the annotation that the machine-config daemon does, which also spares such a cluster's workers.
func singleNode(c *triage.Cluster) bool {
	return len(c.Nodes()) == 1 && len(c.Pools()) > 0 || slices.ContainsFunc(c.Nodes(), func(n *triage.Node) bool {
		return n.Annotations[triage.MachineConfigAnnotation+"controlPlaneTopology"] == "SingleReplica"
	})
}
