package knowledge

import "github.com/upgradebot/upgradebot/playbooks/internal/kinds"

// controlPlaneRows are about etcd and the API servers.
var controlPlaneRows = []Row{
	{
		Operators: of("kube-apiserver"), When: when(`ConfigObservation.*(?:namedCertificates|user-serving-cert)`),
		Settings: at(cluster(kinds.APIServer, "spec.servingCerts")),
		Means:    "A named certificate of the API server is not usable",
		Advice:   "Give each entry its host names and a TLS Secret of its own in openshift-config, or remove it.",
		Sample:   `ConfigObservation_Error: ConfigObservationDegraded: spec.servingCerts.namedCertificates[0].servingCertificate.name cannot be empty`,
	},
	{
		Operators: of("kube-apiserver"), When: when(`tls-sni-cert-key" flag`, `user-serving-cert`, `failed to load SNI cert and key: tls:`), OfPod: true,
		Settings: at(cluster(kinds.APIServer, "spec.servingCerts.namedCertificates")),
		Means:    "A named certificate of the API server is not usable, so kube-apiserver crashes",
		Advice:   "Give the entry its host names and a matching certificate and key, or remove it. A new revision then rolls out.",
		Sample:   `kube-apiserver-master-1 is crashing: failed to load SNI cert and key: tls: private key does not match public key`,
	},
	{
		Operators: of("kube-apiserver"), When: when(`service-account issuer`),
		Settings: at(cluster(kinds.Authentication, "spec.serviceAccountIssuer")),
		Means:    "The service account issuer is not a valid URL",
		Advice:   "Put back the issuer that the cluster had, or correct the URL.",
		Sample:   `ConfigObservation_Error: ConfigObservationDegraded: service-account issuer contained a ':' but was not a valid URL: parse "https://a b": invalid character " " in host name`,
	},
	{
		// The authentication operator makes this Secret.
		Operators: of("kube-apiserver"), When: when(`ConfigObservation.*webhook-authentication-integrated-oauth`), Passes: true, Needs: of("authentication"),
		Sample: `ConfigObservation_Error: ConfigObservationDegraded: failed to get secret openshift-config/webhook-authentication-integrated-oauth: secret "webhook-authentication-integrated-oauth" not found`,
	},
	{
		Operators: of("kube-apiserver"), When: when(`ConfigObservation.*(?:failed to get secret openshift-config/|secret openshift-config/\S+ is invalid)`),
		Settings: at(cluster(kinds.Authentication, "spec.webhookTokenAuthenticator")),
		Means:    "The Secret of the API server's token webhook is not usable",
		Advice:   "That Secret in openshift-config needs a whole kubeconfig under the key kubeConfig.",
		Sample:   `ConfigObservation_Error: ConfigObservationDegraded: secret openshift-config/token-hook is invalid: missing required 'kubeConfig' key`,
	},
	{
		Operators: of("kube-apiserver"), When: when(`user-client-ca.* is malformed`),
		Settings: at(cluster(kinds.APIServer, "spec.clientCA")),
		Means:    "The API server's client CA is not usable",
		Advice:   trustedCAAdvice,
		Sample:   `TargetConfigController_SynchronizationError: TargetConfigControllerDegraded: "configmap/client-ca": configmap/user-client-ca in "openshift-kube-apiserver" is malformed: data does not contain any valid RSA or ECDSA certificates`,
	},
	{
		Operators: of("kube-controller-manager"), When: when(`alerts firing: .*GarbageCollectorSyncFailed`),
		Means:  "The garbage collector cannot list some kind of object",
		Advice: "Look for an APIService that is not Available, or a CustomResourceDefinition whose conversion webhook is gone. The controller manager's log names the kind.",
		Sample: `GarbageCollector_Error: GarbageCollectorDegraded: alerts firing: GarbageCollectorSyncFailed`,
	},
	{
		Operators: of("kube-controller-manager"), When: when(`GarbageCollector`), Passes: true, Needs: of("monitoring", "dns", "network"),
		Sample: `GarbageCollector_Error: GarbageCollectorDegraded: error fetching rules: Get "https://thanos-querier.openshift-monitoring.svc:9091/api/v1/rules": dial tcp 172.30.4.4:9091: connect: connection refused`,
	},
	{
		Operators: of("kube-scheduler"), When: when(`Policy config has been removed`),
		Settings: at(cluster(kinds.Scheduler, "spec.policy")),
		Means:    "Scheduler policies are no longer supported",
		Advice:   "Clear spec.policy.name, and choose a spec.profile instead.",
		Sample:   `TargetConfigController_SynchronizationError: TargetConfigControllerDegraded: "configmap": scheduler Policy config has been removed upstream, this field remains for CRD compatibility but does nothing now. Please use a Profile instead (defaulting to LowNodeUtilization).`,
	},
	{
		Operators: of("kube-scheduler"), When: when(`profile "\S*" not recognized`),
		Settings: at(cluster(kinds.Scheduler, "spec.profile")),
		Means:    "The scheduler's profile is not known",
		Advice:   "Choose LowNodeUtilization, HighNodeUtilization or NoScoring.",
		Sample:   `TargetConfigController_SynchronizationError: TargetConfigControllerDegraded: "configmap": profile "Packed" not recognized`,
	},
	{
		Operators: of("openshift-controller-manager"), When: when(`AutoAssignCIDRs: only one`),
		Settings: at(cluster(kinds.Network, "spec.externalIP.autoAssignCIDRs")),
		Means:    "More than one external IP range is set",
		Advice:   "Keep only the range that Services already have addresses from.",
		Sample:   `ConfigObservation_Error: ConfigObservationDegraded: error reading networks.config.openshift.io/cluster Spec.ExternalIP.AutoAssignCIDRs: only one CIDR is supported`,
	},
	{
		Operators: of("etcd"), When: when(`node/\S+ missing Internal`),
		Means:  "A control-plane node lacks an address that etcd needs",
		Advice: "Compare that node's status.addresses with the other masters'. They come from its kubelet and the cloud provider, so check its DNS record and DHCP lease.",
		Sample: `TargetConfigController_SynchronizationError: TargetConfigControllerDegraded: "configmap/etcd-pod": node/master-1 missing InternalIP`,
	},
	{
		Operators: of("etcd"), When: when(`disk metrics exceeded known thresholds`),
		Means:  "The control plane's disks are too slow for etcd",
		Advice: "Give those masters faster disks, or take other load off their storage. Change one master at a time.",
		Sample: `FSyncController_EtcdDiskMetricsExceededKnownThresholds: FSyncControllerDegraded: etcd disk metrics exceeded known thresholds: etcd-master-0 fsync duration value: 4.096000`,
	},
	{
		Operators: of("etcd"), When: when(
			`not fault tolerant`, `EtcdMembers`, `EtcdEndpoints`, `DefragController`, `EtcdCertSigner.*quorum`, `ClusterMemberController.*unhealthy`,
			`CheckSafeToScaleCluster`, `missing env var values`, `empty NodeStatuses`, `BootstrapTeardown`,
		), Passes: true,
		Sample: `EtcdMembers_UnhealthyMembers: EtcdMembersDegraded: 2 of 3 members are available, master-1 is unhealthy`,
	},
	{
		Operators: of("etcd"), When: when(`ClusterMember(?:Removal)?Controller`), Passes: true, Needs: of("control-plane-machine-set", "machine-api"),
		Sample: `ClusterMemberRemovalController_SyncError: ClusterMemberRemovalControllerDegraded: cannot remove member: master-1 because it is reported as healthy but it doesn't have a machine nor a node resource`,
	},
}
