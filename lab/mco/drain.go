package mco

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// drainTimeout is how long the daemon waits for a drain before it reports the node degraded.
const drainTimeout = time.Hour

const drainFailed = "failed to drain node: "

func (n node) drainTimedOut() bool { return strings.HasPrefix(n.get("reason"), drainFailed) }

// drain is one attempt. A blocked one leaves no mark on the node until the daemon's timeout, and is tried again after it too.
func (c *controller) drain(ctx context.Context, n node) error {
	blocked, err := c.drainBlocked(ctx, n)
	switch {
	case err != nil:
		return err
	case !blocked:
		if n.failed() {
			err = c.annotate(ctx, byDaemon, n, annotations{"state": "Working", "reason": ""})
		}
		return errors.Join(err,
			c.annotate(ctx, byController, n, annotations{"lastAppliedDrain": n.get("desiredDrain")}),
			c.reportSteps(ctx, n, steps{"Drained": "True"}),
		)
	case !n.failed() && n.cordonedBefore(c.now.Add(-drainTimeout)):
		reason := drainFailed + n.Name + " after 1 hour. Please see machine-config-controller logs for more information"
		return c.annotate(ctx, byDaemon, n, annotations{"state": "Degraded", "reason": reason})
	}
	return nil
}

func (n node) cordonedBefore(limit time.Time) bool {
	i := n.taint(corev1.TaintNodeUnschedulable)
	return i >= 0 && n.Spec.Taints[i].TimeAdded.Before(&metav1.Time{Time: limit})
}

// drainBlocked reports a pod that the server will not evict, or that never ends. The evictions are dry runs, since
// nothing here would start a pod again elsewhere.
func (c *controller) drainBlocked(ctx context.Context, n node) (bool, error) {
	all, err := list[corev1.Pod](ctx, c, pods)
	if err != nil {
		return false, err
	}
	for _, pod := range all {
		if pod.Spec.NodeName != n.Name || staysOnNode(pod) {
			continue
		}
		if pod.DeletionTimestamp != nil {
			return true, nil
		}
		eviction := &unstructured.Unstructured{}
		eviction.SetAPIVersion("policy/v1")
		eviction.SetKind("Eviction")
		eviction.SetName(pod.Name)
		_, err := c.client.Resource(pods).Namespace(pod.Namespace).Create(ctx, eviction, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}, "eviction")
		var refusal *apierrors.StatusError
		if errors.As(err, &refusal) {
			return true, nil
		} else if err != nil {
			return false, fmt.Errorf("evict %s/%s: %w", pod.Namespace, pod.Name, err)
		}
	}
	return false, nil
}

func staysOnNode(pod *corev1.Pod) bool {
	_, mirror := pod.Annotations[corev1.MirrorPodAnnotationKey]
	owner := metav1.GetControllerOf(pod)
	return mirror || owner != nil && owner.Kind == "DaemonSet"
}
