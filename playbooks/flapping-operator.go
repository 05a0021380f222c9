package playbooks

import (
	"fmt"
	"slices"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/recurring"
	"github.com/upgradebot/upgradebot/triage"
)

// flaps is more than an operator has in a healthy update, where each of three masters may give it one.
const flaps = 4

var flappingOperator = &triage.Playbook{
	ID:    "flapping-operator",
	Title: "An operator keeps failing and recovering",
	Doc: `Fires when the bot has seen an operator turn degraded or unavailable four times within the rollout patience, over more than the operator patience. No single failure is long enough to count, so this needs the bot's memory of earlier polls. It is a blocker while the update waits on that operator, and otherwise a warning.

Failures that begin while a node is down or updating, or during an install, are not counted. One that outlasts the operator patience is reported by itself, and starts the count again. It ends once the operator has been well for twice the operator patience.

Repair what its last complaint names, and look for pods that restart.`,
	Run: func(c *triage.Cluster) (findings []triage.Finding) {
		for _, r := range recurring.Flaps.Of(c) {
			patience := c.Patience().Operator
			if len(r.Times) < flaps || !c.Overdue(r.Times[0], patience) || r.Mark == "" && c.Overdue(r.Times[len(r.Times)-1], 2*patience) {
				continue
			}
			f := finding.About(triage.Warning, r.Object)
			if slices.Contains(c.WaitedOn(), r.Object.Name) {
				f.Severity = triage.Blocker
				f.ExplainsParts = lists.Filter(c.OperatorParts(), func(s triage.Symptom) bool { return s.Subject == r.Object && s.Trouble == triage.IsBehind })
			}
			f.Since, f.CausedBy = r.Times[0], f.Objects()
			f.Summary = fmt.Sprintf("The %s operator is flapping: it has failed at least %d times in %s.", r.Object.Name, len(r.Times), c.Age(f.Since))
			advice := "Look for pods that restart in its namespaces."
			if r.Said != "" {
				f.Details = []string{"It last said: " + r.Said}
			}
			if e := errtext.Read(r.Said); e.Kind != nil {
				advice = e.Advice()
			}
			for _, kind := range []configv1.ClusterStatusConditionType{configv1.OperatorDegraded, configv1.OperatorAvailable} {
				f.Evidence = append(f.Evidence, finding.ConditionEvidence(r.Object, triage.OperatorCondition(c.Operator(r.Object.Name), kind)))
			}
			f.NextSteps = []triage.NextStep{{Text: advice, Command: triage.Command("oc", "adm", "inspect", "clusteroperator/"+r.Object.Name)}}
			findings = append(findings, f)
		}
		return findings
	},
}
