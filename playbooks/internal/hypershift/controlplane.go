package hypershift

import (
	"fmt"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/status"
	"github.com/upgradebot/upgradebot/triage"
)

// A healthCheck is a condition that says a control plane is failing.
type healthCheck struct {
	condition, bad, means string
	// workload is what it is about, where the message does not say.
	workload string
}

// healthChecks has causes before their effects.
var healthChecks = []healthCheck{
	{"ValidReleaseInfo", "False", "lacks images of its release", ""},
	{"EtcdAvailable", "False", "has no working etcd", "etcd"},
	{"KubeAPIServerAvailable", "False", "has no working API server", "kube-apiserver"},
	{"ReconciliationSucceeded", "False", "cannot be reconciled", ""},
	{"Degraded", "True", "is degraded", ""},
	{"Available", "False", "is unavailable", ""},
}

// Finding says what holds the control plane's update, or that one is under way.
func (h *HostedCluster) Finding(c *triage.Cluster) (triage.Finding, bool) {
	if h.DeletionTimestamp != nil {
		return triage.Finding{}, false
	}
	if f, ok := paused(h.ref(), h.Status.Conditions); ok {
		return f, true
	}
	for _, find := range []func(*triage.Cluster) (triage.Finding, bool){h.refused, h.failing, h.updating} {
		if f, ok := find(c); ok {
			return f, true
		}
	}
	return triage.Finding{}, false
}

func (h *HostedCluster) ref() triage.Ref { return hostedClusters.Ref(h.Namespace, h.Name) }

func (h *HostedCluster) who() string { return "HostedCluster " + h.ref().Path() }

func (h *HostedCluster) refused(c *triage.Cluster) (triage.Finding, bool) {
	k := h.Status.Conditions.Get("Progressing")
	if !k.False() || k.Reason != "Blocked" || !lasted(c, k, c.Patience().Retry) {
		return triage.Finding{}, false
	}
	// The refusal starts with the name of a condition, which has the reason.
	advice := "Correct what it names in the HostedCluster's spec."
	name, _, _ := strings.Cut(k.Message, " ")
	if named := h.Status.Conditions.Get(name); named.False() {
		k = named
	}
	if k.Type == "ClusterVersionUpgradeable" {
		advice = "Put that right inside the hosted cluster, or set spec.release.image back. Patch updates are not held."
	}
	f := saying(triage.Warning, h.ref(), k, k.After("HyperShift refuses to roll out "+h.who()))
	advise(&f, advice)
	return f, true
}

func (h *HostedCluster) failing(c *triage.Cluster) (triage.Finding, bool) {
	if !c.Overdue(h.CreationTimestamp.Time, c.Patience().Rollout) {
		return triage.Finding{}, false
	}
	for _, check := range healthChecks {
		k := h.Status.Conditions.Get(check.condition)
		if k.Status != check.bad || !lasted(c, k, c.Patience().Operator) {
			continue
		}
		f := saying(triage.Warning, h.ref(), k, k.After(h.who()+" "+check.means))
		words := strings.FieldsFunc(k.Message, func(r rune) bool { return strings.ContainsRune(" \n,:;[]\"", r) })
		for _, pod := range podhealth.In(c, controlPlaneNamespace(h.Namespace, h.Name)) {
			workload := podhealth.WorkloadOf(pod)
			if fault, faulty := podhealth.FaultOf(c, pod); faulty && (workload.Name == check.workload || slices.Contains(words, workload.Name)) {
				h.blame(c, &f, fault)
				break
			}
		}
		return f, true
	}
	return triage.Finding{}, false
}

// blame moves a finding on to the control-plane pod behind it.
func (h *HostedCluster) blame(c *triage.Cluster, f *triage.Finding, fault podhealth.Fault) {
	why, workload := podhealth.Explain(c, fault), podhealth.WorkloadOf(fault.Pod)
	f.Details = slices.Concat([]string{f.Summary}, why.Details, []string{"HyperShift puts back any edit of this " + workload.Kind + ". Its settings come from the HostedCluster."})
	f.Summary = fmt.Sprintf("%s %s, in the control plane of %s, %s.", workload.Kind, workload.Name, h.who(), why.Why)
	f.Subject, f.Explains, f.CausedBy = workload, []triage.Ref{h.ref(), refs.Pod(fault.Pod)}, why.CausedBy
	f.Chain = []triage.Link{{Object: workload, Link: triage.Owned}, {Object: h.ref()}}
	f.Evidence, f.NextSteps = slices.Concat(why.Evidence, f.Evidence), slices.Concat(why.Advice, f.NextSteps)
}

// updating goes by the history, since Progressing is true only until the release is accepted.
// An install is left out: it stays partial for as long as the cluster has no nodes.
func (h *HostedCluster) updating(c *triage.Cluster) (triage.Finding, bool) {
	history := h.Status.Version.History
	if k := h.Status.Conditions.Get("ClusterVersionReleaseAccepted"); k.False() && lasted(c, k, c.Patience().Operator) {
		return saying(triage.Warning, h.ref(), k, k.After(h.who()+" does not accept its release")), true
	}
	if slices.IndexFunc(history, func(u configv1.UpdateHistory) bool { return u.State == configv1.CompletedUpdate }) < 1 {
		return triage.Finding{}, false
	}
	to, since := history[0].Version, history[0].StartedTime.Time
	if k := h.Status.Conditions.Get("ClusterVersionSucceeding"); k.False() && lasted(c, k, c.Patience().Operator) {
		f := saying(triage.Warning, h.ref(), k, k.After("The update of "+h.who()+" to "+to+" is failing"))
		f.NextSteps = slices.Insert(f.NextSteps, 0, triage.NextStep{Text: "Its operators report inside the hosted cluster. Run upgradebot triage with that cluster's kubeconfig."})
		return f, true
	}
	f := saying(triage.Note, h.ref(), status.Condition{}, fmt.Sprintf("%s has been updating to %s%s.", h.who(), to, sentence.Lasting(c, since)))
	f.Since, f.Evidence = since, []triage.Evidence{{Object: h.ref(), Field: "status.version.history[0].state", Value: string(history[0].State), Since: since}}
	if c.Overdue(since, 2*c.Patience().Rollout) {
		f.Severity, f.Details = triage.Warning, []string{"That is too long, and none of its conditions gives a reason."}
	}
	return f, true
}
