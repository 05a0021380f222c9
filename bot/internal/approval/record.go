package approval

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/remedy"
)

// A record and the message that tells of it are stored in one transaction, so nothing shows that is not on record.

func (d *Desk) audit(tx *store.Tx, offer *store.Offer, who store.Approver, action store.AuditAction, detail string, changes []remedy.Change) error {
	record := store.AuditRecord{
		At: d.opts.Now(), Cluster: offer.Cluster, Action: action, Offer: offer.ID, Fix: offer.Fix.ID, Title: offer.Fix.Title,
		User: who.ID, UserName: who.Name, Detail: detail,
	}
	if offer.ID != "" {
		record.Subject = offer.Fix.Subject.String()
	}
	var before, after []string
	for _, change := range changes {
		before, after = append(before, change.Field+": "+change.Before), append(after, change.Field+": "+change.After)
	}
	record.Before, record.After = strings.Join(before, "; "), strings.Join(after, "; ")
	return tx.AddAudit(record)
}

// save stores an offer that somebody has approved, and brings the message that follows it up to date.
func (d *Desk) save(tx *store.Tx, offer *store.Offer) error {
	if err := tx.SaveOffer(offer); err != nil || len(offer.Approvers) == 0 {
		return err
	}
	cluster, _ := d.opts.Cluster(offer.Cluster)
	message := progressMessage(shown(offer), d.policy(cluster, &offer.Fix))
	if undoable(offer) {
		undo, err := tx.Offer(offer.UndoneBy)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		if undo.State == store.OfferOpen {
			message = message.With(undoBlocks(&undo, d.policy(cluster, &undo.Fix))...)
		}
	}
	return post(tx, offer, "progress", message)
}

// shown leaves out the command and the promise of a withdrawn fix. The store keeps both.
func shown(offer *store.Offer) *store.Offer {
	if triage.Withdrawn(offer.Fix.ID) == "" {
		return offer
	}
	bare := *offer
	bare.Fix.Command, bare.Fix.Effect, bare.Changes = "", "", nil
	return &bare
}

func undoable(offer *store.Offer) bool {
	stands := offer.Outcome == "" || offer.Outcome == store.AuditDidNotWork || offer.Outcome == store.AuditWorked && !offer.Fix.Success.Final
	return stands && offer.UndoneBy != ""
}

// conclude gives an offer its outcome and says so in a new reply, since an edit notifies nobody.
func (d *Desk) conclude(tx *store.Tx, offer *store.Offer, who store.Approver, outcome store.AuditAction, detail string) error {
	offer.Outcome, offer.Detail = outcome, detail
	// What has worked is watched a while longer, since it may still be put back.
	if outcome != store.AuditWorked || len(offer.Fix.Success.PutBack) == 0 {
		offer.State = store.OfferClosed
	}
	if err := d.audit(tx, offer, who, outcome, detail, nil); err != nil {
		return err
	}
	if err := d.save(tx, offer); err != nil || outcome == store.AuditUndone {
		return err
	}
	return post(tx, offer, string(outcome), outcomeMessage(offer))
}

// post enqueues one of an offer's messages. With no thread to go in, the message becomes the parent of the rest.
func post(tx *store.Tx, offer *store.Offer, name string, message chat.Message) error {
	out := store.Outgoing{Key: fmt.Sprintf("fix/%s/%s", offer.ID, name), Message: message, Priority: store.PriorityClick}
	if offer.Thread != "" && offer.Thread != out.Key {
		out.Parent = offer.Thread
		if err := tx.Enqueue(out); !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	out.Parent, out.Channel, offer.Thread = "", offer.Channel, out.Key
	if err := tx.SaveOffer(offer); err != nil {
		return err
	}
	return tx.Enqueue(out)
}

func lastApprover(offer *store.Offer) store.Approver { return offer.Approvers[len(offer.Approvers)-1] }

// named is a person as Slack's readers know them.
func named(who store.Approver) string { return cmp.Or(who.Name, who.ID) }

// identified adds the id, for the cluster's own record: anybody can take another's name.
func identified(who store.Approver) string {
	if who.Name == "" {
		return who.ID
	}
	return fmt.Sprintf("%s (%s)", who.Name, who.ID)
}
