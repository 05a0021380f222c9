package approval

import (
	"slices"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/internal/oc"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/remedy"
)

// mostFixes keeps a message on one screen. As fixes are applied, the next ones move up.
const mostFixes = 3

// Place says where a finding is shown, and so where its fixes are followed.
type Place struct {
	Cluster string
	// Thread is the key of the incident's message, in Channel. Without one, a fix is followed where the cluster is routed.
	Thread, Channel string
}

// Offer returns what goes under a finding's cause: for each fix what will follow and its buttons, or why it has none.
// The same fix on the same premises keeps its buttons, so a message that is rendered again does not change.
func (d *Desk) Offer(tx *store.Tx, place Place, diagnosis *triage.Diagnosis, f *triage.Finding) ([]chat.Block, error) {
	fixes := f.AllFixes()
	cluster, watched := d.opts.Cluster(place.Cluster)
	if len(fixes) == 0 || !watched {
		return nil, nil
	}
	cfg, now := d.opts.Config(), d.opts.Now()
	if place.Thread == "" {
		place.Channel = cfg.Route(cluster.Name, cluster.Labels, f.Severity).Channel
	}
	// A button is replaced a little before it expires, so that the one on show always works.
	live, err := tx.LiveOffers(cluster.Name, now.Add(cfg.Fixes.OfferExpiry/10))
	if err != nil {
		return nil, err
	}
	var blocks []chat.Block
	for _, fix := range fixes[:min(len(fixes), mostFixes)] {
		reason := d.notOffered(cluster, &fix)
		if err := remedy.Sighted(diagnosis, &fix); err != nil && reason == "" {
			reason = err.Error()
		}
		if reason != "" {
			blocks = append(blocks, noButton(&fix, reason))
			continue
		}
		offer := current(live, f.Key, &fix)
		if offer == nil {
			offer = &store.Offer{ID: store.NewID(), Cluster: cluster.Name, Finding: f.Key, State: store.OfferOpen, ExpiresAt: now.Add(cfg.Fixes.OfferExpiry)}
		}
		if err := refresh(tx, offer, fix, place); err != nil {
			return nil, err
		}
		blocks = append(blocks, offerBlocks(offer, d.policy(cluster, &fix))...)
	}
	if more := len(fixes) - mostFixes; more > 0 {
		blocks = append(blocks, chat.Context(chat.Textf("%d more will be shown once these are done. To list them all: %s", more, oc.Context(cluster.Name).AddTo("upgradebot fix"))))
	}
	return blocks, nil
}

// current returns the offer that stands for a fix: the one being carried out, or else the newest that is open.
func current(live []store.Offer, finding string, fix *triage.Fix) *store.Offer {
	if offer := carryingOut(live, fix); offer != nil {
		return offer
	}
	for i, offer := range slices.Backward(live) {
		if offer.State == store.OfferOpen && offer.Finding == finding && offer.Fix.Fingerprint() == fix.Fingerprint() {
			return &live[i]
		}
	}
	return nil
}

func carryingOut(live []store.Offer, fix *triage.Fix) *store.Offer {
	for i, offer := range live {
		if offer.State != store.OfferOpen && offer.Outcome == "" && offer.Fix.Fingerprint() == fix.Fingerprint() {
			return &live[i]
		}
	}
	return nil
}

// refresh keeps an open offer's wording and thread up to date. What it would write is the same.
func refresh(tx *store.Tx, offer *store.Offer, fix triage.Fix, place Place) error {
	moved := offer.Channel == "" || place.Thread != "" && place.Thread != offer.Thread
	if offer.State != store.OfferOpen || !moved && triage.ValueOf(offer.Fix) == triage.ValueOf(fix) {
		return nil
	}
	offer.Fix = fix
	if moved {
		offer.Thread, offer.Channel = place.Thread, place.Channel
	}
	return tx.SaveOffer(offer)
}
