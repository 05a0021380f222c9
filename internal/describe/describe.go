// Package describe decides what a reader is told of a diagnosis, so that the terminal and Slack say the same.
// Each of them only lays it out.
package describe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/triage"
)

// Headline gives the verdict in words that follow a cluster's name.
func Headline(d *triage.Diagnosis) string {
	if OnlyHarm(d) {
		upgrade := cmp.Or(d.Upgrade, &triage.Upgrade{})
		return Harmed(upgrade.From, upgrade.To, d.Verdict == triage.Stuck)
	}
	switch d.Verdict {
	case triage.Stuck, triage.Progressing:
		return WorkOf(d) + " is " + string(d.Verdict)
	case triage.Held:
		return WorkOf(d) + " is held by a pause that looks planned"
	case triage.Unknown:
		return partlyRead(d)
	}
	return strings.TrimSuffix(string(d.Verdict)+" at "+d.Version, " at ")
}

// WorkOf names what a cluster is in the middle of.
func WorkOf(d *triage.Diagnosis) string {
	if d.Upgrade == nil {
		return Work("", "", d.Findings...)
	}
	return Work(d.Upgrade.From, d.Upgrade.To)
}

// Work is WorkOf for a record that has only the two releases, either of which may be "", and some findings.
func Work(from, to string, findings ...triage.Finding) string {
	switch {
	case to == "" && slices.ContainsFunc(findings, func(f triage.Finding) bool { return f.Rollout }):
		return "replacement of nodes"
	case to == "":
		return "config rollout"
	case from == "":
		return "install of " + to
	}
	return "upgrade to " + to
}

// Progress returns how far the work has come, or false if there is none. It leaves out empty pools,
// and where there are more than MostPools it puts the finished ones last.
func Progress(d *triage.Diagnosis) (triage.Progress, bool) {
	p := d.Progress
	if d.Upgrade != nil && d.Upgrade.Phase == triage.PhaseRequested {
		p.OperatorsDone, p.OperatorsBehind = 0, nil // each is still done with the old release
	}
	p.Pools = slices.DeleteFunc(slices.Clone(p.Pools), func(pool triage.PoolProgress) bool { return pool.Total == 0 })
	if len(p.Pools) > MostPools {
		slices.SortStableFunc(p.Pools, func(a, b triage.PoolProgress) int { return min(b.Total-b.Updated, 1) - min(a.Total-a.Updated, 1) })
	}
	atWork := d.Upgrade != nil || len(p.Nodes) > 0 || d.Verdict == triage.Progressing || d.Verdict == triage.Held || d.Verdict == triage.Stuck
	return p, atWork && p.OperatorsTotal+len(p.Pools) > 0
}

// MostPools is how many pools a short account of progress shows.
const MostPools = 8

// Phases words each phase of an upgrade.
var Phases = map[triage.Phase]string{
	triage.PhaseRequested:    "Requested, and not yet accepted",
	triage.PhaseInstalling:   "Installing",
	triage.PhaseControlPlane: "Updating the control plane",
	triage.PhaseWorkers:      "Updating the worker nodes",
}

// WaitingHeading stands above the symptoms of Waiting.
const WaitingHeading = "Too recent to be a fault"

// Waiting returns the young symptoms that say more than Progress does.
func Waiting(d *triage.Diagnosis) []triage.Symptom {
	return slices.DeleteFunc(slices.Clone(d.Waiting), func(s triage.Symptom) bool {
		return s.Trouble == triage.IsBehind || s.Trouble == triage.IsRollingOut || s.Trouble == triage.IsNotMoving
	})
}

// ByReason groups blind spots, so that each reason is given once.
func ByReason(spots []triage.BlindSpot) [][]triage.BlindSpot {
	return groupBy(spots, func(spot triage.BlindSpot) string { return spot.Why })
}

// groupBy keeps the order in which the groups first appear.
func groupBy[T any](list []T, key func(T) string) (groups [][]T) {
	index := map[string]int{}
	for _, item := range list {
		i, known := index[key(item)]
		if !known {
			i, groups = len(groups), append(groups, nil)
			index[key(item)] = i
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}
