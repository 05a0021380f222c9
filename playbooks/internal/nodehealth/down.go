// Package nodehealth says which nodes are down or updating, and which symptoms follow from that.
package nodehealth

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// A DownKind is why a node is NotReady, as far as the cluster shows.
type DownKind int

// The kinds.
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
	// Error is what the Ready condition says, and Reporting whether the kubelet itself says it.
	Error     errtext.Error
	Reporting bool
}

// Ref names the node.
func (down DownNode) Ref() triage.Ref { return triage.Nodes.Ref("", down.Node) }

// Overdue tells a fault from a wait.
func (down DownNode) Overdue() bool { return down.Kind < Rebooting }

// Cause returns what the kubelet says is wrong, as the end of a sentence.
func (down DownNode) Cause() string {
	switch {
	case down.Error.Is(errtext.KubeletSilent):
		return ": the kubelet " + down.Error.Problem()
	case down.Error.Kind != nil:
		return down.Error.After(", and the kubelet " + down.Error.Problem())
	case down.Reporting && down.Error.Clause != "":
		return down.Error.After(", and the kubelet says")
	}
	return ""
}

// ByImportance orders masters first, then by name.
func ByImportance(a, b DownNode) int {
	if a.Master != b.Master {
		return map[bool]int{true: -1, false: 1}[a.Master]
	}
	return cmp.Compare(a.Node, b.Node)
}

// DownNodes finds the Linux nodes that are NotReady, and the masters that operators report so and that were not read.
var DownNodes = &triage.Analysis[[]DownNode]{Run: downNodes}

func downNodes(c *triage.Cluster) []DownNode {
	notReady := lists.Filter(c.Nodes(), func(n *triage.Node) bool { return n.NotReady && !Windows(n) })
	nodes := lists.MapParallel(notReady, func(n *triage.Node) DownNode { return downNodeOf(c, n) })
	for _, s := range lists.Filter(c.OperatorSymptoms(), symptom.IsFault) {
		for _, reported := range wording.DownNodes(s.Message) {
			if c.Node(reported.Name) != nil || slices.ContainsFunc(nodes, func(down DownNode) bool { return down.Node == reported.Name }) {
				continue
			}
			down := DownNode{Absence: Absence{Node: reported.Name, Master: true, Since: cmp.Or(reported.Since, s.Since)}, Evidence: s.Evidence()}
			down.Evidence.Value = "node " + reported.Name + " not ready: " + reported.Why
			down.Error, down.Reporting = errtext.ReadNode(reported.Why), strings.HasPrefix(reported.Why, "KubeletNotReady")
			// Whether the update is rebooting it cannot be seen, so it gets that patience whenever it might be.
			mayReboot := slices.ContainsFunc(symptom.Of(c, "machine-config"), func(s triage.Symptom) bool { return s.Trouble == triage.IsRollingOut })
			if !c.Overdue(down.Since, c.Patience().NodeDown) || mayReboot && !c.Overdue(down.Since, c.Patience().Reboot) {
				down.Kind = JustDown
			}
			nodes = append(nodes, down)
		}
	}
	return nodes
}

func downNodeOf(c *triage.Cluster, n *triage.Node) DownNode {
	ready := c.NodeCondition(n.Name, corev1.NodeReady)
	since := ready.LastTransitionTime.Time
	down := DownNode{
		Absence: Absence{Node: n.Name, Master: n.ControlPlane(), Since: since}, Pool: n.Pool,
		Evidence: triage.Evidence{
			Object: n.Ref(), Field: "status.conditions[Ready]", Since: since,
			Value: strings.Trim(cmp.Or(string(ready.Status), "not True")+": "+ready.Reason+": "+ready.Message, ": "),
		},
	}
	down.Error, down.Reporting = errtext.ReadNode(cmp.Or(ready.Message, ready.Reason)), ready.Status == corev1.ConditionFalse
	patience := c.Patience()
	switch {
	case leaving(c, n) && !c.Overdue(since, patience.Reboot),
		!n.CreationTimestamp.IsZero() && n.CurrentConfig() == n.DesiredConfig() && !c.Overdue(n.CreationTimestamp.Time, patience.Reboot) && !since.Before(n.CreationTimestamp.Time):
		down.Kind = InTransit
	case rebootedByUpdate(c, n, down) && c.Overdue(c.Step(n).Since, patience.Reboot):
		down.Kind, down.Since = NeverReturned, c.Step(n).Since
	case rebootedByUpdate(c, n, down):
		down.Kind = Rebooting
	case !since.IsZero() && !c.Overdue(since, patience.NodeDown):
		down.Kind = JustDown
	case n.Cordoned && !n.Updating() && !n.RunsEtcd() && c.Upgrade() == nil && (c.Pool(n.Pool) == nil || c.Pending(c.Pool(n.Pool)) == 0):
		down.Kind = InMaintenance
	}
	return down
}

// rebootedByUpdate tells a node that went down for its new config from one that was down already, or died mid-drain.
func rebootedByUpdate(c *triage.Cluster, n *triage.Node, down DownNode) bool {
	if !n.Updating() || n.Draining() || n.State() == "Done" && !n.Cordoned {
		return false
	}
	pool := c.Pool(n.Pool)
	if pool == nil {
		return true
	}
	updating := triage.PoolCondition(pool, "Updating")
	return updating.Status != corev1.ConditionTrue || !down.Since.Before(updating.LastTransitionTime.Time)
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
	return slices.ContainsFunc(DownNodes.Of(c), func(down DownNode) bool { return down.Node == node })
}
