package incident

import (
	"cmp"
	"slices"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/view"
	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/triage"
)

// summary is the one incident that lists the causes for which a cluster has no thread. Its ID is empty if there is none.
type summary struct {
	store.Incident
	// byKey is what it listed before this poll, and next what it is to list.
	byKey map[string]store.Listed
	next  []store.Listed
}

// takeSummary sets a cluster's latest summary apart from its other incidents.
func takeSummary(incidents []store.Incident) (s *summary, others []store.Incident) {
	s = &summary{byKey: map[string]store.Listed{}}
	for _, inc := range incidents {
		if inc.Kind != store.IncidentSummary {
			others = append(others, inc)
		} else if !inc.Unwatched && (s.ID == "" || s.Resolved()) {
			s.Incident = inc
		}
	}
	for _, entry := range s.Listed {
		s.byKey[entry.Key] = entry
	}
	return s, others
}

// keepUnseen goes on listing the causes that a diagnosis lacks, but does not show to be gone.
func (s *summary) keepUnseen(d *triage.Diagnosis, causes []store.Cause) {
	seen := make(map[string]bool, len(causes))
	for _, cause := range causes {
		seen[cause.Key] = true
	}
	for _, entry := range s.Listed {
		if !seen[entry.Key] && !wouldShow(d, entry) {
			s.next = append(s.next, entry)
		}
	}
}

// summarize brings the summary's thread up to date. It is as severe as the worst that it lists, and a further blocker is news.
func (p *pass) summarize(s *summary) error {
	if len(s.Listed)+len(s.next) == 0 {
		return nil
	}
	slices.SortFunc(s.next, func(a, b store.Listed) int {
		return cmp.Or(describe.WorstFirst(cmp.Or(a.Told, triage.Note), cmp.Or(b.Told, triage.Note)), a.Since.Compare(b.Since), cmp.Compare(a.Key, b.Key))
	})
	inc, seen := s.Incident, sighting{conclusive: len(s.next) == 0}
	var past []triage.Ref
	seen.gained, past = s.blockersChanged()
	if inc.ID == "" || inc.Resolved() && len(seen.gained) > 0 {
		cause := store.Cause{Kind: store.IncidentSummary, Key: string(store.IncidentSummary), Severity: triage.Warning}
		inc = store.Incident{ID: store.NewID(), Cluster: p.Cluster.Name, Cause: cause, FirstSeen: p.Now}
	}
	inc.Listed, inc.PastObjects = s.next, past
	inc.Summary = view.ListedInBrief(inc.Listed)
	if len(s.next) > 0 && s.next[0].Told != "" && p.Diagnosis.Verdict != triage.Unknown {
		seen.cause = new(inc.Cause)
		seen.cause.Severity = s.next[0].Told
	}
	var err error
	if seen.cause == nil && (inc.Resolved() || !seen.conclusive) {
		inc, err = p.publish(inc, nil)
	} else {
		// What it lists has waited out its own grace period.
		inc, _, err = p.advance(inc, seen, rules{Incidents: p.Config.Incidents}, nil)
	}
	if !inc.Resolved() {
		p.Incidents = append(p.Incidents, inc)
	}
	return err
}

// blockersChanged returns the subjects of the blockers that the summary has never told of, and of those that it once did.
func (s *summary) blockersChanged() (gained, past []triage.Ref) {
	wasTold, still := among(s.PastObjects), map[string]bool{}
	for _, entry := range s.next {
		still[entry.Key] = entry.Told == triage.Blocker
		if still[entry.Key] && s.byKey[entry.Key].Told != triage.Blocker && !wasTold(entry.Subject) {
			gained = append(gained, entry.Subject)
		}
	}
	past = slices.Clone(s.PastObjects)
	for _, entry := range s.Listed {
		if entry.Told == triage.Blocker && !still[entry.Key] && !wasTold(entry.Subject) {
			past = append(past, entry.Subject)
		}
	}
	return gained, past[max(0, len(past)-mostPastObjects):]
}
