package describe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/triage"
)

// Comparison says what an update broke, or that this is not known. It takes nil.
func Comparison(c *triage.Comparison) string {
	if c == nil {
		c = &triage.Comparison{}
	}
	var said []string
	if len(c.Broken) > 0 {
		said = append(said, "Newly broken: "+Objects(c.Broken, 3)+".")
	}
	uncompared := func(kind string) bool { return slices.Contains(c.NotCompared, kind) }
	switch {
	case c.Before.IsZero():
		return strings.Join(append(said, "There was nothing to compare with: the cluster was not seen before this update."), " ")
	case len(c.Broken) > 0:
	case uncompared(triage.Deployments.Kind) && uncompared(triage.DaemonSets.Kind):
		said = append(said, "Nothing has newly broken among what could be compared.")
	default:
		said = append(said, "Nothing that was well before has broken.")
	}
	if c.UnwellBefore > 0 {
		said = append(said, fmt.Sprintf("Already unwell before: %d.", c.UnwellBefore))
	}
	if len(c.NotCompared) > 0 {
		said = append(said, "Not compared in full: "+strings.Join(c.NotCompared, "s, ")+"s.")
	}
	return strings.Join(said, " ")
}

// OnlyHarm reports a cluster whose blockers are all things that an update broke, so that nothing holds the update up.
func OnlyHarm(d *triage.Diagnosis) bool {
	blockers := slices.DeleteFunc(Findings(d), func(f triage.Finding) bool { return f.Severity != triage.Blocker })
	return len(blockers) > 0 && !slices.ContainsFunc(blockers, func(f triage.Finding) bool { return !f.Harm })
}

// Harmed is the headline of an update that breaks things. The releases are as for Work.
func Harmed(from, to string, moving bool) string {
	switch {
	case moving:
		return Work(from, to) + " is breaking workloads"
	case to == "":
		return "an update has broken workloads"
	}
	return Work(from, to) + " has broken workloads"
}

// Halts reports a pause, or the undo of any other fix. Either comes too late for a node that was already told to update.
func Halts(fix *triage.Fix, undoes bool) bool { return undoes != (fix.ID == triage.PauseFix) }

// OwnPauses names the pools that a finding shows to be paused by upgradebot itself. The finding may be nil.
func OwnPauses(f *triage.Finding) (pools []string) {
	if f == nil {
		return nil
	}
	for _, e := range f.Evidence {
		if e.Object.Kind == triage.Pools.Kind && e.Field == "spec.paused" && e.Value == "true" && e.Manager == triage.FieldManager {
			pools = append(pools, e.Object.Name)
		}
	}
	for _, consequence := range f.Consequences {
		pools = append(pools, OwnPauses(&consequence)...)
	}
	return pools
}
