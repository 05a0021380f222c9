package slack

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	slackgo "github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
)

const (
	// socketCount includes a spare: Slack recycles each socket every few hours, and loses the
	// clicks that find none open.
	socketCount = 2
	// slack-go's own back-off grows to five minutes, too long to stay deaf after an outage.
	firstRedial = 500 * time.Millisecond
	lastRedial  = 30 * time.Second
	// keepTimeout leaves room for the acknowledgement to reach Slack within its three seconds.
	keepTimeout = 2500 * time.Millisecond
)

// Connected reports whether a command or click would reach this process now.
func (c *Client) Connected() bool { return c.sockets.Load() > 0 }

// Listen hands commands, clicks and Home views to h until ctx ends, and then waits for h and
// returns nil. It reconnects through any outage, and fails only if Slack refuses the app token.
func (c *Client) Listen(ctx context.Context, h chat.Handler) error {
	defer c.Close()
	l := &listener{client: c, handler: h}
	defer l.handling.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	failures := make(chan error)
	for range socketCount {
		go func() { failures <- l.stayConnected(ctx) }()
	}
	err := <-failures
	stop()
	for range socketCount - 1 {
		<-failures
	}
	return err
}

type listener struct {
	client   *Client
	handler  chat.Handler
	handling sync.WaitGroup
	seen     recent
}

func (l *listener) stayConnected(ctx context.Context) error {
	for wait := firstRedial; ; wait = min(2*wait, lastRedial) {
		worked, err := l.session(ctx)
		if ctx.Err() != nil {
			return nil
		}
		failure := l.client.explain(openSocket, "", err)
		if errors.Is(failure, chat.ErrBadToken) || errors.Is(failure, chat.ErrMissingScope) {
			return failure
		}
		if worked {
			wait = firstRedial
		}
		pause := max(wait/2+rand.N(wait/2), failure.RetryAfter)
		l.client.log.Warn("cannot open a socket to Slack", "error", failure, "retryIn", pause.Round(time.Millisecond))
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil
		}
	}
}

// session runs one socket, which redials by itself when it is dropped, until a dial fails.
func (l *listener) session(ctx context.Context) (worked bool, err error) {
	socket := socketmode.New(l.client.api, socketmode.OptionDialer(l.client.dialer))
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ended := make(chan struct{})
	go func() {
		stop(socket.RunContext(running))
		close(ended)
	}()
	var open int32
	setOpen := func(now int32) {
		l.client.sockets.Add(now - open)
		open = now
	}
	defer setOpen(0)
	for {
		select {
		case <-ended:
			return worked, context.Cause(running)
		case event := <-socket.Events:
			switch data := event.Data.(type) {
			case *slackgo.ConnectingEvent:
				setOpen(0)
			case *socketmode.ConnectedEvent:
				setOpen(1)
				worked = true
			case *slackgo.ConnectionErrorEvent:
				stop(data.ErrorObj)
			default:
				l.receive(ctx, running, socket, event)
			}
		}
	}
}

// receive acknowledges an envelope, understood or not, before it is handled. Only a click waits, to be stored.
func (l *listener) receive(ctx, running context.Context, socket *socketmode.Client, event socketmode.Event) {
	request := event.Request
	if bad, ok := event.Data.(*socketmode.ErrorBadMessage); ok {
		request = new(socketmode.Request)
		_ = json.Unmarshal(bad.Message, request) // its id, if it has one, is all that is needed
		l.client.log.Warn("ignoring an envelope from Slack that cannot be read", "type", request.Type)
	}
	if request == nil || request.EnvelopeID == "" {
		return
	}
	ack := func() error { return socket.AckCtx(running, request.EnvelopeID, nil) }
	if c, ok := clickIn(event); ok {
		l.handle(request.Type, func() { l.receiveClick(ctx, c, ack) })
	} else if ack() == nil && l.seen.add(request.EnvelopeID) {
		l.handle(request.Type, func() { dispatch(ctx, l.handler, event) })
	}
}

func (l *listener) receiveClick(ctx context.Context, c chat.Click, ack func() error) {
	isNew, err := l.keep(ctx, c)
	if err != nil {
		l.client.log.Error("cannot store a click", "action", c.Action, "user", c.User, "error", err)
		if err := l.client.Respond(ctx, c.Origin, chat.Say("Your click could not be recorded, so it has no effect. The bot's log has the cause.")); err != nil {
			l.client.log.Warn("cannot answer a click", "error", err)
		}
		return
	}
	_ = ack() // the click counts even if its socket has gone
	if isNew && l.seen.add(c.ID) {
		l.handler.Click(ctx, c)
	}
}

func (l *listener) keep(ctx context.Context, c chat.Click) (isNew bool, err error) {
	keeper, ok := l.handler.(chat.ClickKeeper)
	if !ok {
		return true, nil
	}
	ctx, cancel := context.WithTimeout(ctx, keepTimeout)
	defer cancel()
	return keeper.Keep(ctx, c)
}

func (l *listener) handle(kind string, work func()) {
	l.handling.Go(func() {
		defer func() {
			if cause := recover(); cause != nil {
				l.client.log.Error("a Slack handler panicked", "type", kind, "panic", cause, "stack", string(debug.Stack()))
			}
		}()
		work()
	})
}

// recent remembers the last envelopes, since Slack may deliver one twice.
type recent struct {
	mu   sync.Mutex
	ring [1024]string
	next int
}

// add reports whether id is new.
func (r *recent) add(id string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.Contains(r.ring[:], id) {
		return false
	}
	r.ring[r.next] = id
	r.next = (r.next + 1) % len(r.ring)
	return true
}
