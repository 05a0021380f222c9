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
	case slices.ContainsFunc(d.BlindSpots, func(spot triage.BlindSpot) bool { return spot.Core }), strict && len(Checks(d, triage.Unchecked)) > 0:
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

// Headline returns the verdict, to follow the cluster's name.
func Headline(d *triage.Diagnosis) string {
	update := "the next update"
	if d.Readiness != nil && d.Readiness.Target != "" {
		update = "the update to " + d.Readiness.Target
	}
	switch Of(d, false) {
	case Blocked:
		return update + " would be blocked"
	case Unknown:
		return "too little could be read to tell about " + update
	}
	return "nothing that was checked blocks " + update
}
