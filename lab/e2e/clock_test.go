package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
)

// skewedCluster serves a scenario behind a proxy whose Date is on the scenario's clock.
func skewedCluster(t *testing.T, skew time.Duration, build func(now time.Time) *scenario.Cluster) *rest.Config {
	upstream := kube.Serving(t, build(time.Now().Add(skew))).Config()
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(upstream.Host)))
	proxy.Transport = must(rest.TransportFor(upstream))
	proxy.ModifyResponse = func(r *http.Response) error {
		r.Header.Set("Date", time.Now().Add(skew).UTC().Format(http.TimeFormat))
		return nil
	}
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	return &rest.Config{Host: server.URL}
}

func mustPrint(t *testing.T, want string, args ...string) {
	t.Helper()
	output, _ := exec.Command(bottest.Binary(t), args...).CombinedOutput() // the exit code follows the verdict
	if !strings.Contains(strings.Join(strings.Fields(string(output)), " "), want) {
		t.Errorf("%s does not print %q:\n%s", args, want, output)
	}
}

func TestAYoungDrainIsNotStuckOnAClusterWhoseClockIsBehind(t *testing.T) {
	config := skewedCluster(t, -3*time.Hour, func(now time.Time) *scenario.Cluster {
		return scenario.Healthy(now).Rendered("worker", 5*time.Minute).Draining("worker-1", 4*time.Minute)
	})
	kubeconfig, capture := "--kubeconfig="+kube.Kubeconfig(t, config), filepath.Join(t.TempDir(), "capture.json")
	mustPrint(t, `"verdict": "progressing"`, "triage", "-o", "json", kubeconfig)
	mustPrint(t, `"verdict": "stuck"`, "triage", "-o", "json", kubeconfig, "--now", time.Now().Format(time.RFC3339))
	mustPrint(t, "verdict: progressing", "capture", "-o", capture, kubeconfig)
	mustPrint(t, `"verdict": "progressing"`, "triage", "-o", "json", capture)

	b := bottest.New(t, bottest.Options{Clusters: map[string]*rest.Config{"prod-east": config}})
	mustPrint(t, "its clock is 3h behind this machine's", "doctor", "--config", b.ConfigPath())
	run := b.Start()
	run.AwaitPolls(3)
	run.AwaitDelivered()
	if len(b.Slack.All()) > 0 {
		t.Errorf("the bot posted:\n%s", b.Slack.Transcript())
	}
}

func TestAgesInSlackAreTrueOnAClusterWhoseClockIsAhead(t *testing.T) {
	config := skewedCluster(t, 5*time.Hour, func(now time.Time) *scenario.Cluster {
		return scenario.Healthy(now).Updating(scenario.NextPatch, 3*time.Hour).Degraded("dns", "Down", "no pods", 2*time.Hour)
	})
	b := bottest.New(t, bottest.Options{Clusters: map[string]*rest.Config{"prod-east": config}})
	b.Start()
	b.Slack.WaitMessage(t, "prod-east", "stuck for 2h")
	b.Slack.WaitMessage(t, "prod-east", "running for 3h")
}
