package playbooks

import (
	"fmt"
	"slices"

	configv1 "github.com/openshift/api/config/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/change"
	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/hypershift"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/triage"
)

var versionOperatorDown = &triage.Playbook{
	ID:    "version-operator-down",
	Title: "The cluster-version operator is not running",
	Doc: `Fires when the cluster-version operator is scaled to zero or its pod does not run. The ClusterVersion is then stale, and a requested update is never noticed. It is a blocker while an update is wanted, and else a warning from a deep pass. It also notes a Failing condition that is about operators which have recovered.

Its own restart at the start of each update is no finding. A hosted cluster runs it elsewhere, and so does a young install.

Scale it back to one replica, or mend its pod.`,
	Reads: slices.Concat([]triage.Readable{triage.Deployments, triage.Infrastructures}, podhealth.Reads),
	Ahead: []triage.EarlyRead{triage.Deployments.Early(refs.VersionDeployment.Namespace, refs.VersionDeployment.Name)},
	Run: func(c *triage.Cluster) []triage.Finding {
		_, requested := c.Requested()
		// It is the one that reports a stall, so a stall or an unanswered request is the reason to look.
		silent := requested || slices.ContainsFunc(c.OperatorSymptoms(), func(s triage.Symptom) bool {
			return symptom.Struggling(c, s) && (s.Trouble == triage.IsBehind || s.Trouble == triage.IsNotMoving)
		})
		bootstrapping := c.Installing() && !c.Overdue(c.Upgrade().StartedAt, c.Patience().Rollout)
		if !silent && !c.Deep() || bootstrapping || hypershift.ControlPlaneElsewhere(c) {
			return staleFailing(c)
		}
		f, down := whyNoVersionOperator(c)
		if !down {
			return staleFailing(c)
		}
		f.Subject, f.Severity, f.Blocks = refs.VersionDeployment, triage.Warning, triage.AllUpdates
		f.Details = append(f.Details, "The ClusterVersion's status is stale, and no update starts or advances.")
		if requested || c.Updating() {
			f.Severity, f.Explains = triage.Blocker, []triage.Ref{triage.VersionRef}
			for _, name := range c.WaitedOn() {
				if len(lists.Filter(symptom.Of(c, name), symptom.IsFault)) == 0 {
					f.Explains = append(f.Explains, refs.Operator(name))
				}
			}
		}
		return []triage.Finding{f}
	},
}

// staleFailing reports a ClusterVersion at rest that still complains of operators, when none reports a fault.
func staleFailing(c *triage.Cluster) []triage.Finding {
	failing := c.VersionCondition("Failing")
	if failing.Status != configv1.ConditionTrue || c.Updating() || slices.ContainsFunc(c.OperatorSymptoms(), symptom.IsFault) {
		return nil
	}
	return []triage.Finding{{
		Key: "stale-failing", Severity: triage.Note, Subject: triage.VersionRef, Since: failing.LastTransitionTime.UTC(),
		Summary:   "The ClusterVersion still says Failing, and no operator reports a fault now. It says: " + sentence.Quote(failing.Message),
		Evidence:  []triage.Evidence{finding.ConditionEvidence(triage.VersionRef, failing)},
		NextSteps: []triage.NextStep{{Text: "It should clear within minutes. If it stays, the cluster-version operator's log says why.", Command: refs.VersionDeployment.OC("logs", "--tail", "100")}},
	}}
}

func whyNoVersionOperator(c *triage.Cluster) (triage.Finding, bool) {
	deployment, _ := triage.Deployments.Get(c, refs.VersionDeployment.Namespace, refs.VersionDeployment.Name)
	if deployment != nil && deployment.Spec.Replicas != nil && *deployment.Spec.Replicas == 0 {
		f := triage.Finding{
			Subject: refs.VersionDeployment, Summary: "The cluster-version operator is scaled to zero.",
			Evidence:  []triage.Evidence{{Object: refs.VersionDeployment, Field: "spec.replicas", Value: "0"}},
			NextSteps: []triage.NextStep{{Text: "Scale it back. It then undoes any local change to what it manages.", Command: refs.VersionDeployment.OC("scale", "--replicas", "1")}},
		}
		change.Attribute(&f, deployment, "spec", "replicas")
		return f, true
	}
	if deployment != nil && deployment.Status.AvailableReplicas > 0 {
		return triage.Finding{}, false
	}
	if deployment != nil && podhealth.ReplicaFailure(deployment) != nil {
		failure := podhealth.ReplicaFailure(deployment)
		e, advice := errtext.Read(failure.Message), "Remove what makes the API server refuse the pod."
		if e.Kind != nil {
			advice = e.Advice()
		}
		return triage.Finding{
			Summary: "The cluster-version operator's pod cannot be created: " + e.Context, Since: failure.LastTransitionTime.UTC(),
			Evidence: []triage.Evidence{podhealth.ReplicaFailureEvidence(deployment)}, NextSteps: []triage.NextStep{{Text: advice, Command: refs.VersionDeployment.OC("describe")}},
		}, true
	}
	pods := lists.Filter(podhealth.In(c, refs.VersionNamespace), func(pod *corev1.Pod) bool { return podhealth.WorkloadOf(pod) == refs.VersionDeployment })
	if slices.ContainsFunc(pods, podhealth.Ready) {
		return triage.Finding{}, false
	}
	for _, pod := range pods {
		if fault, ok := podhealth.FaultOf(c, pod); ok {
			account := podhealth.Explain(c, fault)
			return triage.Finding{
				Summary: fmt.Sprintf("The cluster-version operator %s.", account.Why), Since: podhealth.UnreadySince(pod),
				Details: account.Details, Evidence: account.Evidence, NextSteps: account.Advice,
			}, true
		}
	}
	return triage.Finding{}, false
}
