package fleet

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	authentication "k8s.io/client-go/kubernetes/typed/authentication/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	authenticationv1 "k8s.io/api/authentication/v1"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/live"
)

// folder is where a test keeps its config and what that refers to.
type folder struct {
	testing.TB
	dir string
}

func newFolder(t testing.TB) folder { return folder{t, t.TempDir()} }

func (f folder) save(name, text string) string {
	f.Helper()
	path := filepath.Join(f.dir, name)
	must(f, os.MkdirAll(filepath.Dir(path), 0o700))
	must(f, os.WriteFile(path, []byte(text), 0o700))
	return path
}

func (f folder) config(clusters string) string {
	return f.save("config.yaml", "slack: {channel: C1}\nclusters: "+clusters)
}

func (f folder) find(clusters string) []Cluster {
	f.Helper()
	cfg, err := config.Load(f.config(clusters))
	must(f, err)
	return TakeSurvey(f.Context(), cfg).Clusters
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// offline is a kubeconfig whose servers are never called. Each pair is a context and its cluster.
func offline(pairs ...string) string {
	k := api.NewConfig()
	k.AuthInfos["me"], k.CurrentContext = &api.AuthInfo{Token: "hush"}, pairs[0]
	for i := 0; i < len(pairs); i += 2 {
		k.Clusters[pairs[i+1]] = &api.Cluster{Server: "https://" + pairs[i+1] + ".example.com"}
		k.Contexts[pairs[i]] = &api.Context{Cluster: pairs[i+1], AuthInfo: "me"}
	}
	text, _ := clientcmd.Write(*k)
	return string(text)
}

func kubeconfigOf(t testing.TB, server api.Cluster, user api.AuthInfo) string {
	text, err := clientcmd.Write(api.Config{
		Clusters:  map[string]*api.Cluster{"lab": &server},
		AuthInfos: map[string]*api.AuthInfo{"lab": &user},
		Contexts:  map[string]*api.Context{"lab": {Cluster: "lab", AuthInfo: "lab"}},
	})
	must(t, err)
	return string(text)
}

func serverOf(s *kube.Server) api.Cluster {
	return api.Cluster{Server: s.Config().Host, CertificateAuthorityData: s.Config().CAData}
}

func tokenOf(t *testing.T, s *kube.Server, name string) string {
	t.Helper()
	identity, err := s.Identity(t.Context(), name)
	must(t, err)
	return identity.BearerToken
}

// asker returns a function that asks the server, always through one client, whom it takes the caller for.
func asker(t *testing.T, cfg *rest.Config) func() string {
	t.Helper()
	client, err := authentication.NewForConfig(cfg)
	must(t, err)
	return func() string {
		review, err := client.SelfSubjectReviews().Create(t.Context(), &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
		if err != nil {
			return err.Error()
		}
		return strings.TrimPrefix(review.Status.UserInfo.Username, kube.User(""))
	}
}

func wantUser(t *testing.T, cfg *rest.Config, want string) {
	t.Helper()
	if cfg == nil {
		t.Fatalf("no client config, want one for %s", want)
	}
	if got := asker(t, cfg)(); got != want {
		t.Errorf("the server sees %s, want %s", got, want)
	}
}

// summary lists the names, with a ! after each broken one.
func summary(clusters []Cluster) string {
	var names []string
	for _, c := range clusters {
		if names = append(names, c.Name); c.Err != nil {
			names[len(names)-1] += "!"
		}
	}
	return strings.Join(names, " ")
}

func TestFilesFoldersAndGlobs(t *testing.T) {
	f := newFolder(t)
	f.save("many", offline("prod-1", "p1", "prod-2", "p2", "dev-1", "d1"))
	f.save("oc", offline("shop/api-east-example-com:6443/me", "east", "default/api-east-example-com:6443/me", "east"))
	f.save("edge/a.kubeconfig", "\ufeff"+strings.ReplaceAll(offline("admin", "a"), "\n", "\r\n"))
	f.save("edge/b.yaml", "token: hush\n  nonsense: [")
	f.save("edge/.hidden", "")
	f.save("edge/a.kubeconfig~", "")
	f.save("installs/west/auth/kubeconfig", offline("admin", "installed"))
	t.Setenv("KUBECONFIG", filepath.Join(f.dir, "many"))
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	for clusters, want := range map[string]string{
		`[{kubeconfig: many}]`:                                     "prod-1",
		`[{context: dev-1}]`:                                       "dev-1",
		`[{kubeconfig: many, context: "prod-*"}]`:                  "prod-1 prod-2",
		`[{kubeconfig: oc, context: "*"}]`:                         "east-example-com",
		`[{kubeconfig: edge}]`:                                     "a b!",
		`[{kubeconfig: "installs/*/auth/kubeconfig"}]`:             "west",
		`[{kubeconfig: installs/west/auth/kubeconfig}]`:            "installed",
		`[{name: gone, kubeconfig: nowhere}, {kubeconfig: many}]`:  "gone! prod-1",
		`[{kubeconfig: many, context: "test-*"}]`:                  "entry-1!",
		`[{name: here, inCluster: true}]`:                          "here!",
		`[{context: "prod-*"}, {name: prod-2, context: prod-2}]`:   "prod-1 prod-2",
		`[{context: "prod-*"}, {name: prod-2, context: dev-1}]`:    "prod-1 prod-2 prod-2~2!",
		`[{name: a, context: prod-1}, {name: b, context: prod-1}]`: "a b",
	} {
		found := f.find(clusters)
		if got := summary(found); got != want {
			t.Errorf("%s: got %s, want %s", clusters, got, want)
		}
		for _, c := range found {
			if c.Err != nil && strings.Contains(c.Err.Error(), "hush") {
				t.Errorf("the error shows a token: %v", c.Err)
			}
		}
	}
	if err := f.find(`[{name: a, context: prd-1}]`)[0].Err; err == nil || !strings.Contains(err.Error(), `did you mean "prod-1"`) {
		t.Errorf("got %v", err)
	}
}

func TestLabelsAndPatienceComeFromTheEntry(t *testing.T) {
	f := newFolder(t)
	f.save("k", offline("a", "a"))
	c := f.find("[{kubeconfig: k, labels: {env: prod}, patience: {reboot: 1h}}]\npatience: {reboot: 2m, drain: 3m}")[0]
	if c.Labels["env"] != "prod" || c.Patience.Reboot != time.Hour || c.Patience.Drain != 3*time.Minute || c.Patience.Operator != 0 {
		t.Errorf("got %+v", c)
	}
}

func TestARotatedTokenFileIsUsedAtOnce(t *testing.T) {
	s, f := kube.Shared(t), newFolder(t)
	f.save("ca.crt", "\ufeff"+string(s.Config().CAData))
	f.save("sub/k", kubeconfigOf(t, api.Cluster{Server: s.Config().Host, CertificateAuthority: "../ca.crt"}, api.AuthInfo{TokenFile: "../token"}))
	address, err := url.Parse(s.Config().Host)
	must(t, err)
	t.Setenv("KUBERNETES_SERVICE_HOST", address.Hostname())
	t.Setenv("KUBERNETES_SERVICE_PORT", address.Port())
	defer func(dir string) { serviceAccountDir = dir }(serviceAccountDir)
	serviceAccountDir = f.dir
	first, second := tokenOf(t, s, "first"), tokenOf(t, s, "second")
	for _, entry := range []string{"kubeconfig: sub/k", "inCluster: true", "server: " + s.Config().Host + ", caFile: ca.crt, tokenFile: token"} {
		f.save("token", first)
		c := f.find("[{name: a, " + entry + "}]")[0]
		must(t, c.Err)
		ask := asker(t, c.Read)
		users := ask()
		f.save("token", "\ufeff"+second+"\r\n")
		users += " " + ask()
		f.save("token", "") // being replaced
		if users += " " + ask(); users != "first second second" {
			t.Errorf("%s: the server saw %s", entry, users)
		}
	}
}

func TestAnExecPluginIsAskedAgainWhenItsTokenExpires(t *testing.T) {
	s, f := kube.Shared(t), newFolder(t)
	f.save("plugin", "#!/bin/sh\ncat \"$(dirname \"$0\")/credential\"\n")
	f.save("k", kubeconfigOf(t, serverOf(s), api.AuthInfo{Exec: &api.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", Command: "./plugin", InteractiveMode: api.IfAvailableExecInteractiveMode,
	}}))
	c := f.find("[{kubeconfig: k}]")[0]
	must(t, c.Err)
	ask := asker(t, c.Read)
	for _, user := range []string{"first", "second"} {
		f.save("credential", fmt.Sprintf(`{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential",
			"status": {"token": %q, "expirationTimestamp": "2020-01-01T00:00:00Z"}}`, tokenOf(t, s, user)))
		if got := ask(); got != user {
			t.Errorf("the server sees %s, want %s", got, user)
		}
	}
}

func TestAnExecPluginThatHangsCostsOnlyTheDeadline(t *testing.T) {
	s, f := kube.Shared(t), newFolder(t)
	f.save("plugin", "#!/bin/sh\nwhile [ -e \"$0\" ]; do sleep 1; done 2>&-\n") // until the test's folder goes
	f.save("k", kubeconfigOf(t, serverOf(s), api.AuthInfo{Exec: &api.ExecConfig{APIVersion: "client.authentication.k8s.io/v1beta1", Command: "./plugin"}}))
	cfg := rest.CopyConfig(f.find("[{kubeconfig: k}]")[0].Read)
	cfg.Timeout = 100 * time.Millisecond
	source, err := live.New(cfg)
	must(t, err)
	for range 2 {
		d := triage.Diagnose(t.Context(), source, nil, triage.Options{Now: time.Now()})
		if d.Verdict != triage.Unknown || !strings.Contains(d.BlindSpots[0].Why, "credential command does not return") {
			t.Errorf("got %s with %v", d.Verdict, d.BlindSpots)
		}
	}
}

// proxyTo starts a CONNECT proxy that leads only to one address, and counts its tunnels.
func proxyTo(t *testing.T, address string) (proxyURL string, tunnels *atomic.Int32) {
	tunnels = new(atomic.Int32)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Host != address {
			http.Error(w, "not through this proxy", http.StatusForbidden)
			return
		}
		server, err := net.Dial("tcp", address)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		tunnels.Add(1)
		client, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		var both sync.WaitGroup
		both.Go(func() { _, _ = io.Copy(server, client); _ = server.Close() })
		both.Go(func() { _, _ = io.Copy(client, server); _ = client.Close() })
		both.Wait()
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL, tunnels
}

func TestAProxyAndAPrivateCA(t *testing.T) {
	s, f := kube.Shared(t), newFolder(t)
	proxy, tunnels := proxyTo(t, strings.TrimPrefix(s.Config().Host, "https://"))
	f.save("ca.crt", string(s.Config().CAData))
	f.save("k", kubeconfigOf(t, api.Cluster{Server: s.Config().Host}, api.AuthInfo{Token: tokenOf(t, s, "reader")}))
	f.save("fix-token", tokenOf(t, s, "fixer"))
	if got := asker(t, f.find("[{kubeconfig: k}]")[0].Read)(); !strings.Contains(got, "certificate") {
		t.Errorf("without the CA: %s", got)
	}
	c := f.find("[{kubeconfig: k, caFile: ca.crt, fix: {tokenFile: fix-token}, proxy: " + proxy + "}]")[0]
	wantUser(t, c.Read, "reader")
	wantUser(t, c.Fix, "fixer")
	if tunnels.Load() != 2 {
		t.Errorf("%d tunnels through the proxy, want one for each credential", tunnels.Load())
	}
}

func TestTheSecondCredential(t *testing.T) {
	s, f := kube.Shared(t), newFolder(t)
	f.save("read/a", kubeconfigOf(t, serverOf(s), api.AuthInfo{Token: tokenOf(t, s, "reader")}))
	f.save("fix/a", kubeconfigOf(t, serverOf(s), api.AuthInfo{Token: tokenOf(t, s, "fixer")}))
	f.save("elsewhere", offline("lab", "other"))
	wantUser(t, f.find("[{kubeconfig: read}]")[0].Fix, "reader")
	wantUser(t, f.find("[{kubeconfig: read, fix: {kubeconfig: fix}}]")[0].Fix, "fixer")
	for file, want := range map[string]string{"missing": "no such file", "elsewhere": "must name the same server"} {
		c := f.find("[{kubeconfig: read/a, fix: {kubeconfig: " + file + "}}]")[0]
		wantUser(t, c.Read, "reader")
		if got := asker(t, c.Fix)(); c.FixErr == nil || !strings.Contains(got, want) {
			t.Errorf("%s: a write got %q", file, got)
		}
	}
}
