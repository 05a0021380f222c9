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

// A refusal is told to the person, after the cluster's name.
type refusal string

func (r refusal) Error() string { return string(r) }

const errOver refusal = "That incident is over, so nothing changed."

// Click does what the button says. What changes shows in the thread; anything else is answered privately.
func (b *Buttons) Click(ctx context.Context, c chat.Click) {
	answer, err := b.press(ctx, &c)
	if err != nil {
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

// press names the cluster only to those who may see it. It may change where the click is to be answered.
func (b *Buttons) press(ctx context.Context, c *chat.Click) (chat.Message, error) {
	person, err := b.Slack.User(ctx, c.User)
	if err != nil {
		return chat.Message{}, err
	} else if person.Outsider || person.Bot {
		return chat.Say("Only people in this workspace can do that."), nil
	}
	inc, err := store.Read(ctx, b.Store, func(tx *store.Tx) (store.Incident, error) { return tx.Incident(c.Value) })
	if errors.Is(err, store.ErrNotFound) || err == nil && !b.visible(inc, c.Channel) {
		return chat.Say("That incident is no longer on record."), nil
	} else if err != nil {
		return chat.Message{}, err
	}
	var answer chat.Message
	if c.Action == view.ActionCheck {
		c.Origin = b.Slack.Popup(ctx, c.Origin, view.Checking(inc))
		answer, err = b.checkAgain(ctx, inc)
	} else {
		answer, err = b.change(ctx, *c, inc, person)
	}
	if r, ok := errors.AsType[refusal](err); ok {
		return view.Unchanged(inc, string(r)), nil
	}
	return answer, err
}

func (b *Buttons) change(ctx context.Context, c chat.Click, inc store.Incident, person chat.Person) (chat.Message, error) {
	if !person.FullMember() {
		return chat.Message{}, refusal(view.MembersOnly)
	}
	err := b.Track(ctx, inc.Cluster, func(t incident.Tracker) error {
		if err := t.Tx.FinishClick(c.ID); err != nil {
			return err
		}
		return answer(t, c, person)
	})
	switch {
	case errors.Is(err, store.ErrClickFinished):
		return chat.Message{}, nil
	case err != nil:
		return chat.Message{}, err
	case c.Action == view.ActionAck && inc.AckedBy != "":
		return view.AlreadyAcknowledged(inc), nil
	case c.Action == view.ActionTake && inc.AckedBy != "" && inc.TakenBy == c.User:
		return chat.Message{}, refusal("You already have this incident.")
	case c.Private:
		return chat.Say("Done. The incident's thread shows it."), nil
	}
	return chat.Message{}, nil
}

func (b *Buttons) visible(inc store.Incident, channel string) bool {
	cluster, watched := b.Fleet.Cluster(inc.Cluster)
	return channel == inc.Channel || watched && b.Fleet.Config().Visible(channel, cluster.Name, cluster.Labels)
}

func answer(t incident.Tracker, c chat.Click, person chat.Person) error {
	inc, err := t.Tx.Incident(c.Value)
	switch {
	case err != nil:
		return err
	case inc.Resolved():
		return errOver
	case c.Action == view.ActionAck:
		return t.Acknowledge(inc, c.User)
	case c.Action == view.ActionTake:
		return t.Take(inc, person)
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
