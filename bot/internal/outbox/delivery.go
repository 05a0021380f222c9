package outbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
)

// recordTimeout bounds the write of what Slack answered, which goes ahead even while the bot stops.
const recordTimeout = 5 * time.Second

// delivery is one attempt at one message.
type delivery struct {
	*Sender
	store.Queued
	thread string // the parent's TS
}

// begin reads a message under the lease. A post is marked as attempted before
// it is made, so that whoever finds the mark looks in Slack before posting again.
func (s *Sender) begin(ctx context.Context, lease store.Lease, key string) (*delivery, error) {
	d := &delivery{Sender: s}
	return d, s.Store.Update(ctx, func(tx *store.Tx) (err error) {
		if err := tx.Holds(lease); err != nil {
			return err
		}
		if d.Queued, err = tx.Message(key); err != nil {
			return err
		}
		if d.Parent != "" {
			parent, err := tx.Message(d.Parent)
			if err != nil {
				return err
			}
			d.thread = parent.TS
		}
		if d.TS != "" || d.uncertain() {
			return nil
		}
		return tx.MarkAttempted(key, time.Now())
	})
}

// uncertain reports whether an earlier attempt may have got through.
func (d *delivery) uncertain() bool { return !d.AttemptedAt.IsZero() }

// tag is what the post carries in its metadata. One posted anew must not be taken for its forerunner.
func (d *delivery) tag() string { return fmt.Sprintf("%s#%d", d.Key, d.Generation) }

func (d *delivery) deliver(ctx context.Context) error {
	if d.TS != "" {
		return d.edit(ctx)
	}
	if d.uncertain() {
		if found, err := d.recover(ctx); found || err != nil {
			return err
		}
	}
	err := d.send(ctx)
	if _, answered := errors.AsType[*chat.Error](err); answered && !errors.Is(err, chat.ErrUnknownOutcome) && !d.uncertain() {
		return cmp.Or(d.record(ctx, func(tx *store.Tx) error { return tx.MarkAttempted(d.Key, time.Time{}) }), err)
	}
	return err
}

func (d *delivery) edit(ctx context.Context) error {
	err := d.orPlainly(func(m chat.Message) error {
		return d.Slack.Edit(ctx, chat.Ref{Channel: d.Channel, TS: d.TS}, m)
	})
	if err != nil {
		return err
	}
	return d.finish(ctx)
}

// recover looks in Slack for a post whose answer never came.
func (d *delivery) recover(ctx context.Context) (found bool, err error) {
	// A request that its sender died in the middle of may still be on its way.
	time.Sleep(min(time.Until(d.AttemptedAt.Add(d.Pace.Retry)), d.Pace.Retry))
	search := chat.Search{Channel: d.Channel, Thread: d.thread, Key: d.tag(), Since: d.AttemptedAt}
	if d.File != nil {
		search.Key, search.FileName = "", d.File.Name
	}
	ref, found, err := d.Slack.Find(ctx, search)
	switch {
	case errors.Is(err, chat.ErrMissingScope), errors.Is(err, chat.ErrRejected),
		errors.Is(err, chat.ErrRefused) && time.Since(d.AttemptedAt) > d.Pace.Patience:
		d.Log.Warn("cannot tell whether a message arrived, so it may appear twice", "channel", d.Channel, "error", err)
		return false, nil
	case err != nil || !found:
		return false, err
	case d.File != nil:
		return true, d.finish(ctx)
	}
	// What arrived may be any version, so all but the first are followed by an edit.
	return true, d.posted(ctx, ref, 1)
}

func (d *delivery) send(ctx context.Context) error {
	if d.File != nil {
		if err := d.Slack.Upload(ctx, d.Channel, d.thread, *d.File); err != nil {
			return err
		}
		return d.finish(ctx)
	}
	return d.orPlainly(func(m chat.Message) error {
		ref, err := d.Slack.Post(ctx, chat.Post{Channel: d.Channel, Thread: d.thread, Broadcast: d.Broadcast, Key: d.tag(), Message: m})
		if err != nil {
			return err
		}
		return d.posted(ctx, ref, d.Version)
	})
}

// orPlainly falls back to bare text if Slack refuses the layout: an alert without buttons beats none.
func (d *delivery) orPlainly(send func(chat.Message) error) error {
	err := send(d.Message)
	if !errors.Is(err, chat.ErrRejected) {
		return err
	}
	d.Log.Error("Slack refused a message; sending it as plain text", "message", d.Key, "error", err)
	return send(chat.Say(d.Message.String()))
}

func (d *delivery) posted(ctx context.Context, ref chat.Ref, version int64) error {
	var link string
	if d.Parent == "" {
		var err error
		if link, err = d.Slack.Permalink(ctx, ref); err != nil {
			d.Log.Warn("cannot get a link to a thread; lists will name it without one", "message", d.Key, "error", err)
		}
	}
	return d.record(ctx, func(tx *store.Tx) error {
		if err := tx.MarkPosted(d.Key, ref.TS, link); err != nil {
			return err
		}
		return tx.MarkSent(d.Key, version)
	})
}

// finish takes this version off the queue.
func (d *delivery) finish(ctx context.Context) error {
	return d.record(ctx, func(tx *store.Tx) error { return tx.MarkSent(d.Key, d.Version) })
}

// startAnew has a deleted parent posted again. A deleted reply stays deleted.
func (d *delivery) startAnew(ctx context.Context) error {
	if d.Parent != "" && d.TS != "" {
		return d.finish(ctx)
	}
	return d.record(ctx, func(tx *store.Tx) error { return tx.MarkDeleted(cmp.Or(d.Parent, d.Key)) })
}

func (d *delivery) record(ctx context.Context, write func(*store.Tx) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	return d.Store.Update(ctx, write)
}
