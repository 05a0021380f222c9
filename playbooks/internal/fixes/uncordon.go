package fixes

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/triage"
)

// UncordonNode makes a node schedulable again.
var UncordonNode = &triage.FixKind{
	ID: "uncordon-node",
	Doc: "Clears `spec.unschedulable` on a Node. Withheld while the node is not Ready, anything is draining, " +
		"updating, repairing or removing it, or a program that upgradebot does not know has cordoned it.",
	Risk:           triage.Disruptive,
	Rules:          rights(may(triage.Nodes.Resource, "", "get", "patch")),
	NamespaceRules: clusterEvents,
	Changes:        patches(triage.Nodes.Resource, "", "spec.unschedulable"),
}

// OfferUncordon offers to uncordon a node, if it is cordoned.
func OfferUncordon(c *triage.Cluster, nodeName string) []triage.Fix {
	summary := c.Node(nodeName)
	if summary == nil || !summary.Cordoned {
		return nil
	}
	node, state := triage.Nodes.Get(c, "", nodeName)
	if state != triage.Found {
		return nil
	}
	target, unschedulable := targetOf(triage.Nodes.Resource, node), triage.Path{"spec", "unschedulable"}
	requires := all(is("the node's Ready condition", condition("Ready"), "True"))
	for _, name := range []string{"state", "desiredConfig", "desiredDrain"} {
		key := triage.MachineConfigAnnotation + name
		requires = append(requires, is("the node's "+name, triage.Path{"metadata", "annotations", key}, node.Annotations[key]))
	}
	uncordon, cordon := set(target, unschedulable, false, requires...), set(target, unschedulable, true)
	uncordon.Command, cordon.Command = triage.Command("oc", "adm", "uncordon", nodeName), triage.Command("oc", "adm", "cordon", nodeName)
	fix := triage.Fix{
		ID: UncordonNode.ID, Risk: triage.Disruptive, Title: "Uncordon " + nodeName, Effect: "Pods can be scheduled on the node again.",
		Steps: []triage.Step{uncordon}, Success: lasts("the node stays schedulable", uncordon),
		Undo: &triage.Fix{
			Risk: triage.Disruptive, Title: "Cordon " + nodeName + " again", Effect: "No new pod is scheduled on the node. Those already there stay.",
			Steps: []triage.Step{cordon}, Success: lasts("the node stays cordoned", cordon),
		},
	}
	harm := workOn(summary, node)
	if pool := c.Pool(summary.Pool); pool != nil && !pool.Spec.Paused && c.Pending(pool) > 0 {
		fix.Effect += fmt.Sprintf(" The %s pool has %s to update, so a reboot may follow at once.", pool.Name, triage.Count(c.Pending(pool), "node"))
		// The update cordons the node again when its turn comes, and that is the fix working.
		told := triage.Path{"metadata", "annotations", triage.MachineConfigAnnotation + "desiredConfig"}
		fix.Success.Overtaken = all(not(is("the update has taken the node in hand", told, summary.DesiredConfig())))
		if harm == "" && summary.RunsEtcd() {
			harm = etcdAtRisk(c, pool)
		}
	}
	deferToGit(&fix, node)
	return offer(c, fix, harm)
}

// workOn says what is working on a node, or why else it should stay cordoned.
func workOn(summary *triage.Node, node *corev1.Node) string {
	switch {
	case summary.Updating(), strings.HasPrefix(node.Annotations[triage.MachineConfigAnnotation+"desiredDrain"], "drain-"):
		return "The machine-config operator is updating this node, and uncordons it when it is done."
	case summary.Failed():
		return fmt.Sprintf("The node's machine-config daemon is %s: mend that first.", summary.State())
	case summary.NotReady:
		return "The node is NotReady: mend that first."
	case node.DeletionTimestamp != nil:
		return "The node is being deleted."
	}
	return NodeClaim(node)
}
