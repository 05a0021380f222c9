package playbooks

import (
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/triage"
)

func TestNotUpgradeable(t *testing.T) {
	refusing := func() *scenario.Cluster {
		return healthy().NotUpgradeable("storage", "OldVSphere", "found an old vCenter")
	}
	oldBuild := refusing().At("4.8.2").Requested("4.9.0", hour).VersionSays("Failing", "True", "UpgradePreconditionCheckFailed", `Precondition "ClusterVersionUpgradeable" failed because of "OldVSphere"`, hour)
	const root = "not-upgradeable ClusterOperator/storage"
	run(t,
		kase{"holding a minor update", refusing().RefusedByGate(scenario.NextMinor, hour), one(triage.Stuck, "blocker "+root, "old vCenter").offering("cancel-update disruptive")},
		kase{"on a build with no ReleaseAccepted", oldBuild, one(triage.Stuck, "blocker "+root).offering("cancel-update disruptive")},
		kase{"with no operators to read", refusing().Unread(triage.Operators.Resource), one(triage.Unknown, "warning "+root)},
		kase{"during an update", refusing().Updating(scenario.NextMinor, minute), quiet(triage.Progressing)},
		kase{"a pool that is only updating", healthy().NotUpgradeable("machine-config", "PoolUpdating", "One or more machine config pools are updating"), quiet(triage.Healthy)},
	)
}

func TestAdviceForAGate(t *testing.T) {
	gate := func(operator, reason, message string) *scenario.Cluster {
		return healthy().NotUpgradeable(operator, reason, message)
	}
	warns := func(subject string, says ...string) want {
		return one(triage.Healthy, "warning not-upgradeable "+subject, says...)
	}
	const preview = `FeatureGatesUpgradeable: "TechPreviewNoUpgrade" does not allow updates`
	const overridden = "UnsupportedConfigOverridesUpgradeable: setting: [useUnsafeEtcd]"
	run(t,
		kase{"one setting that two operators report", gate("config-operator", "FeatureGates_RestrictedFeatureGates", preview).NotUpgradeable("kube-apiserver", "FeatureGates", preview),
			warns("FeatureGate/cluster", "Operators config-operator and kube-apiserver are", "cannot be turned off")},
		kase{"who set it", gate("config-operator", "FeatureGates", preview).AddYAML(kinds.FeatureGate,
			`{metadata: {name: cluster, annotations: {argocd.argoproj.io/tracking-id: "platform:x"}}, spec: {featureSet: TechPreviewNoUpgrade}}`), warns("FeatureGate/cluster", `belongs to Argo CD (app "platform")`)},
		kase{"unsupported overrides", gate("etcd", "UnsupportedConfigOverrides_Set", overridden), warns("Etcd/cluster", "useUnsafeEtcd", "spec.unsupportedConfigOverrides")},
		kase{"two controllers", gate("etcd", "Odd::UnsupportedConfigOverrides_Set", "OddUpgradeable: the moon is full\n"+overridden),
			warns("Etcd/cluster", "not upgradeable: setting: [useUnsafeEtcd]", "Also: the moon is full.")},
		kase{"old kubelets", gate("kube-apiserver", "KubeletMinorVersion_X", "KubeletMinorVersionUpgradeable: Kubelet version (1.30.1) on node worker-1 will not be supported in the next OpenShift version upgrade."),
			warns("MachineConfigPool/worker", "resume their pool")},
		kase{"cgroup v1", gate("machine-config", "ClusterOnCgroupV1", "Cluster is using cgroup v1 and is not upgradable."), warns("Node/cluster", "oc describe node.config.openshift.io/cluster")},
		kase{"an error of a known kind", gate("insights", "Odd", `OddUpgradeable: Post "https://checks.example.com/v1": x509: certificate signed by unknown authority`),
			warns("ClusterOperator/insights", "unknown authority", "checks.example.com").without("does not say what to change")},
		kase{"an object that is named", gate("insights", "Odd", "configmap openshift-config/legacy holds a retired key"), warns("ConfigMap/openshift-config/legacy", "Correct ConfigMap openshift-config/legacy")},
		kase{"a request", gate("insights", "Odd", "The frobnicator is retired. Please switch to the widget. Thanks."), warns("ClusterOperator/insights", "It asks: Please switch to the widget\n")},
		kase{"no message", gate("insights", "", ""), warns("ClusterOperator/insights", "it gives no reason", "oc adm inspect clusteroperator/insights")},
	)
}

func TestGatesWithoutAReason(t *testing.T) {
	const deleting = `Cluster minor or major version upgrades are not allowed while resource deletions are in progress; resources=service "a/b"`
	says := func(c *scenario.Cluster, reason, message string) *scenario.Cluster {
		return c.VersionSays("Upgradeable", "False", reason, message, day)
	}
	storage := healthy().NotUpgradeable("storage", "Odd", "an old driver")
	const root = "not-upgradeable ClusterVersion/version"
	run(t,
		kase{"a deletion", says(healthy(), "ResourceDeletionInProgress", deleting), one(triage.Healthy, "warning "+root, `being deleted: service "a/b"`, "finalizers")},
		kase{"a gate of a new kind", says(healthy(), "Tides", "The tide is out.").RefusedByGate(scenario.NextMinor, hour),
			one(triage.Stuck, "blocker "+root, "not upgradeable: The tide is out.").offering("cancel-update disruptive")},
		kase{"a list that names no operator", says(storage, "MultipleReasons", "Cluster should not be upgraded between minor or major versions for multiple reasons:\n* an old driver\n* "+deleting),
			one(triage.Healthy, "warning "+root, "being deleted").and("warning not-upgradeable ClusterOperator/storage")},
		kase{"an update that has finished", says(healthy(), "UpdateInProgress", "An update is already in progress"), quiet(triage.Healthy)},
	)
}
