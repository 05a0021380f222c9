package podhealth

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/imagepull"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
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

// Reads lists what explaining a pod may read.
var Reads = slices.Concat([]triage.Readable{triage.Pods, triage.Logs, triage.Events, claims, attachments}, imagepull.Reads)

// An Explanation says why a pod does not run, and what to do.
type Explanation struct {
	// Why completes a sentence that starts with the pod.
	Why string
	// Error is the most specific error that was found, and Log the text that it came from.
	Error errtext.Error
	Log   string
	// Shared names a cause that lies outside the pod's workload. Pods with the same one are one finding.
	Shared string
	// Nodes are those that a person must act on, where the pod's own workload is not at fault.
	Nodes    []triage.Ref
	Details  []string
	Evidence []triage.Evidence
	Advice   []triage.NextStep
	CausedBy []triage.Ref
	// Tampered marks a pod that would be made differently once a policy is put right.
	Tampered bool
}

// Explain says why a pod does not run, from its status, its events and its log.
func Explain(c *triage.Cluster, fault Fault) Explanation {
	a := Explanation{Evidence: []triage.Evidence{fault.Evidence()}, Log: fault.Message}
	switch fault.Kind {
	case CannotPull:
		a.describePull(c, fault)
	case Crashes:
		a.describeCrash(c, fault)
	case CannotSchedule:
		a.describeScheduling(c, fault)
	case FailedJob:
		a.readLog(c, fault)
		a.Why = a.Error.After("has failed")
		a.advise(refs.Pod(fault.Pod).OC("logs", "-c", fault.Container.Name), "Mend what its last lines complain of.")
		a.Advice = append(a.Advice, triage.NextStep{Text: "The operator recovers when a run succeeds, or the failed jobs are deleted."})
	case NeverEnds:
		a = WhyTerminating(c, fault.Pod)
	default:
		a.describeStart(c, fault)
	}
	if a.Error.Kind != nil && len(a.Details) == 0 && !strings.Contains(a.Why, a.Error.Context) {
		a.Details = []string{"The error is: " + a.Error.Context}
	}
	a.noteTampering(fault)
	if a.Shared == "" && a.Error.Outside() && a.Error.Kind != nil {
		a.Shared = a.Error.Host
	}
	a.CausedBy = append(a.CausedBy, lists.Map(symptom.Needs(c, symptom.OperatorIn(c, fault.Pod.Namespace), a.Log, a.Error), refs.Operator)...)
	return a
}

// advise gives the advice for the kind of error, or else some other.
func (a *Explanation) advise(command, otherwise string) {
	if a.Error.Kind != nil {
		otherwise = a.Error.Advice()
	}
	a.Advice = append(a.Advice, triage.NextStep{Text: otherwise, Command: command})
}

// readEvents takes the most specific of a pod's latest warnings, if that says more than its status. It returns the event's reason.
func (a *Explanation) readEvents(c *triage.Cluster, fault Fault) (reason string) {
	const latest = 8
	a.Error = errtext.Read(fault.Message)
	events := lists.First(Warnings(c, refs.Pod(fault.Pod)), latest)
	if len(events) == 0 {
		return ""
	}
	event := events[errtext.MostSpecific(lists.Map(events, func(e *corev1.Event) string { return e.Message }))]
	if e := errtext.Read(event.Message); e.MoreSpecific(a.Error) || a.Error.Kind == nil && fault.Kind != cannotCreate {
		a.Error, a.Log, a.Evidence = e, event.Reason+": "+event.Message, append(a.Evidence, EventEvidence(refs.Pod(fault.Pod), event))
		return event.Reason
	}
	return ""
}

func (a *Explanation) describePull(c *triage.Cluster, fault Fault) {
	// While the kubelet backs off, only an event has the registry's answer.
	if a.Error = errtext.Read(fault.Message); a.Error.Kind == nil {
		a.readEvents(c, fault)
	}
	pull := imagepull.Explain(c, imageOf(fault), a.Log)
	a.Why, a.Details = "cannot pull its image: "+pull.Why, []string{"The image is " + imageOf(fault) + "."}
	if a.Error.Kind != nil && !strings.Contains(pull.Why, a.Error.Clause) {
		a.Why += " (" + a.Error.Clause + ")"
	}
	a.Shared, a.Evidence = pull.Key, append(a.Evidence, pull.Evidence...)
	a.Advice = []triage.NextStep{{Text: pull.Advice, Command: refs.Pod(fault.Pod).OC("describe")}}
}

var volumeEvents = []string{"FailedMount", "FailedAttachVolume", "FailedMapVolume"}

// describeStart is for a pod whose containers never started, or never got ready.
func (a *Explanation) describeStart(c *triage.Cluster, fault Fault) {
	node, describe := fault.Pod.Spec.NodeName, refs.Pod(fault.Pod).OC("describe")
	journal := triage.Command("oc", "adm", "node-logs", node, "-u", "kubelet", "-u", "crio", "--tail", "200")
	switch reason := a.readEvents(c, fault); {
	case fault.Kind == neverReady:
		a.Why = "runs, and never gets ready"
		// A failed probe is an effect. The log has the cause, if it has a known error.
		logged := Explanation{Evidence: a.Evidence}
		if logged.readLog(c, fault); logged.Error.Kind != nil && errtext.Failure(logged.Log) {
			*a = logged
			a.Why = a.Error.After("runs, and never gets ready: it " + a.Error.Problem())
			a.advise(refs.Pod(fault.Pod).OC("logs", "-c", fault.Container.Name, "--tail", "100"), "")
			return
		}
		a.Advice = []triage.NextStep{{Text: "Its log should say what its readiness check waits for.", Command: refs.Pod(fault.Pod).OC("logs", "--all-containers", "--tail", "100")}}
		if reason != "" {
			a.Why = a.Error.After(a.Why)
		}
	case reason == "FailedCreatePodSandBox" || reason == "NetworkNotReady":
		a.Why, a.Shared = a.Error.After("cannot get its network set up on "+node), "pod network on "+node
		a.Advice = []triage.NextStep{{Text: "Check the network plugin's pods on " + node + ".", Command: triage.Command("oc", "get", "pods", "-A", "--field-selector", "spec.nodeName="+node)}}
		if a.Error.StatesCause() {
			a.advise(journal, "")
		}
	case fault.Kind == NotStarted && (reason == "" || slices.Contains(volumeEvents, reason)) && a.describeAttachments(c, fault.Pod):
		// The event about a volume that is attached elsewhere comes once, and expires.
	case slices.Contains(volumeEvents, reason):
		a.Why = a.Error.After("cannot mount a volume")
		a.advise(describe, "Check that the storage behind the volume is up, and that its driver's pod runs on "+node+".")
	case reason != "" || fault.Kind == cannotCreate:
		if a.Why = a.Error.After("cannot start its container"); a.Error.Is(errtext.DiskFull, errtext.Corrupt, errtext.OutOfHandles) {
			a.Shared, a.Nodes = a.Error.KindID()+" on "+node, []triage.Ref{triage.Nodes.Ref("", node)}
		}
		a.advise(journal, "Look for the pod in the kubelet's and CRI-O's journals on "+node+".")
	default:
		a.Why = "has not started: it stays in " + fault.Message + ", with no event that says why"
		a.Advice = []triage.NextStep{{Text: "A slow pull or a hung mount looks like this. Look for the pod in the journals on " + node + ".", Command: journal}}
	}
}

func (a *Explanation) readLog(c *triage.Cluster, fault Fault) {
	log, lines := fault.LastLines(c)
	a.Log, a.Error, a.Evidence = log, errtext.Error{}, append(lines, a.Evidence...)
	if len(lines) > 0 {
		a.Error = errtext.ReadLog(c, lines[0].Value)
	}
	// A program's last word is often only that it gave up.
	earlier := lists.Filter(strings.Split(log, "\n")[1:], func(line string) bool {
		return errtext.Failure(line) && errtext.ReadLog(c, line).Context != a.Error.Context
	})
	if a.Error.Kind == nil && len(earlier) > 0 {
		a.Details = []string{"Before that, its log says: " + errtext.ReadLog(c, earlier[len(earlier)-1]).Context}
	}
}

// mostContainers is how many of one pod's crashing containers have their logs compared.
const mostContainers = 4

func (a *Explanation) describeCrash(c *triage.Cluster, fault Fault) {
	a.readLog(c, fault)
	// Containers that wait for each other loop together. The one with a cause of its own is at fault.
	for _, container := range lists.First(lists.Filter(fault.Pod.Status.ContainerStatuses, diedYoung), mostContainers) {
		other := containerFault(fault.Pod, container)
		if a.Error.StatesCause() || other.Kind != Crashes || container.Name == fault.Container.Name {
			continue
		}
		b := Explanation{Evidence: []triage.Evidence{other.Evidence()}}
		if b.readLog(c, other); b.Error.StatesCause() {
			*a, fault = b, other
		}
	}
	name := fault.Container.Name
	command := triage.LogQuery{Namespace: fault.Pod.Namespace, Pod: fault.Pod.Name, Container: name, Previous: true}.Command()
	probes := lists.Filter(Warnings(c, refs.Pod(fault.Pod)), func(e *corev1.Event) bool {
		return strings.HasPrefix(e.Message, "Liveness probe") || strings.HasPrefix(e.Message, "Startup probe")
	})
	switch last := fault.Container.LastTerminationState.Terminated; {
	case last != nil && last.Reason == "OOMKilled":
		a.Why, a.Error = "is crashing: container "+name+" runs out of memory", errtext.Error{}
		a.advise(refs.Pod(fault.Pod).OC("describe"), "Raise or remove its memory limit, wherever that was set. If it has none, its node is short of memory.")
	case a.Error.Kind != nil:
		a.Why = a.Error.After("is crashing: container " + name + " " + a.Error.Problem())
		a.advise(command, "")
	case len(probes) > 0 && !errtext.Failure(a.Log):
		a.Why, a.Evidence = errtext.Read(probes[0].Message).After("is crashing: container "+name+" is restarted by its failing probe"), append(a.Evidence, EventEvidence(refs.Pod(fault.Pod), probes[0]))
		a.advise(command, "Its log should say what it was waiting for. Check too whether its node is overloaded.")
	case a.Error.Clause != "":
		a.Why = a.Error.After("is crashing: container " + name + " stops with")
		a.advise(command, "Mend what that line complains of. The lines before it say what the program was doing.")
	default:
		a.Why = "is crashing: container " + name + " keeps restarting"
		a.advise(command, "The last lines of its last run should say why.")
	}
}

func imageOf(fault Fault) string {
	for _, container := range slices.Concat(fault.Pod.Spec.InitContainers, fault.Pod.Spec.Containers) {
		if container.Name == fault.Container.Name {
			return container.Image
		}
	}
	return fault.Container.Image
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
	if scc != "" && a.Error.Is(errtext.NotPermitted) && (foreign || fault.Kind == cannotCreate) {
		note("openshift.io/scc", "It was admitted under the SCC "+scc+", which is probably the wrong one for it.",
			"Make sure that SCC is not granted to platform service accounts and has no priority, then recreate the pod.")
	}
}
