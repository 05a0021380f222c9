package drains

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

// A state is the pods and budgets at one moment.
type state struct {
	pods    []corev1.Pod
	budgets []policyv1.PodDisruptionBudget
}

func (r *rig) look() state {
	return state{must(r.client.CoreV1().Pods("").List(r.ctx, all)).Items, must(r.client.PolicyV1().PodDisruptionBudgets("").List(r.ctx, all)).Items}
}

func (s state) String() (text string) {
	for _, pod := range s.pods {
		text += fmt.Sprintln(pod.Name, pod.Spec.NodeName, pod.Status.Phase, pod.Status.Conditions)
	}
	for _, b := range s.budgets {
		text += fmt.Sprintln(b.Namespace, b.Name, b.Status.String())
	}
	return text
}

func (s state) count(namespace string, wanted func(corev1.Pod) bool) (n int) {
	for _, pod := range s.pods {
		if pod.Namespace == namespace && wanted(pod) {
			n++
		}
	}
	return n
}

func (s state) versions() (versions []string) {
	for _, pod := range s.pods {
		versions = append(versions, pod.ResourceVersion)
	}
	return versions
}

func has(pod corev1.Pod, kind corev1.PodConditionType, status corev1.ConditionStatus) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind && c.Status == status })
}

func exists(corev1.Pod) bool            { return true }
func ready(pod corev1.Pod) bool         { return has(pod, corev1.PodReady, corev1.ConditionTrue) }
func unwell(pod corev1.Pod) bool        { return has(pod, corev1.PodReady, corev1.ConditionFalse) }
func unschedulable(pod corev1.Pod) bool { return has(pod, corev1.PodScheduled, corev1.ConditionFalse) }

func (r *rig) await(what string, done func() bool) {
	// Stopping oc can cut an eviction short, and the budget's controller then counts the pod as going for two minutes.
	err := wait.PollUntilContextTimeout(r.ctx, 15*time.Millisecond, 3*time.Minute, true, func(context.Context) (bool, error) { return done(), nil })
	if err != nil {
		panic(fmt.Errorf("waiting for %s: %w\n%s", what, err, r.look()))
	}
}

// settle plays the kubelets until the scheduler and the controllers have answered everything.
func (r *rig) settle() (s state) {
	r.await("a steady state", func() bool {
		s = r.look()
		return !r.playKubelets(s) && r.steady(s)
	})
	return s
}

// rest is settle for a verdict. Nothing shows that the scheduler is about to try a pod again, which it does within its
// backoff, so with such a pod nothing must have changed for a while.
func (r *rig) rest() state {
	const quiet = 1200 * time.Millisecond
	s, since := r.settle(), time.Now()
	r.await("the scheduler to rest", func() bool {
		if !slices.ContainsFunc(s.pods, unschedulable) {
			return true
		}
		time.Sleep(quiet / 6)
		if next := r.settle(); !slices.Equal(next.versions(), s.versions()) {
			s, since = next, time.Now()
		}
		return time.Since(since) > quiet
	})
	return s
}

// playKubelets starts the pods that have a node, and ends those that were deleted. It reports whether there were any.
func (r *rig) playKubelets(s state) (busy bool) {
	for i := range s.pods {
		pod := &s.pods[i]
		var err error
		switch pods := r.client.CoreV1().Pods(pod.Namespace); {
		case pod.DeletionTimestamp != nil:
			// A real pod takes long enough to stop that its budget's controller sees it go.
			if !slices.ContainsFunc(s.budgets, func(b policyv1.PodDisruptionBudget) bool { return len(b.Status.DisruptedPods) > 0 }) {
				err = pods.Delete(r.ctx, pod.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(pod.UID))})
			}
		case pod.Spec.NodeName != "" && pod.Status.Phase == corev1.PodPending:
			condition := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()}
			if w := r.workload(pod.Namespace); (w.lasts || !r.updating) && s.count(w.name, unwell) < w.unwell {
				condition.Status = corev1.ConditionFalse
			}
			pod.Status.Phase, pod.Status.Conditions = corev1.PodRunning, append(pod.Status.Conditions, condition)
			_, err = pods.UpdateStatus(r.ctx, pod, update)
		default:
			continue
		}
		if busy = true; !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) {
			check(err)
		}
	}
	return busy
}

func (r *rig) steady(s state) bool {
	if slices.ContainsFunc(s.pods, func(pod corev1.Pod) bool { return pod.Spec.NodeName == "" && !unschedulable(pod) }) {
		return false
	}
	for _, w := range r.built {
		made, wanted := s.count(w.name, exists), w.replicas
		if w.kind == "DaemonSet" {
			for _, p := range r.pools {
				wanted += len(p.nodes)
			}
		}
		if waits := w.ordered && s.count(w.name, ready) < made; made != wanted && w.kind != "Pod" && !waits {
			return false
		}
	}
	return !slices.ContainsFunc(s.budgets, func(b policyv1.PodDisruptionBudget) bool {
		// When a pod changes, the controller updates only one of its budgets.
		if r.workload(b.Namespace).overlapping() {
			return b.Status.ObservedGeneration == 0
		}
		healthy := s.count(b.Namespace, ready)
		if b.Spec.Selector.MatchLabels["app"] == "gone" {
			healthy = 0
		}
		return b.Status.ObservedGeneration == 0 || len(b.Status.DisruptedPods) > 0 || int(b.Status.CurrentHealthy) != healthy ||
			b.Status.ExpectedPods > 0 && int(b.Status.DisruptionsAllowed) != max(0, healthy-int(b.Status.DesiredHealthy))
	})
}
