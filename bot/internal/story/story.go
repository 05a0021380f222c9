// Package story keeps one message for each upgrade, from its start to its summary.
package story

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/view"
	"github.com/upgradebot/upgradebot/triage"
)

// afterword is how long after its end an upgrade may turn out to have more to do,
// as when a pool is slow to show that it is behind.
const afterword = time.Hour

// Teller follows one cluster's upgrade, inside one transaction.
type Teller struct {
	Tx      *store.Tx
	Cluster string
	// KnownFrom is when the name came to lead to this cluster, if it once led to another.
	KnownFrom time.Time
	// Channel is where the cluster is routed, and Visible says whether a channel may see it.
	Channel string
	Visible func(channel string) bool
	Now     time.Time
}

// Follow starts, updates or ends the story, to match a diagnosis and the incidents that came of it.
// It returns the upgrade that is under way, or the zero one.
func (t Teller) Follow(d *triage.Diagnosis, incidents []store.Incident) (store.Upgrade, error) {
	recent, err := t.Tx.Upgrades(t.Cluster, triage.Latest(t.Now.Add(-afterword), t.KnownFrom))
	if err != nil {
		return store.Upgrade{}, err
	}
	up := running(recent)
	if d.Verdict == triage.Unknown || slices.ContainsFunc(d.BlindSpots, func(spot triage.BlindSpot) bool { return spot.Core }) && d.Upgrade == nil {
		if up.ID == "" {
			return up, nil
		}
		up.Verdict, up.Estimate = triage.Unknown, time.Time{}
		err := t.tell(&up)
		return up, err
	}
	if up.ID != "" && (d.Upgrade == nil || d.Upgrade.To != up.To && up.Phase != triage.PhaseRequested) {
		up, err = store.Upgrade{}, t.conclude(up, d)
	}
	if err != nil || d.Upgrade == nil {
		return up, err
	}
	if up.ID == "" {
		if up, err = t.begin(d, recent); err != nil {
			return up, err
		}
	}
	if up.Holdups, err = t.holdups(up, incidents); err != nil {
		return up, err
	}
	up = advance(up, d, t.Now)
	err = t.tell(&up)
	return up, err
}

func running(upgrades []store.Upgrade) store.Upgrade {
	if i := slices.IndexFunc(upgrades, func(u store.Upgrade) bool { return u.EndedAt.IsZero() }); i >= 0 {
		return upgrades[i]
	}
	return store.Upgrade{}
}

// Unwatch ends the story of a cluster that has left the fleet.
func (t Teller) Unwatch() error { return t.close(store.UpgradeUnwatched) }

// CloseReplaced ends the story of a cluster whose name has come to lead to another.
func (t Teller) CloseReplaced() error { return t.close(store.UpgradeReplaced) }

func (t Teller) close(outcome store.UpgradeOutcome) error {
	upgrades, err := t.Tx.Upgrades(t.Cluster, t.Now)
	if up := running(upgrades); up.ID != "" {
		return t.end(up, outcome, store.EventUpgradeUnwatched)
	}
	return err
}

func (t Teller) begin(d *triage.Diagnosis, recent []store.Upgrade) (store.Upgrade, error) {
	for _, up := range recent {
		if up.Outcome == store.UpgradeCompleted && up.To == d.Upgrade.To && d.Upgrade.Phase == triage.PhaseWorkers {
			up.EndedAt, up.Outcome = time.Time{}, ""
			return up, nil
		}
	}
	id := store.NewID()
	up := store.Upgrade{
		ID: id, Cluster: t.Cluster, From: d.Upgrade.From, To: d.Upgrade.To, Thread: "upgrade/" + id,
		StartedAt: cmp.Or(d.Upgrade.StartedAt, t.Now),
	}
	return up, t.note(up, store.EventUpgradeStarted, up.StartedAt)
}

func (t Teller) conclude(up store.Upgrade, d *triage.Diagnosis) error {
	if d.Version != up.To {
		return t.end(up, store.UpgradeAbandoned, store.EventUpgradeAbandoned)
	}
	up.Percent, up.Verdict, up.SeenAt = 100, d.Verdict, t.Now
	if d.Upgrade == nil {
		up.Progress = d.Progress
	}
	return t.end(up, store.UpgradeCompleted, store.EventUpgradeCompleted)
}

func (t Teller) end(up store.Upgrade, outcome store.UpgradeOutcome, kind store.EventKind) (err error) {
	up.EndedAt, up.Outcome, up.Estimate = t.Now, outcome, time.Time{}
	if up.Holdups, err = t.holdups(up, nil); err != nil {
		return err
	}
	if err := t.tell(&up); err != nil {
		return err
	}
	return t.note(up, kind, t.Now)
}

// holdups opens one for each blocker that has been posted, and closes those whose blocker has gone.
func (t Teller) holdups(up store.Upgrade, incidents []store.Incident) (holdups []store.Holdup, err error) {
	blockers := slices.DeleteFunc(slices.Clone(incidents), func(inc store.Incident) bool {
		return !inc.Opened() || inc.Resolved() || inc.Severity != triage.Blocker || inc.Kind == store.IncidentBlind
	})
	for _, h := range up.Holdups {
		if i := slices.IndexFunc(blockers, func(inc store.Incident) bool { return isBehind(inc, h) }); i >= 0 {
			if inc := blockers[i]; inc.Key != h.Cause {
				h.Cause, h.Summary = inc.Key, inc.Summary
			}
			h.Until, h.Thread = time.Time{}, blockers[i].Thread
			blockers = slices.Delete(blockers, i, i+1)
		} else if h.Until.IsZero() {
			h.Until = t.Now
			if h.FixedBy, err = t.Tx.Fixers(t.Cluster, h.Cause, h.From); err != nil {
				return nil, err
			}
		}
		holdups = append(holdups, h)
	}
	for _, inc := range blockers {
		from := inc.FirstSeen
		if inc.Finding != nil && !inc.Finding.Since.IsZero() && inc.Finding.Since.Before(from) {
			from = inc.Finding.Since
		}
		from = slices.MaxFunc([]time.Time{from, up.StartedAt}, time.Time.Compare)
		if slices.ContainsFunc(holdups, func(h store.Holdup) bool { return h.Incident == inc.ID }) {
			from = t.Now // it took over from an earlier cause
		}
		holdups = append(holdups, store.Holdup{Incident: inc.ID, Cause: inc.Key, Thread: inc.Thread, Summary: inc.Summary, From: from})
	}
	return holdups, nil
}

// isBehind reports whether an incident's cause is a holdup's. A key may change with no change of cause.
func isBehind(inc store.Incident, h store.Holdup) bool {
	replaced := slices.Contains(inc.PastCauses, store.Cause{Key: h.Cause, Severity: triage.Blocker}.Identity())
	return inc.ID == h.Incident && (inc.Key == h.Cause || h.Until.IsZero() && !replaced)
}

func (t Teller) note(up store.Upgrade, kind store.EventKind, at time.Time) error {
	return t.Tx.AddEvent(store.Event{Cluster: t.Cluster, At: at, Kind: kind, Summary: cmp.Or(up.From, "install") + " → " + up.To, Thread: up.Thread})
}

func (t Teller) tell(up *store.Upgrade) error {
	if err := t.reroute(up); err != nil {
		return err
	}
	if err := t.Tx.SaveUpgrade(*up); err != nil {
		return err
	}
	return t.Tx.Enqueue(store.Outgoing{Key: up.Thread, Channel: t.Channel, Cluster: t.Cluster, Message: view.Upgrade(*up, t.Now)})
}

// reroute starts a new message when the cluster is routed elsewhere. The old channel is told where, if it may still see the cluster.
func (t Teller) reroute(up *store.Upgrade) error {
	old, err := t.Tx.Message(up.Thread)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil
	case err != nil || old.Channel == t.Channel:
		return err
	case !t.Visible(old.Channel):
		return t.Tx.MoveThread(up.Thread, t.Channel)
	}
	up.Thread = "upgrade/" + store.NewID()
	return t.Tx.Edit(old.Key, view.UpgradeMoved(*up, t.Channel), store.PriorityRoutine)
}
