package slack_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/upgradebot/upgradebot/lab/browser"
	"github.com/upgradebot/upgradebot/lab/slack"
)

func TestThePageInARealBrowser(t *testing.T) {
	const html = "<img src=x onerror=alert(1)><b>bold</b>"
	s := slack.New(t)
	payloads := connect(t, s)
	confirm := fmt.Sprintf(`,"value":"7","confirm":{"title":%s,"text":%s,"confirm":%s,"deny":%s}`, plain("Sure?"), plain(html), plain("Yes"), plain("No"))
	ts := call(t, s, "chat.postMessage", "blocks", blocks(
		rich(`{"type":"text","text":"`+html+strings.Repeat("wide", 40)+`"}`),
		`{"type":"section","text":{"type":"mrkdwn","text":"<javascript:alert(1)|a script link>"}}`,
		actions(button("Resume", confirm)))).TS
	call(t, s, "chat.postMessage", "thread_ts", ts, "text", "the evidence")
	p := browser.Open(t, s.URL())

	t.Run("text stays text and inside the screen", func(t *testing.T) {
		p.WaitText(t, html)
		if n := browser.Eval[int](t, p, `document.querySelectorAll(".part :is(img, b, a)").length`); n != 0 {
			t.Errorf("%d elements came from a message", n)
		}
		if !p.OnScreen(t, "widewide") || !p.OnScreen(t, "Resume") || p.OnScreen(t, "the evidence") {
			t.Errorf("the first screen shows:\n%s", p.Text(t))
		}
	})
	t.Run("a click is sent only once it is confirmed", func(t *testing.T) {
		p.Click(t, "Resume")
		p.Click(t, "No")
		p.Become(t, slack.Member)
		p.Click(t, "Resume")
		p.Click(t, "Yes")
		if got := <-payloads; got.User.ID != slack.Member || got.Actions[0].Value != "7" {
			t.Errorf("got %+v", got)
		}
	})
	t.Run("a modal is for one user, and closes at once", func(t *testing.T) {
		for how, leave := range map[string]func(){
			"Close":         func() { p.Click(t, "Close") },
			"another click": func() { p.Click(t, "# upgrades") },
			"another user":  func() { p.Become(t, slack.Guest) },
		} {
			p.Become(t, slack.Member)
			p.Type(t, "/upgrade")
			call(t, s, "views.open", "trigger_id", (<-payloads).Trigger, "view", modal("Title", "before "+how))
			if p.WaitText(t, "before "+how); !p.OnScreen(t, "before "+how) || !p.OnScreen(t, "Resume") {
				t.Errorf("the screen shows:\n%s", p.Text(t))
			}
			leave()
			s.Wait(t, "the modal to close", func() bool { return s.Modal(slack.Member).TS == "" })
			if p.OnScreen(t, "before "+how) {
				t.Errorf("it still shows after %s", how)
			}
		}
		p.Become(t, slack.Member)
	})
	t.Run("a command's answer is private", func(t *testing.T) {
		p.Type(t, "/upgrade status")
		got := <-payloads
		send(t, got.ResponseURL, "application/json", `{"text":"answer to `+got.Text+`"}`)
		p.WaitText(t, "answer to status")
		p.Become(t, slack.Approver)
		call(t, s, "chat.postEphemeral", "user", slack.Approver, "text", "for the approver")
		p.WaitText(t, "for the approver")
		if strings.Contains(p.Text(t), "answer to status") {
			t.Error("another user sees the answer")
		}
	})
	t.Run("a thread opens and follows edits", func(t *testing.T) {
		p.Click(t, "1 reply")
		p.WaitText(t, "the evidence")
		call(t, s, "chat.update", "ts", ts, "text", "resolved")
		p.WaitText(t, "resolved")
		p.Click(t, "✕")
	})
	t.Run("opening Home tells the app", func(t *testing.T) {
		p.Click(t, "Home")
		call(t, s, "views.publish", "user_id", (<-payloads).Event.User, "view", `{"type":"home","blocks":[{"type":"header","text":`+plain("The fleet")+`}]}`)
		p.WaitText(t, "The fleet")
	})
	t.Run("a permalink opens its thread", func(t *testing.T) {
		p.Go(t, s.URL()+"archives/"+slack.Channel+"/p"+strings.ReplaceAll(ts, ".", ""))
		p.WaitText(t, "the evidence")
	})
}
