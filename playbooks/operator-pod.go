package playbooks

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/playbooks/internal/imagepull"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/staticpod"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var operatorPod = &triage.Playbook{
	ID:    "operator-pod",
	Title: "An operator's pod does not run",
	Doc: `Fires when an operator has been degraded, unavailable or behind for longer than its patience, and a pod in its namespaces cannot pull its image, be scheduled, mount a volume or stay up, or cannot be created at all. Where the operator names the workload, it also fires for a pod that never gets ready or never ends, and for a failed job. It gives the last log lines of a crash, and points out the wrong SCC or a change by an admission policy. Behind a mirror or a proxy, a failed pull names that.

A pod that is still starting, one that broke long before and that no operator names, one on a node that is down or just back, and one that waits for a node the update has in hand are no finding.

Each finding says what to mend. A pod that admission altered can be evicted once the policy is put right.`,
	Reads: slices.Concat([]triage.Readable{triage.Pods, triage.Logs, triage.Events, triage.Deployments}, imagepull.Reads),
	Fixes: []*triage.FixKind{fixes.EvictPod},
	Run: func(c *triage.Cluster) []triage.Finding {
		suspects := suspectNamespaces(c)
		var broken []brokenPod
		for _, inNamespace := range lists.MapParallel(suspects, func(s suspectNamespace) []brokenPod { return brokenPodsIn(c, s) }) {
			broken = append(broken, inNamespace...)
		}
		// A registry that fails many workloads is one fault. Any other is its workload's own.
		groups := lists.GroupBy(broken, func(b brokenPod) string {
			if b.Kind == podhealth.CannotPull {
				return b.account.Why
			}
			if b.Kind == podhealth.FailedJob {
				return "jobs in " + b.Pod.Namespace
			}
			return podhealth.WorkloadOf(b.Pod).String()
		})
		findings := lists.Map(groups, func(group []brokenPod) triage.Finding { return reportBrokenPods(c, group) })
		return append(findings, slices.Concat(lists.MapParallel(suspects, func(s suspectNamespace) []triage.Finding { return podlessDeployments(c, s) })...)...)
	},
}

// A suspectNamespace is where the pods behind some symptoms run.
type suspectNamespace struct {
	name     string
	symptoms []triage.Symptom
}

func suspectNamespaces(c *triage.Cluster) []suspectNamespace {
	var suspects []suspectNamespace
	for _, s := range c.OperatorSymptoms() {
		if !symptom.Struggling(c, s) {
			continue
		}
		for _, name := range symptom.Namespaces(c, s) {
			i := slices.IndexFunc(suspects, func(known suspectNamespace) bool { return known.name == name })
			if i < 0 {
				i, suspects = len(suspects), append(suspects, suspectNamespace{name: name})
			}
			suspects[i].symptoms = append(suspects[i].symptoms, s)
		}
	}
	return suspects
}

// stoppedBy returns the symptoms that a workload's failure accounts for. Where an operator names its failing
// workloads, no other operand is blamed. Its own pod always may be.
func (n suspectNamespace) stoppedBy(workload triage.Ref) []triage.Symptom {
	return lists.Filter(n.symptoms, func(s triage.Symptom) bool {
		named := wording.Workloads(s.Message)
		return len(named) == 0 || slices.Contains(named, workload) || s.Subject != triage.VersionRef && strings.HasSuffix(workload.Name, "operator")
	})
}

type brokenPod struct {
	podhealth.Fault
	account podhealth.Explanation
	stops   []triage.Symptom
}

// mostPods is how many broken pods of one workload are looked at, of what may be one on every node.
const mostPods = 20

func brokenPodsIn(c *triage.Cluster, suspect suspectNamespace) (broken []brokenPod) {
	// Static pods, their installers and their guards have playbooks of their own.
	if slices.ContainsFunc(staticpod.Operands, func(o staticpod.Operand) bool { return o.Namespace == suspect.name }) {
		return nil
	}
	unready := lists.Filter(podhealth.In(c, suspect.name), func(pod *corev1.Pod) bool {
		return !podhealth.Static(pod) && (!podhealth.Ready(pod) || pod.DeletionTimestamp != nil)
	})
	for _, pods := range lists.GroupBy(unready, podhealth.WorkloadOf) {
		// One pod speaks for those of its workload that fail alike, so that 500 crashing daemons cost one log.
		accounts := map[podhealth.FaultKind]podhealth.Explanation{}
		for _, pod := range lists.First(pods, mostPods) {
			fault, stops := suspect.blame(c, pod)
			if len(stops) == 0 {
				continue
			}
			if _, known := accounts[fault.Kind]; !known {
				accounts[fault.Kind] = podhealth.Explain(c, fault)
			}
			broken = append(broken, brokenPod{Fault: fault, account: accounts[fault.Kind], stops: stops})
		}
	}
	return broken
}

// longBefore is how much older than a symptom a pod's trouble must be to need further evidence of a link.
const longBefore = 24 * time.Hour

// blame returns a pod's fault, and the symptoms that there is evidence to lay on it.
func (n suspectNamespace) blame(c *triage.Cluster, pod *corev1.Pod) (podhealth.Fault, []triage.Symptom) {
	workload := podhealth.WorkloadOf(pod)
	symptoms := n.stoppedBy(workload)
	fault, ok := podhealth.FaultOf(c, pod)
	if ok && workload.Kind != "Job" && workload.Kind != "CatalogSource" {
		return fault, lists.Filter(symptoms, func(s triage.Symptom) bool {
			return !podhealth.UnreadySince(pod).Before(s.Since.Add(-longBefore)) || strings.HasSuffix(workload.Name, "operator") ||
				wording.Mentions(s.Message, workload.Name) || symptom.IsFault(s) && wording.ShortOfPods.In(s.Message)
		})
	}
	if fault, ok = podhealth.Lingering(c, pod); !ok {
		return fault, nil
	}
	return fault, lists.Filter(symptoms, func(s triage.Symptom) bool {
		if fault.Kind == podhealth.FailedJob {
			return symptom.IsFault(s) && wording.JobFailed.In(symptom.Text(s))
		}
		return symptom.IsFault(s) && wording.Mentions(s.Message, workload.Name)
	})
}

func reportBrokenPods(c *triage.Cluster, group []brokenPod) triage.Finding {
	lead := group[0]
	workloads := lists.Distinct(lists.Map(group, func(b brokenPod) triage.Ref { return podhealth.WorkloadOf(b.Pod) }))
	f := finding.About(triage.Warning, workloads...)
	f.Key = workloads[0].Path()
	f.Details, f.Evidence, f.NextSteps, f.CausedBy = lead.account.Details, lead.account.Evidence, lead.account.Advice, lead.account.CausedBy
	for _, b := range group {
		f.Since = finding.Earliest(f.Since, podhealth.UnreadySince(b.Pod))
		f.Explains = append(append(f.Explains, refs.Pod(b.Pod)), lists.Map(b.stops, symptom.Subject)...)
		if slices.ContainsFunc(b.stops, func(s triage.Symptom) bool { return s.Trouble != triage.IsRollingOut }) {
			f.Severity = triage.Blocker
		}
	}
	f.Summary = fmt.Sprintf("%s %s %s.", workloads[0].Kind, workloads[0].Path(), lead.account.Why)
	if len(workloads) > 1 {
		f.Details = append([]string{"So " + sentence.Plural(len(workloads)-1, "does ", "do ") + sentence.List(lists.Map(workloads[1:], triage.Ref.Path)) + "."}, f.Details...)
	}
	// Where one pod fails on its own node or volume, the pod is at fault and its workload is not.
	if len(group) == 1 && lead.Kind != podhealth.CannotPull && lead.Kind != podhealth.CannotSchedule && (workloads[0].Kind == "DaemonSet" || workloads[0].Kind == "StatefulSet") {
		f.Subject, f.Explains = refs.Pod(lead.Pod), append(f.Explains, workloads[0])
		f.Summary = fmt.Sprintf("Pod %s on %s, of %s %s, %s.", f.Subject.Path(), lead.Pod.Spec.NodeName, workloads[0].Kind, workloads[0].Name, lead.account.Why)
	}
	if lead.account.Tampered {
		f.Fixes = fixes.OfferEviction(c, lead.Pod)
	}
	for _, n := range podhealth.AwaitedNodes(c, lead.Fault) {
		f.CausedBy = append(f.CausedBy, n.Ref())
		if n.Updating() || n.NotReady {
			f.Severity = triage.Note
		}
	}
	return f
}

// podlessDeployments finds the Deployments whose pods the API server refuses.
func podlessDeployments(c *triage.Cluster, suspect suspectNamespace) (findings []triage.Finding) {
	deployments, _ := triage.Deployments.List(c, triage.Filter{Namespace: suspect.name})
	for _, deployment := range deployments {
		ref := triage.Deployments.Ref(deployment.Namespace, deployment.Name)
		stops := lists.Filter(suspect.stoppedBy(ref), func(s triage.Symptom) bool { return s.Trouble != triage.IsRollingOut })
		refusal := podhealth.ReplicaFailure(deployment)
		// A webhook's refusal is the webhook's finding.
		if len(stops) == 0 || refusal == nil || wording.WebhookDown.In(refusal.Message) || wording.WebhookDenied.In(refusal.Message) {
			continue
		}
		advice := "Check the namespace's quotas and limit ranges, and the service account."
		if wording.BySCC.In(refusal.Message) {
			advice = "Compare the shipped SecurityContextConstraints with a fresh cluster's: one has been changed or is no longer granted."
		}
		findings = append(findings, triage.Finding{
			Key: "refused/" + ref.Path(), Severity: triage.Blocker, Subject: ref, Since: refusal.LastTransitionTime.Time, Explains: lists.Map(stops, symptom.Subject),
			Summary:   fmt.Sprintf("Deployment %s cannot create its pods: %s", ref.Path(), sentence.Quote(refusal.Message)),
			Evidence:  []triage.Evidence{podhealth.ReplicaFailureEvidence(deployment)},
			NextSteps: []triage.NextStep{{Text: advice, Command: ref.OC("describe")}},
		})
	}
	return findings
}
