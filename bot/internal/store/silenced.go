package store

import (
	"time"

	"github.com/upgradebot/upgradebot/triage"
)

// Silenced reports whether the incident is acknowledged, snoozed or planned.
func (i Incident) Silenced(now time.Time) bool {
	return i.AckedBy != "" || i.Snoozed(now) || i.Planned(now)
}

// SilencedClusters says, of each cluster with blockers, whether every one is silenced, by itself or with its group.
// A blocker counts from when it is first seen.
func (tx *Tx) SilencedClusters(now time.Time) (map[string]bool, error) {
	incidents, err := all(tx, document[Incident], `SELECT record FROM incidents WHERE resolved_at = 0`)
	silenced, clusters := map[string]bool{}, map[string]bool{}
	for _, inc := range incidents {
		silenced[inc.ID] = inc.Silenced(now)
	}
	for _, inc := range incidents {
		if soFar, seen := clusters[inc.Cluster]; inc.Cluster != "" && inc.Severity == triage.Blocker {
			clusters[inc.Cluster] = (soFar || !seen) && (silenced[inc.ID] || silenced[inc.Group])
		}
	}
	return clusters, err
}
