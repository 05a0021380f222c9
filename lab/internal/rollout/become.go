// Package rollout takes a lab server through an update with its pods: it starts the update, and stands in for the kubelets.
// Package mco moves the nodes.
package rollout

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

// Become writes what differs between two scenarios to a server that has the first. It removes nothing.
func Become(ctx context.Context, client dynamic.Interface, from, to *scenario.Cluster) error {
	was := map[triage.Ref][]byte{}
	for _, o := range from.Objects() {
		was[o.Resource.Ref(o.Value.GetNamespace(), o.Value.GetName())] = o.JSON()
	}
	// A pool's config must be there before the pool names it.
	objects, first := slices.Clone(to.Objects()), []triage.Resource{triage.MachineConfigs.Resource}
	slices.SortStableFunc(objects, func(a, b *scenario.Object) int {
		return slices.Index(first, b.Resource) - slices.Index(first, a.Resource)
	})
	for _, o := range objects {
		ref := o.Resource.Ref(o.Value.GetNamespace(), o.Value.GetName())
		if bytes.Equal(was[ref], o.JSON()) {
			continue
		}
		if err := retry.RetryOnConflict(retry.DefaultRetry, func() error { return write(ctx, client, o, was[ref] == nil) }); err != nil {
			return fmt.Errorf("write %s: %w", ref, err)
		}
	}
	return nil
}

func write(ctx context.Context, client dynamic.Interface, o *scenario.Object, isNew bool) error {
	objects := client.Resource(schema.GroupVersionResource{Group: o.Resource.Group, Version: o.Resource.Version, Resource: o.Resource.Plural}).Namespace(o.Value.GetNamespace())
	var object unstructured.Unstructured
	if err := object.UnmarshalJSON(o.JSON()); err != nil {
		return err
	}
	if isNew {
		_, err := objects.Create(ctx, &object, metav1.CreateOptions{})
		return err
	}
	live, err := objects.Get(ctx, object.GetName(), metav1.GetOptions{})
	if err != nil {
		return err
	}
	options := metav1.UpdateOptions{FieldManager: "cluster-version-operator"}
	live.SetAnnotations(object.GetAnnotations())
	if o.Resource != triage.Pods.Resource { // a pod's spec cannot change
		live.Object["spec"] = object.Object["spec"]
	}
	if live, err = objects.Update(ctx, live, options); err != nil {
		return err
	}
	live.Object["status"] = object.Object["status"]
	_, err = objects.UpdateStatus(ctx, live, options)
	return err
}
