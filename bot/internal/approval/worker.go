package approval

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

const (
	// lookEvery is how soon a click that another replica took is noticed.
	lookEvery  = time.Second
	retryAfter = 3 * time.Second
)

// A worker moves approved offers along, under one lease.
type worker struct {
	*Desk
	lease store.Lease
}

// Run applies and watches what has been approved, until the context ends. Only the holder of the lease may call it.
// Each offer has its own goroutine, so a slow cluster delays no other.
func (d *Desk) Run(ctx context.Context, lease store.Lease) error {
	w := worker{Desk: d, lease: lease}
	var wg sync.WaitGroup
	defer wg.Wait()
	var busy sync.Map
	for {
		offers, err := store.Read(ctx, d.opts.Store, (*store.Tx).OffersUnderWay)
		if err != nil && ctx.Err() == nil {
			d.opts.Log.Error("cannot read the fixes that are under way", "error", err)
		}
		for _, offer := range offers {
			if _, taken := busy.LoadOrStore(offer.ID, true); !taken {
				wg.Go(func() {
					defer busy.Delete(offer.ID)
					w.follow(ctx, offer.ID)
				})
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-d.wake:
		case <-time.After(lookEvery):
		}
	}
}

// follow does whatever an offer's stored state calls for, until it closes.
func (w worker) follow(ctx context.Context, id string) {
	for ctx.Err() == nil {
		offer, err := store.Read(ctx, w.opts.Store, func(tx *store.Tx) (store.Offer, error) { return tx.Offer(id) })
		if err != nil || offer.State == store.OfferClosed {
			return
		}
		pause, err := w.advance(ctx, &offer)
		if errors.Is(err, store.ErrLeaseLost) {
			return
		}
		if err != nil && !errors.Is(err, errMovedOn) && ctx.Err() == nil {
			w.opts.Log.Warn("a fix is held up, and will be tried again", "cluster", offer.Cluster, "fix", offer.Fix.ID, "error", err)
			pause = max(pause, retryAfter)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

func (w worker) advance(ctx context.Context, offer *store.Offer) (pause time.Duration, err error) {
	if reason := triage.Withdrawn(offer.Fix.ID); reason != "" && offer.Outcome == "" {
		if offer.Position.Begun() {
			return 0, w.end(ctx, offer, store.AuditFailed, reason+" Nothing more was written.")
		}
		return 0, w.end(ctx, offer, store.AuditRefused, reason)
	}
	switch offer.State {
	case store.OfferSeconding:
		return lookEvery, w.awaitSecond(ctx, offer)
	case store.OfferApproved:
		err = w.takeTurn(ctx, offer)
		if offer.State == store.OfferApproved {
			pause = lookEvery
		}
		return pause, err
	case store.OfferApplying:
		return 0, w.apply(ctx, offer)
	}
	// A rollout of hours needs no look every second.
	return min(max(time.Since(offer.AppliedAt)/20, lookEvery), 30*time.Second), w.watch(ctx, offer)
}

var errMovedOn = errors.New("a click or an undo has moved the offer on")

// update changes an offer under the lease, if it is still in the same state.
func (w worker) update(ctx context.Context, offer *store.Offer, change func(*store.Tx) error) error {
	return w.opts.Store.Update(ctx, func(tx *store.Tx) error {
		if err := tx.Holds(w.lease); err != nil {
			return err
		}
		stored, err := tx.Offer(offer.ID)
		if err != nil {
			return err
		} else if stored.State != offer.State {
			return errMovedOn
		}
		*offer = stored
		return change(tx)
	})
}

func (w worker) end(ctx context.Context, offer *store.Offer, outcome store.AuditAction, detail string) error {
	defer w.opts.Changed(offer.Cluster)
	return w.update(ctx, offer, func(tx *store.Tx) error { return w.conclude(tx, offer, lastApprover(offer), outcome, detail) })
}

// awaitSecond shows the next approver the server's dry run, and ends a wait that nobody answers.
func (w worker) awaitSecond(ctx context.Context, offer *store.Offer) error {
	if !w.opts.Now().Before(offer.ExpiresAt) {
		return w.end(ctx, offer, store.AuditLapsed, "Nobody gave the further approval in time.")
	}
	if len(offer.Changes) > 0 {
		return nil
	}
	cluster, err := w.watched(offer.Cluster)
	if err != nil {
		return w.end(ctx, offer, store.AuditRefused, err.Error())
	}
	changes, err := w.dryRun(ctx, cluster, &offer.Fix)
	if isRefusal(err) {
		return w.end(ctx, offer, store.AuditRefused, err.Error())
	} else if err != nil {
		return err
	}
	return w.update(ctx, offer, func(tx *store.Tx) error {
		offer.Changes = changes
		if err := w.audit(tx, offer, lastApprover(offer), store.AuditPreviewed, "", changes); err != nil {
			return err
		}
		return w.save(tx, offer)
	})
}

// takeTurn makes an offer the one that is being applied to its cluster. The turn ends with the last write.
func (w worker) takeTurn(ctx context.Context, offer *store.Offer) error {
	return w.update(ctx, offer, func(tx *store.Tx) error {
		live, err := tx.LiveOffers(offer.Cluster, w.opts.Now())
		if err != nil {
			return err
		}
		for _, other := range live {
			if other.State == store.OfferApplying {
				return nil
			}
		}
		offer.State = store.OfferApplying
		return w.save(tx, offer)
	})
}
