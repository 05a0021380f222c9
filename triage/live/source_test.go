package live_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/live"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, config *rest.Config) *live.Source {
	source := must(live.New(config))
	t.Cleanup(source.Close)
	return source
}

var allNodes = triage.Query{Resource: triage.Nodes.Resource, Summary: true}

func createNode(t *testing.T, server *kube.Server, name string, ready corev1.ConditionStatus, cordoned bool) {
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"zone": name}, Annotations: map[string]string{
			triage.MachineConfigAnnotation + "reason": "<" + name + ">", "example.com/big": "not needed",
		}},
		Spec: corev1.NodeSpec{Unschedulable: cordoned},
		Status: corev1.NodeStatus{
			Images:    []corev1.ContainerImage{{Names: []string{"example.com/big"}}},
			Addresses: []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "127.0.0.9"}},
		},
	}
	if ready != "" {
		node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: ready}}
	}
	must(typedcorev1.NewForConfigOrDie(server.Config()).Nodes().Create(t.Context(), node, metav1.CreateOptions{}))
}

func TestANodeSummarySaysWhatTheWholeNodeDoes(t *testing.T) {
	server := kube.Shared(t)
	for i, ready := range []corev1.ConditionStatus{"True", "False", "Unknown", ""} {
		createNode(t, server, fmt.Sprint("open-", i), ready, false)
		createNode(t, server, fmt.Sprint("cordoned-", i), ready, true)
	}
	source := open(t, server.Config())
	describe := func(raw json.RawMessage) string {
		var n triage.Node
		if err := json.Unmarshal(raw, &n); err != nil {
			t.Fatal(err)
		}
		return fmt.Sprint(n.Name, n.CreationTimestamp, n.Labels, n.Reason(), n.NotReady, n.Cordoned)
	}

	if err := server.AwaitCaches(t.Context()); err != nil {
		t.Fatal(err)
	}
	summaries := must(source.Read(t.Context(), allNodes))
	whole := must(source.Read(t.Context(), triage.Query{Resource: triage.Nodes.Resource}))

	if len(summaries) != 8 || len(whole) != 8 {
		t.Fatalf("got %d summaries and %d nodes, want 8", len(summaries), len(whole))
	}
	var decoded []*triage.Node
	if err := live.NewCache(source).ReadInto(t.Context(), allNodes, &decoded); err != nil || len(decoded) != 8 {
		t.Fatalf("got %d decoded summaries and %v", len(decoded), err)
	}
	var nodes []*corev1.Node
	if err := live.NewCache(source).ReadInto(t.Context(), triage.Query{Resource: triage.Nodes.Resource}, &nodes); err != nil || len(nodes) != 8 {
		t.Fatalf("got %d decoded nodes and %v", len(nodes), err)
	}
	for i, summary := range summaries {
		var node corev1.Node
		if err := json.Unmarshal(whole[i], &node); err != nil || !equality.Semantic.DeepEqual(nodes[i], &node) {
			t.Errorf("from protobuf it is %+v, and from JSON %+v (%v)", nodes[i], node, err)
		}
		var want triage.Node
		if err := json.Unmarshal(summary, &want); err != nil || !reflect.DeepEqual(decoded[i], &want) {
			t.Errorf("decoded it is %+v, and as JSON %+v (%v)", decoded[i], want, err)
		}
		if got, want := describe(summary), describe(whole[i]); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if strings.Contains(string(summary), "example.com/big") || strings.Contains(string(summary), "managedFields") {
			t.Errorf("the summary is not small: %s", summary)
		}
	}
}

func TestListsArePagedSelectedAndCutToMetadata(t *testing.T) {
	server := kube.Shared(t)
	client := typedcorev1.NewForConfigOrDie(server.Config())
	must(client.Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "shop"}}, metav1.CreateOptions{}))
	for i := range 501 {
		must(client.ConfigMaps("shop").Create(t.Context(), &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("map-", i), Labels: map[string]string{"hundred": fmt.Sprint(i / 100)}},
			Data:       map[string]string{"key": "the-content"},
		}, metav1.CreateOptions{}))
	}
	source := open(t, must(server.Identity(t.Context(), "reader", kube.ReadEverything)))

	for _, tc := range []struct {
		query             triage.Query
		objects, requests int
	}{
		{triage.Query{}, 501, 2},
		{triage.Query{Summary: true}, 501, 2},
		{triage.Query{Labels: "hundred=2"}, 100, 1},
		{triage.Query{Fields: "metadata.name=map-7"}, 1, 1},
		{triage.Query{Name: "map-7"}, 1, 1},
		{triage.Query{Name: "map-7", Summary: true}, 1, 1},
	} {
		if err := server.ForgetRequests(); err != nil {
			t.Fatal(err)
		}
		tc.query.Resource, tc.query.Namespace = triage.ConfigMaps.Resource, "shop"
		objects := must(source.Read(t.Context(), tc.query))
		if requests := must(server.Requests(kube.User("reader"))); len(objects) != tc.objects || len(requests) != tc.requests {
			t.Fatalf("%+v: got %d objects in %d requests, want %d in %d", tc.query, len(objects), len(requests), tc.objects, tc.requests)
		}
		if strings.Contains(string(objects[0]), "the-content") == tc.query.Summary {
			t.Errorf("%+v: got %s", tc.query, objects[0])
		}
	}
}

func TestEveryKnownResourceIsServedOverOneConnection(t *testing.T) {
	var dials atomic.Int32
	config := kube.Shared(t).Config()
	config.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		dials.Add(1)
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	source := open(t, config)
	var reads sync.WaitGroup
	for _, resource := range triage.Resources() {
		reads.Go(func() {
			if _, err := source.Read(t.Context(), triage.Query{Resource: resource}); err != nil {
				t.Errorf("%s: %v", resource.Plural, err)
			}
		})
	}
	reads.Wait()
	if dials.Load() != 1 {
		t.Errorf("made %d connections", dials.Load())
	}
}

func TestWhatDoesNotExistIsAbsent(t *testing.T) {
	source := open(t, kube.Shared(t).Config())
	for _, q := range []triage.Query{
		{Resource: triage.Nodes.Resource, Name: "gone"},
		{Resource: triage.MachineConfigNodes.Resource, Name: "gone"},
		{Resource: triage.Resource{Group: "example.com", Version: "v1", Plural: "widgets"}},
		{Resource: triage.Resource{Group: "config.openshift.io", Version: "v1", Plural: "widgets"}, Name: "a"},
	} {
		if _, err := source.Read(t.Context(), q); !errors.Is(err, triage.ErrAbsent) {
			t.Errorf("%+v: got %v", q, err)
		}
	}
}

func TestSecretsAreNeverAskedFor(t *testing.T) {
	server := kube.Shared(t)
	source := open(t, must(server.Identity(t.Context(), "reader", kube.ReadEverything)))
	for _, q := range []triage.Query{
		{Resource: triage.Resource{Version: "v1", Plural: "secrets", Namespaced: true}},
		{Resource: triage.Resource{Version: "v1", Plural: "namespaces/default/secrets"}},
		{Resource: triage.Resource{Version: "v1"}, Name: "secrets"},
		{Resource: triage.ConfigMaps.Resource, Namespace: "default", Name: "../secrets/token"},
		{Resource: triage.ConfigMaps.Resource, Namespace: "default/secrets"},
	} {
		if _, err := source.Read(t.Context(), q); err == nil {
			t.Errorf("%+v was read", q)
		}
	}
	if requests := must(server.Requests(kube.User("reader"))); len(requests) > 0 {
		t.Errorf("the server was asked %+v", requests)
	}
}

func TestMachineConfigNodesOnOlderClusters(t *testing.T) {
	q := triage.Query{Resource: triage.MachineConfigNodes.Resource, Name: "worker-0"}
	// The first read tries both versions, and the second has learned.
	readTwice := func(t *testing.T, server *kube.Server, wantErr error, wantRequests int) {
		source := open(t, must(server.Identity(t.Context(), "reader", kube.ReadEverything)))
		for range 2 {
			if _, err := source.Read(t.Context(), q); !errors.Is(err, wantErr) {
				t.Errorf("got %v, want %v", err, wantErr)
			}
		}
		if requests := must(server.Requests(kube.User("reader"))); len(requests) != wantRequests {
			t.Errorf("got %+v, want %d requests", requests, wantRequests)
		}
	}
	t.Run("preview", func(t *testing.T) {
		server := kube.New(t, kube.WithPreviewMachineConfigNode())
		preview := schema.GroupVersionResource{Group: q.Resource.Group, Version: "v1alpha1", Resource: q.Resource.Plural}
		object := &unstructured.Unstructured{}
		object.SetGroupVersionKind(preview.GroupVersion().WithKind(q.Resource.Kind))
		object.SetName(q.Name)
		must(server.Client().Resource(preview).Create(t.Context(), object, metav1.CreateOptions{}))
		readTwice(t, server, nil, 3)
	})
	t.Run("none", func(t *testing.T) {
		readTwice(t, kube.New(t, kube.WithoutMachineConfigNode()), triage.ErrAbsent, 2)
	})
}

func TestLogs(t *testing.T) {
	server := kube.Shared(t)
	createNode(t, server, "worker-0", "True", false)
	must(typedcorev1.NewForConfigOrDie(server.Config()).Pods("default").Create(t.Context(), &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "cart"},
		Spec:       corev1.PodSpec{NodeName: "worker-0", Containers: []corev1.Container{{Name: "app", Image: "example.com/cart"}}},
	}, metav1.CreateOptions{}))
	server.SetLog("default", "cart", "app", true, "one\ntwo\nthree\n")
	source := open(t, server.Config())

	q := triage.LogQuery{Namespace: "default", Pod: "cart", Container: "app", Previous: true, Lines: 2}
	if got := must(source.Logs(t.Context(), q)); got != "two\nthree\n" {
		t.Errorf("got %q", got)
	}
	for _, q := range []triage.LogQuery{
		{Namespace: "default", Pod: "cart", Container: "app", Lines: 2},
		{Namespace: "default", Pod: "cart", Container: "other", Lines: 2},
		{Namespace: "default", Pod: "gone", Container: "app", Lines: 2},
	} {
		if _, err := source.Logs(t.Context(), q); !errors.Is(err, triage.ErrAbsent) {
			t.Errorf("%+v: got %v, want absent", q, err)
		}
	}
}
