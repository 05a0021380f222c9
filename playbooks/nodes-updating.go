package playbooks

import (
	"fmt"
	"slices"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/nodehealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var nodesUpdating = &triage.Playbook{
	ID:    "nodes-updating",
	Title: "Nodes are updating",
	Doc: `A note that gives the step each updating node is at, and for how long. It excuses the operators that are short of a pod meanwhile, and the machine-config operator's wait, also just after a resume and between two nodes.

It leaves out a node that has failed, is down, or has outlasted its patience. Other playbooks report those.

Wait.`,
	Reads: []triage.Readable{triage.Pods},
	Run: func(c *triage.Cluster) []triage.Finding {
		steps := lists.Filter(nodehealth.WorkingSteps.Of(c), func(step triage.NodeProgress) bool { return !nodehealth.StepOverdue(c, step) })
		if len(steps) == 0 {
			return append(betweenNodes(c), afterReboot(c)...)
		}
		return append([]triage.Finding{reportSteps(c, steps)}, afterReboot(c)...)
	},
}

func reportSteps(c *triage.Cluster, steps []triage.NodeProgress) triage.Finding {
	f := finding.About(triage.Note, lists.Map(steps, func(step triage.NodeProgress) triage.Ref { return triage.Nodes.Ref("", step.Name) })...)
	f.Key = "nodes"
	f.Summary = fmt.Sprintf("%s updating: %s.", sentence.Plural(len(steps), "1 node is", fmt.Sprint(len(steps), " nodes are")),
		sentence.List(lists.Map(steps, func(step triage.NodeProgress) string {
			return step.Name + " (" + step.Step + sentence.Lasting(c, step.Since) + ")"
		})))
	for _, step := range steps {
		f.Since = finding.Earliest(f.Since, step.Since)
		if pool := c.Pool(step.Pool); pool != nil && triage.RequiredForUpgrade(pool) && !pool.Spec.Paused && pool.Status.DegradedMachineCount == 0 {
			f.Explains = append(f.Explains, symptom.HeldBy(c, pool)...)
		}
	}
	for _, step := range lists.First(steps, finding.MostEvidence) {
		n := c.Node(step.Name)
		f.Evidence = append(f.Evidence, nodehealth.StepEvidence(n, step))
		// An operator stays degraded from one reboot to the next, and for a while after the node is back.
		if len(symptom.Faults(c)) > 0 && step.Step != triage.StepPreparing {
			missed := nodehealth.MissedBy(c, nodehealth.Absence{Node: n.Name, Master: n.ControlPlane()})
			nodehealth.ExplainMissed(&f, c, lists.Filter(missed, func(s triage.Symptom) bool { return s.Subject.Name != "machine-config" }))
		}
	}
	return f
}

// afterReboot excuses the operators that still report a master or an arbiter which has finished its update.
func afterReboot(c *triage.Cluster) []triage.Finding {
	for _, n := range lists.Filter(c.Nodes(), func(n *triage.Node) bool { return n.RunsEtcd() && !n.Updating() }) {
		late := lists.Filter(c.OperatorParts(), func(s triage.Symptom) bool {
			return s.Overdue && symptom.IsFault(s) && wording.Mentions(s.Message, n.Name) && s.Subject.Name != "machine-config"
		})
		if len(late) == 0 || !podhealth.JustBack(c, n.Name) {
			continue
		}
		f := finding.About(triage.Note, n.Ref())
		f.Since = c.NodeCondition(n.Name, corev1.NodeReady).LastTransitionTime.Time
		f.Summary = fmt.Sprintf("Node %s came back from its reboot %s ago, and the operators have not caught up yet.", n.Name, c.Age(f.Since))
		if nodehealth.ExplainMissed(&f, c, late); len(f.ExplainsParts) > 0 {
			return []triage.Finding{f}
		}
	}
	return nil
}

// betweenNodes excuses the machine-config operator's wait in the moments when no node is at work: after a resume,
// between one node and the next, and after the last.
func betweenNodes(c *triage.Cluster) []triage.Finding {
	waiting := slices.ContainsFunc(symptom.Of(c, "machine-config"), func(s triage.Symptom) bool {
		return symptom.IsFault(s) && s.Overdue && wording.WaitsOnPool.In(symptom.Text(s))
	})
	if !waiting || slices.ContainsFunc(c.Nodes(), func(n *triage.Node) bool { return n.Updating() && n.ControlPlane() || n.Failed() }) {
		return nil
	}
	var latest *mcfgv1.MachineConfigPool
	var moved time.Time
	for _, pool := range c.Pools() {
		degraded := triage.PoolCondition(pool, "Degraded")
		if degraded.Status == corev1.ConditionTrue || triage.RequiredForUpgrade(pool) && pool.Spec.Paused {
			return nil
		}
		changed := degraded.LastTransitionTime.Time
		if triage.RequiredForUpgrade(pool) {
			changed = triage.Latest(changed, c.LastMoved(pool))
		}
		if changed.After(moved) && !changed.After(c.Now().Add(time.Minute)) {
			latest, moved = pool, changed
		}
	}
	if latest == nil || c.Overdue(moved, c.Patience().Operator) {
		return nil
	}
	return []triage.Finding{{
		Key: "nodes", Severity: triage.Note, Subject: refs.Pool(latest), Since: moved, Explains: []triage.Ref{refs.Operator("machine-config")},
		Summary:  fmt.Sprintf("The %s pool moved %s ago, and the machine-config operator has not caught up yet.", latest.Name, c.Age(moved)),
		Evidence: []triage.Evidence{{Object: refs.Pool(latest), Field: "status.updatedMachineCount", Value: fmt.Sprint(latest.Status.UpdatedMachineCount), Since: moved}},
	}}
}
