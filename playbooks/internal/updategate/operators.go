package updategate

import (
	"cmp"
	"slices"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// An OperatorGate is one operator's Upgradeable=False.
type OperatorGate struct {
	Operator, Message string
	Evidence          triage.Evidence
}

// OperatorGates returns the operators' own refusals, and the ClusterVersion's copies for operators that give none.
func OperatorGates(c *triage.Cluster) (gates []OperatorGate) {
	if !Relevant(c) {
		return nil
	}
	for _, operator := range c.Operators() {
		if k := triage.OperatorCondition(operator, configv1.OperatorUpgradeable); k.Status == configv1.ConditionFalse {
			gates = append(gates, OperatorGate{operator.Name, cmp.Or(k.Message, k.Reason, "it gives no reason"), finding.ConditionEvidence(refs.Operator(operator.Name), k)})
		}
	}
	for _, evidence := range Conditions(c) {
		for _, gate := range wording.Gates(evidence.Value) {
			own := triage.OperatorCondition(c.Operator(gate.Operator), configv1.OperatorUpgradeable)
			if own.Status == "" && !slices.ContainsFunc(gates, func(g OperatorGate) bool { return g.Operator == gate.Operator }) {
				evidence.Value = gate.Message
				gates = append(gates, OperatorGate{gate.Operator, gate.Message, evidence})
			}
		}
	}
	return gates
}
