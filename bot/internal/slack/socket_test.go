package slack

import (
	"context"
	"errors"
	"testing"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
)

func TestCommandsClicksAndHomeReachTheHandler(t *testing.T) {
	s, c, in := listening(t)
	acked(t)(s.Command(labslack.Member, labslack.Channel, "/upgrade why <http://prod.example.com|prod.example.com> &amp; more"))
	if got := next[chat.Command](t, in); got.Text != "why prod.example.com & more" || got.User != labslack.Member || got.Channel != labslack.Channel {
		t.Errorf("command: %+v", got)
	}

	parent := post(t, c, chat.Post{Message: chat.Say("parent")})
	reply := post(t, c, chat.Post{Thread: parent.TS, Message: chat.New("two of a kind", chat.Buttons(
		chat.Button{Action: "fix", Label: "One", Value: "1"}, chat.Button{Action: "fix", Label: "Two", Value: "2"}))})
	acked(t)(s.Click(labslack.Outsider, s.WaitMessage(t, "[Two]"), "Two"))
	got := next[chat.Click](t, in)
	if got.Action != "fix" || got.Value != "2" || got.Message != reply || got.Thread != parent.TS || got.Team == labslack.Team || got.Private || got.Home {
		t.Errorf("click: %+v", got)
	}
	if !c.Connected() {
		t.Error("not connected")
	}

	acked(t)(s.OpenHome(labslack.Member))
	if got := next[chat.HomeOpened](t, in); got.User != labslack.Member {
		t.Errorf("home: %+v", got)
	}
}

// stuck never finishes a command, and panics at a Home view.
type stuck struct{ inbox }

func (stuck) Command(ctx context.Context, _ chat.Command) { <-ctx.Done() }
func (stuck) HomeOpened(context.Context, chat.HomeOpened) { panic("a bug") }

func TestEveryEnvelopeIsAcknowledgedWhateverTheHandlerDoes(t *testing.T) {
	s := labslack.New(t)
	listen(t, s, connect(t, s), stuck{})
	acked(t)(s.OpenHome(labslack.Member))
	acked(t)(s.Send("something_new", map[string]any{"a": 1}))
	acked(t)(s.Send("interactive", map[string]any{"type": "block_actions", "user": 5}))
	// More than the 50 events that stall slack-go's socket.
	for range 200 {
		acked(t)(s.Command(labslack.Member, labslack.Channel, "/upgrade why prod"))
	}
}

func TestARepeatedEnvelopeIsHandledOnce(t *testing.T) {
	s, in := labslack.New(t), make(inbox, 10)
	t.Run("listen", func(t *testing.T) {
		listen(t, s, connect(t, s), in)
		first := acked(t)(s.Command(labslack.Member, labslack.Channel, "/upgrade status"))
		acked(t)(s.Replay(first))
		acked(t)(s.Replay(first))
	})
	if len(in) != 1 {
		t.Errorf("handled %d times", len(in))
	}
}

func TestTheSpareSocketTakesCommandsWhileTheOtherRedials(t *testing.T) {
	s, _, in := listening(t)
	s.Inject(labslack.Fault{Kind: labslack.ServerError, Method: openSocket, Times: labslack.Always})
	s.Disconnect("refresh_requested")
	s.Wait(t, "a failed redial", func() bool { return len(s.Calls(openSocket)) > socketCount })
	acked(t)(s.Command(labslack.Member, labslack.Channel, "/upgrade status"))
	next[chat.Command](t, in)

	s.DropSockets()
	s.ClearFaults()
	s.WaitConnected(t, socketCount)
	acked(t)(s.Command(labslack.Member, labslack.Channel, "/upgrade status"))
	next[chat.Command](t, in)
}

func TestRedialsKeepRetryAfter(t *testing.T) {
	s, _, _ := listening(t)
	s.Inject(labslack.Fault{Kind: labslack.RateLimited, Method: openSocket})
	s.Disconnect("warning")
	s.WaitConnected(t, socketCount)
	for _, call := range s.Calls(openSocket) {
		if call.Early {
			t.Error("redialled before Retry-After had passed")
		}
	}
}

func TestListenFailsOnABadAppToken(t *testing.T) {
	s := labslack.New(t)
	for _, token := range []string{"xapp-wrong", labslack.BotToken, ""} {
		c := connect(t, s, func(o *Options) { o.AppToken = token })
		wantKind(t, c.Listen(t.Context(), stuck{}), chat.ErrBadToken, "connections:write")
		if c.Connected() {
			t.Error("connected")
		}
	}
}

func TestCommandTextIsAsTyped(t *testing.T) {
	for sent, typed := range map[string]string{
		"why <http://a.b|a.b>":        "why a.b",
		"why <https://a.b/c>":         "why https://a.b/c",
		"<mailto:a@b.c|a@b.c>":        "a@b.c",
		"<@U1|ann> <#C1|ops> <@U2>":   "@ann #ops @U2",
		"why <cluster>":               "why <cluster>",
		"&lt;http://a.b&gt; &amp;lt;": "<http://a.b> &lt;",
	} {
		if got := asTyped(sent); got != typed {
			t.Errorf("%q gives %q, want %q", sent, got, typed)
		}
	}
}

// fullDisk cannot store a click.
type fullDisk struct{ inbox }

func (fullDisk) Keep(context.Context, chat.Click) (bool, error) {
	return false, errors.New("disk full")
}

func TestAClickThatCannotBeStoredIsNeitherAcknowledgedNorHandled(t *testing.T) {
	s, in := labslack.New(t), make(inbox, 1)
	c := connect(t, s)
	listen(t, s, c, fullDisk{in})
	post(t, c, chat.Post{Message: withButton("stuck")})
	if _, err := s.Click(labslack.Member, s.WaitMessage(t, "stuck"), "Acknowledge"); !errors.Is(err, labslack.ErrNoAck) {
		t.Errorf("the click gives %v", err)
	}
	s.WaitPrivate(t, labslack.Member, "could not be recorded")
	if len(in) > 0 {
		t.Error("it was handled")
	}
}
