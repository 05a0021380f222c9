package slack

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
)

// show posts a message to the strict local Slack, and gives what a reader sees.
func show(t testing.TB, s *labslack.Server, c *Client, m chat.Message) labslack.Message {
	t.Helper()
	return s.Current(labslack.Message{TS: post(t, c, chat.Post{Message: m}).TS})
}

func TestAnyMessageIsAcceptedEverywhereAndNothingInItGoesLive(t *testing.T) {
	s := labslack.New(t)
	c := connect(t, s)
	edited := post(t, c, chat.Post{Message: chat.Say("to be edited")})
	meant := []string{meantUser, meantGroup, meantChannel, meantLink}
	rapid.Check(t, func(rt *rapid.T) {
		m := anyMessage().Draw(rt, "message")
		for _, err := range []error{
			c.Edit(t.Context(), edited, m),
			c.PublishHome(t.Context(), labslack.Member, m),
		} {
			if err != nil {
				rt.Fatal(err)
			}
		}
		for _, shown := range []labslack.Message{s.Current(labslack.Message{TS: edited.TS}), s.Home(labslack.Member)} {
			for _, live := range slices.Concat(shown.Mentions, shown.Links) {
				if !slices.Contains(meant, live) {
					rt.Fatalf("%q went live in %s with fallback %q", live, shown.Blocks, shown.Fallback)
				}
			}
		}
		if fallback(m) == "" {
			rt.Fatal("no fallback text")
		}
	})
}

func TestTextArrivesAsItWasWritten(t *testing.T) {
	s := labslack.New(t)
	c := connect(t, s)
	rapid.Check(t, func(rt *rapid.T) {
		text := "a " + strings.Join(rapid.SliceOfN(rapid.SampledFrom(troubles), 1, 6).Draw(rt, "pieces"), "")
		half := len(text) / 2
		m := chat.New(text, chat.Para(chat.Text(text)), chat.Header(text), chat.Quote(chat.Bold(text)), chat.Pre(text),
			chat.List(chat.Line{chat.Code(text)}), chat.Context(chat.Text(text)), chat.Context(chat.Link(text, meantLink)),
			chat.Context(chat.Text(text[:half]), chat.Text(text[half:])))
		var want []string
		for _, b := range tidy(m).Blocks {
			want = append(want, b.String())
		}
		if got := show(t, s, c, m).Text; got != strings.Join(want, "\n") || !strings.HasPrefix(got, printable(text)) {
			rt.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestTheSizeThatChatReckonsIsNeverTooSmall(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		m := tidy(chat.Message{Blocks: []chat.Block{anyBlock().Draw(rt, "block")}})
		blocks := render(m, chat.Room{Blocks: 1 << 30, Bytes: 1 << 30})
		data, err := json.Marshal(blocks)
		must(t, err)
		if (chat.Room{Blocks: len(blocks), Bytes: len(data) - 1}).Holds(m) || (chat.Room{Blocks: len(blocks) - 1, Bytes: 1 << 30}).Holds(m) {
			rt.Fatalf("it is larger than reckoned: %s", data)
		}
	})
}

func TestAMessageIsShortenedOnlyIfItDoesNotFitAndThenSaysSo(t *testing.T) {
	s := labslack.New(t)
	c := connect(t, s)
	incident := func(nodes int) chat.Message {
		items := make([]chat.Line, nodes)
		for i := range items {
			items[i] = chat.Line{chat.Code(fmt.Sprint("worker-", i)), chat.Text(" since "), chat.Time(time.Unix(1, 0))}
		}
		return chat.Say("the cause").With(chat.List(items...), withButton("").Blocks[0])
	}
	most := chat.InMessage.Most(500, incident)
	if got := show(t, s, c, incident(most)); got.Text != incident(most).String() {
		t.Errorf("a message that fits became:\n%s", got)
	}
	for name, m := range map[string]chat.Message{
		"long list":   incident(500),
		"long log":    incident(1).With(chat.Pre(strings.Repeat("a line of the log\n", 100_000))),
		"many blocks": chat.Say("the cause").With(slices.Repeat([]chat.Block{chat.Para(chat.Text("more"))}, 200)...).With(incident(1).Blocks...),
	} {
		if got := show(t, s, c, m); !got.Contains("the cause", "[Acknowledge]", "Shortened") {
			t.Errorf("%s became:\n%s", name, got)
		}
	}
}

func TestAButtonComesBackWholeOrIsLeftOutWithANote(t *testing.T) {
	s, c, in := listening(t)
	value := strings.Repeat("v", chat.MaxValue)
	shown := show(t, s, c, chat.New("buttons", chat.Buttons(
		chat.Button{Action: "page#2", Label: "Fits", Value: value},
		chat.Button{Action: "page", Label: "Too long", Value: value + "v"})))
	if len(shown.Buttons) != 1 || !shown.Contains("A button is left out") {
		t.Errorf("got:\n%s", shown)
	}
	acked(t)(s.Click(labslack.Member, shown, "Fits"))
	if got := next[chat.Click](t, in); got.Action != "page#2" || got.Value != value {
		t.Errorf("got %+v", got)
	}
}

func TestFallbackTextIsReadableAndInert(t *testing.T) {
	for text, want := range map[string]string{
		"prod-east: 4.19 x86_64 is stuck": "prod-east: 4.19 x86_64 is stuck",
		"<!channel> & <@U1>":              "&lt;!channel&gt; &amp; &lt;@U1&gt;",
		"`a` *b* _c_ ~d~":                 "ˋaˋ ∗b* ˍc_ ∼d~",
		"> :x:":                           "› :\u2060x:\u2060",
		"https://a.example.com":           "https:\u2060//a.example.com",
	} {
		if got := fallback(chat.Say(text)); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestTimesAreLeftToTheReadersZone(t *testing.T) {
	at := time.Unix(1655025240, 0)
	data, err := json.Marshal(render(chat.New("", chat.Para(chat.Time(at)), chat.Context(chat.Text("Checked "), chat.Ago(at))), chat.InMessage))
	must(t, err)
	for _, want := range []string{`"type":"date","timestamp":1655025240`, `"type":"context"`, `!date^1655025240^{ago}|12 Jun 2022 09:14 UTC`} {
		if !strings.Contains(string(data), want) {
			t.Errorf("no %s in %s", want, data)
		}
	}
}
