package store

import (
	"errors"
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/triage"
)

const (
	// terminalSlack allows for the clock of the cluster that dated a fix from a terminal.
	terminalSlack = time.Minute
	// noteSlack is how long after an incident a note may still be about it.
	noteSlack = time.Hour
)

// Precedent is another cluster's incident with the same cause, and what is known of its end.
type Precedent struct {
	Incident
	// Fix is the title of the fix after which it was resolved, if there was one.
	Fix        string
	InTerminal bool
	// Note is the last that was written on the cluster while it lasted, or soon after. It may be zero.
	Note Event
	Link string
}

// Precedents returns the newest incident with a cause, as a warning or a blocker, of each cluster that wanted accepts.
// The newest is first. Those that ended with no known outcome are left out.
func (tx *Tx) Precedents(cause Cause, most int, wanted func(cluster string) (bool, error)) ([]Precedent, error) {
	warning, blocker := cause, cause
	warning.Severity, blocker.Severity = triage.Warning, triage.Blocker
	alike, err := all(tx, func(i *Incident) []any { return []any{&i.ID, &i.Cluster} }, `SELECT id, cluster FROM incidents
		WHERE cause IN ($1, $2) AND cluster <> '' AND opened_at > 0 ORDER BY first_seen DESC, cluster`, warning.likeness(), blocker.likeness())
	if err != nil {
		return nil, err
	}
	var precedents []Precedent
	for _, row := range alike {
		if len(precedents) == most {
			break
		}
		if slices.ContainsFunc(precedents, func(p Precedent) bool { return p.Cluster == row.Cluster }) {
			continue
		}
		if ok, err := wanted(row.Cluster); err != nil {
			return nil, err
		} else if !ok {
			continue
		}
		inc, err := tx.Incident(row.ID)
		if err != nil {
			return nil, err
		}
		if inc.Finding == nil || inc.Unwatched || inc.InSummary {
			continue
		}
		p := Precedent{Incident: inc}
		if p.Link, err = tx.Link(inc.Thread); err != nil {
			return nil, err
		}
		if err := errors.Join(tx.addLastNote(&p), tx.addFix(&p)); err != nil {
			return nil, err
		}
		precedents = append(precedents, p)
	}
	return precedents, nil
}

func (tx *Tx) addLastNote(p *Precedent) error {
	notes, err := tx.Notes(p.Cluster, p.FirstSeen)
	for _, note := range notes {
		if !p.Resolved() || note.At.Sub(p.ResolvedAt) <= noteSlack {
			p.Note = note
		}
	}
	return err
}

// addFix takes the last fix, from Slack or a terminal, that is not known to have failed. An undo or a pause mends nothing.
func (tx *Tx) addFix(p *Precedent) error {
	if !p.Resolved() {
		return nil
	}
	offers, err := tx.appliedOffers(p.Cluster, p.FirstSeen)
	if err != nil {
		return err
	}
	var last time.Time
	for _, o := range offers {
		stands := !o.WrittenAt.After(p.ResolvedAt) && (o.Outcome == "" || o.Outcome == AuditWorked)
		if stands && o.Finding == p.Key && o.Undoes == "" && o.Fix.ID != triage.PauseFix {
			p.Fix, last = o.Fix.Title, o.WrittenAt
		}
	}
	records, err := tx.Audit(AuditFilter{Cluster: p.Cluster, Since: p.FirstSeen.Add(-terminalSlack)})
	fixes := p.Finding.AllFixes()
	for _, r := range records {
		// Only an approval in a terminal has no Slack id.
		if r.Action != AuditApproved || r.User != "" || r.Fix == triage.PauseFix || r.At.Before(last) || r.At.Sub(p.ResolvedAt) > terminalSlack {
			continue
		}
		if i := slices.IndexFunc(fixes, func(f triage.Fix) bool { return f.ID == r.Fix && f.Subject.String() == r.Subject }); i >= 0 {
			p.Fix, p.InTerminal = fixes[i].Title, true
		} else if r.Subject == p.Finding.Subject.String() { // the finding outlasted the need for it
			p.Fix, p.InTerminal = r.Fix, true
		}
	}
	return err
}
