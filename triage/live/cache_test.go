package live_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/live"
)

func clientOf(server *kube.Server, r triage.Resource) dynamic.ResourceInterface {
	return server.Client().Resource(schema.GroupVersionResource{Group: r.Group, Version: r.Version, Resource: r.Plural})
}

func relabel(t *testing.T, server *kube.Server, r triage.Resource, names ...string) {
	for _, name := range names {
		patch := fmt.Appendf(nil, `{"metadata":{"labels":{"at":"%d"}}}`, time.Now().UnixNano())
		must(clientOf(server, r).Patch(t.Context(), name, types.MergePatchType, patch, metav1.PatchOptions{}))
	}
}

func cached[T any](t *testing.T, cache *live.Cache, q triage.Query) (objects []*T) {
	t.Helper()
	if err := cache.ReadInto(t.Context(), q, &objects); err != nil {
		t.Fatal(err)
	}
	return objects
}

// requestsOf counts the reader's requests since it was last called.
func requestsOf(t *testing.T, server *kube.Server) int {
	requests := must(server.Requests(kube.User("reader")))
	if err := server.ForgetRequests(); err != nil {
		t.Fatal(err)
	}
	return len(requests)
}

func TestOnlyWhatHasChangedIsReadAgain(t *testing.T) {
	server := kube.Serving(t, scenario.Healthy(time.Now()))
	cache := live.NewCache(open(t, must(server.Identity(t.Context(), "reader", kube.ReadEverything))))
	q, operators := triage.Query{Resource: triage.Operators.Resource}, clientOf(server, triage.Operators.Resource)
	last := cached[configv1.ClusterOperator](t, cache, q)
	all := len(last)
	dns := must(operators.Get(t.Context(), "dns", metav1.GetOptions{}))
	dns.SetResourceVersion("")

	for _, step := range []struct {
		what              string
		change            func()
		decoded, requests int
	}{
		{"nothing", func() {}, 0, 1},
		{"two", func() { relabel(t, server, q.Resource, "dns", "etcd") }, 2, 3},
		{"many", func() { relabel(t, server, q.Resource, "dns", "etcd", "console", "ingress") }, all, 2},
		{"one deleted", func() { _ = operators.Delete(t.Context(), "dns", metav1.DeleteOptions{}) }, 0, 1},
		{"one created", func() { must(operators.Create(t.Context(), dns, metav1.CreateOptions{})) }, 1, 2},
		{"forgotten", cache.Forget, all, 1},
	} {
		step.change()
		if err := server.AwaitCaches(t.Context()); err != nil {
			t.Fatal(err)
		}
		fresh := cached[configv1.ClusterOperator](t, live.NewCache(open(t, server.Config())), q)
		requestsOf(t, server)

		got := cached[configv1.ClusterOperator](t, cache, q)

		if !reflect.DeepEqual(got, fresh) {
			t.Fatalf("%s: the operators differ from those of a fresh read", step.what)
		}
		decoded := slices.DeleteFunc(slices.Clone(got), func(o *configv1.ClusterOperator) bool { return slices.Contains(last, o) })
		if requests := requestsOf(t, server); len(decoded) != step.decoded || requests != step.requests {
			t.Errorf("%s: decoded %d in %d requests, want %d in %d", step.what, len(decoded), requests, step.decoded, step.requests)
		}
		last = got
	}
}

func TestALaterPollMakesFiveRequestsAndSeesWhatAFirstWould(t *testing.T) {
	cluster := scenario.PausedMaster(time.Now())
	server := kube.Serving(t, cluster)
	source := open(t, must(server.Identity(t.Context(), "reader", kube.ReadEverything)))
	cache := live.NewCache(source)
	diagnose := func(source triage.Source) string {
		return string(must(json.Marshal(triage.Diagnose(t.Context(), source, playbooks.All(), triage.Options{Now: cluster.Now, Deep: true}))))
	}
	before := diagnose(cache)
	must(clientOf(server, triage.Pools.Resource).Patch(t.Context(), "master", types.MergePatchType, []byte(`{"spec":{"paused":false}}`), metav1.PatchOptions{}))
	if got, want := diagnose(cache), diagnose(source); got != want || got == before {
		t.Errorf("after the resume got\n%s\nwant\n%s", got, want)
	}
	requestsOf(t, server)
	triage.Diagnose(t.Context(), cache, nil, triage.Options{Now: cluster.Now})
	if requests := requestsOf(t, server); requests != 5 {
		t.Errorf("the core took %d requests", requests)
	}
}

func TestAMissingAPIIsAskedForAgainOnlyOnceTheVersionChanges(t *testing.T) {
	server := kube.Serving(t, scenario.Healthy(time.Now()))
	cache := live.NewCache(open(t, must(server.Identity(t.Context(), "reader", kube.ReadEverything))))
	pass := func(when string, wantRequests int) {
		t.Helper()
		cached[configv1.ClusterVersion](t, cache, triage.Query{Resource: triage.ClusterVersions.Resource, Name: "version"})
		requestsOf(t, server)
		_, err := cache.Read(t.Context(), triage.Query{Resource: triage.Resource{Group: "example.com", Version: "v1", Plural: "widgets"}})
		if requests := requestsOf(t, server); !errors.Is(err, triage.ErrAbsent) || requests != wantRequests {
			t.Errorf("%s: got %v after %d requests, want %d", when, err, requests, wantRequests)
		}
	}
	pass("first", 1)
	pass("second", 0)
	relabel(t, server, triage.ClusterVersions.Resource, "version")
	pass("after an update", 1)
	pass("and again", 0)
	cache.Forget()
	pass("forgotten", 1)
}
