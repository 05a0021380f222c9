package slack

import (
	"context"
	"slices"
	"time"

	slackgo "github.com/slack-go/slack"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
)

const (
	maxPopupTitle = 24
	// popupTimeout is the life of a trigger. The answer that lasts waits behind the popup.
	popupTimeout = 3 * time.Second
)

// Popup implements chat.Responder with a modal, the one thing that Slack shows wherever the person is looking.
// A failure is usual, and silent: the trigger ran out, or the person closed the modal.
func (c *Client) Popup(ctx context.Context, to chat.Origin, m chat.Message) chat.Origin {
	if to.Trigger == "" && to.View == "" {
		return to
	}
	// A click in a modal names no channel, so nothing could say what it may see.
	m.Blocks = slices.DeleteFunc(slices.Clone(m.Blocks), func(b chat.Block) bool { return b.Kind == chat.ButtonsBlock })
	modal := slackgo.ModalViewRequest{
		Type:   slackgo.VTModal,
		Title:  plainText("upgradebot", maxPopupTitle),
		Close:  plainText("Close", maxPopupTitle),
		Blocks: slackgo.Blocks{BlockSet: render(m, chat.InMessage)},
	}
	ctx, cancel := context.WithTimeout(ctx, popupTimeout)
	defer cancel()
	if to.View != "" {
		_, _ = c.api.UpdateViewContext(ctx, modal, "", "", to.View)
	} else if opened, err := c.api.OpenViewContext(ctx, to.Trigger, modal); err == nil {
		to.View = opened.ID
	}
	to.Trigger = ""
	return to
}
