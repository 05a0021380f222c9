package live

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
)

const (
	largestReply = 128 << 20 // decompressed
	longestPause = 5 * time.Minute
	// longestHangUp ends client-go's retries, a second apart, after the second. It would make ten.
	longestHangUp = 1500 * time.Millisecond
)

// A transport adds what client-go lacks: one connection, one pause for all requests, and a limit on a reply.
// It returns any reply but 200 and 429 as a [refusal], so no redirect hands the token to another host.
type transport struct {
	next           http.RoundTripper
	connecting     chan struct{}
	notBefore      atomic.Pointer[time.Time]
	hangingUpSince atomic.Pointer[time.Time]
	clock          clock
}

// RoundTrip lets client-go repeat a request whose connection ended, as they do when an upgrade restarts each API server.
func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.send(request)
	if !utilnet.IsProbableEOF(err) && !utilnet.IsHTTP2ConnectionLost(err) || errors.As(err, new(*refusal)) {
		t.hangingUpSince.Store(nil)
		return response, err
	}
	if first := t.hangingUpSince.Load(); first == nil {
		t.hangingUpSince.Store(new(time.Now()))
	} else if time.Since(*first) > longestHangUp {
		return nil, errHungUp
	}
	return nil, err
}

func (t *transport) send(request *http.Request) (*http.Response, error) {
	if err := t.awaitTurn(request.Context()); err != nil {
		return nil, err
	}
	ctx, connected := t.shareConnection(request.Context())
	defer connected()
	sent := time.Now()
	response, err := t.next.RoundTrip(request.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		t.clock.observe(response.Header.Get("Date"), sent, time.Now())
		// client-go repeats a request that fails here, and not one that breaks off while it reads the body.
		body := buffer{buffers.Get().(*bytes.Buffer)}
		if _, err := body.ReadFrom(http.MaxBytesReader(nil, response.Body, largestReply)); err != nil {
			return nil, err
		}
		if strings.HasPrefix(request.Header.Get("Accept"), asProtobufMetadataList) {
			if err := trimMetadataList(body.Buffer); err != nil {
				return nil, err
			}
		}
		response.Body = &body
	case http.StatusTooManyRequests:
		t.pause(response.Header.Get("Retry-After"))
		// client-go asks again at once, and awaitTurn does the waiting.
		response.Header, response.Body = http.Header{"Retry-After": {"0"}}, http.NoBody
	default:
		return nil, newRefusal(response)
	}
	return response, nil
}

// WrappedRoundTripper lets client-go close the idle connections beneath.
func (t *transport) WrappedRoundTripper() http.RoundTripper { return t.next }

func (t *transport) pause(retryAfter string) {
	seconds, _ := strconv.Atoi(retryAfter) // 0 if absent, and then a second will do
	turn := time.Now().Add(time.Duration(min(max(seconds, 1), int(longestPause.Seconds()))) * time.Second)
	if held := t.notBefore.Load(); held == nil || held.Before(turn) {
		t.notBefore.Store(&turn)
	}
}

func (t *transport) pausedSince(when time.Time) bool {
	turn := t.notBefore.Load()
	return turn != nil && turn.After(when)
}

// awaitTurn holds back every request, of this poll and the next, for as long as the server asked.
func (t *transport) awaitTurn(ctx context.Context) error {
	if !t.pausedSince(time.Now()) {
		return nil
	}
	turn := *t.notBefore.Load()
	if deadline, _ := ctx.Deadline(); deadline.Before(turn) {
		return errThrottled
	}
	select {
	case <-time.After(time.Until(turn)):
		return nil
	case <-ctx.Done():
		return errThrottled
	}
}

// shareConnection lets one request at a time get its connection, and the next as soon as it has. Requests that
// start together would otherwise each make a TLS handshake, and HTTP/2 would keep only one of them.
func (t *transport) shareConnection(ctx context.Context) (_ context.Context, connected func()) {
	select {
	case t.connecting <- struct{}{}:
	case <-ctx.Done():
		return ctx, func() {}
	}
	connected = sync.OnceFunc(func() { <-t.connecting })
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected() }}), connected
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// A buffer is a reply's body, which goes back to the pool once client-go has its own copy.
type buffer struct{ *bytes.Buffer }

func (b *buffer) Close() error {
	if b.Buffer != nil {
		b.Reset()
		buffers.Put(b.Buffer)
		b.Buffer = nil
	}
	return nil
}
