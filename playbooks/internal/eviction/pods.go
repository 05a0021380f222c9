package eviction

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/triage"
)

// holdOnPod says why a pod cannot be evicted, by the API server's own rules.
func holdOnPod(c *triage.Cluster, pod *corev1.Pod) (Hold, bool) {
	if pod.DeletionTimestamp != nil {
		return stuckTerminating(c, pod), c.Overdue(pod.DeletionTimestamp.Time, c.Patience().Retry)
	}
	if pod.Status.Phase == corev1.PodPending {
		return Hold{}, false
	}
	budgets := lists.Filter(budgetsIn(c, pod.Namespace), func(budget *policyv1.PodDisruptionBudget) bool { return selects(budget, pod) })
	if owner := podhealth.WorkloadOf(pod); owner.Kind == triage.VirtualMachineInstances.Kind {
		if h, ok := unmovedMachine(c, owner); ok {
			return h, true
		}
	}
	var h Hold
	switch {
	case len(budgets) > 1:
		h = Hold{
			Sort: "two-budgets", written: budgets[0], Subject: refs.Budget(budgets[0]), Also: lists.Map(budgets[1:], refs.Budget), Evidence: lists.Map(budgets, budgetEvidence),
			Why:    fmt.Sprintf("selects a pod that %s selects too, and the API server evicts no pod that has two budgets", sentence.List(lists.Map(budgets[1:], (*policyv1.PodDisruptionBudget).GetName))),
			Advice: []triage.NextStep{{Text: "Have the owner narrow the selectors, so that each pod has one budget.", Command: triage.Command("oc", "get", "poddisruptionbudgets", "-n", pod.Namespace, "-o", "wide")}},
		}
	case len(budgets) == 1 && refuses(budgets[0], pod):
		h = exhausted(c, budgets[0])
	default:
		return h, false
	}
	held := "Pod " + refs.Pod(pod).Path()
	if owner := podhealth.WorkloadOf(pod); owner != refs.Pod(pod) {
		held += ", of " + owner.Kind + " " + owner.Name + ","
	}
	h.Details = append([]string{held + " cannot be evicted."}, h.Details...)
	return h, true
}

func stuckTerminating(c *triage.Cluster, pod *corev1.Pod) Hold {
	a := podhealth.WhyTerminating(c, pod)
	return Hold{Sort: "terminating", Subject: refs.Pod(pod), Why: a.Why, Evidence: a.Evidence, Advice: a.Advice}
}

// leavingPod is a pod that takes its time to shut down, as a router does for up to an hour.
func leavingPod(c *triage.Cluster, d Drain, pod *corev1.Pod) Hold {
	h := stuckTerminating(c, pod)
	h.Drain, h.Sort, h.Patient, h.Grace, h.Held = d, "leaving", true, pod.DeletionTimestamp.Time, []triage.Ref{h.Subject}
	h.Why = "is shutting down, and has " + triage.Age(h.Grace.Sub(c.Now())) + " of its grace period left"
	return h
}

// unmovedMachine says why a virtual machine is still on its node.
func unmovedMachine(c *triage.Cluster, ref triage.Ref) (Hold, bool) {
	machine, _ := triage.VirtualMachineInstances.Get(c, ref.Namespace, ref.Name)
	if machine == nil {
		return Hold{}, false
	}
	h := Hold{Sort: "cannot-migrate", Subject: ref}
	h.Advice = []triage.NextStep{{Text: "Have its owner shut the machine down, or make it migratable.", Command: ref.OC("describe")}}
	migratable, migration := meta.FindStatusCondition(machine.Status.Conditions, "LiveMigratable"), machine.Status.MigrationState
	switch {
	case migratable != nil && migratable.Status == metav1.ConditionFalse:
		h.Why = "cannot migrate: " + strings.TrimSuffix(sentence.Quote(migratable.Message), ".")
		h.Evidence = []triage.Evidence{{Object: ref, Field: "status.conditions[LiveMigratable]", Value: "False: " + migratable.Reason + ": " + migratable.Message}}
		return h, true
	case migration != nil && migration.Failed:
		h.Sort, h.Why = "migration-failed", "failed to migrate"
		h.Evidence = []triage.Evidence{{Object: ref, Field: "status.migrationState.failed", Value: "true"}}
	default:
		h.Sort, h.Patient, h.Why = "migrating", true, "is migrating, or waiting its turn to"
	}
	h.Advice = []triage.NextStep{{Text: "Look at its migrations.", Command: triage.Command("oc", "get", "virtualmachineinstancemigrations", "-n", ref.Namespace)}}
	return h, true
}

// FutureHolds warns of what will hold up the next drain and is not among the present holds.
func FutureHolds(c *triage.Cluster, present []Hold) (findings []triage.Finding) {
	// An install's budgets come before their pods and nodes.
	if up := c.Upgrade(); up != nil && up.Phase == triage.PhaseInstalling {
		return nil
	}
	draining := lists.Filter(c.Nodes(), (*triage.Node).Draining)
	for _, budget := range budgetsIn(c, "") {
		if !tooStrict(budget) || budget.Status.CurrentHealthy == 0 || budget.Status.DisruptionsAllowed > 0 || byStorage(budget) || guards(budget) {
			continue
		}
		h, ok := exhausted(c, budget), true
		if strings.HasPrefix(budget.Name, "kubevirt-disruption-budget") {
			// KubeVirt shuts its budget for every machine, and moves the machine instead.
			h, ok = machineUnder(c, budget)
		}
		if !ok || slices.ContainsFunc(present, func(p Hold) bool { return p.Subject == h.Subject || slices.Contains(p.Also, h.Subject) }) {
			continue
		}
		holds := "will hold up the next drain"
		if nodes := lists.Filter(draining, func(n *triage.Node) bool { return hasPodOn(c, budget, n.Name) }); len(nodes) > 0 {
			holds = "holds the drain of " + sentence.Naming("node", lists.Map(nodes, (*triage.Node).Ref)) + ", which has just begun"
		}
		f := triage.Finding{
			Severity: triage.Warning, Blocks: triage.AllUpdates, Subject: h.Subject, Evidence: h.Evidence, NextSteps: h.Advice,
			Summary: fmt.Sprintf("%s %s %s. It %s.", h.Subject.Kind, h.Subject.Path(), holds, h.Why),
		}
		h.Attribute(&f)
		findings = append(findings, f)
	}
	return findings
}

func hasPodOn(c *triage.Cluster, budget *policyv1.PodDisruptionBudget, node string) bool {
	pods, _ := podhealth.On(c, node)
	return slices.ContainsFunc(pods, func(pod *corev1.Pod) bool {
		return pod.Namespace == budget.Namespace && drainable(pod) && selects(budget, pod)
	})
}

func machineUnder(c *triage.Cluster, budget *policyv1.PodDisruptionBudget) (Hold, bool) {
	for _, pod := range podhealth.In(c, budget.Namespace) {
		if owner := podhealth.WorkloadOf(pod); selects(budget, pod) && owner.Kind == triage.VirtualMachineInstances.Kind {
			h, ok := unmovedMachine(c, owner)
			return h, ok && h.Sort == "cannot-migrate"
		}
	}
	return Hold{}, false
}
