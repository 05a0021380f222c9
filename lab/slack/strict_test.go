package slack_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/slack"
)

func TestBlocksAreAcceptedAtEachLimitAndRefusedPastIt(t *testing.T) {
	chars := func(n int) string { return strings.Repeat("é", n) }
	times := func(n int, item string) string { return strings.Join(slices.Repeat([]string{item}, n), ",") }
	confirm := func(title, text, yes int) string {
		return actions(button("b", fmt.Sprintf(`,"confirm":{"title":%s,"text":%s,"confirm":%s,"deny":%s}`,
			plain(chars(title)), plain(chars(text)), plain(chars(yes)), plain("no"))))
	}
	s := slack.New(t)
	for name, tc := range map[string]struct {
		limit int
		build func(n int) string
	}{
		"blocks":         {50, func(n int) string { return times(n, `{"type":"divider"}`) }},
		"section":        {3000, func(n int) string { return `{"type":"section","text":` + plain(chars(n)) + `}` }},
		"fields":         {10, func(n int) string { return `{"type":"section","fields":[` + times(n, plain("f")) + `]}` }},
		"field":          {2000, func(n int) string { return `{"type":"section","fields":[` + plain(chars(n)) + `]}` }},
		"header":         {150, func(n int) string { return `{"type":"header","text":` + plain(chars(n)) + `}` }},
		"context":        {10, func(n int) string { return `{"type":"context","elements":[` + times(n, plain("c")) + `]}` }},
		"buttons":        {25, func(n int) string { return actions(times(n, button("b", ""))) }},
		"label":          {75, func(n int) string { return actions(button(chars(n), "")) }},
		"value":          {2000, func(n int) string { return actions(button("b", `,"value":"`+chars(n)+`"`)) }},
		"action_id":      {255, func(n int) string { return actions(button("b", `,"action_id":"`+chars(n)+`"`)) }},
		"block_id":       {255, func(n int) string { return `{"type":"divider","block_id":"` + chars(n) + `"}` }},
		"confirm title":  {100, func(n int) string { return confirm(n, 1, 1) }},
		"confirm text":   {300, func(n int) string { return confirm(1, n, 1) }},
		"confirm button": {30, func(n int) string { return confirm(1, 1, n) }},
		"same action_id": {1, func(n int) string { return actions(times(n, button("b", `,"action_id":"a"`))) }},
		"same block_id":  {1, func(n int) string { return times(n, `{"type":"divider","block_id":"a"}`) }},
	} {
		if a := call(t, s, "chat.postMessage", "blocks", blocks(tc.build(tc.limit))); !a.OK {
			t.Errorf("%s at its limit: %s %v", name, a.Error, a.Details)
		}
		if a := call(t, s, "chat.postMessage", "blocks", blocks(tc.build(tc.limit+1))); a.Error != "invalid_blocks" || len(a.Details.Messages) == 0 {
			t.Errorf("%s past its limit: %+v", name, a)
		}
	}
}

func TestMalformedBlocksAreRefused(t *testing.T) {
	s := slack.New(t)
	for name, block := range map[string]string{
		"unknown key":      `{"type":"divider","colour":"red"}`,
		"unknown type":     `{"type":"banner"}`,
		"not an object":    `null`,
		"empty section":    `{"type":"section"}`,
		"mrkdwn header":    `{"type":"header","text":{"type":"mrkdwn","text":"a"}}`,
		"emoji in mrkdwn":  `{"type":"section","text":{"type":"mrkdwn","text":"a","emoji":false}}`,
		"no buttons":       actions(),
		"default style":    actions(button("b", `,"style":"default"`)),
		"empty text":       rich(`{"type":"text","text":""}`),
		"no elements":      rich(""),
		"a name for an id": rich(`{"type":"user","user_id":"ann"}`),
		"a string time":    rich(`{"type":"date","timestamp":"1","format":"{time}"}`),
	} {
		if a := call(t, s, "chat.postMessage", "blocks", blocks(block)); a.Error != "invalid_blocks" {
			t.Errorf("%s: %+v", name, a)
		}
	}
}

func TestCallsAreRefusedWithSlacksCodes(t *testing.T) {
	s := slack.New(t)
	s.SetChannel(slack.Conversation{ID: "C0OLD", Archived: true})
	s.SetChannel(slack.Conversation{ID: "C0SECRET", Private: true, Uninvited: true})
	s.WithholdScopes("groups:history")
	s.Say(slack.Member, slack.Channel, "a person's")
	theirs := s.WaitMessage(t, "a person's").TS
	ts := call(t, s, "chat.postMessage", "blocks", blocks(rich(`{"type":"text","text":"a"}`))).TS
	for want, args := range map[string][]string{
		"unknown_method":         {"chat.shout"},
		"not_authed":             {"auth.test", "token", ""},
		"invalid_auth":           {"auth.test", "token", "xoxb-wrong"},
		"not_allowed_token_type": {"apps.connections.open"},
		"missing_scope":          {"conversations.history", "channel", slack.PrivateChannel},
		"no_text":                {"chat.postMessage"},
		"invalid_blocks_format":  {"chat.postMessage", "blocks", "[{"},
		"msg_blocks_too_long":    {"chat.postMessage", "blocks", blocks(rich(`{"type":"text","text":"` + strings.Repeat("a", 12000) + `"}`))},
		"not_in_channel":         {"chat.postMessage", "channel", slack.UninvitedChannel, "text", "a"},
		"channel_not_found":      {"chat.postMessage", "channel", "C0SECRET", "text", "a"},
		"is_archived":            {"chat.postMessage", "channel", "C0OLD", "text", "a"},
		"msg_too_long":           {"chat.update", "ts", ts, "text", strings.Repeat("a", 4001)},
		"block_mismatch":         {"chat.update", "ts", ts, "blocks", blocks(`{"type":"divider"}`)},
		"message_not_found":      {"chat.update", "ts", "1.000000", "text", "a"},
		"cant_update_message":    {"chat.update", "ts", theirs, "text", "a"},
		"thread_not_found":       {"conversations.replies", "ts", "1.000000"},
		"user_not_in_channel":    {"chat.postEphemeral", "user", "U0NOBODY", "text", "a"},
		"file_not_found":         {"files.completeUploadExternal", "files", `[{"id":"F1"}]`},
		"invalid_arguments":      {"views.publish", "user_id", slack.Member, "view", `{"type":"home","blocks":[{}]}`},
	} {
		if a := call(t, s, args[0], args[1:]...); a.OK || a.Error != want || a.status != http.StatusOK {
			t.Errorf("%s: got %q with HTTP %d, want %s", args[0], a.Error, a.status, want)
		}
	}
}

func TestMetadataIsDroppedIfBadAndShownOnlyWhenAskedFor(t *testing.T) {
	s := slack.New(t)
	call(t, s, "chat.postMessage", "text", "a", "metadata", `{"event_type":"bad-type","event_payload":{"k":"v"}}`)
	ts := call(t, s, "chat.postMessage", "text", "b", "metadata", `{"event_type":"good","event_payload":{"k":"v"}}`).TS
	call(t, s, "chat.update", "ts", ts, "text", "edited")
	for flag, want := range map[string]string{"0": "[{{good map[]}} {{ map[]}}]", "1": "[{{good map[k:v]}} {{ map[]}}]"} {
		if got := fmt.Sprint(call(t, s, "conversations.history", "include_all_metadata", flag).Messages); got != want {
			t.Errorf("include_all_metadata=%s: got %s, want %s", flag, got, want)
		}
	}
}

func TestMarkupGoesLiveAsInSlack(t *testing.T) {
	s := slack.New(t)
	call(t, s, "chat.postMessage", "text", "<!channel> *<@U1>* `x` &lt;@U2&gt; http://a.example.com")
	m := s.All()[0]
	if got := fmt.Sprintf("%s %v %v", m.Text, m.Mentions, m.Links); got != "@channel @U1 x <@U2> http://a.example.com [channel U1] [http://a.example.com]" {
		t.Error(got)
	}
}

func TestPostsAreLimitedPerChannel(t *testing.T) {
	s := slack.New(t, slack.Options{RateLimits: true})
	a := answer{OK: true}
	for i := 0; a.OK && i < 200; i++ {
		a = call(t, s, "chat.postMessage", "text", "a")
	}
	if a.status != http.StatusTooManyRequests || a.header.Get("Retry-After") != "1" {
		t.Errorf("got %+v", a)
	}
	if a := call(t, s, "chat.postMessage", "channel", slack.SecondChannel, "text", "a"); !a.OK {
		t.Errorf("another channel: %s", a.Error)
	}
}

func TestACallBeforeRetryAfterIsMarkedEarly(t *testing.T) {
	s := slack.New(t)
	s.Inject(slack.Fault{Kind: slack.RateLimited, Every: 2, RetryAfter: time.Hour})
	var got []string
	for i := range 4 {
		call(t, s, "auth.test")
		got = append(got, fmt.Sprint(s.Calls()[i].Fault, s.Calls()[i].Early))
	}
	if want := []string{"false", "429false", "true", "true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAResponseURLOverwritesByDefaultAndWearsOut(t *testing.T) {
	var ahead atomic.Int64
	s := slack.New(t, slack.Options{Now: func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }})
	payloads := connect(t, s)
	call(t, s, "chat.postMessage", "blocks", blocks(actions(button("Go", ""))))
	m := s.All()[0]
	click := func() string {
		_, err := s.Click(slack.Member, m, "Go")
		must(t, err)
		return (<-payloads).ResponseURL
	}
	respond := func(to, body string) string { return send(t, to, "application/json", body).Error }

	first, second := click(), click()
	for range 4 {
		respond(first, `{"text":"aside","replace_original":false}`)
	}
	respond(first, `{"text":"overwritten"}`)
	if s.Current(m).Text != "overwritten" || len(s.Private(slack.Member)) != 4 {
		t.Errorf("the channel holds:\n%s", s.Transcript())
	}
	if got := respond(first, `{"text":"sixth"}`); got != "used_url" {
		t.Errorf("a sixth use: %q", got)
	}
	ahead.Store(int64(31 * time.Minute))
	if got := respond(second, `{"text":"late"}`); got != "expired_url" {
		t.Errorf("after 31 minutes: %q", got)
	}
}

func TestATriggerOpensOneModalWithinThreeSeconds(t *testing.T) {
	var ahead atomic.Int64
	start := time.Now()
	s := slack.New(t, slack.Options{Now: func() time.Time { return start.Add(time.Duration(ahead.Load())) }})
	payloads := connect(t, s)
	trigger := func() string {
		_, err := s.Command(slack.Member, slack.Channel, "/upgrade")
		must(t, err)
		return (<-payloads).Trigger
	}
	first, second := trigger(), trigger()
	id := call(t, s, "views.open", "trigger_id", first, "view", modal(strings.Repeat("é", 24), "wait")).View.ID
	call(t, s, "views.update", "view_id", id, "view", modal("title", "done"))
	if s.Modal(slack.Member).Text != "done" || s.Modal(slack.Approver).Text != "" {
		t.Errorf("the member sees %q, and the approver %q", s.Modal(slack.Member), s.Modal(slack.Approver))
	}
	ahead.Store(int64(3001 * time.Millisecond))
	for want, args := range map[string][]string{
		"exchanged_trigger_id": {"views.open", "trigger_id", first, "view", modal("title", "a")},
		"expired_trigger_id":   {"views.open", "trigger_id", second, "view", modal("title", "a")},
		"invalid_trigger_id":   {"views.open", "trigger_id", "1.2.3", "view", modal("title", "a")},
		"invalid_arguments":    {"views.update", "view_id", id, "view", modal(strings.Repeat("é", 25), "a")},
		"not_found":            {"views.update", "view_id", "V1", "view", modal("title", "a")},
	} {
		if a := call(t, s, args[0], args[1:]...); a.Error != want {
			t.Errorf("%s: got %q, want %s", args[0], a.Error, want)
		}
	}
}

func TestAnEphemeralShowsInAThreadOnlyByTheWebAPIAndAfterAReply(t *testing.T) {
	s := slack.New(t)
	payloads := connect(t, s)
	ts := call(t, s, "chat.postMessage", "blocks", blocks(actions(button("Go", "")))).TS
	call(t, s, "chat.postEphemeral", "user", slack.Member, "thread_ts", ts, "text", "lost")
	call(t, s, "chat.postMessage", "thread_ts", ts, "text", "a reply")
	call(t, s, "chat.postEphemeral", "user", slack.Member, "thread_ts", ts, "text", "in the thread")
	_, err := s.Click(slack.Member, s.All()[0], "Go")
	must(t, err)
	send(t, (<-payloads).ResponseURL, "application/json", `{"text":"in the channel","replace_original":false,"thread_ts":"`+ts+`"}`)

	var got []string
	for _, m := range s.Private(slack.Member) {
		got = append(got, m.Text+":"+m.Thread)
	}
	if want := []string{"in the thread:" + ts, "in the channel:"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestACommandNeedsASocketItsNameAndAColleague(t *testing.T) {
	s := slack.New(t)
	if _, err := s.Command(slack.Member, slack.Channel, "/upgrade status"); !errors.Is(err, slack.ErrNotConnected) {
		t.Errorf("with no socket: %v", err)
	}
	connect(t, s)
	for user, line := range map[string]string{slack.Member: "/upgrades", slack.Outsider: "/upgrade"} {
		if _, err := s.Command(user, slack.Channel, line); err == nil {
			t.Errorf("%s could run %s", user, line)
		}
	}
}
