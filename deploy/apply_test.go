package deploy

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/upgradebot/upgradebot/lab/kube"
)

var namespaceResource = corev1.SchemeGroupVersion.WithResource("namespaces")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits for the server's caches of roles and policies to catch up.
func eventually(t *testing.T, check func() error) {
	t.Helper()
	var last error
	if wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, 30*time.Second, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	}) != nil {
		t.Fatal(last)
	}
}

// build returns a folder's objects in the order in which `oc apply -k` sends them.
func build(t *testing.T, dir string) []*unstructured.Unstructured {
	t.Helper()
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionLegacy
	resources, err := krusty.MakeKustomizer(options).Run(filesys.MakeFsOnDisk(), dir)
	must(t, err)
	var objects []*unstructured.Unstructured
	for _, resource := range resources.Resources() {
		text, err := resource.MarshalJSON()
		must(t, err)
		object := new(unstructured.Unstructured)
		must(t, object.UnmarshalJSON(text))
		objects = append(objects, object)
	}
	return objects
}

// apply passes over the platform namespaces that a scenario lacks, and returns what it applied.
func apply(t *testing.T, s *kube.Server, dirs ...string) []*unstructured.Unstructured {
	t.Helper()
	namespaces, err := s.Client().Resource(namespaceResource).List(t.Context(), metav1.ListOptions{})
	must(t, err)
	var applied []*unstructured.Unstructured
	for _, dir := range dirs {
		for _, object := range build(t, dir) {
			namespace := object.GetNamespace()
			if strings.HasPrefix(namespace, "openshift-") && !slices.ContainsFunc(namespaces.Items, func(n unstructured.Unstructured) bool { return n.GetName() == namespace }) {
				continue
			}
			resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
			// Server-side apply refuses a field that the API does not have.
			if _, err := s.Client().Resource(resource).Namespace(namespace).Apply(t.Context(), object.GetName(), object, metav1.ApplyOptions{FieldManager: "test"}); err != nil {
				t.Fatalf("%s: %s %s: %v", dir, object.GetKind(), object.GetName(), err)
			}
			applied = append(applied, object)
		}
	}
	return applied
}

func account(t *testing.T, s *kube.Server, name string) *rest.Config {
	t.Helper()
	config, err := s.ServiceAccount(t.Context(), "upgradebot", name)
	must(t, err)
	return config
}

func wantForbidden(what string, err error) error {
	if apierrors.IsForbidden(err) {
		return nil
	}
	return fmt.Errorf("%s was not forbidden: %w", what, err)
}
