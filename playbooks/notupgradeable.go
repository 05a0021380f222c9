package playbooks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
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
		for _, gate := range operatorGates(c) {
			why := gate.evidence.Value
			// The first two have playbooks that name the real culprit.
			if len(wording.Caps(why)) > 0 || wording.CloudAck.In(why) || wording.TemporaryGate.In(why) && wantedRelease(c) == "" {
				continue
			}
			f := triage.Finding{
				Subject: operatorRef(gate.operator), Evidence: []triage.Evidence{gate.evidence},
				Summary:   fmt.Sprintf("Operator %s is not upgradeable: %s.", gate.operator, strings.TrimRight(quote(gate.message), ".: ")),
				NextSteps: []triage.NextStep{{Text: "Do what its message asks.", Command: operatorRef(gate.operator).OC("describe")}},
			}
			if len(keep(symptomsOf(c, gate.operator), isFault)) > 0 {
				f.CausedBy = []triage.Ref{f.Subject}
			}
			findings = append(findings, shutGate(c, f, triage.MinorUpdates)...)
		}
		if deletes := saying(gateTalk(c), wording.Deletes); len(deletes) > 0 && gatesMatter(c) {
			findings = append(findings, shutGate(c, triage.Finding{
				Subject: triage.VersionRef, Evidence: deletes, Summary: "Resources of an older release are still being deleted.",
				NextSteps: []triage.NextStep{{Text: "Look for finalizers on the resources that the condition names.", Command: "oc adm upgrade"}},
			}, triage.MinorUpdates)...)
		}
		return findings
	},
}

// An operatorGate is one operator's Upgradeable=False.
type operatorGate struct {
	operator, message string
	evidence          triage.Evidence
}

// operatorGates returns the operators' own refusals, and the ClusterVersion's copies for operators that give none.
func operatorGates(c *triage.Cluster) (gates []operatorGate) {
	if !gatesMatter(c) {
		return nil
	}
	for _, operator := range c.Operators() {
		if k := triage.OperatorCondition(operator, configv1.OperatorUpgradeable); k.Status == configv1.ConditionFalse {
			gates = append(gates, operatorGate{operator.Name, cmp.Or(k.Message, k.Reason, "it gives no reason"), conditionEvidence(operatorRef(operator.Name), k)})
		}
	}
	for _, evidence := range gateTalk(c) {
		for _, gate := range wording.Gates(evidence.Value) {
			own := triage.OperatorCondition(c.Operator(gate.Operator), configv1.OperatorUpgradeable)
			if own.Status == "" && !slices.ContainsFunc(gates, func(g operatorGate) bool { return g.operator == gate.Operator }) {
				evidence.Value = gate.Message
				gates = append(gates, operatorGate{gate.Operator, gate.Message, evidence})
			}
		}
	}
	return gates
}
