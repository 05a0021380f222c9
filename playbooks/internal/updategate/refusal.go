package updategate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// InvalidField is the condition that says which field of the ClusterVersion's spec is wrong.
const InvalidField = "status.conditions[Invalid]"

// Refusal returns the cluster's reason for not starting the update that it was asked for. Old builds say it as Failing.
func Refusal(c *triage.Cluster) (triage.Symptom, bool) {
	// An invalid request is never tried, so beside it ReleaseAccepted is about an earlier one.
	for _, s := range slices.Backward(c.OperatorSymptoms()) {
		if isRefusal(s) {
			return s, true
		}
	}
	return triage.Symptom{}, false
}

func isRefusal(s triage.Symptom) bool {
	if s.Field == InvalidField {
		return strings.Contains(s.Message, "spec.desiredUpdate")
	}
	return s.Trouble == triage.IsRefusing || s.Trouble == triage.IsFailing && (wording.PreconditionFailed.In(symptom.Text(s)) || wording.NotRetrieved.In(s.Reason))
}

// ExplainRefusal has a finding explain why the update has not started, and no other fault of the ClusterVersion.
func ExplainRefusal(f *triage.Finding, c *triage.Cluster) {
	s, refused := Refusal(c)
	if !refused {
		f.Explains = append(f.Explains, triage.VersionRef)
		return
	}
	f.Since, f.Evidence = s.Since, append(f.Evidence, s.Evidence())
	refusals := lists.Filter(c.OperatorSymptoms(), isRefusal)
	f.ExplainsParts = append(f.ExplainsParts, lists.Filter(c.OperatorParts(), func(part triage.Symptom) bool {
		return slices.ContainsFunc(refusals, func(s triage.Symptom) bool { return s.Subject == part.Subject && s.Field == part.Field })
	})...)
}

// FailedPreconditions returns the checks that make the cluster refuse the release. A refusal of another form is one check with no name.
func FailedPreconditions(c *triage.Cluster) []wording.Precondition {
	s, refused := Refusal(c)
	if !refused {
		return nil
	}
	failed := wording.Preconditions(s.Message)
	if len(failed) == 0 {
		return []wording.Precondition{{Reason: s.Reason, Message: s.Message}}
	}
	if blocking := lists.Filter(failed, func(p wording.Precondition) bool { return !wording.OnlyWarns.In(p.Name + " " + p.Text()) }); len(blocking) > 0 {
		return blocking
	}
	return failed
}

// IsGate reports the check that repeats the ClusterVersion's Upgradeable condition.
func IsGate(p wording.Precondition) bool {
	return p.Name == "ClusterVersionUpgradeable" || p.Name == "" && wording.NotUpgradeable.In(p.Message)
}

// WantedRelease returns the release that the cluster has been asked for and has not started on, or "".
func WantedRelease(c *triage.Cluster) string {
	release, requested := c.Requested()
	if s, refused := Refusal(c); refused {
		var inSpec string
		if wanted := c.Version().Spec.DesiredUpdate; wanted != nil {
			inSpec = wanted.Version
		}
		return cmp.Or(inSpec, wording.RefusedVersion.First(s.Message), release, c.Version().Status.Desired.Version)
	}
	if requested {
		return release
	}
	return ""
}

// WhyNoPath returns why a failed check means that no update leads to the release, or "" if it means something else.
func WhyNoPath(c *triage.Cluster, p wording.Precondition) string {
	switch {
	case wording.Rollback.In(p.Text()):
		return "it is older than " + c.Completed() + ", and a rollback is unsupported"
	case wording.TooFar.In(p.Text()):
		return "it is more than one minor release ahead of " + c.Completed()
	case wording.NotOffered.In(p.Text()):
		return "the cluster is not offered that version"
	}
	return ""
}
