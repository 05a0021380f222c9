// Package standing sums up a checklist, in the same words for the terminal and for Slack.
package standing

import (
	"slices"

	"github.com/upgradebot/upgradebot/triage"
)

// A Standing is whether a cluster can take an update.
type Standing string

// The standings. They give the exit codes 0, 1 and 2.
const (
	Ready   Standing = "ready"   // no check failed, though some may warn or be unchecked
	Blocked Standing = "blocked" // the update would be refused or held
	Unknown Standing = "unknown" // the cluster's core objects could not be read
)

// Of returns the standing of a deep pass. With strict, a warning blocks, and an unchecked line leaves it unknown.
func Of(d *triage.Diagnosis, strict bool) Standing {
	switch {
	case d.Readiness == nil:
		return Unknown
	case d.Readiness.Blocked, strict && len(Checks(d, triage.Warn)) > 0:
		return Blocked
	case d.Verdict == triage.Unknown, slices.ContainsFunc(d.BlindSpots, func(spot triage.BlindSpot) bool { return spot.Core }),
		strict && len(Checks(d, triage.Unchecked)) > 0:
		return Unknown
	}
	return Ready
}

// Checks returns the checks that have one result.
func Checks(d *triage.Diagnosis, result triage.CheckResult) (checks []triage.ReadinessCheck) {
	for _, check := range d.Readiness.Checks {
		if check.Result == result {
			checks = append(checks, check)
		}
	}
	return checks
}

// WorstFirst returns the checks in the order to show them.
func WorstFirst(checks []triage.ReadinessCheck) []triage.ReadinessCheck {
	return slices.SortedStableFunc(slices.Values(checks), func(a, b triage.ReadinessCheck) int { return triage.CompareResults(a.Result, b.Result) })
}

// FindingOf returns the finding that a problem only repeats, or nil.
func FindingOf(d *triage.Diagnosis, p triage.Problem) *triage.Finding {
	for _, f := range slices.Concat(d.Findings, d.Unexplained) {
		if f.Key == p.Finding && f.Summary == p.Summary {
			return &f
		}
	}
	return nil
}
