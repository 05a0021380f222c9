// Package inbox stores each click before Slack is acknowledged, and carries out those that a dead process left.
package inbox

import (
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

// Inbox is a chat.ClickKeeper around a handler. Every field must be set.
type Inbox struct {
	// Handler calls Tx.FinishClick in the transaction of any effect that must not be repeated.
	chat.Handler
	Store   *store.Store
	Replica string
	// GoodFor says how late a click may still be carried out. Zero is for one that is not worth storing.
	GoodFor func(chat.Click) time.Duration
	Slack   chat.Responder
	Log     *slog.Logger
}

// Keep implements chat.ClickKeeper.
func (in *Inbox) Keep(ctx context.Context, c chat.Click) (isNew bool, err error) {
	if in.GoodFor(c) == 0 {
		return true, nil
	}
	err = in.Store.Update(ctx, func(tx *store.Tx) (err error) {
		isNew, err = tx.AddClick(c, in.Replica)
		// SQLite waits for its lock past any deadline, and by then the person has seen the click fail.
		return errors.Join(err, ctx.Err())
	})
	return isNew, err
}

// Click carries out a stored click. One that a shutdown cuts short is left for the next process.
func (in *Inbox) Click(ctx context.Context, c chat.Click) {
	if in.GoodFor(c) != 0 {
		defer in.finish(ctx, c)
	}
	in.Handler.Click(ctx, c)
}

func (in *Inbox) finish(ctx context.Context, c chat.Click) {
	if ctx.Err() != nil {
		return
	}
	err := in.Store.Update(ctx, func(tx *store.Tx) error { return tx.FinishClick(c.ID) })
	if err != nil && !errors.Is(err, store.ErrClickFinished) && ctx.Err() == nil {
		in.Log.Warn("cannot mark a click as finished", "action", c.Action, "error", err)
	}
}

// Run looks for clicks left by other processes until ctx ends.
func (in *Inbox) Run(ctx context.Context) {
	for {
		if err := in.Recover(ctx); err != nil && ctx.Err() == nil {
			in.Log.Warn("cannot look for unfinished clicks", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(2 * time.Second):
		}
	}
}

// Recover carries out the clicks of replicas that are gone, in the order in which they were made.
func (in *Inbox) Recover(ctx context.Context) error {
	clicks, err := store.Read(ctx, in.Store, func(tx *store.Tx) ([]chat.Click, error) { return tx.OrphanedClicks(in.Replica) })
	if err != nil || len(clicks) == 0 {
		return err
	}
	err = in.Store.Update(ctx, func(tx *store.Tx) (err error) {
		clicks, err = tx.AdoptClicks(in.Replica)
		return err
	})
	if err != nil {
		return err
	}
	for _, c := range clicks {
		in.replay(ctx, c)
	}
	return nil
}

func (in *Inbox) replay(ctx context.Context, c chat.Click) {
	defer func() {
		if cause := recover(); cause != nil {
			in.Log.Error("a Slack handler panicked", "action", c.Action, "panic", cause, "stack", string(debug.Stack()))
		}
	}()
	age := time.Since(c.At)
	if age <= in.GoodFor(c) {
		in.Log.Info("carrying out a click that another process left", "action", c.Action, "user", c.User)
		in.Click(ctx, c)
		return
	}
	defer in.finish(ctx, c)
	in.Log.Warn("a click is too old to carry out", "action", c.Action, "user", c.User, "age", age.Round(time.Second))
	answer := chat.Say("The bot stopped just after your click, " + triage.Age(age) + " ago. That is too long ago to act on, so nothing changed. Click again if you still want it.")
	if err := in.Slack.Respond(ctx, c.Origin, answer); err != nil {
		in.Log.Warn("cannot answer a click", "error", err)
	}
}
