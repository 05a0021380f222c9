package controllers

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/openshift/library-go/pkg/controller/factory"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	applycorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
)

// A kubelet stands in for those of all masters: it completes installer pods, and mirrors the etcd pod of each.
type kubelet struct {
	pods corev1client.PodInterface

	mu sync.Mutex
	// room is how many nodes get a working etcd, in the order in which the operator installs them. On the rest it crashes.
	room       int
	healthy    []string
	installers []installation
}

type installation struct{ node, revision string }

func installationBy(pod *corev1.Pod) (installation, bool) {
	for _, arg := range pod.Spec.Containers[0].Args {
		if revision, found := strings.CutPrefix(arg, "--revision="); found {
			return installation{pod.Spec.NodeName, revision}, true
		}
	}
	return installation{}, false
}

// recordInstallers goes by the watch, so that it also sees a pod that is deleted before it runs.
func (k *kubelet) recordInstallers() cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(pod any) {
		k.mu.Lock()
		defer k.mu.Unlock()
		if started, ok := installationBy(pod.(*corev1.Pod)); ok {
			k.installers = append(k.installers, started)
		}
	}}
}

// started returns every installer so far, in order.
func (k *kubelet) started() []installation {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Clone(k.installers)
}

func (k *kubelet) works(node string) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.healthy) < k.room && !slices.Contains(k.healthy, node) {
		k.healthy = append(k.healthy, node)
	}
	return slices.Contains(k.healthy, node)
}

// mend ends the fault on every node.
func (k *kubelet) mend(ctx context.Context) error {
	k.mu.Lock()
	k.room = masters
	last := k.installers[len(k.installers)-1]
	k.mu.Unlock()
	return k.mirror(ctx, last)
}

func (k *kubelet) sync(ctx context.Context, _ factory.SyncContext) error {
	pods, err := k.pods.List(ctx, metav1.ListOptions{LabelSelector: "app=installer", FieldSelector: "status.phase=Pending"})
	if err != nil {
		return err
	}
	for _, pod := range pods.Items {
		installed, _ := installationBy(&pod)
		if err := k.mirror(ctx, installed); err != nil {
			return err
		}
		pod.Status.Phase = corev1.PodSucceeded
		if _, err := k.pods.UpdateStatus(ctx, &pod, metav1.UpdateOptions{}); err != nil {
			return err
		}
	}
	return nil
}

func (k *kubelet) mirror(ctx context.Context, installed installation) error {
	const image = "registry.example/etcd"
	ready, container := corev1.ConditionTrue, applycorev1.ContainerStatus().WithName("etcd").WithImage(image)
	if k.works(installed.node) {
		container.WithReady(true).WithState(applycorev1.ContainerState().WithRunning(applycorev1.ContainerStateRunning().WithStartedAt(metav1.Now())))
	} else {
		ready = corev1.ConditionFalse
		container.WithRestartCount(7).
			WithState(applycorev1.ContainerState().WithWaiting(applycorev1.ContainerStateWaiting().WithReason("CrashLoopBackOff"))).
			WithLastTerminationState(applycorev1.ContainerState().WithTerminated(applycorev1.ContainerStateTerminated().WithExitCode(1)))
	}
	pod := applycorev1.Pod("etcd-"+installed.node, namespace).
		WithLabels(map[string]string{"app": "etcd", "revision": installed.revision}).
		WithAnnotations(map[string]string{corev1.MirrorPodAnnotationKey: "mirror"}).
		WithSpec(applycorev1.PodSpec().WithNodeName(installed.node).WithContainers(applycorev1.Container().WithName("etcd").WithImage(image))).
		WithStatus(applycorev1.PodStatus().WithPhase(corev1.PodRunning).WithContainerStatuses(container).
			WithConditions(applycorev1.PodCondition().WithType(corev1.PodReady).WithStatus(ready).WithLastTransitionTime(metav1.Now())))
	options := metav1.ApplyOptions{FieldManager: "kubelet", Force: true}
	if _, err := k.pods.Apply(ctx, pod, options); err != nil {
		return err
	}
	_, err := k.pods.ApplyStatus(ctx, pod, options)
	return err
}
