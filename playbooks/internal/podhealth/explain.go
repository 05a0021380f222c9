package podhealth

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/imagepull"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// WhyTerminating says what keeps a deleted pod from ending.
func WhyTerminating(c *triage.Cluster, pod *corev1.Pod) Explanation {
	a := Explanation{Why: "has been terminating" + sentence.Lasting(c, pod.DeletionTimestamp.Time)}
	a.Evidence = []triage.Evidence{{Object: refs.Pod(pod), Field: "metadata.deletionTimestamp", Value: "set", Since: pod.DeletionTimestamp.Time}}
	journal := triage.Command("oc", "adm", "node-logs", pod.Spec.NodeName, "-u", "kubelet", "--tail", "200")
	volumes := lists.Filter(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil || v.NFS != nil || v.CSI != nil })
	switch {
	case len(pod.Finalizers) > 0:
		a.Why += ", held by the finalizer " + sentence.List(pod.Finalizers)
		a.Evidence = append(a.Evidence, triage.Evidence{Object: refs.Pod(pod), Field: "metadata.finalizers", Value: strings.Join(pod.Finalizers, ", ")})
		a.Advice = []triage.NextStep{{Text: "Check the controller that owns the finalizer. Remove the finalizer only if that controller is gone for good.", Command: refs.Pod(pod).OC("describe")}}
	case len(volumes) > 0:
		a.Why += ". It has no finalizer, so the kubelet has not stopped it or cannot unmount the volume " + sentence.List(lists.Map(volumes, func(v corev1.Volume) string { return v.Name }))
		a.Advice = []triage.NextStep{{Text: "Look for unmount errors, and check the storage behind the volume.", Command: journal}}
	default:
		a.Why += ". It has no finalizer, so the kubelet has not stopped it"
		a.Advice = []triage.NextStep{{Text: "Look for the pod in the kubelet's journal.", Command: journal}}
	}
	return a
}

// An Explanation says why a pod does not run, and what to do.
type Explanation struct {
	// Why completes a sentence that starts with the pod.
	Why      string
	Log      string
	Details  []string
	Evidence []triage.Evidence
	Advice   []triage.NextStep
	CausedBy []triage.Ref
	// Tampered marks a pod that would be made differently once a policy is put right.
	Tampered bool
}

func Explain(c *triage.Cluster, fault Fault) Explanation {
	ref := refs.Pod(fault.Pod)
	a := Explanation{Evidence: []triage.Evidence{fault.Evidence()}}
	look := func(text string) {
		a.Advice = append(a.Advice, triage.NextStep{Text: text, Command: ref.OC("describe")})
	}
	switch fault.Kind {
	case CannotPull:
		pull := imagepull.Explain(c, imageOf(fault), a.pullError(c, fault))
		a.Why, a.Details = "cannot pull its image: "+pull.Why, []string{"The image is " + imageOf(fault) + "."}
		a.Evidence = append(a.Evidence, pull.Evidence...)
		look(pull.Advice)
	case Crashes:
		a.describeCrash(c, fault)
	case CannotSchedule:
		a.Why = "cannot be scheduled: " + strings.TrimSuffix(sentence.Quote(strings.Split(fault.Message, " preemption:")[0]), ".")
		look("Compare its node selector, tolerations and requests with the nodes.")
	case cannotCreate:
		a.Why = "cannot start its container: " + sentence.Quote(fault.Message)
		look("Read the kubelet's error in full.")
	case FailedJob:
		a.Log, a.Evidence = fault.LastLines(c)
		a.Why, a.Evidence = "has failed", append(a.Evidence, fault.Evidence())
		a.Advice = []triage.NextStep{{Text: "Read its log, and mend the cause. The operator recovers when a run succeeds or the failed jobs are deleted.", Command: ref.OC("logs")}}
	case neverEnds:
		stuck := WhyTerminating(c, fault.Pod)
		a.Why, a.Evidence, a.Advice = stuck.Why, stuck.Evidence, stuck.Advice
	default:
		a.Why = "has not started" + sentence.Lasting(c, UnreadySince(fault.Pod))
		if fault.Kind == neverReady {
			a.Why = "runs, and has not been ready" + sentence.Lasting(c, UnreadySince(fault.Pod))
		}
		if events := warningsAbout(c, fault.Pod); len(events) > 0 {
			a.Log = events[0].Reason + ": " + events[0].Message
			a.Evidence = append(a.Evidence, eventEvidence(fault.Pod, events[0]))
			if wording.OnSandbox.In(a.Log) {
				a.Why = "cannot get its network set up: " + sentence.Quote(events[0].Message)
			} else if wording.OnVolume.In(a.Log) {
				a.Why = "cannot mount a volume: " + sentence.Quote(events[0].Message)
			}
		}
		look("Read its events.")
	}
	a.noteTampering(fault)
	for _, need := range wording.Needs {
		if need.In(a.Log+"\n"+fault.Message) && !slices.Contains(symptom.NamespacesOf(c, need.Operator), fault.Pod.Namespace) {
			a.CausedBy = append(a.CausedBy, refs.Operator(need.Operator))
		}
	}
	return a
}

func imageOf(fault Fault) string {
	for _, container := range slices.Concat(fault.Pod.Spec.InitContainers, fault.Pod.Spec.Containers) {
		if container.Name == fault.container.Name {
			return container.Image
		}
	}
	return fault.container.Image
}

// pullError returns the registry's answer. While the kubelet backs off, only an event has it.
func (a *Explanation) pullError(c *triage.Cluster, fault Fault) string {
	if !wording.RegistryAnswer.In(fault.Message) {
		for _, event := range warningsAbout(c, fault.Pod) {
			if wording.RegistryAnswer.In(event.Message) {
				a.Evidence = append(a.Evidence, eventEvidence(fault.Pod, event))
				return event.Message
			}
		}
	}
	return fault.Message
}

func (a *Explanation) describeCrash(c *triage.Cluster, fault Fault) {
	var lines []triage.Evidence
	a.Log, lines = fault.LastLines(c)
	a.Evidence = append(lines, a.Evidence...)
	a.Why = fmt.Sprintf("is crashing: container %s has restarted %s", fault.container.Name, triage.Count(int(fault.container.RestartCount), "time"))
	if last := fault.container.LastTerminationState.Terminated; last != nil && last.Reason == "OOMKilled" {
		a.Why = fmt.Sprintf("is crashing: container %s runs out of memory", fault.container.Name)
	}
	query := triage.LogQuery{Namespace: fault.Pod.Namespace, Pod: fault.Pod.Name, Container: fault.container.Name, Previous: true}
	a.Advice = []triage.NextStep{{Text: "Read the log of its last run.", Command: query.Command()}}
}

// shippedSCCs are the SecurityContextConstraints that platform pods are meant to run under.
var shippedSCCs = []string{
	"anyuid", "hostaccess", "hostmount-anyuid", "hostmount-anyuid-v2", "hostnetwork", "hostnetwork-v2", "machine-api-termination-handler", "nested-container",
	"node-exporter", "nonroot", "nonroot-v2", "privileged", "restricted", "restricted-v2", "restricted-v3", "insights-runtime-extractor-scc",
}

// policyMarks are the annotations that admission policies leave on what they change.
var policyMarks = []string{"policies.kyverno.io/last-applied-patches", "policies.kyverno.io/patches", "gatekeeper.sh/mutations", "sidecar.istio.io/status", "vault.hashicorp.com/agent-inject-status"}

// noteTampering points out what admission did to a pod, which its workload does not show.
func (a *Explanation) noteTampering(fault Fault) {
	pod := fault.Pod
	note := func(annotation, detail, advice string) {
		a.Tampered, a.Details = true, append(a.Details, detail)
		a.Evidence = append(a.Evidence, triage.Evidence{Object: refs.Pod(pod), Field: "metadata.annotations[" + annotation + "]", Value: pod.Annotations[annotation]})
		a.Advice = append([]triage.NextStep{{Text: advice}}, a.Advice...)
	}
	for _, mark := range policyMarks {
		if _, marked := pod.Annotations[mark]; marked {
			note(mark, "An admission policy changed this pod: it carries "+mark+".", "Exempt the openshift-* namespaces from that policy, then recreate the pod.")
		}
	}
	scc, required := pod.Annotations["openshift.io/scc"], pod.Annotations["openshift.io/required-scc"]
	foreign := !slices.Contains(shippedSCCs, scc) || required != "" && scc != required
	if scc != "" && wording.BySCC.In(fault.Message+"\n"+a.Log) && (foreign || fault.Kind == cannotCreate) {
		note("openshift.io/scc", "It was admitted under the SCC "+scc+", which is probably the wrong one for it.",
			"Make sure that SCC is not granted to platform service accounts and has no priority, then recreate the pod.")
	}
}

// AwaitedNodes returns the nodes whose return would give an unschedulable pod its place.
func AwaitedNodes(c *triage.Cluster, fault Fault) []*triage.Node {
	if fault.Kind != CannotSchedule || !wording.OnlyCordons.In(fault.Message) {
		return nil
	}
	_, forMasters := fault.Pod.Spec.NodeSelector["node-role.kubernetes.io/master"]
	return lists.Filter(c.Nodes(), func(n *triage.Node) bool {
		if !n.Cordoned && !n.NotReady || forMasters && !n.ControlPlane() {
			return false
		}
		out := c.CordonedSince(n)
		if n.NotReady {
			out = finding.Earliest(out, c.NodeCondition(n.Name, corev1.NodeReady).LastTransitionTime.Time)
		}
		// A pod that fitted nowhere before the node went out is not waiting for it.
		return !UnreadySince(fault.Pod).Before(out.Add(-symptom.NoticeLag))
	})
}
