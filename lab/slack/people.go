package slack

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// Command types a line such as "/upgrade status", and returns once the app has acknowledged it.
func (s *Server) Command(user, channel, line string) (Envelope, error) {
	name, text, _ := strings.Cut(line, " ")
	var payload reply
	var err error
	s.update(func() { payload, err = s.commandPayload(user, channel, name, text) })
	if err != nil {
		return Envelope{}, err
	}
	e, err := s.Send("slash_commands", payload)
	if err == nil {
		s.showAck(e.ack, user, channel, line)
	}
	return e, err
}

func (s *Server) commandPayload(user, channel, name, text string) (reply, error) {
	u, c := s.user(user), s.channel(channel)
	switch {
	case u == nil || c == nil:
		return nil, fmt.Errorf("the workspace has no user %q or no channel %q", user, channel)
	case !strings.EqualFold(name, s.options.Command) || !slices.Contains(s.scopes, "commands"):
		return nil, fmt.Errorf("%s is not a valid command", name)
	case u.Team != "" && (u.Enterprise == "" || u.Enterprise != s.enterprise):
		return nil, fmt.Errorf("%s is not installed in the workspace of %s", name, u.Name)
	}
	return reply{
		"command": s.options.Command, "text": text, "user_id": user, "user_name": u.Name, "team_id": Team,
		"channel_id": channel, "channel_name": c.Name, "api_app_id": appID, "is_enterprise_install": "false",
		"trigger_id": s.newTrigger(user), "response_url": s.newResponseURL(user, channel, ""),
	}, nil
}

// showAck posts the message that a command's acknowledgement may carry.
func (s *Server) showAck(ack []byte, user, channel, typed string) {
	var message struct {
		Text         string          `json:"text"`
		Blocks       json.RawMessage `json:"blocks"`
		ResponseType string          `json:"response_type"`
	}
	if json.Unmarshal(ack, &message) != nil {
		return
	}
	if message.ResponseType == "in_channel" {
		s.Say(user, channel, typed)
	}
	s.update(func() {
		args := url.Values{"text": {message.Text}, "blocks": {string(message.Blocks)}, "response_type": {message.ResponseType}}
		s.respond(&responseURL{user: user, channel: channel}, args) // an empty or bad one shows nothing
	})
}

// Click presses the button with this label, and confirms its dialog if it has one. It uses m as
// the person last saw it, so an old Message gives a stale click.
func (s *Server) Click(user string, m Message, label string) (Envelope, error) {
	button, ok := m.Button(label)
	if !ok {
		return Envelope{}, fmt.Errorf("no button %q in:\n%s", label, m.Text)
	}
	if m.OnlyFor != "" && m.OnlyFor != user {
		return Envelope{}, fmt.Errorf("only %s can see this message", m.OnlyFor)
	}
	return s.ClickButton(user, m, button)
}

// ClickButton sends a click on m for any button, whether or not m has it: a forged click.
func (s *Server) ClickButton(user string, m Message, b Button) (Envelope, error) {
	var payload reply
	s.update(func() { payload = s.clickPayload(user, m, b) })
	return s.Send("interactive", payload)
}

func (s *Server) clickPayload(user string, m Message, b Button) reply {
	u := cmp.Or(s.user(user), &User{})
	payload := reply{
		"type": "block_actions", "api_app_id": appID, "trigger_id": s.newTrigger(user),
		// "team" is the app's workspace, even when an outsider clicks.
		"team": reply{"id": Team},
		"user": reply{"id": user, "name": u.Name, "team_id": cmp.Or(u.Team, Team)},
		"actions": []reply{{
			"type": "button", "block_id": cmp.Or(b.BlockID, "forged"), "action_id": b.Action, "value": b.Value,
			"text": reply{"type": "plain_text", "text": b.Label}, "action_ts": s.nextTS(),
		}},
	}
	if m.Channel == "" {
		payload["container"] = reply{"type": "view", "view_id": "V" + user}
		payload["view"] = homeView(user, m.Blocks)
		return payload
	}
	container := reply{"type": "message", "channel_id": m.Channel, "message_ts": m.TS, "is_ephemeral": m.Ephemeral}
	if m.Thread != "" {
		container["thread_ts"] = m.Thread
	}
	payload["container"], payload["channel"] = container, reply{"id": m.Channel}
	payload["response_url"] = s.newResponseURL(user, m.Channel, m.TS)
	if p := s.findLasting(m.Channel, m.TS); p != nil {
		message := p.wire(true)
		if replies := s.countReplies(p.ts); replies > 0 {
			message["thread_ts"], message["reply_count"] = p.ts, replies
		}
		payload["message"] = message
	}
	return payload
}

// OpenHome opens the app's Home tab.
func (s *Server) OpenHome(user string) (Envelope, error) {
	return s.Send("events_api", reply{
		"type": "event_callback", "team_id": Team, "api_app_id": appID, "event_id": "Ev" + rand.Text(),
		"event": reply{"type": "app_home_opened", "user": user, "tab": "home"},
	})
}

// Say posts a person's own message.
func (s *Server) Say(user, channel, text string) {
	escaped := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
	s.update(func() { s.add(&post{content: content{text: escaped}, channel: channel, author: user}) })
}

// Delete removes a message, as an admin may.
func (s *Server) Delete(m Message) { s.update(func() { s.remove(s.find(m.Channel, m.TS)) }) }
