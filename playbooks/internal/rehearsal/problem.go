package rehearsal

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/change"
	"github.com/upgradebot/upgradebot/playbooks/internal/eviction"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/triage"
)

// A cause is a [triage.Problem]'s Cause.
type cause string

const (
	tooStrict   cause = "a budget allows no disruption"
	uncounted   cause = "a budget cannot count its pods"
	twoBudgets  cause = "a pod has two budgets"
	unwell      cause = "unwell pods use up a budget"
	missing     cause = "missing pods use up a budget"
	notReplaced cause = "nothing replaces a pod"
	nowhereToGo cause = "replicas have nowhere to go"
)

func (m *model) problem(h hold, d *triage.Diagnosis) triage.Problem {
	p := triage.Problem{Result: triage.Fail, Cause: sentence.Capital(string(h.cause)), Object: h.budget.ref(), NextSteps: h.advice(), Finding: h.finding(d)}
	if h.cause == unwell {
		p.Object = h.pods[0].workload
	}
	verb, doubt := "will", m.doubt(h)
	if !h.proved || doubt != "" {
		p.Result, verb = triage.Warn, "may"
	}
	p.Summary = strings.TrimSpace(fmt.Sprintf("Node %s of pool %s %s not drain: %s. %s", h.node.Name, h.node.pool.name, verb, m.why(h), doubt))
	return p
}

func (b *budget) ref() triage.Ref { return refs.Budget(b.PodDisruptionBudget) }

func (m *model) why(h hold) string {
	b := h.budget
	named := fmt.Sprintf("budget %s (%s)", b.ref().Path(), eviction.Rule(b.PodDisruptionBudget))
	workloads := lists.Distinct(lists.Map(h.pods, func(p *pod) string { return p.workload.Kind + " " + p.workload.Name }))
	workload, has := sentence.List(workloads), sentence.Plural(len(workloads), "has", "have")
	switch h.cause {
	case tooStrict:
		return fmt.Sprintf("%s allows no disruption of %s, even with %s healthy", named, workload, sentence.Plural(len(b.pods)+b.unseen, "its only pod", "every pod"))
	case uncounted:
		return fmt.Sprintf("%s allows no disruption of %s, because Kubernetes finds no replica count for it", named, workload)
	case twoBudgets:
		budgets := lists.Map(h.pods[0].budgets, (*budget).ref)
		return fmt.Sprintf("%s select the same pods of %s, and such a pod cannot be evicted", sentence.Naming("budget", budgets), workload)
	case unwell:
		return fmt.Sprintf("%s allows no disruption while %s %s %s not ready", named, workload, has, triage.Count(len(h.pods), "pod"))
	case missing:
		return fmt.Sprintf("%s allows no disruption while %s %s %s missing", named, workload, has, triage.Count(b.unseen-b.unseenHealthy, "pod"))
	case notReplaced:
		return fmt.Sprintf("%s runs out, because no controller replaces %s after an eviction", named, workload)
	}
	return fmt.Sprintf("%s runs out, because %s %s %s with nowhere else to go (%s)", named, workload, has, triage.Count(len(h.pods), "replica"), m.describeObstacle(h.obstacle))
}

// doubt names what may step in and let a held drain through.
func (m *model) doubt(h hold) string {
	b := h.budget
	switch owner := b.customOwner(); {
	case h.node.pool.hosted:
		return "A nodeDrainTimeout on the NodePool would end the wait."
	case eviction.Guards(b.PodDisruptionBudget):
		return "The budget follows the health of the control plane."
	case owner != nil:
		return fmt.Sprintf("The operator of %s %s owns the budget, and may make way.", owner.Kind, owner.Name)
	case b.Status.ObservedGeneration < b.Generation && len(b.Status.Conditions) == 0:
		return "The budget's controller has not looked at it yet."
	case slices.ContainsFunc(b.pods, func(p *pod) bool { return p.ends }):
		return "The drain goes on if those pods finish."
	case h.cause == nowhereToGo && m.autoscaled && h.obstacle != byVolume:
		return "The autoscaler may add a node."
	case h.cause == unwell && strings.HasPrefix(b.Namespace, "openshift-"):
		return "The update may replace those pods first."
	}
	return ""
}

// customOwner returns the custom resource that the budget was made for, if any. Only their groups have a dot.
func (b *budget) customOwner() *metav1.OwnerReference {
	for _, owner := range b.OwnerReferences {
		if strings.Contains(owner.APIVersion, ".") {
			return &owner
		}
	}
	return nil
}

func (h hold) advice() []triage.NextStep {
	b := h.budget
	listPods := triage.Command("oc", "get", "pods", "-n", b.Namespace, "-l", labelsOf(b), "-o", "wide")
	if eviction.Guards(b.PodDisruptionBudget) {
		return []triage.NextStep{{Text: "Bring every master and its guard pod back to health. Never loosen this budget.", Command: listPods}}
	}
	step := triage.NextStep{Command: listPods}
	switch h.cause {
	case tooStrict:
		step = triage.NextStep{Text: "Add a replica, or loosen the budget so that one pod may be down.", Command: b.ref().OC("describe")}
		if b.Spec.MaxUnavailable != nil || !b.countsPods() {
			step.Text = "Loosen the budget so that one pod may be down, for example with maxUnavailable 1."
		}
	case uncounted:
		step = triage.NextStep{Text: "Give the budget a whole number as minAvailable, below the number of its pods.", Command: b.ref().OC("describe")}
	case twoBudgets:
		step = triage.NextStep{Text: "Narrow the selectors, so that each pod has one budget.", Command: triage.Command("oc", "get", "poddisruptionbudgets", "-n", b.Namespace, "-o", "wide")}
	case unwell, missing:
		step.Text = "Bring every replica back to health before the update."
	case notReplaced:
		step.Text = "Run the pods from a Deployment or a StatefulSet, or take them out of the budget."
	case nowhereToGo:
		step.Text = "Give the replicas another node that they fit on, or loosen the budget so that more of them may be down."
	}
	steps := []triage.NextStep{step}
	if owner := b.customOwner(); owner != nil {
		steps = append(steps, triage.NextStep{Text: fmt.Sprintf("Make the change in %s %s, or its operator will put it back.", owner.Kind, owner.Name)})
	}
	return append(steps, change.InGit(b)...)
}

// labelsOf returns the budget's selector as oc takes it.
func labelsOf(b *budget) string {
	selector, _ := metav1.LabelSelectorAsSelector(b.Spec.Selector) // the model has only budgets whose selector parses
	return selector.String()
}

// finding returns the key of a finding about the same budget, if there is one.
func (h hold) finding(d *triage.Diagnosis) string {
	budgets := []*budget{h.budget}
	if h.cause == twoBudgets {
		budgets = h.pods[0].budgets
	}
	for _, f := range d.Findings {
		if objects := f.Objects(); slices.ContainsFunc(budgets, func(b *budget) bool { return slices.Contains(objects, b.ref()) }) {
			return f.Key
		}
	}
	return ""
}
