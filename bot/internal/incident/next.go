// Package incident turns diagnoses into threads: one for each cause that lasts,
// kept up to date, and followed up until somebody answers.
package incident

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

// flapsTold is how often a thread says that its cause came back. After that only the parent changes.
const flapsTold = 1

// rules are the settings that an incident lives by.
type rules struct {
	config.Incidents
	// grace is how long a cause must last to be told, and how long a flapping one must stay away.
	grace time.Duration
}

// sighting is what one poll says about one incident.
type sighting struct {
	// cause is nil if the poll did not see it.
	cause *store.Cause
	// conclusive is true if the poll would have seen it, had it been there.
	conclusive bool
	// renamed is true if the cause is the incident's own under another key.
	renamed bool
	// gained holds the objects of a blocker that nobody was told of.
	gained []triage.Ref
	// paused is true if the cause shows a pause of the bot's own that is not planned.
	paused bool
}

// next says what an incident has become, and what its thread has to tell.
// An incident that comes back resolved and never opened is to be forgotten.
func next(inc store.Incident, seen sighting, r rules, now time.Time) (store.Incident, []store.EventKind) {
	switch {
	case seen.cause == nil && (inc.Resolved() || !seen.conclusive):
		return inc, nil
	case seen.cause == nil:
		return cleared(inc, r, now)
	case !inc.Opened():
		return waiting(inc, seen, r, now)
	case inc.Resolved():
		return reopened(inc, seen, now)
	}
	news := newsOf(inc, seen)
	if since := cmp.Or(inc.ChangingSince, now); news != "" && now.Sub(since) < r.grace {
		if inc.ChangingSince = since; news == store.EventCauseChanged {
			inc.ClearSince = cmp.Or(inc.ClearSince, now)
		}
		return inc, nil
	}
	if news != "" && becomesBlocker(inc, *seen.cause) {
		inc.BeganAt = cmp.Or(inc.ChangingSince, now)
	}
	inc.ClearSince, inc.ChangingSince = time.Time{}, time.Time{}
	if news != "" {
		return changed(inc, seen, news, now)
	}
	if hasOwnPause(*seen.cause) && !hasOwnPause(inc.Cause) {
		inc.NotifiedAt, inc.Reminders = now, 0
	}
	inc.Cause = withPast(&inc, seen)
	return followUp(inc, seen, r, now)
}

// becomesBlocker reports whether an incident that has only ever been a warning is now worse. Its time as a warning blocked nothing.
func becomesBlocker(inc store.Incident, cause store.Cause) bool {
	return inc.Kind != store.IncidentBlind && cause.Severity.Outranks(inc.Severity) && !inc.WasBlocker()
}

func waiting(inc store.Incident, seen sighting, r rules, now time.Time) (store.Incident, []store.EventKind) {
	if newsOf(inc, seen) != "" {
		inc.AckedBy, inc.AckedAt, inc.SnoozedBy, inc.SnoozedUntil = "", time.Time{}, "", time.Time{}
	}
	if seen.cause.Severity.Outranks(inc.Severity) {
		inc.FirstSeen = now
	}
	inc.Cause = *seen.cause
	if now.Sub(inc.FirstSeen) < r.grace || inc.Snoozed(now) || inc.Planned(now) {
		return inc, nil
	}
	inc.BeganAt, inc.OpenedAt, inc.NotifiedAt = inc.Began(), now, now
	inc.SnoozedUntil, inc.SnoozedBy, inc.PlannedUntil, inc.PlannedBy = time.Time{}, "", time.Time{}, ""
	return inc, []store.EventKind{store.EventOpened}
}

func cleared(inc store.Incident, r rules, now time.Time) (store.Incident, []store.EventKind) {
	inc.ClearSince, inc.ChangingSince = cmp.Or(inc.ClearSince, now), time.Time{}
	if inc.Flaps > 0 && now.Sub(inc.ClearSince) < r.grace {
		return inc, nil
	}
	inc.ResolvedAt, inc.ClearSince = now, time.Time{}
	if !inc.Opened() {
		return inc, nil
	}
	return inc, []store.EventKind{store.EventResolved}
}

// reopened drops the acknowledgement and the taker, since they have been told that it was over.
func reopened(inc store.Incident, seen sighting, now time.Time) (store.Incident, []store.EventKind) {
	inc.Cause = withPast(&inc, seen)
	inc.ResolvedAt, inc.FixedBy, inc.AckedBy, inc.AckedAt, inc.NotifiedAt = time.Time{}, nil, "", time.Time{}, now
	inc.TakenBy = ""
	if inc.Flaps++; inc.Flaps <= flapsTold {
		inc.Reminders = 0
	}
	if !inc.Snoozed(now) {
		inc.SnoozedUntil, inc.SnoozedBy = time.Time{}, ""
	}
	return inc, []store.EventKind{store.EventReopened}
}

// newsOf says how a cause differs from all that the thread has been told, if it does.
func newsOf(inc store.Incident, seen sighting) store.EventKind {
	switch cause := seen.cause; {
	case slices.Contains(inc.PastCauses, cause.Identity()) && len(seen.gained) == 0:
		return ""
	case cause.Key != inc.Key && !seen.renamed:
		return store.EventCauseChanged
	case cause.Severity.Outranks(inc.Severity):
		return store.EventEscalated
	case len(seen.gained) > 0:
		return store.EventSpread
	}
	return ""
}

// changed starts the follow-up afresh: whoever acknowledged or snoozed had something else in mind. The taker stays.
func changed(inc store.Incident, seen sighting, news store.EventKind, now time.Time) (store.Incident, []store.EventKind) {
	events := []store.EventKind{news}
	if inc.Snoozed(now) {
		events = append(events, store.EventSnoozeBroken)
	}
	told := len(inc.PastCauses)
	if inc.Cause = withPast(&inc, seen); len(inc.PastCauses) == told {
		inc.Retold++
	}
	inc.AckedBy, inc.AckedAt, inc.SnoozedBy, inc.SnoozedUntil = "", time.Time{}, "", time.Time{}
	inc.NotifiedAt, inc.Reminders = now, 0
	return inc, events
}

// withPast notes the cause that is about to be replaced, and returns its successor.
func withPast(inc *store.Incident, seen sighting) store.Cause {
	cause := *seen.cause
	same := (cause.Key == inc.Key || seen.renamed) && cause.Severity == inc.Severity
	if old := inc.Identity(); !same && !slices.Contains(inc.PastCauses, old) {
		inc.PastCauses = append(slices.Clone(inc.PastCauses), old)
	}
	inc.PastObjects = pastObjects(*inc, cause)
	return cause
}

// followUp reminds the channel of a blocker that nobody has acknowledged, of a pool that the bot paused,
// and of anything whose snooze or plan has run out.
func followUp(inc store.Incident, seen sighting, r rules, now time.Time) (store.Incident, []store.EventKind) {
	if inc.Snoozed(now) || inc.Planned(now) {
		return inc, nil
	}
	ranOut := !inc.SnoozedUntil.IsZero() || !inc.PlannedUntil.IsZero()
	wait := r.RemindEvery
	if inc.Reminders >= r.MaxReminders {
		wait = max(wait, pauseReminderEvery)
	} else if inc.Reminders == 0 {
		wait = r.RemindAfter
	}
	ignored := inc.Severity == triage.Blocker && inc.AckedBy == "" && inc.Reminders < r.MaxReminders
	due := (ignored || seen.paused) && r.RemindAfter > 0 && now.Sub(inc.NotifiedAt) >= wait
	if !ranOut && !due {
		return inc, nil
	}
	inc.SnoozedUntil, inc.SnoozedBy, inc.PlannedUntil, inc.PlannedBy = time.Time{}, "", time.Time{}, ""
	inc.NotifiedAt = now
	inc.Reminders++
	return inc, []store.EventKind{store.EventReminder}
}

// worthAReply leaves out what the parent says well enough, and the churn of a cause that keeps coming and going.
func worthAReply(inc store.Incident, kind store.EventKind) bool {
	switch kind {
	case store.EventOpened, store.EventListed:
		return false
	case store.EventReopened, store.EventResolved:
		return inc.Flaps <= flapsTold && !inc.InSummary
	}
	return true
}
