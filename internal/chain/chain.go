// Package chain words the way from a finding's cause to its symptom, the same in every format.
package chain

import (
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/triage"
)

// Line returns such as "ConfigMap → monitoring Degraded → the update waits", or "" for a chain of one.
func Line(f *triage.Finding, updating bool) string {
	if len(f.Chain) < 2 {
		return ""
	}
	words := make([]string, len(f.Chain))
	for i, link := range f.Chain {
		switch object := link.Object; {
		case object == triage.VersionRef && i > 0 && updating && f.Severity == triage.Blocker:
			words[i] = "the update waits"
		case object.Kind == triage.Operators.Kind:
			words[i] = operatorState(f, object)
		case object == f.Subject, object == triage.VersionRef: // the finding has named it already
			words[i] = object.Kind
		default:
			words[i] = object.Kind + " " + object.Name
		}
	}
	return strings.Join(words, " → ")
}

var states = []struct{ field, word string }{
	{"status.conditions[Available]", "Unavailable"},
	{"status.conditions[Degraded]", "Degraded"},
	{"status.conditions[Progressing]", "Progressing"},
}

// operatorState claims no more than the evidence shows.
func operatorState(f *triage.Finding, operator triage.Ref) string {
	evidence := f.Evidence
	for _, consequence := range f.Consequences {
		evidence = slices.Concat(evidence, consequence.Evidence)
	}
	for _, state := range states {
		if slices.ContainsFunc(evidence, func(e triage.Evidence) bool { return e.Object == operator && e.Field == state.field }) {
			return operator.Name + " " + state.word
		}
	}
	return "operator " + operator.Name
}
