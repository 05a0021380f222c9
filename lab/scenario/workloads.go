package scenario

import (
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/upgradebot/upgradebot/triage"
)

// A PodState is one pod: the node that it is on, and what is wrong with it.
type PodState func(*Cluster, *corev1.Pod)

// On is a pod that runs and is ready on a node, before any further states apply.
func On(node string, states ...PodState) PodState {
	return func(c *Cluster, pod *corev1.Pod) {
		pod.Spec.NodeName = node
		for _, state := range states {
			state(c, pod)
		}
	}
}

// NotReady is a pod that runs and fails its readiness check.
func NotReady(ago time.Duration) PodState {
	return func(c *Cluster, pod *corev1.Pod) {
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: c.Ago(ago)}}
		pod.Status.ContainerStatuses[0].Ready = false
	}
}

// Waiting is a pod whose container has not started.
func Waiting(reason, message string, ago time.Duration) PodState {
	return func(c *Cluster, pod *corev1.Pod) {
		NotReady(ago)(c, pod)
		pod.Status.Phase = corev1.PodPending
		pod.Status.ContainerStatuses[0].State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
	}
}

// Crashing is a pod in a crash loop, with its log.
func Crashing(log string, ago time.Duration) PodState {
	return func(c *Cluster, pod *corev1.Pod) {
		Waiting("CrashLoopBackOff", "back-off 5m0s restarting failed container", ago)(c, pod)
		pod.Status.Phase = corev1.PodRunning
		status := &pod.Status.ContainerStatuses[0]
		status.RestartCount = int32(1 + ago/(5*time.Minute))
		status.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error", FinishedAt: c.Ago(time.Minute)}
		Printing(log)(c, pod)
	}
}

// Printing gives a pod a log.
func Printing(log string) PodState {
	return func(c *Cluster, pod *corev1.Pod) { c.Logged(pod.Namespace, pod.Name, pod.Spec.Containers[0].Name, log) }
}

// Unschedulable is a pod that fits on no node.
func Unschedulable(message string, ago time.Duration) PodState {
	return func(c *Cluster, pod *corev1.Pod) {
		pod.Status = corev1.PodStatus{Phase: corev1.PodPending, Conditions: []corev1.PodCondition{{
			Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: "Unschedulable", Message: message, LastTransitionTime: c.Ago(ago),
		}}}
	}
}

// Terminating is a pod whose deletion was due some time ago.
func Terminating(ago time.Duration, finalizers ...string) PodState {
	return func(c *Cluster, pod *corev1.Pod) { pod.DeletionTimestamp, pod.Finalizers = new(c.Ago(ago)), finalizers }
}

// Annotation sets one of a pod's annotations.
func Annotation(key, value string) PodState {
	return func(_ *Cluster, pod *corev1.Pod) { metav1.SetMetaDataAnnotation(&pod.ObjectMeta, key, value) }
}

// Label sets one of a pod's labels.
func Label(key, value string) PodState {
	return func(_ *Cluster, pod *corev1.Pod) { pod.Labels[key] = value }
}

// OwnedBy gives a pod its controller.
func OwnedBy(apiVersion, kind, name string) PodState {
	return func(_ *Cluster, pod *corev1.Pod) {
		pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: apiVersion, Kind: kind, Name: name, UID: uid(kind, name), Controller: new(true)}}
	}
}

// Warned gives a pod a Warning event.
func Warned(reason, message string) PodState {
	return func(c *Cluster, pod *corev1.Pod) {
		c.Add(triage.Events.Resource, &corev1.Event{
			ObjectMeta:     named(pod.Namespace, pod.Name+"."+Digest(reason)[7:19]),
			InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name},
			Type:           corev1.EventTypeWarning, Reason: reason, Message: message, LastTimestamp: c.Ago(time.Minute),
		})
	}
}

func template(app string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": app}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: app, Image: "registry.example.com/ocp/content@" + Digest(app)}}},
	}
}

func selecting(app string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
}

// Pod adds a pod with the label app, and one container of that name.
func (c *Cluster) Pod(namespace, name, app string, states ...PodState) *Cluster {
	spec := template(app)
	pod := &corev1.Pod{ObjectMeta: spec.ObjectMeta, Spec: spec.Spec}
	pod.Namespace, pod.Name = namespace, name
	pod.Status = corev1.PodStatus{
		Phase:      corev1.PodRunning,
		Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: c.Ago(installed)}},
		ContainerStatuses: []corev1.ContainerStatus{{
			Name: app, Image: spec.Spec.Containers[0].Image, Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}},
		}},
	}
	for _, state := range states {
		state(c, pod)
	}
	return c.Add(triage.Pods.Resource, pod)
}

const templateHash = "6bd9bd869b"

// DeploymentPod returns the name of a Deployment's i-th pod.
func DeploymentPod(deployment string, i int) string {
	return fmt.Sprintf("%s-%s-x%dk7q", deployment, templateHash, i)
}

// Deployment adds a Deployment with one pod for each state.
func (c *Cluster) Deployment(namespace, name string, pods ...PodState) *Cluster {
	for i, state := range pods {
		c.Pod(namespace, DeploymentPod(name, i), name, Label("pod-template-hash", templateHash), OwnedBy("apps/v1", "ReplicaSet", name+"-"+templateHash), state)
	}
	total, ready := c.countPods(namespace, name)
	return c.Add(triage.Deployments.Resource, &appsv1.Deployment{
		ObjectMeta: named(namespace, name),
		Spec:       appsv1.DeploymentSpec{Replicas: &total, Selector: selecting(name), Template: template(name)},
		Status:     appsv1.DeploymentStatus{Replicas: total, ReadyReplicas: ready, AvailableReplicas: ready},
	})
}

// DeploymentConfigs is OpenShift's older kind of Deployment.
var DeploymentConfigs = triage.Resource{Group: "apps.openshift.io", Version: "v1", Kind: "DeploymentConfig", Plural: "deploymentconfigs", Namespaced: true}

// DeploymentConfig adds a DeploymentConfig at its third revision, with one pod for each state.
func (c *Cluster) DeploymentConfig(namespace, name string, pods ...PodState) *Cluster {
	for i, state := range pods {
		c.Pod(namespace, fmt.Sprintf("%s-3-x%dk7q", name, i), name,
			Label("deploymentconfig", name), Label("deployment", name+"-3"), OwnedBy("v1", "ReplicationController", name+"-3"), state)
	}
	total, ready := c.countPods(namespace, name)
	return c.AddYAML(DeploymentConfigs, "{metadata: {namespace: %q, name: %q}, spec: {replicas: %d, selector: {app: %[2]q}}, status: {latestVersion: 3, readyReplicas: %[4]d}}",
		namespace, name, total, ready)
}

// DaemonSet adds a DaemonSet that tolerates every taint, with one pod for each state, named NAME-0 and so on.
func (c *Cluster) DaemonSet(namespace, name string, pods ...PodState) *Cluster {
	for i, state := range pods {
		c.Pod(namespace, fmt.Sprint(name, "-", i), name, OwnedBy("apps/v1", "DaemonSet", name), state)
	}
	total, ready := c.countPods(namespace, name)
	set := &appsv1.DaemonSet{
		ObjectMeta: named(namespace, name),
		Spec:       appsv1.DaemonSetSpec{Selector: selecting(name), Template: template(name)},
		Status:     appsv1.DaemonSetStatus{DesiredNumberScheduled: total, CurrentNumberScheduled: total, NumberReady: ready, NumberAvailable: ready},
	}
	set.Spec.Template.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	return c.Add(triage.DaemonSets.Resource, set)
}

// Budget adds a PodDisruptionBudget over the pods of an app, with the status that its controller would give it.
func (c *Cluster) Budget(namespace, name, app string, minAvailable int32) *Cluster {
	total, ready := c.countPods(namespace, app)
	return c.Add(triage.Budgets.Resource, &policyv1.PodDisruptionBudget{
		ObjectMeta: named(namespace, name),
		Spec:       policyv1.PodDisruptionBudgetSpec{Selector: selecting(app), MinAvailable: new(intstr.FromInt32(minAvailable))},
		Status: policyv1.PodDisruptionBudgetStatus{
			ExpectedPods: total, CurrentHealthy: ready, DesiredHealthy: minAvailable, DisruptionsAllowed: max(0, ready-minAvailable),
		},
	})
}

func (c *Cluster) countPods(namespace, app string) (total, ready int32) {
	for _, pod := range all[corev1.Pod](c, triage.Pods.Resource) {
		if pod.Namespace == namespace && pod.Labels["app"] == app {
			total++
			if pod.Status.Conditions[0].Status == corev1.ConditionTrue {
				ready++
			}
		}
	}
	return total, ready
}
