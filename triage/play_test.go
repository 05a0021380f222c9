package triage_test

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestADiagnosisStopsAtItsDeadline(t *testing.T) {
	for name, k := range map[string]struct {
		severity triage.Severity
		want     triage.Verdict
	}{
		"with no all-clear":      {triage.Warning, triage.Unknown},
		"with the blocker found": {triage.Blocker, triage.Degraded},
	} {
		t.Run(name, func(t *testing.T) {
			source := scenario.Healthy(now).Source()
			// The bubble's clock moves only when all are blocked, and it fails if a goroutine is left.
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				release := make(chan struct{})
				slow := &triage.Analysis[int]{Reads: []triage.Readable{triage.Pods}, Run: func(c *triage.Cluster) int {
					<-release
					triage.Pods.List(c, triage.Filter{})
					t.Error("the playbook goes on after a read")
					return 0
				}}
				computing := &triage.Playbook{ID: "computing", Reads: slow.Reads, Run: func(c *triage.Cluster) []triage.Finding {
					var wg sync.WaitGroup
					wg.Go(func() { slow.Of(c) })
					wg.Wait()
					return []triage.Finding{{Severity: triage.Blocker, Subject: node("too-late")}}
				}}
				reading := &triage.Playbook{ID: "reading", Run: func(*triage.Cluster) []triage.Finding {
					<-ctx.Done()
					return []triage.Finding{{Severity: k.severity, Subject: node("a")}}
				}}
				d := triage.Diagnose(ctx, source, []*triage.Playbook{computing, reading}, triage.Options{Now: now, Deep: true})
				close(release)
				want := []triage.BlindSpot{{What: "playbook computing", Why: "it did not finish by the deadline"}}
				if d.Verdict != k.want || len(d.Findings) != 1 || d.Findings[0].Key != "reading/a" || !slices.Equal(d.BlindSpots, want) {
					t.Errorf("got %s with %+v and %+v", d.Verdict, d.Findings, d.BlindSpots)
				}
			})
		})
	}
}

func TestNoPlaybookWaitsForAnother(t *testing.T) {
	source := scenario.Healthy(now).Source()
	synctest.Test(t, func(t *testing.T) {
		var playbooks []*triage.Playbook
		for i := range 100 {
			playbooks = append(playbooks, &triage.Playbook{ID: strconv.Itoa(i), Run: func(*triage.Cluster) []triage.Finding {
				time.Sleep(time.Duration(i%2) * time.Second)
				return nil
			}})
		}
		start := time.Now()
		if d := triage.Diagnose(t.Context(), source, playbooks, triage.Options{Now: now}); d.Verdict != triage.Healthy || time.Since(start) != time.Second {
			t.Errorf("got %s after %s", d.Verdict, time.Since(start))
		}
	})
}

func TestAPrecheckStopsAtTheDeadline(t *testing.T) {
	source := scenario.Healthy(now).Source()
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		release := make(chan struct{})
		defer close(release)
		slow := &triage.Precheck{ID: "slow", Run: func(*triage.Cluster, *triage.Diagnosis) triage.ReadinessCheck {
			<-release
			return triage.ReadinessCheck{Summary: "All is well."}
		}}
		d := triage.Diagnose(ctx, source, nil, triage.Options{Now: now, Deep: true, Checklist: &triage.Checklist{Prechecks: []*triage.Precheck{slow}}})
		if checks := d.Readiness.Checks; len(checks) != 1 || checks[0].Result != triage.Unchecked {
			t.Errorf("got %+v", checks)
		}
	})
}
