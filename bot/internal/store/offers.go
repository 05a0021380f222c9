package store

import (
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/remedy"
)

// OfferState is where an offer stands. It only moves forward.
type OfferState string

// The states of an offer.
const (
	OfferOpen      OfferState = "open"
	OfferSeconding OfferState = "seconding" // approved by some, and waiting for more
	OfferApproved  OfferState = "approved"
	OfferApplying  OfferState = "applying" // at most one on a cluster
	OfferWatching  OfferState = "watching"
	OfferClosed    OfferState = "closed"
)

// Offer is a fix behind a button. Its ID is all that the button carries, and it is applied at most once.
type Offer struct {
	ID      string     `json:"id"`
	Cluster string     `json:"cluster"`
	Finding string     `json:"finding"`
	Fix     triage.Fix `json:"fix"`
	State   OfferState `json:"state"`
	// Thread is the key of the message under which the fix is followed. Without one it gets its own, in Channel.
	Thread  string `json:"thread,omitempty"`
	Channel string `json:"channel"`
	// Undoes is the offer that this one takes back, and UndoneBy the reverse.
	Undoes   string `json:"undoes,omitempty"`
	UndoneBy string `json:"undoneBy,omitempty"`
	// ExpiresAt is when it stops taking approvals.
	ExpiresAt time.Time `json:"expiresAt"`

	Approvers  []Approver `json:"approvers,omitempty"`
	ApprovedAt time.Time  `json:"approvedAt,omitzero"`

	Position  remedy.Position `json:"position"`
	Changes   []remedy.Change `json:"changes,omitempty"`
	Notes     []string        `json:"notes,omitempty"`
	WrittenAt time.Time       `json:"writtenAt,omitzero"` // when the first write was about to be sent
	AppliedAt time.Time       `json:"appliedAt,omitzero"` // when the last step was behind it

	// Outcome is how it ended, once it has. Until then Detail says what is awaited.
	Outcome AuditAction `json:"outcome,omitempty"`
	Detail  string      `json:"detail,omitempty"`
}

// Approver is somebody who clicked, with the name that Slack had for them then.
type Approver struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// ApproverIDs returns the Slack ids of those who approved.
func (o *Offer) ApproverIDs() []string {
	var ids []string
	for _, approver := range o.Approvers {
		ids = append(ids, approver.ID)
	}
	return ids
}

// AppliedFix is a fix that changed a cluster.
type AppliedFix struct {
	At                                    time.Time
	Cluster, Finding, Fix, Title, Subject string
	Approvers                             []string
	// Outcome is empty while the fix is being watched.
	Outcome AuditAction
	Thread  string
}

const underWay = `state IN ('seconding', 'approved', 'applying', 'watching')`

// SaveOffer adds an offer or replaces it.
func (tx *Tx) SaveOffer(o *Offer) error {
	return tx.exec(`INSERT INTO fix_offers VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (id) DO UPDATE SET state = $3, expires_at = $4, written_at = $5, record = $6`,
		o.ID, o.Cluster, string(o.State), o.ExpiresAt, o.WrittenAt, asJSON(o))
}

// Offer returns one offer, or ErrNotFound.
func (tx *Tx) Offer(id string) (Offer, error) {
	return one(tx, document[Offer], `SELECT record FROM fix_offers WHERE id = $1`, id)
}

// LiveOffers returns a cluster's offers that are under way, or open and valid past a time. The newest is last.
func (tx *Tx) LiveOffers(cluster string, validAt time.Time) ([]Offer, error) {
	return all(tx, document[Offer], `SELECT record FROM fix_offers
		WHERE cluster = $1 AND (`+underWay+` OR state = 'open' AND expires_at > $2) ORDER BY expires_at, id`, cluster, validAt)
}

// OffersUnderWay returns the offers, on any cluster, that somebody has approved and that have not closed.
func (tx *Tx) OffersUnderWay() ([]Offer, error) {
	return all(tx, document[Offer], `SELECT record FROM fix_offers WHERE `+underWay+` ORDER BY expires_at, id`)
}

// CountWrites counts the fixes but one that may have written to a cluster since a time.
func (tx *Tx) CountWrites(cluster string, since time.Time, except string) (int, error) {
	return one(tx, scalar[int], `SELECT COUNT(*) FROM fix_offers WHERE cluster = $1 AND written_at > $2 AND id <> $3`, cluster, since, except)
}

// AppliedFixes returns the fixes that have changed a cluster, or any if it is "", since a time. The newest is last.
func (tx *Tx) AppliedFixes(cluster string, since time.Time) ([]AppliedFix, error) {
	offers, err := tx.appliedOffers(cluster, since)
	var applied []AppliedFix
	for _, o := range offers {
		applied = append(applied, AppliedFix{
			At: o.WrittenAt, Cluster: o.Cluster, Finding: o.Finding, Fix: o.Fix.ID, Title: o.Fix.Title,
			Subject: o.Fix.Subject.String(), Approvers: o.ApproverIDs(), Outcome: o.Outcome, Thread: o.Thread,
		})
	}
	return applied, err
}

// appliedOffers returns the offers that have taken a step since a time, oldest first.
func (tx *Tx) appliedOffers(cluster string, since time.Time) ([]Offer, error) {
	offers, err := all(tx, document[Offer], `SELECT record FROM fix_offers
		WHERE `+inCluster(cluster)+` AND written_at > 0 AND written_at >= $2 ORDER BY written_at, id`, cluster, since)
	return slices.DeleteFunc(offers, func(o Offer) bool { return o.Position.Step == 0 }), err
}

// PruneFixes deletes the audit records and finished offers from before a time.
func (tx *Tx) PruneFixes(before time.Time) error {
	if err := tx.exec(`DELETE FROM fix_offers WHERE expires_at < $1 AND NOT `+underWay, before); err != nil {
		return err
	}
	return tx.exec(`DELETE FROM fix_audit WHERE happened_at < $1`, before)
}
