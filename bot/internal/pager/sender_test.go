package pager

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
)

var quick = Pace{Look: time.Millisecond, Timeout: time.Hour, Retry: time.Millisecond, MostRetry: 10 * time.Millisecond}

// hook is a webhook that keeps the events that it took, as "ID LINK".
type hook struct {
	Receiver
	mu   sync.Mutex
	took []string
}

func newHook(t *testing.T, status func(webhookEvent) int) *hook {
	h := &hook{}
	h.Receiver = Receiver{Name: "hook", encode: forWebhook(""), url: serve(t, func(w http.ResponseWriter, r *http.Request) {
		var event webhookEvent
		if err := json.NewDecoder(r.Body).Decode(&event); err != nil {
			return // the sender stopped
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		answer := status(event)
		if w.WriteHeader(answer); answer == http.StatusOK {
			h.took = append(h.took, strings.TrimSpace(event.ID+" "+event.Link))
		}
	})}
	return h
}

func takesAll(webhookEvent) int { return http.StatusOK }

func (h *hook) await(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	_ = wait.PollUntilContextTimeout(t.Context(), time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		h.mu.Lock()
		defer h.mu.Unlock()
		got = slices.Clone(h.took)
		return len(got) >= len(want), nil
	})
	if !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
}

// queue takes an event's first letter for its incident and its thread.
func queue(t *testing.T, s *store.Store, receiver string, events ...string) {
	for _, id := range events {
		storetest.Update(t, s, func(tx *store.Tx) error {
			return tx.AddDelivery(receiver, store.Page{ID: id, Incident: id[:1]}, id[:1])
		})
	}
}

func newSender(s *store.Store, pace Pace, receivers ...Receiver) *Sender {
	return &Sender{Store: s, Receivers: func() []Receiver { return receivers }, Pace: pace, Log: slog.New(slog.DiscardHandler)}
}

func start(t *testing.T, sender *Sender) {
	lease := storetest.Get(t, sender.Store, func(tx *store.Tx) (store.Lease, error) { return tx.AcquireLease("me", time.Hour) })
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		if err := sender.Run(t.Context(), lease); err != nil {
			t.Error(err)
		}
	})
}

func TestAnEventThatIsNotTakenHoldsOnlyItsIncident(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		var stage atomic.Int32
		h := newHook(t, func(e webhookEvent) int {
			switch {
			case e.ID == "a1" && stage.Load() < 1:
				return http.StatusBadRequest
			case e.ID == "b1" && stage.Load() < 2:
				return http.StatusInternalServerError
			}
			return http.StatusOK
		})
		queue(t, s, "hook", "a1", "b1", "a2", "b2", "c1", "c2")
		start(t, newSender(s, quick, h.Receiver))
		h.await(t, "c1", "c2")
		stage.Store(1)
		h.await(t, "c1", "c2", "a1", "a2")
		stage.Store(2)
		h.await(t, "c1", "c2", "a1", "a2", "b1", "b2")
	})
}

func TestARefusalDoesNotMakeTheReceiverWait(t *testing.T) {
	s, slow := storetest.New(t), quick
	slow.Retry, slow.MostRetry = time.Hour, time.Hour
	h := newHook(t, func(e webhookEvent) int {
		return map[string]int{"a": http.StatusBadRequest, "b": http.StatusOK}[e.Incident]
	})
	queue(t, s, "hook", "a1", "b1")
	start(t, newSender(s, slow, h.Receiver))
	h.await(t, "b1")
}

func TestAHungReceiverDelaysNoOther(t *testing.T) {
	s, h := storetest.New(t), newHook(t, takesAll)
	queue(t, s, "hung", "a1")
	queue(t, s, "hook", "a1", "a2")
	start(t, newSender(s, quick, Receiver{Name: "hung", url: serve(t, hang), encode: forWebhook("")}, h.Receiver))
	h.await(t, "a1", "a2")
}

func TestAnEventWaitsForItsThreadAndNotForALinkThatSlackWithheld(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		post := func(key, link string) {
			storetest.Update(t, s, func(tx *store.Tx) error {
				return errors.Join(tx.Enqueue(store.Outgoing{Key: key, Channel: "C1", Message: chat.Say("stuck")}), tx.MarkPosted(key, "1.1", link))
			})
		}
		h, patient := newHook(t, takesAll), quick
		patient.Link = time.Hour
		queue(t, s, "hook", "a1", "b1")
		post("b", "")
		start(t, newSender(s, patient, h.Receiver))
		h.await(t, "b1")
		post("a", threadLink)
		h.await(t, "b1", "a1 "+threadLink)
	})
}

func TestAnEventGoesWithoutALinkWhileSlackIsDown(t *testing.T) {
	s, h, brief := storetest.New(t), newHook(t, takesAll), quick
	brief.Link = 50 * time.Millisecond
	queue(t, s, "hook", "a1")
	start(t, newSender(s, brief, h.Receiver))
	h.await(t, "a1")
}

func TestAFormerLeaderSendsNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		h := newHook(t, takesAll)
		queue(t, s, "hook", "a1")
		if err := newSender(s, quick, h.Receiver).Run(t.Context(), store.Lease{Holder: "former"}); !errors.Is(err, store.ErrLeaseLost) {
			t.Errorf("got %v", err)
		}
		h.await(t)
	})
}

func TestTheWaitDoublesUpToAMinute(t *testing.T) {
	var h hold
	for _, seconds := range []time.Duration{1, 2, 4, 8, 16, 32, 60, 60} {
		if h = UsualPace.longer(h, "down"); h.wait != seconds*time.Second {
			t.Fatalf("got %s, want %d seconds", h.wait, seconds)
		}
	}
}

func TestOnlyOldEventsArePruned(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		queue(t, s, "hook", "a1")
		for _, c := range []struct {
			before time.Duration
			left   int
		}{{-time.Hour, 1}, {time.Hour, 0}} {
			storetest.Update(t, s, func(tx *store.Tx) error { return tx.PruneDeliveries(time.Now().Add(c.before)) })
			if got := storetest.Get(t, s, func(tx *store.Tx) (store.Backlog, error) { return tx.ReceiverBacklog("hook") }); got.Depth != c.left {
				t.Errorf("got %+v, want %d left", got, c.left)
			}
		}
	})
}
