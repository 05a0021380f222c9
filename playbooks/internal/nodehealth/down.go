// Package nodehealth says which nodes are down or updating, and which symptoms follow from that.
package nodehealth

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// A DownKind is why a node is NotReady, as far as the cluster shows.
type DownKind int

const (
	WentDown DownKind = iota
	NeverReturned
	InMaintenance
	// The rest are waits.
	Rebooting
	JustDown
	InTransit
)

// A DownNode is one node that is NotReady.
type DownNode struct {
	Absence
	Kind     DownKind
	Pool     string
	Evidence triage.Evidence
}

func (o DownNode) Ref() triage.Ref { return triage.Nodes.Ref("", o.Node) }

func (o DownNode) Overdue() bool { return o.Kind < Rebooting }

// Cause returns what the kubelet says is wrong, as the end of a sentence.
func (o DownNode) Cause() string {
	switch why := o.Evidence.Value; {
	case wording.NoNetworkPlugin.In(why):
		return ": the network plugin is not ready"
	case wording.RuntimeDown.In(why):
		return ": the container runtime is not answering"
	case wording.KubeletSilent.In(why):
		return ": the kubelet stopped reporting"
	}
	return ""
}

func ByImportance(a, b DownNode) int {
	if a.Master != b.Master {
		return map[bool]int{true: -1, false: 1}[a.Master]
	}
	return cmp.Compare(a.Node, b.Node)
}

// DownNodes finds the nodes that are NotReady, and the masters that operators report so and that were not read.
var DownNodes = &triage.Analysis[[]DownNode]{Run: downNodes}

func downNodes(c *triage.Cluster) []DownNode {
	down := lists.Filter(c.Nodes(), func(n *triage.Node) bool { return n.NotReady })
	outages := lists.MapParallel(down, func(n *triage.Node) DownNode { return downNodeOf(c, n) })
	for _, s := range lists.Filter(c.OperatorSymptoms(), symptom.IsFault) {
		for _, reported := range wording.DownNodes(s.Message) {
			if c.Node(reported.Name) != nil || slices.ContainsFunc(outages, func(o DownNode) bool { return o.Node == reported.Name }) {
				continue
			}
			o := DownNode{Absence: Absence{Node: reported.Name, Master: true, Since: cmp.Or(reported.Since, s.Since)}, Evidence: s.Evidence()}
			o.Evidence.Value = "node " + reported.Name + " not ready: " + reported.Why
			// Whether the update is rebooting it cannot be seen, so it gets that patience whenever it might be.
			mayReboot := slices.ContainsFunc(symptom.Of(c, "machine-config"), func(s triage.Symptom) bool { return s.Trouble == triage.IsRollingOut })
			if !c.Overdue(o.Since, c.Patience().NodeDown) || mayReboot && !c.Overdue(o.Since, c.Patience().Reboot) {
				o.Kind = JustDown
			}
			outages = append(outages, o)
		}
	}
	return outages
}

func downNodeOf(c *triage.Cluster, n *triage.Node) DownNode {
	ready := c.NodeCondition(n.Name, corev1.NodeReady)
	since := ready.LastTransitionTime.Time
	o := DownNode{
		Absence: Absence{Node: n.Name, Master: n.ControlPlane(), Since: since}, Pool: n.Pool,
		Evidence: triage.Evidence{
			Object: n.Ref(), Field: "status.conditions[Ready]", Since: since,
			Value: strings.Trim(cmp.Or(string(ready.Status), "not True")+": "+ready.Reason+": "+ready.Message, ": "),
		},
	}
	patience := c.Patience()
	switch {
	case leaving(c, n) && !c.Overdue(since, patience.Reboot),
		!n.CreationTimestamp.IsZero() && n.CurrentConfig() == n.DesiredConfig() && !c.Overdue(n.CreationTimestamp.Time, patience.Reboot) && !since.Before(n.CreationTimestamp.Time):
		o.Kind = InTransit
	case rebootedByUpdate(c, n, o) && c.Overdue(c.Step(n).Since, patience.Reboot):
		o.Kind, o.Since = NeverReturned, c.Step(n).Since
	case rebootedByUpdate(c, n, o):
		o.Kind = Rebooting
	case !since.IsZero() && !c.Overdue(since, patience.NodeDown):
		o.Kind = JustDown
	case n.Cordoned && !n.Updating() && !n.ControlPlane() && c.Upgrade() == nil && (c.Pool(n.Pool) == nil || c.Pending(c.Pool(n.Pool)) == 0):
		o.Kind = InMaintenance
	}
	return o
}

// rebootedByUpdate tells a node that went down for its new config from one that was down already, or died mid-drain.
func rebootedByUpdate(c *triage.Cluster, n *triage.Node, o DownNode) bool {
	if !n.Updating() || n.Draining() || n.State() == "Done" && !n.Cordoned {
		return false
	}
	pool := c.Pool(n.Pool)
	if pool == nil {
		return true
	}
	updating := triage.PoolCondition(pool, "Updating")
	return updating.Status != corev1.ConditionTrue || !o.Since.Before(updating.LastTransitionTime.Time)
}

func leaving(c *triage.Cluster, n *triage.Node) bool {
	node, _ := triage.Nodes.Get(c, "", n.Name)
	return node != nil && (node.DeletionTimestamp != nil ||
		slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == "ToBeDeletedByClusterAutoscaler" }))
}

// Away reports a node that is down, or that the update has in hand or has just rebooted, which accounts for whatever is missing on it.
func Away(c *triage.Cluster, node string) bool {
	if n := c.Node(node); n != nil {
		return n.NotReady || n.Updating() && !n.Failed() && !n.Draining() && !StepOverdue(c, c.Step(n)) || podhealth.JustBack(c, node)
	}
	return slices.ContainsFunc(DownNodes.Of(c), func(o DownNode) bool { return o.Node == node })
}
