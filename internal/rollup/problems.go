package rollup

import (
	"cmp"
	"slices"

	"github.com/upgradebot/upgradebot/internal/standing"
	"github.com/upgradebot/upgradebot/triage"
)

// A Problem is one reason why a cluster is not simply ready.
type Problem struct {
	triage.Problem
	// Check is the id of the check that found it, and Owner the team whose namespace it is in. Either may be empty.
	Check, Owner string
}

const unreadable = "The cluster cannot be read"

// Problems returns all that keeps a checklist from passing, with a problem for each namespaced object.
func Problems(d *triage.Diagnosis) (found []Problem) {
	core := slices.IndexFunc(d.BlindSpots, func(spot triage.BlindSpot) bool { return spot.Core })
	if core >= 0 {
		found = append(found, Problem{Problem: triage.Problem{Result: triage.Unchecked, Cause: unreadable, Summary: d.BlindSpots[core].Why}})
	}
	for _, check := range d.Readiness.Checks {
		for _, p := range problemsOf(check, d) {
			// Of a cluster that cannot be read, every check would say so again.
			if p.Result != triage.Pass && (core < 0 || p.Result != triage.Unchecked) {
				p.Check, p.Cause = check.ID, cmp.Or(p.Cause, check.Title)
				found = append(found, p)
			}
		}
	}
	return found
}

func problemsOf(check triage.ReadinessCheck, d *triage.Diagnosis) (found []Problem) {
	if !slices.ContainsFunc(check.Problems, func(p triage.Problem) bool { return p.Result == check.Result }) {
		found = append(found, Problem{Problem: triage.Problem{Result: check.Result, Summary: check.Summary}})
	}
	for _, p := range check.Problems {
		f := standing.FindingOf(d, p)
		if f == nil {
			found = append(found, Problem{Problem: p})
			continue
		}
		for _, one := range ByObject(f, p.Result) {
			one.Cause = p.Cause
			found = append(found, one)
		}
	}
	return found
}

// ByObject splits a finding among the objects that may have owners of their own.
func ByObject(f *triage.Finding, result triage.CheckResult) (found []Problem) {
	all := f.ByObject
	if len(all) == 0 {
		all = []triage.Problem{{Object: f.Subject, Summary: f.Summary, NextSteps: f.NextSteps}}
		for _, other := range f.AlsoAffects {
			// The finding's steps name the subject, and its application.
			if other.Namespace != f.Subject.Namespace {
				all = append(all, triage.Problem{Object: other, Summary: other.Kind + " " + other.Path() + " has this fault too: " + f.Summary})
			}
		}
	}
	for _, p := range all {
		p.Result = result
		found = append(found, Problem{Problem: p})
	}
	return found
}

// WithOwners fills in each problem's owner, from the team of each namespace.
func WithOwners(problems []Problem, teams map[string]string) []Problem {
	for i := range problems {
		problems[i].Owner = teams[problems[i].Object.Namespace]
	}
	return problems
}
