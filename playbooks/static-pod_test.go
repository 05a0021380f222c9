package playbooks

import (
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestStaticPod(t *testing.T) {
	const missing = "GuardControllerDegraded: Missing operand on node master-1"
	const crashing = `StaticPodsDegraded: pod/kube-apiserver-master-1 container "kube-apiserver" is waiting: CrashLoopBackOff: back-off 5m0s`
	const root = "blocker static-pod Pod/openshift-kube-apiserver/kube-apiserver-master-1"
	run(t,
		kase{"crashing", named("static-pod"), one(triage.Stuck, "blocker static-pod Pod/openshift-kube-scheduler/openshift-kube-scheduler-master-1", "revision 8").withEvidence("invalid configuration")},
		kase{"crashing, with no pods to read", waitingOn("kube-apiserver").Degraded("kube-apiserver", "StaticPods_Error", crashing, hour).Unread(triage.Pods.Resource), one(triage.Stuck, root, "is crashing")},
		kase{"crashing on the one master with a zero, before the operator says so",
			healthy().At("4.23.0").Revisions(triage.Etcds, 8, "currentRevision: 7", "currentRevision: 7", "currentRevision: 0, targetRevision: 8").
				StaticPod("openshift-etcd", "etcd", "master-2", 8, scenario.Crashing("panic: bad member list", hour)),
			one(triage.Degraded, "blocker static-pod Pod/openshift-etcd/etcd-master-2").withEvidence("bad member list")},
		kase{"missing", waitingOn("kube-apiserver").Degraded("kube-apiserver", "GuardController_SyncError", missing, hour), one(triage.Stuck, root, "is missing")},
		kase{"a revision that never comes up", waitingOn("etcd").Degraded("etcd", "MissingStaticPodController_SyncError",
			`MissingStaticPodControllerDegraded: static pod lifecycle failure - static pod: "etcd" in namespace: "openshift-etcd" for revision: 13 on node: "master-0" didn't show up, waited: 3m0s`, hour),
			one(triage.Stuck, "blocker static-pod Pod/openshift-etcd/etcd-master-0", "never came up at revision 13", "kubelet")},
		kase{"missing on a dead master", waitingOn("kube-apiserver").Down("master-1", hour).Degraded("kube-apiserver", "GuardController_SyncError", missing, hour), one(triage.Stuck, "blocker node-down Node/master-1")},
		kase{"restarting for a new revision", waitingOn("kube-apiserver").Progressing("kube-apiserver", "NodeInstaller", "", 20*minute).
			StaticPod("openshift-kube-apiserver", "kube-apiserver", "master-1", 9, scenario.Waiting("PodInitializing", "", minute)), quiet(triage.Progressing)},
	)
}
