package incident

import (
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/triage"
)

// Acknowledge stops an incident's reminders. Only the first person to do so is recorded.
func (t Tracker) Acknowledge(inc store.Incident, user string) error {
	if inc.AckedBy != "" {
		return nil
	}
	inc.AckedBy, inc.AckedAt = user, t.Now
	return t.answered(inc, store.EventAcknowledged, user, time.Time{})
}

// Take makes an incident a person's own, whoever had it before, and acknowledges it.
func (t Tracker) Take(inc store.Incident, person chat.Person) error {
	if inc.TakenBy == person.ID && inc.AckedBy != "" {
		return nil
	}
	event := t.event(inc, store.EventTaken)
	inc.TakenBy, event.User, event.UserName = person.ID, person.ID, person.Name
	if inc.AckedBy == "" {
		inc.AckedBy, inc.AckedAt = person.ID, t.Now
		event.SilencesBlocker = inc.Severity == triage.Blocker && !hasOwnPause(inc.Cause)
	}
	_, err := t.publish(inc, []store.Event{event})
	return err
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

// PlanPauses marks the pauses of some pools as planned until a time. The zero time ends the plan.
func (t Tracker) PlanPauses(pools []string, until time.Time, user string) error {
	for _, pool := range pools {
		if err := t.Tx.PlanPause(store.PlannedPause{Cluster: t.Cluster.Name, Pool: pool, Until: until, By: user}); err != nil {
			return err
		}
	}
	plans, err := t.Tx.PlannedPauses(t.Cluster.Name, t.Now)
	if err != nil {
		return err
	}
	return t.eachUnresolved(func(inc store.Incident) error {
		plan, _ := PlanFor(inc.Finding, plans)
		if !slices.ContainsFunc(inc.PausedPools(), func(pool string) bool { return slices.Contains(pools, pool) }) || sameRequest(inc.PlannedUntil, plan.Until) {
			return nil
		}
		inc.PlannedUntil, inc.PlannedBy = plan.Until, user
		return t.answered(inc, store.EventPausePlanned, user, plan.Until)
	})
}

// PlanFor returns the plan that ends first, if the finding reports paused pools and each of them has one. The finding may be nil.
func PlanFor(f *triage.Finding, plans []store.PlannedPause) (first store.PlannedPause, planned bool) {
	for _, pool := range describe.PausedPools(f) {
		i := slices.IndexFunc(plans, func(p store.PlannedPause) bool { return p.Pool == pool })
		if i < 0 {
			return store.PlannedPause{}, false
		}
		if !planned || plans[i].Until.Before(first.Until) {
			first, planned = plans[i], true
		}
	}
	return first, planned
}

// sameRequest tells a double click from a change of mind.
func sameRequest(a, b time.Time) bool { return a.Sub(b).Abs() < time.Minute }

func (t Tracker) answered(inc store.Incident, kind store.EventKind, user string, until time.Time) error {
	event := t.event(inc, kind)
	event.User, event.Until = user, until
	event.SilencesBlocker = inc.Severity == triage.Blocker && (kind == store.EventAcknowledged && !hasOwnPause(inc.Cause) || !until.IsZero())
	_, err := t.publish(inc, []store.Event{event})
	return err
}
