package digest

import (
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/view"
)

// readPeriod gathers the state of the covered clusters, and what has happened to them since the mark.
func readPeriod(tx *store.Tx, mark store.DigestMark, now time.Time, covers func(store.Cluster) bool) (p view.Period, err error) {
	p.Since = mark.CoveredTo
	clusters, err := tx.Clusters()
	if err != nil {
		return p, err
	}
	covered := map[string]bool{}
	for _, c := range clusters {
		if covers(c) {
			p.Fleet.Clusters, covered[c.Name] = append(p.Fleet.Clusters, c), true
		}
	}
	if p.Fleet.Threads, err = tx.ClusterLinks(); err != nil {
		return p, err
	}
	if p.Fleet.Incidents, err = tx.PressingIncidents(""); err != nil {
		return p, err
	}
	if p.Pauses, err = tx.PlannedPauses("", now); err != nil {
		return p, err
	}
	if p.Events, err = tx.EventsAfter(mark); err != nil {
		return p, err
	}
	if p.Fixes, err = tx.AppliedFixes("", p.Since); err != nil {
		return p, err
	}
	p.Events = slices.DeleteFunc(p.Events, func(e store.Event) bool { return !covered[e.Cluster] })
	p.Fixes = slices.DeleteFunc(p.Fixes, func(f store.AppliedFix) bool { return !covered[f.Cluster] })

	var threads []string
	for _, e := range p.Events {
		threads = append(threads, e.Thread)
	}
	for _, f := range p.Fixes {
		threads = append(threads, f.Thread)
	}
	p.Links, err = tx.Links(threads)
	return p, err
}
