package addon

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/status"
	"github.com/upgradebot/upgradebot/triage"
)

type serviceVersion struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Install struct {
			Spec struct{ Deployments []named }
		}
	}
	Status struct {
		phase
		// Conditions holds its last phases, oldest first.
		Conditions        []phase
		RequirementStatus []struct{ Kind, Name, Status string }
	}
}

type named struct{ Name string }

type phase struct {
	Phase, Reason, Message string
	LastTransitionTime     metav1.Time
}

// failingSince looks through the history, because OLM retries a failed install every few minutes.
func (v *serviceVersion) failingSince() time.Time {
	since := v.Status.LastTransitionTime
	for _, earlier := range slices.Backward(v.Status.Conditions) {
		if earlier.Phase == "Succeeded" {
			break
		}
		since = earlier.LastTransitionTime
	}
	return since.Time
}

// platformNamespace holds packageserver, whose ClusterOperator reports for it.
const platformNamespace = "openshift-operator-lifecycle-manager"

func failedVersions(c *triage.Cluster, versions []*serviceVersion, subscribed []*subscription) (faults []Fault) {
	for _, v := range versions {
		s, since := v.Status, v.failingSince()
		if v.Namespace == platformNamespace || s.Reason == "Copied" || !slices.Contains([]string{"Failed", "Pending", "InstallReady", "Installing"}, s.Phase) ||
			!c.Overdue(cmp.Or(since, v.CreationTimestamp.Time), c.Patience().Operator) {
			continue
		}
		ref := serviceVersions.Ref(v.Namespace, v.Name)
		said := status.Condition{Reason: s.Reason, Message: s.Message}
		f := Fault{Finding: triage.Finding{
			Key: ref.String(), Severity: triage.Warning, Subject: ref, Since: since,
			Summary:   said.After("The add-on's ClusterServiceVersion " + ref.Path() + " has not been running" + sentence.Lasting(c, since)),
			Evidence:  []triage.Evidence{{Object: ref, Field: "status.phase", Value: s.Phase + ": " + s.Reason + ": " + s.Message, Since: s.LastTransitionTime.Time}},
			NextSteps: []triage.NextStep{{Text: cmp.Or(adviceByReason[s.Reason], "Read its status, and mend what that names."), Command: ref.OC("describe")}},
		}}
		if s.Reason == "OperatorConditionNotUpgradeable" {
			f.Severity, f.Summary = triage.Note, said.After("The add-on's ClusterServiceVersion "+ref.Path()+" waits for the version before it")
		}
		var unmet []string
		for _, requirement := range s.RequirementStatus {
			if s.Reason == "RequirementsNotMet" && requirement.Status != "Present" {
				unmet = append(unmet, requirement.Kind+" "+requirement.Name)
			}
		}
		if len(unmet) > 0 {
			f.Details = []string{"Missing or not enough: " + sentence.List(unmet) + "."}
		}
		for _, sub := range subscribed {
			if sub.Namespace == v.Namespace && sub.Status.CurrentCSV == v.Name {
				f.Holds = append(f.Holds, sub.installed())
			}
		}
		f.Holds = append(f.Holds, ref)
		v.followToPods(c, &f.Finding)
		faults = append(faults, f)
	}
	return faults
}

func (v *serviceVersion) followToPods(c *triage.Cluster, f *triage.Finding) {
	for _, pod := range podhealth.In(c, v.Namespace) {
		if !slices.Contains(v.Spec.Install.Spec.Deployments, named{podhealth.WorkloadOf(pod).Name}) {
			continue
		}
		if fault, faulty := podhealth.FaultOf(c, pod); faulty {
			followToPod(c, f, fault)
			return
		}
		if podhealth.OnDownNode(c, pod) {
			f.CausedBy = append(f.CausedBy, triage.Nodes.Ref("", pod.Spec.NodeName))
		}
	}
}

var adviceByReason = map[string]string{
	"NoOperatorGroup":                 "Create one OperatorGroup in its namespace.",
	"TooManyOperatorGroups":           "Leave only one OperatorGroup in its namespace.",
	"UnsupportedOperatorGroup":        "Give its OperatorGroup the target namespaces that this operator supports.",
	"OperatorConditionNotUpgradeable": "The running operator asked not to be replaced yet. Its OperatorCondition says why.",
}

type extension struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            struct{ Conditions status.Conditions }
}

func failedExtensions(c *triage.Cluster, all []*extension) (faults []Fault) {
	for _, e := range all {
		// Progressing is true in good health too, so its date is not that of the first retry.
		k := e.Status.Conditions.Get("Progressing")
		if k.Reason != "Retrying" && k.Reason != "Blocked" || !c.MayBeOverdue(k.Since(), c.Patience().Operator) {
			continue
		}
		ref, cannot := extensions.Ref("", e.Name), " cannot be installed"
		f := triage.Finding{Key: ref.String(), Severity: triage.Warning, Subject: ref, Evidence: []triage.Evidence{k.Evidence(ref)}}
		if e.Status.Conditions.Get("Installed").True() {
			cannot = " is installed, and cannot update"
		}
		f.Summary = k.After("The add-on's ClusterExtension " + e.Name + cannot)
		f.NextSteps = []triage.NextStep{{Text: "Correct what the error names: most often its version, its catalogue or its service account's rights.", Command: ref.OC("describe")}}
		faults = append(faults, Fault{Finding: f})
	}
	return faults
}
