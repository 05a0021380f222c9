package symptom

import (
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/knowledge"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// A Part is one controller's part of a condition, with what its message means.
type Part struct {
	triage.Symptom
	Error errtext.Error
	// Row is nil for a message that is not known.
	Row *knowledge.Row
}

// Parts reads every part of the operators' and the ClusterVersion's symptoms.
var Parts = &triage.Analysis[[]Part]{AnyDepth: true, Run: func(c *triage.Cluster) []Part {
	return lists.Map(c.OperatorParts(), func(s triage.Symptom) Part {
		if s.Trouble == triage.IsBehind {
			// Its message is that of the Progressing condition, which has parts of its own.
			return Part{Symptom: s}
		}
		return Part{Symptom: s, Error: errtext.Read(s.Message), Row: knowledge.OfPart(s.Subject.Name, Text(s))}
	})
}}

// StatesCause reports a part that names a cause of its own, so that no missing pod or node accounts for it.
func (p Part) StatesCause() bool {
	// What a controller misses while things roll is made by another, which may be the one that fails.
	if p.Error.Class() == errtext.Missing && p.Row != nil && p.Row.Passes {
		return false
	}
	return p.Error.StatesCause() || p.Row != nil && !p.Row.Passes && p.Row.Means != ""
}

// IsEcho reports a part that only says that the operator's pods are missing or do not answer.
func (p Part) IsEcho() bool {
	return !p.StatesCause() && (!IsFault(p.Symptom) || p.Row != nil && p.Row.Passes || p.Error.Kind != nil || wording.ShortOfPods.In(p.Message))
}

// Restates reports a part that says in one condition what another says in the other, under the same reason.
func (p Part) Restates(other triage.Symptom) bool {
	return p.Subject == other.Subject && p.Field != other.Field && p.Part == other.Part && p.Reason == other.Reason && p.Reason != "" && !p.Error.StatesCause()
}

// Explain has a finding explain some parts, and the echoes beside them. An operator's other parts stay as they are.
func Explain(f *triage.Finding, c *triage.Cluster, parts ...triage.Symptom) {
	for _, p := range Parts.Of(c) {
		beside := slices.ContainsFunc(parts, func(s triage.Symptom) bool { return s.Subject == p.Subject && s.Subject != triage.VersionRef })
		if slices.Contains(parts, p.Symptom) || beside && p.IsEcho() || slices.ContainsFunc(parts, p.Restates) {
			f.ExplainsParts = append(f.ExplainsParts, p.Symptom)
		}
	}
}

// ExplainPods has a finding explain an operator's echoes, and its parts that name one of some nodes.
func ExplainPods(f *triage.Finding, c *triage.Cluster, operator string, nodes ...string) {
	for _, p := range Parts.Of(c) {
		named := slices.ContainsFunc(nodes, func(node string) bool { return wording.Mentions(p.Message, node) })
		if p.Subject.Name == operator && (named || p.IsEcho() || wording.OfOperand.In(p.Part)) {
			f.ExplainsParts = append(f.ExplainsParts, p.Symptom)
		}
	}
}
