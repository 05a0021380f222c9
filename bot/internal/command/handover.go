package command

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/view"
	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/triage"
)

// notesFresh is how long a note is handed over when no open incident keeps it.
const notesFresh = day

func (r *request) handover(ctx context.Context, args []string) (*view.Document, error) {
	clusters, err := r.pick(ctx, args)
	if err != nil {
		return nil, err
	}
	shift, err := store.Read(ctx, r.Store, func(tx *store.Tx) (view.Shift, error) { return readShift(tx, clusters, r.now) })
	return view.Handover(shift, strings.Join(args, " "), r.now), err
}

// readShift reads what there is to hand over on some clusters, and nothing of any other.
func readShift(tx *store.Tx, clusters []store.Cluster, now time.Time) (s view.Shift, err error) {
	s.Clusters = clusters
	// notesFrom has an entry for each of the clusters.
	notesFrom, earliest := map[string]time.Time{}, now.Add(-notesFresh)
	for _, c := range clusters {
		notesFrom[c.Name] = earliest
	}
	other := func(cluster string) bool { return notesFrom[cluster].IsZero() }
	var threads []string

	if s.Incidents, err = tx.PressingIncidents(""); err != nil {
		return s, err
	}
	s.Incidents = slices.DeleteFunc(s.Incidents, func(inc store.Incident) bool { return other(inc.Cluster) })
	for _, inc := range s.Incidents {
		threads = append(threads, inc.Thread)
		if inc.FirstSeen.Before(notesFrom[inc.Cluster]) {
			notesFrom[inc.Cluster] = inc.FirstSeen
		}
		if inc.FirstSeen.Before(earliest) {
			earliest = inc.FirstSeen
		}
	}
	if s.Notes, err = tx.Notes("", earliest); err != nil {
		return s, err
	}
	s.Notes = slices.DeleteFunc(s.Notes, func(note store.Event) bool { return other(note.Cluster) || note.At.Before(notesFrom[note.Cluster]) })
	if s.Plans, err = tx.PlannedPauses("", now); err != nil {
		return s, err
	}
	s.Plans = slices.DeleteFunc(s.Plans, func(plan store.PlannedPause) bool { return other(plan.Cluster) })
	if s.Upgrades, err = runningUpgrades(tx, "", now); err != nil {
		return s, err
	}
	s.Upgrades = slices.DeleteFunc(s.Upgrades, func(up store.Upgrade) bool { return other(up.Cluster) })
	for _, up := range s.Upgrades {
		threads = append(threads, up.Thread)
	}
	if s.OwnPauses, err = ownPauses(tx, clusters, s.Incidents); err != nil {
		return s, err
	}
	s.Links, err = tx.Links(threads)
	return s, err
}

// ownPauses returns, by cluster, the pools that the bot has paused. Of a cluster that cannot be read, its incidents still know.
func ownPauses(tx *store.Tx, clusters []store.Cluster, open []store.Incident) (map[string][]string, error) {
	paused := map[string][]string{}
	for _, c := range clusters {
		if len(c.PausedPools) == 0 {
			continue
		}
		diagnosis, err := tx.Diagnosis(c.Name)
		if err != nil {
			return nil, err
		}
		for _, inc := range open {
			if inc.Cluster == c.Name && c.Verdict == triage.Unknown {
				diagnosis.Findings = append(diagnosis.Findings, inc.Findings()...)
			}
		}
		var pools []string
		for _, f := range diagnosis.Findings {
			pools = append(pools, describe.OwnPauses(&f)...)
		}
		paused[c.Name] = slices.Compact(slices.Sorted(slices.Values(pools)))
	}
	return paused, nil
}
