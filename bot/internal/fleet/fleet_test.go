package fleet

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"
)

func (f folder) open(clusters string) *Fleet {
	f.Helper()
	fleet, err := Open(f.Context(), f.config(clusters), slog.New(slog.DiscardHandler))
	must(f, err)
	return fleet
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func TestABadEditKeepsTheOldConfigRunning(t *testing.T) {
	f := newFolder(t)
	f.save("k/a", offline("a", "a"))
	fleet := f.open("[{kubeconfig: k}]\ngrace: 1m")
	a, changed := fleet.Clusters()[0], fleet.Changed()
	if must(t, fleet.Reload(t.Context())); closed(changed) {
		t.Error("a reload of the same files counts as a change")
	}

	f.config("[{kubeconfig: k}]\ngrce: 2m")
	f.save("k/b", offline("b", "b"))
	if err := fleet.Reload(t.Context()); err == nil || !strings.Contains(err.Error(), "line 3") {
		t.Errorf("got %v", err)
	}
	if again, _ := fleet.Cluster("a"); fleet.Config().Grace != time.Minute || summary(fleet.Clusters()) != "a b" || again.Fingerprint != a.Fingerprint || !closed(changed) {
		t.Errorf("grace %s, clusters %s", fleet.Config().Grace, summary(fleet.Clusters()))
	}

	f.config("[{kubeconfig: k}]\ngrace: 2m")
	f.save("k/a", strings.Replace(offline("a", "a"), "hush", "renewed", 1))
	must(t, fleet.Reload(t.Context()))
	if again, _ := fleet.Cluster("a"); fleet.Config().Grace != 2*time.Minute || again.Fingerprint == a.Fingerprint || again.Read.BearerToken != "renewed" {
		t.Errorf("grace %s, cluster %+v", fleet.Config().Grace, again)
	}
}

func TestAReloadParsesTheConfigOnlyIfItMayHaveChanged(t *testing.T) {
	f := newFolder(t)
	f.save("k/a", offline("a", "a"))
	fleet := f.open("[{kubeconfig: k}]")
	if cfg, err := fleet.load(); err != nil || cfg != fleet.Config() {
		t.Errorf("the same text was parsed again: %v", err)
	}
	f.config("[{kubeconfig: k}]\ngrce: 2m")
	for range 2 {
		if fleet.Reload(t.Context()) == nil {
			t.Error("a bad edit is no longer reported")
		}
	}
	for key, scheme := range map[string]string{"deadManURLFile": "https", "storeURLFile": "postgres"} {
		f.config("[{kubeconfig: k}]\n" + key + ": url")
		for _, url := range []string{scheme + "://old.example.com/x", scheme + "://new.example.com/x"} {
			f.save("url", url)
			must(t, fleet.Reload(t.Context()))
			if cfg := fleet.Config(); cfg.DeadManURL != url && cfg.Store != url {
				t.Errorf("%s: %s was not read", key, url)
			}
		}
	}
}

func TestAReloadBuildsAClusterAgainOnlyIfItMayHaveChanged(t *testing.T) {
	f := newFolder(t)
	f.save("k", offline("a", "a"))
	f.save("token", "hush")
	fleet := f.open("[{kubeconfig: k}]")
	for _, step := range []struct {
		what            string
		change          func()
		rebuilt, broken bool
	}{
		{"nothing", func() {}, false, false},
		{"the token", func() { f.save("k", strings.Replace(offline("a", "a"), "hush", "renewed", 1)) }, true, false},
		{"a label", func() { f.config("[{kubeconfig: k, labels: {env: prod}}]") }, true, false},
		{"a token file", func() { f.config("[{kubeconfig: k, tokenFile: token}]") }, true, false},
		{"its content", func() { f.save("token", "") }, true, true},
	} {
		before := fleet.Clusters()[0]
		step.change()
		must(t, fleet.Reload(t.Context()))
		if after := fleet.Clusters()[0]; (after.Read != before.Read) != step.rebuilt || (after.Err != nil) != step.broken {
			t.Errorf("%s changed: got %+v", step.what, after)
		}
	}
}

func TestAKubeconfigCaughtHalfWrittenKeepsItsClusters(t *testing.T) {
	f := newFolder(t)
	f.save("k", offline("a", "a", "b", "b"))
	fleet := f.open(`[{kubeconfig: k, context: "*"}]`)
	for _, text := range []string{"", "clusters: ["} {
		f.save("k", text)
		if err := fleet.Reload(t.Context()); err == nil || summary(fleet.Clusters()) != "a b" {
			t.Errorf("%q: got %s, %v", text, summary(fleet.Clusters()), err)
		}
	}
}

func TestRunNoticesASavedConfig(t *testing.T) {
	f := newFolder(t)
	f.save("k", offline("a", "a"))
	fleet := f.open("[{name: old, kubeconfig: k}]\npolling: {reload: 1h}")
	changed := fleet.Changed()
	go fleet.Run(t.Context())
	f.config("[{name: newer, kubeconfig: k}]")
	select {
	case <-changed:
	case <-time.After(time.Minute):
	}
	if got := summary(fleet.Clusters()); got != "newer" {
		t.Errorf("got %s", got)
	}
}

func BenchmarkReloadOf1000Kubeconfigs(b *testing.B) {
	f := newFolder(b)
	for i := range 1000 {
		f.save(fmt.Sprint("k/c", i), offline("admin", fmt.Sprint("c", i)))
	}
	fleet := f.open("[{kubeconfig: k}]")
	for b.Loop() {
		must(b, fleet.Reload(b.Context()))
	}
}
