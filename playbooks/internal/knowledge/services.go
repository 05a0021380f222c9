package knowledge

import "github.com/upgradebot/upgradebot/playbooks/internal/kinds"

// serviceRows are about the smaller operators.
var serviceRows = []Row{
	{
		Operators: of("insights"), When: when(`NotAuthorized`, `Reporting was not allowed`),
		Settings: at(in(kinds.Secret, "openshift-config", "pull-secret")),
		Means:    "Red Hat does not accept the cluster's Insights token",
		Advice:   "Renew the cloud.openshift.com entry of the pull secret, or remove the entry to turn Insights off. Keep its other entries.",
		Sample:   `NotAuthorized: Reporting was not allowed: your Red Hat account is not enabled for remote support or your token has expired`,
	},
	{
		Operators: of("insights"), When: when(`Unable to report.*(?:unable to build request to connect|dial tcp|proxyconnect|x509|Client\.Timeout|handshake timeout)`),
		Means:  "Insights cannot upload its reports",
		Advice: "Let the cluster reach that host, directly or through its proxy. On a disconnected cluster, remove the cloud.openshift.com entry from the pull secret.",
		Sample: `UploadFailed: Unable to report: unable to build request to connect to Insights server: Post "https://console.example.com/api/ingress/v1/upload": dial tcp 192.0.2.9:443: i/o timeout`,
	},
	{
		Operators: of("openshift-samples"), When: when(`image configuration prevents the creation of imagestreams`),
		Settings: at(cluster(kinds.SamplesConfig, "spec.samplesRegistry"), cluster(kinds.Image, "spec.registrySources"), cluster(kinds.Image, "spec.allowedRegistriesForImport")),
		Means:    "The cluster's image settings forbid the samples' registry",
		Advice:   "Set samplesRegistry to a registry that is allowed, or allow this one, which may restart the nodes. If nobody uses the samples, set their managementState to Removed.",
		Sample:   `InvalidConfiguration: Samples installation in error at 4.19.12: global openshift image configuration prevents the creation of imagestreams using the registry registry.redhat.io`,
	},
	{
		Operators: of("openshift-samples"), When: when(`InvalidConfiguration`),
		Settings: at(cluster(kinds.SamplesConfig, "spec")),
		Means:    "The samples operator's settings are invalid",
		Advice:   "Put spec.architectures back to what its status has. If nobody uses the samples, set managementState to Removed.",
		Sample:   `InvalidConfiguration: Samples installation in error at 4.19.12: cannot change architectures from x86_64 to ppc64le`,
	},
	{
		Operators: of("openshift-samples"), When: when(`FailedImageImports`, `image import failures`),
		Follow:   at(cluster(kinds.SamplesConfig, "")),
		Settings: at(cluster(kinds.SamplesConfig, "spec")),
		Means:    "The sample images cannot be imported",
		Advice:   "Let the cluster reach their registry, or list them in skippedImagestreams. If nobody uses the samples, set managementState to Removed.",
		Sample:   `FailedImageImports: Samples installed at 4.6.1, with image import failures for these imagestreams: jenkins; last import attempt 2026-06-12 09:00:00 +0000 UTC`,
	},
	{
		Operators: of("openshift-samples"), When: when(`APIServer\w*Error`), Passes: true, Needs: of("openshift-apiserver"),
		Sample: `APIServerTimeoutError: error creating samples: Timeout: request did not complete within requested timeout`,
	},
	{
		Operators: of("operator-lifecycle-manager-packageserver"), When: when(`ClusterServiceVersionNotSucceeded`, `observed in phase`), Passes: true,
		Follow: at(in(kinds.Deployment, "openshift-operator-lifecycle-manager", "packageserver")),
		Sample: `ClusterServiceVersionNotSucceeded: ClusterServiceVersion openshift-operator-lifecycle-manager/packageserver observed in phase Failed with reason: InstallCheckFailed, message: install timeout`,
	},
	{
		Operators: of("service-ca"), When: when(`ManagedDeployments`), Passes: true,
		Follow: at(in(kinds.Deployment, "openshift-service-ca", "service-ca")),
		Sample: `_ManagedDeploymentsNotReady: Available: service-ca does not have available replicas`,
	},
}
