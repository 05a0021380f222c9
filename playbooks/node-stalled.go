package playbooks

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/daemon"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/machines"
	"github.com/upgradebot/upgradebot/playbooks/internal/nodehealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/triage"
)

var nodeStalled = &triage.Playbook{
	ID:    "node-stalled",
	Title: "A node was told to update and stopped at one step",
	Doc: `Fires when a node that is up and reports no fault has been at one step for longer than a reboot may take. With a MachineConfigNode it tells a node that never accepted its config, whose spec stays ahead of its status, and gives that step's message. Where the MachineConfigNode and the Node's annotations have long disagreed, it trusts the annotations and says so.

A brief difference, in either order, is no finding. Nor is a cluster without MachineConfigNodes. Drains have their own playbook.

Read the log of the node's machine-config daemon.`,
	Reads: []triage.Readable{triage.Pods},
	Run: func(c *triage.Cluster) []triage.Finding {
		stuck := lists.Filter(nodehealth.WorkingSteps.Of(c), func(step triage.NodeProgress) bool {
			return step.Step != triage.StepDraining && nodehealth.StepOverdue(c, step)
		})
		groups := lists.GroupBy(stuck, func(step triage.NodeProgress) string { return step.Step })
		return append(lists.Map(groups, func(group []triage.NodeProgress) triage.Finding { return reportStall(c, group) }), staleReports(c)...)
	},
}

func reportStall(c *triage.Cluster, group []triage.NodeProgress) triage.Finding {
	nodes := lists.Map(group, func(step triage.NodeProgress) triage.Ref { return triage.Nodes.Ref("", step.Name) })
	step, node := group[0], c.Node(group[0].Name)
	f := finding.About(triage.Blocker, nodes...)
	f.Key, f.Since, f.Evidence, f.CausedBy = strings.Fields(step.Step)[0], step.Since, []triage.Evidence{nodehealth.StepEvidence(node, step)}, nodes
	for _, member := range group {
		f.Explains = append(f.Explains, symptom.HeldBy(c, c.Pool(member.Pool))...)
	}
	who := sentence.Naming("Node", nodes)
	f.Summary = fmt.Sprintf("%s %s been %s%s, and %s no fault.", who, sentence.Plural(len(nodes), "has", "have"), step.Step, sentence.Lasting(c, step.Since), sentence.Plural(len(nodes), "reports", "report"))
	report := c.NodeReport(node)
	agrees := report != nil && report.Spec.ConfigVersion.Desired == node.DesiredConfig()
	if step.Step == triage.StepPreparing && (node.State() == "Done" || agrees && report.Status.ConfigVersion.Desired != node.DesiredConfig()) {
		f.Summary = fmt.Sprintf("%s %s told to update %s ago and never accepted the new config.", who, sentence.Plural(len(nodes), "was", "were"), c.Age(step.Since))
	}
	switch {
	case agrees:
		quoteReport(&f, report)
	case report != nil:
		f.Details = append(f.Details, disagreement(node, report))
	}
	f.NextSteps = []triage.NextStep{daemon.LogStep(node.Name)}
	for _, pod := range daemon.PodsOn(c, node.Name) {
		f.CausedBy = append(f.CausedBy, refs.Pod(pod))
		if fault, ok := podhealth.FaultOf(c, pod); ok {
			f.Details = append(f.Details, "Its machine-config daemon is not running: "+sentence.Quote(fault.Message))
			f.Evidence = append(f.Evidence, fault.Evidence())
		}
	}
	return f
}

func quoteReport(f *triage.Finding, report *triage.MachineConfigNode) {
	ref := triage.MachineConfigNodes.Ref("", report.Name)
	f.Evidence = append(f.Evidence,
		triage.Evidence{Object: ref, Field: "spec.configVersion.desired", Value: report.Spec.ConfigVersion.Desired},
		triage.Evidence{Object: ref, Field: "status.configVersion.desired", Value: report.Status.ConfigVersion.Desired})
	running := lists.Filter(report.Status.Conditions, func(k metav1.Condition) bool { return k.Status == metav1.ConditionUnknown })
	if prepared := meta.FindStatusCondition(report.Status.Conditions, "UpdatePrepared"); len(running) == 0 && prepared != nil && prepared.Status != metav1.ConditionTrue {
		running = append(running, *prepared)
	}
	for _, k := range running {
		f.Details = append(f.Details, fmt.Sprintf("Its step %s says: %s", k.Type, sentence.Quote(k.Message)))
		f.Evidence = append(f.Evidence, triage.Evidence{Object: ref, Field: "status.conditions[" + k.Type + "]", Value: k.Message, Since: k.LastTransitionTime.Time})
	}
}

func disagreement(n *triage.Node, report *triage.MachineConfigNode) string {
	return fmt.Sprintf("The MachineConfigNode of %s asks for %s, but the Node's annotations say %s. The annotations are what counts.",
		n.Name, report.Spec.ConfigVersion.Desired, n.DesiredConfig())
}

// staleReports notes the idle nodes whose MachineConfigNode has long asked for another config.
func staleReports(c *triage.Cluster) []triage.Finding {
	if !c.Deep() || len(c.Nodes()) > machines.SmallCluster || triage.ReleaseBefore(c.Version().Status.Desired.Version, 4, 15) {
		return nil
	}
	reports, _ := triage.MachineConfigNodes.List(c, triage.Filter{})
	stale := lists.Filter(reports, func(report *triage.MachineConfigNode) bool {
		n, wanted := c.Node(report.Name), report.Spec.ConfigVersion.Desired
		var changed time.Time
		for _, k := range report.Status.Conditions {
			changed = triage.Latest(changed, k.LastTransitionTime.Time)
		}
		if n == nil || n.Updating() || slices.Contains([]string{"", "NotYetSet", n.DesiredConfig()}, wanted) {
			return false
		}
		return c.Overdue(triage.Latest(changed, c.LastMoved(c.Pool(n.Pool))), c.Patience().Reboot)
	})
	if len(stale) == 0 {
		return nil
	}
	f := finding.About(triage.Note, lists.Map(stale, func(r *triage.MachineConfigNode) triage.Ref { return triage.MachineConfigNodes.Ref("", r.Name) })...)
	f.Key, f.Summary = "stale-report", disagreement(c.Node(stale[0].Name), stale[0])
	f.Evidence = []triage.Evidence{{Object: f.Subject, Field: "spec.configVersion.desired", Value: stale[0].Spec.ConfigVersion.Desired}}
	return []triage.Finding{f}
}
