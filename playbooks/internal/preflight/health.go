package preflight

import (
	"fmt"

	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/triage"
)

// Health checks the operators, and takes every finding that belongs to no other check.
var Health = triage.Precheck{
	ID: "health", Title: "Cluster health", Reads: []triage.Readable{triage.Operators}, Rest: true,
	Doc: "Fails on any other fault that would hold an update, a site playbook's too. Warns of the rest, and of an operator that has only just degraded.",
	Run: func(c *triage.Cluster, d *triage.Diagnosis) triage.ReadinessCheck {
		check := answer(fmt.Sprintf("Of %s, none reports a fault, and no playbook finds one.", triage.Count(len(c.Operators()), "operator")))
		known := covered(d)
		for _, s := range c.OperatorSymptoms() {
			if s.Subject.Kind != triage.Operators.Kind || !symptom.IsFault(s) || known[s.Subject] {
				continue
			}
			known[s.Subject] = true
			check.Problems = append(check.Problems, triage.Problem{
				Result: triage.Warn, Cause: "Operator " + s.Subject.Name + " is " + string(s.Trouble), Object: s.Subject,
				Summary:   fmt.Sprintf("Operator %s has been %s%s.", s.Subject.Name, s.Trouble, sentence.Lasting(c, s.Since)),
				NextSteps: describe("Let it recover first.", s.Subject),
			})
		}
		return check
	},
}
