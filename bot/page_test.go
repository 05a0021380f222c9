package bot_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/mco"
	"github.com/upgradebot/upgradebot/lab/postgres"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
)

// received is a webhook's event, or PagerDuty's.
type received struct {
	ID, Event, Incident, Cluster, Summary, Link string

	Action     string `json:"event_action"`
	DedupKey   string `json:"dedup_key"`
	RoutingKey string `json:"routing_key"`
	Links      []struct{ Href string }

	body   []byte
	header http.Header
}

// hangs is the status of a receiver that reads a request and never answers.
const hangs = 0

// A receiver keeps each request, whatever it answers.
type receiver struct {
	*httptest.Server
	status   atomic.Int32
	mu       sync.Mutex
	requests []received
}

func newReceiver(t *testing.T, status int32) *receiver {
	r := &receiver{}
	r.status.Store(status)
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		got, status := received{header: request.Header}, r.status.Load()
		if got.body, _ = io.ReadAll(request.Body); json.Unmarshal(got.body, &got) != nil {
			return // the bot was killed as it wrote
		}
		r.mu.Lock()
		r.requests = append(r.requests, got)
		r.mu.Unlock()
		if status == hangs {
			<-request.Context().Done()
			return
		}
		http.Error(w, request.Host+request.URL.Path+got.RoutingKey, int(status))
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *receiver) all() []received {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.requests)
}

// events leaves out each request that repeats the one before.
func (r *receiver) events() (events []received, kinds string) {
	events = slices.CompactFunc(r.all(), func(a, b received) bool { return a.ID == b.ID && a.Action == b.Action })
	for _, e := range events {
		kinds += " " + e.Event + e.Action
	}
	return events, strings.TrimSpace(kinds)
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestEachEventOutlivesAFailingReceiverAndAKill(t *testing.T) {
	for name, location := range map[string]func(testing.TB) string{"sqlite": func(testing.TB) string { return "upgradebot.db" }, "postgres": postgres.Database} {
		t.Run(name, func(t *testing.T) {
			const secret = "whsec_aHVzaGh1c2hodXNo"
			server := kube.Serving(t, scenario.PausedMaster(time.Now()))
			hook, pagerDuty, hung := newReceiver(t, http.StatusBadGateway), newReceiver(t, http.StatusAccepted), newReceiver(t, hangs)
			b := bottest.New(t, bottest.Options{Clusters: prodEast(server), Config: fmt.Sprintf(`
store: %s
webhooks: [{url: %s/hush}, {name: hook, url: %s/hush, secret: %s}]
pagerDuty: [{url: %s/hush, routingKey: hushkey}]`, location(t), hung.URL, hook.URL, secret, pagerDuty.URL)})

			first := b.StartBinary()
			thread := b.Slack.WaitMessage(t, "[Acknowledge]")
			first.Await("the receivers are tried", func() bool { return len(hung.all()) > 0 && strings.Contains(first.Log(), "HTTP 502") })
			click(t, b, labslack.Member, thread, "Acknowledge")
			b.Slack.WaitReply(t, thread, "Acknowledged")
			click(t, b, labslack.Approver, thread, resume)
			first.Await("PagerDuty has the end, whatever the others do", func() bool {
				if err := mco.Step(t.Context(), server.Client()); err != nil {
					t.Log(err)
				}
				_, kinds := pagerDuty.events()
				return strings.Contains(kinds, "resolve")
			})
			if waiting := first.Metric(`upgradebot_receiver_depth{receiver="hook"}`); waiting != 3 {
				t.Errorf("%v events wait for the failing receiver", waiting)
			}
			first.Kill()

			hook.status.Store(http.StatusOK)
			hung.status.Store(http.StatusOK)
			second := b.StartBinary()
			second.Await("the queues are empty", func() bool {
				_, metrics := second.Get("/metrics")
				return strings.Contains(metrics, "upgradebot_receiver_depth{") && second.Metric("upgradebot_receiver_depth") == 0
			})

			for r, want := range map[*receiver]string{hook: "opened acknowledged resolved", hung: "opened acknowledged resolved", pagerDuty: "trigger acknowledge resolve"} {
				if _, kinds := r.events(); kinds != want {
					t.Fatalf("got %q, want %q", kinds, want)
				}
			}
			events, _ := hook.events()
			paged, _ := pagerDuty.events()
			verifier, _ := standardwebhooks.NewWebhook(secret)
			for _, e := range hook.all() {
				if err := verifier.Verify(e.body, e.header); err != nil || e.Incident != paged[0].DedupKey || e.Cluster != "prod-east" || !strings.Contains(e.Summary, "master pool is paused") {
					t.Errorf("%s: %v", e.body, err)
				}
			}
			link := b.Slack.URL() + "archives/" + thread.Channel + "/p" + strings.Replace(thread.TS, ".", "", 1)
			if events[0].Link != link || len(paged[0].Links) != 1 || paged[0].Links[0].Href != link {
				t.Errorf("want the link %s in %s and %s", link, events[0].body, paged[0].body)
			}
			if events[0].ID == events[1].ID || events[0].ID == events[2].ID || len(hook.all()) < 4 {
				t.Errorf("the ids repeat, or nothing was tried again: %+v", events)
			}

			_, metrics := second.Get("/metrics")
			database, _ := os.ReadFile(filepath.Join(b.Dir, "upgradebot.db"))
			journal, _ := os.ReadFile(filepath.Join(b.Dir, "upgradebot.db-wal"))
			for _, hidden := range []string{"hush", secret, hook.Listener.Addr().String(), hung.Listener.Addr().String(), pagerDuty.Listener.Addr().String()} {
				for where, text := range map[string]string{"log": first.Log() + second.Log(), "metrics": metrics, "store": string(database) + string(journal)} {
					if strings.Contains(text, hidden) {
						t.Errorf("%q is in the %s", hidden, where)
					}
				}
			}
		})
	}
}

func TestANamedReceiverKeepsItsEventsWhenItsFileGivesAnotherURL(t *testing.T) {
	old, moved := newReceiver(t, http.StatusGone), newReceiver(t, http.StatusOK)
	b := bottest.New(t, bottest.Options{
		Clusters: prodEast(kube.Serving(t, scenario.PausedMaster(time.Now()))), Config: "webhooks: [{name: hook, urlFile: url}]\npolling: {reload: 1s}",
	})
	writeFile(t, filepath.Join(b.Dir, "url"), old.URL)
	run := b.Start()
	run.Await("the old URL refuses", func() bool { return strings.Contains(run.Log(), "HTTP 410") })
	writeFile(t, filepath.Join(b.Dir, "url"), moved.URL)
	run.Await("the new one is tried", func() bool { return len(moved.all()) > 0 })
	if refused, taken := old.all()[0], moved.all()[0]; taken.ID != refused.ID || taken.Event != "opened" {
		t.Errorf("%s became %s", refused.body, taken.body)
	}
}
