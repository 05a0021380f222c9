package playbooks

import (
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestZeroRevision(t *testing.T) {
	const zero, seven = "currentRevision: 0", "currentRevision: 7"
	newMaster := waitingOn("etcd").Progressing("etcd", "NodeInstaller", "", 2*minute).Revisions(triage.Etcds, 7, seven, seven, zero)
	newMaster.Node("master-2").CreationTimestamp = newMaster.Ago(4 * minute)
	const offered = "lift-status-rule dangerous"
	replaced := func(third string) *scenario.Cluster {
		return waitingOn("etcd").Progressing("etcd", "NodeInstaller", "", hour).Revisions(triage.Etcds, 8, seven, seven, third)
	}
	crashingOn := func(node string) *scenario.Cluster {
		return replaced(zero+", targetRevision: 8").StaticPod("openshift-etcd", "etcd", node, 8, scenario.Crashing("panic: bad member list", hour))
	}
	wrong := []string{"every status write", "status is stale", "empty the CRD"}
	run(t,
		kase{"an install, held by a blocked network", scenario.EtcdDeadlock(now),
			one(triage.Stuck, "blocker etcd-status-rejection Etcd/cluster", "typed status updates", "master-0, master-1 and master-2", "has(self.currentRevision)",
				"once set. Pod etcd-master-0 does not come up: it cannot reach 10.0.0.5:2379 and 10.0.0.5:2380", "applied writes go on", "Mend that first").withEvidence(`"manager":"etcd-Installer"`).
				without(wrong...).explaining("ClusterOperator/etcd", "Pod/openshift-etcd/etcd-master-0").offering(offered)},
		kase{"a replaced master whose pod crashes", crashingOn("master-2"),
			one(triage.Stuck, "blocker static-pod Pod/openshift-etcd/etcd-master-2").withEvidence("bad member list").without(wrong...).explaining("Etcd/cluster").offering(offered)},
		kase{"a replaced master whose installer fails", replaced(zero + ", targetRevision: 8, lastFailedRevision: 8"),
			one(triage.Stuck, "blocker installer Pod/openshift-etcd/installer-8-master-2").explaining("Etcd/cluster").offering(offered)},
		kase{"a replaced master that is down", replaced(zero).Down("master-2", hour),
			one(triage.Stuck, "blocker node-down Node/master-2").explaining("Etcd/cluster").offering(offered)},
		kase{"a crash on a master that has a revision", crashingOn("master-0"),
			one(triage.Stuck, "blocker etcd-status-rejection Etcd/cluster").without("etcd-master-0").offering(offered).and("blocker static-pod Pod/openshift-etcd/etcd-master-0")},
		kase{"the scheduler", waitingOn("kube-scheduler").Revisions(triage.KubeSchedulers, 7, seven, zero, seven),
			one(triage.Stuck, "blocker etcd-status-rejection KubeScheduler/cluster", "for master-1,").offering(offered)},
		kase{"absent, not zero", healthy().Revisions(triage.Etcds, 1, "targetRevision: 1", "", ""), quiet(triage.Healthy)},
		kase{"a release without the rule", healthy().At("4.17.9").Revisions(triage.Etcds, 1, zero, zero, zero), quiet(triage.Healthy)},
		kase{"a new master", newMaster, quiet(triage.Progressing)},
		kase{"a young install", healthy().Installing(scenario.Release, 8*minute).Revisions(triage.Etcds, 1, zero, zero, zero), quiet(triage.Progressing)},
	)
}
