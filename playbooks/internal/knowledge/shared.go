package knowledge

import "github.com/upgradebot/upgradebot/playbooks/internal/kinds"

// outageRows are about a call inside the cluster that failed. Any controller may meet one, and it says nothing of that controller's settings.
var outageRows = []Row{
	{
		When: when(
			`"https://(?:[\d.]+|\[[\da-f:]+\]|localhost|api-int\.[\w.-]+):6?443/apis?/\S*": (?:dial tcp \S+:\d+: |read tcp|net/http|http2|context |(?:unexpected )?EOF)`,
			`the object has been modified`, `apiserver is shutting down`, `unable to return a response in the time allotted`,
		), Passes: true,
		Sample: `KubeCloudConfigController_SyncError: KubeCloudConfigControllerDegraded: Get "https://172.30.0.1:443/api/v1/namespaces/openshift-config-managed/configmaps/kube-cloud-config": dial tcp 172.30.0.1:443: connect: connection refused`,
	},
	{
		When: when(`etcdserver: (?:request timed out|leader changed|no leader)`, `live etcd endpoints`), Passes: true, Needs: of("etcd"),
		Sample: `TargetConfigController_SynchronizationError: TargetConfigControllerDegraded: apiServerArguments.etcd-servers has less than two live etcd endpoints: [https://localhost:2379]`,
	},
	{
		When: when(`unable to handle the request \(\w+ \w+\.(?:route|image|project|apps|build|security|template|authorization|quota)\.openshift\.io`), Passes: true, Needs: of("openshift-apiserver"),
		Sample: `ConsoleDefaultRouteSync_FailedDefaultRouteApply: ConsoleDefaultRouteSyncDegraded: the server is currently unable to handle the request (get routes.route.openshift.io console)`,
	},
	{
		When: when(`unable to handle the request \(\w+ \w+\.(?:oauth|user)\.openshift\.io`), Passes: true, Needs: of("authentication"),
		Sample: `OAuthClientSync_FailedRegister: OAuthClientSyncDegraded: the server is currently unable to handle the request (get oauthclients.oauth.openshift.io console)`,
	},
	{
		// The cluster's DNS service has the tenth address of the service network.
		When: when(`lookup \S+ on (?:[\d.]+\.10|\[[\da-f:]+::a\]):53: (?:read|dial) udp`), Passes: true, Needs: of("dns", "network"),
		Sample: `GarbageCollector_Error: GarbageCollectorDegraded: error fetching rules: Get "https://thanos-querier.openshift-monitoring.svc:9091/api/v1/rules": dial tcp: lookup thanos-querier.openshift-monitoring.svc on 172.30.0.10:53: read udp 10.128.0.9:41234->172.30.0.10:53: read: connection refused`,
	},
}

// sharedRows are about the controllers that library-go gives to many operators, and what any operator may need.
var sharedRows = []Row{
	{
		When: when(`FailedCreatePodSandBox`, `failed to create pod network`, `observed degraded networking`), Passes: true, Needs: of("network"),
		Sample: `InstallerPodNetworking_FailedCreatePodSandBox: InstallerPodNetworkingDegraded: Pod "installer-7-master-0" on node "master-0" observed degraded networking: Failed to create pod sandbox`,
	},
	{
		When: when(`https://oauth-openshift\.`), Passes: true, Needs: of("authentication"),
		Sample: `SyncError: request to OAuth issuer endpoint https://oauth-openshift.apps.example.com/oauth/token failed: EOF`,
	},
	{
		When: when(`FailedAttachVolume`, `ProvisioningFailed`, `waiting for a volume to be created`), Passes: true, Needs: of("storage"),
		Sample: `FailedAttachVolume: AttachVolume.Attach failed for volume "pvc-1": timed out`,
	},
	{
		When:     when(`unknown audit profile`, `audit profile is not valid`),
		Settings: at(cluster(kinds.APIServer, "spec.audit")),
		Means:    "The audit policy cannot be built",
		Advice:   "Choose one of the shipped profiles, also in customRules.",
		Sample:   `AuditPolicy_Error: AuditPolicyDegraded: unknown audit profile "Everything"`,
	},
	{
		When:     when(`KMS preflight check failed`),
		Settings: at(cluster(kinds.APIServer, "spec.encryption")),
		Means:    "Encryption with the key management service fails",
		Advice:   "Check that service, and the Secret and ConfigMap that these settings name. Do not change the encryption type meanwhile, and delete no encryption key.",
		Sample:   `EncryptionKeyController_Error: EncryptionKeyControllerDegraded: KMS preflight check failed for config hash 1a2b; fix the KMS configuration to proceed`,
	},
	{
		When:   when(`ManagementStateDegraded: `),
		Means:  "The operator is set to a management state that it does not support",
		Advice: "Set spec.managementState to Managed on the operator's own resource, named cluster, in operator.openshift.io.",
		Sample: `ManagementState_Unmanaged: ManagementStateDegraded: Unmanaged is not supported for kube-apiserver operator`,
	},
	{
		When: when(`NodeController`, `GuardController`, `StaticPods`, `NodeInstaller`, `InstallerPod`, `MissingStaticPod`, `missing required resources`, `RevisionControllerDegraded: .* not found`), Passes: true,
		Sample: `GuardController_SyncError: GuardControllerDegraded: Missing operand on node master-1`,
	},
	{
		When: when(
			`APIServices(?:_|Available|Degraded)`, `APIServerDeployment`, `_(?:UnavailablePod|NoPod|NoDeployment|Deploying|PreconditionNotFulfilled)\b`,
			`Waiting for Deployment`, `Deployment was progressing too long`,
		), Passes: true,
		Sample: `APIServerDeployment_UnavailablePod: APIServerDeploymentDegraded: 1 of 3 requested instances are unavailable for apiserver.openshift-apiserver ()`,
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
