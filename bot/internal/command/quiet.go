package command

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/view"
	"github.com/upgradebot/upgradebot/triage"
)

const (
	longestSnooze = 30 * day
	longestPlan   = year
)

func (r *request) snooze(ctx context.Context, args []string) (*view.Document, error) {
	cluster, err := r.cluster(ctx, args[0])
	if err != nil {
		return nil, err
	}
	until, err := r.until(args[1:], view.SnoozeFor, longestSnooze)
	if err != nil {
		return nil, err
	}
	n, err := r.Actions.Snooze(ctx, cluster.Name, until, r.from.User)
	switch {
	case err != nil:
		return nil, err
	case until.IsZero():
		return view.Confirmation(cluster.Name, chat.Text("🔔 Nothing is snoozed now.")), nil
	case n == 0:
		return view.Confirmation(cluster.Name, chat.Text("There is no open incident to snooze.")), nil
	}
	warning, err := r.blockerWarning(ctx, cluster.Name, func(store.Incident) bool { return true })
	return view.Confirmation(cluster.Name, chat.Textf("💤 Snoozed %s until ", triage.Count(n, "incident")), chat.Time(until),
		chat.Text(". A new cause, or the cluster going dark during an update, ends the snooze."+warning)), err
}

func (r *request) plan(ctx context.Context, args []string) (*view.Document, error) {
	cluster, err := r.cluster(ctx, args[0])
	if err != nil {
		return nil, err
	}
	pool, err := r.pool(ctx, cluster, args[1])
	if err != nil {
		return nil, err
	}
	until, err := r.until(args[2:], view.PlanFor, longestPlan)
	if err != nil {
		return nil, err
	}
	if err := r.Actions.PlanPause(ctx, cluster.Name, pool, until, r.from.User); err != nil {
		return nil, err
	}
	if until.IsZero() {
		return view.Confirmation(cluster.Name, chat.Textf("🔔 A pause of the %s pool is no longer marked as planned.", pool)), nil
	}
	warning, err := r.blockerWarning(ctx, cluster.Name, func(inc store.Incident) bool { return inc.Planned(r.now) && slices.Contains(inc.PausedPools(), pool) })
	return view.Confirmation(cluster.Name, chat.Textf("⏸️ A pause of the %s pool is marked as planned until ", pool), chat.Time(until),
		chat.Text(". Nothing on the cluster was changed."+warning)), err
}

func (r *request) unsnooze(ctx context.Context, args []string) (*view.Document, error) {
	return r.snooze(ctx, append(args, "off"))
}

func (r *request) unplan(ctx context.Context, args []string) (*view.Document, error) {
	return r.plan(ctx, append(args, "off"))
}

func (r *request) requireFullMember(ctx context.Context) (err error) {
	r.person, err = r.Slack.User(ctx, r.from.User)
	if err == nil && !r.person.FullMember() {
		return mistake("Only full members of this workspace can snooze, mark a pause as planned or write a note, so nothing changed.")
	}
	return err
}

// blockerWarning names the blockers among the incidents that were silenced, or is "".
func (r *request) blockerWarning(ctx context.Context, cluster string, silenced func(store.Incident) bool) (string, error) {
	incidents, err := store.Read(ctx, r.Store, func(tx *store.Tx) ([]store.Incident, error) { return tx.Incidents(cluster, r.now) })
	return view.SilencedBlockers(slices.DeleteFunc(incidents, func(inc store.Incident) bool {
		return inc.Resolved() || inc.Severity != triage.Blocker || !silenced(inc)
	})), err
}

// pool finds one of a cluster's pools, paused or not: a pause may be planned ahead.
func (r *request) pool(ctx context.Context, cluster store.Cluster, name string) (string, error) {
	diagnosis, err := store.Read(ctx, r.Store, func(tx *store.Tx) (*triage.Diagnosis, error) { return tx.Diagnosis(cluster.Name) })
	if err != nil {
		return "", err
	}
	var pools []string
	for _, pool := range diagnosis.Progress.Pools {
		pools = append(pools, pool.Name)
	}
	if len(pools) == 0 {
		pools = cluster.PausedPools
	}
	if i := find(pools, name); i >= 0 {
		return pools[i], nil
	}
	if len(pools) == 0 {
		return "", mistake("No pool of " + cluster.Name + " could be read.")
	}
	return "", mistake(fmt.Sprintf("%s has no pool named %q. It has: %s.", cluster.Name, name, strings.Join(pools, ", ")))
}

// until reads the end of a snooze or plan. "off" gives the zero time.
func (r *request) until(words []string, usual, limit time.Duration) (time.Time, error) {
	switch {
	case len(words) == 0:
		return r.now.Add(usual), nil
	case len(words) == 1 && strings.EqualFold(words[0], "off"):
		return time.Time{}, nil
	}
	return parseUntil(words, r.now.In(r.config.TimeZone.Location), limit)
}
