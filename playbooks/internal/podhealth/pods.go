// Package podhealth says whether a pod runs and, if it does not, why.
package podhealth

import (
	"cmp"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/triage"
)

func ReplicaFailure(deployment *appsv1.Deployment) *appsv1.DeploymentCondition {
	for _, condition := range deployment.Status.Conditions {
		if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
			return &condition
		}
	}
	return nil
}

func ReplicaFailureEvidence(deployment *appsv1.Deployment) triage.Evidence {
	refusal := ReplicaFailure(deployment)
	return triage.Evidence{
		Object: triage.Deployments.Ref(deployment.Namespace, deployment.Name), Field: "status.conditions[ReplicaFailure]",
		Value: refusal.Message, Since: refusal.LastTransitionTime.Time,
	}
}

func On(c *triage.Cluster, node string) ([]*corev1.Pod, triage.State) {
	return triage.Pods.List(c, triage.Filter{Fields: "spec.nodeName=" + node})
}

func In(c *triage.Cluster, namespace string) []*corev1.Pod {
	pods, _ := triage.Pods.List(c, triage.Filter{Namespace: namespace})
	return pods
}

// DeploymentConfigLabel names its DeploymentConfig on each pod of one, whatever that selects.
const DeploymentConfigLabel = "deploymentconfig"

// WorkloadOf returns the object that a person edits to change the pod, or the pod if there is none.
func WorkloadOf(pod *corev1.Pod) triage.Ref {
	owner := metav1.GetControllerOf(pod)
	if owner == nil || owner.Kind == "Node" {
		return refs.Pod(pod)
	}
	if hash := pod.Labels["pod-template-hash"]; owner.Kind == "ReplicaSet" && hash != "" {
		return triage.Deployments.Ref(pod.Namespace, strings.TrimSuffix(owner.Name, "-"+hash))
	}
	if config := pod.Labels[DeploymentConfigLabel]; owner.Kind == "ReplicationController" && config != "" {
		return kinds.DeploymentConfig.Ref(pod.Namespace, config)
	}
	return triage.Ref{Kind: owner.Kind, Namespace: pod.Namespace, Name: owner.Name}
}

func Static(pod *corev1.Pod) bool {
	_, mirror := pod.Annotations[corev1.MirrorPodAnnotationKey]
	owner := metav1.GetControllerOf(pod)
	return mirror || owner != nil && owner.Kind == "Node"
}

func Finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func Condition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}

func Ready(pod *corev1.Pod) bool {
	return Condition(pod, corev1.PodReady).Status == corev1.ConditionTrue
}

func UnreadySince(pod *corev1.Pod) time.Time {
	return cmp.Or(Condition(pod, corev1.PodReady).LastTransitionTime, Condition(pod, corev1.PodScheduled).LastTransitionTime, pod.CreationTimestamp).Time
}

func OnDownNode(c *triage.Cluster, pod *corev1.Pod) bool {
	node := c.Node(pod.Spec.NodeName)
	return node != nil && node.NotReady
}
