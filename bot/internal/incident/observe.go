package incident

import (
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

// Standing is where a cluster's incidents are after a poll.
type Standing struct {
	// Incidents holds the unresolved ones.
	Incidents []store.Incident
	// Due is when the first grace period ends, and DeepDue when a deep pass is needed to decide on a cause. Either may be zero.
	Due, DeepDue time.Time
}

// A pass takes one diagnosis through a cluster's incidents.
type pass struct {
	Tracker
	Standing
	plans []store.PlannedPause
	// stored are the incidents as they were before, without the summary.
	stored   []store.Incident
	wentDark bool
}

// A newcomer is a cause that has no open thread.
type newcomer struct {
	store.Cause
	// earlier is the thread that it lately had, if any.
	earlier *store.Incident
}

// Observe brings the incidents in line with the diagnosis.
func (t Tracker) Observe(plans []store.PlannedPause) (Standing, error) {
	stored, err := t.Tx.Incidents(t.Cluster.Name, triage.Latest(t.Now.Add(-t.Config.Incidents.FlapWindow), t.Cluster.KnownFrom))
	if err != nil {
		return Standing{}, err
	}
	summary, stored := takeSummary(stored)
	p := &pass{Tracker: t, plans: plans, stored: stored}
	causes := causesOf(t.Diagnosis, t.Cluster, t.Config.Incidents.MinSeverity)
	paired, fresh := match(t.Diagnosis, stored, causes, summary.byKey)

	var newcomers []newcomer
	for i, inc := range stored {
		if inc.Resolved() && paired[i] != nil {
			newcomers = append(newcomers, newcomer{*paired[i], &stored[i]})
		} else if err := p.follow(inc, paired[i]); err != nil {
			return Standing{}, err
		}
	}
	for _, cause := range fresh {
		newcomers = append(newcomers, newcomer{Cause: cause})
	}
	if err := p.share(newcomers, summary, causes); err != nil {
		return Standing{}, err
	}
	if p.wentDark {
		if err := t.breakSnoozes(p.Incidents); err != nil {
			return Standing{}, err
		}
	}
	return p.Standing, t.relocateFixes()
}

// follow advances an incident of one cause. The cause is nil if the poll did not see it.
func (p *pass) follow(inc store.Incident, cause *store.Cause) error {
	r := p.rules(cause, p.stored)
	inc, events, err := p.advance(inc, p.sighting(inc, cause, p.stored), r, p.plans)
	if err != nil || inc.Resolved() {
		return err
	}
	p.Incidents = append(p.Incidents, inc)
	since := inc.ChangingSince
	if !inc.Opened() {
		since = inc.FirstSeen
	}
	p.await(since.Add(r.grace), inc.Finding != nil && inc.Finding.Deep)
	p.wentDark = p.wentDark || inc.Kind == store.IncidentBlind && p.Cluster.Updating && len(events) > 0
	return nil
}

// await asks for a poll as a grace period ends.
func (p *pass) await(due time.Time, deep bool) {
	if !due.After(p.Now) {
		return
	}
	if p.Due.IsZero() || due.Before(p.Due) {
		p.Due = due
	}
	if deep && (p.DeepDue.IsZero() || due.Before(p.DeepDue)) {
		p.DeepDue = due
	}
}
