package approval

import (
	"context"
	"errors"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/triage/remedy"
)

const (
	// putBackTime is how long a change is watched although it has worked. Flux syncs every 10 minutes by default.
	putBackTime = 15 * time.Minute
	// blindTime is how long past its last goal a fix is watched on a cluster that does not answer.
	blindTime = 30 * time.Minute
)

// beginWatch ends an offer's turn, and offers its undo.
func (w worker) beginWatch(ctx context.Context, cluster Cluster, offer *store.Offer) error {
	defer w.opts.Changed(offer.Cluster)
	var tooLate string
	if describe.Halts(&offer.Fix, offer.Undoes != "") {
		if diagnosis, err := cluster.Diagnose(ctx); err == nil {
			tooLate = remedy.StillRebooting(diagnosis, &offer.Fix)
		}
	}
	return w.update(ctx, offer, func(tx *store.Tx) error {
		offer.State, offer.AppliedAt, offer.Detail = store.OfferWatching, time.Now(), ""
		if tooLate != "" {
			offer.Notes = append(offer.Notes, tooLate)
		}
		if err := errors.Join(w.offerUndo(tx, offer), w.markUndone(tx, offer)); err != nil {
			return err
		}
		return w.save(tx, offer)
	})
}

func (w worker) offerUndo(tx *store.Tx, offer *store.Offer) error {
	if offer.Fix.Undo == nil {
		return nil
	}
	offer.UndoneBy = store.NewID()
	return tx.SaveOffer(&store.Offer{
		ID: offer.UndoneBy, Undoes: offer.ID, Cluster: offer.Cluster, Finding: offer.Finding, Fix: *offer.Fix.Undo, State: store.OfferOpen,
		Thread: offer.Thread, Channel: offer.Channel, ExpiresAt: w.opts.Now().Add(w.opts.Config().Fixes.OfferExpiry),
	})
}

func (w worker) markUndone(tx *store.Tx, undo *store.Offer) error {
	if undo.Undoes == "" {
		return nil
	}
	original, err := tx.Offer(undo.Undoes)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	return w.conclude(tx, &original, lastApprover(undo), store.AuditUndone, "Undone by "+named(lastApprover(undo))+".")
}

// watch looks once at what has become of an applied fix.
func (w worker) watch(ctx context.Context, offer *store.Offer) error {
	elapsed := time.Since(offer.AppliedAt)
	if offer.Outcome == store.AuditWorked && elapsed > putBackTime {
		return w.update(ctx, offer, func(tx *store.Tx) error {
			offer.State = store.OfferClosed
			return tx.SaveOffer(offer)
		})
	}
	var outcome remedy.Outcome
	_, server, err := w.reach(offer)
	if err == nil {
		outcome, err = server.Observe(ctx, &offer.Fix, elapsed)
	}
	goals := offer.Fix.Success.Goals
	switch {
	case ctx.Err() != nil || offer.Outcome == store.AuditWorked && outcome.Result != remedy.PutBack:
		return err
	case err != nil && elapsed > goals[len(goals)-1].Within+blindTime:
		return w.end(ctx, offer, store.AuditFailed, "The change was written, but what became of it cannot be seen: "+cause(err))
	case err != nil:
		return errors.Join(err, w.report(ctx, offer, "The cluster cannot be read just now."))
	case outcome.Result == remedy.Pending:
		return w.report(ctx, offer, outcome.Detail)
	}
	if undoing, err := w.beingUndone(ctx, offer); undoing || err != nil {
		return err
	}
	return w.end(ctx, offer, store.AuditAction(outcome.Result), outcome.Detail)
}

func (w worker) report(ctx context.Context, offer *store.Offer, progress string) error {
	if progress == offer.Detail {
		return nil
	}
	return w.update(ctx, offer, func(tx *store.Tx) error {
		offer.Detail = progress
		return w.save(tx, offer)
	})
}

// beingUndone keeps our own undo from being reported as somebody putting the change back.
func (w worker) beingUndone(ctx context.Context, offer *store.Offer) (bool, error) {
	undo, err := store.Read(ctx, w.opts.Store, func(tx *store.Tx) (store.Offer, error) { return tx.Offer(offer.UndoneBy) })
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	return undo.State == store.OfferApplying, err
}
