package playbooks

import (
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/scenario"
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
