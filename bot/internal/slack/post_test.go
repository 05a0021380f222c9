package slack

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
)

func TestAThreadIsPostedEditedAndLinked(t *testing.T) {
	s := labslack.New(t)
	c := connect(t, s)
	parent := post(t, c, chat.Post{Message: withButton("stuck")})
	post(t, c, chat.Post{Thread: parent.TS, Message: chat.New("", chat.Para(chat.Group(labslack.OnCallGroup)))})
	must(t, c.Upload(t.Context(), parent.Channel, parent.TS, chat.File{Name: "report.md", Content: []byte("# Report")}))
	must(t, c.Edit(t.Context(), parent, chat.New("", chat.Header("resolved"))))

	messages := s.Messages(labslack.Channel)
	if len(messages) != 1 || messages[0].Text != "resolved" || messages[0].Edits != 1 {
		t.Fatalf("the channel holds:\n%s", s.Transcript())
	}
	thread := s.Thread(messages[0])
	if len(thread) != 2 || fmt.Sprint(thread[0].Mentions) != "[S0ONCALL]" || thread[1].File.Content != "# Report" {
		t.Errorf("the thread holds:\n%s", s.Transcript())
	}
	link, err := c.Permalink(t.Context(), parent)
	if err != nil || !strings.HasSuffix(link, strings.ReplaceAll(parent.TS, ".", "")) {
		t.Errorf("permalink: %q, %v", link, err)
	}
}

func TestEachFailureHasItsKindAndRemedy(t *testing.T) {
	inject := func(f labslack.Fault) func(*labslack.Server) { return func(s *labslack.Server) { s.Inject(f) } }
	for name, tc := range map[string]struct {
		arrange    func(*labslack.Server)
		post, edit error
		mentions   string
	}{
		"archived":    {func(s *labslack.Server) { s.SetArchived(labslack.Channel, true) }, chat.ErrArchived, chat.ErrArchived, "unarchive channel C0UPGRADES"},
		"uninvited":   {func(s *labslack.Server) { s.SetInvited(labslack.Channel, false) }, chat.ErrNotInvited, nil, "/invite"},
		"revoked":     {func(s *labslack.Server) { s.SetRevoked(true) }, chat.ErrBadToken, chat.ErrBadToken, "xoxb-"},
		"no scope":    {func(s *labslack.Server) { s.WithholdScopes("chat:write") }, chat.ErrMissingScope, chat.ErrMissingScope, "add chat:write"},
		"server down": {(*labslack.Server).Close, chat.ErrUnavailable, chat.ErrUnavailable, "check the network"},
		"429":         {inject(labslack.Fault{Kind: labslack.RateLimited, Times: 2}), chat.ErrRateLimited, chat.ErrRateLimited, ""},
		"500":         {inject(labslack.Fault{Kind: labslack.ServerError, Times: 2}), chat.ErrUnknownOutcome, chat.ErrUnavailable, "500"},
		"lost reply":  {inject(labslack.Fault{Kind: labslack.LostReply, Times: 2}), chat.ErrUnknownOutcome, chat.ErrUnavailable, ""},
		"fatal":       {inject(labslack.Fault{Kind: labslack.Refused, Code: "fatal_error", Times: 2}), chat.ErrUnknownOutcome, chat.ErrUnavailable, "fatal_error"},
		"no code":     {inject(labslack.Fault{Kind: labslack.Refused, Times: 2}), chat.ErrUnknownOutcome, chat.ErrUnavailable, "empty"},
		"new code":    {inject(labslack.Fault{Kind: labslack.Refused, Code: "odd", Times: 2}), chat.ErrRefused, chat.ErrRefused, "odd"},
		"too long":    {inject(labslack.Fault{Kind: labslack.Refused, Code: "msg_too_long", Times: 2}), chat.ErrRejected, chat.ErrRejected, "msg_too_long"},
	} {
		t.Run(name, func(t *testing.T) {
			s := labslack.New(t)
			c := connect(t, s)
			ref := post(t, c, chat.Post{Message: chat.Say("first")})
			c.Close()
			tc.arrange(s)
			_, err := c.Post(t.Context(), chat.Post{Channel: labslack.Channel, Message: chat.Say("second")})
			wantKind(t, err, tc.post, tc.mentions)
			if err := c.Edit(t.Context(), ref, chat.Say("edited")); !errors.Is(err, tc.edit) {
				t.Errorf("edit: got %v, want %v", err, tc.edit)
			}
		})
	}
}

func TestRetryAfterIsPassedOnAndNothingIsRetried(t *testing.T) {
	s := labslack.New(t)
	s.Inject(labslack.Fault{Kind: labslack.RateLimited, RetryAfter: 42 * time.Second})
	_, err := connect(t, s).Post(t.Context(), chat.Post{Channel: labslack.Channel, Message: chat.Say("hello")})
	if chat.RetryAfter(err) != 42*time.Second || len(s.Calls()) != 1 {
		t.Errorf("got %v with Retry-After %v after %d calls", err, chat.RetryAfter(err), len(s.Calls()))
	}
}

func TestAHangingSlackTimesOut(t *testing.T) {
	s := labslack.New(t)
	s.Inject(labslack.Fault{Kind: labslack.Hang})
	c := connect(t, s, func(o *Options) { o.Timeout = 50 * time.Millisecond })
	_, err := c.Identity(t.Context())
	wantKind(t, err, chat.ErrUnavailable, "auth.test")
}

func TestALostPostIsFoundAgain(t *testing.T) {
	s := labslack.New(t)
	c := connect(t, s)
	since := time.Now()
	parent := post(t, c, chat.Post{Key: "parent", Message: chat.Say("parent")})
	for _, thread := range []string{"", parent.TS} {
		s.Inject(labslack.Fault{Kind: labslack.LostReply, Method: postMessage}, labslack.Fault{Kind: labslack.ErrorAfterDone, Method: completeUpload})
		_, err := c.Post(t.Context(), chat.Post{Channel: labslack.Channel, Thread: thread, Key: "lost" + thread, Message: chat.Say("lost in " + thread + "!")})
		wantKind(t, err, chat.ErrUnknownOutcome, "")
		wantKind(t, c.Upload(t.Context(), labslack.Channel, thread, chat.File{Name: "a.md", Content: []byte("a")}), chat.ErrUnknownOutcome, "")
		for range historyPage + 1 {
			s.Say(labslack.Member, labslack.Channel, "chatter")
		}

		ref, found, err := c.Find(t.Context(), chat.Search{Channel: labslack.Channel, Thread: thread, Key: "lost" + thread, Since: since})
		if want := s.WaitMessage(t, "lost in "+thread+"!"); err != nil || !found || ref.TS != want.TS {
			t.Errorf("thread %q: got %v, %v, %v; want %s", thread, ref, found, err, want.TS)
		}
		if _, found, err := c.Find(t.Context(), chat.Search{Channel: labslack.Channel, Thread: thread, FileName: "a.md", Since: since}); err != nil || !found {
			t.Errorf("thread %q: the file was not found: %v", thread, err)
		}
		if _, found, err := c.Find(t.Context(), chat.Search{Channel: labslack.Channel, Thread: thread, Key: "never", Since: since}); err != nil || found {
			t.Errorf("thread %q: found what was never posted: %v", thread, err)
		}
	}
	if _, found, _ := c.Find(t.Context(), chat.Search{Channel: labslack.Channel, Key: "parent", Since: since.Add(time.Hour)}); found {
		t.Error("found a post from long before the attempt")
	}
	s.WithholdScopes("channels:history")
	_, _, err := c.Find(t.Context(), chat.Search{Channel: labslack.Channel, Key: "lost", Since: since})
	wantKind(t, err, chat.ErrMissingScope, "channels:history")
}

func TestAReplyToADeletedParentIsTakenBack(t *testing.T) {
	s := labslack.New(t)
	c := connect(t, s)
	parent := post(t, c, chat.Post{Message: chat.Say("parent")})
	s.Delete(s.WaitMessage(t, "parent"))

	_, err := c.Post(t.Context(), chat.Post{Channel: labslack.Channel, Thread: parent.TS, Message: chat.Say("reply")})
	wantKind(t, err, chat.ErrDeleted, "")
	wantKind(t, c.Edit(t.Context(), parent, chat.Say("edit")), chat.ErrDeleted, "")
	if len(s.All()) != 0 {
		t.Errorf("the channel holds:\n%s", s.Transcript())
	}
}
