package incident

import (
	"errors"
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

// atOnce is how close together clusters must meet a cause to share a thread. A blocker
// that strikes later is news of its own; a warning may wait for each cluster's deep pass.
func (t Tracker) atOnce(cause store.Cause) time.Duration {
	const spell = 10 * time.Minute
	if cause.Severity == triage.Blocker || cause.Kind == store.IncidentBlind {
		return spell
	}
	return spell + t.Config.Polling.Deep
}

// groupFor finds or opens the group that an opening incident belongs in. Its ID is empty if there is none.
func (t Tracker) groupFor(inc store.Incident) (store.Incident, error) {
	window := t.atOnce(inc.Cause)
	group, err := t.Tx.OpenGroup(inc.Cause, inc.Channel)
	arrived := t.Now
	if inc.Kind == store.IncidentBlind {
		arrived = inc.FirstSeen // it may have waited long since, for a reboot
	}
	if err == nil && arrived.Sub(group.OpenedAt) <= window {
		return group, nil
	} else if err != nil && !errors.Is(err, store.ErrNotFound) {
		return store.Incident{}, err
	}
	others, err := t.Tx.Alike(inc, inc.FirstSeen.Add(-window))
	if inc.Kind == store.IncidentBlind && !inc.Updating {
		// Those that are updating may only be rebooting. They join if their own patience runs out.
		others = slices.DeleteFunc(others, func(other store.Incident) bool { return other.Updating })
	}
	if err != nil || len(others)+1 < t.Config.Incidents.GroupAt {
		return store.Incident{}, err
	}
	return t.openGroup(inc, others)
}

// openGroup takes in the others that have no thread yet, even if their grace
// periods have not ended, so that the first message gives the true number.
func (t Tracker) openGroup(first store.Incident, others []store.Incident) (store.Incident, error) {
	group := store.Incident{
		ID: store.NewID(), Cause: first.Cause, Verdict: first.Verdict, Updating: first.Updating,
		Channel: first.Channel, Thread: "incident/" + store.NewID(), Members: []store.Member{{Cluster: first.Cluster}},
		FirstSeen: first.FirstSeen, OpenedAt: t.Now, NotifiedAt: t.Now,
	}
	for _, inc := range others {
		if inc.Opened() || inc.Snoozed(t.Now) || inc.Planned(t.Now) || hasOwnPause(inc.Cause) {
			continue
		}
		inc.Group, inc.Thread, inc.BeganAt, inc.OpenedAt, inc.NotifiedAt = group.ID, group.Thread, inc.Began(), t.Now, t.Now
		group.Members = append(group.Members, store.Member{Cluster: inc.Cluster})
		opened := t.event(inc, store.EventOpened)
		opened.Thread = group.Thread
		if err := t.saveMember(inc, opened); err != nil {
			return store.Incident{}, err
		}
	}
	if err := t.Tx.SaveIncident(group); err != nil {
		return store.Incident{}, err
	}
	return group, t.open(group)
}

// saveMember stores what has happened to a member of a group, and leaves the thread to the caller.
func (t Tracker) saveMember(inc store.Incident, event store.Event) error {
	inc, err := t.page(inc, []store.Event{event})
	if err != nil {
		return err
	}
	return errors.Join(t.Tx.SaveIncident(inc), t.Tx.AddEvent(event))
}

// syncGroup records how one member stands. A group lasts while any member does.
func (t Tracker) syncGroup(inc store.Incident) error {
	member := store.Member{Cluster: inc.Cluster, Resolved: inc.Resolved()}
	member.Unwell = inc.ReadAgain() && (inc.Verdict == triage.Stuck || inc.Verdict == triage.Degraded)
	return t.changeGroup(inc.Group, inc.Severity, func(members []store.Member) []store.Member {
		if i := slices.IndexFunc(members, func(m store.Member) bool { return m.Cluster == member.Cluster }); i >= 0 {
			members[i] = member
			return members
		}
		return append(members, member)
	})
}

func (t Tracker) leaveGroup(inc store.Incident) error {
	return t.changeGroup(inc.Group, triage.Note, func(members []store.Member) []store.Member {
		if len(members) == 1 {
			return []store.Member{{Cluster: inc.Cluster, Resolved: true}}
		}
		return slices.DeleteFunc(members, func(m store.Member) bool { return m.Cluster == inc.Cluster })
	})
}

// changeGroup changes a group's members, and raises it to a severity if it is below that.
func (t Tracker) changeGroup(id string, severity triage.Severity, change func([]store.Member) []store.Member) error {
	group, err := t.Tx.Incident(id)
	if err != nil {
		return err
	}
	before := group.Members
	group.Members = change(slices.Clone(before))
	seen := sighting{conclusive: true}
	if slices.ContainsFunc(group.Members, func(m store.Member) bool { return !m.Resolved }) {
		if seen.cause = new(group.Cause); severity.Outranks(group.Severity) {
			seen.cause.Severity = severity
		}
	}
	// The members have waited out their own grace periods.
	group, kinds := next(group, seen, rules{Incidents: t.Config.Incidents}, t.Now)
	if len(kinds) == 0 && slices.Equal(before, group.Members) {
		return nil
	}
	_, err = t.publish(group, t.events(group, kinds))
	return err
}
