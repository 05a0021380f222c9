package digest

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/fleetcheck"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
	"github.com/upgradebot/upgradebot/triage"
)

const (
	day        = 24 * time.Hour
	everyNine  = `digests: [{schedule: "0 9 * * *", timeZone: Europe/Berlin}]`
	baseConfig = "slack: {channel: C0MAIN}\nclusters: [{name: a, kubeconfig: a}]\n"
)

// nine is 09:00 in Berlin.
var nine = time.Date(2026, 6, 12, 7, 0, 0, 0, time.UTC)

type bench struct {
	t      *testing.T
	store  *store.Store
	config *config.Config
	lease  store.Lease
	checks *fleetcheck.Checker
}

func newBench(t *testing.T, s *store.Store, yaml string) *bench {
	b := &bench{t: t, store: s}
	b.configure(yaml)
	b.lease = storetest.Get(t, s, func(tx *store.Tx) (store.Lease, error) { return tx.AcquireLease("one", time.Hour) })
	b.sent(nine.Add(-time.Hour))
	return b
}

func (b *bench) configure(yaml string) {
	var err error
	if b.config, err = config.Parse([]byte(baseConfig+yaml), "config.yaml"); err != nil {
		b.t.Fatal(err)
	}
}

// tick uses a new Sender each time, as after a restart.
func (b *bench) tick(now time.Time) error {
	s := &Sender{Store: b.store, Config: b.Config, Checks: b.checks, Now: func() time.Time { return now }, Log: slog.Default()}
	return s.sendDue(b.t.Context(), b.lease)
}

// sent ticks on several replicas at once, and empties the outbox.
func (b *bench) sent(now time.Time) []store.Queued {
	b.t.Helper()
	var replicas sync.WaitGroup
	for range 3 {
		replicas.Go(func() {
			if err := b.tick(now); err != nil {
				b.t.Error(err)
			}
		})
	}
	replicas.Wait()
	return storetest.Get(b.t, b.store, func(tx *store.Tx) (messages []store.Queued, err error) {
		waiting, err := tx.Due()
		for _, due := range waiting {
			m, readErr := tx.Message(due.Key)
			messages, err = append(messages, m), errors.Join(err, readErr, tx.MarkSent(m.Key, m.Version))
		}
		return messages, err
	})
}

func (b *bench) one(now time.Time) string {
	b.t.Helper()
	sent := b.sent(now)
	if len(sent) != 1 {
		b.t.Fatalf("at %v, %d messages were sent, want 1", now, len(sent))
	}
	return sent[0].Message.String()
}

func (b *bench) none(now time.Time) {
	b.t.Helper()
	if sent := b.sent(now); len(sent) > 0 {
		b.t.Fatalf("at %v, this was sent:\n%s", now, sent[0].Message)
	}
}

func (b *bench) save(clusters ...store.Cluster) {
	storetest.Update(b.t, b.store, func(tx *store.Tx) (err error) {
		for _, c := range clusters {
			c.Since, c.PolledAt = nine.Add(-time.Hour), nine
			err = errors.Join(err, tx.SaveCluster(c, &triage.Diagnosis{}))
		}
		return err
	})
}

func (b *bench) happen(e store.Event) {
	storetest.Update(b.t, b.store, func(tx *store.Tx) error { return tx.AddEvent(e) })
}

func mustHold(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func TestSentOnceAcrossRestartsReplicasAndClockChanges(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		b := newBench(t, s, everyNine)
		b.none(nine.Add(-time.Second))
		if text := b.one(nine); strings.Contains(text, "late") {
			t.Errorf("a punctual digest says that it is late:\n%s", text)
		}
		b.none(nine.Add(time.Second))

		// The clock is set back, and passes nine again.
		b.none(nine.Add(-2 * time.Hour))
		b.none(nine)

		// Down for three of its turns.
		mustHold(t, b.one(nine.Add(3*day+time.Hour)), "Sent late: it was due 13 Jun 2026 07:00 UTC")
		b.none(nine.Add(3*day + 2*time.Hour))

		// A clock that is a year fast, and is then put right, does not silence it for a year.
		b.one(nine.Add(365 * day))
		b.none(nine.Add(3*day + 3*time.Hour))
		b.one(nine.Add(4 * day))
	})
}

func TestOnlyTheLeaseHolderSends(t *testing.T) {
	b := newBench(t, storetest.New(t), everyNine)
	b.lease.Epoch--
	if err := b.tick(nine); !errors.Is(err, store.ErrLeaseLost) {
		t.Fatalf("got %v, want the lease to be lost", err)
	}
	b.lease.Epoch++
	b.one(nine)
}

func TestADigestThatReturnsToTheConfigStartsAfresh(t *testing.T) {
	b := newBench(t, storetest.New(t), everyNine)
	b.configure("")
	b.none(nine)
	b.configure(everyNine)
	b.none(nine.Add(2*day + time.Hour))
	b.one(nine.Add(3 * day))
}

func TestContents(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		b := newBench(t, s, everyNine)
		b.save(
			store.Cluster{Name: "jammed", Verdict: triage.Stuck, Version: "4.9.1", Target: "4.10.2", Headline: "A budget blocks a drain."},
			store.Cluster{Name: "moving", Verdict: triage.Progressing, Version: "4.9.1", Target: "4.10.2", Percent: 40},
			store.Cluster{Name: "done", Verdict: triage.Healthy, Version: "4.10.2", PausedPools: []string{"gpu"}, NextUpdate: []string{"A gate needs acknowledging."}},
		)
		storetest.Update(t, s, func(tx *store.Tx) error {
			return errors.Join(
				tx.Enqueue(store.Outgoing{Key: "t1", Channel: "C0MAIN", Message: chat.Say("parent")}),
				tx.MarkPosted("t1", "1.1", "https://slack.example.com/t1"), tx.MarkSent("t1", 1),
				tx.SaveIncident(store.Incident{ID: "i", Cluster: "jammed", Thread: "t1", FirstSeen: nine, OpenedAt: nine}),
				tx.PlanPause(store.PlannedPause{Cluster: "done", Pool: "gpu", Until: nine.Add(5 * day)}),
				tx.AddEvent(store.Event{Cluster: "done", At: nine, Kind: store.EventUpgradeCompleted, Summary: "4.9.1 → 4.10.2"}))
		})
		mustHold(t, b.one(nine), "3 clusters", "jammed 4.9.1 → 4.10.2", "A budget blocks a drain. (thread)", "moving 4.9.1 → 4.10.2 · 40%",
			"Finished\n• done 4.9.1 → 4.10.2", "• 4.10.2 on 1 cluster: done\n• 4.9.1 on 2 clusters", "done gpu, planned until 17 Jun",
			"Will block the next update\n• done\nA gate needs acknowledging.")

		// A poll that began before that digest, and committed after it, is in the next one.
		b.happen(store.Event{Cluster: "jammed", At: nine.Add(-time.Second), Kind: store.EventResolved, Summary: "the budget", Thread: "t1"})
		text := b.one(nine.Add(day))
		mustHold(t, text, "What changed\n• jammed ✅ Resolved: the budget (thread)")
		if strings.Contains(text, "Finished") {
			t.Errorf("an upgrade finishes twice:\n%s", text)
		}
		mustHold(t, b.one(nine.Add(2*day)), "Nothing has changed.")
	})
}

func TestEachDigestKeepsToItsSelectorAndItsChannel(t *testing.T) {
	b := newBench(t, storetest.New(t), `
visibility: [{channels: [C0TEAM], clusters: [team=a]}]
digests:
  - {name: production, schedule: "0 7 * * *", clusters: [prod-*]}
  - {channel: C0TEAM, schedule: "0 7 * * *"}`)
	b.save(store.Cluster{Name: "prod-1", Verdict: triage.Stuck}, store.Cluster{Name: "dev-1", Verdict: triage.Stuck, Labels: map[string]string{"team": "a"}})
	b.happen(store.Event{Cluster: "prod-1", Kind: store.EventOpened})
	b.happen(store.Event{Cluster: "dev-1", Kind: store.EventOpened})

	texts := map[string]string{}
	for _, m := range b.sent(nine) {
		texts[m.Channel] += m.Message.String()
	}
	mustHold(t, texts["C0MAIN"], "(production)", "prod-1")
	mustHold(t, texts["C0TEAM"], "dev-1")
	if strings.Contains(texts["C0MAIN"], "dev-1") || strings.Contains(texts["C0TEAM"], "prod-1") {
		t.Errorf("a digest shows too much: %q", texts)
	}
}

func TestALargeFleetIsPagedOrAttached(t *testing.T) {
	for size, note := range map[int]string{70: "Continued in the thread.", 1000: "attached in the thread."} {
		b := newBench(t, storetest.New(t), everyNine)
		clusters := make([]store.Cluster, size)
		for i := range clusters {
			clusters[i] = store.Cluster{Name: fmt.Sprintf("edge-%04d", i), Verdict: triage.Stuck, Headline: "A node is not ready."}
		}
		b.save(clusters...)

		sent := b.sent(nine)
		whole := sent[0].Message.String()
		mustHold(t, whole, fmt.Sprint(size, " stuck"), note)
		for _, m := range sent {
			if m.Key != sent[0].Key && m.Parent != sent[0].Key || !m.Message.Fits() {
				t.Errorf("message %s is outside the thread, or too long", m.Key)
			}
			if whole += m.Message.String(); m.File != nil {
				whole += string(m.File.Content)
			}
		}
		for _, c := range clusters {
			if !strings.Contains(whole, c.Name) {
				t.Fatalf("%s is missing from a digest of %d", c.Name, size)
			}
		}
	}
}
