// Package command answers the slash command, the buttons on its answers, and the Home tab.
//
// It keeps no state. A button carries the command line that made its answer, and a click runs that
// line again under the visibility of the channel it came from, so any replica can take any click.
package command

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/approval"
	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/fleetcheck"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

// Actions is what commands ask of the rest of the bot.
type Actions interface {
	// Diagnose polls a cluster now, deeply, and stores the result.
	Diagnose(ctx context.Context, cluster string) (*triage.Diagnosis, error)
	// Check asks what would block an update to a release or, for "", the next one.
	Check(ctx context.Context, cluster, to string) (*triage.Diagnosis, error)
	// Teams returns the team of each namespace in which a check found a problem.
	Teams(ctx context.Context, checked *triage.Diagnosis) map[string]string
	// Snooze quiets a cluster's open incidents and counts them. The zero time wakes them.
	Snooze(ctx context.Context, cluster string, until time.Time, user string) (int, error)
	// PlanPause marks a pool's pause as planned. The zero time ends the plan.
	PlanPause(ctx context.Context, cluster, pool string, until time.Time, user string) error
}

// Offerer gives a finding's fixes their buttons.
type Offerer interface {
	Offer(tx *store.Tx, place approval.Place, d *triage.Diagnosis, f *triage.Finding) ([]chat.Block, error)
}

// Slack is the part of the chat service that answers need.
type Slack interface {
	chat.Responder
	User(ctx context.Context, id string) (chat.Person, error)
	Channel(ctx context.Context, id string) (chat.ChannelInfo, error)
	Identity(ctx context.Context) (chat.Identity, error)
}

// Handler is a chat.Handler. Every field must be set.
type Handler struct {
	Store   *store.Store
	Config  func() *config.Config
	Actions Actions
	Checks  *fleetcheck.Checker
	Fixes   Offerer
	Slack   Slack
	Now     func() time.Time
	Log     *slog.Logger
}

// A mistake is an error that the person can put right, worded for them.
type mistake string

func (m mistake) Error() string { return string(m) }

// Command answers a slash command privately.
func (h *Handler) Command(ctx context.Context, c chat.Command) {
	r := h.request(c.Origin, typed)
	answer, err := r.page(ctx, c.Text, 0)
	if err != nil {
		answer = h.apology(err)
	}
	h.logFailure(h.Slack.Respond(ctx, c.Origin, answer))
}

// Click turns a page or shares an answer.
func (h *Handler) Click(ctx context.Context, c chat.Click) {
	var err error
	switch {
	case c.Action == actionHome && c.Home:
		h.publishHome(ctx, c.User, c.Value)
	case c.Action == actionPage:
		err = h.turnPage(ctx, c)
	case c.Action == actionShare:
		err = h.share(ctx, c)
	default:
		err = errStaleButton
	}
	if err != nil {
		h.logFailure(h.Slack.Respond(ctx, c.Origin, h.apology(err)))
	}
}

// HomeOpened shows the first page of the fleet.
func (h *Handler) HomeOpened(ctx context.Context, opened chat.HomeOpened) {
	h.publishHome(ctx, opened.User, "")
}

// apology keeps an internal error, which may name hosts or hidden clusters, in the log.
func (h *Handler) apology(err error) chat.Message {
	if m, ok := errors.AsType[mistake](err); ok {
		return chat.Say(string(m))
	}
	h.Log.Error("a command failed", "error", err)
	return chat.Say("That failed inside the bot, and its log has the cause. Try again in a moment.")
}

func (h *Handler) logFailure(err error) {
	if err != nil {
		h.Log.Warn("cannot answer in Slack", "error", err)
	}
}
