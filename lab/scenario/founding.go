package scenario

import (
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/upgradebot/upgradebot/triage"
)

// PausedMaster is an update that waits on a master pool which was paused from the web console.
func PausedMaster(now time.Time) *Cluster {
	c := Healthy(now).UpdatingNodes(NextPatch, 3*time.Hour).
		Updated(150*time.Minute, "master-0", "worker-0", "worker-1", "worker-2").Paused("master", "Mozilla", 160*time.Minute)
	return c.Degraded("machine-config", "RequiredPoolsFailed", fmt.Sprintf(
		"Unable to apply %s: error during syncRequiredMachineConfigPools: [context deadline exceeded, "+
			"pool master has not progressed to latest configuration: controller version mismatch for %s, retrying]",
		NextPatch, c.Pool("master").Spec.Configuration.Name), 140*time.Minute).
		VersionSays("Failing", "True", "ClusterOperatorDegraded", "Cluster operator machine-config is degraded", 100*time.Minute)
}

// DeadMaster is an update that the network operator holds up, because master-2 is down.
func DeadMaster(now time.Time) *Cluster {
	const down = 2 * time.Hour
	c := Healthy(now).Updating(NextPatch, 3*time.Hour).WaitingOn("network").Down("master-2", down)
	everywhere := []PodState{On("master-0"), On("master-1"), On("master-2", NotReady(down)), On("worker-0"), On("worker-1"), On("worker-2")}
	c.DaemonSet("openshift-multus", "multus", everywhere...).DaemonSet("openshift-sdn", "sdn", everywhere...).
		DaemonSet("openshift-sdn", "sdn-controller", On("master-0"), On("master-1"))
	controller := &Get[appsv1.DaemonSet](c, triage.DaemonSets.Resource, "openshift-sdn", "sdn-controller").Spec.Template.Spec
	controller.Tolerations, controller.NodeSelector = nil, map[string]string{rolePrefix + "master": ""}
	hung := `DaemonSet "%s" rollout is not making progress - last change ` + c.stamp(down)
	return c.Degraded("network", "RolloutHung", fmt.Sprintf(hung+"\n"+hung, "openshift-multus/multus", "openshift-sdn/sdn"), down-10*time.Minute).
		Progressing("network", "Deploying", `DaemonSet "openshift-sdn/sdn" is not available (awaiting 1 nodes)`, down).
		Degraded("kube-apiserver", "NodeController_MasterNodesReady", c.MasterNotReady("master-2", down), down-2*time.Minute)
}

// MasterNotReady returns what a static-pod operator says of a master that is down.
func (c *Cluster) MasterNotReady(node string, ago time.Duration) string {
	return fmt.Sprintf("NodeControllerDegraded: The master nodes not ready: node %q not ready since %s because NodeStatusUnknown (Kubelet stopped posting node status.)",
		node, c.Now.Add(-ago))
}

// StuckLock is a dead master whose marketplace operator pod still holds its leader lock.
func StuckLock(now time.Time) *Cluster {
	const namespace, name = "openshift-marketplace", "marketplace-operator"
	return Healthy(now).Updating(NextPatch, 3*time.Hour).WaitingOn("marketplace").Down("master-2", 2*time.Hour).
		Deployment(namespace, name, On("master-2", NotReady(2*time.Hour)), On("master-1")).
		LockedBy(namespace, name+"-lock", DeploymentPod(name, 0))
}

// MissingConfig is a worker whose current config has been deleted.
func MissingConfig(now time.Time) *Cluster {
	const gone = "rendered-worker-0b9ad5e1c2f34d7788a1b2c3d4e5f607"
	return Healthy(now).Rendered("worker", 2*time.Hour).Told("worker-1").Annotated("worker-1", "currentConfig", gone).
		Failing("worker-1", fmt.Sprintf("machineconfig.machineconfiguration.openshift.io %q not found", gone), 2*time.Hour)
}

// EtcdDeadlock is an install whose first etcd pod cannot reach its peer, so that every master keeps an explicit
// revision of 0 and the operator's typed status updates are rejected. Its applied writes keep the ClusterOperator current.
func EtcdDeadlock(now time.Time) *Cluster {
	const rejected = `E0101 base_controller.go:279] "TargetConfigController" controller failed to sync "", err: Etcd.operator.openshift.io "cluster" is invalid: ` +
		`[status.nodeStatuses[0].currentRevision: Invalid value: "object": cannot be unset once set]`
	const cutOff = "starting etcd\nfailed to create etcd client: dial tcp 10.0.0.5:2379: i/o timeout\nfailed to reach peer https://10.0.0.5:2380: i/o timeout"
	const revisions = "3 nodes are at revision 0; 0 nodes have achieved new revision 1"
	const crashing = `StaticPodsDegraded: pod/etcd-master-0 container "etcd" is waiting: CrashLoopBackOff: back-off 5m0s restarting failed container`
	return Healthy(now).Installing(Release, 2*time.Hour).
		Revisions(triage.Etcds, 1, "currentRevision: 0, targetRevision: 1", "currentRevision: 0", "currentRevision: 0").
		Deployment("openshift-etcd-operator", "etcd-operator", On("master-1", Printing(rejected))).
		StaticPod("openshift-etcd", "etcd", "master-0", 1, Crashing(cutOff, 100*time.Minute)).
		Progressing("etcd", "NodeInstaller", "NodeInstallerProgressing: "+revisions, 110*time.Minute).
		Degraded("etcd", "StaticPods_Error", crashing, 98*time.Minute).
		Unavailable("etcd", "StaticPods_ZeroNodesActive", "StaticPodsAvailable: 0 nodes are active; "+revisions, 110*time.Minute)
}

// NeverAccepted is a master that was told to update, and whose daemon never got past its compatibility check.
func NeverAccepted(now time.Time) *Cluster {
	return Healthy(now).UpdatingNodes(NextPatch, 2*time.Hour).Updated(time.Hour, "worker-0", "worker-1", "worker-2").Told("master-0").
		Reporting("master-0", "UpdatePrepared", "Update Failed compatibility validation: cannot reach the image registry", 2*time.Hour)
}
