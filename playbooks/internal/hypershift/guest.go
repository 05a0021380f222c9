// Package hypershift reads hosted control planes: from inside a hosted cluster, and from the cluster that manages it.
package hypershift

import (
	"slices"
	"strings"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
)

const (
	// nodePoolKey is a label on a hosted cluster's Node, and an annotation on its Machine.
	nodePoolKey = "hypershift.openshift.io/nodePool"
	// outdatedTaint is what Cluster API puts on each node that a rollout has yet to replace.
	outdatedTaint = "node.cluster.x-k8s.io/outdated-revision"
)

// AskManagement sends a person to where a hosted cluster's nodes are updated.
var AskManagement = triage.NextStep{Text: "On the management cluster, read the NodePool's conditions.", Command: "oc get nodepools.hypershift.openshift.io -A -o wide"}

// NodePoolOf returns the name of a node's NodePool, or "".
func NodePoolOf(n *triage.Node) string { return n.Labels[nodePoolKey] }

// Guest reports a cluster whose nodes HyperShift manages. It costs no request.
func Guest(c *triage.Cluster) bool { return guest.Of(c) }

var guest = &triage.Analysis[bool]{Run: func(c *triage.Cluster) bool {
	return slices.ContainsFunc(c.Nodes(), func(n *triage.Node) bool { return NodePoolOf(n) != "" })
}}

// ControlPlaneElsewhere reports a [Guest], and a cluster that is hosted some other way or has no nodes yet.
func ControlPlaneElsewhere(c *triage.Cluster) bool {
	if slices.ContainsFunc(c.Nodes(), (*triage.Node).ControlPlane) {
		return false
	}
	infrastructure, _ := triage.Infrastructures.Get(c, "", "cluster")
	return infrastructure == nil || infrastructure.Status.ControlPlaneTopology == configv1.ExternalTopologyMode
}

// Nodes reads the whole Nodes of every NodePool.
func Nodes(c *triage.Cluster) []*corev1.Node {
	nodes, _ := triage.Nodes.List(c, triage.Filter{Labels: nodePoolKey})
	return nodes
}

// Kubelet returns the version of a node's kubelet, or nil.
func Kubelet(node *corev1.Node) *version.Version {
	v, _ := version.ParseGeneric(node.Status.NodeInfo.KubeletVersion)
	return v
}

// A Replacement is a node that a NodePool's rollout has cordoned, to drain and delete it.
type Replacement struct {
	Node     *triage.Node
	Since    time.Time
	Evidence triage.Evidence
}

// Replacements infers which cordons are a rollout's. The Machine that would say so is on the management cluster.
var Replacements = &triage.Analysis[[]Replacement]{Run: func(c *triage.Cluster) (found []Replacement) {
	// An update in place shows in the machine-config annotations, as in any cluster.
	for _, n := range lists.Filter(c.Nodes(), func(n *triage.Node) bool {
		return NodePoolOf(n) != "" && n.Cordoned && !n.NotReady && !n.Updating() && !n.Failed()
	}) {
		nodes := Nodes(c)
		i, listed := slices.BinarySearchFunc(nodes, n.Name, func(node *corev1.Node, name string) int { return strings.Compare(node.Name, name) })
		if !listed || cordonedByHand(nodes[i]) {
			continue
		}
		if why := whyOutdated(c, nodes[i]); why != "" {
			since := c.CordonedSince(n)
			found = append(found, Replacement{n, since, triage.Evidence{Object: n.Ref(), Field: "spec.unschedulable", Value: "true (" + why + ")", Since: since}})
		}
	}
	return found
}}

func cordonedByHand(node *corev1.Node) bool {
	return slices.ContainsFunc(triage.Owners(node, "spec", "unschedulable"), func(o triage.Owner) bool {
		return o.Manager == "oc" || o.Manager == "Mozilla" || strings.HasPrefix(o.Manager, "kubectl")
	})
}

func whyOutdated(c *triage.Cluster, node *corev1.Node) string {
	if slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == outdatedTaint }) {
		return "it has the taint " + outdatedTaint
	}
	if own, newest := Kubelet(node), newestKubelets.Of(c)[node.Labels[nodePoolKey]]; own != nil && own.LessThan(newest) {
		return "its kubelet is " + own.String() + ", and its NodePool already has " + newest.String()
	}
	return ""
}

// newestKubelets finds the newest kubelet of each NodePool.
var newestKubelets = &triage.Analysis[map[string]*version.Version]{Run: func(c *triage.Cluster) map[string]*version.Version {
	newest := map[string]*version.Version{}
	for _, node := range Nodes(c) {
		if v, pool := Kubelet(node), node.Labels[nodePoolKey]; v != nil && (newest[pool] == nil || newest[pool].LessThan(v)) {
			newest[pool] = v
		}
	}
	return newest
}}
