package slack

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
)

func TestNoAnswerTouchesThePublicMessageThatWasClicked(t *testing.T) {
	s, c, in := listening(t)
	post(t, c, chat.Post{Message: withButton("incident")})
	incident := s.WaitMessage(t, "incident")
	acked(t)(s.Click(labslack.Member, incident, "Acknowledge"))
	clicked := next[chat.Click](t, in)

	must(t, c.Respond(t.Context(), clicked.Origin, chat.Say("not allowed")))
	must(t, c.Replace(t.Context(), clicked, chat.Say("page 2")))
	must(t, c.DeleteOriginal(t.Context(), clicked))
	if s.Current(incident).Text != incident.Text || len(s.All()) != 1 || len(s.Private(labslack.Member)) != 2 {
		t.Errorf("the channel holds:\n%s", s.Transcript())
	}
}

func TestAClickOnAPublicMessageIsAnsweredOnceAndInAPopup(t *testing.T) {
	for name, tc := range map[string]struct {
		click             string
		replied, inThread bool
		fails             string
	}{
		"a message with no reply":  {click: "incident"},
		"a parent":                 {click: "incident", replied: true, inThread: true},
		"a reply":                  {click: "evidence", replied: true, inThread: true},
		"the thread takes nothing": {click: "incident", replied: true, fails: "chat.postEphemeral"},
		"no popup opens":           {click: "incident", replied: true, inThread: true, fails: "views.open"},
	} {
		t.Run(name, func(t *testing.T) {
			s, c, in := listeningAtOneInstant(t)
			parent := post(t, c, chat.Post{Message: withButton("incident")})
			if tc.replied {
				post(t, c, chat.Post{Thread: parent.TS, Message: withButton("evidence")})
			}
			if tc.fails != "" {
				s.Inject(labslack.Fault{Kind: labslack.ServerError, Method: tc.fails})
			}
			acked(t)(s.Click(labslack.Member, s.WaitMessage(t, tc.click), "Acknowledge"))
			must(t, c.Respond(t.Context(), next[chat.Click](t, in).Origin, withButton("refused")))

			if answers := s.Private(labslack.Member); len(answers) != 1 || (answers[0].Thread == parent.TS) != tc.inThread {
				t.Errorf("the channel holds:\n%s", s.Transcript())
			}
			if got := s.Modal(labslack.Member).Text; (got == "refused") == (tc.fails == "views.open") {
				t.Errorf("the popup reads %q", got)
			}
		})
	}
}

// listeningAtOneInstant stops Slack's clock, so that no trigger runs out on a busy machine.
func listeningAtOneInstant(t *testing.T) (*labslack.Server, *Client, inbox) {
	now := time.Now()
	s, in := labslack.New(t, labslack.Options{Now: func() time.Time { return now }}), make(inbox, 10)
	c := connect(t, s)
	listen(t, s, c, in)
	return s, c, in
}

func TestASlowAnswerRewritesItsPopupWhichIsNeverStored(t *testing.T) {
	s, c, in := listeningAtOneInstant(t)
	post(t, c, chat.Post{Message: withButton("incident")})
	acked(t)(s.Click(labslack.Member, s.WaitMessage(t, "incident"), "Acknowledge"))
	clicked := next[chat.Click](t, in)
	stored, err := json.Marshal(clicked)
	if must(t, err); strings.Contains(string(stored), clicked.Trigger) {
		t.Errorf("the trigger %q is in %s", clicked.Trigger, stored)
	}

	to := c.Popup(t.Context(), clicked.Origin, chat.Say("checking"))
	must(t, c.Respond(t.Context(), to, chat.Say("checked")))
	if got := s.Modal(labslack.Member); got.Text != "checked" || got.Edits != 1 {
		t.Errorf("the popup reads %q after %d edits", got, got.Edits)
	}
}

func TestAFileReachesAPersonByTheConversationThatAPostNames(t *testing.T) {
	s := labslack.New(t)
	c, file := connect(t, s), chat.File{Name: "a.md", Content: []byte("a")}
	wantKind(t, c.Upload(t.Context(), labslack.Member, "", file), chat.ErrNotInvited, "channel_not_found")
	must(t, c.Upload(t.Context(), post(t, c, chat.Post{Channel: labslack.Member, Message: chat.Say("hello")}).Channel, "", file))
	if len(s.All()) != 0 || len(s.Private(labslack.Member)) != 2 {
		t.Errorf("Slack holds:\n%s", s.Transcript())
	}
}

func TestAPrivateAnswerIsPagedAndDeleted(t *testing.T) {
	s, c, in := listening(t)
	acked(t)(s.Command(labslack.Member, labslack.UninvitedChannel, "/upgrade status"))
	must(t, c.Respond(t.Context(), next[chat.Command](t, in).Origin, withButton("page 1")))
	answer := s.WaitPrivate(t, labslack.Member, "page 1")
	acked(t)(s.Click(labslack.Member, answer, "Acknowledge"))
	clicked := next[chat.Click](t, in)

	must(t, c.Replace(t.Context(), clicked, chat.Say("page 2")))
	if got := s.Current(answer).Text; got != "page 2" {
		t.Errorf("the answer reads %q", got)
	}
	must(t, c.DeleteOriginal(t.Context(), clicked))
	if len(s.Private(labslack.Member)) != 0 || clicked.Trigger != "" {
		t.Errorf("the channel holds:\n%s", s.Transcript())
	}
}

func TestAnswersOutliveTheResponseURL(t *testing.T) {
	s, c, in := listening(t)
	acked(t)(s.Command(labslack.Member, labslack.Channel, "/upgrade status"))
	origin := next[chat.Command](t, in).Origin
	for range 7 {
		must(t, c.Respond(t.Context(), origin, chat.Say("answer")))
	}
	if len(s.Private(labslack.Member)) != 7 || len(s.Calls("chat.postEphemeral")) != 2 {
		t.Errorf("the channel holds:\n%s", s.Transcript())
	}
}

func TestAClickInHomeIsAnsweredInHomeOrDirectly(t *testing.T) {
	s, c, in := listening(t)
	must(t, c.PublishHome(t.Context(), labslack.Member, withButton("fleet")))
	acked(t)(s.Click(labslack.Member, s.Home(labslack.Member), "Acknowledge"))
	clicked := next[chat.Click](t, in)

	must(t, c.Replace(t.Context(), clicked, chat.Say("page 2")))
	must(t, c.Respond(t.Context(), clicked.Origin, chat.Say("done")))
	s.WaitHome(t, labslack.Member, "page 2")
	s.WaitPrivate(t, labslack.Member, "done")
}
