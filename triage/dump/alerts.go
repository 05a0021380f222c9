package dump

import (
	"context"
	"errors"
	"slices"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump/internal/manifest"
	"github.com/upgradebot/upgradebot/triage/dump/internal/unpack"
	"github.com/upgradebot/upgradebot/triage/internal/alertjson"
)

func looksLikeAlerts(head []byte) bool { return alertjson.IsReply(manifest.Text(head)) }

// Alerts implements [triage.AlertSource].
func (c *Capture) Alerts(ctx context.Context) ([]triage.Alert, error) {
	if len(c.alertFiles) > 0 {
		reply, err := c.decodedAlerts()
		return reply.Alerts, err
	}
	if c.recording != nil && c.recording.Alerts != nil {
		return c.recording.Alerts.Firing, c.recording.Alerts.err()
	}
	// Only the Route shows that there were alerts to save.
	if routes, _ := c.Read(ctx, alertjson.Route); len(routes) > 0 {
		return nil, errNotCaptured
	}
	return nil, triage.ErrAbsent
}

// decodeAlerts joins the files. It fails only if none can be read.
func (c *Capture) decodeAlerts() (alertjson.Reply, error) {
	var all alertjson.Reply
	failure := errNotCaptured
	for _, f := range c.alertFiles {
		if f.Size == 0 { // what a must-gather leaves when Prometheus does not answer
			continue
		}
		reply, err := c.decodeAlertFile(f)
		if err != nil {
			c.broken(f.Name, err)
			if failure != nil {
				failure = errBrokenFile
			}
			continue
		}
		failure = nil
		all.Latest = triage.Latest(all.Latest, reply.Latest)
		all.Alerts = append(all.Alerts, reply.Alerts...)
	}
	return all, failure
}

func (c *Capture) decodeAlertFile(f unpack.File) (alertjson.Reply, error) {
	data, err := c.json(f)
	if err != nil {
		return alertjson.Reply{}, err
	}
	return alertjson.Decode(data)
}

type savedAlerts struct {
	outcome
	Firing []triage.Alert `json:"firing,omitempty"`
}

// Alerts implements [triage.AlertSource].
func (r *Recorder) Alerts(ctx context.Context) ([]triage.Alert, error) {
	source, ok := r.source.(triage.AlertSource)
	if !ok {
		return nil, triage.ErrAbsent
	}
	alerts, err := source.Alerts(ctx)
	if err != nil && errors.Is(ctx.Err(), context.Canceled) { // the diagnosis did not need them
		return alerts, err
	}
	saved := &savedAlerts{outcome: outcomeOf(err), Firing: slices.Clone(alerts)}
	for i := range saved.Firing {
		alert := &saved.Firing[i]
		alert.Summary, alert.Runbook = triage.Mask(alert.Summary), triage.Mask(alert.Runbook)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.alerts = saved
	return alerts, err
}
