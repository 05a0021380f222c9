package nodehealth

import (
	"fmt"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
)

// WorkingSteps finds the step of each node that is updating, up, and reports no fault.
var WorkingSteps = &triage.Analysis[[]triage.NodeProgress]{Run: func(c *triage.Cluster) []triage.NodeProgress {
	return lists.MapParallel(lists.Filter(c.Nodes(), func(n *triage.Node) bool { return n.Updating() && !n.Failed() && !n.NotReady }), c.Step)
}}

// StepOverdue reports a step that has outlasted its patience.
func StepOverdue(c *triage.Cluster, step triage.NodeProgress) bool {
	if step.Step == triage.StepDraining {
		return c.Overdue(step.Since, c.Patience().Drain)
	}
	return c.Overdue(step.Since, c.Patience().Reboot)
}

// StepEvidence shows which config a node is moving to, and since when.
func StepEvidence(n *triage.Node, step triage.NodeProgress) triage.Evidence {
	return triage.Evidence{
		Object: n.Ref(), Field: AnnotationField("desiredConfig"), Since: step.Since,
		Value: fmt.Sprintf("%s (state %s, now on %s)", n.DesiredConfig(), n.State(), n.CurrentConfig()),
	}
}

// AnnotationField returns the path of a machine-config annotation, for evidence.
func AnnotationField(name string) string {
	return "metadata.annotations[" + triage.MachineConfigAnnotation + name + "]"
}
