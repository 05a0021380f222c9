package playbooks

import (
	"fmt"
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/walk"
	"github.com/upgradebot/upgradebot/triage"
)

var operatorDependency = &triage.Playbook{
	ID:    "operator-dependency",
	Title: "Operators fail only because another does",
	Doc: `Fires when an operator's error is about something that another operator provides, such as routes, DNS or the OpenShift APIs, and that operator reports a fault too. Authentication and console behind ingress are the usual pair. They are folded beneath whatever explains the first operator.

Two operators that are merely degraded at the same time are not linked.

Mend the operator that the others rely on.`,
	Reads: walk.Reads,
	When:  triage.LastResort,
	Run: func(c *triage.Cluster) []triage.Finding {
		dependents := lists.Filter(walk.Unexplained(c, walk.Dependency), func(k walk.Cause) bool { return reliedOn(c, k) != k.Part.Subject.Name })
		return lists.Map(lists.GroupBy(dependents, func(k walk.Cause) string { return reliedOn(c, k) }), func(group []walk.Cause) triage.Finding {
			return reportDependency(c, reliedOn(c, group[0]), lists.Map(group, func(k walk.Cause) triage.Symptom { return k.Part.Symptom }))
		})
	},
}

// reliedOn returns the failing operator at the start of a chain of them. In a circle, that is the first by name.
func reliedOn(c *triage.Cluster, k walk.Cause) string {
	path := []string{k.Part.Subject.Name}
	for {
		name := k.Object().Name
		if i := slices.Index(path, name); i >= 0 {
			return slices.Min(path[i:])
		}
		own := causesOfOperator(c, name)
		if len(own) == 0 || slices.ContainsFunc(own, func(k walk.Cause) bool { return k.Sort != walk.Dependency }) {
			return name
		}
		path, k = append(path, name), own[0]
	}
}

func causesOfOperator(c *triage.Cluster, name string) (causes []walk.Cause) {
	for _, part := range c.OperatorParts() {
		if part.Subject == refs.Operator(name) {
			causes = append(causes, walk.CausesOf(c, part)...)
		}
	}
	return causes
}

func reportDependency(c *triage.Cluster, name string, dependents []triage.Symptom) triage.Finding {
	own := lists.Filter(symptom.Of(c, name), symptom.IsFault)[0]
	names := lists.Distinct(lists.Map(dependents, func(s triage.Symptom) string { return s.Subject.Name }))
	f := finding.About(triage.Note, own.Subject)
	f.Since, f.CausedBy = own.Since, []triage.Ref{own.Subject}
	f.Summary = fmt.Sprintf("The %s operator is %s, and %s %s because of it.", name, own.Trouble, sentence.List(names), sentence.Plural(len(names), "fails", "fail"))
	f.Evidence = append([]triage.Evidence{own.Evidence()}, lists.Map(lists.First(dependents, finding.MostEvidence), triage.Symptom.Evidence)...)
	unexplained := lists.Filter(c.Unexplained(), func(s triage.Symptom) bool { return s.Subject == own.Subject })
	outside := slices.ContainsFunc(walk.Unexplained(c, walk.Outside), func(k walk.Cause) bool { return k.Part.Subject == own.Subject })
	switch {
	case len(unexplained) > 0 && !outside:
		f.Severity = triage.Blocker
		f.Details = []string{"Why is not known. It says: " + errtext.Read(unexplained[0].Message).Context}
		f.NextSteps = []triage.NextStep{{Text: "Start with that operator.", Command: own.Subject.OC("describe")}}
	case !own.Overdue:
		// A young fault excuses no dependent that failed long before it.
		dependents = lists.Filter(dependents, func(s triage.Symptom) bool { return !s.Since.Before(own.Since.Add(-symptom.NoticeLag)) })
	}
	symptom.Explain(&f, c, dependents...)
	return f
}
