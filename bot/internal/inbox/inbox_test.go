package inbox

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
)

// recorder notes the clicks that are carried out, and the private answers.
type recorder struct {
	chat.Handler
	chat.Responder
	clicks, answers []string
}

func (r *recorder) Click(_ context.Context, c chat.Click) { r.clicks = append(r.clicks, c.Value) }

func (r *recorder) Respond(_ context.Context, _ chat.Origin, m chat.Message) error {
	r.answers = append(r.answers, m.String())
	return nil
}

func TestOnlyTheUnfinishedRecentClicksOfADeadReplicaAreCarriedOutAndOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		got := &recorder{}
		inbox := func(replica string) *Inbox {
			goodFor := func(chat.Click) time.Duration { return time.Hour }
			return &Inbox{Handler: got, Store: s, Replica: replica, GoodFor: goodFor, Slack: got, Log: slog.New(slog.DiscardHandler)}
		}
		keep := func(replica, id string, age time.Duration) bool {
			isNew, err := inbox(replica).Keep(t.Context(), chat.Click{ID: id, Value: id, At: time.Now().Add(-age)})
			if err != nil {
				t.Fatal(err)
			}
			return isNew
		}
		storetest.Get(t, s, func(tx *store.Tx) ([]string, error) { return tx.Heartbeat("alive", time.Hour) })
		keep("alive", "in hand", 0)
		keep("dead", "second", time.Second)
		keep("dead", "first", time.Minute)
		keep("dead", "stale", 3*time.Hour)
		keep("dead", "applied", 0)
		finish := func(tx *store.Tx) error { return tx.FinishClick("applied") }
		storetest.Update(t, s, finish)
		if err := s.Update(t.Context(), finish); !errors.Is(err, store.ErrClickFinished) {
			t.Errorf("a second effect gives %v", err)
		}
		if keep("alive", "applied", 0) {
			t.Error("a click that Slack repeats to another replica is new")
		}

		for _, replica := range []string{"next", "next", "later"} {
			if err := inbox(replica).Recover(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
		if !slices.Equal(got.clicks, []string{"first", "second"}) {
			t.Errorf("carried out %q", got.clicks)
		}
		if len(got.answers) != 1 || !strings.Contains(got.answers[0], "3h ago") {
			t.Errorf("answered %q", got.answers)
		}
	})
}
