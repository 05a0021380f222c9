package watch

import (
	"context"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
	"github.com/upgradebot/upgradebot/bot/internal/view"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/remedy"
)

var (
	agent      = triage.DaemonSets.Ref("shop", "agent")
	workerPool = triage.Pools.Ref("", "worker")
)

func harm() triage.Finding {
	f := blocker("broken", "agent", agent)
	f.Harm = true
	return f
}

func withOwnPause(severity triage.Severity) triage.Finding {
	f := harm()
	f.Severity, f.Evidence = severity, []triage.Evidence{{Object: workerPool, Field: "spec.paused", Value: "true", Manager: triage.FieldManager}}
	return f
}

// amends changes each diagnosis before it is recorded.
func (r *rig) amends(change func(*triage.Diagnosis)) {
	r.last.Clear()
	r.Review = func(_ context.Context, d *triage.Diagnosis) { change(d) }
}

func (r *rig) compares(broken ...triage.Ref) {
	r.amends(func(d *triage.Diagnosis) {
		d.Comparison = &triage.Comparison{Before: noon.Add(-2 * time.Hour), Until: noon.Add(6 * time.Hour), Broken: broken}
	})
}

func TestHarmIsNoHoldupAndTheSummaryFollowsIt(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 0s")
	r.alsoFinds(harm())
	r.compares(agent)
	r.updating(6)
	r.expectIncidents("is breaking workloads, for 5m")
	r.expectUpgrade("⚠️ prod-east: upgrading", "Broken: broken agent.", "!Blocked")
	r.click("U1", view.ActionCheck, "popup", "same popup: The cause is still there")

	r.finish()
	r.expectIncidents("an update has broken workloads")
	r.expectUpgrade("⚠️ prod-east: upgraded", "it broke DaemonSet shop/agent", "Nothing blocked it", "Newly broken: DaemonSet shop/agent",
		"watched until 2 Mar 2026 18:00 UTC", "!✅")
	if up := r.upgrade(); up.Idle != 0 || len(up.Holdups) > 0 {
		t.Errorf("it was idle for %s, with holdups %+v", up.Idle, up.Holdups)
	}

	r.now = r.now.Add(3 * time.Hour)
	r.compares()
	r.finish()
	r.expectUpgrade("⚠️", "!mended") // its incident is still open
	r.alsoFinds()
	r.finish()
	r.expectUpgrade("✅ prod-east: upgraded", "what it broke is mended", "mended since: DaemonSet shop/agent", "!Newly broken")

	r.compares(web)
	r.finish()
	last := r.expectUpgrade("⚠️", "mended since: DaemonSet shop/agent", "Newly broken: "+web.Kind)
	r.amends(func(d *triage.Diagnosis) { d.Comparison = nil })
	r.finish()
	if again := r.expectUpgrade("⚠️"); again.Version != last.Version {
		t.Errorf("the summary changed after the comparison ended:\n%s", again.Message)
	}
}

func TestAComparisonAloneStartsNoMessage(t *testing.T) {
	r := newRig(t, storetest.New(t), "")
	r.compares(agent)
	r.pollFor(1, healthy)
	parents, _ := r.said("upgrade")
	r.expect(parents)
}

func TestHarmThatAPauseCanStopWaitsAMinuteAtMost(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 10m")
	r.finds(harm(), blocker("other", "x", web))
	r.amends(func(d *triage.Diagnosis) {
		i := slices.IndexFunc(d.Findings, func(f triage.Finding) bool { return f.Harm })
		d.Findings[i].Fixes = []triage.Fix{{ID: triage.PauseFix}}
	})
	r.pollFor(1, healthy)
	r.expectIncidents()
	r.pollFor(1, healthy)
	r.expectIncidents("broken agent")
}

// applied stores a fix that U0APPROVER has just applied.
func (r *rig) applied(cluster, finding string, fix triage.Fix, outcome store.AuditAction) {
	offer := &store.Offer{
		ID: store.NewID(), Cluster: cluster, Finding: finding, Fix: fix, State: store.OfferClosed, Outcome: outcome,
		Approvers: []store.Approver{{ID: "U0APPROVER"}}, WrittenAt: r.now, Position: remedy.Position{Step: 1},
	}
	storetest.Update(r.t, r.Store, func(tx *store.Tx) error { return tx.SaveOffer(offer) })
}

func TestTheBotsOwnPauseIsRecalledUntilItEnds(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 0s\nincidents: {minSeverity: blocker, remindAfter: 10m, remindEvery: 1h, maxReminders: 2}")
	r.applied("prod-east", "", triage.Fix{ID: triage.PauseFix, Subject: workerPool}, store.AuditWorked)
	r.finds(withOwnPause(triage.Warning))
	r.pollFor(1, healthy)
	r.click("U1", view.ActionAck)
	after := func(wait time.Duration, replies ...string) {
		t.Helper()
		r.deliver()
		r.now = r.now.Add(wait)
		r.pollFor(1, healthy)
		r.expectReplies(replies...)
	}
	const reminder = "the worker pool is still paused by upgradebot, approved by @U0APPROVER"
	after(8 * time.Minute)
	after(0, reminder)
	after(58 * time.Minute)
	after(time.Minute, reminder)
	after(23 * time.Hour)
	after(time.Hour, reminder)

	if err := r.PlanPause(t.Context(), "prod-east", "worker", r.now.Add(48*time.Hour), "U1"); err != nil {
		t.Fatal(err)
	}
	after(47 * time.Hour)
	after(time.Hour, reminder)
	if _, err := r.Snooze(t.Context(), "prod-east", r.now.Add(48*time.Hour), "U1"); err != nil {
		t.Fatal(err)
	}
	after(47 * time.Hour)
	r.applied("prod-east", "", triage.Fix{ID: "resume-pool", Subject: workerPool}, store.AuditWorked)
	after(time.Hour, "still paused by upgradebot. ") // paused again, and not from Slack
}

func TestOwnPausesShareNoThreadAndRemindersCanBeOff(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 1m\nincidents: {remindAfter: 0}")
	r.finds(harm())
	r.poll(healthy, clusters(5)...)
	r.poll(healthy, clusters(5)...)
	r.finds(withOwnPause(triage.Blocker))
	r.poll(healthy, "edge-0")
	r.now = r.now.Add(48 * time.Hour)
	r.poll(healthy, "edge-0")
	r.expectIncidents("4 clusters: an update has broken workloads", "edge-0: an update has broken workloads")
	r.expectReplies()
}

func TestWhoeverUndoesAResumeHasPausedThePool(t *testing.T) {
	s := storetest.New(t)
	for i, step := range []struct {
		fix, undoes string
		pauses      bool
	}{{triage.PauseFix, "", true}, {triage.PauseFix, "0", false}, {"resume-pool", "", false}, {"resume-pool", "2", true}} {
		id := strconv.Itoa(i)
		storetest.Update(t, s, func(tx *store.Tx) error {
			return tx.SaveOffer(&store.Offer{
				ID: id, Cluster: "east", Fix: triage.Fix{ID: step.fix, Subject: workerPool}, Undoes: step.undoes, State: store.OfferClosed,
				Approvers: []store.Approver{{ID: id}}, WrittenAt: noon, Position: remedy.Position{Step: 1},
			})
		})
		got := storetest.Get(t, s, func(tx *store.Tx) ([]string, error) { return tx.Pausers("east", []string{"worker"}) })
		if step.pauses != (len(got) > 0) || step.pauses && got[0] != id {
			t.Errorf("after %+v, the pausers are %q", step, got)
		}
	}
}

func TestAFailedReadNeitherResolvesHarmNorEasesIt(t *testing.T) {
	for _, kind := range []triage.Resource{triage.DaemonSets.Resource, triage.Pods.Resource} {
		t.Run(kind.Kind, func(t *testing.T) {
			r := newRig(t, storetest.New(t), twoReceivers)
			r.pollFor(1, scenario.HarmedWorkers(r.now).Source())
			r.expectPages("urgent", "opened prod-east blocker: DaemonSet security/agent")
			r.pollFor(2, scenario.HarmedWorkers(r.now).Unread(kind).Source())
			r.expectIncidents("🔴 prod-east: upgrade to " + scenario.NextPatch + " is breaking workloads")
			r.expectReplies()
			r.expectPages("urgent")

			r.pollFor(1, scenario.HarmedWorkers(r.now).Agent(0).Source())
			r.expectReplies("Resolved")
			r.expectPages("urgent", "resolved")
		})
	}
}
