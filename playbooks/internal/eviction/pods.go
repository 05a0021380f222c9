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
		return stuckTerminating(c, pod), c.Overdue(pod.DeletionTimestamp.Time, c.Patience().NodeDown)
	}
	if pod.Status.Phase == corev1.PodPending {
		return Hold{}, false
	}
	budgets := lists.Filter(budgetsIn(c, pod.Namespace), func(budget *policyv1.PodDisruptionBudget) bool { return selects(budget, pod) })
	if owner := podhealth.WorkloadOf(pod); owner.Kind == triage.VirtualMachineInstances.Kind {
		if o, ok := unmovedMachine(c, owner); ok {
			return o, true
		}
	}
	var o Hold
	switch {
	case len(budgets) > 1:
		o = Hold{
			Sort: "two-budgets", Subject: refs.Budget(budgets[0]), Also: lists.Map(budgets[1:], refs.Budget), Evidence: lists.Map(budgets, budgetEvidence),
			Why:    fmt.Sprintf("selects a pod that %s selects too, and the API server evicts no pod that has two budgets", sentence.List(lists.Map(budgets[1:], (*policyv1.PodDisruptionBudget).GetName))),
			Advice: []triage.NextStep{{Text: "Have the owner narrow the selectors, so that each pod has one budget.", Command: triage.Command("oc", "get", "poddisruptionbudgets", "-n", pod.Namespace, "-o", "wide")}},
		}
	case len(budgets) == 1 && refuses(budgets[0], pod):
		o = exhausted(c, budgets[0])
	default:
		return o, false
	}
	held := "Pod " + refs.Pod(pod).Path()
	if owner := podhealth.WorkloadOf(pod); owner != refs.Pod(pod) {
		held += ", of " + owner.Kind + " " + owner.Name + ","
	}
	o.Details = append([]string{held + " cannot be evicted."}, o.Details...)
	return o, true
}

func stuckTerminating(c *triage.Cluster, pod *corev1.Pod) Hold {
	a := podhealth.WhyTerminating(c, pod)
	return Hold{Sort: "terminating", Subject: refs.Pod(pod), Why: a.Why, Evidence: a.Evidence, Advice: a.Advice}
}

// leavingPod is a pod that takes its time to shut down, as a router does for up to an hour.
func leavingPod(c *triage.Cluster, d Drain, pod *corev1.Pod) Hold {
	o := stuckTerminating(c, pod)
	o.Drain, o.Sort, o.Patient, o.Grace, o.Held = d, "leaving", true, pod.DeletionTimestamp.Time, []triage.Ref{o.Subject}
	o.Why = "is shutting down, and has " + triage.Age(o.Grace.Sub(c.Now())) + " of its grace period left"
	return o
}

// unmovedMachine says why a virtual machine is still on its node.
func unmovedMachine(c *triage.Cluster, ref triage.Ref) (Hold, bool) {
	machine, _ := triage.VirtualMachineInstances.Get(c, ref.Namespace, ref.Name)
	if machine == nil {
		return Hold{}, false
	}
	o := Hold{Sort: "cannot-migrate", Subject: ref}
	o.Advice = []triage.NextStep{{Text: "Have its owner shut the machine down, or make it migratable.", Command: ref.OC("describe")}}
	migratable, migration := meta.FindStatusCondition(machine.Status.Conditions, "LiveMigratable"), machine.Status.MigrationState
	switch {
	case migratable != nil && migratable.Status == metav1.ConditionFalse:
		o.Why = "cannot migrate: " + strings.TrimSuffix(sentence.Quote(migratable.Message), ".")
		o.Evidence = []triage.Evidence{{Object: ref, Field: "status.conditions[LiveMigratable]", Value: "False: " + migratable.Reason + ": " + migratable.Message}}
		return o, true
	case migration != nil && migration.Failed:
		o.Sort, o.Why = "migration-failed", "failed to migrate"
		o.Evidence = []triage.Evidence{{Object: ref, Field: "status.migrationState.failed", Value: "true"}}
	default:
		o.Sort, o.Patient, o.Why = "migrating", true, "is migrating, or waiting its turn to"
	}
	o.Advice = []triage.NextStep{{Text: "Look at its migrations.", Command: triage.Command("oc", "get", "virtualmachineinstancemigrations", "-n", ref.Namespace)}}
	return o, true
}

// FutureHolds warns of what will hold up the next drain and holds none now.
func FutureHolds(c *triage.Cluster, present []Hold) (findings []triage.Finding) {
	for _, budget := range budgetsIn(c, "") {
		if !tooStrict(budget) || budget.Status.CurrentHealthy == 0 || budget.Status.DisruptionsAllowed > 0 || byStorage(budget) {
			continue
		}
		o, ok := exhausted(c, budget), true
		if strings.HasPrefix(budget.Name, "kubevirt-disruption-budget") {
			// KubeVirt shuts its budget for every machine, and moves the machine instead.
			o, ok = machineUnder(c, budget)
		}
		if !ok || slices.ContainsFunc(present, func(p Hold) bool { return p.Subject == o.Subject || slices.Contains(p.Also, o.Subject) }) {
			continue
		}
		findings = append(findings, triage.Finding{
			Severity: triage.Warning, Blocks: triage.AllUpdates, Subject: o.Subject, Evidence: o.Evidence, NextSteps: o.Advice,
			Summary: fmt.Sprintf("%s %s will hold up the next drain. It %s.", o.Subject.Kind, o.Subject.Path(), o.Why),
		})
	}
	return findings
}

func machineUnder(c *triage.Cluster, budget *policyv1.PodDisruptionBudget) (Hold, bool) {
	for _, pod := range podhealth.In(c, budget.Namespace) {
		if owner := podhealth.WorkloadOf(pod); selects(budget, pod) && owner.Kind == triage.VirtualMachineInstances.Kind {
			o, ok := unmovedMachine(c, owner)
			return o, ok && o.Sort == "cannot-migrate"
		}
	}
	return Hold{}, false
}
