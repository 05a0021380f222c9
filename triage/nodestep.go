package triage

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The steps of a node's update.
const (
	StepPreparing = "preparing"
	StepDraining  = "draining"
	StepApplying  = "applying the config"
	StepRebooting = "rebooting"
	StepFinishing = "finishing"
)

// Step returns where an updating node is, and since when as nearly as the cluster says.
// The Node's annotations decide the step. Its MachineConfigNode adds detail only where the two agree.
func (c *Cluster) Step(n *Node) NodeProgress {
	progress := NodeProgress{Name: n.Name, Pool: n.Pool, Step: stepFromAnnotations(n)}
	if drained := c.drainedAt(n); c.Overdue(drained, loopPatience*c.patience.Reboot) && c.NodeCondition(n.Name, corev1.NodeReady).LastTransitionTime.After(drained.Add(c.patience.Reboot)) {
		// A node that keeps rebooting is always at a young step.
		progress.Step, progress.Since = StepRebooting, drained
		return progress
	}
	if n.NotReady {
		progress.Since = c.NodeCondition(n.Name, corev1.NodeReady).LastTransitionTime.Time
		return progress
	}
	if report := c.NodeReport(n); report != nil && report.Spec.ConfigVersion.Desired == n.DesiredConfig() {
		for _, step := range reportedSteps {
			// Unknown is a step that is running, or failing.
			running := meta.FindStatusCondition(report.Status.Conditions, step.condition)
			if running != nil && running.Status == metav1.ConditionUnknown && n.Draining() == (step.name == StepDraining) {
				progress.Step, progress.Since = step.name, running.LastTransitionTime.Time
			}
		}
	}
	// A report's times move with its message, so the cordon is the better clock for a drain.
	if progress.Step == StepDraining || progress.Since.IsZero() {
		if began := c.workBegan(n, progress.Step); !began.IsZero() {
			progress.Since = began
		}
	}
	return progress
}

var reportedSteps = []struct{ condition, name string }{
	{"UpdatePrepared", StepPreparing},
	{"Drained", StepDraining},
	{"AppliedFilesAndOS", StepApplying},
	{"AppliedFiles", StepApplying},
	{"AppliedOSImage", StepApplying},
	{"RebootedNode", StepRebooting},
	{"Resumed", StepFinishing},
	{"Uncordoned", StepFinishing},
}

func stepFromAnnotations(n *Node) string {
	switch {
	case n.Draining():
		return StepDraining
	case n.NotReady || n.annotation("post-config-action") == "Rebooting":
		return StepRebooting
	case n.changesImage() && n.CurrentConfig() == n.DesiredConfig() && !n.Cordoned && !strings.HasPrefix(n.annotation("lastAppliedDrain"), "drain-"):
		// The last update's request to uncordon still stands, under the same config's name.
		return StepPreparing
	case n.CurrentConfig() == n.DesiredConfig() && !n.changesImage() || n.annotation("desiredDrain") == "uncordon-"+n.DesiredConfig():
		return StepFinishing
	case strings.HasPrefix(n.annotation("lastAppliedDrain"), "drain-"):
		return StepApplying
	}
	return StepPreparing
}

// loopPatience is how many reboots may pass after a drain before that is a loop.
const loopPatience = 3

// drainedAt returns when the drain for a node's new config ended, if managedFields tell.
func (c *Cluster) drainedAt(n *Node) time.Time {
	if n.Draining() || n.annotation("lastAppliedDrain") != "drain-"+n.DesiredConfig() {
		return time.Time{}
	}
	if node, _ := Nodes.Get(c, "", n.Name); node != nil {
		if owners := Owners(node, "metadata", "annotations", MachineConfigAnnotation+"lastAppliedDrain"); len(owners) > 0 {
			return owners[0].Time
		}
	}
	return time.Time{}
}

// workBegan estimates the start of a step from the Node itself, and failing that from its pool.
func (c *Cluster) workBegan(n *Node, step string) time.Time {
	began := c.CordonedSince(n)
	if began.IsZero() {
		if n.Failed() {
			// The pool has moved on without it, and tells nothing of when it began.
			return began
		}
		began = c.LastMoved(c.Pool(n.Pool))
	} else if pool := c.Pool(n.Pool); pool != nil {
		// A cordon can be older than the rollout.
		began = Latest(began, PoolCondition(pool, "Updating").LastTransitionTime.Time)
	}
	if node, _ := Nodes.Get(c, "", n.Name); node != nil && step != StepDraining {
		// Each later step starts with a write to one of these, or with the node's return.
		for _, name := range []string{"lastAppliedDrain", "desiredConfig", "desiredImage"} {
			for _, owner := range Owners(node, "metadata", "annotations", MachineConfigAnnotation+name) {
				began = Latest(began, owner.Time)
			}
		}
		began = Latest(began, c.NodeCondition(n.Name, corev1.NodeReady).LastTransitionTime.Time)
	}
	return began
}

// NodeReport returns a node's MachineConfigNode, or nil on a cluster that has none.
func (c *Cluster) NodeReport(n *Node) *MachineConfigNode {
	if !n.Updating() || ReleaseBefore(c.version.Status.Desired.Version, 4, 15) {
		return nil
	}
	report, _ := MachineConfigNodes.Get(c, "", n.Name)
	return report
}

// CordonedSince returns when the node was cordoned, or the zero time.
func (c *Cluster) CordonedSince(n *Node) time.Time {
	if !n.Cordoned {
		return time.Time{}
	}
	node, _ := Nodes.Get(c, "", n.Name)
	if node == nil {
		return time.Time{}
	}
	for _, taint := range node.Spec.Taints {
		if taint.Key == corev1.TaintNodeUnschedulable && taint.TimeAdded != nil {
			return taint.TimeAdded.Time
		}
	}
	if owners := Owners(node, "spec", "unschedulable"); len(owners) > 0 {
		return owners[0].Time
	}
	return time.Time{}
}

// NodeCondition reads the whole Node and returns one of its conditions, or the zero condition.
func (c *Cluster) NodeCondition(name string, kind corev1.NodeConditionType) corev1.NodeCondition {
	if node, _ := Nodes.Get(c, "", name); node != nil {
		for _, condition := range node.Status.Conditions {
			if condition.Type == kind {
				return condition
			}
		}
	}
	return corev1.NodeCondition{}
}
