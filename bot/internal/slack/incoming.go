package slack

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"time"

	slackgo "github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"
	"github.com/slack-go/slack/socketmode"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
)

func dispatch(ctx context.Context, h chat.Handler, event socketmode.Event) {
	switch data := event.Data.(type) {
	case slackgo.SlashCommand:
		h.Command(ctx, chat.Command{
			Origin: chat.Origin{User: data.UserID, Team: data.TeamID, Channel: data.ChannelID, ResponseURL: data.ResponseURL},
			Name:   data.Command,
			Text:   asTyped(data.Text),
		})
	case slackevents.EventsAPIEvent:
		if opened, ok := data.InnerEvent.Data.(*slackevents.AppHomeOpenedEvent); ok && opened.Tab == "home" {
			h.HomeOpened(ctx, chat.HomeOpened{User: opened.User})
		}
	}
}

func clickIn(event socketmode.Event) (chat.Click, bool) {
	callback, ok := event.Data.(slackgo.InteractionCallback)
	if !ok || callback.Type != slackgo.InteractionTypeBlockActions || len(callback.ActionCallback.BlockActions) == 0 {
		return chat.Click{}, false
	}
	action, container := callback.ActionCallback.BlockActions[0], callback.Container
	channel := cmp.Or(container.ChannelID, callback.Channel.ID)
	c := chat.Click{
		Origin:  chat.Origin{User: callback.User.ID, Team: callback.User.TeamID, Channel: channel, ResponseURL: callback.ResponseURL},
		ID:      callback.User.ID + "/" + cmp.Or(action.ActionTs, event.Request.EnvelopeID),
		At:      time.Now(),
		Action:  actionOf(action.ActionID),
		Value:   action.Value,
		Message: chat.Ref{Channel: channel, TS: container.MessageTs},
		Private: container.IsEphemeral,
		Home:    container.Type == "view",
	}
	// A parent names itself as its thread, even when its replies have been deleted.
	if thread := cmp.Or(container.ThreadTs, callback.Message.ThreadTimestamp); thread != container.MessageTs || callback.Message.ReplyCount > 0 {
		c.Thread = thread
	}
	if !c.Private && !c.Home {
		c.Trigger = callback.TriggerID
	}
	return c, true
}

var (
	autoLink = regexp.MustCompile(`<([a-z]+:[^<>|]+|[@#!][^<>|]+)(?:\|([^<>]*))?>`)
	entities = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
)

// asTyped undoes what Slack does to a command's text: "<http://a.b|a.b>" was typed as "a.b".
func asTyped(text string) string {
	return entities.Replace(autoLink.ReplaceAllStringFunc(text, func(link string) string {
		match := autoLink.FindStringSubmatch(link)
		target, label := match[1], match[2]
		if label != "" && (target[0] == '@' || target[0] == '#') {
			return target[:1] + label
		}
		return cmp.Or(label, target)
	}))
}
