package playbooks

import (
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestInstaller(t *testing.T) {
	rolling := func() *scenario.Cluster {
		return waitingOn("etcd").Progressing("etcd", "NodeInstaller", "1 node is at revision 7", 20*minute)
	}
	run(t,
		kase{"failing", named("installer"), one(triage.Stuck, "blocker installer Pod/openshift-kube-apiserver/installer-8-master-1", "revision 8 on master-1").withEvidence("failed to copy")},
		kase{"failing, by the operator's word", named("installer").Unread(triage.KubeAPIServers.Resource), one(triage.Stuck, "blocker installer ClusterOperator/kube-apiserver", "revision 8")},
		kase{"never starting", rolling().Pod("openshift-etcd", "installer-8-master-0", "installer",
			scenario.On("master-0", scenario.Waiting("ContainerCreating", "", 20*minute), scenario.Warned("FailedCreatePodSandBox", "multus: timed out"))),
			one(triage.Stuck, "blocker installer Pod/openshift-etcd/installer-8-master-0", "network set up")},
		kase{"an old failure that lingers", rolling().Revisions(triage.Etcds, 8, "currentRevision: 7, targetRevision: 8, lastFailedRevision: 5", "currentRevision: 8, lastFailedRevision: 8", "currentRevision: 7"), quiet(triage.Progressing)},
	)
}
