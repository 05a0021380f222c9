package incident

import (
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

// Acknowledge stops an incident's reminders. The first person to do so is the one who has it.
func (t Tracker) Acknowledge(inc store.Incident, user string) error {
	if inc.AckedBy != "" {
		return nil
	}
	inc.AckedBy, inc.AckedAt = user, t.Now
	return t.answered(inc, store.EventAcknowledged, user, time.Time{})
}

// Snooze silences an incident until a time. The zero time ends a snooze.
func (t Tracker) Snooze(inc store.Incident, until time.Time, user string) error {
	if until.IsZero() && !inc.Snoozed(t.Now) || sameRequest(inc.SnoozedUntil, until) {
		return nil
	}
	inc.SnoozedUntil, inc.SnoozedBy = until, user
	return t.answered(inc, store.EventSnoozed, user, until)
}

// SnoozeAll is Snooze for all that the cluster has now. It returns how many that is.
func (t Tracker) SnoozeAll(until time.Time, user string) (n int, err error) {
	err = t.eachUnresolved(func(inc store.Incident) error {
		if !until.IsZero() || inc.Snoozed(t.Now) {
			n++
		}
		return t.Snooze(inc, until, user)
	})
	return n, err
}

// PlanPause marks a pool's pause as planned until a time. The zero time ends the plan.
func (t Tracker) PlanPause(pool string, until time.Time, user string) error {
	if err := t.Tx.PlanPause(store.PlannedPause{Cluster: t.Cluster.Name, Pool: pool, Until: until, By: user}); err != nil {
		return err
	}
	return t.eachUnresolved(func(inc store.Incident) error {
		if inc.PausedPool() != pool || sameRequest(inc.PlannedUntil, until) {
			return nil
		}
		inc.PlannedUntil, inc.PlannedBy = until, user
		return t.answered(inc, store.EventPausePlanned, user, until)
	})
}

// sameRequest tells a double click from a change of mind.
func sameRequest(a, b time.Time) bool { return a.Sub(b).Abs() < time.Minute }

func (t Tracker) answered(inc store.Incident, kind store.EventKind, user string, until time.Time) error {
	event := t.event(inc, kind)
	event.User, event.Until = user, until
	event.SilencesBlocker = inc.Severity == triage.Blocker && (kind == store.EventAcknowledged || !until.IsZero())
	_, err := t.publish(inc, []store.Event{event})
	return err
}
