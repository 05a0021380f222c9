package playbooks

// These clusters are rebuilt from excerpts of public reports. The right answers are model-labelled, and were written
// down before the playbooks were read. The messages that a report shows are kept, with example.com hosts. Whatever it
// does not show (names, ages, the other objects and their messages) is invented.

import (
	"fmt"
	"testing"

	configv1 "github.com/openshift/api/config/v1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func contentImage(name string) string {
	return "registry.example.com/okd/content@" + scenario.Digest(name)
}

// onlyWorkersLeft is an update whose control plane has finished.
func onlyWorkersLeft() *scenario.Cluster {
	return healthy().UpdatingNodes(scenario.NextPatch, 4*hour).Updated(3*hour, "master-0", "master-1", "master-2").
		Recovered("machine-config", 3*hour).Completed(3 * hour)
}

func TestReportedNodeFaults(t *testing.T) {
	rebase := "failed to update OS to " + contentImage("new") + " : error running rpm-ostree rebase --experimental ostree-unverified-registry:" + contentImage("new") + ": error: "
	run(t,
		// https://github.com/okd-project/okd/issues/1481 and https://github.com/okd-project/okd/issues/1893
		kase{"rpm-ostree goes round the proxy",
			onlyWorkersLeft().Proxied("http://proxy.example.com:3128").Drained("worker-0", 2*hour).Failing("worker-0", rebase+
				`Creating importer: Failed to invoke skopeo proxy method OpenImage: remote error: pinging container registry registry.example.com: `+
				"Get \"https://registry.example.com/v2/\": dial tcp 192.0.2.92:443: i/o timeout\n: exit status 1", 2*hour),
			one(triage.Stuck, "blocker os-update-failed Node/worker-0", "proxy.example.com").withEvidence("i/o timeout")},
		// https://github.com/okd-project/okd/issues/596, with the cause from https://github.com/openshift/machine-config-operator/issues/1915
		kase{"a worker boots back into the old OS",
			onlyWorkersLeft().Updated(150*minute, "worker-0").Drained("worker-1", 2*hour).With(func(c *scenario.Cluster) {
				c.Failing("worker-1", fmt.Sprintf("unexpected on-disk state validating against %s: expected target osImageURL %q, have %q",
					c.Pool("worker").Spec.Configuration.Name, contentImage("new"), contentImage("old")), 2*hour)
			}),
			one(triage.Stuck, "blocker os-update-failed Node/worker-1", "ostree-finalize-staged")},
		// https://github.com/okd-project/okd/issues/2275
		kase{"the new OS fails its sanity check in both pools",
			healthy().UpdatingNodes(scenario.NextMinor, 3*hour).With(func(c *scenario.Cluster) {
				for _, node := range []string{"master-0", "worker-0"} {
					c.Drained(node, 170*minute).Failing(node, rebase+"Sanity-checking final rootfs: bwrap(/usr/bin/true): Child process exited with code 127\n: exit status 1", 160*minute)
				}
			}),
			one(triage.Stuck, "blocker os-update-failed Node/master-0", "worker-0").withEvidence("Sanity-checking final rootfs")},
		// https://github.com/okd-project/okd/issues/2346
		kase{"updated nodes stop at the boot loader",
			healthy().UpdatingNodes(scenario.NextPatch, 3*hour).Rebooting("master-0", 160*minute).Rebooting("worker-0", 165*minute).With(func(c *scenario.Cluster) {
				for _, operator := range []string{"etcd", "kube-apiserver", "kube-scheduler"} {
					c.Degraded(operator, "NodeController_MasterNodesReady", c.MasterNotReady("master-0", 160*minute), 155*minute)
				}
			}),
			one(triage.Stuck, "blocker node-down Node/master-0", "reboot", "worker-0").explaining("ClusterOperator/etcd")},
	)
}

func TestReportedDrains(t *testing.T) {
	const timedOut = `failed to drain node (5 tries): timed out waiting for the condition: ` +
		`[error when evicting pods/"elasticsearch-sample-es-default-1" -n "jaeger-pro-es": global timeout reached: 1m30s]`
	run(t,
		// https://github.com/operate-first/operations/issues/453
		kase{"the image registry's own budget holds a worker",
			onlyWorkersLeft().Draining("worker-0", 2*hour).Deployment("openshift-image-registry", "image-registry", scenario.On("worker-0")).
				Budget("openshift-image-registry", "image-registry", "image-registry", 1),
			one(triage.Stuck, "blocker drain-blocked PodDisruptionBudget/openshift-image-registry/image-registry", "worker-0", scenario.DeploymentPod("image-registry", 0))},
		// https://github.com/okd-project/okd/issues/593
		kase{"a drain times out on an Elasticsearch budget",
			onlyWorkersLeft().Draining("worker-1", 2*hour).Failing("worker-1", timedOut, 100*minute).
				Pod("jaeger-pro-es", "elasticsearch-sample-es-default-1", "es", scenario.On("worker-1"), scenario.OwnedBy("apps/v1", "StatefulSet", "elasticsearch-sample-es-default")).
				Budget("jaeger-pro-es", "elasticsearch-sample-es-default", "es", 1),
			one(triage.Stuck, "blocker drain-blocked PodDisruptionBudget/jaeger-pro-es/elasticsearch-sample-es-default", "elasticsearch-sample-es-default-1")},
		// https://github.com/longhorn/longhorn/issues/7873, which is not about OpenShift: the update around it is invented.
		kase{"Longhorn keeps the budget of an instance manager",
			onlyWorkersLeft().Draining("worker-2", 2*hour).
				Pod("longhorn-system", "instance-manager-8763bac9", "instance-manager", scenario.On("worker-2"), scenario.OwnedBy("longhorn.io/v1beta2", "InstanceManager", "instance-manager-8763bac9")).
				Budget("longhorn-system", "instance-manager-8763bac9", "instance-manager", 1).With(func(c *scenario.Cluster) {
				const component = "longhorn.io/component"
				scenario.Get[corev1.Pod](c, triage.Pods.Resource, "longhorn-system", "instance-manager-8763bac9").Labels[component] = "instance-manager"
				scenario.Get[policyv1.PodDisruptionBudget](c, triage.Budgets.Resource, "longhorn-system", "instance-manager-8763bac9").Spec.Selector.MatchLabels[component] = "instance-manager"
			}),
			one(triage.Stuck, "blocker drain-blocked PodDisruptionBudget/longhorn-system/instance-manager-8763bac9", "Longhorn").without("oc scale")},
	)
}

func TestReportedRefusals(t *testing.T) {
	run(t,
		// https://github.com/openshift/hypershift/issues/2227
		kase{"a hosted cluster's network operator cannot rewrite its old webhook",
			waitingOn("network").Remove(triage.Pools.Resource, "", "").Remove(triage.Operators.Resource, "", "machine-config").
				Remove(triage.Pods.Resource, "", "").Remove(triage.Deployments.Resource, "", "").With(func(c *scenario.Cluster) {
				scenario.Get[configv1.Infrastructure](c, triage.Infrastructures.Resource, "", "cluster").Status.ControlPlaneTopology = configv1.ExternalTopologyMode
				for i := range 3 {
					c.Remove(triage.Nodes.Resource, "", fmt.Sprint("master-", i))
				}
			}).Degraded("network", "ApplyOperatorConfig", "Error while updating operator configuration: could not apply (admissionregistration.k8s.io/v1, Kind=ValidatingWebhookConfiguration) "+
				"/multus.openshift.io: failed to apply / update (admissionregistration.k8s.io/v1, Kind=ValidatingWebhookConfiguration) /multus.openshift.io: "+
				`ValidatingWebhookConfiguration.admissionregistration.k8s.io "multus.openshift.io" is invalid: webhooks[0].clientConfig: Required value: exactly one of url or service is required`, 2*hour),
			one(triage.Stuck, "blocker write-rejected ValidatingWebhookConfiguration/multus.openshift.io").withEvidence("exactly one of url or service").explaining("ClusterOperator/network")},
		// https://github.com/Dynatrace/dynatrace-operator/issues/576, on a cluster at rest: the update around it is invented.
		kase{"a monitoring agent's webhook denies every new pod",
			waitingOn("insights").Serving("openshift-operators", "dynatrace-webhook").Add(triage.MutatingWebhooks.Resource, &admissionv1.MutatingWebhookConfiguration{
				ObjectMeta: metav1.ObjectMeta{Name: "dynatrace-webhook"},
				Webhooks: []admissionv1.MutatingWebhook{{
					Name:         "webhook.pod.dynatrace.com",
					ClientConfig: admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{Namespace: "openshift-operators", Name: "dynatrace-webhook"}},
				}},
			}).PodsRefused("openshift-insights", "insights-operator",
				`admission webhook "webhook.pod.dynatrace.com" denied the request: no DynaKube instance set for namespace: openshift-insights`, 2*hour),
			one(triage.Stuck, "blocker webhook MutatingWebhookConfiguration/dynatrace-webhook").withEvidence("no DynaKube instance")},
	)
}

func TestReportedOperatorPods(t *testing.T) {
	const antiAffinity = "0/4 nodes are available: 1 node(s) didn't match pod affinity/anti-affinity, 1 node(s) didn't match pod anti-affinity rules, " +
		"3 node(s) had taint {node-role.kubernetes.io/master: }, that the pod didn't tolerate."
	run(t,
		// https://github.com/okd-project/okd/issues/2334
		kase{"one pre-puller pod never leaves ContainerCreating",
			waitingOn("network").Progressing("network", "Deploying", `DaemonSet "/openshift-ovn-kubernetes/ovnkube-upgrades-prepuller" is not available (awaiting 1 nodes)`, 2*hour).
				DaemonSet("openshift-ovn-kubernetes", "ovnkube-upgrades-prepuller", scenario.On("master-0"), scenario.On("worker-0"), scenario.On("worker-1", scenario.Waiting("ContainerCreating", "", 2*hour))),
			one(triage.Stuck, "blocker operator-pod Pod/openshift-ovn-kubernetes/ovnkube-upgrades-prepuller-2", "worker-1").withEvidence("ContainerCreating")},
		// https://github.com/openshift/router/pull/331, a test cluster that came up with one worker.
		kase{"the second router fits on no node",
			healthy().Remove(triage.Nodes.Resource, "", "worker-1").Remove(triage.Nodes.Resource, "", "worker-2").Installing(scenario.Release, 2*hour).
				Deployment("openshift-ingress", "router-default", scenario.On("worker-0"), scenario.Unschedulable(antiAffinity, 90*minute)).
				Degraded("ingress", "IngressControllersDegraded", `Some ingresscontrollers are degraded: ingresscontroller "default" is degraded: DegradedConditions: One or more other status conditions `+
					`indicate a degraded state: PodsScheduled=False (PodsNotScheduled: Some pods are not scheduled: Pod "`+scenario.DeploymentPod("router-default", 1)+
					`" cannot be scheduled: `+antiAffinity+" Make sure you have sufficient worker nodes.)", 80*minute),
			one(triage.Stuck, "blocker operator-pod Deployment/openshift-ingress/router-default", "anti-affinity").explaining("ClusterOperator/ingress")},
	)
}

func TestReportedControlPlaneFaults(t *testing.T) {
	run(t,
		// https://github.com/openshift/library-go/pull/1179
		kase{"an installer's old failure is still reported after every node has passed it",
			healthy().Revisions(triage.KubeAPIServers, 7, `currentRevision: 7, lastFailedRevision: 4, lastFailedRevisionErrors: ["installer: timed out"]`, "currentRevision: 7", "currentRevision: 7").
				Degraded("kube-apiserver", "NodeInstaller_InstallerPodFailed", "NodeInstallerDegraded: 1 nodes are failing on revision 4:", 2*hour),
			one(triage.Degraded, "blocker unexplained ClusterOperator/kube-apiserver", "failing on revision 4")},
		// https://github.com/openshift/cluster-etcd-operator/issues/1055
		kase{"a static pod is missed on a master that was removed",
			healthy().Revisions(triage.Etcds, 14, "currentRevision: 14", "currentRevision: 14", "currentRevision: 14").
				Degraded("etcd", "MissingStaticPodController_SyncError", `MissingStaticPodControllerDegraded: static pod lifecycle failure - static pod: "etcd" in namespace: "openshift-etcd" `+
					`for revision: 14 on node: "master-3" didn't show up, waited: 3m0s`, 2*hour),
			one(triage.Degraded, "blocker unexplained ClusterOperator/etcd", "didn't show up").without("node/master-3")},
		// https://github.com/okd-project/okd/issues/1498 and https://github.com/okd-project/okd/issues/1482
		kase{"the console is degraded for a cause that no object shows",
			waitingOn("console").Deployment("openshift-console", "console", scenario.On("master-0"), scenario.On("master-1")).
				Degraded("console", "ConsoleNotificationSync_FailedDelete", "ConsoleNotificationSyncDegraded: rpc error: code = Unknown desc = malformed header: missing HTTP content-type", 2*hour),
			one(triage.Stuck, "blocker unexplained ClusterOperator/console", "malformed header")},
	)
}

func TestReportedLookAlikes(t *testing.T) {
	run(t,
		// https://github.com/openshift/cluster-image-registry-operator/pull/1350
		kase{"the registry is down for minutes while its volume moves",
			healthy().Updating(scenario.NextPatch, 40*minute).WaitingOn("image-registry").
				Deployment("openshift-image-registry", "image-registry", scenario.On("worker-1", scenario.Waiting("ContainerCreating", "", 4*minute),
					scenario.Warned("FailedAttachVolume", `Multi-Attach error for volume "pvc-5d1c" Volume is already exclusively attached to one node and can't be attached to another`))).
				Unavailable("image-registry", "NoReplicasAvailable", "Available: The deployment does not have available replicas", 4*minute).
				Degraded("image-registry", "Unavailable", "Degraded: The deployment does not have available replicas", 2*minute),
			quiet(triage.Progressing)},
	)
}
