package kube

import (
	"bytes"
	"context"
	"encoding/pem"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"k8s.io/client-go/rest"
)

// An Exchange is one request on its way through [Intercept].
type Exchange struct {
	request *http.Request
	forward func()
	lost    bool
}

// Step says what the request is: "read", "dry run", "event" or "write".
func (e *Exchange) Step() string {
	switch {
	case e.request.Method == http.MethodGet, strings.HasSuffix(e.request.URL.Path, "reviews"):
		return "read"
	case e.request.URL.Query().Has("dryRun"):
		return "dry run"
	case strings.HasSuffix(e.request.URL.Path, "/events"):
		return "event"
	}
	return "write"
}

// From reports whether the request carries a configuration's token.
func (e *Exchange) From(config *rest.Config) bool {
	return e.request.Header.Get("Authorization") == "Bearer "+config.BearerToken
}

// Forward has the server carry out the request now, even if the client has gone. The answer waits for the hook to end.
func (e *Exchange) Forward() {
	if e.forward != nil {
		e.forward()
		e.forward = nil
	}
}

// Lose hangs up on the client. The server sees the request only if it was forwarded.
func (e *Exchange) Lose() { e.lost = true }

// Intercept returns a copy of config that reaches the server through a proxy on loopback, which shows each request,
// whatever its token, to a hook first. That lets a test act at an exact step of an unmodified client.
func Intercept(t testing.TB, config *rest.Config, hook func(*Exchange)) *rest.Config {
	t.Helper()
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(config))
	if err != nil {
		t.Fatal(err)
	}
	upstream, err := url.Parse(config.Host)
	if err != nil {
		t.Fatal(err)
	}
	proxy := &httputil.ReverseProxy{Transport: transport, Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(upstream) }}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A hook may make the client go away, and the request must still be whole afterwards.
		body, err := io.ReadAll(r.Body)
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		ctx, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
		defer cancel()
		answer := httptest.NewRecorder()
		exchange := &Exchange{request: r, forward: func() { proxy.ServeHTTP(answer, r.WithContext(ctx)) }}
		if hook(exchange); exchange.lost {
			panic(http.ErrAbortHandler)
		}
		exchange.Forward()
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w) // fails only if the client has gone
	}))
	t.Cleanup(server.Close)
	through := rest.CopyConfig(config)
	through.Host, through.CAData = server.URL, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return through
}
