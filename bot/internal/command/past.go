package command

import (
	"context"
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/view"
	"github.com/upgradebot/upgradebot/triage"
)

const (
	usualPeriod = 30 * day
	// mostRecords bounds one answer, which says so when it is reached.
	mostRecords  = 1000
	namesTimeout = 10 * time.Second
)

func (r *request) history(ctx context.Context, args []string) (*view.Document, error) {
	past, err := r.past(ctx, args)
	if err != nil {
		return nil, err
	}
	return view.History(past, r.now), nil
}

func (r *request) report(ctx context.Context, args []string) (*view.Document, error) {
	past, err := r.past(ctx, args)
	if err != nil {
		return nil, err
	}
	var latest *triage.Diagnosis
	audit, err := store.Read(ctx, r.Store, func(tx *store.Tx) (_ []store.AuditRecord, err error) {
		if latest, err = tx.Diagnosis(past.Cluster.Name); err != nil {
			return nil, err
		}
		return tx.Audit(store.AuditFilter{Cluster: past.Cluster.Name, Since: past.Since})
	})
	if err != nil {
		return nil, err
	}
	past.Names = r.displayNames(ctx, past.People(audit))
	return view.Report(past, latest, audit, !r.config.Slack.HideLogs, r.now), nil
}

// displayNames asks Slack for each person's name, and leaves out those that it does not give in time.
func (r *request) displayNames(ctx context.Context, people map[string]string) map[string]string {
	ctx, cancel := context.WithTimeout(ctx, namesTimeout)
	defer cancel()
	names := map[string]string{}
	for id := range people {
		if person, err := r.Slack.User(ctx, id); err == nil && person.Name != "" {
			names[id] = person.Name
		}
	}
	return names
}

// past reads a cluster's history over the period that follows its name.
func (r *request) past(ctx context.Context, args []string) (past view.Past, err error) {
	if past.Cluster, err = r.cluster(ctx, args[0]); err != nil {
		return past, err
	}
	if past.Since, err = parseSince(args[1:], r.now.In(r.config.TimeZone.Location)); err != nil {
		return past, err
	}
	err = r.Store.View(ctx, func(tx *store.Tx) (err error) {
		if past.Events, err = tx.Events(past.Cluster.Name, past.Since, mostRecords+1); err != nil {
			return err
		}
		if past.Upgrades, err = tx.Upgrades(past.Cluster.Name, past.Since); err != nil {
			return err
		}
		notes, err := tx.Notes(past.Cluster.Name, past.Since)
		if err != nil {
			return err
		}
		past.Events = append(past.Events, notes...)
		slices.SortStableFunc(past.Events, func(a, b store.Event) int { return a.At.Compare(b.At) })
		past.Events, past.Cut = latest(past.Events)
		var threads []string
		for _, e := range past.Events {
			threads = append(threads, e.Thread)
		}
		for _, up := range past.Upgrades {
			threads = append(threads, up.Thread)
		}
		past.Links, err = tx.Links(threads)
		return err
	})
	return past, err
}

// latest keeps the end of a list that runs oldest first, and reports whether it dropped any.
func latest[T any](records []T) ([]T, bool) {
	return records[max(0, len(records)-mostRecords):], len(records) > mostRecords
}

func (r *request) audit(ctx context.Context, args []string) (*view.Document, error) {
	filter := store.AuditFilter{Limit: mostRecords + 1}
	if len(args) > 0 {
		cluster, err := r.cluster(ctx, args[0])
		if err != nil {
			return nil, err
		}
		filter.Cluster = cluster.Name
	}
	records, err := store.Read(ctx, r.Store, func(tx *store.Tx) ([]store.AuditRecord, error) { return tx.Audit(filter) })
	if err != nil {
		return nil, err
	}
	records, more := latest(records)

	// The labels of a cluster that has left the fleet are gone, so its records show only where there are no rules.
	if len(r.config.Visibility) > 0 {
		clusters, err := r.visible(ctx)
		if err != nil {
			return nil, err
		}
		records = slices.DeleteFunc(records, func(record store.AuditRecord) bool {
			return !slices.ContainsFunc(clusters, func(c store.Cluster) bool { return c.Name == record.Cluster })
		})
	}
	return view.Audit(records, filter.Cluster, more, r.now), nil
}
