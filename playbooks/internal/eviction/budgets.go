package eviction

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/memo"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/staticpod"
	"github.com/upgradebot/upgradebot/triage"
)

func budgetEvidence(budget *policyv1.PodDisruptionBudget) triage.Evidence {
	s := budget.Status
	return triage.Evidence{
		Object: refs.Budget(budget), Field: "status.disruptionsAllowed",
		Value: fmt.Sprintf("%d (%s; %d of %d pods healthy, %d wanted)", s.DisruptionsAllowed, Rule(budget), s.CurrentHealthy, s.ExpectedPods, s.DesiredHealthy),
	}
}

// Rule words a budget's limit.
func Rule(budget *policyv1.PodDisruptionBudget) string {
	switch {
	case budget.Spec.MaxUnavailable != nil:
		return "maxUnavailable " + budget.Spec.MaxUnavailable.String()
	case budget.Spec.MinAvailable != nil:
		return "minAvailable " + budget.Spec.MinAvailable.String()
	}
	return "no limit set"
}

func refuses(budget *policyv1.PodDisruptionBudget, pod *corev1.Pod) bool {
	s, policy := budget.Status, budget.Spec.UnhealthyPodEvictionPolicy
	if podhealth.Condition(pod, corev1.PodReady).Status == corev1.ConditionFalse &&
		(policy != nil && *policy == policyv1.AlwaysAllow || s.DesiredHealthy > 0 && s.CurrentHealthy >= s.DesiredHealthy) {
		return false
	}
	return s.DisruptionsAllowed == 0
}

// tooStrict reports a budget that would allow no disruption even with every pod healthy.
func tooStrict(budget *policyv1.PodDisruptionBudget) bool {
	limit := budget.Spec.MaxUnavailable
	return limit != nil && (limit.String() == "0" || limit.String() == "0%") ||
		budget.Status.ExpectedPods > 0 && budget.Status.DesiredHealthy >= budget.Status.ExpectedPods
}

// Guards reports a budget that keeps a control-plane service's quorum. Its operator adds a guard pod for each master.
func Guards(budget *policyv1.PodDisruptionBudget) bool {
	_, guarded := staticpod.OperandIn(budget.Namespace)
	return guarded
}

func byRook(budget *policyv1.PodDisruptionBudget) bool {
	return strings.HasPrefix(budget.Name, "rook-ceph-") || strings.HasPrefix(appOf(budget), "rook-ceph-") ||
		slices.ContainsFunc(budget.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.Kind == "CephCluster" })
}

// byStorage reports a budget that a storage operator adds and removes around each drain.
func byStorage(budget *policyv1.PodDisruptionBudget) bool {
	return byRook(budget) || budget.Spec.Selector != nil && budget.Spec.Selector.MatchLabels["longhorn.io/component"] != ""
}

// byKubeVirt reports a budget that KubeVirt shuts for every machine. It moves the machine instead.
func byKubeVirt(budget *policyv1.PodDisruptionBudget) bool {
	return strings.HasPrefix(budget.Name, "kubevirt-disruption-budget")
}

// GivesWay reports a budget whose operator changes it during each drain, or moves the workload by itself.
func GivesWay(budget *policyv1.PodDisruptionBudget) bool {
	return byStorage(budget) || byKubeVirt(budget)
}

func appOf(budget *policyv1.PodDisruptionBudget) string {
	if budget.Spec.Selector == nil {
		return ""
	}
	return budget.Spec.Selector.MatchLabels["app"]
}

// exhausted says why a budget allows no disruption.
var exhausted = memo.Func(func(c *triage.Cluster, budget *policyv1.PodDisruptionBudget) Hold {
	s := budget.Status
	h := Hold{Subject: refs.Budget(budget), Evidence: []triage.Evidence{budgetEvidence(budget)}}
	switch {
	case byRook(budget):
		h.Sort, h.Patient, h.Why = "rook", true, "is managed by Rook, which allows no disruption until Ceph is healthy"
		h.Advice = []triage.NextStep{
			{Text: "Check Ceph's health. Never delete this budget: it protects the data.", Command: triage.Command("oc", "get", "cephclusters", "-n", budget.Namespace)},
			{Text: "Check that Rook's operator runs, and read what it waits for.", Command: triage.Deployments.Ref(budget.Namespace, "rook-ceph-operator").OC("logs", "--tail", "50")},
		}
	case byStorage(budget):
		h.Sort, h.Patient, h.Why = "longhorn", true, "is managed by Longhorn, which keeps it while a volume is attached there or has its last healthy replica there"
		h.Advice = []triage.NextStep{{Text: "Find that volume, and detach it or give it another replica.", Command: triage.Command("oc", "get", "volumes.longhorn.io", "-n", budget.Namespace)}}
	case Guards(budget) && tooStrict(budget):
		h.Sort, h.Why = "guard", fmt.Sprintf("allows no disruption while only %d of the masters have a guard pod", s.ExpectedPods)
		followToReplicas(&h, c, budget)
		h.Advice = []triage.NextStep{{Text: "Find the master that lacks its guard pod, and bring it back into service. Never loosen this budget.", Command: triage.Command("oc", "get", "pods", "-n", budget.Namespace, "-o", "wide")}}
	case tooStrict(budget):
		h.written = budget
		h.Sort, h.Why = "too-strict", fmt.Sprintf("can never allow an eviction: %s over %s", Rule(budget), triage.Count(int(max(s.ExpectedPods, 1)), "pod"))
		h.Advice = []triage.NextStep{{Text: "Have the workload's owner add a replica or loosen the budget.", Command: h.Subject.OC("describe")}}
	case s.ExpectedPods == 0:
		h.written = budget
		h.Sort, h.Why = "uncounted", "allows no disruption, and its controller counts no pods for it"
		h.Advice = []triage.NextStep{{Text: "Give the budget a whole number as minAvailable, if its pods have an owner that cannot be scaled.", Command: h.Subject.OC("describe")}}
	default:
		h.Sort, h.Why = "unhealthy", fmt.Sprintf("allows no disruption while only %d of its %d pods are healthy", s.CurrentHealthy, s.ExpectedPods)
		followToReplicas(&h, c, budget)
	}
	return h
})

// replicaFaults names why a replica does not run, for a key.
var replicaFaults = map[podhealth.FaultKind]string{podhealth.Crashes: "crashing", podhealth.CannotPull: "image", podhealth.CannotSchedule: "unscheduled"}

func followToReplicas(h *Hold, c *triage.Cluster, budget *policyv1.PodDisruptionBudget) {
	selector := metav1.FormatLabelSelector(budget.Spec.Selector)
	h.Advice = []triage.NextStep{{Text: "Mend the unhealthy replicas. The drain then goes on by itself.", Command: triage.Command("oc", "get", "pods", "-n", budget.Namespace, "-l", selector, "-o", "wide")}}
	sick := lists.Filter(podsUnder(c, budget), func(pod *corev1.Pod) bool { return !podhealth.Ready(pod) && !podhealth.Finished(pod) })
	h.Patient = len(sick) > 0
	for _, pod := range lists.First(sick, sentence.MostNamed) {
		h.CausedBy = append(h.CausedBy, refs.Pod(pod))
		why := "is not ready"
		fault, faulty := podhealth.FaultOf(c, pod)
		if faulty {
			why = "does not run: " + sentence.Quote(fault.Message)
			h.Evidence = append(h.Evidence, fault.Evidence())
			h.replicaFault = cmp.Or(h.replicaFault, replicaFaults[fault.Kind], "not-started")
		} else if podhealth.OnDownNode(c, pod) {
			why = "is on node " + pod.Spec.NodeName + ", which is NotReady"
			h.CausedBy, h.replicaFault = append(h.CausedBy, triage.Nodes.Ref("", pod.Spec.NodeName)), "node-down"
		}
		h.Patient = h.Patient && !faulty && !c.Overdue(podhealth.UnreadySince(pod), c.Patience().Reboot)
		h.Details = append(h.Details, "Pod "+pod.Name+" "+why)
	}
	// A guard pod is ready only while its master's static pod is.
	if operand, guarded := staticpod.OperandIn(budget.Namespace); guarded {
		h.CausedBy = append(h.CausedBy, refs.Operator(operand.Operator))
		h.Details = append(h.Details, "This budget guards "+operand.Operator+": draining now would take a second master's instance away.")
	}
}
