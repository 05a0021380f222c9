package knowledge

import "github.com/upgradebot/upgradebot/playbooks/internal/kinds"

// sharedRows are about the controllers that library-go gives to many operators, and what any operator may need.
var sharedRows = []Row{
	{
		When: when(`FailedCreatePodSandBox`, `failed to create pod network`), Passes: true, Needs: of("network"),
		Sample: `InstallerPodNetworking_FailedCreatePodSandBox: InstallerPodNetworkingDegraded: Pod "installer-7-master-0" on node "master-0" observed degraded networking: Failed to create pod sandbox`,
	},
	{
		When: when(`unable to handle the request \(\w+ \w+\.(?:route|image|project|apps|build|security|template)\.openshift\.io`), Passes: true, Needs: of("openshift-apiserver"),
		Sample: `SyncError: the server is currently unable to handle the request (get routes.route.openshift.io console)`,
	},
	{
		When: when(`oauth-openshift`, `\.oauth\.openshift\.io`), Passes: true, Needs: of("authentication"),
		Sample: `SyncError: the server is currently unable to handle the request (get oauthclients.oauth.openshift.io)`,
	},
	{
		When: when(`FailedAttachVolume`, `ProvisioningFailed`, `waiting for a volume to be created`), Passes: true, Needs: of("storage"),
		Sample: `FailedAttachVolume: AttachVolume.Attach failed for volume "pvc-1": timed out`,
	},
	{
		When:     when(`Encryption\w*Controller`),
		Settings: at(cluster(kinds.APIServer, "spec.encryption")),
		Means:    "Encrypting the stored objects fails",
		Advice:   "Look for a webhook that blocks the rewriting of the resource in the message. Do not change the encryption type meanwhile.",
		Sample:   `EncryptionMigrationController_Error: EncryptionMigrationControllerDegraded: failed to migrate resource`,
	},
	{
		When: when(`NodeController`, `GuardController`, `StaticPods`, `NodeInstaller`, `InstallerPod`, `MissingStaticPod`, `APIServices`, `APIServerDeployment`), Passes: true,
		Sample: `GuardController_SyncError: GuardControllerDegraded: Missing operand on node master-1`,
	},
}

// Owned lists, by operator, the objects whose failure holds it back, also when it reports no fault.
var Owned = map[string][]Target{
	"cloud-credential": at(credentialsRequests),
	"image-registry":   at(cluster(kinds.RegistryConfig, "")),
	"ingress":          at(in(kinds.IngressController, "openshift-ingress-operator", "")),
	"machine-config":   at(Target{Kind: kinds.KubeletConfig}, Target{Kind: kinds.ContainerRuntimeConfig}),
	"node-tuning":      at(Target{Kind: kinds.PerformanceProfile}),
	"storage":          at(Target{Kind: kinds.ClusterCSIDriver}),
}
