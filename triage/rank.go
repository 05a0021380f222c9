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
	young, waiting := []Symptom{}, map[Symptom]bool{}
	for _, s := range symptoms {
		switch trouble := (Symptom{Subject: s.Subject, Trouble: s.Trouble}); {
		case covered[s.Subject] || parts[s] || s.Trouble == IsRollingOut || s.Trouble == IsBehind && partly[s.Subject]:
		case s.Overdue:
			overdue = append(overdue, s)
		case !waiting[trouble]:
			young, waiting[trouble] = append(young, s), true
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
	findings = c.gather(fold(findings))

	troubled, standstills := map[Ref]bool{}, map[Evidence]bool{}
	for _, s := range symptoms {
		troubled[s.Subject] = true
		if s.Trouble == IsBehind || s.Trouble == IsNotMoving {
			standstills[Evidence{Object: s.Subject, Field: s.Field}] = true
		}
	}
	// A finding with no more evidence than that something stands still names no cause.
	namesCause := func(f *Finding) bool {
		return len(f.Evidence) == 0 || slices.ContainsFunc(f.Evidence, func(e Evidence) bool { return !standstills[Evidence{Object: e.Object, Field: e.Field}] })
	}
	named := c.namedByVersion()
	holdsVersion := func(f *Finding) bool {
		return f.covers(VersionRef) || slices.ContainsFunc(named, func(name string) bool { return f.covers(Operators.Ref("", name)) })
	}
	type ranked struct {
		*Finding
		namesCause, holdsVersion bool
	}
	order := make([]ranked, len(findings))
	for i := range findings {
		f := &findings[i]
		own := setOf(f.Objects())
		// An operator or pool that shows nothing wrong needs no explaining.
		f.Explains = slices.DeleteFunc(f.Explains, func(r Ref) bool { return r.Kind == Operators.Kind && !troubled[r] || own[r] })
		if f.Severity == Blocker {
			f.Blocks = AllUpdates
			if f.Subject != VersionRef && holdsVersion(f) {
				f.Explains = append(f.Explains, VersionRef)
			}
		}
		completeChain(f, named)
		order[i] = ranked{f, namesCause(f), holdsVersion(f)}
	}
	slices.SortStableFunc(order, func(a, b ranked) int {
		return cmp.Or(
			trueFirst(a.Severity.Outranks(b.Severity), b.Severity.Outranks(a.Severity)),
			trueFirst(a.namesCause, b.namesCause),
			trueFirst(a.holdsVersion, b.holdsVersion),
			trueFirst(a.Blocks != "", b.Blocks != ""),
		)
	})
	roots := make([]Finding, len(order))
	for i, f := range order {
		roots[i] = *f.Finding
	}
	return roots
}

func setOf(objects []Ref) map[Ref]bool {
	set := make(map[Ref]bool, len(objects))
	for _, object := range objects {
		set[object] = true
	}
	return set
}

// unexplainedFindings reports each object's overdue symptoms in its own words, with where to look next.
func (c *Cluster) unexplainedFindings(overdue []Symptom) []Finding {
	var findings []Finding
	index := map[Ref]int{}
	for _, s := range overdue {
		if i, seen := index[s.Subject]; seen {
			findings[i].Evidence = append(findings[i].Evidence, s.Evidence())
			continue
		}
		index[s.Subject] = len(findings)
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
	return c.gather(findings)
}
