package playbooks

import (
	"slices"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

// These cases rebuild public reports of stuck updates. The right answers are model-labelled, and whatever a
// report does not show is invented.
func TestPublicIncidents(t *testing.T) {
	run(t, slices.Concat(machineIncidents(), releaseIncidents(), operatorIncidents())...)
}

func machineIncidents() []kase {
	const osd = "rook-ceph-osd-0"
	ceph := healthy().At("4.6.17").AddNode("storage-1", "worker").Rendered("worker", hour).Told("storage-1").Cordoned("storage-1", "machine-config-daemon", 40*minute).
		Failing("storage-1", `failed to drain node (5 tries): timed out waiting for the condition: error when evicting pod "`+scenario.DeploymentPod(osd, 0)+`": global timeout reached: 1m30s`, 25*minute).
		Deployment("openshift-storage", osd, scenario.On("storage-1")).Budget("openshift-storage", "rook-ceph-osd-rack-0", osd, 1)

	loneReplicas := healthy().UpdatingNodes(scenario.NextPatch, hour).Updated(30*minute, "worker-0", "worker-1", "worker-2").Draining("master-0", 50*minute)
	for _, name := range []string{"catalogd", "operator-controller"} {
		app := name + "-controller-manager"
		loneReplicas.Deployment("openshift-"+name, app, scenario.On("master-0")).Budget("openshift-"+name, app, app, 1)
	}

	atTheNodes := func(from, to string) *scenario.Cluster { return healthy().At(from).UpdatingNodes(to, 3*hour) }
	const unit = "/etc/systemd/system/kubelet.service.d/10-mco-default-env.conf"
	drift := atTheNodes("4.5.0", "4.6.0").Updated(hour, "worker-0", "worker-1", "worker-2").Told("master-0").Failing("master-0",
		`unexpected on-disk state validating against rendered-master-95343cca: content mismatch for file "`+unit+`"`+"\n(-want +got)\n Environment=HTTP_PROXY=http://proxy.example.com:3128", 2*hour)

	const depsolve = "failed to update OS to registry.example.com/okd-content@sha256:7561f138 : error running rpm-ostree rebase --experimental /run/mco/repo --custom-origin-url " +
		"pivot://registry.example.com/okd-content@sha256:7561f138: error: Could not depsolve transaction; 1 problem detected: package ceph-common requires libboost"
	layered := atTheNodes("4.9.0", "4.10.0").Drained("master-0", 2*hour).Failing("master-0", depsolve, 2*hour).Drained("worker-0", 2*hour).Failing("worker-0", depsolve, 2*hour).
		Unavailable("machine-config", "", "Cluster not available for [{operator 4.9.0}]", 2*hour)

	hostName := atTheNodes("4.6.0", "4.7.0").AddNode("compute-2", "worker").Updated(hour, "master-0", "master-1", "master-2").Rebooting("compute-2", 2*hour).
		Completed(hour).Recovered("machine-config", hour).BootstrapRequest("csr-a", "localhost.localdomain", 100*minute).BootstrapRequest("csr-b", "localhost.localdomain", 85*minute)

	const unknownVersion = "parsing Ignition config failed: unknown version. Supported spec versions: 2.2, 3.0, 3.1"
	rollback := healthy().At("4.7.5").Updating("4.6.23", 3*hour).WaitingOn("machine-config").
		AddMachineConfig("99-master-ssh", "master", "3.2.0").AddMachineConfig("00-master", "master", "3.1.0").AddMachineConfig("99-worker-ssh", "worker", "3.2.0").
		Degraded("machine-config", "RequiredPoolsFailed", "pool master has not progressed to latest configuration: controller version mismatch, retrying", 2*hour)
	for _, pool := range []string{"master", "worker"} {
		rollback.PoolSays(pool, "RenderDegraded", "True", "Failed to render configuration for pool "+pool+": "+unknownVersion, 2*hour)
	}

	reboot := healthy().At("4.7.9").UpdatingNodes("4.8.0", 25*minute).Updated(9*minute, "master-0", "worker-0", "worker-1", "worker-2").Rebooting("master-1", 4*minute).
		Degraded("etcd", "EtcdMembers_UnhealthyMembers::NodeController_MasterNodesReady", "EtcdMembersDegraded: 2 of 3 members are available, master-1 is unhealthy", 2*minute)

	return []kase{
		// https://fauzislami.github.io/blog/2021/03/20/machineconfigpool-degraded-saat-updating-error-when-evicting-pod
		{"a Ceph OSD's budget", ceph, one(triage.Stuck, "blocker drain-blocked PodDisruptionBudget/openshift-storage/rook-ceph-osd-rack-0", "Rook", "Ceph's health", "Never delete")},
		// https://github.com/openshift/operator-framework-operator-controller/pull/576
		{"two budgets over lone replicas", loneReplicas, one(triage.Stuck, "blocker drain-blocked PodDisruptionBudget/openshift-catalogd/catalogd-controller-manager",
			"and openshift-operator-controller/operator-controller-controller-manager hold", "can never allow")},
		// https://github.com/okd-project/okd/issues/412
		{"a line is missing from a file", drift, one(triage.Stuck, "blocker on-disk-drift Node/master-0", unit+" differs from rendered-master-95343cca").without("proxy.example.com")},
		// https://github.com/okd-project/okd/issues/1256
		{"a layered package", layered, one(triage.Stuck, "blocker os-update-failed Node/master-0", "layered package", "every node").withEvidence("ceph-common").explaining("ClusterOperator/machine-config").without("cannot pull")},
		// https://github.com/okd-project/okd/issues/2317
		{"the new OS has no runc", atTheNodes("4.19.0", "4.20.0").Rebooting("master-0", 2*hour).Rebooting("worker-0", 2*hour),
			one(triage.Stuck, "blocker node-down Node/master-0", "master-0 and worker-0 did not come back", "new OS or config", "crio").without("runc")},
		// https://github.com/okd-project/okd/issues/550
		{"a lost host name", hostName, one(triage.Stuck, "blocker kubelet-certificate Node/compute-2", "localhost.localdomain", "lost its host name").without("certificate approve")},
		// https://bugzilla.redhat.com/show_bug.cgi?id=1947477
		{"neither pool renders in a rollback", rollback, one(triage.Stuck, "blocker render-failed MachineConfigPool/master", "master and worker", "99-master-ssh (3.2.0) and 99-worker-ssh", "unsupported").without("00-master")},
		// https://github.com/openshift/cluster-etcd-operator/pull/579
		{"etcd while a master reboots", reboot, one(triage.Progressing, "note node-down Node/master-1", "rebooting for the update for 4m")},
	}
}

func releaseIncidents() []kase {
	unsigned := healthy().At("4.12.0-0.okd-2023-04-01-051724").Refused("4.12.0-0.okd-2023-04-16-041331", "RetrievePayload",
		`Retrieving payload failed version="4.12.0-0.okd-2023-04-16-041331" image="registry.example.com/origin/release@sha256:c51a70b2" `+
			"failure=The update cannot be verified: unable to verify sha256:c51a70b2 against keyrings: verifier-public-key-ci", hour)
	const target = "4.11.0-0.okd-2022-10-28-153352"
	overridden := healthy().At("4.10.0").Updating(target, 2*hour).Overriding("ConfigMap", "openshift-config", "cloud-provider-config").Overriding("DNS", "", "cluster").RefusedByGate(target, 2*hour)
	capped := healthy().At("4.8.0-0.okd-2021-11-14-052418").NotUpgradeable("operator-lifecycle-manager", "IncompatibleOperatorsInstalled",
		"ClusterServiceVersions blocking cluster upgrade: openshift-operators/gitlab-runner-operator.v1.1.0 is incompatible with OpenShift minor versions greater than 4.8").
		RefusedByGate("4.9.0-0.okd-2021-11-28-035710", hour)
	return []kase{
		// https://github.com/okd-project/okd/issues/1572
		{"an unknown signing key", unsigned, one(triage.Stuck, "blocker release-not-accepted ClusterVersion/version", "keyring verifier-public-key-ci", "digest is sha256:c51a70b2").
			without("--force", "cannot be reached").offering("cancel-update disruptive")},
		// https://github.com/okd-project/okd/issues/1461
		{"overrides, while it says in progress", overridden, one(triage.Stuck, "blocker unmanaged ClusterVersion/version", "has not started", "ConfigMap openshift-config/cloud-provider-config and DNS cluster")},
		// https://github.com/okd-project/okd/issues/1008
		{"an operator caps the version", capped, one(triage.Stuck, "blocker max-openshift-version ClusterServiceVersion/openshift-operators/gitlab-runner-operator.v1.1.0", "4.8 at most").offering("cancel-update disruptive")},
	}
}

func operatorIncidents() []kase {
	noImage := healthy().Updating(scenario.NextPatch, 40*minute).WaitingOn("config-operator").Deployment("openshift-config-operator", "openshift-config-operator",
		scenario.On("master-0", scenario.Waiting("ImagePullBackOff", "Back-off pulling image", 38*minute),
			scenario.Warned("Failed", "Failed to pull image: reading manifest sha256:41d872cb in registry.example.com/okd/scos-content: manifest unknown")))

	const set = `DaemonSet "/openshift-ovn-kubernetes/ovnkube-node" `
	altered := waitingOn("network").Degraded("network", "RolloutHung", set+"rollout is not making progress - last change 2023-09-05T04:56:48Z", hour).
		Progressing("network", "Deploying", set+"update is rolling out (1 out of 3 updated)", 70*minute).
		DaemonSet("openshift-ovn-kubernetes", "ovnkube-node", scenario.On("master-0"), scenario.On("master-1",
			scenario.Crashing("failed to start node network manager: unknown pid for ovn-controller process", 70*minute),
			scenario.Annotation("policies.kyverno.io/last-applied-patches", "added /spec/containers/4/volumeMounts/12")))

	emptyRevision := healthy().At("4.5.0").Updating("4.6.0", 5*hour).WaitingOn("kube-apiserver").Progressing("kube-apiserver", "NodeInstaller", "1 nodes are at revision 158", 4*hour).
		StaticPod("openshift-kube-apiserver", "kube-apiserver", "master-1", 159, scenario.Crashing("Copying system trust bundle\nWaiting for port :6443 to be released.\n"+
			"F0130 15:39:27.656230 1 server.go:121] open /etc/kubernetes/static-pod-resources/configmaps/config/config.yaml: no such file or directory", 4*hour))

	fsync := healthy().At("4.9.0").Updating("4.10.0", 2*hour).WaitingOn("kube-apiserver").
		VersionSays("Progressing", "True", "ClusterOperatorDegraded", "Unable to apply 4.10.0: wait has exceeded 40 minutes for these operators: etcd", 2*hour).
		Degraded("etcd", "FSyncController_Error", "FSyncControllerDegraded: etcd disk metrics exceeded known thresholds:  fsync duration value: 3.537920", hour)

	blink := waitingOn("storage").Progressing("storage", "Deploying", "", minute).Unavailable("storage", "Deploying", "Waiting for Deployment", 20*time.Second).
		VersionSays("Failing", "True", "ClusterOperatorNotAvailable", "Cluster operator storage is not available", 10*time.Second).
		Deployment("openshift-cluster-storage-operator", "cluster-storage-operator", scenario.On("master-0", scenario.Waiting("ContainerCreating", "", 20*time.Second)))

	return []kase{
		// https://github.com/okd-project/okd/issues/2244
		{"an image that does not exist", noImage, one(triage.Stuck, "blocker operator-pod Deployment/openshift-config-operator/openshift-config-operator", "does not have it", "Retrying will not help")},
		// https://github.com/okd-project/okd/issues/1724
		{"a policy alters the network pod", altered, one(triage.Stuck, "blocker operator-pod Pod/openshift-ovn-kubernetes/ovnkube-node-1", "admission policy changed this pod", "Exempt").withEvidence("unknown pid").offering("evict-pod disruptive")},
		// https://github.com/okd-project/okd/issues/497
		{"an empty revision folder", emptyRevision, one(triage.Stuck, "blocker static-pod Pod/openshift-kube-apiserver/kube-apiserver-master-1",
			"on master-1, at revision 159", "installer pod", "reboot will not help").withEvidence(`"field":"log","value":"F0130`).without("6443")},
		// https://github.com/okd-project/okd/issues/1145
		{"one spike of disk latency", fsync, one(triage.Stuck, "blocker etcd-slow-disk ClusterOperator/etcd", "3.5 s", "stale").without("quorum", "unhealthy")},
		// https://github.com/openshift/origin/pull/28743
		{"storage is away for a moment", blink, quiet(triage.Progressing)},
	}
}
