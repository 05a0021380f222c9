package watch

import (
	"time"

	"github.com/upgradebot/upgradebot/triage"
)

// toBotClock moves a diagnosis's times from the cluster's clock to the bot's, on which it began at the given time.
// Ages stay as they are, and everything that is stored, compared or shown is then on one clock.
func toBotClock(d *triage.Diagnosis, began time.Time) {
	skew := d.ObservedAt.Sub(began)
	move := func(t *time.Time) {
		if !t.IsZero() {
			*t = t.Add(-skew)
		}
	}
	var moveFindings func([]triage.Finding)
	moveFindings = func(findings []triage.Finding) {
		for i := range findings {
			f := &findings[i]
			move(&f.Since)
			for j := range f.Evidence {
				move(&f.Evidence[j].Since)
			}
			moveFindings(f.Consequences)
		}
	}
	move(&d.ObservedAt)
	moveFindings(d.Findings)
	moveFindings(d.Unexplained)
	for i := range d.Waiting {
		move(&d.Waiting[i].Since)
	}
	for i := range d.Progress.Nodes {
		move(&d.Progress.Nodes[i].Since)
	}
	if d.Comparison != nil {
		move(&d.Comparison.Before)
		move(&d.Comparison.Until)
	}
	if d.Upgrade != nil {
		move(&d.Upgrade.StartedAt)
	}
}
