package playbooks

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/imagepull"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/nodehealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/triage"
)

var versionOperatorDown = &triage.Playbook{
	ID:    "version-operator-down",
	Title: "The cluster-version operator is not running",
	Doc: `Fires when the cluster-version operator is scaled to zero or its pod does not run. The ClusterVersion is then stale, and a requested update is never noticed. It is a blocker while an update is wanted, and else a warning from a deep pass.

Its own restart at the start of each update is no finding. A hosted cluster runs it elsewhere.

Scale it back to one replica, or mend its pod.`,
	Reads: slices.Concat([]triage.Readable{triage.Deployments, triage.Pods, triage.Logs, triage.Events, triage.Infrastructures}, imagepull.Reads),
	Ahead: []triage.EarlyRead{triage.Deployments.Early(refs.VersionDeployment.Namespace, refs.VersionDeployment.Name)},
	Run: func(c *triage.Cluster) []triage.Finding {
		_, requested := c.Requested()
		// It is the one that reports a stall, so a stall or an unanswered request is the reason to look.
		silent := requested || slices.ContainsFunc(c.OperatorSymptoms(), func(s triage.Symptom) bool {
			return symptom.Struggling(c, s) && (s.Trouble == triage.IsBehind || s.Trouble == triage.IsNotMoving)
		})
		if !silent && !c.Deep() || nodehealth.Hosted(c) {
			return nil
		}
		f, down := whyNoVersionOperator(c)
		if !down {
			return nil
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

func whyNoVersionOperator(c *triage.Cluster) (triage.Finding, bool) {
	deployment, _ := triage.Deployments.Get(c, refs.VersionDeployment.Namespace, refs.VersionDeployment.Name)
	if deployment != nil && deployment.Spec.Replicas != nil && *deployment.Spec.Replicas == 0 {
		evidence := triage.Evidence{Object: refs.VersionDeployment, Field: "spec.replicas", Value: "0"}
		if owners := triage.Owners(deployment, "spec", "replicas"); len(owners) > 0 {
			evidence.Manager, evidence.Since = owners[0].Manager, owners[0].Time
		}
		return triage.Finding{
			Summary: "The cluster-version operator is scaled to zero.", Evidence: []triage.Evidence{evidence},
			NextSteps: []triage.NextStep{{Text: "Scale it back. It then undoes any local change to what it manages.", Command: refs.VersionDeployment.OC("scale", "--replicas", "1")}},
		}, true
	}
	if deployment != nil && deployment.Status.AvailableReplicas > 0 {
		return triage.Finding{}, false
	}
	if deployment != nil && podhealth.ReplicaFailure(deployment) != nil {
		return triage.Finding{
			Summary:  "The cluster-version operator's pod cannot be created: " + sentence.Quote(podhealth.ReplicaFailure(deployment).Message),
			Evidence: []triage.Evidence{podhealth.ReplicaFailureEvidence(deployment)}, NextSteps: []triage.NextStep{{Text: "Read why.", Command: refs.VersionDeployment.OC("describe")}},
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
