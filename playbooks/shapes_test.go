package playbooks

import (
	"slices"
	"testing"

	configv1 "github.com/openshift/api/config/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func scenarioCalled(name string) *scenario.Cluster {
	all := scenario.All()
	return all[slices.IndexFunc(all, func(s scenario.Scenario) bool { return s.Name == name })].Build(now)
}

func TestAVolumeThatAnotherNodeHolds(t *testing.T) {
	const namespace, claim = "openshift-image-registry", "registry-storage"
	const root = "blocker operator-pod Deployment/" + namespace + "/image-registry"
	held := func() *scenario.Cluster { return scenarioCalled("volume-held") }
	type status = storagev1.VolumeAttachmentStatus
	run(t,
		kase{"with no event left", held(), one(triage.Stuck, root, "claim registry-storage", "still attached to worker-0")},
		kase{"for a pod that runs there", held().Pod(namespace, "backup", "backup", scenario.On("worker-0", scenario.Mounting(claim, corev1.ReadWriteOnce))), one(triage.Stuck, root, "Pod backup uses it there")},
		kase{"that is down", held().Down("worker-0", 2*hour), one(triage.Stuck, "blocker node-down Node/worker-0").withFields("still attached to worker-0")},
		kase{"that is gone", held().Remove(triage.Nodes.Resource, "", "worker-0"), one(triage.Stuck, root, "not among the cluster's Nodes")},
		kase{"and cannot detach", held().Attached(claim, "worker-0", status{Attached: true, DetachError: &storagev1.VolumeError{Message: "disk is locked"}}), one(triage.Stuck, root, "Detaching it fails: disk is locked")},
		kase{"or that cannot attach", held().Attached(claim, "worker-0", status{}).Attached(claim, "worker-1", status{AttachError: &storagev1.VolumeError{Message: "no free slot"}}),
			one(triage.Stuck, root, "attached to worker-1: no free slot").without("still attached")},
		kase{"but is attached here too", held().Attached(claim, "worker-1", status{Attached: true}), one(triage.Stuck, root, "has not started").without("still attached")},
		kase{"but may be shared", held().Pod(namespace, "backup", "backup", scenario.On("worker-0", scenario.Mounting(claim, corev1.ReadWriteMany))), one(triage.Stuck, root, "has not started").without("still attached")},
	)
}

func TestTwoNodesWithFencing(t *testing.T) {
	says := func(message string) *scenario.Cluster {
		return scenarioCalled("no-fencing").Degraded("etcd", "PacemakerHealthCheck_PacemakerUnhealthy", "PacemakerHealthCheckDegraded: "+message, hour)
	}
	member := scenarioCalled("no-fencing").Degraded("etcd", "EtcdMembers_UnhealthyMembers", "EtcdMembersDegraded: 1 of 2 members are available, master-1 is unhealthy", hour)
	scenario.Get[configv1.Infrastructure](member, triage.Infrastructures.Resource, "", "cluster").Status.ControlPlaneTopology = configv1.DualReplicaTopologyMode
	const root = "blocker outside-service ClusterOperator/etcd"
	run(t,
		kase{"no fencing", scenarioCalled("no-fencing"), one(triage.Degraded, root, "cannot fence", "master-1", "BMC").without("etcd-node")},
		kase{"maintenance", says("Cluster is unhealthy: Cluster is in maintenance mode"), one(triage.Degraded, root, "maintenance or standby")},
		kase{"a failed resource", says("master-1 node is unhealthy: Kubelet is unhealthy"), one(triage.Degraded, root, "Pacemaker", "master-1")},
		kase{"a master that is down", says("Node master-1 is offline").Down("master-1", hour), one(triage.Degraded, "blocker node-down Node/master-1")},
		kase{"an unhealthy member, which is no pod", member, one(triage.Degraded, "blocker etcd-member Pod/openshift-etcd/etcd-master-1", "podman logs").without("-c etcd")},
	)
}

func TestAnEtcdClusterIsNoMember(t *testing.T) {
	c := named("etcd-member").Degraded("etcd", "DefragController_Error", "DefragControllerDegraded: cluster is unhealthy: 2 of 3 members are available, master-1 is unhealthy", hour)
	run(t, kase{"in the words of the defrag controller", c, one(triage.Stuck, "blocker etcd-member Pod/openshift-etcd/etcd-master-1", "member on master-1 has")})
}

func TestAnArbiterIsAnEtcdMember(t *testing.T) {
	c := healthy().Remove(triage.Nodes.Resource, "", "master-2").AddPool("arbiter").AddNode("arbiter-0", "arbiter").Cordoned("arbiter-0", "oc", 2*hour).Down("arbiter-0", hour)
	run(t, kase{"so its loss is no mere maintenance", c, one(triage.Degraded, "blocker node-down Node/arbiter-0", "NotReady for 1h")})
}

func TestWindowsNode(t *testing.T) {
	const warning = "warning windows-node Node/win-0"
	dns := named("windows-node").Degraded("dns", "DNSDegraded", `DaemonSet "openshift-dns/dns-default" is not available`, hour)
	run(t,
		kase{"down for hours", named("windows-node"), one(triage.Healthy, warning, "Windows node win-0 has been NotReady for 2h").without(`"blocks"`)},
		kase{"restarting", healthy().AddWindowsNode("win-0").Down("win-0", 10*minute), quiet(triage.Healthy)},
		kase{"explains no operator's missing pod", dns, one(triage.Degraded, warning).and("blocker unexplained ClusterOperator/dns")},
	)
}

func TestServiceOperator(t *testing.T) {
	reporting := func(version string) *scenario.Cluster {
		c := named("service-operator")
		c.Operator("aro").Status.Versions[0].Version = version
		return c
	}
	const warning, blocker = "warning service-operator ClusterOperator/aro", "blocker unexplained ClusterOperator/aro"
	run(t,
		kase{"degraded", named("service-operator"), one(triage.Healthy, warning, "no update waits for it", "service principal").without(`"blocks"`)},
		kase{"with a commit for a version", reporting("8c1f3ab"), one(triage.Healthy, warning)},
		kase{"well", named("service-operator").Recovered("aro", hour), quiet(triage.Healthy)},
		kase{"a release's own operator", reporting(scenario.Release), one(triage.Degraded, blocker)},
		kase{"at a release that the history has dropped", reporting("4.12.3"), one(triage.Degraded, blocker)},
	)
}
