package fleet

import (
	"net/http"
	"sync"

	"k8s.io/client-go/rest"
)

// maxWaiting bounds the requests that a hung plugin can leave behind.
const maxWaiting = 64

// WithDeadlines makes requests end with their context even while an exec plugin
// hangs. client-go waits on one for ever, and its cluster would go silent
// instead of being reported as unreadable.
func WithDeadlines(cfg *rest.Config) *rest.Config {
	if cfg == nil || cfg.ExecProvider == nil {
		return cfg
	}
	return &rest.Config{Host: cfg.Host, Transport: impatient{
		next:  sync.OnceValues(func() (http.RoundTripper, error) { return rest.TransportFor(cfg) }),
		slots: make(chan struct{}, maxWaiting),
	}}
}

type impatient struct {
	next  func() (http.RoundTripper, error)
	slots chan struct{}
}

func (t impatient) RoundTrip(request *http.Request) (*http.Response, error) {
	next, err := t.next()
	if err != nil {
		return nil, err
	}
	ctx := request.Context()
	select {
	case t.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	type answer struct {
		response *http.Response
		err      error
	}
	answers := make(chan answer)
	go func() {
		defer func() { <-t.slots }()
		response, err := next.RoundTrip(request.Clone(ctx))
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
		return nil, ctx.Err()
	}
}
