package watch

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
	"github.com/upgradebot/upgradebot/bot/internal/view"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

var (
	healthy = scenario.Healthy(noon).Source()
	paused  = scenario.PausedMaster(noon).Source()
	dead    = scenario.DeadMaster(noon).Source()
	dark    = unreadable{errors.New("unreachable: api.example.com did not answer in time")}
	expired = unreadable{fmt.Errorf("token expired: %w", triage.ErrDenied)}
)

const pausedCause = "master pool is paused"

func TestAStuckUpgradePostsOneIncidentAsItsGraceEnds(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		r := newRig(t, s, "grace: 5m")
		r.pollFor(5, paused)
		r.expectIncidents()
		r.pollFor(1, paused)
		r.expectIncidents(pausedCause)
		r.pollFor(20, paused)
		r.expectIncidents(pausedCause)
		r.expectReplies()
		if since := r.summary().Since; !since.Equal(noon.Add(-160 * time.Minute)) {
			t.Errorf("the summary has it stuck since %s, and not since the pause", since)
		}
		r.pollFor(1, healthy)
		r.expectIncidents("resolved")
		r.expectReplies("Resolved")
	})
}

func TestAFlappingCauseKeepsItsThreadAndGoesQuiet(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 2m\nincidents: {remindAfter: 0}")
	for range 6 {
		r.pollFor(3, paused)
		r.pollFor(4, healthy)
	}
	r.expectIncidents("resolved")
	r.expectReplies("Resolved", "back", "Resolved")
	r.now = r.now.Add(2 * time.Hour)
	r.pollFor(3, paused)
	r.expectIncidents("resolved", pausedCause)
}

func TestAChangedCauseIsAReplyAndBreaksASnooze(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 0s")
	r.pollFor(1, paused)
	if n, err := r.Snooze(t.Context(), "prod-east", r.now.Add(8*time.Hour), "U1"); n != 1 || err != nil {
		t.Fatalf("snoozed %d: %v", n, err)
	}
	r.pollFor(45, paused)
	r.pollFor(2, dead)
	r.expectIncidents("master-2")
	r.expectReplies("Snoozed", "cause has changed", "snooze is over")
}

func TestSymptomsThatOutliveTheirCauseGetTimeToClear(t *testing.T) {
	resumed := scenario.PausedMaster(noon)
	resumed.Pool("master").Spec.Paused = false
	r := newRig(t, storetest.New(t), "grace: 0s")
	r.pollFor(1, paused)
	r.pollFor(15, resumed.Source())
	r.expectIncidents("not seen since")
	r.expectReplies()
	r.pollFor(1, resumed.Source())
	r.expectReplies("cause has changed")
}

func TestGoingDarkResolvesNothingAndBreaksASnooze(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 1m")
	r.pollFor(2, paused)
	if _, err := r.Snooze(t.Context(), "prod-east", r.now.Add(8*time.Hour), "U1"); err != nil {
		t.Fatal(err)
	}
	r.pollFor(3, dark)
	r.expectIncidents(pausedCause, "unreachable")
	r.expectReplies("Snoozed", "went dark")
	r.pollFor(1, paused)
	r.expectIncidents(pausedCause, "🔴 prod-east: can be read again after 3m, but is still stuck")
	r.expectReplies("Snoozed", "went dark", "🔴 Can be read again after 3m, but is still stuck.")
}

func TestNoFailedReadResolvesAnyIncident(t *testing.T) {
	for _, sc := range scenario.All() {
		t.Run(sc.Name, func(t *testing.T) {
			// A real server registers this for the CRD.
			cluster := sc.Build(noon).AddYAML(triage.APIServices.Resource, "{metadata: {name: v1beta1.hypershift.openshift.io}}")
			kinds := []triage.Resource{triage.Logs}
			for _, o := range cluster.Objects() {
				if !slices.Contains(kinds, o.Resource) {
					kinds = append(kinds, o.Resource)
				}
			}
			r, state := newRig(t, storetest.New(t), "grace: 0s"), cluster.Source()
			deepPass := func(unread ...triage.Resource) []store.Incident {
				state.Forbidden, r.now = unread, r.now.Add(time.Second)
				r.source.Store(new(triage.Source(state)))
				if _, err := r.Diagnose(t.Context(), "prod-east"); err != nil {
					t.Fatal(err)
				}
				return r.open()
			}
			for _, kind := range kinds {
				before, after := deepPass(), deepPass(kind)
				for _, inc := range before {
					if !slices.ContainsFunc(after, func(still store.Incident) bool { return still.ID == inc.ID }) {
						t.Errorf("with %s unread, this is resolved: %s", kind.Plural, inc.Summary)
					}
				}
			}
		})
	}
}

func TestAnUnreadKindResolvesNothing(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 0s")
	r.pollFor(1, paused)
	r.pollFor(2, scenario.PausedMaster(noon).Unread(triage.Pools.Resource).Source())
	open := storetest.Get(t, r.Store, func(tx *store.Tx) ([]store.Incident, error) { return tx.OpenIncidents("") })
	if len(open) == 0 || !slices.Equal(open[0].PausedPools(), []string{"master"}) {
		t.Errorf("the open incidents are %+v", open)
	}
	r.expectReplies()
}

func TestAnAPIServerMayBeAwayForARebootButNotABadToken(t *testing.T) {
	rebooting := scenario.Healthy(noon).UpdatingNodes(scenario.NextPatch, 50*time.Minute).Rebooting("master-0", time.Minute).Source()
	r := newRig(t, storetest.New(t), "grace: 5m")
	r.pollFor(1, rebooting)
	r.pollFor(30, dark)
	r.expectIncidents()
	r.pollFor(1, dark)
	r.expectIncidents("unreachable")

	r = newRig(t, storetest.New(t), "grace: 5m")
	r.pollFor(1, rebooting)
	r.pollFor(6, expired)
	r.expectIncidents("token expired")
}

func TestRemindersMentionTheRoutesOnCall(t *testing.T) {
	r := newRig(t, storetest.New(t), `
grace: 0s
onCall: [U0ANYONE]
incidents: {remindAfter: 10m, remindEvery: 20m, maxReminders: 2}
routes: [{clusters: env=prod, severities: [blocker], channel: C0PROD, onCall: [S0SRE]}]`)
	for _, reminders := range [][]string{{"@S0SRE"}, {"@S0SRE"}, nil} {
		r.deliver()
		r.pollFor(20, paused)
		r.expectReplies(reminders...)
	}
	r.poll(paused, "dev-1")
	parents := r.expectIncidents("prod-east", "dev-1")
	if parents[0].Channel != "C0PROD" || parents[1].Channel != "C0MAIN" {
		t.Errorf("posted in %s and %s", parents[0].Channel, parents[1].Channel)
	}
}

func TestRemindersDoNotPileUpWhileSlackIsDown(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		r := newRig(t, s, "grace: 0s\nincidents: {remindAfter: 2m, remindEvery: 2m}")
		r.pollFor(8, paused)
		r.expectReplies("Nobody has acknowledged this for 6m")
		r.pollFor(1, healthy)
		r.expectIncidents("resolved")
		r.expectReplies("Resolved")
	})
}

func TestAPlannedPauseIsQuietUntilItsDate(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 0s")
	r.pollFor(1, paused)
	if err := r.PlanPause(t.Context(), "prod-east", "master", r.now.Add(time.Hour), "U1"); err != nil {
		t.Fatal(err)
	}
	r.pollFor(59, paused)
	r.expectIncidents("as planned")
	r.expectReplies("planned")
	if got := r.summary().Verdict; got != triage.Held {
		t.Errorf("the cluster is %s", got)
	}
	r.pollFor(2, paused)
	r.expectIncidents("is stuck")
	r.expectReplies("planned", pausedCause)
}

func TestOneCauseOnManyClustersIsOneMessage(t *testing.T) {
	for text, state := range map[string]triage.Source{"12 clusters: cannot be read": dark, "12 clusters: the same cause": paused} {
		storetest.Each(t, func(t *testing.T, s *store.Store) {
			r := newRig(t, s, "grace: 1m")
			r.poll(state, clusters(12)...)
			r.poll(state, clusters(12)...)
			r.expectIncidents(text)
			r.poll(healthy, clusters(11)...)
			r.expectIncidents("On: edge-11")
			r.poll(healthy, "edge-11")
			parent, reply := "✅ 12 clusters: resolved after", "✅ Resolved after"
			if strings.Contains(text, "cannot be read") {
				parent, reply = "✅ 12 clusters: can be read again after", "✅ Can be read again after"
			}
			r.expectIncidents(parent)
			r.expectReplies(reply)
		})
	}
}

func TestLosingTheNetworkIsOneMessageWhateverTheClustersWereDoing(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 1m")
	all := append(clusters(5), "prod-east")
	r.poll(healthyUpgrade(noon, 30), "prod-east")
	r.poll(dark, all...)
	r.poll(dark, all...)
	r.expectIncidents("5 clusters")
	r.now = r.now.Add(30 * time.Minute)
	r.poll(dark, all...)
	r.expectIncidents("6 clusters")
	r.expectReplies("blocker")
}

func TestALateComerGetsAThreadOfItsOwn(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 1m")
	r.poll(paused, clusters(5)...)
	r.poll(paused, clusters(5)...)
	r.now = r.now.Add(time.Hour)
	r.pollFor(2, paused)
	r.expectIncidents("5 clusters", "prod-east")
}

func TestUnexplainedBlockersShareAThread(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 0s")
	r.pollFor(2, scenario.Healthy(noon).Degraded("dns", "Odd", "something odd", time.Hour).Degraded("marketplace", "Odd", "something else", time.Hour).Source())
	r.expectIncidents("No known cause")
}

func TestADeepFindingIsOpenedAndResolvedOnlyByADeepPass(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 5m")
	present, passes := true, 0
	r.Playbooks = []*triage.Playbook{{ID: "deep", When: triage.DeepOnly, Run: func(*triage.Cluster) []triage.Finding {
		findings := []triage.Finding{{Key: "note", Severity: triage.Note, Summary: "Only a note."}}
		if passes++; present {
			findings = append(findings, triage.Finding{Key: "gate", Severity: triage.Warning, Blocks: triage.MinorUpdates, Summary: "A gate is shut."})
		}
		return findings
	}}}
	r.pollFor(6, healthy)
	r.expectIncidents("A gate is shut")
	present = false
	r.pollFor(30, healthy)
	r.expectIncidents("A gate is shut")
	if next := r.summary().NextUpdate; passes != 2 || len(next) != 1 {
		t.Errorf("%d deep passes ran, and the summary keeps %q", passes, next)
	}
	r.pollFor(31, healthy)
	r.expectIncidents("resolved")
}

func TestAFleetsDeepPassesTakeTurns(t *testing.T) {
	r := newRig(t, storetest.New(t), "")
	for _, want := range []int{deepPassBurst, deepPassBurst + 5} {
		r.poll(healthy, clusters(deepPassBurst+5)...)
		fleet := storetest.Get(t, r.Store, (*store.Tx).Clusters)
		if deep := slices.DeleteFunc(fleet, func(c store.Cluster) bool { return c.DeepAt.IsZero() }); len(deep) != want {
			t.Errorf("%d clusters have had a deep pass, want %d", len(deep), want)
		}
	}
}

func TestAClusterThatLeavesTheFleetIsNotCalledMended(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 0s")
	r.pollFor(1, paused)
	r.removed = "prod-east"
	if err := r.Sweep(t.Context(), 0); err != nil {
		t.Fatal(err)
	}
	r.expectIncidents("no longer watched")
	if left := storetest.Get(t, r.Store, (*store.Tx).Clusters); len(left) != 0 {
		t.Errorf("the fleet still has %+v", left)
	}
}

func TestAnOvertakenPollIsDropped(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 0s")
	r.pollFor(1, healthy)
	r.now = noon.Add(-10 * time.Second)
	r.pollFor(1, dark)
	r.expectIncidents()
}

func TestClustersThatCanBeReadAgainAreNotCalledWell(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 1m")
	r.poll(dark, clusters(5)...)
	r.poll(dark, clusters(5)...)
	r.poll(healthy, clusters(4)...)
	r.poll(paused, "edge-4")
	r.expectIncidents("🟠 5 clusters: can be read again after 3m, but still stuck or degraded: edge-4")
	events := storetest.Get(t, r.Store, func(tx *store.Tx) ([]store.Event, error) { return tx.Events("edge-4", noon, 10) })
	history := view.History(view.Past{Events: events}, r.now).Pages(chat.InMessage)[0].String()
	if !strings.Contains(history, "🔴 Can be read again, but is still stuck") || strings.Contains(history, "✅") {
		t.Errorf("the history is:\n%s", history)
	}
}
