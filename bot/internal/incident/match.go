package incident

import (
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

// edition is raised by a release that reports known faults under other keys or playbooks.
// A cause that an earlier edition stored is then known by its objects alone.
const edition = 2

// match pairs each incident with a cause, or nil, and returns the causes that need an incident of their own.
// Objects count for more than keys, since a key may change with them or be reused.
func match(d *triage.Diagnosis, incidents []store.Incident, causes []store.Cause, listed map[string]store.Listed) (paired []*store.Cause, fresh []store.Cause) {
	paired, fresh = make([]*store.Cause, len(incidents)), slices.Clone(causes)
	pair := func(fits func(store.Incident, store.Cause) bool) {
		for i, inc := range slices.Backward(incidents) {
			if paired[i] != nil {
				continue
			}
			if j := slices.IndexFunc(fresh, func(c store.Cause) bool { return fits(inc, c) }); j >= 0 {
				paired[i] = new(fresh[j])
				fresh = slices.Delete(fresh, j, j+1)
			}
		}
	}
	goesOn := func(inc store.Incident, c store.Cause) bool {
		return !inc.Resolved() && wasChecked(d, inc) && renames(c, inc)
	}
	// What the summary lists was there beside the incident's cause, and so does not follow from it.
	givesWay := func(inc store.Incident, c store.Cause) bool {
		return listed[c.Key].Told == "" && succeeds(c, inc) && wouldSee(d, inc)
	}

	pair(func(inc store.Incident, c store.Cause) bool {
		return !inc.Resolved() && inc.Key == c.Key && overlap(c, inc.Cause)
	})
	pair(func(inc store.Incident, c store.Cause) bool { return goesOn(inc, c) && overlap(c, inc.Cause) })
	pair(func(inc store.Incident, c store.Cause) bool { return goesOn(inc, c) && explains(c, inc.Cause) })
	pair(func(inc store.Incident, c store.Cause) bool { return !inc.Resolved() && inc.Key == c.Key })
	pair(goesOn)
	// Two threads whose causes have become one finding both go on, since neither is resolved.
	for i, inc := range incidents {
		if paired[i] != nil || !inc.Opened() || inc.Resolved() || !wasChecked(d, inc) {
			continue
		}
		if j := slices.IndexFunc(causes, func(c store.Cause) bool { return c.Severity == inc.Severity && continues(c, inc) }); j >= 0 {
			paired[i] = new(causes[j])
		}
	}
	pair(func(inc store.Incident, c store.Cause) bool {
		return givesWay(inc, c) && (overlap(c, inc.Cause) || explains(c, inc.Cause))
	})
	pair(givesWay)
	pair(func(inc store.Incident, c store.Cause) bool {
		return inc.Resolved() && !inc.Unwatched && !inc.InSummary && (inc.Key == c.Key || renames(c, inc) && overlap(c, inc.Cause)) && len(gained(c, inc, nil)) == 0
	})
	return paired, fresh
}

func isOpenBlocker(inc store.Incident) bool {
	return inc.Opened() && !inc.Resolved() && inc.Severity == triage.Blocker
}

// continues reports whether a cause is an incident's own, under whatever key.
func continues(c store.Cause, inc store.Incident) bool {
	return c.Key == inc.Key && overlap(c, inc.Cause) || renames(c, inc)
}

// renames reports whether a cause is an incident's own under another key.
func renames(c store.Cause, inc store.Incident) bool {
	if c.Key == inc.Key || len(c.Findings()) == 0 || len(inc.Findings()) == 0 {
		return false
	}
	now, before := c.Findings()[0], inc.Findings()[0]
	if c.Edition != inc.Edition {
		// It may now be named after an object further down. One that began after the thread last spoke is news.
		deeper := explains(c, inc.Cause) || sharesAnOperator(now, before) && !now.Since.After(inc.NotifiedAt)
		cites := now.Playbook == before.Playbook && before.Subject != triage.VersionRef &&
			slices.ContainsFunc(now.Evidence, func(e triage.Evidence) bool { return e.Object == before.Subject })
		return overlap(c, inc.Cause) || cites || deeper && c.Severity == triage.Blocker && inc.Severity == triage.Blocker
	}
	// A key follows its subject, grows a part where two findings would share it, and changes when many that are alike become one.
	ofMany := func(key string) bool { return strings.Contains(key, "/many/") }
	return now.Playbook == before.Playbook && overlap(c, inc.Cause) &&
		(now.Subject != before.Subject || extends(c.Key, inc.Key, now) || extends(inc.Key, c.Key, now) || ofMany(c.Key) != ofMany(inc.Key))
}

func extends(key, shorter string, f triage.Finding) bool {
	return key == shorter+"/"+f.Subject.Path() || key == shorter+"/next"
}

// succeeds lets a blocker that appears as another goes take over its thread, as a change of cause.
func succeeds(c store.Cause, inc store.Incident) bool {
	if inc.Resolved() || inc.Group != "" {
		return false
	}
	if c.Kind == store.IncidentBlind || inc.Kind == store.IncidentBlind {
		return c.Kind == inc.Kind
	}
	return c.Severity == triage.Blocker && inc.Severity == triage.Blocker
}

// absorbed reports whether a new edition has made an incident's warning a part of some blocker. It is not resolved while that lasts.
func absorbed(d *triage.Diagnosis, inc store.Incident) bool {
	if inc.Edition == edition || inc.Finding == nil || inc.Finding.Subject == triage.VersionRef || !inc.Opened() {
		return false
	}
	return slices.ContainsFunc(d.Findings, func(f triage.Finding) bool {
		c := store.Cause{Finding: &f}
		return f.Severity.Outranks(inc.Severity) && (overlap(c, inc.Cause) || explains(c, inc.Cause))
	})
}

// inherit gives a new incident the taker, acknowledgement and snooze of one that a new edition has split.
func inherit(fresh store.Incident, incidents []store.Incident) store.Incident {
	for _, inc := range incidents {
		part := overlap(fresh.Cause, inc.Cause) || inc.Kind == store.IncidentUnexplained && explains(fresh.Cause, inc.Cause)
		if part && inc.Edition != fresh.Edition && !inc.Resolved() && !fresh.Severity.Outranks(inc.Severity) && len(gained(fresh.Cause, inc, nil)) == 0 {
			fresh.AckedBy, fresh.AckedAt, fresh.SnoozedBy, fresh.SnoozedUntil = inc.AckedBy, inc.AckedAt, inc.SnoozedBy, inc.SnoozedUntil
			fresh.TakenBy = inc.TakenBy
			break
		}
	}
	return fresh
}
