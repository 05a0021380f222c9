package store

import (
	"slices"

	"github.com/upgradebot/upgradebot/triage"
)

// mostKept is how much of each of a finding's lists goes in an incident or an event. The diagnosis has the whole.
const mostKept = 20

// trimmed keeps all of a cause's objects, which tell when it spreads, and only the start of what is said about them.
func (c Cause) trimmed() Cause {
	if c.Finding != nil {
		c.Finding = new(trimmed(*c.Finding))
	}
	c.Unexplained = allTrimmed(c.Unexplained)
	return c
}

func trimmed(f triage.Finding) triage.Finding {
	f.Details, f.NextSteps, f.Fixes, f.Withheld = start(f.Details), start(f.NextSteps), start(f.Fixes), start(f.Withheld)
	// The kinds that a finding drew on decide which blind spots could hide it, so each keeps a place.
	f.Evidence = startOfEach(f.Evidence, func(e triage.Evidence) string {
		if e.Log {
			return triage.LogKind
		}
		return e.Object.Kind
	})
	f.Consequences = allTrimmed(startOfEach(f.Consequences, func(c triage.Finding) string { return c.Playbook }))
	return f
}

func allTrimmed(findings []triage.Finding) []triage.Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		findings[i] = trimmed(f)
	}
	return findings
}

func start[T any](list []T) []T { return list[:min(len(list), mostKept)] }

func startOfEach[T any](list []T, kind func(T) string) []T {
	seen := map[string]int{}
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool {
		seen[kind(item)]++
		return seen[kind(item)] > mostKept
	})
}
