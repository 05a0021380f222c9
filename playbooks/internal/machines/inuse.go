package machines

import (
	"slices"

	configv1 "github.com/openshift/api/config/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
)

// SmallCluster is how many nodes a deep pass reads whole with no symptom to prompt it.
const SmallCluster = 50

// InUse reports a cluster that has Machines. It spares a cluster without them the blind spot, and a small one the request.
func InUse(c *triage.Cluster) bool {
	operator := c.Operator("machine-api")
	if operator == nil || !slices.ContainsFunc(operator.Status.RelatedObjects, func(r configv1.ObjectReference) bool { return r.Resource == Machines.Plural }) {
		return false
	}
	if len(c.Nodes()) <= SmallCluster {
		nodes, _ := triage.Nodes.List(c, triage.Filter{})
		return slices.ContainsFunc(nodes, NamedBy)
	}
	worker := max(0, slices.IndexFunc(c.Nodes(), func(n *triage.Node) bool { return !n.ControlPlane() }))
	var node *corev1.Node
	// A cluster this large most likely has Machines, so their list does not wait for the node.
	lists.Parallel(
		func() { node, _ = triage.Nodes.Get(c, "", c.Nodes()[worker].Name) },
		func() { Machines.Probe(c, triage.Filter{Namespace: Namespace}) },
	)
	return node != nil && NamedBy(node)
}
