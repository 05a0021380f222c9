package eviction

import (
	"fmt"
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
	budgets := budgetsOf(c, pod)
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
