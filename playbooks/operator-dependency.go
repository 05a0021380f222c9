package playbooks

import (
	"fmt"
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var operatorDependency = &triage.Playbook{
	ID:    "operator-dependency",
	Title: "Operators fail only because another does",
	Doc: `Fires when an operator's error is about something that another operator provides, such as routes, DNS or the OpenShift APIs, and that operator reports a fault too. Authentication and console behind ingress are the usual pair. They are folded beneath whatever explains the first operator.

Two operators that are merely degraded at the same time are not linked.

Mend the operator that the others rely on.`,
	When: triage.LastResort,
	Run: func(c *triage.Cluster) []triage.Finding {
		dependents := lists.Filter(c.Unexplained(), func(s triage.Symptom) bool { return reliedOn(c, s) != "" })
		return lists.Map(lists.GroupBy(dependents, func(s triage.Symptom) string { return reliedOn(c, s) }), func(group []triage.Symptom) triage.Finding {
			return reportDependency(c, reliedOn(c, group[0]), group)
		})
	},
}

// reliedOn returns the failing operator at the start of the chain that a symptom points to, or "".
func reliedOn(c *triage.Cluster, s triage.Symptom) string {
	if s.Subject.Kind != triage.Operators.Kind || !symptom.IsFault(s) {
		return ""
	}
	for _, need := range wording.Needs {
		if need.Operator == s.Subject.Name {
			// An operator relies only on those before it, which keeps the chain from looping.
			break
		}
		if own := lists.Filter(symptom.Of(c, need.Operator), symptom.IsFault); len(own) > 0 && need.In(symptom.Text(s)) {
			if further := reliedOn(c, own[0]); further != "" {
				return further
			}
			return need.Operator
		}
	}
	return ""
}

func reportDependency(c *triage.Cluster, name string, dependents []triage.Symptom) triage.Finding {
	own := lists.Filter(symptom.Of(c, name), symptom.IsFault)[0]
	names := lists.Distinct(lists.Map(dependents, func(s triage.Symptom) string { return s.Subject.Name }))
	f := finding.About(triage.Note, own.Subject)
	f.Since, f.Explains, f.CausedBy = own.Since, lists.Map(dependents, symptom.Subject), []triage.Ref{own.Subject}
	f.Summary = fmt.Sprintf("The %s operator is %s, and %s %s because of it.", name, own.Trouble, sentence.List(names), sentence.Plural(len(names), "fails", "fail"))
	f.Evidence = append([]triage.Evidence{own.Evidence()}, lists.Map(lists.First(dependents, finding.MostEvidence), triage.Symptom.Evidence)...)
	switch {
	case slices.ContainsFunc(c.Unexplained(), func(s triage.Symptom) bool { return s.Subject == own.Subject }):
		f.Severity, f.CausedBy = triage.Blocker, nil
		f.Details = []string{"Why is not known. It says: " + sentence.Quote(own.Message)}
		f.NextSteps = []triage.NextStep{{Text: "Start with that operator.", Command: own.Subject.OC("describe")}}
	case !own.Overdue:
		// A young fault excuses no dependent that failed long before it.
		f.Explains = lists.Map(lists.Filter(dependents, func(s triage.Symptom) bool { return !s.Since.Before(own.Since.Add(-symptom.NoticeLag)) }), symptom.Subject)
	}
	return f
}
