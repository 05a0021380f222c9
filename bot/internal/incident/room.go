package incident

import (
	"cmp"
	"errors"
	"slices"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/triage"
)

// mostThreads is how many of a cluster's causes have a thread each.
// With the summary, and the thread that says when it cannot be read, that makes ten.
const mostThreads = 8

// share gives threads to newcomers while there is room, blockers first, and lists the rest in the summary.
//
// A blocker that has outlasted its grace period takes a warning's place. Nothing takes a blocker's,
// and a warning that has been listed stays so, which is why no cause goes back and forth.
func (p *pass) share(newcomers []newcomer, s *summary, causes []store.Cause) error {
	s.keepUnseen(p.Diagnosis, causes)
	for len(p.threads()) > mostThreads { // a release without the cap opened them
		if err := p.moveToSummary(p.leastPressing(), s); err != nil {
			return err
		}
	}
	slices.SortStableFunc(newcomers, func(a, b newcomer) int { return describe.WorstFirst(a.Severity, b.Severity) })
	for _, n := range newcomers {
		if err := p.admit(n, s); err != nil {
			return err
		}
	}
	return p.summarize(s)
}

func (p *pass) admit(n newcomer, s *summary) error {
	entry, old := entryOf(n.Cause), s.byKey[n.Key]
	if entry.Since, entry.Told = old.Since, old.Told; old.Key == "" || n.Severity.Outranks(old.Severity) {
		entry.Since = p.Now
	}
	due := entry.Since.Add(p.rules(&n.Cause, p.stored).grace)
	_, planned := PlanFor(n.Finding, p.plans)
	quiet := planned || old.Told == triage.Blocker && s.Snoozed(p.Now)
	blind, lasted := n.Kind == store.IncidentBlind, !p.Now.Before(due)
	pressing := n.Severity == triage.Blocker && lasted && !quiet && !blind

	if pressing && p.full() && p.leastPressing().Severity != triage.Blocker {
		if err := p.moveToSummary(p.leastPressing(), s); err != nil {
			return err
		}
	}
	switch {
	case blind || !p.full() && (pressing || old.Told == ""):
		inc := inherit(store.Incident{ID: store.NewID(), Cluster: p.Cluster.Name, Cause: n.Cause, FirstSeen: entry.Since}, p.stored)
		if n.earlier != nil {
			inc = *n.earlier
		} else if old.Told == triage.Blocker {
			inc.TakenBy, inc.AckedBy, inc.AckedAt = s.TakenBy, s.AckedBy, s.AckedAt
		}
		return p.follow(inc, &n.Cause)
	case planned:
		return nil
	case lasted || entry.Told.Outranks(entry.Severity):
		entry.Told = entry.Severity
	}
	p.await(due, entry.Deep)
	s.next = append(s.next, entry)
	return nil
}

// threads returns the incidents that count towards the cap, with those that are still in their grace period.
func (p *pass) threads() []store.Incident {
	return slices.DeleteFunc(slices.Clone(p.Incidents), func(inc store.Incident) bool { return inc.Kind == store.IncidentBlind })
}

func (p *pass) full() bool { return len(p.threads()) >= mostThreads }

// leastPressing returns the thread that would be missed least.
func (p *pass) leastPressing() store.Incident {
	claim := func(inc store.Incident) int {
		return -slices.Index([]bool{
			inc.Severity == triage.Blocker,
			len(inc.PastCauses) > 0 || !inc.ChangingSince.IsZero(), // it was a blocker, or is becoming one
			hasOwnPause(inc.Cause),
			inc.AckedBy != "",
			inc.Opened(),
			true,
		}, true)
	}
	return slices.MinFunc(p.threads(), func(a, b store.Incident) int {
		return cmp.Or(cmp.Compare(claim(a), claim(b)), b.FirstSeen.Compare(a.FirstSeen))
	})
}

// moveToSummary ends a thread, without calling its cause resolved.
func (p *pass) moveToSummary(inc store.Incident, s *summary) error {
	p.Incidents = slices.DeleteFunc(p.Incidents, func(other store.Incident) bool { return other.ID == inc.ID })
	entry := entryOf(inc.Cause)
	if entry.Since = inc.FirstSeen; inc.Opened() {
		entry.Told = inc.Severity
	}
	// Threads whose causes have become one are listed once, when the last of them goes.
	if !slices.ContainsFunc(p.Incidents, func(other store.Incident) bool { return other.Key == inc.Key }) {
		s.next = append(s.next, entry)
	}
	if !inc.Opened() {
		return p.Tx.DeleteIncident(inc.ID)
	}
	inc.ResolvedAt, inc.InSummary = p.Now, true
	event := p.event(inc, store.EventListed)
	if inc.Group == "" {
		_, err := p.publish(inc, []store.Event{event})
		return err
	}
	group, err := p.Tx.Incident(inc.Group)
	if err != nil {
		return err
	}
	group.InSummary = !slices.ContainsFunc(group.Members, func(m store.Member) bool { return !m.Resolved && m.Cluster != inc.Cluster })
	return errors.Join(p.Tx.SaveIncident(group), p.leaveGroup(inc), p.saveMember(inc, event))
}
