package command

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
	"github.com/upgradebot/upgradebot/triage"
)

func (d *desk) notes() []store.Event {
	return storetest.Get(d.t, d.store, func(tx *store.Tx) ([]store.Event, error) { return tx.Notes("", time.Time{}) })
}

func postThread(tx *store.Tx, key, channel string) error {
	return errors.Join(tx.Enqueue(store.Outgoing{Key: key, Channel: channel, Message: chat.Say("parent")}), tx.MarkSent(key, 1))
}

func openIncident(id, cluster string, severity triage.Severity, age time.Duration) store.Incident {
	at := time.Now().Add(-age)
	return store.Incident{ID: id, Cluster: cluster, Thread: id, FirstSeen: at, OpenedAt: at, Cause: store.Cause{Severity: severity, Summary: "Cause " + id + "."}}
}

func TestANoteIsKeptAsTypedAndPingsNobody(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		d := newDesk(t, s, "", smallFleet...)
		storetest.Update(t, s, func(tx *store.Tx) error {
			return errors.Join(postThread(tx, "older", labslack.Channel), tx.SaveIncident(openIncident("older", "prod-east", triage.Warning, 9*time.Hour)))
		})
		text := `Don't "Resume", <!channel> @here: a = b. ` + strings.Repeat("Zoë knows why. ", 30) + "The End."
		shows(t, d.ask(labslack.SecondChannel, "note Prod-East "+strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace(text)), "Noted", "the thread", "!credential", "![Share]")

		waiting := d.waiting()
		if len(waiting) != 1 || waiting[0].Parent != "prod-east" {
			t.Fatalf("the outbox holds %v, want one reply in the blocker's thread", waiting)
		}
		reply := storetest.Get(t, s, func(tx *store.Tx) (store.Queued, error) { return tx.Message(waiting[0].Key) })
		if _, err := d.handler.Slack.(chat.Poster).Post(t.Context(), chat.Post{Channel: labslack.Channel, Message: reply.Message}); err != nil {
			t.Fatal(err)
		}
		for _, m := range []labslack.Message{d.Messages(labslack.Channel)[0], d.ask(labslack.Channel, "history prod-east"), d.ask(labslack.Channel, "handover")} {
			if shows(t, m, "Note by member: "+text); len(m.Mentions) > 0 {
				t.Errorf("a note pings %q", m.Mentions)
			}
		}
		shows(t, d.ask(labslack.Channel, "report prod-east"), "Note by member: ", "The End.")
	})
}

func TestWhatIsNotNoted(t *testing.T) {
	d := newDesk(t, storetest.New(t), "visibility: [{channels: ["+labslack.SecondChannel+"], clusters: [env=dev]}]", smallFleet...)
	shows(t, d.ask(labslack.Channel, "note dev "+strings.Repeat("é", 1001)), "1001 characters", "limit is 1000", "not saved")
	shows(t, d.ask(labslack.SecondChannel, "note prod-east hello"), "There is no cluster named")
	shows(t, d.Ask(t, labslack.Guest, labslack.Channel, "/upgrade note dev hello"), "Only full members")
	if notes := d.notes(); len(notes) > 0 {
		t.Fatalf("these were saved: %v", notes)
	}
	shows(t, d.ask(labslack.Channel, "note dev "+strings.Repeat("é", 1000)), "Noted", "no open thread")
	shows(t, d.ask(labslack.Channel, "note dev try https://ann:hunter2@proxy.example.com"), "credential is hidden")
	if notes := d.notes(); len(notes) != 2 || strings.Contains(notes[1].Summary, "hunter2") || len(d.waiting()) > 0 {
		t.Errorf("got the notes %v and the posts %v", notes, d.waiting())
	}
}

func TestANotePassesOverAThreadWhoseChannelMayNotSeeTheCluster(t *testing.T) {
	d := newDesk(t, storetest.New(t), "visibility: [{channels: ["+labslack.SecondChannel+"], clusters: [env=dev]}]", smallFleet...)
	storetest.Update(t, d.store, func(tx *store.Tx) error {
		return errors.Join(postThread(tx, "hidden", labslack.SecondChannel), tx.SaveIncident(openIncident("hidden", "prod-west", triage.Blocker, time.Hour)),
			postThread(tx, "upgrade", labslack.Channel), tx.SaveUpgrade(store.Upgrade{ID: "u", Cluster: "prod-west", Thread: "upgrade"}))
	})
	d.ask(labslack.Channel, "note prod-west hello")
	if waiting := d.waiting(); len(waiting) != 1 || waiting[0].Parent != "upgrade" {
		t.Errorf("the outbox holds %v, want one reply to the upgrade", waiting)
	}
}

func TestHandover(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		d := newDesk(t, s, "visibility: [{channels: ["+labslack.SecondChannel+"], clusters: [env=dev]}]", smallFleet...)
		now := time.Now()
		storetest.Update(t, s, func(tx *store.Tx) error {
			group, snoozed := openIncident("group", "", triage.Blocker, 3*time.Hour), openIncident("snoozed", "prod-west", triage.Warning, 50*time.Hour)
			group.TakenBy, snoozed.SnoozedBy, snoozed.SnoozedUntil = labslack.Approver, labslack.SecondApprover, now.Add(time.Hour)
			member := func(cluster string) error {
				inc := group
				inc.ID, inc.Cluster, inc.Group, inc.TakenBy = "member/"+cluster, cluster, group.ID, ""
				return tx.SaveIncident(inc)
			}
			note := func(cluster string, age time.Duration, text string) error {
				return tx.AddNote(store.Event{Cluster: cluster, At: now.Add(-age), Summary: text, UserName: "ann"})
			}
			pause := func(pool, manager string) triage.Finding {
				return triage.Finding{Evidence: []triage.Evidence{{Object: triage.Pools.Ref("", pool), Field: "spec.paused", Value: "true", Manager: manager}}}
			}
			return errors.Join(
				tx.SaveIncident(group), member("dev"), member("prod-west"), tx.SaveIncident(snoozed),
				note("prod-west", 60*time.Hour, "before its incident"), note("prod-west", 40*time.Hour, "during its incident"),
				note("dev", 25*time.Hour, "stale"), note("dev", 23*time.Hour, "fresh"),
				tx.SaveCluster(store.Cluster{Name: "held", Verdict: triage.Held, PolledAt: now, PausedPools: []string{"gpu", "infra"}},
					&triage.Diagnosis{Findings: []triage.Finding{pause("gpu", triage.FieldManager), pause("infra", "kubectl")}}),
				saveCluster(tx, store.Cluster{Name: "just-now", Verdict: triage.Degraded, Headline: "In its grace period."}),
				tx.PlanPause(store.PlannedPause{Cluster: "prod-west", Pool: "edge", Until: now.Add(day), By: labslack.Member}),
				tx.SaveUpgrade(store.Upgrade{ID: "u", Cluster: "prod-east", From: "4.16.9", To: "4.17.1", Percent: 40, StartedAt: now}))
		})

		all := d.ask(labslack.Channel, "handover")
		inOrder := []string{
			"dev", "prod-west for 3h · taken by @" + labslack.Approver, "Cause group.", "prod-east for 1h · nobody has it",
			"snoozed until", "by @" + labslack.SecondApprover, "Cause snoozed.", "no thread yet", "In its grace period.",
			"Paused by upgradebot", "held gpu pool", "ann: fresh", "ann: during its incident", "prod-west edge pool, until", "4.17.1, 40% done", "[Share]",
		}
		shows(t, all, append(inOrder, "!stale", "!before its incident", "!infra", "!Nothing is open")...)
		if !slices.IsSortedFunc(inOrder, func(a, b string) int { return strings.Index(all.Text, a) - strings.Index(all.Text, b) }) || len(all.Links) != 1 {
			t.Errorf("want %q in that order, and one link:\n%s", inOrder, all.Text)
		}
		shows(t, d.ask(labslack.SecondChannel, "handover"), "dev for 3h · taken by", "fresh", "!prod", "!gpu", "!during", "!just-now")
		shows(t, d.ask(labslack.Channel, "handover prod-e*"), "prod-east", "!prod-west", "!fresh")
		shows(t, d.ask(labslack.Channel, "handover api.example.com"), "Nothing is open.", "There are no notes")
		shows(t, d.ask(labslack.SecondChannel, "status"), "taken by @"+labslack.Approver)
		d.press(all, "Share")
		d.Wait(t, "the handover is shared", func() bool { return len(d.waiting()) == 1 })
	})
}
