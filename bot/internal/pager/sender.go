package pager

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/upgradebot/upgradebot/bot/internal/store"
)

// Pace holds the sender's waits.
type Pace struct {
	// Look is how soon a new event or a new receiver is noticed.
	Look time.Duration
	// Link is the longest that an event waits for its thread to be in Slack.
	Link time.Duration
	// Timeout bounds one post.
	Timeout time.Duration
	// The wait after a failure starts at Retry, and doubles up to MostRetry.
	Retry, MostRetry time.Duration
}

// UsualPace is the running bot's.
var UsualPace = Pace{Look: 500 * time.Millisecond, Link: 30 * time.Second, Timeout: 10 * time.Second, Retry: time.Second, MostRetry: time.Minute}

// Sender delivers events. Only the holder of the lease runs it.
type Sender struct {
	Store *store.Store
	// Receivers gives those of the config that is in force.
	Receivers func() []Receiver
	Pace      Pace
	Log       *slog.Logger
}

// Run delivers until ctx ends or the lease is lost. Each receiver has a goroutine, so none waits for another.
func (s *Sender) Run(ctx context.Context, lease store.Lease) error {
	client := newClient(s.Pace.Timeout)
	defer client.CloseIdleConnections()
	var running sync.Map
	workers, ctx := errgroup.WithContext(ctx)
	for ctx.Err() == nil {
		for _, r := range s.Receivers() {
			if _, started := running.LoadOrStore(r.Name, true); !started {
				w := &worker{Sender: s, name: r.Name, lease: lease, client: client, incidents: map[string]hold{}}
				workers.Go(func() error {
					defer running.Delete(r.Name)
					return w.run(ctx)
				})
			}
		}
		sleep(ctx, s.Pace.Look)
	}
	return workers.Wait()
}

// A worker empties one receiver's queue.
type worker struct {
	*Sender
	name   string
	lease  store.Lease
	client *http.Client
	// outage holds all of the receiver's events, and incidents those of one incident each.
	outage    hold
	incidents map[string]hold
}

// A hold is the wait after a failure.
type hold struct {
	reason string
	wait   time.Duration
	until  time.Time
}

func (p Pace) longer(h hold, reason string) hold {
	wait := min(max(2*h.wait, p.Retry), p.MostRetry)
	return hold{reason, wait, time.Now().Add(wait)}
}

// run ends when the receiver leaves the config. Its events stay, in case it comes back.
func (w *worker) run(ctx context.Context) error {
	for ctx.Err() == nil {
		receivers := w.Receivers()
		i := slices.IndexFunc(receivers, func(r Receiver) bool { return r.Name == w.name })
		if i < 0 {
			return nil
		}
		tried, err := w.sendNext(ctx, receivers[i])
		switch {
		case errors.Is(err, store.ErrLeaseLost):
			return err
		case err != nil && ctx.Err() == nil:
			w.Log.Error("cannot use a receiver's queue", "receiver", w.name, "error", err)
			w.outage = w.Pace.longer(w.outage, "")
		case !tried:
			sleep(ctx, w.Pace.Look)
		}
		sleep(ctx, time.Until(w.outage.until))
	}
	return nil
}

// sendNext tries one event, if any is ready.
func (w *worker) sendNext(ctx context.Context, r Receiver) (tried bool, err error) {
	ready, err := store.Read(ctx, w.Store, func(tx *store.Tx) ([]store.Delivery, error) {
		next, err := tx.NextDeliveries(w.name)
		if next = slices.DeleteFunc(next, w.mustWait); err != nil || len(next) == 0 {
			return nil, err
		}
		return next, tx.Holds(w.lease)
	})
	if err != nil || len(ready) == 0 {
		return false, err
	}
	// Those that have failed go last and take turns, so one that the receiver chokes on cannot block the rest.
	d := slices.MinFunc(ready, func(a, b store.Delivery) int {
		return w.incidents[a.Incident].until.Compare(w.incidents[b.Incident].until)
	})
	if failed := r.post(ctx, w.client, d); failed != nil {
		if ctx.Err() == nil {
			w.holdAfter(d, *failed)
		}
		return true, nil
	}
	if w.outage.reason != "" {
		w.Log.Info("a receiver takes events again", "receiver", w.name)
	}
	w.outage = hold{}
	delete(w.incidents, d.Incident)
	return true, w.Store.Update(ctx, func(tx *store.Tx) error { return tx.FinishDelivery(w.name, d.ID) })
}

func (w *worker) mustWait(d store.Delivery) bool {
	return time.Now().Before(w.incidents[d.Incident].until) || !d.Posted && time.Since(d.QueuedAt) < w.Pace.Link
}

func (w *worker) holdAfter(d store.Delivery, f failure) {
	before := w.incidents[d.Incident]
	w.incidents[d.Incident] = w.Pace.longer(before, f.reason)
	if !f.ofEvent {
		w.outage = w.Pace.longer(w.outage, f.reason)
		w.Log.Warn("cannot deliver to a receiver; will try again", "receiver", w.name, "error", f.reason)
	} else if f.reason != before.reason {
		w.Log.Error("a receiver refuses an event; holding that incident's events until it takes it",
			"receiver", w.name, "cluster", d.Cluster, "event", d.ID, "error", f.reason)
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
