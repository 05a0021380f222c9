package bench

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/live"
	"github.com/upgradebot/upgradebot/triage/remedy"
)

// A recording is the real API server's replies to a deep poll, a shallow one and a check, byte for byte.
type recording map[string]reply

type reply struct {
	status int
	header http.Header
	body   []byte
}

func question(r *http.Request) string { return r.URL.RequestURI() + " " + r.Header.Get("Accept") }

func (r reply) send(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.header)
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body)
}

func record(b *testing.B, cluster *scenario.Cluster, want triage.Verdict) recording {
	return recordMinutes(b, cluster, want, 1)[0]
}

// recordMinutes learns what this version and other binaries ask, and has the server answer all that once for each minute.
func recordMinutes(b *testing.B, cluster *scenario.Cluster, want triage.Verdict, minutes int, binaries ...string) (recordings []recording) {
	server := kube.Serving(b, cluster)
	client := must(rest.HTTPClientFor(server.Config()))
	answer := func(r *http.Request) reply {
		request := must(http.NewRequest(r.Method, strings.TrimSuffix(server.Config().Host, "/")+r.URL.RequestURI(), nil))
		request.Header = r.Header
		response, err := client.Do(request)
		if err != nil {
			panic(err)
		}
		defer func() { _ = response.Body.Close() }()
		response.Header.Del("Date") // the replay gives its own
		return reply{response.StatusCode, response.Header, must(io.ReadAll(response.Body))}
	}
	var mu sync.Mutex
	asked := map[string]*http.Request{}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		asked[question(r)] = r
		mu.Unlock()
		answer(r).send(w)
	}))
	config := &rest.Config{Host: proxy.URL}
	source := live.NewCache(must(live.New(config)))
	memory := &triage.Memory{}
	for pass, deep := range []bool{true, false} {
		d := triage.Diagnose(b.Context(), source, playbooks.All(), triage.Options{Now: time.Now(), Deep: deep, Memory: memory})
		if memory = d.Memory; d.Verdict != want || len(d.BlindSpots) > 0 {
			b.Fatalf("want a cluster that is %s, got %+v", want, d)
		}
		passMinute(b, server, pass)
	}
	// A fleet's check counts the nodes, and then goes through the checklist.
	must(source.Read(b.Context(), triage.Query{Resource: triage.Nodes.Resource, Summary: true}))
	source.Forget()
	triage.Diagnose(b.Context(), source, playbooks.All(), triage.Options{Now: time.Now(), Deep: true, Target: scenario.NextPatch, Checklist: playbooks.Checklist()})
	must(must(remedy.Connect(config)).LiftedRules(b.Context())) // as a bot does at its start
	for _, binary := range binaries {
		must(exec.Command(binary, "triage", "--kubeconfig", kube.Kubeconfig(b, config)).Output())
	}
	proxy.Close()
	for minute := range minutes {
		passMinute(b, server, minute+2)
		replies := recording{}
		for key, r := range asked {
			replies[key] = answer(r)
		}
		recordings = append(recordings, replies)
	}
	return recordings
}

// passMinute makes the writes of a quiet minute. A kubelet with no news reports its status every five minutes.
// Operators write only when their status changes, so one a minute is on the busy side.
func passMinute(b *testing.B, server *kube.Server, minute int) {
	now := time.Now().Add(time.Duration(minute) * time.Second).Format(time.RFC3339)
	nodes := server.Client().Resource(corev1.SchemeGroupVersion.WithResource("nodes"))
	for i, node := range must(nodes.List(b.Context(), metav1.ListOptions{})).Items {
		if i%5 == minute%5 {
			heartbeat := fmt.Appendf(nil, `{"status":{"conditions":[{"type":"Ready","lastHeartbeatTime":%q}]}}`, now)
			must(nodes.Patch(b.Context(), node.GetName(), types.StrategicMergePatchType, heartbeat, metav1.PatchOptions{FieldManager: "kubelet"}, "status"))
		}
	}
	news := fmt.Appendf(nil, `[{"op":"add","path":"/status/conditions/0/message","value":"Checked at %s"}]`, now)
	operators := server.Client().Resource(configv1.GroupVersion.WithResource("clusteroperators"))
	must(operators.Patch(b.Context(), "dns", types.JSONPatchType, news, metav1.PatchOptions{FieldManager: "dns-operator"}, "status"))
	if err := server.AwaitCaches(b.Context()); err != nil {
		b.Fatal(err)
	}
}

// A replay is one cluster's API server: a port of its own, TLS and HTTP/2, and a recording. With none, it hangs.
type replay struct {
	config    *rest.Config
	recording atomic.Pointer[recording]
	unknown   atomic.Pointer[string] // a request that the recording has no reply to

	mu    sync.Mutex
	polls []time.Time
}

func newReplay(b *testing.B, replies recording) *replay {
	const roundTrip = 50 * time.Millisecond
	p := &replay{}
	p.recording.Store(&replies)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		replies := *p.recording.Load()
		if replies == nil {
			<-r.Context().Done()
			return
		}
		if strings.Contains(r.URL.Path, "/clusterversions") {
			p.mu.Lock()
			p.polls = append(p.polls, time.Now())
			p.mu.Unlock()
		}
		time.Sleep(roundTrip)
		answer, ok := replies[question(r)]
		if !ok {
			p.unknown.Store(new(question(r)))
			answer = reply{status: http.StatusNotImplemented}
		}
		answer.send(w)
	}))
	server.EnableHTTP2, server.TLS = true, &tls.Config{MinVersion: tls.VersionTLS13}
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // a killed bot breaks off handshakes
	server.StartTLS()
	b.Cleanup(server.Close)
	// Real clusters have a CA each, and so share no transport.
	ca := append([]byte("# "+server.URL+"\n"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})...)
	p.config = &rest.Config{Host: server.URL, BearerToken: "recorded", TLSClientConfig: rest.TLSClientConfig{CAData: ca}}
	return p
}

// longestGap is the longest that the cluster went unpolled between start and now.
func (p *replay) longestGap(start time.Time) (gap time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, at := range p.polls {
		gap, start = max(gap, at.Sub(start)), at
	}
	return max(gap, time.Since(start))
}
