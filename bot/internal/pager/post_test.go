package pager

import (
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

func serve(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

// hang reads the request first, or the server would not see its client leave.
func hang(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

func TestAFailureIsToldWithoutTheAddress(t *testing.T) {
	answers := func(status int) string {
		return serve(t, func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.Host+r.URL.Path, status) })
	}
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	t.Cleanup(untrusted.Close)
	d := delivery(store.PageOpened, triage.Blocker, "")
	expect := func(address string, timeout time.Duration, want failure) {
		t.Helper()
		client := newClient(timeout)
		defer client.CloseIdleConnections()
		if got := (Receiver{url: address + "/hush", encode: forPagerDuty("KEY")}).post(t.Context(), client, d); got == nil || *got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	for address, want := range map[string]failure{
		answers(400):  {"HTTP 400 Bad Request", true},
		answers(429):  {"HTTP 429 Too Many Requests", false},
		answers(503):  {"HTTP 503 Service Unavailable", false},
		untrusted.URL: {"TLS: the certificate is not trusted, has expired, or is for another name", false},

		strings.Replace(answers(200), "http:", "https:", 1):                                {"TLS: the handshake failed", false},
		serve(t, http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP):  {"HTTP 307 Temporary Redirect; redirects are not followed, so give the final URL", false},
		serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }): {"the connection failed, or closed without an answer", false},
	} {
		expect(address, time.Minute, want)
	}
	expect(serve(t, hang), 50*time.Millisecond, failure{reason: "timeout: no answer in time"})
	closed := httptest.NewServer(http.NotFoundHandler())
	closed.Close()
	expect(closed.URL, time.Minute, failure{reason: "refused: nothing takes the connection"})

	// Made by hand, so that no resolver is asked.
	lookup := &url.Error{Op: "Post", URL: "https://hush.invalid", Err: &net.OpError{Op: "dial", Err: &net.DNSError{Name: "hush.invalid", IsTimeout: true}}}
	if got := reasonOf(lookup); got != "DNS: the host's name cannot be looked up" {
		t.Errorf("got %s", got)
	}
}
