package triage

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// An Alert is a firing warning or critical alert that names an object, or one that bears on an update.
type Alert struct {
	Name string `json:"name"`
	// Object is what its labels name. For a critical alert that names no more, it is the Namespace.
	Object  Ref    `json:"object"`
	Summary string `json:"summary,omitempty"`
	// Runbook is the address of its runbook, if it has one.
	Runbook string `json:"runbook,omitempty"`
	// Since is when its condition began to hold or, from Alertmanager, when it began to fire.
	Since time.Time `json:"since,omitzero"`
	// Precheck marks an alert to look at before an update. It may name no object.
	Precheck bool `json:"precheck,omitempty"`
}

// An AlertSource is a [Source] that can also read the cluster's alerts. They add to findings, and make one only
// where they are new since an update.
type AlertSource interface {
	// Alerts returns [ErrAbsent] for a cluster that has no monitoring. Any other error is one blind spot.
	Alerts(ctx context.Context) ([]Alert, error)
}

// AlertKind is the Kind of the blind spot for alerts.
const AlertKind = "Alert"

// alertsCommand goes through the API server, so it works while ingress is down.
const alertsCommand = "oc exec -n openshift-monitoring statefulset/prometheus-k8s -c prometheus -- curl -s http://localhost:9090/api/v1/alerts"

// Alerts returns the firing alerts, for a [Precheck]. They are shared, and Absent where nothing serves them.
func (c *Cluster) Alerts() ([]Alert, State) {
	alerts, err := c.alerts.get()
	switch {
	case err == nil:
		return alerts, Found
	case errors.Is(err, ErrAbsent):
		return alerts, Absent
	}
	c.reader.miss(BlindSpot{What: "alerts", Why: err.Error(), Kind: AlertKind, Command: alertsCommand})
	return alerts, Unread
}

// ProbeAlerts is Alerts where a failed read is no blind spot.
func (c *Cluster) ProbeAlerts() (alerts []Alert, read bool) {
	alerts, err := c.alerts.get()
	return alerts, err == nil
}

// Evidence shows that the alert fires.
func (a Alert) Evidence() Evidence {
	object := cmp.Or(a.Object, Ref{Kind: AlertKind, Name: a.Name})
	return Evidence{Object: object, Field: "alert " + a.Name, Value: cmp.Or(a.Summary, "firing"), Since: a.Since, Command: alertsCommand}
}

// An alertRead asks for the alerts at most once in a pass.
type alertRead struct {
	get    func() ([]Alert, error)
	cancel context.CancelFunc
	early  sync.WaitGroup
}

// end gives up an early read that nobody needed.
func (r *alertRead) end() {
	r.cancel()
	r.early.Wait()
}

// expectAlerts starts the read beside the playbooks' if a blocker is likely, which saves a round trip.
func (c *Cluster) expectAlerts() *alertRead {
	ctx, cancel := context.WithCancel(c.reader.ctx)
	read := &alertRead{cancel: cancel, get: sync.OnceValues(func() ([]Alert, error) {
		if source, ok := c.reader.source.(AlertSource); ok {
			return source.Alerts(ctx)
		}
		return nil, ErrAbsent
	})}
	overdue := slices.ContainsFunc(c.operatorSymptoms, func(s Symptom) bool { return s.Overdue })
	if overdue || c.deep && slices.ContainsFunc(c.nodes, func(n *Node) bool { return n.NotReady || n.Updating() }) {
		read.early.Go(func() { _, _ = read.get() })
	}
	return read
}

// addAlerts puts the alerts beside the findings, if one of those is a blocker.
func (c *Cluster) addAlerts(findings, unexplained []Finding) {
	if len(unexplained) == 0 && !slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == Blocker }) {
		return
	}
	alerts, _ := c.Alerts()
	for _, list := range [][]Finding{findings, unexplained} {
		for i := range list {
			if list[i].Severity != Note {
				c.addAlertEvidence(&list[i], alerts)
			}
		}
	}
}
