package bot

import (
	"context"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/approval"
	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/command"
	"github.com/upgradebot/upgradebot/bot/internal/inbox"
	"github.com/upgradebot/upgradebot/bot/internal/support"
	"github.com/upgradebot/upgradebot/bot/internal/watch"
)

// handler gives commands, and the clicks that nobody else claims, to the command package.
type handler struct {
	chat.Handler
	// clicks is keyed by the prefix of an action id.
	clicks map[string]func(context.Context, chat.Click)
}

// newInbox is what takes all that people do in Slack.
func (b *bot) newInbox() *inbox.Inbox {
	return &inbox.Inbox{Handler: b.handler(), Store: b.store, Replica: b.polls.replica, GoodFor: b.clickGoodFor, Slack: b.slack, Log: b.Log}
}

// clickGoodFor is how late a click may be carried out after a crash. An approval gets no longer than it would wait in any case.
func (b *bot) clickGoodFor(c chat.Click) time.Duration {
	switch {
	case command.TurnsPage(c):
		return 0
	case strings.HasPrefix(c.Action, approval.ActionPrefix):
		return b.fleet.Config().Fixes.LapseAfter
	}
	return 30 * time.Minute
}

func (b *bot) handler() chat.Handler {
	buttons := &watch.Buttons{Watcher: b.watcher, Slack: b.slack, Log: b.Log}
	commands := &command.Handler{Store: b.store, Config: b.fleet.Config, Actions: b.watcher, Checks: b.checks, Fixes: b.desk, Slack: b.slack, Now: b.Now, Log: b.Log}
	cases := &support.Button{Store: b.store, Fleet: b.fleet, Report: commands.ReportFile, Slack: b.slack, Now: b.Now, Log: b.Log}
	return handler{
		Handler: commands,
		clicks:  map[string]func(context.Context, chat.Click){approval.ActionPrefix: b.desk.Click, "incident.": buttons.Click, "support.": cases.Click},
	}
}

func (h handler) Click(ctx context.Context, c chat.Click) {
	owner, _, _ := strings.Cut(c.Action, ".")
	if click, ok := h.clicks[owner+"."]; ok {
		click(ctx, c)
	} else {
		h.Handler.Click(ctx, c)
	}
}
