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
	since := t.Now.Add(-afterword)
	if d.Comparison != nil && d.Upgrade == nil {
		since = d.Comparison.Before // an ended upgrade is compared for as long as the engine says
	}
	recent, err := t.Tx.Upgrades(t.Cluster, triage.Latest(since, t.KnownFrom))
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
	if up.ID == "" && d.Upgrade == nil {
		return up, t.amend(recent, d, incidents)
	}
	if up.ID != "" && (d.Upgrade == nil || d.Upgrade.To != up.To && up.Phase != triage.PhaseRequested) {
		up, err = store.Upgrade{}, t.conclude(up, d, incidents)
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
	up.Harm = t.reworded(up, up.Harm, worstHarm(incidents))
	up = advance(compared(up, d, incidents), d, t.Now)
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

func (t Teller) conclude(up store.Upgrade, d *triage.Diagnosis, incidents []store.Incident) error {
	if d.Upgrade == nil { // or the comparison is the next upgrade's
		up = compared(up, d, incidents)
	}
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
	up.EndedAt, up.Outcome, up.Estimate, up.Harm = t.Now, outcome, time.Time{}, ""
	if up.Holdups, err = t.holdups(up, nil); err != nil {
		return err
	}
	if err := t.tell(&up); err != nil {
		return err
	}
	return t.note(up, kind, t.Now)
}

func (t Teller) note(up store.Upgrade, kind store.EventKind, at time.Time) error {
	return t.Tx.AddEvent(store.Event{
		Cluster: t.Cluster, At: at, Kind: kind, Summary: cmp.Or(up.From, "install") + " → " + up.To, Thread: up.Thread, Harm: len(up.Broken()) > 0,
	})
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
