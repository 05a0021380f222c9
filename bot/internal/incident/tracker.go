package incident

import (
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/view"
	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/triage"
)

// Offers returns the buttons that fix an incident's finding, with what follows from them.
type Offers func(tx *store.Tx, inc store.Incident, d *triage.Diagnosis) ([]chat.Block, error)

// Tracker changes one cluster's incidents, and queues what their threads say, inside one transaction.
type Tracker struct {
	Tx      *store.Tx
	Config  *config.Config
	Offers  Offers
	Now     time.Time
	Cluster store.Cluster
	// Diagnosis is the cluster's latest.
	Diagnosis *triage.Diagnosis
	Playbooks []*triage.Playbook
	Patience  triage.Patience
}

func (t Tracker) sighting(inc store.Incident, cause *store.Cause, incidents []store.Incident) sighting {
	seen := sighting{cause: cause, conclusive: wouldSee(t.Diagnosis, inc) && !absorbed(t.Diagnosis, inc)}
	if cause != nil {
		seen.renamed, seen.gained = renames(*cause, inc), gained(*cause, inc, incidents)
	}
	return seen
}

func (t Tracker) advance(inc store.Incident, seen sighting, r rules, plans []store.PlannedPause) (store.Incident, []store.EventKind, error) {
	cause, before := seen.cause, inc
	mustMove := !inc.Resolved() && t.hiddenFrom(inc.Channel, inc.Severity)
	if cause == nil && (inc.Resolved() || !seen.conclusive) && !mustMove {
		return inc, nil, nil
	}
	if inc.Opened() {
		inc.BeganAt = inc.Began() // an earlier release did not store it
	}
	if cause != nil {
		seen.paused = hasUnplannedPause(*cause, plans)
		inc.Verdict, inc.Version, inc.Target, inc.Updating = t.Cluster.Verdict, t.Cluster.Version, t.Cluster.Target, t.Cluster.Updating
		if upgrade := t.Diagnosis.Upgrade; upgrade != nil {
			inc.UpgradeStartedAt = upgrade.StartedAt
		}
		inc = withPlan(inc, *cause, plans, t.Now)
	}
	inc, events := next(inc, seen, r, t.Now)
	if inc.Resolved() && !inc.Opened() {
		return inc, nil, t.Tx.DeleteIncident(inc.ID)
	}
	if inc.ReadAgain() && len(events) > 0 {
		if inc.Verdict = t.Cluster.Verdict; describe.OnlyHarm(t.Diagnosis) {
			inc.Verdict = triage.Degraded
		}
	}
	if inc.Resolved() {
		var err error
		if inc.FixedBy, err = t.Tx.Fixers(inc.Cluster, inc.Key, inc.FirstSeen); err != nil {
			return inc, nil, err
		}
	}
	told := t.events(inc, events)
	if i := slices.Index(events, store.EventSpread); i >= 0 {
		told[i].Summary = view.Spread(seen.gained, inc.Summary)
	}
	inc, err := t.publish(inc, told)
	// The replies must prove the cause that a new edition has put in the parent, so they are edited too.
	if err == nil && seen.renamed && inc.Edition != before.Edition && before.Opened() && inc.Group == "" {
		err = t.showEvidence(inc)
	}
	return inc, events, err
}

// withPlan marks an incident whose cause is a planned pause, and unmarks one whose cause no longer is.
func withPlan(inc store.Incident, cause store.Cause, plans []store.PlannedPause, now time.Time) store.Incident {
	if plan, planned := PlanFor(cause.Finding, plans); planned {
		inc.PlannedUntil, inc.PlannedBy = plan.Until, plan.By
	} else if inc.Planned(now) {
		inc.PlannedUntil, inc.PlannedBy = time.Time{}, ""
	}
	return inc
}

// rules lengthens the grace period of a cause that is likely to pass by itself, and shortens that of harm that
// is spreading, which has waited in the engine. The cause may be nil.
func (t Tracker) rules(cause *store.Cause, incidents []store.Incident) rules {
	r := rules{Incidents: t.Config.Incidents, grace: t.Config.Grace}
	switch patience := t.Patience.OrDefault(); {
	case cause == nil:
	case offersPause(*cause):
		r.grace = min(r.grace, time.Minute)
	case cause.Key == unreachable && t.Cluster.Moving:
		r.grace = max(r.grace, patience.APIOutage)
	case slices.ContainsFunc(incidents, func(earlier store.Incident) bool { return aftermath(*cause, earlier, t.Playbooks) }):
		r.grace = max(r.grace, patience.Operator)
	}
	return r
}

func (t Tracker) breakSnoozes(incidents []store.Incident) error {
	for _, inc := range incidents {
		if !inc.Snoozed(t.Now) || inc.Resolved() || inc.Kind == store.IncidentBlind {
			continue
		}
		inc.SnoozedUntil, inc.SnoozedBy = time.Time{}, ""
		event := t.event(inc, store.EventSnoozeBroken)
		event.Summary = "The cluster went dark in the middle of an update: " + t.Cluster.Headline
		if _, err := t.publish(inc, []store.Event{event}); err != nil {
			return err
		}
	}
	return nil
}

// Unwatch ends the incidents of a cluster that has left the fleet.
func (t Tracker) Unwatch() error { return t.closeAll(false) }

// CloseReplaced ends the incidents of a cluster whose name has come to lead to another.
func (t Tracker) CloseReplaced() error { return t.closeAll(true) }

func (t Tracker) closeAll(replaced bool) error {
	return t.eachUnresolved(func(inc store.Incident) error {
		if !inc.Opened() {
			return t.Tx.DeleteIncident(inc.ID)
		}
		inc.ResolvedAt, inc.Unwatched, inc.Replaced = t.Now, true, replaced
		var err error
		if replaced && inc.Group != "" {
			inc.Channel = t.channelFor(inc.Severity)
			if inc, err = t.splitOff(inc); err != nil {
				return err
			}
		}
		_, err = t.publish(inc, []store.Event{t.event(inc, store.EventClosed)})
		return err
	})
}

func (t Tracker) eachUnresolved(visit func(store.Incident) error) error {
	incidents, err := t.Tx.Incidents(t.Cluster.Name, t.Now)
	if err != nil {
		return err
	}
	for _, inc := range slices.DeleteFunc(incidents, store.Incident.Resolved) {
		if err := visit(inc); err != nil {
			return err
		}
	}
	return nil
}

func (t Tracker) events(inc store.Incident, kinds []store.EventKind) []store.Event {
	events := make([]store.Event, len(kinds))
	for i, kind := range kinds {
		events[i] = t.event(inc, kind)
	}
	return events
}

func (t Tracker) event(inc store.Incident, kind store.EventKind) store.Event {
	event := store.Event{Cluster: inc.Cluster, At: t.Now, Kind: kind, Summary: inc.Summary}
	if bringsEvidence(kind) {
		event.Cause = &inc.Cause
	}
	if inc.ReadAgain() {
		event.Verdict = inc.Verdict
	}
	return event
}

func bringsEvidence(kind store.EventKind) bool {
	return kind == store.EventOpened || kind == store.EventCauseChanged || kind == store.EventEscalated || kind == store.EventSpread
}
