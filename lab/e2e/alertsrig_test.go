package e2e

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/yaml"

	"github.com/upgradebot/upgradebot/lab/internal/process"
	"github.com/upgradebot/upgradebot/lab/internal/program"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

const alertRules = `groups:
- name: lab
  rules:
  - {alert: Watchdog, expr: vector(1), labels: {severity: none}}
  - alert: KubePodNotScheduled
    expr: vector(1)
    labels: {severity: warning, namespace: openshift-monitoring, pod: prometheus-k8s-1}
    annotations: {summary: Pod cannot be scheduled., runbook_url: "https://runbooks.example.com/unscheduled"}
  - {alert: KubePodCrashLooping, expr: vector(1), for: 1h, labels: {severity: warning, namespace: openshift-monitoring, pod: only-pending}}
`

// startPrometheus returns a proxy to a real Prometheus that has evaluated alertRules.
func startPrometheus(t *testing.T) http.Handler {
	t.Helper()
	path, err := program.Prometheus.Find(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	group := must(process.NewGroup("prometheus"))
	t.Cleanup(func() { _ = group.Close() })
	address := &url.URL{Scheme: "http"}
	err = errors.Join(
		os.WriteFile(group.Path("rules.yml"), []byte(alertRules), 0o600),
		os.WriteFile(group.Path("prometheus.yml"), []byte("{global: {evaluation_interval: 200ms}, rule_files: [rules.yml]}"), 0o600),
		process.OnFreePorts(1, func(ports []int) error {
			address.Host = fmt.Sprint("127.0.0.1:", ports[0])
			running, err := group.Start(exec.Command(path, "--config.file=prometheus.yml", "--web.listen-address="+address.Host))
			if err != nil {
				return err
			}
			return running.Await(t.Context(), func(ctx context.Context) error {
				resp, err := http.DefaultClient.Do(must(http.NewRequestWithContext(ctx, http.MethodGet, address.String()+"/api/v1/alerts", nil)))
				if err != nil {
					return err
				}
				defer resp.Body.Close()
				if body, _ := io.ReadAll(resp.Body); strings.Count(string(body), "alertname") < 3 {
					return fmt.Errorf("it says %s", body)
				}
				return nil
			})
		}))
	if err != nil {
		t.Fatal(err)
	}
	return httputil.NewSingleHostReverseProxy(address)
}

// A router stands in for ingress: TLS on loopback, with an authority of its own.
type router struct {
	host, authority       string
	connections, requests atomic.Int32
}

func startRouter(t *testing.T, certifiedName string, handler http.Handler) *router {
	t.Helper()
	chain, key, err := cert.GenerateSelfSignedCertKey(certifiedName, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	r := &router{authority: string(chain)}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		r.requests.Add(1)
		handler.ServeHTTP(w, req)
	}))
	server.TLS = &tls.Config{Certificates: []tls.Certificate{must(tls.X509KeyPair(chain, key))}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			r.connections.Add(1)
		}
	}
	server.StartTLS()
	t.Cleanup(server.Close)
	r.host = server.Listener.Addr().String()
	return r
}

var readAlerts = authorizationv1.ResourceAttributes{
	Verb: "get", Group: "monitoring.coreos.com", Resource: "prometheuses", Subresource: "api", Namespace: "openshift-monitoring", Name: "k8s",
}

func allowed(ctx context.Context, config *rest.Config, right authorizationv1.ResourceAttributes) bool {
	review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &right}}
	review, err := authorization.NewForConfigOrDie(config).SelfSubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
	return err == nil && review.Status.Allowed
}

// guarded stands in for kube-rbac-proxy: the API server decides whether the request's token may pass.
func guarded(server *kube.Server, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		config := rest.AnonymousClientConfig(server.Config())
		config.BearerToken = strings.TrimPrefix(req.Header.Get("Authorization"), "Bearer ")
		if !allowed(req.Context(), config, readAlerts) {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, req)
	})
}

// withAlertsRoute publishes an ingress CA, and the monitoring Route on these hosts.
func withAlertsRoute(c *scenario.Cluster, authority string, hosts ...string) *scenario.Cluster {
	var admitted []string
	for _, host := range hosts {
		admitted = append(admitted, fmt.Sprintf(`{host: %q, conditions: [{type: Admitted, status: "True"}]}`, host))
	}
	routes := triage.Resource{Group: "route.openshift.io", Version: "v1", Kind: "Route", Plural: "routes", Namespaced: true}
	return c.AddYAML(routes, `{metadata: {namespace: openshift-monitoring, name: thanos-querier}, spec: {to: {kind: Service, name: thanos-querier}}, status: {ingress: [%s]}}`,
		strings.Join(admitted, ", ")).
		AddYAML(triage.ConfigMaps.Resource, `{metadata: {namespace: openshift-config-managed, name: default-ingress-cert}, data: {ca-bundle.crt: %q}}`, authority)
}

// grant applies files of deploy/cluster, and returns the bot's identity once it has the right.
func grant(t *testing.T, server *kube.Server, right authorizationv1.ResourceAttributes, files ...string) *rest.Config {
	t.Helper()
	for _, file := range files {
		for document := range strings.SplitSeq(string(must(os.ReadFile("../../deploy/cluster/"+file))), "\n---\n") {
			var object unstructured.Unstructured
			if err := yaml.Unmarshal([]byte(document), &object.Object); err != nil {
				t.Fatal(err)
			}
			if object.GetKind() != "" {
				resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
				must(server.Client().Resource(resource).Namespace(object.GetNamespace()).Apply(t.Context(), object.GetName(), &object, metav1.ApplyOptions{FieldManager: "test"}))
			}
		}
	}
	config := must(server.ServiceAccount(t.Context(), "upgradebot", "upgradebot"))
	if err := wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		return allowed(ctx, config, right), nil
	}); err != nil {
		t.Fatalf("%v do not grant %+v", files, right)
	}
	return config
}
