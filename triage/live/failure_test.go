package live_test

import (
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/live"
)

// middlebox stands for a proxy or load balancer, whose faults a real API server cannot be made to show.
func middlebox(t *testing.T, handler http.HandlerFunc) *rest.Config {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &rest.Config{Host: server.URL}
}

func replying(code int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/login")
		w.WriteHeader(code)
		_, _ = io.WriteString(w, body)
	}
}

func TestEachFailureSaysWhatToDoAndNeverReadsAsHealthy(t *testing.T) {
	server := kube.Shared(t)
	changed := func(change func(*rest.Config)) *rest.Config {
		config := server.Config()
		change(config)
		return config
	}
	closed := httptest.NewServer(nil)
	closed.Close()
	hanging := middlebox(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	hanging.Timeout = 50 * time.Millisecond
	throttling := middlebox(t, replying(429, ""))
	throttling.Timeout = 100 * time.Millisecond
	// A server under load also holds requests in a queue, where their time may run out.
	var arrivals atomic.Int32
	queueing := middlebox(t, func(w http.ResponseWriter, r *http.Request) {
		if arrivals.Add(1) > 1 {
			<-r.Context().Done()
		}
		w.WriteHeader(http.StatusTooManyRequests)
	})
	queueing.Timeout = 1200 * time.Millisecond

	for _, tc := range []struct {
		want   string
		config *rest.Config
	}{
		{"token expired or not valid (401)", must(server.Expired())},
		{"forbidden (403): " + kube.User("nobody") + " lacks the permission", must(server.Identity(t.Context(), "nobody"))},
		{"was given no credentials", changed(func(c *rest.Config) { c.BearerToken = "" })},
		{"is not signed by a trusted authority", changed(func(c *rest.Config) { c.CAData = nil })},
		{"is for another name", changed(func(c *rest.Config) { c.ServerName = "api.example.com" })},
		{"unreachable: the proxy for", changed(func(c *rest.Config) { c.Proxy = http.ProxyURL(must(url.Parse(closed.URL))) })},
		{"unreachable: " + closed.Listener.Addr().String() + ": connection refused", &rest.Config{Host: closed.URL}},
		{"did not answer in time", hanging},
		{"does not look like OpenShift", server.Config()},
		{"not found (404), from a proxy", middlebox(t, replying(404, "404 page not found"))},
		{"not found (404), from a proxy", middlebox(t, replying(404, "<html>No such site</html>"))},
		{"forbidden (403), from a proxy", middlebox(t, replying(403, `{"message":"blocked"}`))},
		{"throttled", throttling},
		{"throttled", queueing},
		{"not from a Kubernetes API server", middlebox(t, replying(200, "<html>Sign in</html>"))},
		{"not from a Kubernetes API server", middlebox(t, replying(200, `{"ok":true}`))},
		{"the server redirects (302)", middlebox(t, replying(302, ""))},
		{"hung up", middlebox(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })},
		{"bad gateway (502)", middlebox(t, replying(502, "<html>"))},
	} {
		d := triage.Diagnose(t.Context(), live.NewCache(open(t, tc.config)), nil, triage.Options{Now: time.Now()})
		if d.Verdict != triage.Unknown || len(d.BlindSpots) == 0 {
			t.Errorf("%s: got %s with blind spots %v", tc.want, d.Verdict, d.BlindSpots)
		}
		for _, spot := range d.BlindSpots {
			if !strings.Contains(spot.Why, tc.want) || spot.Why != d.BlindSpots[0].Why {
				t.Errorf("%s: got %q, want the same words for every read, with %q", spot.What, spot.Why, tc.want)
			}
		}
	}
}

func TestARefusalInProtobufIsReadToo(t *testing.T) {
	cache := live.NewCache(open(t, must(kube.Shared(t).Identity(t.Context(), "nobody"))))
	err := cache.ReadInto(t.Context(), triage.Query{Resource: triage.Nodes.Resource}, new([]*corev1.Node))
	if !errors.Is(err, triage.ErrDenied) || !strings.Contains(err.Error(), "nobody lacks the permission") {
		t.Errorf("got %v", err)
	}
}

func TestADeniedOptInReadNamesItsRole(t *testing.T) {
	source := open(t, must(kube.Shared(t).Identity(t.Context(), "nobody")))
	if _, err := source.Read(t.Context(), triage.Query{Resource: triage.MachineConfigs.Resource}); err == nil || !strings.Contains(err.Error(), "machine-configs") {
		t.Errorf("got %v", err)
	}
	if _, err := source.Logs(t.Context(), triage.LogQuery{Namespace: "shop", Pod: "cart"}); err == nil || !strings.Contains(err.Error(), "platform-logs") {
		t.Errorf("got %v", err)
	}
}

var allPools = triage.Query{Resource: triage.Pools.Resource}

const emptyList = `{"kind":"List","items":[]}`

func TestA429IsRetriedAfterThePauseItAsksFor(t *testing.T) {
	arrivals := make(chan time.Time, 10)
	source := open(t, middlebox(t, func(w http.ResponseWriter, _ *http.Request) {
		if arrivals <- time.Now(); len(arrivals) == 1 {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		_, _ = io.WriteString(w, emptyList)
	}))

	must(source.Read(t.Context(), allPools))

	if first, second := <-arrivals, <-arrivals; second.Sub(first) < time.Second {
		t.Errorf("asked again after %v", second.Sub(first))
	}
}

func TestALongPauseHoldsBackLaterReadsToo(t *testing.T) {
	var requests atomic.Int32
	source := open(t, middlebox(t, func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.Header().Set("Retry-After", "240")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	for range 3 {
		if _, err := source.Read(t.Context(), allPools); err == nil || !strings.Contains(err.Error(), "overloaded (429)") {
			t.Errorf("got %v", err)
		}
	}
	if requests.Load() != 1 {
		t.Errorf("made %d requests", requests.Load())
	}
}

func TestADroppedConnectionIsRetriedAndGzipIsAskedFor(t *testing.T) {
	var requests atomic.Int32
	source := open(t, middlebox(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == 1 || r.Header.Get("Accept-Encoding") != "gzip" {
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		defer packed.Close()
		_, _ = io.WriteString(packed, `{"kind":"List","items":[{}]}`)
	}))
	if pools := must(source.Read(t.Context(), allPools)); len(pools) != 1 {
		t.Errorf("got %s", pools)
	}
}

func TestAReplyThatBreaksOffIsAskedForAgain(t *testing.T) {
	var requests atomic.Int32
	source := open(t, middlebox(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"kind":"List","items":[{}`)
		if requests.Add(1) == 1 {
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		}
		_, _ = io.WriteString(w, `,{}]}`)
	}))
	if pools := must(source.Read(t.Context(), allPools)); len(pools) != 2 {
		t.Errorf("got %s", pools)
	}
}

func TestAServerThatOnlyHangsUpIsSoonLeftAlone(t *testing.T) {
	var requests atomic.Int32
	source := open(t, middlebox(t, func(http.ResponseWriter, *http.Request) {
		requests.Add(1)
		panic(http.ErrAbortHandler)
	}))
	if _, err := source.Read(t.Context(), allPools); err == nil || !strings.Contains(err.Error(), "hung up") || requests.Load() > 3 {
		t.Errorf("got %v after %d requests", err, requests.Load())
	}
}

func TestTheCallersDeadlineEndsARead(t *testing.T) {
	source := open(t, middlebox(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, cancel)
	if _, err := source.Read(ctx, allPools); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAListWithNoEndIsGivenUp(t *testing.T) {
	source := open(t, middlebox(t, replying(200, `{"kind":"List","metadata":{"continue":"more"},"items":[{}]}`)))
	if pools, err := source.Read(t.Context(), allPools); len(pools) != 100 || err == nil {
		t.Errorf("got %d pools and %v", len(pools), err)
	}
}

func TestAReplyWithNoEndIsGivenUp(t *testing.T) {
	source := open(t, middlebox(t, func(w http.ResponseWriter, r *http.Request) {
		for filler := make([]byte, 1<<20); r.Context().Err() == nil; {
			_, _ = w.Write(filler)
		}
	}))
	if _, err := source.Read(t.Context(), allPools); err == nil || !strings.Contains(err.Error(), "larger than 128 MiB") {
		t.Errorf("got %v", err)
	}
}
