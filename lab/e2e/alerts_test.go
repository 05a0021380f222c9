package e2e

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
)

const (
	loopback    = "127.0.0.1"
	unscheduled = "Pod openshift-monitoring/prometheus-k8s-1 has alert KubePodNotScheduled"
)

func monitoringDown() *scenario.Cluster {
	return scenario.Healthy(time.Now()).Unavailable("monitoring", "Unknown", "it broke", time.Hour)
}

func poll(t *testing.T, source triage.Source) *triage.Diagnosis {
	return triage.Diagnose(t.Context(), source, playbooks.All(), triage.Options{Now: time.Now()})
}

func wantAlertsUnread(t *testing.T, d *triage.Diagnosis, why string) {
	t.Helper()
	spots := slices.DeleteFunc(slices.Clone(d.BlindSpots), func(spot triage.BlindSpot) bool { return spot.Kind != triage.AlertKind })
	if d.Verdict != triage.Degraded || len(spots) != 1 || !strings.Contains(spots[0].Why, why) {
		t.Errorf("got %s with %+v, want one blind spot that says %q", d.Verdict, d.BlindSpots, why)
	}
}

func TestAlertsFromARealPrometheus(t *testing.T) {
	prometheus := startPrometheus(t)
	serve := func(t *testing.T, cluster *scenario.Cluster) (*kube.Server, *router) {
		r := startRouter(t, loopback, guarded(kube.Shared(t), prometheus))
		return kube.Serving(t, withAlertsRoute(cluster, r.authority, r.host)), r
	}

	t.Run("only with the opt-in role", func(t *testing.T) {
		server, r := serve(t, monitoringDown())
		config := grant(t, server, authorizationv1.ResourceAttributes{Verb: "list", Resource: "nodes"}, "read/identity.yaml", "read/role.yaml")
		wantAlertsUnread(t, poll(t, open(t, config)), "deploy/cluster/alerts")
		if r.connections.Load() > 0 {
			t.Error("the Route was dialled without the role")
		}
		said := asJSON(poll(t, open(t, grant(t, server, readAlerts, "alerts/role.yaml"))))
		if !strings.Contains(said, unscheduled) || !strings.Contains(said, "runbooks.example.com") || strings.Contains(said, "only-pending") || strings.Contains(said, "Watchdog") {
			t.Errorf("want the firing alert and no other, got\n%s", said)
		}
	})
	t.Run("and from a capture", func(t *testing.T) {
		server, _ := serve(t, monitoringDown())
		if said := asJSON(diagnoseAndReplay(t, server, time.Now().Truncate(time.Second))); !strings.Contains(said, unscheduled) {
			t.Errorf("got\n%s", said)
		}
	})
	t.Run("and in the bot's thread", func(t *testing.T) {
		server, _ := serve(t, monitoringDown())
		bot := bottest.New(t, bottest.Options{Clusters: map[string]*rest.Config{"prod-east": must(server.Identity(t.Context(), reader, kube.ReadEverything))}})
		bot.Start()
		bot.Slack.WaitMessage(t, "runbooks.example.com/unscheduled")
	})
	t.Run("never from a healthy cluster", func(t *testing.T) {
		server, r := serve(t, scenario.Healthy(time.Now()))
		if d := diagnoseAndReplay(t, server, time.Now()); d.Verdict != triage.Healthy || len(d.Findings)+len(d.BlindSpots) > 0 || r.connections.Load() > 0 {
			t.Errorf("after %d connections, got\n%s", r.connections.Load(), asJSON(d))
		}
	})
	t.Run("not while ingress is down", func(t *testing.T) {
		server, r := serve(t, monitoringDown().Unavailable("ingress", "IngressUnavailable", "no router runs", time.Hour))
		wantAlertsUnread(t, diagnoseAndReplay(t, server, time.Now()), "ingress is down")
		if r.connections.Load() > 0 {
			t.Error("the Route was dialled")
		}
	})
	t.Run("from the second host if the first fails", func(t *testing.T) {
		bad, good := startRouter(t, loopback, prometheus), startRouter(t, loopback, prometheus)
		server := kube.Serving(t, withAlertsRoute(monitoringDown(), good.authority, bad.host, good.host))
		if said := asJSON(diagnoseAndReplay(t, server, time.Now())); !strings.Contains(said, unscheduled) || bad.requests.Load() > 0 {
			t.Errorf("after %d requests to the first, got\n%s", bad.requests.Load(), said)
		}
	})
}

func TestTheTokenIsNeverSentToAHostWhoseCertificateFails(t *testing.T) {
	stranger, misnamed := startRouter(t, loopback, http.NotFoundHandler()), startRouter(t, "other.example.com", http.NotFoundHandler())
	for why, r := range map[string]*router{"neither the cluster's ingress CA": stranger, "is for another name": misnamed} {
		server := kube.Serving(t, withAlertsRoute(monitoringDown(), misnamed.authority, r.host))
		config := must(server.Identity(t.Context(), reader, kube.ReadEverything))
		wantAlertsUnread(t, poll(t, open(t, config)), why)
		// A kubeconfig that trusts any API server does not make the Route trusted.
		config.Insecure, config.CAData = true, nil
		wantAlertsUnread(t, poll(t, open(t, config)), why)
		if r.connections.Load() != 2 || r.requests.Load() > 0 {
			t.Errorf("%s: %d connections carried %d requests", why, r.connections.Load(), r.requests.Load())
		}
	}
}

func TestARouteThatGivesNoAlertsIsOneBlindSpot(t *testing.T) {
	elsewhere := startRouter(t, loopback, http.NotFoundHandler())
	for why, handler := range map[string]http.HandlerFunc{
		"redirects (302)":    http.RedirectHandler("https://"+elsewhere.host, http.StatusFound).ServeHTTP,
		"answers 503":        func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		"gives a bad reply":  func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") },
		"larger than 16 MiB": func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 17<<20)) },
	} {
		r := startRouter(t, loopback, handler)
		server := kube.Serving(t, withAlertsRoute(monitoringDown(), r.authority+elsewhere.authority, r.host))
		wantAlertsUnread(t, poll(t, open(t, must(server.Identity(t.Context(), reader, kube.ReadEverything)))), why)
	}
	if elsewhere.connections.Load() > 0 {
		t.Error("the redirect was followed")
	}
}

func TestASilentRouteIsNotWaitedForAgain(t *testing.T) {
	r := startRouter(t, loopback, http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) { <-req.Context().Done() }))
	server := kube.Serving(t, withAlertsRoute(monitoringDown(), r.authority, r.host))
	source := open(t, must(server.Identity(t.Context(), reader, kube.ReadEverything)))
	for range 2 {
		wantAlertsUnread(t, poll(t, source), "did not answer in time")
	}
	if r.connections.Load() != 1 {
		t.Errorf("it was dialled %d times", r.connections.Load())
	}
}

func TestAClusterWithNoMonitoringRouteIsAskedOnce(t *testing.T) {
	server := kube.Serving(t, monitoringDown())
	source := open(t, must(server.Identity(t.Context(), reader, kube.ReadEverything)))
	for range 2 {
		if d := poll(t, source); len(d.BlindSpots) > 0 {
			t.Errorf("got %+v", d.BlindSpots)
		}
	}
	asked := slices.DeleteFunc(must(server.Requests(kube.User(reader))), func(r kube.Request) bool { return !strings.Contains(r.URI, "thanos-querier") })
	if len(asked) != 1 {
		t.Errorf("got %+v", asked)
	}
}
