// Package mco plays the machine-config operator and the cluster-version operator on a lab server, so that a pool
// that is resumed really finishes its upgrade. Nodes update within maxUnavailable, by the same separate writes as under
// the real controllers. The API server decides whether a drain succeeds, and a node that is broken stays broken.
package mco

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
)

var (
	nodes           = corev1.SchemeGroupVersion.WithResource("nodes")
	pods            = corev1.SchemeGroupVersion.WithResource("pods")
	pools           = mcfgv1.GroupVersion.WithResource("machineconfigpools")
	nodeSteps       = mcfgv1.GroupVersion.WithResource("machineconfignodes")
	operators       = configv1.GroupVersion.WithResource("clusteroperators")
	clusterVersions = configv1.GroupVersion.WithResource("clusterversions")
)

const stagesPerStep = 2

// Run makes one Step's progress at the given pace, a stage at a time, until the context ends, and then returns nil.
func Run(ctx context.Context, client dynamic.Interface, pace time.Duration) error {
	for {
		if err := stage(ctx, client); err != nil && ctx.Err() == nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pace / stagesPerStep):
		}
	}
}

// Step moves each updating node on by two stages of the eight that its update has, starts the next ones, and reports
// the result in the pools, the machine-config operator and the ClusterVersion. It changes nothing where nothing can move.
func Step(ctx context.Context, client dynamic.Interface) error {
	for range stagesPerStep {
		if err := stage(ctx, client); err != nil {
			return err
		}
	}
	return nil
}

func stage(ctx context.Context, client dynamic.Interface) error {
	c := &controller{client: client, now: metav1.Now()}
	allPools, err := list[mcfgv1.MachineConfigPool](ctx, c, pools)
	if err != nil {
		return err
	}
	allNodes, err := list[corev1.Node](ctx, c, nodes)
	if err != nil {
		return err
	}
	for _, pool := range allPools {
		err = errors.Join(err, c.syncPool(ctx, pool, members(pool, allPools, allNodes)))
	}
	if err != nil {
		return err
	}
	return c.syncVersion(ctx, allPools)
}

type controller struct {
	client dynamic.Interface
	now    metav1.Time
}

func list[T any](ctx context.Context, c *controller, resource schema.GroupVersionResource) ([]*T, error) {
	found, err := c.client.Resource(resource).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("list %s: %w", resource.Resource, err)
	}
	objects := make([]*T, len(found.Items))
	for i, item := range found.Items {
		if objects[i], err = typed[T](&item); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func typed[T any](object *unstructured.Unstructured) (*T, error) {
	result := new(T)
	return result, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, result)
}

// The field managers of the two programs that update a node.
const (
	byController = "machine-config-controller"
	byDaemon     = "machine-config-daemon"
)

// A write is a merge patch that a named field manager makes.
type write struct {
	manager  string
	resource schema.GroupVersionResource
	name     string
}

func (c *controller) patch(ctx context.Context, w write, patch any, subresource ...string) error {
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	_, err = c.client.Resource(w.resource).Patch(ctx, w.name, types.MergePatchType, body, metav1.PatchOptions{FieldManager: w.manager}, subresource...)
	if err != nil {
		return fmt.Errorf("patch %s/%s: %w", w.resource.Resource, w.name, err)
	}
	return nil
}

func (c *controller) patchStatus(ctx context.Context, w write, status any) error {
	return c.patch(ctx, w, map[string]any{"status": status}, "status")
}
