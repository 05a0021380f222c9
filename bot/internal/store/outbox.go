package store

import (
	"errors"
	"fmt"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
)

// threadOf is the key of the top-level message of a row's thread.
const threadOf = `CASE WHEN parent = '' THEN name ELSE parent END`

// Priority orders the outbox when Slack's rate limits hold it up. Higher goes first.
type Priority int

// The priorities.
const (
	PriorityRoutine Priority = iota // progress, digests, warnings
	PriorityBlocker
	PriorityClick // somebody is waiting for it
)

// Outgoing is what a message in Slack should say.
type Outgoing struct {
	// Key is our name for the message. Enqueueing a key again edits that message. Empty means a new one.
	Key string
	// Channel is where a top-level message goes.
	Channel string
	// Cluster is the one that a top-level message is about, if any. Clusters take turns, and a reply goes in its thread's.
	Cluster string
	// Parent is the key of the message in whose thread a reply goes.
	Parent string
	// Broadcast shows a reply in the channel too.
	Broadcast bool
	Message   chat.Message
	// File, if set, is uploaded in place of Message.
	File     *chat.File
	Priority Priority
}

// Queued is a message in the outbox, with what is known of its delivery.
type Queued struct {
	Outgoing
	Version  int64
	QueuedAt time.Time
	// TS is Slack's name for the message, once it is posted.
	TS string
	// Generation counts how often the message was deleted from Slack and had to be posted anew.
	Generation int64
	// AttemptedAt is when a post was first tried whose fate is not known.
	AttemptedAt time.Time
}

// Due is the little that the sender needs to choose the next message.
type Due struct {
	Key, Parent, Channel, Cluster string
	Priority                      Priority
	QueuedAt                      time.Time
	Posted, Upload                bool
}

// Lane names the rate limit that a message waits for: that of its channel's posts or, as "", that of all edits.
func (d Due) Lane() string {
	if d.Posted {
		return ""
	}
	return d.Channel
}

// Backlog is how far delivery is behind.
type Backlog struct {
	Depth int
	// Oldest is when the longest-waiting message was queued. Routine edits, which may rightly lag, do not count.
	Oldest time.Time
}

// Lag is how long the oldest message has waited.
func (b Backlog) Lag() time.Duration {
	if b.Oldest.IsZero() {
		return 0
	}
	return time.Since(b.Oldest)
}

// Enqueue posts a message or edits the one with the same key. Edits that are
// still waiting merge, and one that changes nothing is not sent. A reply to a
// reply goes in the same thread; one to an unknown parent gives ErrNotFound.
func (tx *Tx) Enqueue(out Outgoing) error {
	if out.Key == "" {
		out.Key = NewID()
	}
	if out.Parent != "" {
		root, err := one(tx, func(o *Outgoing) []any { return []any{&o.Key, &o.Channel, &o.Cluster} },
			`SELECT `+threadOf+`, channel, about FROM outbox WHERE name = $1`, out.Parent)
		if err != nil {
			return fmt.Errorf("reply to message %s: %w", out.Parent, err)
		}
		out.Parent, out.Channel, out.Cluster = root.Key, root.Channel, root.Cluster
	}
	if out.Channel == "" {
		return errors.New("a message needs a channel or a parent")
	}
	changed, err := tx.changed(`
		INSERT INTO outbox (name, parent, channel, body, upload, priority, queued_at, broadcast, about)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (name) DO UPDATE SET `+editOf("excluded.body", "excluded.priority", "excluded.queued_at")+`
		WHERE outbox.body <> excluded.body AND outbox.upload = 'null'`,
		out.Key, out.Parent, out.Channel, asJSON(out.Message), asJSON(out.File), int(out.Priority), time.Now(), out.Broadcast, out.Cluster)
	tx.enqueued = tx.enqueued || changed
	return err
}

// Edit changes a message wherever it is. It does nothing if the key is unknown.
func (tx *Tx) Edit(key string, message chat.Message, priority Priority) error {
	changed, err := tx.changed(`UPDATE outbox SET `+editOf("$2", "$3", "$4")+` WHERE name = $1 AND body <> $2`,
		key, asJSON(message), int(priority), time.Now())
	tx.enqueued = tx.enqueued || changed
	return err
}

// MoveThread has a message posted anew in another channel, and leaves the old one as it is. All that
// is still to be said in its thread, and any later edit of a reply, goes to the new one.
func (tx *Tx) MoveThread(key, channel string) error {
	changed, err := tx.changed(`UPDATE outbox SET channel = $2, ts = '', link = '', attempted_at = 0, generation = generation + 1,
		queued_at = $3, version = version + CASE WHEN name = $1 THEN 1 ELSE 0 END
		WHERE (name = $1 OR parent = $1) AND channel <> $2`, key, channel, time.Now())
	tx.enqueued = tx.enqueued || changed
	return err
}

// Withdraw takes off the queue the messages that are not yet posted and whose keys start with a prefix.
func (tx *Tx) Withdraw(prefix string) error {
	return tx.exec(`UPDATE outbox SET sent_version = version WHERE version > sent_version AND ts = '' AND name LIKE $1`, prefix+"%")
}

// Detach makes a reply that is not yet posted a top-level message.
func (tx *Tx) Detach(key string) error {
	return tx.exec(`UPDATE outbox SET parent = '' WHERE name = $1 AND ts = '' AND attempted_at = 0`, key)
}

// editOf is the SET clause of an edit. One that merges with a waiting version keeps its age, and the higher priority.
func editOf(body, priority, now string) string {
	const waiting = `outbox.version > outbox.sent_version`
	return `body = ` + body + `, version = outbox.version + 1,
		priority = CASE WHEN ` + waiting + ` AND outbox.priority > ` + priority + ` THEN outbox.priority ELSE ` + priority + ` END,
		queued_at = CASE WHEN ` + waiting + ` THEN outbox.queued_at ELSE ` + now + ` END`
}

// Message returns a message, sent or not.
func (tx *Tx) Message(key string) (Queued, error) {
	return one(tx, func(q *Queued) []any {
		return []any{&q.Key, &q.Parent, &q.Channel, asJSON(&q.Message), asJSON(&q.File), &q.Priority, &q.Broadcast,
			&q.Version, instant(&q.QueuedAt), &q.TS, &q.Generation, instant(&q.AttemptedAt)}
	}, `SELECT name, parent, channel, body, upload, priority, broadcast, version, queued_at, ts, generation, attempted_at
		FROM outbox WHERE name = $1`, key)
}

// Link returns the permalink of a top-level message, or "" if it is not in Slack.
func (tx *Tx) Link(key string) (string, error) {
	return one(tx, scalar[string], `SELECT COALESCE(MAX(link), '') FROM outbox WHERE name = $1`, key)
}

// Due lists the messages that Slack has not seen as they are now, oldest first.
func (tx *Tx) Due() ([]Due, error) {
	return all(tx, func(d *Due) []any {
		return []any{&d.Key, &d.Parent, &d.Channel, &d.Cluster, &d.Priority, instant(&d.QueuedAt), &d.Posted, &d.Upload}
	}, `SELECT name, parent, channel, about, priority, queued_at, ts <> '', upload <> 'null'
		FROM outbox WHERE version > sent_version ORDER BY id`)
}

// Backlog measures the outbox.
func (tx *Tx) Backlog() (Backlog, error) {
	return one(tx, func(b *Backlog) []any { return []any{&b.Depth, instant(&b.Oldest)} },
		`SELECT COUNT(*), COALESCE(MIN(CASE WHEN ts = '' OR priority > 0 THEN queued_at END), 0)
		FROM outbox WHERE version > sent_version`)
}

// MarkAttempted records that a post is about to be tried or, with the zero time, that Slack surely refused it.
func (tx *Tx) MarkAttempted(key string, at time.Time) error {
	return tx.exec(`UPDATE outbox SET attempted_at = $2 WHERE name = $1`, key, at)
}

// MarkPosted records where a message is in Slack.
func (tx *Tx) MarkPosted(key, ts, link string) error {
	return tx.exec(`UPDATE outbox SET ts = $2, link = $3, attempted_at = 0 WHERE name = $1`, key, ts, link)
}

// MarkSent records that a version needs no more sending.
func (tx *Tx) MarkSent(key string, version int64) error {
	return tx.exec(`UPDATE outbox SET sent_version = $2 WHERE name = $1 AND sent_version < $2`, key, version)
}

// MarkDeleted queues a message that has gone from Slack to be posted anew.
func (tx *Tx) MarkDeleted(key string) error {
	return tx.exec(`UPDATE outbox SET ts = '', link = '', attempted_at = 0, sent_version = 0,
		generation = generation + 1, queued_at = $2 WHERE name = $1`, key, time.Now())
}
