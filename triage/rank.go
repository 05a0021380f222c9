package triage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// uncovered returns the symptoms that no finding accounts for, as the overdue and the young.
func uncovered(symptoms []Symptom, findings []Finding) (overdue, young []Symptom) {
	covered, parts, partly := map[Ref]bool{}, map[Symptom]bool{}, map[Ref]bool{}
	for _, f := range findings {
		for _, part := range f.ExplainsParts {
			parts[part], partly[part.Subject] = true, true
		}
		for _, object := range f.Objects() {
			// A warning about a future update may be about the same object as a present fault, and says nothing of it.
			if f.Severity == Blocker && !slices.ContainsFunc(f.ExplainsParts, func(part Symptom) bool { return part.Subject == object }) {
				covered[object] = true
			}
		}
		for _, object := range f.Explains {
			covered[object] = true
		}
	}
	young = []Symptom{}
	for _, s := range symptoms {
		switch {
		case covered[s.Subject] || parts[s] || s.Trouble == IsRollingOut || s.Trouble == IsBehind && partly[s.Subject]:
		case s.Overdue:
			overdue = append(overdue, s)
		case !slices.ContainsFunc(young, func(other Symptom) bool { return other.Subject == s.Subject && other.Trouble == s.Trouble }):
			young = append(young, s)
		}
	}
	return overdue, young
}

// rank folds consequences beneath their causes, and returns the roots, the most important first.
func (c *Cluster) rank(findings []Finding, symptoms []Symptom) []Finding {
	for i := range findings {
		for _, part := range findings[i].ExplainsParts {
			findings[i].Explains = append(findings[i].Explains, part.Subject)
		}
		findings[i].ExplainsParts = nil
	}
	for i := 0; i < len(findings); {
		cause := causeOf(findings, i)
		if cause < 0 {
			i++
			continue
		}
		findings[cause].absorb(findings[i])
		findings = slices.Delete(findings, i, i+1)
		i = 0
	}
	troubled := map[Ref]bool{}
	for _, s := range symptoms {
		troubled[s.Subject] = true
	}
	named := c.namedByVersion()
	holdsVersion := func(f *Finding) bool {
		return f.covers(VersionRef) || slices.ContainsFunc(named, func(name string) bool { return f.covers(Operators.Ref("", name)) })
	}
	for i := range findings {
		f := &findings[i]
		// An operator or pool that shows nothing wrong needs no explaining.
		f.Explains = slices.DeleteFunc(f.Explains, func(r Ref) bool {
			return r.Kind == Operators.Kind && !troubled[r] || slices.Contains(f.Objects(), r)
		})
		if f.Severity == Blocker {
			f.Blocks = AllUpdates
			if f.Subject != VersionRef && holdsVersion(f) {
				f.Explains = append(f.Explains, VersionRef)
			}
		}
		completeChain(f, named)
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(
			trueFirst(a.Severity.Outranks(b.Severity), b.Severity.Outranks(a.Severity)),
			trueFirst(!onlyWaits(&a, symptoms), !onlyWaits(&b, symptoms)),
			trueFirst(holdsVersion(&a), holdsVersion(&b)),
			trueFirst(a.Blocks != "", b.Blocks != ""),
		)
	})
	return findings
}

// causeOf returns the index of the finding that causes findings[i], or -1.
func causeOf(findings []Finding, i int) int {
	effect := &findings[i]
	return slices.IndexFunc(findings, func(f Finding) bool {
		if f.Key == effect.Key || f.Severity == Note && effect.Severity != Note {
			return false
		}
		return slices.ContainsFunc(effect.CausedBy, func(r Ref) bool {
			return slices.Contains(f.Explains, r) || f.Severity == Blocker && f.covers(r)
		})
	})
}

// absorb folds a consequence beneath f. A cause matters at least as much as what follows from it.
func (f *Finding) absorb(effect Finding) {
	if effect.Severity.Outranks(f.Severity) {
		f.Severity = effect.Severity
	}
	if f.Blocks != AllUpdates {
		f.Blocks = cmp.Or(effect.Blocks, f.Blocks)
	}
	f.Deep, f.Rollout = f.Deep && effect.Deep, f.Rollout || effect.Rollout
	f.Explains = slices.Concat(f.Explains, effect.Objects(), effect.Explains)
	f.Fixes = slices.Concat(f.Fixes, effect.Fixes)
	nested := effect.Consequences
	effect.Consequences = nil
	f.Consequences = slices.Concat(f.Consequences, []Finding{effect}, nested)
}

// unexplainedFindings reports each object's overdue symptoms in its own words, with where to look next.
func (c *Cluster) unexplainedFindings(overdue []Symptom) []Finding {
	var findings []Finding
	for _, s := range overdue {
		if i := slices.IndexFunc(findings, func(f Finding) bool { return f.Subject == s.Subject }); i >= 0 {
			findings[i].Evidence = append(findings[i].Evidence, s.Evidence())
			continue
		}
		summary := fmt.Sprintf("%s %s is %s", s.Subject.Kind, s.Subject.Name, s.Trouble)
		if !s.Since.IsZero() {
			summary = fmt.Sprintf("%s %s has been %s for %s", s.Subject.Kind, s.Subject.Name, s.Trouble, c.Age(s.Since))
		}
		if line, _, _ := strings.Cut(strings.TrimSpace(cmp.Or(s.Message, s.Reason)), "\n"); line != "" {
			summary += ". It says: " + Clip(Mask(line), 300)
		}
		findings = append(findings, Finding{
			Key: "unexplained/" + s.Subject.String(), Playbook: "unexplained", Severity: Blocker, Blocks: AllUpdates,
			Subject: s.Subject, Summary: summary, Since: s.Since, Evidence: []Evidence{s.Evidence()}, Chain: []Link{{s.Subject, LastOne}},
			NextSteps: []NextStep{
				{Text: "Read the conditions of " + s.Subject.Name + " in full.", Command: s.Subject.OC("describe")},
				{Text: "Collect the objects and logs behind " + s.Subject.Name + ".", Command: Command("oc", "adm", "inspect", strings.ToLower(s.Subject.Kind)+"/"+s.Subject.Name)},
			},
		})
	}
	return findings
}
