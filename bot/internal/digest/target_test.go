package digest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/fleet"
	"github.com/upgradebot/upgradebot/bot/internal/fleetcheck"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
	"github.com/upgradebot/upgradebot/internal/rollup"
	"github.com/upgradebot/upgradebot/triage"
)

func (b *bench) Config() *config.Config { return b.config }

func (b *bench) Clusters() []fleet.Cluster {
	return []fleet.Cluster{{Name: "prod-behind"}, {Name: "prod-done"}, {Name: "prod-hidden"}, {Name: "test"}}
}

func checkWithThreeProblems(_ context.Context, cluster fleet.Cluster, target string) (rollup.Cluster, error) {
	d := &triage.Diagnosis{Cluster: cluster.Name, Version: "4.19.9", Readiness: &triage.Readiness{Target: target, Blocked: true}}
	if cluster.Name == "prod-done" {
		d.Version = target
	}
	for id, result := range map[string]triage.CheckResult{"add-ons": triage.Fail, "drain": triage.Warn, "alerts": triage.Warn} {
		problem := triage.Problem{Result: result, Object: triage.Deployments.Ref("shop", id), Summary: "A problem of " + id + "."}
		d.Readiness.Checks = append(d.Readiness.Checks, triage.ReadinessCheck{ID: id, Title: id, Result: result, Problems: []triage.Problem{problem}})
	}
	return rollup.Of(d, rollup.Options{Teams: map[string]string{"shop": "payments"}}), nil
}

func TestATargetIsCheckedAndOwnersAreToldOncePerRelease(t *testing.T) {
	const settings = `
visibility: [{channels: [C0TEAM, C0PAY], clusters: ["!prod-hidden"]}]
owners: {key: team, teams: [{name: payments, channel: C0PAY}]}
digests: [{channel: C0TEAM, schedule: "0 7 * * *", clusters: [prod-*], target: 4.19.12}]`
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		b := newBench(t, s, settings)
		said := func(now time.Time) (digests, notices []string) {
			for _, m := range slices.DeleteFunc(b.sent(now), func(m store.Queued) bool { return m.File != nil }) {
				if m.Channel == "C0PAY" {
					notices = append(notices, m.Message.String())
				} else {
					digests = append(digests, m.Message.String())
				}
			}
			return digests, notices
		}

		// A check that is cut short leaves the digest due.
		b.checks = &fleetcheck.Checker{Fleet: b, CheckOne: func(context.Context, fleet.Cluster, string) (rollup.Cluster, error) {
			return rollup.Cluster{}, context.Canceled
		}}
		b.none(nine.Add(-time.Second))
		if err := b.tick(nine); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}

		b.checks.CheckOne = checkWithThreeProblems
		digests, notices := said(nine)
		if len(digests) != 1 || len(notices) != 1 || strings.Contains(digests[0], "prod-hidden") || strings.Contains(notices[0], "alerts") {
			t.Fatalf("got digests %q and notices %q", digests, notices)
		}
		mustHold(t, digests[0], "The update to 4.19.12: 0 ready, 2 blocked, 0 unknown")
		mustHold(t, notices[0], "prod-behind: your workload will hold up the update to 4.19.12", "A problem of add-ons.", "A problem of drain.")

		if digests, notices = said(nine.Add(day)); len(digests) != 1 || len(notices) != 0 {
			t.Errorf("the next day has %d digests, and notices %q", len(digests), notices)
		}
		b.configure(strings.Replace(settings, "4.19.12", "4.20.1", 1))
		if _, notices = said(nine.Add(2 * day)); len(notices) != 1 {
			t.Errorf("for another release, the notices are %q", notices)
		}
	})
}
