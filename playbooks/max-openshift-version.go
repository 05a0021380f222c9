package playbooks

import (
	"fmt"

	configv1 "github.com/openshift/api/config/v1"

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
	Doc: `Fires when an operator installed through OLM declares a maxOpenShiftVersion that the next minor release is past. It names the ClusterServiceVersion, and not operator-lifecycle-manager, which only carries the message.

Patch updates are not held. An update that was forced past the cap gets a warning.

Update that operator first, or remove it.`,
	Fixes: []*triage.FixKind{fixes.CancelUpdate},
	Run: func(c *triage.Cluster) []triage.Finding {
		const carrier = "operator-lifecycle-manager"
		sources := updategate.Conditions(c)
		if k := triage.OperatorCondition(c.Operator(carrier), configv1.OperatorUpgradeable); k.Status == configv1.ConditionFalse {
			sources = append([]triage.Evidence{finding.ConditionEvidence(refs.Operator(carrier), k)}, sources...)
		}
		for _, evidence := range sources {
			if caps := lists.Distinct(wording.Caps(evidence.Value)); len(caps) > 0 {
				return reportCaps(c, caps, evidence)
			}
		}
		return nil
	},
}

func reportCaps(c *triage.Cluster, caps []wording.Cap, evidence triage.Evidence) []triage.Finding {
	f := finding.About(triage.Warning, lists.Map(caps, func(limit wording.Cap) triage.Ref { return limit.Operator })...)
	f.Evidence = []triage.Evidence{evidence}
	f.Summary = fmt.Sprintf("The installed %s %s OpenShift %s at most.", sentence.Naming("operator", f.Objects()), sentence.Plural(len(caps), "allows", "allow"), caps[0].Max)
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
