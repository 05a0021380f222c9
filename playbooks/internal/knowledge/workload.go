package knowledge

import "github.com/upgradebot/upgradebot/playbooks/internal/kinds"

// workloadRows are about the registry, monitoring and the other services.
var workloadRows = []Row{
	{
		Operators: of("image-registry"), When: when(`StorageNotConfigured`, `storage backend not configured`),
		Settings: at(cluster(kinds.RegistryConfig, "spec.storage")),
		Means:    "The image registry is Managed, and has no storage",
		Advice:   "Give it storage, or set spec.managementState to Removed.",
		Sample:   `StorageNotConfigured: Degraded: Error: storage backend not configured`,
	},
	{
		Operators: of("image-registry"), When: when(`Unable to apply resources.*(?:ReadWriteOnce|ReadWriteMany|access mode)`),
		Settings: at(cluster(kinds.RegistryConfig, "spec.storage")),
		Means:    "The image registry's claim cannot be shared",
		Advice:   "Set replicas to 1 and rolloutStrategy to Recreate, or use a ReadWriteMany claim.",
		Sample:   `Error: Progressing: Unable to apply resources: unable to sync storage configuration: cannot use ReadWriteOnce access mode with more than one replica of the image registry`,
	},
	{
		Operators: of("image-registry"), When: when(`unable to sync storage configuration`, `Unable to apply resources: .*(?:https?://|bucket|storage|credentials)`), Needs: of("cloud-credential"),
		Settings: at(cluster(kinds.RegistryConfig, "spec.storage")),
		Means:    "The image registry cannot use its storage",
		Advice:   "Correct the storage settings, or the credentials in the Secret image-registry-private-configuration-user. A private CA goes in the storage's trustedCA.",
		Sample:   `Error: Progressing: Unable to apply resources: unable to sync storage configuration: exactly one storage type should be configured at the same time, got 2: [EmptyDir PVC]`,
	},
	{
		Operators: of("image-registry"), When: when(`RouteDegraded`, `VerificationFailed`),
		Settings: at(cluster(kinds.RegistryConfig, "spec.routes")),
		Means:    "The image registry's routes are not accepted",
		Advice:   "Give each route its own name and host.",
		Sample:   `VerificationFailed: Degraded: unable to complete resource: duplication of names has been detected in the additional routes`,
	},
	{
		Operators: of("image-registry", "openshift-apiserver"), When: when(`ImageRegistryCertificatesController`, `image-import-ca`),
		Settings: at(cluster(kinds.Image, "spec.additionalTrustedCA")),
		Means:    "The ConfigMap of extra registry CAs is not usable",
		Advice:   "Create the ConfigMap that it names in openshift-config, or clear the field.",
		Sample:   `ImageRegistryCertificatesControllerError: ImageRegistryCertificatesControllerDegraded: failed to update object *v1.ConfigMap, Namespace=openshift-image-registry, Name=image-registry-certificates: configmap "registry-cas" not found`,
	},
	{
		Operators: of("image-registry"), When: when(`ImagePruner\w*(?:JobFailed|Degraded)`),
		Follow:   at(in(kinds.Job, "openshift-image-registry", "")),
		Settings: at(cluster(kinds.ImagePruner, "spec")),
		Means:    "The image pruner's last job failed",
		Advice:   "Delete the failed jobs in openshift-image-registry, which clears the condition. If the registry is Removed, suspend the pruner.",
		Sample:   `ImagePrunerJobFailed: ImagePrunerDegraded: Job has reached the specified backoff limit`,
	},
	{
		Operators: of("image-registry"), When: when(`AzurePathFix`),
		Follow: at(in(kinds.Job, "openshift-image-registry", "azure-path-fix")),
		Means:  "The job that moves the registry's blobs in Azure failed",
		Advice: "Check that the registry's credentials and network rules let it reach the storage account.",
		Sample: `AzurePathFixControllerFailed: AzurePathFixControllerDegraded: Migration failed: panic: AZURE_CLIENT_ID is required for authentication`,
	},
	{
		Operators: of("image-registry"), When: when(`NodeCADaemon`), Passes: true,
		Follow: at(in(kinds.DaemonSet, "openshift-image-registry", "node-ca")),
		Sample: `NodeCADaemonNoAvailableReplicas: NodeCADaemonAvailable: The daemon set node-ca does not have available replicas`,
	},
	{
		Operators: of("image-registry"), When: when(`The deployment`, `Registry deployment`), Passes: true,
		Follow: at(in(kinds.Deployment, "openshift-image-registry", "image-registry")),
		Sample: `NoReplicasAvailable: Available: The deployment does not have available replicas`,
	},
	{
		Operators: of("image-registry"), When: when(`^image-pruner.*invalid (?:container )?image reference`, `^image-pruner.*invalid reference format`), OfPod: true,
		Settings: at(cluster(kinds.ImagePruner, "spec.ignoreInvalidImageReferences")),
		Means:    "The image pruner stops at an invalid image reference",
		Advice:   "Set it to true, or correct the object that has the reference. Then delete the failed jobs.",
		Sample:   `image-pruner-1 has failed: error: failed to build graph - no changes made: invalid container image reference "x:"`,
	},
	{
		Operators: of("image-registry"), When: when(`^image-registry .*(?:no node has the label|does not tolerate the taint)`), OfPod: true,
		Settings: at(cluster(kinds.RegistryConfig, "spec.nodeSelector")),
		Means:    "The image registry's placement fits no node",
		Advice:   "Label or untaint the nodes that should run it, or correct the placement.",
		Sample:   `image-registry cannot be scheduled: no node has the label node-role.kubernetes.io/infra`,
	},
	{
		Operators: of("monitoring"), When: when(`UserWorkloadInvalidConfiguration`, `user-workload-monitoring-config`, `User Workload Configuration`),
		Settings: at(userWorkloadConfig),
		Means:    "The user workload monitoring config does not parse",
		Advice:   "Correct or remove that part of config.yaml. Newer releases refuse unknown fields that older ones passed over.",
		Sample:   `UserWorkloadInvalidConfiguration: the User Workload Configuration from "config.yaml" key in the "openshift-user-workload-monitoring/user-workload-monitoring-config" ConfigMap could not be parsed: unknown field "x"`,
	},
	{
		Operators: of("monitoring"), When: when(`InvalidConfiguration`, `cluster-monitoring-config`),
		Settings: at(monitoringConfig),
		Means:    "The monitoring config does not parse",
		Advice:   "Correct or remove that part of config.yaml. Newer releases refuse unknown fields that older ones passed over.",
		Sample:   `InvalidConfiguration: failed to parse data at key "config.yaml": error converting YAML to JSON: yaml: line 3: did not find expected key`,
	},
	{
		Operators: of("monitoring"), When: when(`Alertmanager.*(?:provision alertmanager configuration|failed to (?:initialize|load) .*(?:secret|config))`),
		Settings: at(in(kinds.Secret, "openshift-monitoring", "alertmanager-main")),
		Means:    "Alertmanager's configuration is invalid",
		Advice:   "Correct alertmanager.yaml in that Secret.",
		Sample:   `UpdatingAlertmanagerFailed: UpdatingAlertmanager: waiting for Alertmanager object changes failed: provision alertmanager configuration: failed to initialize from secret: undefined receiver "pager" used in route`,
	},
	{
		Operators: of("monitoring"), When: when(`waiting for (?:RouteReady|route)`, `Route to become ready`, `no status available`), Passes: true, Needs: of("ingress"),
		Means:  "No router admits monitoring's routes",
		Advice: "Make sure that the routeSelector and namespaceSelector of the default IngressController take in openshift-monitoring.",
		Sample: `UpdatingAlertmanagerFailed: UpdatingAlertmanager: waiting for Alertmanager Route to become ready failed: waiting for route openshift-monitoring/alertmanager-main: no status available`,
	},
	{
		Operators: of("monitoring"), When: when(`^alertmanager-main .*(?:Loading configuration file failed|alertmanager\.(?:env\.)?yaml)`), OfPod: true,
		Settings: at(in(kinds.Secret, "openshift-monitoring", "alertmanager-main")),
		Means:    "Alertmanager's configuration is invalid",
		Advice:   "Correct alertmanager.yaml in that Secret.",
		Sample:   `alertmanager-main is crashing: msg="Loading configuration file failed" err="undefined receiver"`,
	},
	{
		Operators: of("monitoring"), When: when(`^\S+ cannot be scheduled: .*(?:no node has the label|does not tolerate the taint)`), OfPod: true,
		Settings: at(monitoringConfig),
		Means:    "Monitoring's placement fits no node",
		Advice:   "Label or untaint the nodes that should run it, or correct nodeSelector and tolerations in config.yaml.",
		Sample:   `prometheus-k8s cannot be scheduled: no node has the label node-role.kubernetes.io/infra`,
	},
	{
		Operators: of("insights"), When: when(`NotAuthorized`, `not authorized`, `Reporting was not allowed`),
		Settings: at(in(kinds.Secret, "openshift-config", "pull-secret")),
		Means:    "Red Hat does not accept the cluster's Insights token",
		Advice:   "Renew the cloud.openshift.com entry of the pull secret, or remove the entry to turn Insights off.",
		Sample:   `NotAuthorized: Reporting was not allowed: your Red Hat account is not enabled for remote support or your token has expired`,
	},
	{
		Operators: of("insights"), When: when(`UploadFailed`, `Unable to report`),
		Means:  "Insights cannot upload its reports",
		Advice: "Let the cluster reach that host, directly or through its proxy. On a disconnected cluster, remove the cloud.openshift.com entry from the pull secret.",
		Sample: `UploadFailed: Unable to report: unable to build request to connect to Insights server: Post "https://console.example.com/api/ingress/v1/upload": dial tcp 192.0.2.9:443: i/o timeout`,
	},
	{
		Operators: of("openshift-samples"), When: when(`InvalidConfiguration`, `configuration is invalid`),
		Settings: at(cluster(kinds.SamplesConfig, "spec")),
		Means:    "The samples operator's settings are invalid",
		Advice:   "Correct architectures or samplesRegistry, or set managementState to Removed.",
		Sample:   `InvalidConfiguration: The configuration is invalid: architecture arm unsupported`,
	},
	{
		Operators: of("openshift-samples"), When: when(`FailedImageImports`, `image import failures`),
		Settings: at(cluster(kinds.SamplesConfig, "spec")),
		Means:    "The sample images cannot be imported",
		Advice:   "Let the cluster reach their registry, list them in skippedImagestreams, or set managementState to Removed.",
		Sample:   `FailedImageImports: Samples installed at 4.6.1, with image import failures for these imagestreams: jenkins`,
	},
	{
		Operators: of("openshift-samples"), When: when(`APIServer\w*Error`), Passes: true, Needs: of("openshift-apiserver"),
		Sample: `APIServerTimeoutError: Samples installation in error at 4.19.12: APIServerTimeoutError`,
	},
	{
		Operators: of("operator-lifecycle-manager-packageserver"), When: when(`ClusterServiceVersionNotSucceeded`), Passes: true,
		Follow: at(in(kinds.Deployment, "openshift-operator-lifecycle-manager", "packageserver")),
		Sample: `ClusterServiceVersionNotSucceeded: ClusterServiceVersion openshift-operator-lifecycle-manager/packageserver observed in phase Failed with reason: InstallCheckFailed, message: install timeout`,
	},
	{
		Operators: of("service-ca"), When: when(`ManagedDeployments`), Passes: true,
		Follow: at(in(kinds.Deployment, "openshift-service-ca", "service-ca")),
		Sample: `_ManagedDeploymentsNotReady: Available: service-ca does not have available replicas`,
	},
}

var (
	monitoringConfig   = Target{Kind: kinds.ConfigMap, Namespace: "openshift-monitoring", Name: "cluster-monitoring-config", Field: "data"}
	userWorkloadConfig = Target{Kind: kinds.ConfigMap, Namespace: "openshift-user-workload-monitoring", Name: "user-workload-monitoring-config", Field: "data"}
)
