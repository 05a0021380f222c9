package knowledge

import "github.com/upgradebot/upgradebot/playbooks/internal/kinds"

// registryRows are about the image registry. Its reasons cannot be told apart by part, so these go by the message.
var registryRows = []Row{
	{
		Operators: of("image-registry"), When: when(`^StorageNotConfigured: Degraded`, `storage backend not configured`),
		Settings: at(cluster(kinds.RegistryConfig, "spec.storage")),
		Means:    "The image registry is Managed, and has no storage",
		Advice:   "Give it storage. If the cluster needs no registry, set spec.managementState to Removed.",
		Sample:   `StorageNotConfigured: Degraded: Error: storage backend not configured`,
	},
	{
		Operators: of("image-registry"), When: when(`cannot use ReadWriteOnce access mode`, `does not contain the necessary access modes`),
		Settings: at(cluster(kinds.RegistryConfig, "spec.storage")),
		Means:    "The image registry's claim cannot be shared",
		Advice:   "With a ReadWriteOnce claim, set replicas to 1 and rolloutStrategy to Recreate. Or use a ReadWriteMany claim.",
		Sample:   `Error: Progressing: Unable to apply resources: unable to sync storage configuration: cannot use ReadWriteOnce access mode with more than one replica of the image registry`,
	},
	{
		Operators: of("image-registry"), When: when(`exactly one storage type`),
		Settings: at(cluster(kinds.RegistryConfig, "spec.storage")),
		Means:    "The image registry has more than one kind of storage set",
		Advice:   "Keep only the one that holds the images. status.storage says which is in use.",
		Sample:   `Error: Progressing: Unable to apply resources: unable to sync storage configuration: exactly one storage type should be configured at the same time, got 2: [EmptyDir PVC]`,
	},
	{
		Operators: of("image-registry"), When: when(`could not create default PVC`, `Unable to apply resources.*persistentvolumeclaims? "\S+" not found`),
		Settings: at(cluster(kinds.RegistryConfig, "spec.storage")),
		Means:    "The image registry cannot use its claim",
		Advice:   "Put the name of a claim that exists in openshift-image-registry in spec.storage.pvc.claim.",
		Sample:   `Error: Progressing: Unable to apply resources: unable to sync storage configuration: could not create default PVC, it already exists and is not owned by the operator`,
	},
	{
		Operators: of("image-registry"), When: when(`Unable to apply resources.*(?:cluster minted credentials|installer-cloud-credentials)`), Needs: of("cloud-credential"),
		Settings: at(in(kinds.Secret, "openshift-image-registry", "installer-cloud-credentials")),
		Means:    "The image registry has no usable cloud credentials",
		Advice:   "If credentials are managed by hand, create that Secret from the release's CredentialsRequest. Otherwise the cloud-credential operator makes it.",
		Sample:   `Error: Progressing: Unable to apply resources: unable to sync storage configuration: unable to get cluster minted credentials "openshift-image-registry/installer-cloud-credentials": secret "installer-cloud-credentials" not found`,
	},
	{
		Operators: of("image-registry"), When: when(`Unable to apply resources.*(?:InvalidAccessKeyId|InvalidClientTokenId|SignatureDoesNotMatch|AADSTS|invalid_grant|Authentication failed)`), Needs: of("cloud-credential"),
		Settings: at(cluster(kinds.RegistryConfig, "spec.storage")),
		Means:    "The image registry cannot log in to its storage",
		Advice:   "Renew the credentials in openshift-image-registry: in the Secret image-registry-private-configuration-user if it exists, else in installer-cloud-credentials.",
		Sample:   `Error: Progressing: Unable to apply resources: unable to sync storage configuration: InvalidAccessKeyId: The AWS Access Key Id you provided does not exist in our records.`,
	},
	{
		Operators: of("image-registry"), When: when(
			`unable to sync storage configuration`, `Unable to apply resources: (?:Get|Head|Put|Post) "?https?://[a-z]`,
			`Unable to apply resources: .*(?:bucket|storage account|image-registry-private-configuration-user)`,
		),
		Settings: at(cluster(kinds.RegistryConfig, "spec.storage")),
		Means:    "The image registry cannot use its storage",
		Advice:   "Check that the storage is up, and correct these settings or the credentials in the Secret image-registry-private-configuration-user. A private CA goes in the storage's trustedCA.",
		Sample:   `Error: Progressing: Unable to apply resources: unable to sync storage configuration: RequestError: send request failed: Head "https://s3.example.com/images": x509: certificate signed by unknown authority`,
	},
	{
		Operators: of("image-registry"), When: when(`duplication of names`),
		Settings: at(cluster(kinds.RegistryConfig, "spec.routes")),
		Means:    "Two of the image registry's routes have one name",
		Advice:   "Give each route its own name and host.",
		Sample:   `VerificationFailed: Degraded: Error: unable to complete resource: duplication of names has been detected in the additional routes`,
	},
	{
		Operators: of("image-registry"), When: when(`replicas must be greater`),
		Settings: at(cluster(kinds.RegistryConfig, "spec.replicas")),
		Means:    "The image registry's replica count is invalid",
		Advice:   "Set it to 1 or more.",
		Sample:   `VerificationFailed: Degraded: Error: unable to complete resource: replicas must be greater than or equal to 0`,
	},
	{
		Operators: of("image-registry"), When: when(`^RouteDegraded: `, `route \S+ \(host .* not admitted`),
		Settings: at(cluster(kinds.RegistryConfig, "spec.routes")),
		Means:    "A router refuses one of the image registry's routes",
		Advice:   "Give the route a host that no other route has, and a valid certificate.",
		Sample:   `RouteDegraded: Degraded: route public (host registry.example.com, router default) not admitted: route other already exposes registry.example.com and is older`,
	},
	{
		Operators: of("image-registry", "openshift-apiserver"), When: when(`(?:ImageRegistryCertificatesController|"image-import-ca").*configmaps? "\S+" not found`),
		Settings: at(cluster(kinds.Image, "spec.additionalTrustedCA")),
		Means:    "The ConfigMap of extra registry CAs is missing",
		Advice:   "Create the ConfigMap that it names in openshift-config, or clear the field.",
		Sample:   `ImageRegistryCertificatesControllerError: ImageRegistryCertificatesControllerDegraded: failed to update object *v1.ConfigMap, Namespace=openshift-image-registry, Name=image-registry-certificates: image-registry-certificates: configmap "registry-cas" not found`,
	},
	{
		Operators: of("image-registry"), When: when(`ImagePrunerDegraded: Job `, `^ImagePrunerJobFailed: (?:Job|ImagePruner)`),
		Follow:   at(in(kinds.Job, "openshift-image-registry", "")),
		Settings: at(cluster(kinds.ImagePruner, "spec")),
		Means:    "The image pruner's last job failed",
		Advice:   "Save the failed job's log, then delete the failed jobs in openshift-image-registry, which clears the condition. If the registry is Removed, suspend the pruner.",
		Sample:   `ImagePrunerJobFailed: ImagePrunerDegraded: Job has reached the specified backoff limit`,
	},
	{
		Operators: of("image-registry"), When: when(`AzurePathFix\w*: Migration failed`),
		Follow: at(in(kinds.Job, "openshift-image-registry", "azure-path-fix")),
		Means:  "The job that moves the registry's blobs in Azure failed",
		Advice: "Check that the registry's credentials and network rules let it reach the storage account.",
		Sample: `AzurePathFixControllerFailed: AzurePathFixControllerDegraded: Migration failed: panic: AZURE_CLIENT_ID is required for authentication`,
	},
	{
		Operators: of("image-registry"), When: when(`daemon set node-ca`), Passes: true,
		Follow: at(in(kinds.DaemonSet, "openshift-image-registry", "node-ca")),
		Sample: `NodeCADaemonNoAvailableReplicas: NodeCADaemonAvailable: The daemon set node-ca does not have available replicas`,
	},
	{
		Operators: of("image-registry"), When: when(`The deployment`, `Registry deployment`), Passes: true,
		Follow: at(in(kinds.Deployment, "openshift-image-registry", "image-registry")),
		Sample: `NoReplicasAvailable: Available: The deployment does not have available replicas`,
	},
	{
		// A healthy part, which the operator lists beside the failing ones.
		Operators: of("image-registry"), When: when(`The registry (?:is ready|is removed|has minimum availability|configuration is set to unmanaged)`), Passes: true,
		Sample: `Removed: Degraded: The registry is removed`,
	},
	{
		Operators: of("image-registry"), When: when(`^image-pruner.*invalid (?:(?:container |docker )?image reference|reference format)`), OfPod: true,
		Settings: at(cluster(kinds.ImagePruner, "spec.ignoreInvalidImageReferences")),
		Means:    "The image pruner stops at an invalid image reference",
		Advice:   "Correct the object that has the reference, or set this field to true. Then delete the failed jobs.",
		Sample:   `image-pruner-1 has failed: error: failed to build graph - no changes made: invalid container image reference "x:"`,
	},
	{
		Operators: of("image-registry"), When: when(`^image-registry .*(?:no node has the label|does not tolerate the taint)`), OfPod: true,
		Settings: at(cluster(kinds.RegistryConfig, "spec.nodeSelector")),
		Means:    "The image registry's placement fits no node",
		Advice:   "Label the nodes that should run it, or correct nodeSelector and tolerations.",
		Sample:   `image-registry cannot be scheduled: no node has the label node-role.kubernetes.io/infra`,
	},
}
