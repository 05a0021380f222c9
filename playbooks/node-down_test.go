package playbooks

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/triage"
)

func TestNodeDown(t *testing.T) {
	rebooting := func(ago time.Duration) *scenario.Cluster {
		c := healthy().UpdatingNodes(scenario.NextPatch, ago+10*minute).Updated(minute, "worker-0", "worker-1", "worker-2").Rebooting("master-1", ago)
		return c.Degraded("kube-apiserver", "NodeController_MasterNodesReady", c.MasterNotReady("master-1", ago), ago-2*minute)
	}
	joining := healthy().AddNode("worker-9", "worker").Down("worker-9", 8*minute)
	joining.Node("worker-9").CreationTimestamp = joining.Ago(8 * minute)
	run(t,
		kase{"a dead master behind the network operator", scenario.DeadMaster(now),
			one(triage.Stuck, "blocker node-down Node/master-2", "NotReady for 2h", "sdn-controller looks healthy at 2 of 2, but is 1 short").
				explaining("ClusterOperator/network", "ClusterOperator/kube-apiserver", "DaemonSet/openshift-multus/multus", "DaemonSet/openshift-sdn/sdn", "ClusterVersion/version")},
		kase{"the same, with no pods to read", scenario.DeadMaster(now).Unread(triage.Pods.Resource), one(triage.Stuck, "blocker node-down Node/master-2").explaining("ClusterOperator/network")},
		kase{"an unrelated fault is not blamed on it", scenario.DeadMaster(now).Degraded("insights", "UploadFailed", "Unable to report: gateway server reported unexpected error code: 415", hour),
			one(triage.Stuck, "blocker node-down Node/master-2").and("blocker unexplained ClusterOperator/insights")},
		kase{"nor is one that began a day before", healthy().Down("worker-1", hour).Degraded("dns", "DNSDegraded", "DaemonSet dns-default is not available", day),
			one(triage.Degraded, "blocker node-down Node/worker-1").and("blocker unexplained ClusterOperator/dns")},
		kase{"it uses up maxUnavailable", healthy().Rendered("worker", 2*hour).Down("worker-1", day), one(triage.Stuck, "blocker node-down Node/worker-1", "maxUnavailable of 1").explaining("MachineConfigPool/worker")},
		kase{"two at once are one", healthy().Down("worker-1", hour).Down("worker-2", hour+minute), one(triage.Degraded, "blocker node-down Node/worker-1", "worker-1 and worker-2")},
		kase{"two a day apart are two", healthy().Down("worker-1", day).Down("worker-2", hour), one(triage.Degraded, "blocker node-down Node/worker-1").and("blocker node-down Node/worker-2")},
		kase{"rebooting on bare metal", rebooting(25 * minute), one(triage.Progressing, "note node-down Node/master-1", "rebooting for the update for 25m").explaining("ClusterOperator/kube-apiserver")},
		kase{"never back", rebooting(45 * minute), one(triage.Stuck, "blocker node-down Node/master-1", "did not come back").explaining("ClusterOperator/machine-config")},
		kase{"just down", healthy().Down("worker-1", minute), one(triage.Healthy, "note node-down Node/worker-1")},
		kase{"joining", joining, one(triage.Healthy, "note node-down Node/worker-9", "joining")},
		kase{"in maintenance", healthy().Cordoned("worker-1", "oc", 2*hour).Down("worker-1", hour), one(triage.Healthy, "warning node-down Node/worker-1", "maintenance")},
		kase{"an operator's stale word against a Ready node", healthy().Degraded("etcd", "NodeController_MasterNodesReady", healthy().MasterNotReady("master-1", hour), minute), quiet(triage.Healthy)},
	)
	t.Run("a site can allow a longer reboot", func(t *testing.T) {
		d := diagnose(t, rebooting(45*minute).Source(), triage.Options{Patience: triage.Patience{Reboot: hour}})
		one(triage.Progressing, "note node-down Node/master-1").check(t, d)
	})
}

func TestWhatTheKubeletSays(t *testing.T) {
	const root, machine = "blocker node-down Node/worker-1", "machine is running"
	says := func(message string) *scenario.Cluster {
		return healthy().NodeSays("worker-1", corev1.NodeReady, "False", "KubeletNotReady", message, hour)
	}
	run(t,
		kase{"nothing", healthy().Down("worker-1", hour), one(triage.Degraded, root, "stopped reporting", machine)},
		kase{"the runtime", says("PLEG is not healthy: pleg was last seen active 1h ago"), one(triage.Degraded, root, "container runtime is not answering", "crio runs").without(machine)},
		kase{"a full disk", says("failed to write checkpoint: no space left on device"), one(triage.Degraded, root, "out of disk space", "Free space").without(machine)},
		kase{"something new", says("the moon is full"), one(triage.Degraded, root, "the kubelet says: the moon is full").without(machine)},
	)
}

func TestNetworkUnavailable(t *testing.T) {
	unavailable := func(status string, ago time.Duration) *scenario.Cluster {
		return healthy().NodeSays("worker-1", corev1.NodeNetworkUnavailable, status, "NoRouteCreated", "Node created without a route", ago)
	}
	run(t,
		kase{"with work pending", unavailable("True", day).Rendered("worker", 2*hour), one(triage.Stuck, "blocker node-down Node/worker-1", "without a route", "maxUnavailable").explaining("MachineConfigPool/worker")},
		kase{"for a minute", unavailable("True", minute), quiet(triage.Healthy)},
		kase{"long over", unavailable("False", day), quiet(triage.Healthy)},
	)
}

func TestANewConfigBehindANodeThatNeverReturned(t *testing.T) {
	const root = "blocker node-down Node/worker-0"
	rolling := func() *scenario.Cluster {
		return healthy().Rendered("worker", 2*hour).AddYAML(kinds.KubeletConfig, "{metadata: {name: max-pods}, spec: {}}").With(writtenBy("argocd-controller", kinds.KubeletConfig, "max-pods")).
			With(withSource("99-worker-generated-kubelet", generated+", ownerReferences: [{kind: KubeletConfig, name: max-pods}]", "{}", false))
	}
	run(t,
		kase{"rebooted into it", rolling().Rebooting("worker-0", hour), one(triage.Stuck, root, "The new config adds KubeletConfig max-pods", "KubeletConfig max-pods was last written by Argo CD")},
		kase{"down before it", rolling().Down("worker-0", day), one(triage.Stuck, root).without("max-pods")},
	)
}
