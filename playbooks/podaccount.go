package playbooks

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// A podAccount says why a pod does not run, and what to do.
type podAccount struct {
	// why completes a sentence that starts with the pod.
	why      string
	log      string
	details  []string
	evidence []triage.Evidence
	advice   []triage.NextStep
	causedBy []triage.Ref
	// tampered marks a pod that would be made differently once a policy is put right.
	tampered bool
}

func explainPod(c *triage.Cluster, fault podFault) podAccount {
	ref := podRef(fault.pod)
	a := podAccount{evidence: []triage.Evidence{fault.evidence()}}
	look := func(text string) {
		a.advice = append(a.advice, triage.NextStep{Text: text, Command: ref.OC("describe")})
	}
	switch fault.ailment {
	case cannotPull:
		pull := whyNoPull(c, imageOf(fault), a.pullError(c, fault))
		a.why, a.details = "cannot pull its image: "+pull.why, []string{"The image is " + imageOf(fault) + "."}
		a.evidence = append(a.evidence, pull.evidence...)
		look(pull.advice)
	case crashes:
		a.describeCrash(c, fault)
	case cannotSchedule:
		a.why = "cannot be scheduled: " + strings.TrimSuffix(quote(strings.Split(fault.message, " preemption:")[0]), ".")
		look("Compare its node selector, tolerations and requests with the nodes.")
	case cannotCreate:
		a.why = "cannot start its container: " + quote(fault.message)
		look("Read the kubelet's error in full.")
	case failedJob:
		a.log, a.evidence = fault.lastWords(c)
		a.why, a.evidence = "has failed", append(a.evidence, fault.evidence())
		a.advice = []triage.NextStep{{Text: "Read its log, and mend the cause. The operator recovers when a run succeeds or the failed jobs are deleted.", Command: ref.OC("logs")}}
	case neverEnds:
		stuck := stuckTerminating(c, fault.pod)
		a.why, a.evidence, a.advice = stuck.why, stuck.evidence, stuck.advice
	default:
		a.why = "has not started" + lasting(c, unreadySince(fault.pod))
		if fault.ailment == neverReady {
			a.why = "runs, and has not been ready" + lasting(c, unreadySince(fault.pod))
		}
		if events := warningsAbout(c, fault.pod); len(events) > 0 {
			a.log = events[0].Reason + ": " + events[0].Message
			a.evidence = append(a.evidence, eventEvidence(fault.pod, events[0]))
			if wording.OnSandbox.In(a.log) {
				a.why = "cannot get its network set up: " + quote(events[0].Message)
			} else if wording.OnVolume.In(a.log) {
				a.why = "cannot mount a volume: " + quote(events[0].Message)
			}
		}
		look("Read its events.")
	}
	a.noteTampering(fault)
	for _, need := range wording.Needs {
		if need.In(a.log+"\n"+fault.message) && !slices.Contains(namespacesOfName(c, need.Operator), fault.pod.Namespace) {
			a.causedBy = append(a.causedBy, operatorRef(need.Operator))
		}
	}
	return a
}

func namespacesOfName(c *triage.Cluster, operator string) []string {
	if found := c.Operator(operator); found != nil {
		return namespacesOf(c, found)
	}
	return nil
}

func imageOf(fault podFault) string {
	for _, container := range slices.Concat(fault.pod.Spec.InitContainers, fault.pod.Spec.Containers) {
		if container.Name == fault.container.Name {
			return container.Image
		}
	}
	return fault.container.Image
}

// pullError returns the registry's answer. While the kubelet backs off, only an event has it.
func (a *podAccount) pullError(c *triage.Cluster, fault podFault) string {
	if !wording.RegistryAnswer.In(fault.message) {
		for _, event := range warningsAbout(c, fault.pod) {
			if wording.RegistryAnswer.In(event.Message) {
				a.evidence = append(a.evidence, eventEvidence(fault.pod, event))
				return event.Message
			}
		}
	}
	return fault.message
}

func (a *podAccount) describeCrash(c *triage.Cluster, fault podFault) {
	var lines []triage.Evidence
	a.log, lines = fault.lastWords(c)
	a.evidence = append(lines, a.evidence...)
	a.why = fmt.Sprintf("is crashing: container %s has restarted %s", fault.container.Name, triage.Count(int(fault.container.RestartCount), "time"))
	if last := fault.container.LastTerminationState.Terminated; last != nil && last.Reason == "OOMKilled" {
		a.why = fmt.Sprintf("is crashing: container %s runs out of memory", fault.container.Name)
	}
	query := triage.LogQuery{Namespace: fault.pod.Namespace, Pod: fault.pod.Name, Container: fault.container.Name, Previous: true}
	a.advice = []triage.NextStep{{Text: "Read the log of its last run.", Command: query.Command()}}
}

// shippedSCCs are the SecurityContextConstraints that platform pods are meant to run under.
var shippedSCCs = []string{
	"anyuid", "hostaccess", "hostmount-anyuid", "hostmount-anyuid-v2", "hostnetwork", "hostnetwork-v2", "machine-api-termination-handler", "nested-container",
	"node-exporter", "nonroot", "nonroot-v2", "privileged", "restricted", "restricted-v2", "restricted-v3", "insights-runtime-extractor-scc",
}

// policyMarks are the annotations that admission policies leave on what they change.
var policyMarks = []string{"policies.kyverno.io/last-applied-patches", "policies.kyverno.io/patches", "gatekeeper.sh/mutations", "sidecar.istio.io/status", "vault.hashicorp.com/agent-inject-status"}

// noteTampering points out what admission did to a pod, which its workload does not show.
func (a *podAccount) noteTampering(fault podFault) {
	pod := fault.pod
	note := func(annotation, detail, advice string) {
		a.tampered, a.details = true, append(a.details, detail)
		a.evidence = append(a.evidence, triage.Evidence{Object: podRef(pod), Field: "metadata.annotations[" + annotation + "]", Value: pod.Annotations[annotation]})
		a.advice = append([]triage.NextStep{{Text: advice}}, a.advice...)
	}
	for _, mark := range policyMarks {
		if _, marked := pod.Annotations[mark]; marked {
			note(mark, "An admission policy changed this pod: it carries "+mark+".", "Exempt the openshift-* namespaces from that policy, then recreate the pod.")
		}
	}
	scc, required := pod.Annotations["openshift.io/scc"], pod.Annotations["openshift.io/required-scc"]
	foreign := !slices.Contains(shippedSCCs, scc) || required != "" && scc != required
	if scc != "" && wording.BySCC.In(fault.message+"\n"+a.log) && (foreign || fault.ailment == cannotCreate) {
		note("openshift.io/scc", "It was admitted under the SCC "+scc+", which is probably the wrong one for it.",
			"Make sure that SCC is not granted to platform service accounts and has no priority, then recreate the pod.")
	}
}

// awaitedNodes returns the nodes whose return would give an unschedulable pod its place.
func awaitedNodes(c *triage.Cluster, fault podFault) []*triage.Node {
	if fault.ailment != cannotSchedule || !wording.OnlyCordons.In(fault.message) {
		return nil
	}
	_, forMasters := fault.pod.Spec.NodeSelector["node-role.kubernetes.io/master"]
	return keep(c.Nodes(), func(n *triage.Node) bool {
		if !n.Cordoned && !n.NotReady || forMasters && !n.ControlPlane() {
			return false
		}
		out := c.CordonedSince(n)
		if n.NotReady {
			out = earliest(out, c.NodeCondition(n.Name, corev1.NodeReady).LastTransitionTime.Time)
		}
		// A pod that fitted nowhere before the node went out is not waiting for it.
		return !unreadySince(fault.pod).Before(out.Add(-noticeLag))
	})
}
