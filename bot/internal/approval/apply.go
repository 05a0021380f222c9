package approval

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/remedy"
)

// apply takes an offer down the road, and closes it unless that can be tried again.
func (w worker) apply(ctx context.Context, offer *store.Offer) error {
	var approvers []string
	for _, who := range offer.Approvers {
		approvers = append(approvers, identified(who))
	}
	job := &remedy.Job{
		ID: offer.ID, Fix: offer.Fix, Approver: strings.Join(approvers, " and ") + " in Slack", ApprovedAt: offer.ApprovedAt,
		Lapse: w.opts.Config().Fixes.LapseAfter, Position: offer.Position, Keeper: keeper{w, offer},
	}
	cluster, server, err := w.reach(offer)
	if err == nil {
		err = server.Apply(ctx, job)
	}
	var refusal *remedy.Refusal
	switch {
	case err == nil:
		return w.beginWatch(ctx, cluster, offer)
	case errors.As(err, &refusal):
		return w.end(ctx, offer, stopped(job, refusal), refusal.Reason)
	case ctx.Err() != nil || errors.Is(err, store.ErrLeaseLost):
		return err
	case remedy.Lifts(&job.Fix) && job.Position.Begun() && !job.Expired():
		return errors.Join(err, w.report(ctx, offer, "Held up, and trying again: "+cause(err)))
	case remedy.Lifts(&job.Fix) && job.Position.Begun():
		return w.end(ctx, offer, store.AuditFailed, "The bot looks each minute for a rule that is still out, and puts it back. The last try ended with: "+cause(err))
	case !job.Expired():
		return errors.Join(err, w.report(ctx, offer, "Held up, and trying again until the approval lapses: "+cause(err)))
	case job.Position.InDoubt():
		return w.end(ctx, offer, store.AuditFailed, "Whether the last write arrived cannot be told, so look at the cluster: "+cause(err))
	}
	return w.end(ctx, offer, stopped(job, &remedy.Refusal{Lapsed: true}), "The approval lapsed before it could be applied: "+cause(err))
}

func (w worker) reach(offer *store.Offer) (Cluster, *remedy.Cluster, error) {
	cluster, err := w.watched(offer.Cluster)
	if err != nil {
		return cluster, nil, err
	}
	server, err := connect(cluster)
	return cluster, server, err
}

// stopped names the end of a job that was refused. Only a failure can have left a change behind: a lift
// that did not work has put its rule back.
func stopped(job *remedy.Job, refusal *remedy.Refusal) store.AuditAction {
	switch at := job.Position; {
	case remedy.Lifts(&job.Fix) && at.Step == len(job.Fix.Steps):
		return store.AuditDidNotWork
	case at.Step > 0, at.InDoubt() && !refusal.Lapsed:
		return store.AuditFailed
	case refusal.Lapsed:
		return store.AuditLapsed
	}
	return store.AuditRefused
}

func cause(err error) string { return triage.Clip(triage.Mask(err.Error()), 500) + "." }

// keeper is the bot's side of the road: its policy, its diagnosis and its store.
type keeper struct {
	worker
	offer *store.Offer
}

// Allow asks again all that was asked at the click. The lease comes last, to be as fresh as can be.
func (k keeper) Allow(ctx context.Context) error {
	cluster, err := k.watched(k.offer.Cluster)
	if err != nil {
		return err
	}
	// A fix that is half applied is finished whoever has left the group, or whichever window has closed, meanwhile.
	begun := k.offer.Position.Step > 0
	if !begun {
		if err := k.stillApproved(ctx, cluster); err != nil {
			return err
		}
	}
	return k.opts.Store.View(ctx, func(tx *store.Tx) error {
		if begun && k.opts.Config().Fixes.ReadOnly {
			return remedy.Refuse("The bot was put in read-only mode.")
		} else if !begun {
			if err := k.mayWrite(tx, cluster, k.offer); err != nil {
				return err
			}
		}
		return tx.Holds(k.lease)
	})
}

func (k keeper) stillApproved(ctx context.Context, cluster Cluster) error {
	policy := k.policy(cluster, &k.offer.Fix)
	if len(k.offer.Approvers) < policy.Approvals {
		return remedy.Refuse("The config now asks for %d approvers.", policy.Approvals)
	}
	for _, who := range k.offer.Approvers {
		if _, err := Approver(ctx, k.opts.Slack, who.ID, policy); isRefusal(err) {
			return remedy.Refuse("%s may no longer approve this fix.", named(who))
		} else if err != nil {
			return err
		}
	}
	return nil
}

// Confirm has nothing to diagnose for an undo, which mends no finding and rests on its premises alone.
func (k keeper) Confirm(ctx context.Context) error {
	cluster, err := k.watched(k.offer.Cluster)
	if err != nil || k.offer.Undoes != "" {
		return err
	}
	diagnosis, err := cluster.Diagnose(ctx)
	if err != nil {
		return fmt.Errorf("diagnose again: %w", err)
	}
	if ctx.Err() != nil {
		// A diagnosis that was cut short by a shutdown is blind, which is no reason to refuse for good.
		return ctx.Err()
	}
	return remedy.Confirm(diagnosis, k.offer.Finding, &k.offer.Fix, k.opts.Config().Fixes.AllowGitOps)
}

func (k keeper) Record(ctx context.Context, e remedy.Entry) error {
	offer := k.offer
	return k.update(ctx, offer, func(tx *store.Tx) error {
		offer.Position, offer.Detail = e.Position, ""
		switch {
		case !e.Position.Begun():
			offer.WrittenAt = time.Time{}
		case e.Stage == remedy.Writing && e.Step == 1:
			offer.WrittenAt, offer.Changes = k.opts.Now(), e.Changes
		case e.Stage == remedy.Written && e.Step > 1:
			offer.Changes = append(offer.Changes, e.Changes...)
		}
		if e.Stage == remedy.Written && e.Note != "" {
			offer.Notes = append(offer.Notes, e.Note)
		}
		detail := strings.TrimSpace(fmt.Sprintf("Step %d of %d. %s", e.Step, len(offer.Fix.Steps), e.Note))
		if err := k.audit(tx, offer, lastApprover(offer), store.AuditAction(e.Stage), detail, e.Changes); err != nil {
			return err
		}
		return k.save(tx, offer)
	})
}
