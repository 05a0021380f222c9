package knowledge

import "github.com/upgradebot/upgradebot/playbooks/internal/kinds"

// platformRows are about machines and the platform.
var platformRows = []Row{
	{
		Operators: of("machine-config"), When: when(`RenderConfigFailed.*(?:pull.?secret|dockerconfigjson)`, `MachineConfigControllerFailed.*(?:pull.?secret|dockerconfigjson)`),
		Settings: at(in(kinds.Secret, "openshift-config", "pull-secret")),
		Means:    "The cluster's pull secret is not usable",
		Advice:   "Put valid JSON under its key .dockerconfigjson.",
		Sample:   `RenderConfigFailed: Failed to resync 4.19.10 because: could not merge image registry pull secret: invalid character 'x' looking for beginning of value`,
	},
	{
		Operators: of("machine-config"), When: when(`RenderConfigFailed.*(?:ca-bundle|trust ?bundle|trustedCA)`),
		Settings: at(cluster(kinds.Proxy, "spec.trustedCA")),
		Means:    "The cluster's extra CA bundle is not usable",
		Advice:   "The ConfigMap that it names, in openshift-config, needs valid PEM certificates under the key ca-bundle.crt.",
		Sample:   `RenderConfigFailed: Failed to resync 4.19.10 because: ca-bundle.crt not found in openshift-config/user-ca-bundle`,
	},
	{
		Operators: of("machine-config", "config-operator", "cloud-controller-manager"), When: when(`RenderConfigFailed.*cloud.?(?:provider|conf)`, `KubeCloudConfigController`, `CloudConfigController`),
		Settings: at(cluster(kinds.Infrastructure, "spec.cloudConfig")),
		Means:    "The cloud config is not usable",
		Advice:   "Restore or correct the ConfigMap that it names, in openshift-config.",
		Sample:   `KubeCloudConfigController_SyncError: KubeCloudConfigControllerDegraded: configmaps "cloud-provider-config" not found`,
	},
	{
		Operators: of("machine-config"), When: when(`MachineConfigurationFailed`, `BootImage`),
		Settings: at(cluster(kinds.MachineConfiguration, "spec.managedBootImages")),
		Means:    "Boot images cannot be updated",
		Advice:   "Correct the MachineSet that the message names, or take it out of the managed boot images.",
		Sample:   `MachineConfigurationFailed: Failed to resync 4.19.10 because: bootimage update failed: 1 Degraded MAPI MachineSets`,
	},
	{
		Operators: of("machine-config"), When: when(`MachineConfigDaemonFailed`), Passes: true,
		Sample: `MachineConfigDaemonFailed: Unable to apply 4.19.12: error during waitForDaemonsetRollout: [context deadline exceeded, daemonset machine-config-daemon is not ready. status: (desired: 6, updated: 6, ready: 5, unavailable: 1)]`,
	},
	{
		Operators: of("node-tuning"), When: when(`ProfileConflict`, `MCLabelsAcrossMCPs`),
		Follow:   at(Target{Kind: kinds.PerformanceProfile}),
		Settings: at(Target{Kind: kinds.Tuned, Namespace: "openshift-cluster-node-tuning-operator", Name: "default", Field: "spec.recommend"}),
		Means:    "The nodes of one pool are given different tuning",
		Advice:   "Have each rule select whole pools of like hardware.",
		Sample:   `ProfileConflict: 2/6 Profiles with bootcmdline conflict`,
	},
	{
		Operators: of("machine-api"), When: when(`minimum worker replica count`), Passes: true,
		Means:  "The workers' Machines do not come up",
		Advice: "Read errorMessage and the events of those Machines in openshift-machine-api, and approve any pending certificate requests.",
		Sample: `SyncingFailed: Failed when progressing towards operator: 4.19.10 because minimum worker replica count (2) not yet met: current running replicas 0, waiting for [worker-a worker-b]`,
	},
	{
		Operators: of("machine-api"), When: when(`SyncingFailed`), Passes: true,
		Follow: at(in(kinds.Deployment, "openshift-machine-api", "machine-api-controllers")),
		Sample: `SyncingFailed: Failed when progressing towards operator: 4.19.12 because deployment machine-api-controllers is not ready`,
	},
	{
		Operators: of("cluster-autoscaler"), When: when(`MissingDependency`), Passes: true, Needs: of("machine-api"),
		Sample: `MissingDependency: machine-api not ready`,
	},
	{
		Operators: of("control-plane-machine-set"), When: when(`UnmanagedNodes`, `ExcessIndexes`, `ExcessUpdatedReplicas`, `MachinesAlreadyOwned`, `NoReadyMachines`),
		Settings: at(Target{Kind: kinds.ControlPlaneMachineSet, Namespace: "openshift-machine-api", Name: "cluster", Field: "spec"}),
		Means:    "The control plane's Machines and Nodes do not agree",
		Advice:   "Give each master exactly one Machine that links to it, and remove those left over. Deleting this object makes it Inactive, and deletes no Machine.",
		Sample:   `UnmanagedNodes: Found 1 unmanaged node(s)`,
	},
	{
		Operators: of("control-plane-machine-set"), When: when(`FailedReplacement`),
		Settings: at(Target{Kind: kinds.ControlPlaneMachineSet, Namespace: "openshift-machine-api", Name: "cluster", Field: "spec.template"}),
		Means:    "A new control-plane Machine failed",
		Advice:   "Read its errorMessage, correct the template or the cloud quota, then delete the failed Machine.",
		Sample:   `FailedReplacement: Observed 1 replacement machine(s) in error state`,
	},
	{
		Operators: of("control-plane-machine-set"), When: when(`UnavailableReplicas`), Passes: true,
		Sample: `UnavailableReplicas: Missing 1 available replica(s)`,
	},
	{
		Operators: of("baremetal"), When: when(`InvalidConfiguration`),
		Settings: at(Target{Kind: kinds.Provisioning, Name: "provisioning-configuration", Field: "spec"}),
		Means:    "The provisioning network's settings are invalid",
		Advice:   "Correct the field that the message names.",
		Sample:   `InvalidConfiguration: Unable to apply Provisioning CR: invalid configuration: provisioningIP is not in the range defined by the provisioningNetworkCIDR`,
	},
	{
		Operators: of("baremetal"), When: when(`DeployTimedOut`), Passes: true,
		Follow: at(in(kinds.Deployment, "openshift-machine-api", "metal3")),
		Sample: `DeployTimedOut: metal3 deployment rollout taking too long`,
	},
	{
		Operators: of("cloud-controller-manager"), When: when(`TrustedCABundleController`),
		Settings: at(cluster(kinds.Proxy, "spec.trustedCA")),
		Means:    "A CA bundle for the cloud is not usable",
		Advice:   "Check the ConfigMap that it names, and the CA in the cloud config.",
		Sample:   `SyncingFailed: Failed when progressing towards operator: 4.19.12 because TrustedCABundleControllerControllerDegraded condition is set to True`,
	},
	{
		Operators: of("config-operator"), When: when(`AWSPlatformServiceLocation`),
		Settings: at(cluster(kinds.Infrastructure, "spec.platformSpec.aws.serviceEndpoints")),
		Means:    "A custom AWS endpoint is invalid",
		Advice:   "Give it an https URL with no path.",
		Sample:   `AWSPlatformServiceLocationController_SyncError: AWSPlatformServiceLocationControllerDegraded: spec.platformSpec.aws.serviceEndpoints[0].url: only https is supported`,
	},
	{
		Operators: of("config-operator"), When: when(`FeatureGateController`),
		Settings: at(cluster(kinds.FeatureGate, "spec")),
		Means:    "The feature set is not known to this release",
		Advice:   "Choose a set that the release has, and remove gates that are both enabled and disabled.",
		Sample:   `FeatureGateController_SyncError: FeatureGateControllerDegraded: cannot find featureset "Preview"`,
	},
}
