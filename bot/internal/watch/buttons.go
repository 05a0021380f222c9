package watch

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/incident"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/view"
	"github.com/upgradebot/upgradebot/triage"
)

// checksAtOnce bounds a Check again of many clusters.
const checksAtOnce = 128

// Buttons takes the clicks on an incident's own buttons.
type Buttons struct {
	*Watcher
	Slack interface {
		chat.Responder
		chat.Directory
	}
	Log *slog.Logger
}

// A refusal is told to the person as it is.
type refusal string

func (r refusal) Error() string { return string(r) }

const (
	errUnknown  refusal = "That incident is no longer on record."
	errOver     refusal = "That incident is over, so nothing changed."
	errOutsider refusal = "Only people in this workspace can do that."
)

// Click does what the button says. What changes shows in the thread; anything else is answered privately.
func (b *Buttons) Click(ctx context.Context, c chat.Click) {
	answer, err := b.press(ctx, c)
	if r, ok := errors.AsType[refusal](err); ok {
		answer = chat.Say(string(r))
	} else if err != nil {
		b.Log.Error("a click failed", "action", c.Action, "error", err)
		answer = chat.Say("That failed inside the bot, and its log has the cause. Try again in a moment.")
	}
	if len(answer.Blocks) == 0 {
		return
	}
	if err := b.Slack.Respond(ctx, c.Origin, answer); err != nil {
		b.Log.Warn("cannot answer a click", "error", err)
	}
}

func (b *Buttons) press(ctx context.Context, c chat.Click) (chat.Message, error) {
	person, err := b.Slack.User(ctx, c.User)
	if err != nil {
		return chat.Message{}, err
	} else if person.Outsider || person.Bot {
		return chat.Message{}, errOutsider
	}
	inc, err := store.Read(ctx, b.Store, func(tx *store.Tx) (store.Incident, error) { return tx.Incident(c.Value) })
	if errors.Is(err, store.ErrNotFound) || err == nil && !b.visible(inc, c.Channel) {
		return chat.Message{}, errUnknown
	} else if err != nil {
		return chat.Message{}, err
	}
	if c.Action == view.ActionCheck {
		return b.checkAgain(ctx, inc)
	}
	if !person.FullMember() {
		return chat.Message{}, refusal(view.MembersOnly)
	}
	err = b.Track(ctx, inc.Cluster, func(t incident.Tracker) error {
		if err := t.Tx.FinishClick(c.ID); err != nil {
			return err
		}
		return answer(t, c)
	})
	if errors.Is(err, store.ErrClickFinished) {
		return chat.Message{}, nil
	}
	if err == nil && c.Action == view.ActionAck && inc.AckedBy != "" {
		return view.AlreadyAcknowledged(inc), nil
	}
	if c.Private {
		return chat.Say("Done. The incident's thread shows it."), err
	}
	return chat.Message{}, err
}

func (b *Buttons) visible(inc store.Incident, channel string) bool {
	cluster, watched := b.Fleet.Cluster(inc.Cluster)
	return channel == inc.Channel || watched && b.Fleet.Config().Visible(channel, cluster.Name, cluster.Labels)
}

func answer(t incident.Tracker, c chat.Click) error {
	inc, err := t.Tx.Incident(c.Value)
	switch {
	case err != nil:
		return err
	case inc.Resolved():
		return errOver
	case c.Action == view.ActionAck:
		return t.Acknowledge(inc, c.User)
	case c.Action == view.ActionSnooze:
		return t.Snooze(inc, t.Now.Add(view.SnoozeFor), c.User)
	case c.Action == view.ActionUnsnooze:
		return t.Snooze(inc, time.Time{}, c.User)
	case c.Action == view.ActionPlan && len(inc.PausedPools()) > 0:
		return t.PlanPauses(inc.PausedPools(), t.Now.Add(view.PlanFor), c.User)
	}
	return refusal("That button no longer applies to this incident.")
}

func (b *Buttons) checkAgain(ctx context.Context, inc store.Incident) (chat.Message, error) {
	if inc.Unwatched {
		return chat.Message{}, errOver
	}
	if inc.Cluster != "" {
		d, err := b.Diagnose(ctx, inc.Cluster)
		if err != nil {
			return chat.Message{}, err
		}
		// The look itself may have closed the incident.
		inc, err = store.Read(ctx, b.Store, func(tx *store.Tx) (store.Incident, error) { return tx.Incident(inc.ID) })
		return view.Checked(inc, d), err
	}
	var checks errgroup.Group
	checks.SetLimit(checksAtOnce)
	checked := 0
	for _, member := range inc.Members {
		if _, watched := b.Fleet.Cluster(member.Cluster); watched && !member.Resolved {
			checked++
			checks.Go(func() error {
				_, err := b.Diagnose(ctx, member.Cluster)
				return err
			})
		}
	}
	return chat.Say("Checked " + triage.Count(checked, "cluster") + " again. The message shows which still have the cause."), checks.Wait()
}
