package playbooks

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestNodesUpdating(t *testing.T) {
	slowMasters := func() *scenario.Cluster {
		return healthy().UpdatingNodes(scenario.NextPatch, 2*hour).Updated(6*minute, "master-0", "master-1", "worker-0", "worker-1", "worker-2").Draining("master-2", 5*minute).
			Degraded("machine-config", "RequiredPoolsFailed", "error required MachineConfigPool master is not ready, retrying", 100*minute)
	}
	resumed := scenario.PausedMaster(now).Paused("master", "upgradebot", 5*time.Second)
	resumed.Pool("master").Spec.Paused = false
	justBack := slowMasters().Drained("master-2", 28*minute).NodeSays("master-2", corev1.NodeReady, "True", "KubeletReady", "", 20*time.Second).
		Degraded("etcd", "EtcdMembers_UnhealthyMembers", "2 of 3 members are available, master-2 is unhealthy", 20*minute)
	run(t,
		kase{"slow masters that still move", slowMasters(), one(triage.Progressing, "note nodes-updating Node/master-2", "draining for 5m").explaining("ClusterOperator/machine-config")},
		kase{"it excuses no other fault", slowMasters().Degraded("insights", "UploadFailed", "no", hour),
			one(triage.Stuck, "note nodes-updating Node/master-2").and("blocker unexplained ClusterOperator/insights")},
		kase{"just resumed", resumed, one(triage.Progressing, "note nodes-updating MachineConfigPool/master", "moved 5s ago")},
		kase{"between two masters", slowMasters().Updated(day, "master-2").Annotated("master-2", "currentConfig", "old", "desiredConfig", "old").AddMachineConfig("old", "", "3.4.0"),
			one(triage.Progressing, "note nodes-updating MachineConfigPool/master")},
		kase{"just after the last", slowMasters().Updated(minute, "master-2"), one(triage.Progressing, "note nodes-updating MachineConfigPool/master")},
		kase{"long after the last", slowMasters().Updated(hour, "master-0", "master-1", "master-2"), want{verdict: triage.Stuck, roots: []string{"blocker unexplained ClusterOperator/machine-config"}}},
		kase{"a master just back from a slow boot", justBack, one(triage.Progressing, "note nodes-updating Node/master-2").explaining("ClusterOperator/etcd")},
		kase{"none is updating", healthy().Rendered("worker", 10*time.Second), quiet(triage.Progressing)},
	)
}
