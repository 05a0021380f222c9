package playbooks

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func notStartedAsRoot(scc string) scenario.PodState {
	return scenario.On("master-1", scenario.Annotation("openshift.io/scc", scc),
		scenario.Waiting("CreateContainerConfigError", "container has runAsNonRoot and image will run as root", 2*hour))
}

func exitedWith(message string, ago time.Duration) scenario.PodState {
	return func(c *scenario.Cluster, pod *corev1.Pod) {
		pod.Status.Phase = corev1.PodFailed
		pod.Status.ContainerStatuses[0].State = corev1.ContainerState{
			Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error", Message: message, FinishedAt: c.Ago(ago)},
		}
	}
}

func TestReportedIndirectCauses(t *testing.T) {
	const removals = "Kubernetes 1.29 and therefore OpenShift 4.16 remove several APIs which require admin consideration. " +
		"Please see the knowledge article https://access.example.com/articles/7031404 for details and instructions."
	const timedOut = `failed to drain node (5 tries): timed out waiting for the condition: ` +
		`[error when evicting pods/"elasticsearch-sample-es-default-1" -n "jaeger-pro-es": global timeout reached: 1m30s]`
	run(t,
		// https://comptech-lab-blog.pages.dev/docs/openshift-platform/operations/incidents-and-runbooks/ipv6-disable-breaks-ovn
		kase{"a config that turns IPv6 off breaks the node's network, and reverting it does not reach the node",
			healthy().Rendered("worker", 3*hour).Drained("worker-0", 170*minute).Rendered("worker", hour).
				NodeSays("worker-0", corev1.NodeReady, "False", "KubeletNotReady", "container runtime network not ready: NetworkReady=false reason:NetworkPluginNotReady "+
					"message:Network plugin returns error: no CNI configuration file in /etc/kubernetes/cni/net.d/. Has your network provider started?", 160*minute).
				DaemonSet("openshift-ovn-kubernetes", "ovnkube-node", scenario.On("worker-1"), scenario.On("worker-2"),
					scenario.On("worker-0", scenario.Crashing("+ sysctl -w net.ipv6.conf.all.forwarding=0\nsysctl: cannot stat /proc/sys/net/ipv6/conf/all/forwarding: No such file or directory", 160*minute))).
				Degraded("network", "RolloutHung", `DaemonSet "/openshift-ovn-kubernetes/ovnkube-node" rollout is not making progress - pod ovnkube-node-2 is in CrashLoopBackOff State`, 150*minute),
			one(triage.Stuck, "blocker node-down Node/worker-0", "ovnkube-node-2").withEvidence("net.ipv6.conf.all.forwarding").explaining("ClusterOperator/network")},
		// https://github.com/okd-project/okd/issues/593
		kase{"the node stays degraded after it is drained by hand",
			onlyWorkersLeft().Draining("worker-1", 2*hour).Failing("worker-1", timedOut, 100*minute).
				Pod("jaeger-pro-es", "elasticsearch-sample-es-default-1", "es", scenario.On("worker-2")).Budget("jaeger-pro-es", "elasticsearch-sample-es-default", "es", 1),
			one(triage.Stuck, "blocker drain-blocked Node/worker-1").withEvidence("failed to drain node").without("PodDisruptionBudget/").
				and("warning drain-blocked PodDisruptionBudget/jaeger-pro-es/elasticsearch-sample-es-default")},
		// https://github.com/okd-project/okd/issues/1680
		kase{"a security product's SCC makes the release's download pod read-only",
			healthy().Refused(scenario.NextPatch, "RetrievePayload", `Retrieving payload failed version="4.19.12" image="`+contentImage("release")+
				`" failure=Unable to download and prepare the update: deadline exceeded, reason: "DeadlineExceeded", message: "Job was active longer than specified deadline"`, 2*hour).
				Pod("openshift-cluster-version", "version-4.19.12-x7k2q-9fjd2", "move-operator-manifests", scenario.OwnedBy("batch/v1", "Job", "version-4.19.12-x7k2q"),
					scenario.Annotation("openshift.io/scc", "stackrox-collector"),
					scenario.On("master-0", scenario.Crashing("mv: cannot remove '/manifests/0000_00_cluster-version-operator_00_namespace.yaml': Read-only file system", 2*minute))),
			one(triage.Stuck, "blocker release-not-accepted ClusterVersion/version", "stackrox-collector").withEvidence("Read-only file system").offering("cancel-update disruptive")},
		// https://docs.redhat.com/ja/documentation/openshift_container_platform/4.20/html/postinstallation_configuration/update-acknowledging-the-y-stream-release-update_completing-the-update
		kase{"the manual's example of an admin gate among several reasons",
			healthy().At("4.15.45").AdminGate("ack-4.15-kube-1.29-api-removals-in-4.16", removals).
				VersionSays("Upgradeable", "False", "MultipleReasons", "Cluster should not be upgraded between minor versions for multiple reasons: AdminAckRequired,ResourceDeletesInProgress\n* "+
					removals+"\n* Cluster minor level upgrades are not allowed while resource deletions are in progress; "+
					`resources=PrometheusRule "openshift-kube-apiserver/kube-apiserver-recording-rules"`, 2*day).RefusedByGate("4.16.34", hour),
			one(triage.Stuck, "blocker admin-ack ConfigMap/openshift-config/admin-acks", "ack-4.15-kube-1.29-api-removals-in-4.16").withEvidence("kube-apiserver-recording-rules").
				offering("ack-admin-gate disruptive", "cancel-update disruptive").and("blocker not-upgradeable ClusterVersion/version")},
		// https://okd.io/docs/project/upgrade-notes/from-4-15/force-upgrade-to-stable-4-16
		kase{"the old API server rejects a definition of the new release",
			healthy().At("4.15.0-0.okd-2024-03-10-010116").Updating("4.16.0-okd-scos.1", 2*hour).VersionSays("Failing", "True", "UpdatePayloadResourceInvalid",
				`Could not update customresourcedefinition "infrastructures.config.openshift.io" (47 of 903): the object is invalid, possibly due to local cluster configuration`, 110*minute),
			one(triage.Stuck, "blocker write-rejected CustomResourceDefinition/infrastructures.config.openshift.io").withEvidence("the object is invalid")},
		// https://github.com/okd-project/okd/issues/810
		kase{"service-ca is admitted under anyuid",
			healthy().AddOperator("service-ca", "openshift-service-ca-operator", "openshift-service-ca").Updating(scenario.NextPatch, 3*hour).WaitingOn("service-ca").
				Progressing("service-ca", "_ManagedDeploymentsAvailable", "Progressing: service-ca does not have available replicas", 2*hour).
				Deployment("openshift-service-ca", "service-ca", notStartedAsRoot("anyuid")),
			one(triage.Stuck, "blocker operator-pod Deployment/openshift-service-ca/service-ca", "anyuid", "runAsNonRoot").offering("evict-pod disruptive")},
		// https://github.com/okd-project/okd/issues/1649 and https://github.com/openshift/cluster-storage-operator/pull/344
		kase{"an operator's own new pod gets the wrong SCC, so the operator says nothing",
			waitingOn("storage").Deployment("openshift-cluster-storage-operator", "cluster-storage-operator", notStartedAsRoot("site-nonroot")),
			one(triage.Stuck, "blocker operator-pod Deployment/openshift-cluster-storage-operator/cluster-storage-operator", "site-nonroot", "runAsNonRoot").offering("evict-pod disruptive")},
		// https://github.com/operate-first/operations/issues/453
		kase{"Prometheus mounts a volume from an NFS server that is gone",
			waitingOn("monitoring").Degraded("monitoring", "UpdatingPrometheusK8SFailed", "Failed to rollout the stack. Error: updating prometheus-k8s: waiting for Prometheus object changes failed: "+
				"waiting for Prometheus openshift-monitoring/k8s: expected 2 replicas, got 1 updated replicas", 2*hour).
				Pod("openshift-monitoring", "prometheus-k8s-1", "prometheus", scenario.OwnedBy("apps/v1", "StatefulSet", "prometheus-k8s"), scenario.On("worker-1")).
				Pod("openshift-monitoring", "prometheus-k8s-0", "prometheus", scenario.OwnedBy("apps/v1", "StatefulSet", "prometheus-k8s"),
					scenario.On("worker-0", scenario.Waiting("ContainerCreating", "", 2*hour),
						scenario.Warned("FailedMount", `MountVolume.SetUp failed for volume "pvc-301fb2d3-4a1c-4ecc-b1eb-e1e4e73a5e1c" : mount failed: exit status 32: mount.nfs: Connection timed out`))),
			one(triage.Stuck, "blocker operator-pod Pod/openshift-monitoring/prometheus-k8s-0", "pvc-301fb2d3").explaining("ClusterOperator/monitoring")},
		// https://github.com/okd-project/okd/issues/478, with the operator's message from https://github.com/openshift/hypershift/pull/2481
		kase{"the image pruner cannot reach the registry",
			waitingOn("image-registry").Degraded("image-registry", "ImagePrunerJobFailed", "ImagePrunerDegraded: Job has reached the specified backoff limit", 12*hour).
				Deployment("openshift-image-registry", "image-registry", scenario.On("worker-0"), scenario.On("worker-1")).
				Pod("openshift-image-registry", "image-pruner-1611446400-gr7q6", "image-pruner", scenario.OwnedBy("batch/v1", "Job", "image-pruner-1611446400"),
					scenario.On("worker-2", scenario.NotReady(12*hour), exitedWith(`error: failed to ping registry image-registry.openshift-image-registry.svc:5000: `+
						`Get "https://image-registry.openshift-image-registry.svc:5000/": dial tcp 172.30.35.22:5000: i/o timeout`, 12*hour))),
			one(triage.Stuck, "blocker operator-pod Job/openshift-image-registry/image-pruner-1611446400").withEvidence("failed to ping registry")},
		// https://github.com/okd-project/okd/issues/852, an install.
		kase{"an installer pod gets no network",
			healthy().Installing(scenario.Release, 2*hour).Revisions(triage.KubeSchedulers, 7, "currentRevision: 6, targetRevision: 7", "currentRevision: 6", "currentRevision: 6").
				Pod("openshift-kube-scheduler", "installer-7-master-0", "installer", scenario.On("master-0", scenario.Waiting("ContainerCreating", "", 90*minute))).
				Degraded("kube-scheduler", "InstallerPodContainerWaiting_ContainerCreating::InstallerPodNetworking_FailedCreatePodSandBox",
					`InstallerPodContainerWaitingDegraded: Pod "installer-7-master-0" on node "master-0" container "installer" is waiting since 2026-06-12 10:30:00 +0000 UTC because ContainerCreating`+"\n"+
						`InstallerPodNetworkingDegraded: Pod "installer-7-master-0" on node "master-0" observed degraded networking: Failed to create pod sandbox: rpc error: code = Unknown `+
						`desc = failed to create pod network sandbox: Error adding container to network "ovn-kubernetes": CNI request failed with status 400`, 80*minute),
			one(triage.Stuck, "blocker installer Pod/openshift-kube-scheduler/installer-7-master-0").withEvidence("Failed to create pod sandbox")},
		// https://docs.okd.io/4.12/backup_and_restore/control_plane_backup_and_restore/replacing-unhealthy-etcd-member.html
		kase{"the manual's example of an etcd member in a crash loop",
			waitingOn("etcd").StaticPod("openshift-etcd", "etcd", "master-0", 9).StaticPod("openshift-etcd", "etcd", "master-2", 9).
				StaticPod("openshift-etcd", "etcd", "master-1", 9, scenario.Crashing("panic: freepages: failed to get all reachable pages", 2*hour)).
				Degraded("etcd", "EtcdMembers_UnhealthyMembers", "EtcdMembersDegraded: 2 of 3 members are available, master-1 is unhealthy", 110*minute),
			one(triage.Stuck, "blocker static-pod Pod/openshift-etcd/etcd-master-1").withEvidence("freepages")},
		// https://blog.cubieserver.de/2024/degraded-operator-lifecycle-manager-packageserver-clusteroperator-on-openshift/
		kase{"the package server's certificate expires after two years",
			healthy().AddOperator("operator-lifecycle-manager-packageserver", "openshift-operator-lifecycle-manager").
				Unavailable("operator-lifecycle-manager-packageserver", "ClusterServiceVersionNotSucceeded", "ClusterServiceVersion openshift-operator-lifecycle-manager/packageserver "+
					"observed in phase Failed with reason: APIServiceResourceIssue, message: found the serving cert not active", 2*hour),
			one(triage.Degraded, "blocker expired-certificate Secret/openshift-operator-lifecycle-manager/packageserver-service-cert").withEvidence("serving cert not active")},
		// https://github.com/okd-project/okd/issues/1317, with the messages of https://github.com/okd-project/okd/issues/1563
		kase{"a network card's offload drops traffic to the aggregated APIs",
			healthy().UpdatingNodes(scenario.NextMinor, 4*hour).Updated(2*hour, "master-0", "master-1", "master-2", "worker-0", "worker-1", "worker-2").With(func(c *scenario.Cluster) {
				for _, api := range [][3]string{{"oauth", "authentication", "openshift-oauth-apiserver"}, {"project", "openshift-apiserver", "openshift-apiserver"}} {
					c.Serving(api[2], "api").Unavailable(api[1], "APIServices_Error", `APIServicesAvailable: "`+api[0]+`.openshift.io.v1" is not ready: an attempt failed with statusCode = 503, `+
						"err = the server is currently unable to handle the request", 2*hour).AddYAML(triage.APIServices.Resource, `
metadata: {name: v1.%s.openshift.io}
spec: {group: %[1]s.openshift.io, version: v1, service: {namespace: %s, name: api}}
status: {conditions: [{type: Available, status: "False", reason: FailedDiscoveryCheck, lastTransitionTime: "2026-06-12T10:00:00Z",
  message: "failing or missing response from https://10.128.0.9:8443/apis/%[1]s.openshift.io/v1: context deadline exceeded"}]}`, api[0], api[2])
				}
			}).Recovered("machine-config", 2*hour).With(func(c *scenario.Cluster) {
				c.Operator("machine-config").Status.Versions[0].Version = scenario.NextMinor
			}).
				VersionSays("Progressing", "True", "ClusterOperatorsNotAvailable", "Unable to apply 4.20.2: some cluster operators are not available", 5*hour).
				VersionSays("Failing", "True", "ClusterOperatorsNotAvailable", "Cluster operators authentication, openshift-apiserver are not available", 2*hour),
			one(triage.Stuck, "blocker api-service APIService/v1.oauth.openshift.io", "v1.project.openshift.io", "network")},
		// https://github.com/openshift/machine-config-operator/issues/1578 and https://github.com/openshift/machine-config-operator/pull/1739
		kase{"a router is slow to leave, and the daemon calls that a failed drain",
			healthy().Rendered("worker", 4*minute).Draining("worker-0", 3*minute).
				Failing("worker-0", `failed to drain node (5 tries): timed out waiting for the condition: error when waiting for pod "`+scenario.DeploymentPod("router-default", 0)+
					`" terminating: global timeout reached: 20s`, minute).
				Deployment("openshift-ingress", "router-default", scenario.On("worker-0", scenario.Terminating(-57*minute)), scenario.On("worker-1")),
			one(triage.Progressing, "note drain-blocked Pod/openshift-ingress/"+scenario.DeploymentPod("router-default", 0), "57m of its grace period left")},
	)
}
