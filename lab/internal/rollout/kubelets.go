package rollout

import (
	"context"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

// Kubelets gives the pods on each node the status that a kubelet would.
type Kubelets struct {
	Server *kube.Server
	// Crash returns what a pod prints as it crashes, or "" if it runs.
	Crash func(pod *corev1.Pod, node *corev1.Node) string
}

// AgentCrashesOnUpdatedNodes is a Crash for the agent of package scenario. before is the config that it works with.
func AgentCrashesOnUpdatedNodes(before string) func(*corev1.Pod, *corev1.Node) string {
	return func(pod *corev1.Pod, node *corev1.Node) string {
		if pod.Labels["app"] == "agent" && node.Annotations[triage.MachineConfigAnnotation+"currentConfig"] != before {
			return scenario.AgentCrash
		}
		return ""
	}
}

// Sync moves each pod on by one step, and reports whether any had one to take. A new pod is first seen starting.
func (k Kubelets) Sync(ctx context.Context) (changed bool, err error) {
	client, err := corev1client.NewForConfig(k.Server.Config())
	if err != nil {
		return false, err
	}
	nodes, err := client.Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return false, err
	}
	pods, err := client.Pods("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return false, err
	}
	for _, pod := range pods.Items {
		i := slices.IndexFunc(nodes.Items, func(n corev1.Node) bool { return n.Name == pod.Spec.NodeName })
		switch {
		case i < 0:
			continue
		case pod.DeletionTimestamp != nil:
			err = client.Pods(pod.Namespace).Delete(ctx, pod.Name, *metav1.NewDeleteOptions(0))
		case !k.advance(&pod, &nodes.Items[i]):
			continue
		default:
			_, err = client.Pods(pod.Namespace).UpdateStatus(ctx, &pod, metav1.UpdateOptions{FieldManager: "kubelet"})
		}
		if changed = true; err != nil && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) {
			return changed, err
		}
	}
	return changed, nil
}

func (k Kubelets) advance(pod *corev1.Pod, node *corev1.Node) (changed bool) {
	spec, now := pod.Spec.Containers[0], metav1.Now()
	container := corev1.ContainerStatus{Name: spec.Name, Image: spec.Image}
	up := slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
	switch log := k.Crash(pod, node); {
	case len(pod.Status.ContainerStatuses) == 0 || !up:
		container.State.Waiting = &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}
	case log != "":
		container.State.Waiting = &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff", Message: "back-off 40s restarting failed container"}
		container.RestartCount, container.LastTerminationState.Terminated = 3, &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error", FinishedAt: now}
		k.Server.SetLog(pod.Namespace, pod.Name, spec.Name, true, log)
	default:
		container.Ready, container.State.Running = true, &corev1.ContainerStateRunning{}
	}
	if len(pod.Status.ContainerStatuses) > 0 && reflect.DeepEqual(pod.Status.ContainerStatuses[0].State, container.State) {
		return false
	}
	ready := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: now}
	if container.Ready {
		ready.Status = corev1.ConditionTrue
	}
	if !slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == ready.Type && c.Status == ready.Status }) {
		pod.Status.Conditions = []corev1.PodCondition{ready}
	}
	pod.Status.Phase, pod.Status.ContainerStatuses = corev1.PodRunning, []corev1.ContainerStatus{container}
	return true
}
