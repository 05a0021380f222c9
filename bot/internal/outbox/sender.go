// Package outbox empties the store's outbox into Slack: each message once, in
// order within its thread, the urgent ones first, clusters in turn, inside Slack's rate limits.
package outbox

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
)

const (
	// lookEvery is how soon a message that another replica queued is noticed.
	lookEvery = 250 * time.Millisecond
	// lingerFor is less than the margin by which a leader stops before its lease ends.
	lingerFor = 2 * time.Second
	// channelPatience is how long a message waits for an invitation, or for its channel to be unarchived.
	channelPatience = 24 * time.Hour
)

// Sender delivers messages. Only the holder of the lease runs it.
type Sender struct {
	Store *store.Store
	Slack chat.Poster
	Pace  Pace
	Log   *slog.Logger
	// Tried is told how each attempt ended.
	Tried func(store.Due, error)
}

// Run delivers until ctx ends or the lease is lost.
func (s *Sender) Run(ctx context.Context, lease store.Lease) error {
	pace := newPacer(s.Pace)
	for ctx.Err() == nil {
		wait, err := s.sendNext(ctx, lease, pace)
		if errors.Is(err, store.ErrLeaseLost) {
			return err
		}
		if err != nil && ctx.Err() == nil {
			s.Log.Error("cannot use the outbox", "error", err)
			wait = s.Pace.Retry
		}
		select {
		case <-ctx.Done():
		case <-s.Store.Queued():
		case <-time.After(wait):
		}
	}
	return nil
}

// sendNext tries one message, or says how long there is nothing to try.
func (s *Sender) sendNext(ctx context.Context, lease store.Lease, pace *pacer) (time.Duration, error) {
	due, err := store.Read(ctx, s.Store, (*store.Tx).Due)
	if err != nil {
		return 0, err
	}
	next, wait := pace.next(due, time.Now(), lookEvery)
	if next == nil {
		return wait, nil
	}
	pace.spend(*next, time.Now())
	d, err := s.begin(ctx, lease, next.Key)
	if err != nil {
		return 0, err
	}
	err = linger(ctx, d.deliver)
	s.Tried(*next, err)
	switch _, fromSlack := errors.AsType[*chat.Error](err); {
	case err == nil:
		pace.succeeded(*next)
		return 0, nil
	case fromSlack && ctx.Err() == nil:
		return 0, s.failed(ctx, d, *next, pace, err)
	default:
		return 0, err
	}
}

// linger lets a call outlive ctx by a moment, so that stopping does not turn a post into an uncertain one.
func linger(ctx context.Context, call func(context.Context) error) error {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lingerFor, cancel) })()
	return call(lingering)
}

// failed decides what a refusal holds up, and for how long.
func (s *Sender) failed(ctx context.Context, d *delivery, due store.Due, pace *pacer, err error) error {
	now := time.Now()
	log := s.Log.With("channel", due.Channel, "message", due.Key, "error", err)
	switch {
	case errors.Is(err, chat.ErrRateLimited):
		pace.methods[methodOf(due)] = now.Add(max(chat.RetryAfter(err), s.Pace.Retry))
		log.Debug("waiting for Slack's rate limit")
	case errors.Is(err, chat.ErrDeleted), errors.Is(err, chat.ErrUneditable):
		pace.messages[due.Key] = pace.longer(pace.messages[due.Key], now)
		log.Warn("a message in Slack was deleted or locked; its thread goes on under a new one")
		return d.startAnew(ctx)
	case errors.Is(err, chat.ErrArchived), errors.Is(err, chat.ErrNotInvited):
		if now.Sub(due.QueuedAt) > channelPatience {
			log.Error("dropping a message that its channel has refused for a day")
			return d.finish(ctx)
		}
		pace.channels[due.Channel] = pace.longer(pace.channels[due.Channel], now)
		log.Error("holding this channel's messages until it takes them")
	case errors.Is(err, chat.ErrThreadLocked) && !due.Posted && !d.uncertain() && now.Sub(due.QueuedAt) > s.Pace.Patience:
		log.Warn("a thread takes no replies, so this one goes in the channel")
		return d.record(ctx, func(tx *store.Tx) error { return tx.Detach(d.Key) })
	case errors.Is(err, chat.ErrRefused), errors.Is(err, chat.ErrThreadLocked):
		pace.messages[due.Key] = pace.longer(pace.messages[due.Key], now)
		log.Error("holding a message, and the replies behind it, until Slack takes it")
	case errors.Is(err, chat.ErrRejected), errors.Is(err, chat.ErrMissingScope) && due.Upload:
		log.Error("dropping a message that Slack will never take")
		pace.succeeded(due)
		return d.finish(ctx)
	default:
		// The message's own hold grows even while others succeed, so one that Slack chokes on cannot block the rest.
		pace.outage = pace.longer(pace.outage, now)
		pace.messages[due.Key] = pace.longer(pace.messages[due.Key], pace.outage.until)
		log.Warn("cannot deliver to Slack; will try again")
	}
	return nil
}
