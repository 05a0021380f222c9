package store

import (
	"time"

	"github.com/upgradebot/upgradebot/triage"
)

// PageKind says what a receiver is told of an incident.
type PageKind string

// The kinds of page.
const (
	PageOpened       PageKind = "opened"
	PageChanged      PageKind = "changed"
	PageAcknowledged PageKind = "acknowledged"
	PageResolved     PageKind = "resolved"
)

// A Page is one event for the receivers outside Slack.
type Page struct {
	ID       string          `json:"id"`
	Kind     PageKind        `json:"kind"`
	At       time.Time       `json:"at"`
	Incident string          `json:"incident"`
	Cluster  string          `json:"cluster"`
	Key      string          `json:"key"`
	Severity triage.Severity `json:"severity"`
	Summary  string          `json:"summary"`
}

// A Delivery is a page that one receiver has yet to take.
type Delivery struct {
	Page
	QueuedAt time.Time
	// Posted is true once the incident's thread is in Slack. Even then its Link may be unknown.
	Posted bool
	Link   string
}

// AddDelivery queues a page for a receiver. thread is the key of the message that it will link to.
func (tx *Tx) AddDelivery(receiver string, page Page, thread string) error {
	return tx.exec(`INSERT INTO deliveries (receiver, event, incident, thread, queued_at, record) VALUES ($1, $2, $3, $4, $5, $6)`,
		receiver, page.ID, page.Incident, thread, time.Now(), asJSON(page))
}

// NextDeliveries returns the first of each incident's pages for a receiver, oldest first.
func (tx *Tx) NextDeliveries(receiver string) ([]Delivery, error) {
	return all(tx, func(d *Delivery) []any { return []any{asJSON(&d.Page), instant(&d.QueuedAt), &d.Posted, &d.Link} }, `
		SELECT record, deliveries.queued_at, COALESCE(ts, '') <> '', COALESCE(link, '')
		FROM deliveries LEFT JOIN outbox ON name = thread
		WHERE deliveries.id IN (SELECT MIN(id) FROM deliveries WHERE receiver = $1 GROUP BY incident)
		ORDER BY deliveries.id`, receiver)
}

// FinishDelivery records that a receiver took a page.
func (tx *Tx) FinishDelivery(receiver, page string) error {
	return tx.exec(`DELETE FROM deliveries WHERE receiver = $1 AND event = $2`, receiver, page)
}

// ReceiverBacklog measures what waits for a receiver.
func (tx *Tx) ReceiverBacklog(receiver string) (Backlog, error) {
	return one(tx, func(b *Backlog) []any { return []any{&b.Depth, instant(&b.Oldest)} },
		`SELECT COUNT(*), COALESCE(MIN(queued_at), 0) FROM deliveries WHERE receiver = $1`, receiver)
}

// PruneDeliveries gives up on the pages that were queued before a time.
func (tx *Tx) PruneDeliveries(before time.Time) error {
	return tx.exec(`DELETE FROM deliveries WHERE queued_at < $1`, before)
}
