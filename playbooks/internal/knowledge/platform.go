package knowledge

import "github.com/upgradebot/upgradebot/playbooks/internal/kinds"

// platformRows are about machines and the platform.
var platformRows = []Row{
	{
		Operators: of("machine-config"), When: when(`(?:RenderConfig|MachineConfigController)Failed.*(?:global pull secret|compact pullsecret|expected secret type|"pull-secret" not found)`),
		Settings: at(in(kinds.Secret, "openshift-config", "pull-secret")),
		Means:    "The cluster's pull secret is not usable",
		Advice:   "It must be of type kubernetes.io/dockerconfigjson, with valid JSON under the key .dockerconfigjson.",
		Sample:   `RenderConfigFailed: Failed to resync 4.19.10 because: failed to convert global pull secret to old format: invalid character 'x' looking for beginning of value`,
	},
	{
		// These are a service account's Secrets, and not the cluster's pull secret.
		Operators: of("machine-config"), When: when(`failed to retrieve image pull secret`, `could not merge auths from secret`), Passes: true, Needs: of("openshift-controller-manager"),
		Sample: `RenderConfigFailed: Failed to resync 4.19.10 because: failed to retrieve image pull secret machine-os-puller-dockercfg-x7k2p: secret "machine-os-puller-dockercfg-x7k2p" not found`,
	},
	{
		Operators: of("machine-config"), When: when(`RenderConfigFailed.*openshift-config/user-ca-bundle`),
		Settings: at(in(kinds.ConfigMap, "openshift-config", "user-ca-bundle")),
		Means:    "The cluster's extra CA bundle is not usable",
		Advice:   trustedCAAdvice,
		Sample:   `RenderConfigFailed: Failed to resync 4.19.10 because: configmap openshift-config/user-ca-bundle doesn't have a valid PEM bundle`,
	},
	{
		Operators: of("machine-config"), When: when(`RenderConfigFailed.*(?:ca-bundle\.crt not found in openshift-config/|openshift-config/\S+ doesn't have a valid PEM bundle)`),
		Settings: at(cluster(kinds.Proxy, "spec.trustedCA")),
		Means:    "The cluster's extra CA bundle is not usable",
		Advice:   trustedCAAdvice,
		Sample:   `RenderConfigFailed: Failed to resync 4.19.10 because: ca-bundle.crt not found in openshift-config/proxy-ca`,
	},
	{
		Operators: of("machine-config"), When: when(`configmap (?:is required|must have the \S+ key) on platform`), Needs: of("config-operator"),
		Settings: at(cluster(kinds.Infrastructure, "spec.cloudConfig")),
		Means:    "The cloud config is missing",
		Advice:   "Restore the ConfigMap and key that this field names, in openshift-config. The ConfigMap in the message is only a copy.",
		Sample:   `RenderConfigFailed: Failed to resync 4.19.10 because: openshift-config-managed/kube-cloud-config configmap is required on platform VSphere but not found: configmap "kube-cloud-config" not found`,
	},
	{
		Operators: of("machine-config"), When: when(`bootimage update failed`),
		Settings: at(cluster(kinds.MachineConfiguration, "spec.managedBootImages")),
		Means:    "Boot images cannot be updated",
		Advice:   "Correct the MachineSet that the message names, or take it out of the managed boot images.",
		Sample:   `MachineConfigurationFailed: Failed to resync 4.19.10 because: bootimage update failed: 1 Degraded MAPI MachineSets`,
	},
	{
		Operators: of("machine-config"), When: when(`only supported on CoreOS-based nodes`),
		Means:  "A pool with a MachineOSConfig has a node that does not run CoreOS",
		Advice: "Move that node to a pool without a MachineOSConfig.",
		Sample: `MachineOSBuilderFailed: Failed to resync 4.19.10 because: on-cluster layering is only supported on CoreOS-based nodes: non-CoreOS OS "rhel" detected on node "worker-3" in MachineConfigPool(s) "worker"`,
	},
	{
		Operators: of("machine-config"), When: when(`MachineConfig(?:Daemon|Server)Failed.*(?:Rollout|is not ready|timed out)`), Passes: true,
		Sample: `MachineConfigDaemonFailed: Unable to apply 4.19.12: error during waitForDaemonsetRollout: [context deadline exceeded, daemonset machine-config-daemon is not ready. status: (desired: 6, updated: 6, ready: 5, unavailable: 1)]`,
	},
	{
		Operators: of("machine-config"), When: when(`MachineConfigControllerFailed.*(?:waitForDeploymentRollout|waitForControllerConfig)`), Passes: true,
		Follow: at(in(kinds.Deployment, "openshift-machine-config-operator", "machine-config-controller")),
		Sample: `MachineConfigControllerFailed: Unable to apply 4.19.12: error during waitForDeploymentRollout: [context deadline exceeded, deployment machine-config-controller is not ready. status: (replicas: 1, updated: 1, ready: 0, unavailable: 1)]`,
	},
	{
		Operators: of("machine-config"), When: when(
			`RequiredPoolsFailed.*(?:has not progressed to latest configuration|degraded: 0\)|pool degraded: false)`, `refusing to read \S+ version`,
			`MachineOSBuilderFailed.*rollout`,
		), Passes: true,
		Sample: `RequiredPoolsFailed: Unable to apply 4.19.12: error during syncRequiredMachineConfigPools: [context deadline exceeded, error required MachineConfigPool master is not ready, retrying. Status: (total: 3, ready 1, updated: 1, unavailable: 1, degraded: 0)]`,
	},
	{
		Operators: of("node-tuning"), When: when(`ProfileConflict`, `bootcmdline conflict`), Passes: true,
		Follow: at(Target{Kind: kinds.PerformanceProfile}),
		Means:  "The nodes of one pool ask for different kernel arguments",
		Advice: "Keep nodes with different CPUs in different pools, and have each Tuned or PerformanceProfile select whole pools.",
		Sample: `ProfileConflict: 2/6 Profiles with bootcmdline conflict`,
	},
	{
		Operators: of("node-tuning"), When: when(`MCLabelsAcrossMCPs`, `match across multiple MCPs`),
		Means:  "A Tuned rule selects more than one pool",
		Advice: "In your own Tuned objects in openshift-cluster-node-tuning-operator, have each machineConfigLabels match one pool.",
		Sample: `MCLabelsAcrossMCPs: 2/6 Profiles use machineConfigLabels that match across multiple MCPs`,
	},
	{
		Operators: of("node-tuning"), When: when(`TunedUnavailable`, `DaemonSet "tuned"`), Passes: true,
		Follow: at(in(kinds.DaemonSet, "openshift-cluster-node-tuning-operator", "tuned")),
		Sample: `TunedUnavailable: DaemonSet "tuned" has no available Pod(s)`,
	},
	{
		Operators: of("machine-api"), When: when(`minimum worker replica count`), Passes: true,
		Means:  "The workers' Machines do not come up",
		Advice: "Read errorMessage and the events of those Machines in openshift-machine-api, and approve their pending certificate requests.",
		Sample: `SyncingFailed: Failed when progressing towards operator: 4.19.12 because minimum worker replica count (2) not yet met: current running replicas 0, waiting for [worker-a worker-b]`,
	},
	{
		Operators: of("machine-api"), When: when(`SyncingFailed.*(?:deployment|daemonset|timed out|deadline exceeded)`), Passes: true,
		Follow: at(in(kinds.Deployment, "openshift-machine-api", "machine-api-controllers")),
		Sample: `SyncingFailed: Failed when progressing towards operator: 4.19.12 because deployment machine-api-controllers is not ready`,
	},
	{
		Operators: of("cluster-autoscaler"), When: when(`MissingDependency`), Passes: true, Needs: of("machine-api"),
		Sample: `MissingDependency: machine-api not ready`,
	},
	{
		Operators: of("control-plane-machine-set"), When: when(`UnmanagedNodes`, `ExcessIndexes`, `ExcessUpdatedReplicas`, `MachinesAlreadyOwned`),
		Settings: at(Target{Kind: kinds.ControlPlaneMachineSet, Namespace: "openshift-machine-api", Name: "cluster", Field: "spec"}),
		Means:    "The control plane's Machines and Nodes do not agree",
		Advice:   "Each master needs exactly one Machine that links to it, with no other owner. Before you delete a Machine, make sure that etcd is healthy without its node.",
		Sample:   `UnmanagedNodes: Found 1 unmanaged node(s)`,
	},
	{
		Operators: of("control-plane-machine-set"), When: when(`NoReadyMachines`), Passes: true, Needs: of("machine-api"),
		Means:  "No control-plane Machine is Running and linked to a ready node",
		Advice: "Read the phase and errorMessage of the masters' Machines in openshift-machine-api. Do not delete them: that deletes the masters.",
		Sample: `NoReadyMachines: No ready control plane machines found`,
	},
	{
		Operators: of("control-plane-machine-set"), When: when(`FailedReplacement`),
		Settings: at(Target{Kind: kinds.ControlPlaneMachineSet, Namespace: "openshift-machine-api", Name: "cluster", Field: "spec.template"}),
		Means:    "A new control-plane Machine failed",
		Advice:   "Read its errorMessage, and correct the template or the cloud quota. Then delete only that failed Machine.",
		Sample:   `FailedReplacement: Observed 1 replacement machine(s) in error state`,
	},
	{
		Operators: of("control-plane-machine-set"), When: when(`InvalidStrategy`),
		Settings: at(Target{Kind: kinds.ControlPlaneMachineSet, Namespace: "openshift-machine-api", Name: "cluster", Field: "spec.strategy"}),
		Means:    "The control plane's update strategy is not supported",
		Advice:   "Set its type to OnDelete. RollingUpdate also works, but replaces every master that differs from the template.",
		Sample:   `InvalidStrategy: invalid value for spec.strategy.type: update strategy "Recreate" is not supported`,
	},
	{
		Operators: of("control-plane-machine-set"), When: when(`UnavailableReplicas`), Passes: true,
		Sample: `UnavailableReplicas: Missing 1 available replica(s)`,
	},
	{
		Operators: of("baremetal"), When: when(`InvalidConfiguration.*provisioning(?:IP|Network|DHCP|Interface|OSDownload|Mac)`),
		Settings: at(Target{Kind: kinds.Provisioning, Name: "provisioning-configuration", Field: "spec"}),
		Means:    "The provisioning network's settings are invalid",
		Advice:   "Correct the field that the message names.",
		Sample:   `InvalidConfiguration: provisioningDHCPRange is required in Managed mode but is not set`,
	},
	{
		Operators: of("baremetal"), When: when(`baremetal-operator deployment`), Passes: true,
		Follow: at(in(kinds.Deployment, "openshift-machine-api", "metal3-baremetal-operator")),
		Sample: `DeployTimedOut: baremetal-operator deployment rollout taking too long`,
	},
	{
		Operators: of("baremetal"), When: when(`DeployTimedOut`, `DeploymentCrashLooping`, `metal3 deployment`), Passes: true,
		Follow: at(in(kinds.Deployment, "openshift-machine-api", "metal3")),
		Sample: `DeployTimedOut: metal3 deployment rollout taking too long`,
	},
	{
		Operators: of("config-operator", "cloud-controller-manager"), When: when(`KubeCloudConfigController.*(?:not found|cloud\.conf)`, `CloudConfigControllerDegraded condition is set to True`),
		Settings: at(cluster(kinds.Infrastructure, "spec.cloudConfig")),
		Means:    "The cloud config is not usable",
		Advice:   "Restore or correct the ConfigMap that it names, in openshift-config.",
		Sample:   `KubeCloudConfigController_SyncError: KubeCloudConfigControllerDegraded: configmaps "cloud-provider-config" not found`,
	},
	{
		Operators: of("cloud-controller-manager"), When: when(`TrustedCABundleController`),
		Settings: at(cluster(kinds.Proxy, "spec.trustedCA"), cluster(kinds.Infrastructure, "spec.cloudConfig")),
		Means:    "A CA bundle for the cloud is not usable",
		Advice:   "Put valid PEM certificates under ca-bundle.crt in the Proxy's trustedCA ConfigMap, and under ca-bundle.pem in the cloud config.",
		Sample:   `SyncingFailed: Failed when progressing towards operator: 4.19.12 because failed to apply resources because TrustedCABundleControllerControllerDegraded condition is set to True`,
	},
	{
		Operators: of("cloud-controller-manager"), When: when(`rollout stalled`), Passes: true,
		Follow: at(in(kinds.Deployment, "openshift-cloud-controller-manager", "")),
		Sample: `SyncingFailed: Failed when progressing towards operator: 4.19.12 because deployment aws-cloud-controller-manager rollout stalled: ProgressDeadlineExceeded`,
	},
	{
		Operators: of("config-operator"), When: when(`AWSPlatformServiceLocation.*serviceEndpoints`),
		Settings: at(cluster(kinds.Infrastructure, "spec.platformSpec.aws.serviceEndpoints")),
		Means:    "A custom AWS endpoint is invalid",
		Advice:   "Give each service one https URL, with no path.",
		Sample:   `AWSPlatformServiceLocationController_SyncError: AWSPlatformServiceLocationControllerDegraded: spec.platformSpec.aws.serviceEndpoints[0].url: Invalid value: "http://ec2.example.com": invalid scheme http, only https allowed`,
	},
	{
		Operators: of("config-operator"), When: when(`FeatureGateController.*(?:featureSet "\S*" not found|trying to enable and disable)`),
		Settings: at(cluster(kinds.FeatureGate, "spec")),
		Means:    "The feature gates cannot be worked out",
		Advice:   "Remove a gate that is both enabled and disabled, or a featureSet that this release does not have. Do not choose a NoUpgrade set: it cannot be undone.",
		Sample:   `FeatureGateController_SyncError: FeatureGateControllerDegraded: unable to determine FeatureGateDetails from FeatureSets: .spec.featureSet "Preview" not found`,
	},
}
