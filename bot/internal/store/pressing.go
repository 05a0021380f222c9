package store

import (
	"cmp"
	"slices"

	"github.com/upgradebot/upgradebot/internal/describe"
)

// PressingIncidents is OpenIncidents with the worst first, and of those the unplanned and the oldest.
// A member of a group has the group's taker, acknowledgement and snooze, so these are for showing and not for saving.
func (tx *Tx) PressingIncidents(cluster string) ([]Incident, error) {
	incidents, err := tx.OpenIncidents(cluster)
	if err != nil {
		return nil, err
	}
	groups := map[string]Incident{}
	for i := range incidents {
		inc := &incidents[i]
		group, known := groups[inc.Group]
		if inc.Group != "" && !known {
			if group, err = tx.Incident(inc.Group); err != nil {
				return nil, err
			}
			groups[inc.Group] = group
		}
		inc.TakenBy, inc.AckedBy = cmp.Or(inc.TakenBy, group.TakenBy), cmp.Or(inc.AckedBy, group.AckedBy)
		if group.SnoozedUntil.After(inc.SnoozedUntil) {
			inc.SnoozedUntil, inc.SnoozedBy = group.SnoozedUntil, group.SnoozedBy
		}
	}
	slices.SortStableFunc(incidents, func(a, b Incident) int {
		return cmp.Or(describe.WorstFirst(a.Severity, b.Severity), a.PlannedUntil.Compare(b.PlannedUntil), a.Began().Compare(b.Began()))
	})
	return incidents, nil
}
