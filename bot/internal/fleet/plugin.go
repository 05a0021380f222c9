package fleet

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"sync"
	"sync/atomic"

	"k8s.io/client-go/rest"
)

// maxWaiting bounds the requests that a hung plugin can leave behind.
const maxWaiting = 64

var errPluginHangs = errors.New("the kubeconfig's credential command does not return; run it by hand to see why")

// WithDeadlines makes requests end with their context even while an exec plugin
// hangs. client-go waits on one for ever, and its cluster would go silent
// instead of being reported as unreadable.
func WithDeadlines(cfg *rest.Config) *rest.Config {
	if cfg == nil || cfg.ExecProvider == nil {
		return cfg
	}
	return &rest.Config{Host: cfg.Host, Transport: impatient{
		next:     sync.OnceValues(func() (http.RoundTripper, error) { return rest.TransportFor(cfg) }),
		slots:    make(chan struct{}, maxWaiting),
		inPlugin: new(atomic.Int32),
	}}
}

type impatient struct {
	next  func() (http.RoundTripper, error)
	slots chan struct{}
	// inPlugin counts the requests that have not yet come as far as the network.
	inPlugin *atomic.Int32
}

func (t impatient) RoundTrip(request *http.Request) (*http.Response, error) {
	next, err := t.next()
	if err != nil {
		return nil, err
	}
	ctx := request.Context()
	if ctx.Err() != nil {
		return nil, t.gaveUp(ctx)
	}
	select {
	case t.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, t.gaveUp(ctx)
	}
	type answer struct {
		response *http.Response
		err      error
	}
	answers := make(chan answer)
	go func() {
		defer func() { <-t.slots }()
		t.inPlugin.Add(1)
		passed := sync.OnceFunc(func() { t.inPlugin.Add(-1) })
		response, err := next.RoundTrip(request.Clone(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GetConn: func(string) { passed() }})))
		passed()
		select {
		case answers <- answer{response, err}:
		case <-ctx.Done():
			if err == nil {
				_ = response.Body.Close()
			}
		}
	}()
	select {
	case a := <-answers:
		return a.response, a.err
	case <-ctx.Done():
		return nil, t.gaveUp(ctx)
	}
}

func (t impatient) gaveUp(ctx context.Context) error {
	if t.inPlugin.Load() > 0 {
		return errPluginHangs
	}
	return ctx.Err()
}
