package watch

import (
	"context"

	"github.com/upgradebot/upgradebot/triage"
)

// A wrapper hides its source's optional methods, so each passes this one on.

func (c connection) Alerts(ctx context.Context) ([]triage.Alert, error) {
	return alertsOf(ctx, c.Source)
}

func (p *punctual) Alerts(ctx context.Context) ([]triage.Alert, error) {
	return inTime(ctx, &p.wedged, func() ([]triage.Alert, error) { return alertsOf(ctx, p.Source) })
}

func alertsOf(ctx context.Context, source Source) ([]triage.Alert, error) {
	if source, ok := source.(triage.AlertSource); ok {
		return source.Alerts(ctx)
	}
	return nil, triage.ErrAbsent
}
