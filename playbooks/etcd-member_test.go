package playbooks

import (
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestEtcdMember(t *testing.T) {
	run(t,
		kase{"on a node that is up", named("etcd-member"), one(triage.Stuck, "blocker etcd-member Pod/openshift-etcd/etcd-master-1", "2 of 3 members")},
		kase{"because its pod crashes", named("etcd-member").StaticPod("openshift-etcd", "etcd", "master-1", 7, scenario.Crashing("panic: freepages: failed to get all reachable pages\ngoroutine 1 [running]:\n\tdb.go:1", hour)),
			one(triage.Stuck, "blocker static-pod Pod/openshift-etcd/etcd-master-1").withEvidence(`"field":"log","value":"panic: freepages`).withFields("etcd-member/")},
		kase{"because its node is down", named("etcd-member").Down("master-1", 2*hour), one(triage.Stuck, "blocker node-down Node/master-1").without("etcd-member")},
	)
}

func TestEtcdSlowDisk(t *testing.T) {
	young := healthy().Degraded("etcd", "FSyncController_Error", "etcd disk metrics exceeded known thresholds: fsync duration value: 4.1", minute)
	run(t,
		kase{"for hours", named("etcd-slow-disk"), one(triage.Stuck, "blocker etcd-slow-disk ClusterOperator/etcd", "4.1 s")},
		kase{"for a minute", young, quiet(triage.Healthy)},
	)
}
