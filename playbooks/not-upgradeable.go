package playbooks

import (
	"fmt"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/updategate"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var notUpgradeable = &triage.Playbook{
	ID:    "not-upgradeable",
	Title: "An operator refuses minor updates",
	Doc: `Fires for an operator that says Upgradeable=False, and for resources of an older release that are still being deleted. It is a blocker while a minor update is wanted, and else a warning from a deep pass.

It holds neither a patch update nor one that has begun. A pool that is only updating is left out.

Do what the operator's message asks.`,
	Fixes: []*triage.FixKind{fixes.CancelUpdate},
	Run: func(c *triage.Cluster) (findings []triage.Finding) {
		for _, gate := range updategate.OperatorGates(c) {
			why := gate.Evidence.Value
			// The first two have playbooks that name the real culprit.
			if len(wording.Caps(why)) > 0 || wording.CloudAck.In(why) || wording.TemporaryGate.In(why) && updategate.WantedRelease(c) == "" {
				continue
			}
			f := triage.Finding{
				Subject: refs.Operator(gate.Operator), Evidence: []triage.Evidence{gate.Evidence},
				Summary:   fmt.Sprintf("Operator %s is not upgradeable: %s.", gate.Operator, strings.TrimRight(sentence.Quote(gate.Message), ".: ")),
				NextSteps: []triage.NextStep{{Text: "Do what its message asks.", Command: refs.Operator(gate.Operator).OC("describe")}},
			}
			if len(lists.Filter(symptom.Of(c, gate.Operator), symptom.IsFault)) > 0 {
				f.CausedBy = []triage.Ref{f.Subject}
			}
			findings = append(findings, updategate.Report(c, f, triage.MinorUpdates)...)
		}
		if deletes := updategate.Matching(updategate.Conditions(c), wording.Deletes); len(deletes) > 0 && updategate.Relevant(c) {
			findings = append(findings, updategate.Report(c, triage.Finding{
				Subject: triage.VersionRef, Evidence: deletes, Summary: "Resources of an older release are still being deleted.",
				NextSteps: []triage.NextStep{{Text: "Look for finalizers on the resources that the condition names.", Command: "oc adm upgrade"}},
			}, triage.MinorUpdates)...)
		}
		return findings
	},
}
