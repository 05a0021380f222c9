package slack

import (
	"context"

	slackgo "github.com/slack-go/slack"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
)

// Respond implements chat.Responder. Only the Web API can answer in a thread, and only the response URL where
// the bot is not invited. When one fails in any way it tries the other: a private answer shown twice is better than none.
func (c *Client) Respond(ctx context.Context, to chat.Origin, m chat.Message) error {
	if to.Channel == "" {
		_, err := c.Post(ctx, chat.Post{Channel: to.User, Message: m})
		return err
	}
	c.Popup(ctx, to, m)
	if to.Thread != "" && c.postEphemeral(ctx, to, says(m), slackgo.MsgOptionTS(to.Thread)) == nil {
		return nil
	}
	if to.ResponseURL != "" && c.answer(ctx, to, privately(m)) == nil {
		return nil
	}
	return c.postEphemeral(ctx, to, says(m))
}

func (c *Client) postEphemeral(ctx context.Context, to chat.Origin, options ...slackgo.MsgOption) error {
	return c.call(ctx, "chat.postEphemeral", to.Channel, func(ctx context.Context) error {
		return filled(c.api.PostEphemeralContext(ctx, to.Channel, to.User, options...))
	})
}

// Replace implements chat.Responder.
func (c *Client) Replace(ctx context.Context, clicked chat.Click, m chat.Message) error {
	if clicked.Home {
		return c.PublishHome(ctx, clicked.User, m)
	}
	if clicked.Private {
		replacement := privately(m)
		replacement.ReplaceOriginal = true
		if c.answer(ctx, clicked.Origin, replacement) == nil {
			return nil
		}
	}
	return c.Respond(ctx, clicked.Origin, m)
}

// DeleteOriginal implements chat.Responder.
func (c *Client) DeleteOriginal(ctx context.Context, clicked chat.Click) error {
	if !clicked.Private {
		return nil
	}
	return c.answer(ctx, clicked.Origin, &slackgo.WebhookMessage{DeleteOriginal: true})
}

// PublishHome implements chat.Responder.
func (c *Client) PublishHome(ctx context.Context, user string, m chat.Message) error {
	view := slackgo.HomeTabViewRequest{Type: slackgo.VTHomeTab, Blocks: slackgo.Blocks{BlockSet: render(m, chat.InHome)}}
	return c.call(ctx, "views.publish", user, func(ctx context.Context) error {
		_, err := c.api.PublishViewContext(ctx, slackgo.PublishViewContextRequest{UserID: user, View: view})
		return err
	})
}

// privately says replace_original: false outright, or Slack would overwrite the clicked message.
func privately(m chat.Message) *slackgo.WebhookMessage {
	return &slackgo.WebhookMessage{
		ResponseType:    slackgo.ResponseTypeEphemeral,
		Text:            fallback(m),
		Blocks:          &slackgo.Blocks{BlockSet: render(m, chat.InMessage)},
		Parse:           "none",
		UnfurlLinks:     new(false),
		UnfurlMedia:     new(false),
		ReplaceOriginal: false,
	}
}

func (c *Client) answer(ctx context.Context, to chat.Origin, m *slackgo.WebhookMessage) error {
	return c.call(ctx, "response_url", to.Channel, func(ctx context.Context) error {
		return slackgo.PostWebhookCustomHTTPContext(ctx, to.ResponseURL, c.http, m)
	})
}
