package outbox

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/slack"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
)

// rig is a sender between a store and the local Slack.
type rig struct {
	*Sender
	t         *testing.T
	workspace *labslack.Server
	lease     store.Lease
	log       strings.Builder // read only while the sender is stopped
}

func newRig(t *testing.T, s *store.Store) *rig {
	r := &rig{t: t, workspace: labslack.New(t)}
	log := slog.New(slog.NewTextHandler(&r.log, nil))
	client, err := slack.New(slack.Options{BotToken: labslack.BotToken, AppToken: labslack.AppToken, APIURL: r.workspace.APIURL(), Log: log})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	r.Sender = &Sender{Store: s, Slack: client, Log: log, Tried: func(store.Due, error) {}, Pace: Pace{Post: time.Millisecond, Edit: time.Millisecond, Retry: 2 * time.Millisecond, Patience: time.Hour}}
	r.lease = storetest.Get(t, s, func(tx *store.Tx) (store.Lease, error) { return tx.AcquireLease("test", time.Hour) })
	return r
}

func (r *rig) enqueue(messages ...store.Outgoing) {
	storetest.Update(r.t, r.Store, func(tx *store.Tx) (err error) {
		for _, m := range messages {
			err = errors.Join(err, tx.Enqueue(m))
		}
		return err
	})
}

// sendUntil runs the sender until only so many messages are left.
func (r *rig) sendUntil(left int) {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), labslack.Patience)
	defer cancel()
	var sending sync.WaitGroup
	sending.Go(func() { _ = r.Run(ctx, r.lease) })
	for storetest.Get(r.t, r.Store, (*store.Tx).Backlog).Depth > left && ctx.Err() == nil {
		time.Sleep(10 * time.Millisecond)
	}
	late := ctx.Err()
	cancel()
	if sending.Wait(); late != nil {
		r.t.Fatalf("the outbox does not empty:\n%s\n%s", r.log.String(), r.workspace.Transcript())
	}
}

// expect checks the channel: each thread's texts joined by " > ", oldest first.
func (r *rig) expect(want ...string) {
	r.t.Helper()
	var got []string
	for _, parent := range r.workspace.Messages(labslack.Channel) {
		thread := parent.Text
		for _, m := range r.workspace.Thread(parent) {
			if thread += " > "; m.File != nil {
				thread += m.File.Name
			} else {
				thread += m.Text
			}
		}
		got = append(got, thread)
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		r.t.Errorf("the channel has\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func post(key, text string) store.Outgoing {
	return store.Outgoing{Key: key, Channel: labslack.Channel, Message: chat.Say(text)}
}

func reply(parent, text string) store.Outgoing {
	return store.Outgoing{Parent: parent, Message: chat.Say(text)}
}

func TestEveryMessageArrivesOnceAndInOrderThroughFaults(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		r := newRig(t, s)
		r.workspace.Inject(
			labslack.Fault{Kind: labslack.RateLimited, Every: 17, Times: 4},
			labslack.Fault{Kind: labslack.ServerError, Every: 11, Times: labslack.Always},
			labslack.Fault{Kind: labslack.LostReply, Every: 7, Times: labslack.Always},
			labslack.Fault{Kind: labslack.ErrorAfterDone, Every: 13, Times: labslack.Always})
		var want []string
		for n := range 8 {
			key := fmt.Sprint(n)
			r.enqueue(post(key, "open"), reply(key, "a"), store.Outgoing{Parent: key, File: &chat.File{Name: "b.md", Content: []byte("b")}}, reply(key, "c"))
			want = append(want, key+" resolved > a > b.md > c > d")
		}
		r.sendUntil(16)
		for n := range 8 {
			r.enqueue(post(fmt.Sprint(n), fmt.Sprint(n, " resolved")), reply(fmt.Sprint(n), "d"))
		}
		r.sendUntil(0)
		r.expect(want...)
	})
}

func TestRetryAfterIsKept(t *testing.T) {
	r := newRig(t, storetest.New(t))
	r.workspace.Inject(labslack.Fault{Kind: labslack.RateLimited, Method: "chat.postMessage", Times: 2})
	r.enqueue(post("a", "a"), post("b", "b"))
	r.sendUntil(0)
	r.expect("a", "b")
	if calls := r.workspace.Calls(); slices.ContainsFunc(calls, func(c labslack.Call) bool { return c.Early }) {
		t.Errorf("a call came before Retry-After: %+v", calls)
	}
}

func TestSlacksPaceIsNeverLimited(t *testing.T) {
	r := newRig(t, storetest.New(t))
	r.Pace = SlackPace
	r.workspace.SetRateLimits(true)
	for range postBurst + 3 {
		r.enqueue(post("", "hello"))
	}
	r.sendUntil(0)
	if calls := r.workspace.Calls("chat.postMessage"); len(calls) != postBurst+3 {
		t.Errorf("%d posts took %d calls", postBurst+3, len(calls))
	}
}

func TestClicksAndBlockersGoFirstWithoutJumpingTheirThread(t *testing.T) {
	r := newRig(t, storetest.New(t))
	blocker, answer := post("blocker", "blocker"), reply("old", "answer")
	blocker.Priority, answer.Priority = store.PriorityBlocker, store.PriorityClick
	r.enqueue(post("digest", "digest"), post("old", "old"), reply("old", "evidence"), blocker, answer)
	r.sendUntil(0)
	var got []string
	for _, m := range r.workspace.All() {
		got = append(got, m.Text)
	}
	if want := []string{"old", "evidence", "answer", "blocker", "digest"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWaitingEditsMerge(t *testing.T) {
	r := newRig(t, storetest.New(t))
	r.enqueue(post("a", "0%"))
	r.sendUntil(0)
	r.enqueue(post("a", "10%"), post("a", "20%"), post("a", "30%"))
	r.sendUntil(0)
	r.expect("30%")
	if edits := r.workspace.Calls("chat.update"); len(edits) != 1 {
		t.Errorf("%d edits were sent", len(edits))
	}
}

func TestAPostThatItsSenderDiedOnIsFoundAndBroughtUpToDate(t *testing.T) {
	r := newRig(t, storetest.New(t))
	r.enqueue(post("a", "open"))
	d, err := r.begin(t.Context(), r.lease, "a")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := r.Slack.Post(t.Context(), chat.Post{Channel: d.Channel, Key: d.tag(), Message: d.Message}); err != nil {
		t.Fatal(err)
	}
	r.enqueue(post("a", "resolved"))
	r.sendUntil(0)
	r.expect("resolved")
}

func TestWithoutHistoryALostReplyRepeatsRatherThanLoses(t *testing.T) {
	r := newRig(t, storetest.New(t))
	r.workspace.WithholdScopes("channels:history", "groups:history")
	r.workspace.Inject(labslack.Fault{Kind: labslack.LostReply, Method: "chat.postMessage"})
	r.enqueue(post("a", "a"))
	r.sendUntil(0)
	r.expect("a", "a")
}

func TestADeletedParentIsPostedAnew(t *testing.T) {
	for want, next := range map[string]store.Outgoing{"edited": post("a", "edited"), "open > news": reply("a", "news")} {
		r := newRig(t, storetest.New(t))
		r.enqueue(post("a", "open"))
		r.sendUntil(0)
		r.workspace.Delete(r.workspace.Messages(labslack.Channel)[0])
		r.enqueue(next)
		r.sendUntil(0)
		r.expect(want)
	}
}

func TestAClosedChannelHoldsOnlyItsOwnMessages(t *testing.T) {
	for remedy, open := range map[string]func(*labslack.Server, bool){
		"/invite":   func(s *labslack.Server, open bool) { s.SetInvited(labslack.Channel, open) },
		"unarchive": func(s *labslack.Server, open bool) { s.SetArchived(labslack.Channel, !open) },
	} {
		r := newRig(t, storetest.New(t))
		open(r.workspace, false)
		r.enqueue(post("a", "a"), reply("a", "b"), store.Outgoing{Channel: labslack.SecondChannel, Message: chat.Say("elsewhere")})
		r.sendUntil(2)
		if log := strings.ToLower(r.log.String()); !strings.Contains(log, remedy) || len(r.workspace.Messages(labslack.SecondChannel)) != 1 {
			t.Errorf("want %q in the log, and the other channel served:\n%s", remedy, log)
		}
		open(r.workspace, true)
		r.sendUntil(0)
		r.expect("a > b")
	}
}

func TestARefusedLayoutIsSentAsText(t *testing.T) {
	r := newRig(t, storetest.New(t))
	r.workspace.Inject(labslack.Fault{Kind: labslack.Refused, Code: "invalid_blocks", Method: "chat.postMessage"})
	r.enqueue(post("a", "stuck"))
	r.sendUntil(0)
	r.expect("stuck")
}

func TestAFormerLeaderPostsNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		r := newRig(t, s)
		r.enqueue(post("a", "a"))
		storetest.Update(t, s, func(tx *store.Tx) error { return tx.Leave(r.lease.Holder) })
		if err := r.Run(t.Context(), r.lease); !errors.Is(err, store.ErrLeaseLost) {
			t.Errorf("got %v", err)
		}
		r.expect()
	})
}

func TestOnlyAFaultOfTheContentDropsAMessage(t *testing.T) {
	r := newRig(t, storetest.New(t))
	var want []string
	for _, code := range []string{"a_new_code", "accesslimited", "ekm_access_denied", "message_limit_exceeded", "org_login_required", "restricted_action_thread_locked", "update_failed"} {
		r.enqueue(post(code, "open"))
		r.sendUntil(0)
		for _, method := range []string{"chat.postMessage", "chat.update"} {
			r.workspace.Inject(labslack.Fault{Kind: labslack.Refused, Code: code, Method: method, Times: 3})
		}
		r.enqueue(post(code, code), reply(code, "a"), reply(code, "b"))
		r.sendUntil(0)
		want = append(want, code+" > a > b")
	}
	r.workspace.Inject(labslack.Fault{Kind: labslack.Refused, Code: "msg_too_long", Times: 2})
	r.enqueue(post("long", "long"))
	r.sendUntil(0)
	r.expect(want...)
}

// lockedThreads is a Slack in which no thread takes a reply.
type lockedThreads struct{ chat.Poster }

func (l lockedThreads) Post(ctx context.Context, p chat.Post) (chat.Ref, error) {
	if p.Thread != "" {
		return chat.Ref{}, &chat.Error{Kind: chat.ErrThreadLocked}
	}
	return l.Poster.Post(ctx, p)
}

func TestRefusedRepliesHoldUpNoOtherThreadAndEndInTheChannel(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		r := newRig(t, s)
		// Each is due again before the channel is, and outranks the digest.
		r.Slack, r.Pace.Post, r.Pace.Retry = lockedThreads{r.Slack}, 10*time.Millisecond, time.Microsecond
		for _, key := range []string{"a", "b"} {
			news := reply(key, key+" spread")
			news.Priority = store.PriorityBlocker
			r.enqueue(post(key, key), news)
		}
		r.enqueue(post("digest", "digest"))
		r.sendUntil(2)
		r.expect("a", "b", "digest")
		r.Pace.Patience = 0
		r.sendUntil(0)
		r.expect("a", "a spread", "b", "b spread", "digest")
	})
}

func TestALostPostIsNotRepeatedWhileSlackRefusesToSearch(t *testing.T) {
	r := newRig(t, storetest.New(t))
	r.workspace.Inject(
		labslack.Fault{Kind: labslack.LostReply, Method: "chat.postMessage"},
		labslack.Fault{Kind: labslack.Refused, Code: "org_login_required", Method: "conversations.history", Times: 3})
	r.enqueue(post("a", "a"))
	r.sendUntil(0)
	r.expect("a")
}
