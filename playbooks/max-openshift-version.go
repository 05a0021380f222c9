package playbooks

import (
	"cmp"
	"fmt"
	"slices"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/addon"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/updategate"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var operatorCapsVersion = &triage.Playbook{
	ID:    "max-openshift-version",
	Title: "An installed operator caps the cluster's version",
	Doc: `Fires when an operator installed through OLM declares a maxOpenShiftVersion that the next minor release is past. It names the ClusterServiceVersion, and not operator-lifecycle-manager, which only carries the message. It says what keeps that operator from updating, such as a plan that waits for approval.

Patch updates are not held. An update that was forced past the cap gets a warning.

Update that operator first, or remove it.`,
	Reads: slices.Concat(updategate.Reads, addon.Reads),
	Fixes: []*triage.FixKind{fixes.CancelUpdate},
	Run: func(c *triage.Cluster) []triage.Finding {
		const carrier = "operator-lifecycle-manager"
		sources := lists.Map(updategate.Closed(c, updategate.Operator, updategate.Other), func(g updategate.Gate) triage.Evidence { return g.Evidence })
		if k := triage.OperatorCondition(c.Operator(carrier), configv1.OperatorUpgradeable); k.Status == configv1.ConditionFalse {
			sources = append([]triage.Evidence{finding.ConditionEvidence(refs.Operator(carrier), k)}, sources...)
		}
		for _, evidence := range sources {
			if caps := lists.Distinct(wording.Caps(evidence.Value)); len(caps) > 0 {
				return lists.Map(reportCaps(c, caps, evidence), func(f triage.Finding) triage.Finding { return withAddOnFaults(c, f) })
			}
		}
		return nil
	},
}

func reportCaps(c *triage.Cluster, caps []wording.Cap, evidence triage.Evidence) []triage.Finding {
	// The lowest cap is the one that holds the next update.
	slices.SortStableFunc(caps, func(a, b wording.Cap) int {
		majorA, minorA, _ := triage.Minor(a.Max)
		majorB, minorB, _ := triage.Minor(b.Max)
		return cmp.Or(majorA-majorB, minorA-minorB)
	})
	f := finding.About(triage.Warning, lists.Map(caps, func(limit wording.Cap) triage.Ref { return limit.Operator })...)
	f.Key, f.Evidence = "operators", []triage.Evidence{evidence}
	sentences := lists.Map(lists.GroupBy(caps, func(limit wording.Cap) string { return limit.Max }), func(same []wording.Cap) string {
		operators := lists.Map(same, func(limit wording.Cap) triage.Ref { return limit.Operator })
		return fmt.Sprintf("The installed %s %s OpenShift %s at most.", sentence.Naming("operator", operators), sentence.Plural(len(same), "allows", "allow"), same[0].Max)
	})
	f.Summary, f.Details = sentences[0], sentences[1:]
	f.NextSteps = []triage.NextStep{{
		Text:    "Update that operator to a version that allows the next release, or remove it.",
		Command: triage.Command("oc", "get", "subscriptions.operators.coreos.com", "-n", f.Subject.Namespace),
	}}
	major, minor, _ := triage.Minor(caps[0].Max)
	if c.Updating() && updategate.WantedRelease(c) == "" && !triage.ReleaseBefore(c.Upgrade().To, major, minor+1) {
		f.Blocks = triage.MinorUpdates
		f.Summary += " The update to " + c.Upgrade().To + " goes past that."
		return []triage.Finding{f}
	}
	return updategate.Report(c, f, triage.MinorUpdates)
}

// withAddOnFaults adds what keeps the capping operators from updating, which is then the first thing to do.
func withAddOnFaults(c *triage.Cluster, f triage.Finding) triage.Finding {
	var steps []triage.NextStep
	for _, fault := range addon.Faults.Of(c) {
		if keepsCap(fault, f) {
			f.Details = slices.Concat(f.Details, []string{fault.Summary}, fault.Details)
			f.Evidence, steps = slices.Concat(f.Evidence, fault.Evidence), slices.Concat(steps, fault.NextSteps)
		}
	}
	f.NextSteps = append(steps, f.NextSteps...)
	return f
}

func keepsCap(fault addon.Fault, capped triage.Finding) bool {
	return slices.ContainsFunc(capped.Objects(), func(operator triage.Ref) bool { return slices.Contains(fault.Holds, operator) })
}
