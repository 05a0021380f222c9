// Package eviction says what holds up a node's drain.
package eviction

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/change"
	"github.com/upgradebot/upgradebot/playbooks/internal/daemon"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/hypershift"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/nodehealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/triage"
)

// ReadAhead asks in one round trip for what a failed drain leads to step by step: its node's pods, and their budgets.
func ReadAhead(c *triage.Cluster, failed []daemon.DegradedNode) {
	reads := lists.Map(failed, func(f daemon.DegradedNode) func() { return func() { podhealth.On(c, f.Node) } })
	if len(failed) > 0 {
		reads = append(reads, func() { budgetsIn(c, "") })
	}
	lists.Parallel(reads...)
}

var drainingNodes = &triage.Analysis[[]*triage.Node]{Run: func(c *triage.Cluster) []*triage.Node {
	return lists.Filter(c.Nodes(), (*triage.Node).Draining)
}}

// A Drain is one node's drain that has failed or is overdue.
type Drain struct {
	daemon.DegradedNode
	// failed is set once the machine-config operator itself has given up.
	failed bool
	// early is set within the drain's patience, when only what can never give way counts.
	early bool
	// Replacing is set where HyperShift drains the node to replace it.
	Replacing bool
}

// StuckDrains returns the drains that have failed, or used up half their patience.
func StuckDrains(c *triage.Cluster) []Drain {
	drains := lists.Map(daemon.Degraded(c, daemon.DrainFailed), func(f daemon.DegradedNode) Drain {
		if n := c.Node(f.Node); n != nil {
			f.Since = finding.Earliest(f.Since, c.CordonedSince(n))
		}
		return Drain{DegradedNode: f, failed: true}
	})
	for _, step := range nodehealth.WorkingSteps.Of(c) {
		if step.Step == triage.StepDraining && c.Overdue(step.Since, c.Patience().Drain/2) {
			begun := daemon.DegradedNode{Node: step.Name, Pool: step.Pool, Since: step.Since, Evidence: nodehealth.StepEvidence(c.Node(step.Name), step)}
			drains = append(drains, Drain{DegradedNode: begun, early: !nodehealth.StepOverdue(c, step)})
		}
	}
	return append(drains, replacementDrains(c)...)
}

// Slow reports a drain that has outlasted even the patience for slow work.
func (d Drain) Slow(c *triage.Cluster) bool {
	// The operator gives up after an hour. A site that asked for more patience than that gets it.
	return c.Overdue(d.Since, c.Patience().Storage) || d.failed && c.Patience().Storage <= time.Hour
}

// Within reports a drain that waits out a pod's grace period, unless that is absurdly long.
func (d Drain) Within(c *triage.Cluster, grace time.Time) bool {
	return !grace.IsZero() && !c.Overdue(d.Since, 2*c.Patience().Storage)
}

// A Hold is one thing that holds up one drain.
type Hold struct {
	Drain Drain
	// Sort tells apart the reasons that an object can be in the way.
	Sort    string
	Subject triage.Ref
	// Why completes a sentence that starts with the subject.
	Why string
	// Patient marks work that ends by itself, given time.
	Patient bool
	// Grace is when a pod that is shutting down must be gone.
	Grace    time.Time
	Also     []triage.Ref
	Held     []triage.Ref
	Details  []string
	Evidence []triage.Evidence
	Advice   []triage.NextStep
	CausedBy []triage.Ref
	// written is the subject, where what its owner wrote in it is the cause.
	written metav1.Object
	// replicaFault says in a word what ails the replicas of a budget that waits for them.
	replicaFault string
}

// Key names the cause, and no object: those come and go while it lasts. Only a webhook is a cause in itself, and so is
// a budget over the platform's own unhealthy pods, which another playbook may explain.
func (h Hold) Key() string {
	ofPlatform := len(h.CausedBy) > 0 && strings.HasPrefix(h.Subject.Namespace, "openshift-")
	if ofPlatform || h.Sort == "webhook" && h.Subject.Kind != triage.Pods.Kind {
		return h.Subject.Path()
	}
	return strings.TrimSuffix(h.Sort+"/"+h.replicaFault, "/")
}

// Subjects returns the objects that some holds are about.
func Subjects(holds []Hold) []triage.Ref {
	return lists.Distinct(lists.Map(holds, func(h Hold) triage.Ref { return h.Subject }))
}

// Why returns the sentence that follows the names of some holds' subjects.
func Why(holds []Hold) string {
	lead, who := holds[0], "It"
	for _, h := range holds {
		if h.Subject != lead.Subject {
			if who = "Each"; h.Why != lead.Why {
				return "The first " + lead.Why + "."
			}
		}
	}
	return who + " " + lead.Why + "."
}

// Attribute adds to a finding about the hold's subject who last wrote that.
func (h Hold) Attribute(f *triage.Finding) {
	if h.written != nil {
		change.Attribute(f, h.written, "spec")
	}
}

// HoldsOn returns what holds up a drain. Past its patience there is always something, if only of the sort "unknown".
func HoldsOn(c *triage.Cluster, d Drain) []Hold {
	pods, state := podhealth.On(c, d.Node)
	found := holdsAmong(c, d, pods)
	if d.early {
		return lists.Filter(found, func(h Hold) bool {
			return slices.Contains([]string{"too-strict", "two-budgets", "cannot-migrate"}, h.Sort)
		})
	}
	if len(found) > 0 && state == triage.Found {
		return found
	}
	// A capture seldom has the workloads, and a webhook that refuses evictions shows in no pod.
	for _, told := range unevicted(c, d) {
		accounted := slices.ContainsFunc(found, func(h Hold) bool {
			return slices.ContainsFunc(h.Held, func(pod triage.Ref) bool { return pod.Name == told.pod.Name })
		})
		if !accounted {
			found = append(found, reportedHolds(c, d, told, pods, state)...)
		}
	}
	if len(found) > 0 {
		return found
	}
	if i := slices.IndexFunc(pods, func(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil && drainable(pod) }); i >= 0 {
		return []Hold{leavingPod(c, d, pods[i])}
	}
	return []Hold{unknownHold(c, d, state)}
}

func drainable(pod *corev1.Pod) bool {
	return (!podhealth.Finished(pod) || pod.DeletionTimestamp != nil) && !podhealth.Static(pod) && podhealth.WorkloadOf(pod).Kind != "DaemonSet"
}

func holdsAmong(c *triage.Cluster, d Drain, pods []*corev1.Pod) (found []Hold) {
	for _, pod := range lists.Filter(pods, drainable) {
		if h, ok := holdOnPod(c, pod); ok {
			h.Drain, h.Held = d, []triage.Ref{refs.Pod(pod)}
			found = append(found, h)
		}
	}
	return found
}

func unknownHold(c *triage.Cluster, d Drain, pods triage.State) Hold {
	h := Hold{Drain: d, Sort: "unknown", Subject: d.Ref(), Patient: true, Advice: []triage.NextStep{
		{Text: "Find the budgets that allow no disruption.", Command: "oc get poddisruptionbudgets -A"},
		{Text: "See which pods the drain cannot evict.", Command: "oc logs -n " + refs.MachineConfigNamespace + " deployment/machine-config-controller -c machine-config-controller --tail 100"},
	}}
	if hypershift.Guest(c) {
		h.Advice[1] = hypershift.AskManagement
	}
	if _, budgets := triage.Budgets.List(c, triage.Filter{}); pods == triage.Unread || budgets == triage.Unread {
		h.Details = []string{"What holds the drain could not be read. Most often it is a PodDisruptionBudget."}
	} else {
		h.Details = []string{"No budget, finalizer or virtual machine is seen to hold the drain."}
	}
	return h
}
