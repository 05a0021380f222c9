package playbooks

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/triage"
)

func TestOperatorPod(t *testing.T) {
	const namespace, root = "openshift-image-registry", "blocker operator-pod Deployment/openshift-image-registry/image-registry"
	registry := func(states ...scenario.PodState) *scenario.Cluster {
		return waitingOn("image-registry").Unavailable("image-registry", "NoReplicasAvailable", "The deployment does not have available replicas", hour).
			Deployment(namespace, "image-registry", scenario.On("worker-0", states...))
	}
	denied := scenario.Waiting("ErrImagePull", "reading manifest sha256:1 in registry.example.com/ocp/content: unauthorized: authentication required", hour)
	displaced := func(c *scenario.Cluster) *scenario.Cluster {
		return c.Deployment("openshift-ingress", "router-default", scenario.Unschedulable("0/6 nodes are available: 1 node(s) were unschedulable, 5 node(s) didn't match", 18*minute)).
			Degraded("ingress", "IngressDegraded", "1/2 of replicas are available", 16*minute)
	}
	selecting := func(label string) scenario.PodState {
		return func(c *scenario.Cluster, pod *corev1.Pod) {
			scenario.Unschedulable("0/6 nodes are available: 1 node(s) had untolerated taint {reserved: }, 5 node(s) didn't match Pod's node affinity/selector.", hour)(c, pod)
			pod.Spec.NodeSelector = map[string]string{label: ""}
		}
	}
	tainted := func(c *scenario.Cluster) *scenario.Cluster {
		node := c.Node("worker-2")
		node.Labels["example.com/fast"], node.Spec.Taints = "", []corev1.Taint{{Key: "reserved", Effect: corev1.TaintEffectNoSchedule}}
		return c
	}
	withSidecar := func(_ *scenario.Cluster, pod *corev1.Pod) {
		sidecar := *pod.Status.ContainerStatuses[0].DeepCopy()
		sidecar.Name, sidecar.LastTerminationState.Terminated = "sidecar", &corev1.ContainerStateTerminated{Reason: "Completed"}
		pod.Status.ContainerStatuses = append([]corev1.ContainerStatus{sidecar}, pod.Status.ContainerStatuses...)
	}
	hung := `DaemonSet "/openshift-multus/multus" rollout is not making progress`
	run(t,
		kase{"unschedulable", named("operator-pod"), one(triage.Stuck, "blocker operator-pod Deployment/openshift-ingress/router-default", "didn't match").explaining("ClusterOperator/ingress")},
		kase{"a crash, with its last lines", registry(scenario.Crashing("starting\nerror: no such bucket\nbye", hour)), one(triage.Stuck, root).withEvidence(`"value":"error: no such bucket"`, "bye", `"log":true`)},
		kase{"a volume", registry(scenario.Waiting("ContainerCreating", "", hour), scenario.Warned("FailedAttachVolume", "Multi-Attach error for volume pvc-1")), one(triage.Stuck, root, "cannot mount a volume", "Multi-Attach")},
		kase{"the wrong SCC", registry(scenario.Waiting("CreateContainerConfigError", "container has runAsNonRoot and image will run as root", hour), scenario.Annotation("openshift.io/scc", "vendor-agent")),
			one(triage.Stuck, root, "SCC vendor-agent").offering("evict-pod disruptive")},
		kase{"no SCC at all", registry().PodsRefused(namespace, "image-registry", "pods is forbidden: unable to validate against any security context constraint", hour), one(triage.Stuck, root, "cannot create its pods")},
		kase{"one registry fails two operators", registry(denied).Degraded("console", "DeploymentSync", "no replicas", hour).Deployment("openshift-console", "console", scenario.On("master-0", denied)),
			one(triage.Stuck, root, "refuses the cluster's credentials", "openshift-console/console").explaining("ClusterOperator/console", "ClusterOperator/image-registry")},
		kase{"RolloutHung with every node Ready", waitingOn("network").Degraded("network", "RolloutHung", hung, hour).DaemonSet("openshift-multus", "multus", scenario.On("master-0"), scenario.On("worker-1", scenario.Crashing("bad config", hour))),
			one(triage.Stuck, "blocker operator-pod Pod/openshift-multus/multus-1", "on worker-1")},
		kase{"a pod that the operator does not name", healthy().Degraded("network", "RolloutHung", hung, hour).DaemonSet("openshift-multus", "metrics", scenario.On("worker-1", scenario.Crashing("x", hour))),
			one(triage.Degraded, "blocker unexplained ClusterOperator/network")},
		kase{"waiting for a node that the update has in hand", displaced(healthy().Rendered("worker", 19*minute).Drained("worker-0", 19*minute)),
			one(triage.Progressing, "note operator-pod Deployment/openshift-ingress/router-default").and("note nodes-updating Node/worker-0")},
		kase{"waiting for a node that a person cordoned", displaced(healthy().Cordoned("worker-0", "oc", hour)), one(triage.Degraded, "blocker cordoned-node Node/worker-0").explaining("ClusterOperator/ingress").offering("uncordon-node disruptive")},
		kase{"no node has the label", registry().Deployment(namespace, "image-registry", selecting("example.com/fast")).AddYAML(kinds.RegistryConfig, "{metadata: {name: cluster}}"),
			one(triage.Stuck, root, "no node has the label example.com/fast")},
		kase{"every node with the label has a taint", tainted(registry().Deployment(namespace, "image-registry", selecting("example.com/fast"))).AddYAML(kinds.RegistryConfig, "{metadata: {name: cluster}}"),
			one(triage.Stuck, root, "does not tolerate the taint reserved")},
		kase{"of two looping containers, the one that fails", registry(scenario.Crashing("error: iptables failed", hour), withSidecar), one(triage.Stuck, root, "container image-registry", "iptables failed")},
		kase{"a crash under an operator that is well", healthy().Deployment(namespace, "image-registry", scenario.On("worker-0", scenario.Crashing("x", day))), quiet(triage.Healthy)},
	)
}
