package triage_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

type alerting struct {
	triage.Source
	alerts []triage.Alert
	err    error
	asked  atomic.Int32
}

func (a *alerting) Alerts(context.Context) ([]triage.Alert, error) {
	a.asked.Add(1)
	return a.alerts, a.err
}

func firing(name string, object triage.Ref, age time.Duration) triage.Alert {
	return triage.Alert{Name: name, Object: object, Since: now.Add(-age)}
}

func alertsOf(f triage.Finding) (names []string) {
	for _, e := range f.Evidence {
		if name, ok := strings.CutPrefix(e.Field, "alert "); ok {
			names = append(names, name)
		}
	}
	return names
}

func dnsDown() triage.Source {
	return scenario.Healthy(now).Unavailable("dns", "Unknown", "it broke", time.Hour).Source()
}

func TestAQuietClusterIsNotAskedForAlerts(t *testing.T) {
	source := &alerting{Source: scenario.Healthy(now).Source(), alerts: []triage.Alert{firing("KubeNodeNotReady", node("worker-0"), time.Hour)}}
	if d := diagnose(source); d.Verdict != triage.Healthy || len(d.Findings) > 0 || source.asked.Load() > 0 {
		t.Errorf("got %s and %+v after %d reads", d.Verdict, d.Findings, source.asked.Load())
	}
}

func TestABlockerAndAPrecheckShareOneReadOfTheAlerts(t *testing.T) {
	source := &alerting{Source: dnsDown(), alerts: []triage.Alert{firing("ClusterOperatorDown", triage.Operators.Ref("", "dns"), time.Hour)}}
	counting := &triage.Precheck{ID: "count", Run: func(c *triage.Cluster, _ *triage.Diagnosis) triage.ReadinessCheck {
		alerts, _ := c.Alerts()
		return triage.ReadinessCheck{Summary: triage.Count(len(alerts), "alert")}
	}}
	d := triage.Diagnose(t.Context(), source, nil, triage.Options{Now: now, Deep: true, Checklist: &triage.Checklist{Prechecks: []*triage.Precheck{counting}}})
	if got := d.Readiness.Checks[0].Summary; d.Verdict != triage.Degraded || got != "1 alert" || source.asked.Load() != 1 {
		t.Errorf("got %s and %q after %d reads", d.Verdict, got, source.asked.Load())
	}
}

func TestAnOperatorGetsItsOwnAlertsAndThoseOfItsNamespace(t *testing.T) {
	source := &alerting{Source: dnsDown(), alerts: []triage.Alert{
		firing("Crashing", triage.Pods.Ref("openshift-dns", "dns-a"), time.Hour),
		firing("ClusterOperatorDown", triage.Operators.Ref("", "dns"), 5*time.Hour),
		firing("AnotherOperator", triage.Operators.Ref("", "etcd"), time.Hour),
		firing("AnotherNamespace", triage.Pods.Ref("shop", "cart"), time.Hour),
		firing("OldNoise", triage.Pods.Ref("openshift-dns", "dns-b"), 30*24*time.Hour),
		firing("ClusterOperatorDegraded", triage.VersionRef, time.Hour),
	}}
	d := diagnose(source)
	if len(d.Findings) != 0 || len(d.Unexplained) != 1 || source.asked.Load() != 1 {
		t.Fatalf("got %+v after %d reads", d, source.asked.Load())
	}
	f := d.Unexplained[0]
	details := []string{"By alert ClusterOperatorDown, this began 5h ago.", "Pod openshift-dns/dns-a has alert Crashing, active for 1h."}
	if !slices.Equal(alertsOf(f), []string{"ClusterOperatorDown", "Crashing"}) || !slices.Equal(f.Details, details) || !f.Since.Equal(now.Add(-5*time.Hour)) {
		t.Errorf("got %+v", f)
	}
}

func TestAKnownCauseGetsOnlyTheAlertsOfItsObjectsAndKeepsItsClock(t *testing.T) {
	budget, since := triage.Budgets.Ref("shop", "cart"), now.Add(-time.Hour)
	alerts := []triage.Alert{
		firing("PodDisruptionBudgetAtLimit", budget, 30*24*time.Hour),
		firing("Crashing", triage.Pods.Ref("openshift-dns", "dns-a"), time.Hour),
	}
	for i := range 500 {
		alerts = append(alerts, firing(fmt.Sprint("Flood", i), node("worker-1"), time.Hour))
	}
	d := diagnose(&alerting{Source: dnsDown(), alerts: alerts}, reporting(triage.Finding{
		Severity: triage.Blocker, Subject: budget, Since: since, Explains: []triage.Ref{node("worker-1"), triage.Operators.Ref("", "dns")},
	}))
	if f := d.Findings[0]; !slices.Equal(alertsOf(f), []string{"PodDisruptionBudgetAtLimit", "Flood0", "Flood1"}) || !f.Since.Equal(since) {
		t.Errorf("got %+v", f)
	}
}

func TestUnreadAlertsAreOneBlindSpotAndAbsentOnesNone(t *testing.T) {
	for err, want := range map[error]int{errors.New("ingress is down"): 1, triage.ErrAbsent: 0} {
		if d := diagnose(&alerting{Source: dnsDown(), err: err}); d.Verdict != triage.Degraded || len(d.BlindSpots) != want {
			t.Errorf("%v: got %s with %+v", err, d.Verdict, d.BlindSpots)
		}
	}
}
