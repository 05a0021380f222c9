package store

import (
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/triage"
)

// Fixers returns who approved the fixes for a finding since a time, leaving out those known not to have worked.
// A pause only stops harm from spreading, so it does not count.
func (tx *Tx) Fixers(cluster, finding string, since time.Time) ([]string, error) {
	fixes, err := tx.AppliedFixes(cluster, since)
	var people []string
	for _, fix := range fixes {
		if fix.Finding == finding && fix.Fix != triage.PauseFix && (fix.Outcome == "" || fix.Outcome == AuditWorked) {
			people = append(people, fix.Approvers...)
		}
	}
	slices.Sort(people)
	return slices.Compact(people), err
}

// Pausers returns who approved the pause of some pools, where that is the last fix that each had and it still stands.
func (tx *Tx) Pausers(cluster string, pools []string) ([]string, error) {
	fixes, err := tx.AppliedFixes(cluster, time.Time{})
	last := map[string]AppliedFix{}
	for _, fix := range fixes {
		last[fix.Subject] = fix
	}
	var people []string
	for _, pool := range pools {
		fix := last[triage.Pools.Ref("", pool).String()]
		if fix.Fix == triage.PauseFix && fix.Outcome != AuditUndone && fix.Outcome != AuditPutBack {
			people = append(people, fix.Approvers...)
		}
	}
	slices.Sort(people)
	return slices.Compact(people), err
}
