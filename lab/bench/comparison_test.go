package bench

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/internal/rollout"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/live"
)

// BenchmarkComparison counts what the memory costs on a real API server with 5,000 Deployments, in the worst case for
// its size: all but 100 of them were unwell before. It fails if a quiet poll asks for more, all pods are listed, or the memory has 100 kB.
func BenchmarkComparison(b *testing.B) {
	const workloads, well = 5000, 100
	now := time.Now()
	build := func(c *scenario.Cluster) *scenario.Cluster {
		for i := range workloads {
			c.Deployment(fmt.Sprint("team-", i%50), fmt.Sprint("service-", i))
		}
		for i, o := range c.Objects() {
			if d, ok := o.Value.(*appsv1.Deployment); ok && d.Status.Replicas == 0 && i > well {
				d.Spec.Replicas = new(int32(2))
			}
		}
		return c
	}
	server := kube.Serving(b, build(scenario.Healthy(now).Agent(0)))
	var mu sync.Mutex
	var asked []string
	config := rest.CopyConfig(server.Config())
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			mu.Lock()
			asked = append(asked, r.URL.RequestURI())
			mu.Unlock()
			if r.URL.Path == "/api/v1/pods" && r.URL.Query().Get("fieldSelector") == "" {
				b.Errorf("it listed all pods: %s", r.URL)
			}
			return next.RoundTrip(r)
		})
	})
	source, largest := live.NewCache(must(live.New(config))), 0
	poll := func(memory *triage.Memory, deep bool) (d *triage.Diagnosis, requests float64) {
		asked = nil
		d = triage.Diagnose(b.Context(), source, playbooks.All(), triage.Options{Now: time.Now(), Deep: deep, Memory: memory})
		largest = max(largest, len(must(json.Marshal(d.Memory))))
		return d, float64(len(asked))
	}

	before, _ := poll(&triage.Memory{}, true)
	_, without := poll(nil, false)
	_, with := poll(before.Memory, false)

	harmed := scenario.Healthy(now).UpdatingWorkers(time.Hour).Updated(30*time.Minute, "worker-0").Agent(20*time.Minute, "worker-0")
	if err := rollout.Become(b.Context(), server.Client(), scenario.Healthy(now).Agent(0), harmed); err != nil {
		b.Fatal(err)
	}
	if err := server.AwaitCaches(b.Context()); err != nil {
		b.Fatal(err)
	}
	start := time.Now()
	scan, scanning := poll(before.Memory, false)
	took := time.Since(start)
	between, resting := poll(scan.Memory, false)
	for _, d := range []*triage.Diagnosis{scan, between} {
		if len(d.Comparison.Broken) != 1 || d.Comparison.UnwellBefore < workloads-well {
			b.Fatalf("the comparison is %+v", d.Comparison)
		}
	}
	if with != without || largest >= 100_000 {
		b.Errorf("a quiet poll makes %v requests with a memory and %v without, and the memory has %d bytes", with, without, largest)
	}
	b.ReportMetric(with-without, "more-requests/quiet-poll")
	b.ReportMetric(float64(largest)/1000, "memory-kB")
	b.ReportMetric(scanning, "requests/scan")
	b.ReportMetric(took.Seconds(), "s/scan")
	b.ReportMetric(scan.Memory.NextScan.Sub(scan.ObservedAt).Seconds(), "s-between-scans")
	b.ReportMetric(resting, "requests/poll-between")
	b.ReportMetric(0, "ns/op")
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }
