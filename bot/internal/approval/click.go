package approval

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/view"
	"github.com/upgradebot/upgradebot/internal/oc"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/remedy"
)

// A request is one click, by somebody whom Slack has vouched for once who is set.
type request struct {
	*Desk
	click   chat.Click
	who     store.Approver
	offer   store.Offer
	cluster Cluster
	// told is set once the thread has the result, so that a popup is answer enough.
	told bool
}

// Click takes the press of a fix's button. It answers privately; the thread hears through the outbox.
func (d *Desk) Click(ctx context.Context, click chat.Click) {
	// A popup can only be opened at once, and a click waits on Slack and on the cluster.
	click.Origin = d.opts.Slack.Popup(ctx, click.Origin, chat.Say("One moment…"))
	r := &request{Desk: d, click: click, who: store.Approver{ID: click.User}}
	answer, err := r.handle(ctx)
	if errors.Is(err, store.ErrClickFinished) {
		return
	}
	if err != nil {
		d.opts.Log.Error("cannot record a click on a fix", "cluster", r.offer.Cluster, "user", click.User, "error", err)
		answer = chat.Say("Your click could not be recorded, so it has no effect. The bot's log has the cause.")
	}
	if r.told && !click.Private {
		d.opts.Slack.Popup(ctx, click.Origin, answer)
	} else if err := d.opts.Slack.Respond(ctx, click.Origin, answer); err != nil {
		d.opts.Log.Warn("cannot answer a click on a fix", "user", click.User, "error", err)
	}
}

func (r *request) handle(ctx context.Context) (answer chat.Message, err error) {
	r.offer, err = store.Read(ctx, r.opts.Store, func(tx *store.Tx) (store.Offer, error) { return tx.Offer(r.click.Value) })
	if errors.Is(err, store.ErrNotFound) {
		return r.refuse(ctx, remedy.Refuse("This button is not one that the bot knows. Ask for a fresh diagnosis."))
	} else if err != nil {
		return answer, err
	}
	if r.cluster, err = r.watched(r.offer.Cluster); err != nil {
		return r.refuse(ctx, err)
	}
	policy := r.policy(r.cluster, &r.offer.Fix)
	if r.who, err = Approver(ctx, r.opts.Slack, r.click.User, policy); err != nil {
		answer, err = r.refuse(ctx, err)
		return answer.With(whoCanApprove(policy)), err
	}
	defer r.opts.Changed(r.offer.Cluster)
	switch r.click.Action {
	case actionApprove:
		err = r.approve(ctx)
	case actionReject:
		err = r.update(ctx, r.reject)
	case actionPreview:
		answer, err = r.preview(ctx)
	default:
		err = remedy.Refuse("This button is not one that the bot knows.")
	}
	if isRefusal(err) {
		return r.refuse(ctx, err)
	}
	if r.told = err == nil; r.click.Action != actionPreview {
		answer = receipt(&r.offer, policy)
	}
	return answer, err
}

// refuse records a click and why it has no effect, before the answer shows.
func (r *request) refuse(ctx context.Context, why error) (chat.Message, error) {
	reason := triage.Mask(why.Error())
	err := r.opts.Store.Update(ctx, func(tx *store.Tx) error {
		return errors.Join(r.requested(tx), r.audit(tx, &r.offer, r.who, store.AuditRefused, reason, nil))
	})
	return refusalMessage(&r.offer, reason), err
}

func (r *request) requested(tx *store.Tx) error {
	if err := tx.FinishClick(r.click.ID); err != nil {
		return err
	}
	detail := strings.TrimPrefix(r.click.Action, ActionPrefix)
	if r.offer.ID != "" {
		detail += ": " + r.offer.Fix.Title
	}
	return r.audit(tx, &r.offer, r.who, store.AuditRequested, triage.Clip(detail, 300), nil)
}

// update acts on the offer as it is now. Writers take turns, so of many clicks only one finds it unclaimed.
func (r *request) update(ctx context.Context, act func(*store.Tx) error) error {
	return r.opts.Store.Update(ctx, func(tx *store.Tx) (err error) {
		if r.offer, err = tx.Offer(r.offer.ID); err != nil {
			return err
		}
		if err := r.takesClicks(); err != nil {
			return err
		}
		if err := r.requested(tx); err != nil {
			return err
		}
		return act(tx)
	})
}

func (r *request) takesClicks() error {
	offer, instead := &r.offer, "If the cause remains, the next poll brings a new one."
	if offer.Undoes != "" {
		instead = "To undo it by hand: " + oc.Context(offer.Cluster).AddTo(offer.Fix.Command)
	}
	switch {
	case offer.Outcome != "":
		return remedy.Refuse("This button was already used. %s. %s", view.FixOutcomes[offer.Outcome], instead)
	case offer.State != store.OfferOpen && offer.State != store.OfferSeconding:
		return remedy.Refuse("This fix is already approved, and is applied only once.")
	case !r.opts.Now().Before(offer.ExpiresAt):
		return remedy.Refuse("This offer has expired. %s", instead)
	}
	return nil
}

func (r *request) approve(ctx context.Context) error {
	if r.takesClicks() == nil && r.notOffered(r.cluster, &r.offer.Fix) == "" {
		if reason := missingRole(ctx, r.cluster, &r.offer.Fix); reason != "" {
			return remedy.Refuse("%s", reason)
		}
	}
	if err := r.update(ctx, r.claim); err != nil {
		return err
	}
	r.nudge()
	return nil
}

func (r *request) claim(tx *store.Tx) error {
	offer := &r.offer
	if slices.Contains(offer.ApproverIDs(), r.who.ID) {
		return remedy.Refuse("You have already approved this fix. It needs a different person.")
	}
	live, err := tx.LiveOffers(offer.Cluster, r.opts.Now())
	if err != nil {
		return err
	}
	if other := carryingOut(live, &offer.Fix); other != nil && other.ID != offer.ID {
		return remedy.Refuse("The same fix was already approved from another button, and is applied only once.")
	}
	if err := r.mayWrite(tx, r.cluster, offer); err != nil {
		return err
	}
	offer.Approvers = append(offer.Approvers, r.who)
	if len(offer.Approvers) >= r.policy(r.cluster, &offer.Fix).Approvals {
		offer.State, offer.ApprovedAt = store.OfferApproved, cmp.Or(r.click.At, time.Now())
	} else {
		offer.State, offer.ExpiresAt = store.OfferSeconding, r.opts.Now().Add(secondingTime)
	}
	if err := r.audit(tx, offer, r.who, store.AuditApproved, effect(expected, &offer.Fix), nil); err != nil {
		return err
	}
	return r.save(tx, offer)
}

func (r *request) reject(tx *store.Tx) error {
	return r.conclude(tx, &r.offer, r.who, store.AuditRejected, "Rejected by "+named(r.who)+".")
}

func (r *request) preview(ctx context.Context) (chat.Message, error) {
	if err := r.takesClicks(); err != nil {
		return chat.Message{}, err
	}
	changes, err := r.dryRun(ctx, r.cluster, &r.offer.Fix)
	if err != nil {
		return chat.Message{}, remedy.Refuse("The dry run failed. %v", err)
	}
	message := previewMessage(&r.offer, changes)
	return message, r.update(ctx, func(tx *store.Tx) error {
		if err := r.audit(tx, &r.offer, r.who, store.AuditPreviewed, "", changes); err != nil {
			return err
		}
		return post(tx, &r.offer, "preview", message)
	})
}

func (d *Desk) dryRun(ctx context.Context, cluster Cluster, fix *triage.Fix) ([]remedy.Change, error) {
	if reason := d.notOffered(cluster, fix); reason != "" {
		return nil, remedy.Refuse("%s", reason)
	}
	server, err := connect(cluster)
	if err != nil {
		return nil, err
	}
	return server.Preview(ctx, fix)
}

func connect(cluster Cluster) (*remedy.Cluster, error) {
	return remedy.Connect(cluster.fixCredential())
}
