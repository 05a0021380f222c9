package walk

import (
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/playbooks/internal/knowledge"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// mostPods is how many broken pods of one workload are looked at, of what may be one on every node.
const mostPods = 20

// longBefore is how much older than a symptom a nearby pod's fault must be to need further evidence of a link.
const longBefore = 24 * time.Hour

func runsPods(ref triage.Ref) bool {
	return slices.Contains([]string{kinds.Pod.Kind, kinds.Deployment.Kind, kinds.DaemonSet.Kind, kinds.StatefulSet.Kind, kinds.DeploymentConfig.Kind, kinds.Job.Kind}, ref.Kind)
}

func isOperator(workload triage.Ref) bool { return strings.HasSuffix(workload.Name, "operator") }

func (w *walker) podsOf(ref triage.Ref) []*corev1.Pod {
	return lists.Filter(podhealth.In(w.Cluster, ref.Namespace), func(pod *corev1.Pod) bool { return podhealth.WorkloadOf(pod) == ref || refs.Pod(pod) == ref })
}

// workload returns the causes among the pods of a workload, or of one pod.
func (w *walker) workload(from Cause, ref triage.Ref, link triage.LinkKind) (found []Cause) {
	if ref.Kind == kinds.Deployment.Kind {
		if found := w.podsRefused(from, ref, link); len(found) > 0 {
			return found
		}
	}
	pods := w.podsOf(ref)
	if len(pods) == 0 && link != triage.Nearby {
		return w.wantsNoPod(from, ref, link)
	}
	// A pod that an operator names may have been replaced, and its workload is what a person edits.
	if ref.Kind == kinds.Pod.Kind && len(pods) > 0 && podhealth.WorkloadOf(pods[0]) != ref {
		return w.visit(from, podhealth.WorkloadOf(pods[0]), link)
	}
	var faults []podhealth.Fault
	for _, pod := range lists.First(lists.Filter(pods, func(pod *corev1.Pod) bool { return !podhealth.Ready(pod) || pod.DeletionTimestamp != nil }), mostPods) {
		fault, ok := podhealth.FaultOf(w.Cluster, pod)
		if !ok && link != triage.Nearby && symptom.IsFault(w.part.Symptom) {
			fault, ok = podhealth.Lingering(w.Cluster, pod)
		}
		if ok && (link != triage.Nearby || w.plausible(ref, pod)) {
			faults = append(faults, fault)
		}
	}
	// One pod speaks for those that fail alike, so that 500 crashing daemons cost one log.
	for _, alike := range lists.GroupBy(faults, func(f podhealth.Fault) podhealth.FaultKind { return f.Kind }) {
		here := from.to(ref, link)
		here.Pods, here.Explanation, here.Since = alike, podhealth.Explain(w.Cluster, alike[0]), podhealth.UnreadySince(alike[0].Pod)
		here = here.saying(here.Explanation.Error, here.Explanation.Evidence...)
		here.Row = knowledge.OfPod(w.operator, ref.Name+" "+here.Explanation.Why+" "+strings.ReplaceAll(here.Explanation.Log, "\n", " "))
		found = append(found, firstOf(here, w.claims, w.missingForPod, w.setting, brokenPod)...)
	}
	return found
}

// wantsNoPod finds a Deployment that is scaled to zero, or a DaemonSet that fits no node.
func (w *walker) wantsNoPod(from Cause, ref triage.Ref, link triage.LinkKind) []Cause {
	here, found := from.to(ref, link), false
	switch ref.Kind {
	case kinds.Deployment.Kind:
		d, _ := triage.Deployments.Get(w.Cluster, ref.Namespace, ref.Name)
		found = d != nil && d.Spec.Replicas != nil && *d.Spec.Replicas == 0
		here.Explanation = podhealth.Explanation{
			Why: "is scaled to zero", Evidence: []triage.Evidence{{Object: ref, Field: "spec.replicas", Value: "0"}},
			Advice: []triage.NextStep{{Text: "Set its replica count back, in the operator's settings if it was set there.", Command: ref.OC("get", "-o", "yaml", "--show-managed-fields")}},
		}
	case kinds.DaemonSet.Kind:
		if set, _ := triage.DaemonSets.Get(w.Cluster, ref.Namespace, ref.Name); set != nil && set.Status.DesiredNumberScheduled == 0 {
			here.Explanation, found = podhealth.Unplaceable(w.Cluster, set)
		}
	}
	if !found || !symptom.IsFault(w.part.Symptom) {
		return nil
	}
	here = here.saying(errtext.Error{}, here.Explanation.Evidence...)
	here.Row = knowledge.OfPod(w.operator, ref.Name+" "+here.Explanation.Why)
	return firstOf(here, w.setting, brokenPod)
}

func brokenPod(k Cause) []Cause { return k.as(BrokenPod) }

// plausible reports whether a pod that is only nearby may be to blame: it broke about when the symptom began, is the
// operator's own, or the operator says that it is short of pods.
func (w *walker) plausible(workload triage.Ref, pod *corev1.Pod) bool {
	return !podhealth.UnreadySince(pod).Before(w.part.Since.Add(-longBefore)) || isOperator(workload) ||
		symptom.IsFault(w.part.Symptom) && wording.ShortOfPods.In(w.part.Message)
}

// podsRefused finds a Deployment whose pods the API server does not accept.
func (w *walker) podsRefused(from Cause, ref triage.Ref, link triage.LinkKind) []Cause {
	deployments, _ := triage.Deployments.List(w.Cluster, triage.Filter{Namespace: ref.Namespace})
	i := slices.IndexFunc(deployments, func(d *appsv1.Deployment) bool { return d.Name == ref.Name && podhealth.ReplicaFailure(d) != nil })
	if i < 0 {
		return nil
	}
	evidence := podhealth.ReplicaFailureEvidence(deployments[i])
	here := from.to(ref, link).saying(errtext.Read(evidence.Value), evidence)
	here.Since, here.Row = evidence.Since, nil
	advice := "Check the namespace's quotas and limit ranges, and the service account."
	if here.Error.Kind != nil {
		advice = here.Error.Advice()
	}
	here.Explanation = podhealth.Explanation{Why: here.Error.After("cannot create its pods"), Advice: []triage.NextStep{{Text: advice, Command: ref.OC("describe")}}}
	return firstOf(here, w.refused, w.missing, brokenPod)
}

// claims follows a pod that has not started to its volume claims. One that waits for its pod to be placed is no cause.
func (w *walker) claims(from Cause) (found []Cause) {
	fault := from.Pods[0]
	if fault.Kind != podhealth.CannotSchedule || !wording.OnClaim.In(fault.Message) {
		return nil
	}
	for _, volume := range fault.Pod.Spec.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil {
			found = append(found, w.visit(from, kinds.Claim.Ref(fault.Pod.Namespace, claim.ClaimName), triage.Named)...)
		}
	}
	return found
}

// missingForPod takes only the kubelet's and the scheduler's word. A program logs missing objects that it can do without.
func (w *walker) missingForPod(from Cause) []Cause {
	if kind := from.Pods[0].Kind; kind == podhealth.Crashes || kind == podhealth.FailedJob {
		return nil
	}
	return w.missing(from)
}

// workloadsIn returns the workloads of the operator's namespaces that are short of a pod.
func (w *walker) workloadsIn() (workloads []triage.Ref) {
	namespaces := symptom.Namespaces(w.Cluster, w.part.Symptom)
	lists.Parallel(slices.Concat(lists.Map(namespaces, func(namespace string) []func() {
		return []func(){func() { podhealth.In(w.Cluster, namespace) }, func() { triage.Deployments.List(w.Cluster, triage.Filter{Namespace: namespace}) }}
	})...)...)
	for _, namespace := range namespaces {
		deployments, _ := triage.Deployments.List(w.Cluster, triage.Filter{Namespace: namespace})
		for _, d := range deployments {
			if podhealth.ReplicaFailure(d) != nil {
				workloads = append(workloads, kinds.Deployment.Ref(namespace, d.Name))
			}
		}
		for _, pod := range podhealth.In(w.Cluster, namespace) {
			// Jobs and catalogues fail without troubling an operator.
			if owner := podhealth.WorkloadOf(pod); (!podhealth.Ready(pod) || pod.DeletionTimestamp != nil) && !podhealth.Finished(pod) && runsPods(owner) && owner.Kind != kinds.Job.Kind {
				workloads = append(workloads, owner)
			}
		}
	}
	return lists.Distinct(workloads)
}

// nearbyPods looks in the operator's namespaces. Where it names its workloads, no other operand is blamed.
func (w *walker) nearbyPods(from Cause) []Cause {
	workloads := w.workloadsIn()
	mentioned := lists.Filter(workloads, func(r triage.Ref) bool { return wording.Mentions(w.part.Message, r.Name) })
	if found := w.visitAll(from, mentioned, triage.Named); len(found) > 0 {
		return found
	}
	if len(wording.Workloads(w.part.Message)) > 0 {
		return w.ownPods(from)
	}
	return w.visitAll(from, workloads, triage.Nearby)
}

// ownPods looks at the operator's own pod, which has no way to say that it does not run.
func (w *walker) ownPods(from Cause) []Cause {
	if w.part.Subject == triage.VersionRef {
		return nil
	}
	return w.visitAll(from, lists.Filter(w.workloadsIn(), isOperator), triage.Nearby)
}

func (w *walker) operatorPods() (pods []*corev1.Pod) {
	namespaces := []string{refs.VersionNamespace}
	if w.part.Subject != triage.VersionRef {
		namespaces = symptom.NamespacesOf(w.Cluster, w.operator)
	}
	for _, namespace := range namespaces {
		pods = append(pods, lists.Filter(podhealth.In(w.Cluster, namespace), func(pod *corev1.Pod) bool { return isOperator(podhealth.WorkloadOf(pod)) })...)
	}
	return pods
}
