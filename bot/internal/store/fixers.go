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

// resumeFix is the id of the fix that resumes a pool. Its undo, which has the same id, is a pause.
const resumeFix = "resume-pool"

// Pausers returns who approved the pause of some pools, unless a later fix or somebody else has ended that pause.
func (tx *Tx) Pausers(cluster string, pools []string) ([]string, error) {
	offers, err := tx.appliedOffers(cluster, time.Time{})
	last := map[string]Offer{}
	for _, o := range offers {
		if o.Fix.ID == triage.PauseFix || o.Fix.ID == resumeFix {
			last[o.Fix.Subject.Name] = o
		}
	}
	var people []string
	for _, pool := range pools {
		o := last[pool]
		pauses := o.Fix.ID == triage.PauseFix && o.Undoes == "" || o.Fix.ID == resumeFix && o.Undoes != ""
		if pauses && o.Outcome != AuditPutBack {
			people = append(people, o.ApproverIDs()...)
		}
	}
	slices.Sort(people)
	return slices.Compact(people), err
}
