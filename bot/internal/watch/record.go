package watch

import (
	"context"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/fleet"
	"github.com/upgradebot/upgradebot/bot/internal/incident"
	"github.com/upgradebot/upgradebot/bot/internal/poll"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/story"
	"github.com/upgradebot/upgradebot/triage"
)

// recorded is what came of a poll.
type recorded struct {
	diagnosis *triage.Diagnosis // as stored
	outcome   poll.Outcome
	last      lastPoll
	open      []store.Incident
}

// lastPoll is what a poll needs to know of the one before, as that was stored.
type lastPoll struct {
	summary store.Cluster
	quiet   bool // there was no finding and no incident
	memory  *triage.Memory
}

// record stores a diagnosis that was made with a memory.
func (w *Watcher) record(ctx context.Context, cluster fleet.Cluster, seen *triage.Diagnosis, memory *triage.Memory, began time.Time) (result recorded, err error) {
	teams := w.teamsInPoll(ctx, seen)
	err = w.Store.Update(ctx, func(tx *store.Tx) error {
		t, err := w.tracker(tx, cluster.Name)
		if err != nil {
			return err
		}
		// A poll that another has overtaken is old news. A wider gap is a clock that was set back.
		if ahead := t.Cluster.PolledAt.Sub(began); ahead > 0 && ahead < 2*t.Config.Polling.Timeout {
			result = recorded{diagnosis: t.Diagnosis, outcome: poll.Outcome{Busy: t.Cluster.Updating}}
			return nil
		}
		t.Cluster.Labels, t.Cluster.PolledAt, t.Patience = cluster.Labels, began, cluster.Patience
		if t, err = checkIdentity(t, seen); err != nil {
			return err
		}
		if !reflect.DeepEqual(seen.Memory, memory) {
			if err := tx.SaveMemory(cluster.Name, seen.Memory); err != nil {
				return err
			}
		}
		// Writers take turns, so the last to be stored is the last to be remembered.
		if result, err = apply(t, seen, teams); err == nil && !w.Store.Shared() {
			w.last.Store(cluster.Name, result.last)
		}
		return err
	})
	if err != nil {
		w.last.Delete(cluster.Name)
	}
	return result, err
}

// apply is all that a diagnosis changes. t holds the cluster as it was before.
func apply(t incident.Tracker, seen *triage.Diagnosis, teams map[string]string) (recorded, error) {
	plans, err := t.Tx.PlannedPauses(t.Cluster.Name, t.Now)
	if err != nil {
		return recorded{}, err
	}
	before, kept := t.Cluster, withPlans(withDeepPass(seen, t.Diagnosis), plans)
	t.Cluster, t.Diagnosis = summarize(before, kept), seen

	standing, err := t.Observe(plans)
	if err != nil {
		return recorded{}, err
	}
	upgrade, err := teller(t).Follow(kept, standing.Incidents)
	if err != nil {
		return recorded{}, err
	}
	if err := tellOwners(t, before, teams); err != nil {
		return recorded{}, err
	}
	t.Cluster.Percent = upgrade.Percent
	t.Cluster.DeepDue = deepDue(before, t, standing)

	outcome := poll.Outcome{Busy: t.Cluster.Updating, Failed: seen.Verdict == triage.Unknown}
	if !standing.Due.IsZero() {
		outcome.Within = standing.Due.Sub(t.Now)
	}
	quiet := len(kept.Findings) == 0 && len(standing.Incidents) == 0
	open := slices.DeleteFunc(standing.Incidents, func(inc store.Incident) bool { return !inc.Opened() })
	return recorded{kept, outcome, lastPoll{t.Cluster, quiet, seen.Memory}, open}, t.Tx.SaveCluster(t.Cluster, kept)
}

// deepWhileComparing is how often add-ons and Machines, which only a deep pass reads, are compared with before an update.
const deepWhileComparing = 20 * time.Minute

// deepDue is when the next deep pass should run.
func deepDue(before store.Cluster, t incident.Tracker, standing incident.Standing) time.Time {
	d, due := t.Diagnosis, before.DeepDue
	deepBlocker := slices.ContainsFunc(d.Findings, func(f triage.Finding) bool { return f.Deep && f.Severity == triage.Blocker })
	switch {
	case d.Verdict == triage.Unknown, deepBlocker, !d.Deep && before.Version != t.Cluster.Version:
		return t.Now
	case !d.Deep && before.Target != t.Cluster.Target && t.Config.Owners.Key != "":
		return t.Now // only a deep pass sees whose budgets will hold a new update
	case d.Deep:
		// Drawn at random so that a fleet that started together does not stay together.
		period := t.Config.Polling.Deep
		if d.Comparison != nil {
			period = min(period, deepWhileComparing)
		}
		due = t.Now.Add(period - rand.N(max(1, period/4)))
	}
	if !standing.DeepDue.IsZero() && standing.DeepDue.Before(due) {
		return standing.DeepDue
	}
	return due
}

// tracker loads a cluster as it was last recorded. The empty name gives a tracker for incidents that cover many.
func (w *Watcher) tracker(tx *store.Tx, name string) (incident.Tracker, error) {
	t := incident.Tracker{Tx: tx, Config: w.Fleet.Config(), Offers: w.Offers, Playbooks: w.Playbooks, Now: w.Now(), Cluster: store.Cluster{Name: name}}
	cluster, err := tx.Cluster(name)
	if errors.Is(err, store.ErrNotFound) {
		return t, nil
	} else if err != nil {
		return t, err
	}
	t.Cluster = cluster
	if current, watched := w.Fleet.Cluster(name); watched {
		t.Cluster.Labels = current.Labels // a click may come between a relabelling and the next poll
	}
	t.Diagnosis, err = tx.Diagnosis(name)
	return t, err
}

func teller(t incident.Tracker) story.Teller {
	return story.Teller{
		Tx: t.Tx, Cluster: t.Cluster.Name, KnownFrom: t.Cluster.KnownFrom, Now: t.Now,
		Channel: t.Config.Route(t.Cluster.Name, t.Cluster.Labels, "").Channel,
		Visible: func(channel string) bool { return t.Config.Visible(channel, t.Cluster.Name, t.Cluster.Labels) },
	}
}

// Track changes a cluster's incidents in a transaction of its own.
func (w *Watcher) Track(ctx context.Context, name string, change func(incident.Tracker) error) error {
	return w.Store.Update(ctx, func(tx *store.Tx) error {
		t, err := w.tracker(tx, name)
		if err != nil {
			return err
		}
		return change(t)
	})
}

// Snooze silences all of a cluster's incidents, and says how many there are. The zero time ends the snooze.
func (w *Watcher) Snooze(ctx context.Context, name string, until time.Time, user string) (n int, err error) {
	err = w.Track(ctx, name, func(t incident.Tracker) (err error) {
		n, err = t.SnoozeAll(until, user)
		return err
	})
	return n, err
}

// PlanPause marks a pool's pause as planned. The zero time ends the plan.
func (w *Watcher) PlanPause(ctx context.Context, name, pool string, until time.Time, user string) error {
	return w.Track(ctx, name, func(t incident.Tracker) error { return t.PlanPauses([]string{pool}, until, user) })
}

// Sweep closes the threads of clusters that have left the fleet and that nobody has polled for a while.
func (w *Watcher) Sweep(ctx context.Context, unpolledFor time.Duration) error {
	names, err := store.Read(ctx, w.Store, (*store.Tx).ClusterNames)
	if err != nil {
		return err
	}
	for _, name := range names {
		if _, watched := w.Fleet.Cluster(name); watched {
			continue
		}
		err := w.Track(ctx, name, func(t incident.Tracker) error {
			if t.Now.Sub(t.Cluster.PolledAt) < unpolledFor {
				return nil
			}
			w.last.Delete(name)
			return errors.Join(t.Unwatch(), teller(t).Unwatch(), t.Tx.ForgetCluster(name), t.Tx.ForgetMemory(name))
		})
		if err != nil {
			return err
		}
	}
	return nil
}
