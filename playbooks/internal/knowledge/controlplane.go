package knowledge

import "github.com/upgradebot/upgradebot/playbooks/internal/kinds"

// controlPlaneRows are about etcd and the API servers.
var controlPlaneRows = []Row{
	{
		Operators: of("kube-apiserver"), When: when(`ConfigObservation.*(?:namedCertificates|servingCert|user-serving-cert)`, `ResourceSync.*user-serving-cert`),
		Settings: at(cluster(kinds.APIServer, "spec.servingCerts")),
		Means:    "A named certificate of the API server is not usable",
		Advice:   "Give the entry its host names and an existing TLS Secret in openshift-config, or remove it.",
		Sample:   `ConfigObservation_Error: ConfigObservationDegraded: spec.servingCerts.namedCertificates[0].servingCertificate.name not found`,
	},
	{
		Operators: of("kube-apiserver"), When: when(`tls-sni-cert-key`, `user-serving-cert`, `failed to load SNI cert`), OfPod: true,
		Settings: at(cluster(kinds.APIServer, "spec.servingCerts.namedCertificates")),
		Means:    "A named certificate of the API server is not usable, so kube-apiserver crashes",
		Advice:   "Give the entry its host names and a matching certificate and key, or remove it. A new revision then rolls out.",
		Sample:   `kube-apiserver-master-1 is crashing: failed to load SNI cert and key: tls: private key does not match public key`,
	},
	{
		Operators: of("kube-apiserver"), When: when(`ConfigObservation.*(?:webhookTokenAuthenticator|serviceAccountIssuer|issuer)`),
		Settings: at(cluster(kinds.Authentication, "spec")),
		Means:    "The API server's authentication settings are not usable",
		Advice:   "Correct webhookTokenAuthenticator or serviceAccountIssuer.",
		Sample:   `ConfigObservation_Error: ConfigObservationDegraded: service-account issuer contained a ':' but was not a valid URL`,
	},
	{
		Operators: of("kube-apiserver"), When: when(`TargetConfigController.*is malformed`),
		Settings: at(cluster(kinds.APIServer, "spec.clientCA")),
		Means:    "The API server's client CA is not usable",
		Advice:   "Put valid PEM certificates in the ConfigMap that it names, under the key ca-bundle.crt.",
		Sample:   `TargetConfigController_SynchronizationError: TargetConfigControllerDegraded: "configmap/client-ca": configmap/user-client-ca in "openshift-kube-apiserver" is malformed: data does not contain any valid RSA or ECDSA certificates`,
	},
	{
		When: when(`live etcd endpoints`, `etcdserver:`), Passes: true, Needs: of("etcd"),
		Sample: `TargetConfigController_SynchronizationError: TargetConfigControllerDegraded: apiServerArguments.etcd-servers has less than two live etcd endpoints`,
	},
	{
		Operators: of("kube-controller-manager"), When: when(`GarbageCollectorSyncFailed`),
		Means:  "The garbage collector cannot list some kind of object",
		Advice: "Look for an APIService that is not Available, or a CustomResourceDefinition whose conversion webhook is gone. The controller manager's log names the kind.",
		Sample: `GarbageCollector_Error: GarbageCollectorDegraded: alerts firing: GarbageCollectorSyncFailed`,
	},
	{
		Operators: of("kube-controller-manager"), When: when(`GarbageCollector`), Passes: true, Needs: of("monitoring", "dns", "network"),
		Sample: `GarbageCollector_Error: GarbageCollectorDegraded: error fetching rules: Get "https://thanos-querier.openshift-monitoring.svc:9091/api/v1/rules": dial tcp 172.30.4.4:9091: connect: connection refused`,
	},
	{
		Operators: of("kube-scheduler"), When: when(`TargetConfigController.*(?:policy|profile)`),
		Settings: at(cluster(kinds.Scheduler, "spec.policy"), cluster(kinds.Scheduler, "spec.profile")),
		Means:    "The scheduler's policy or profile is not supported",
		Advice:   "Remove spec.policy, and choose one of the shipped profiles.",
		Sample:   `TargetConfigController_SynchronizationError: TargetConfigControllerDegraded: "configmap": scheduler Policy config has been removed upstream, this field remains for CRD compatibility but does nothing now`,
	},
	{
		Operators: of("openshift-controller-manager"), When: when(`ConfigObservation.*(?:autoAssignCIDRs|externalIP)`),
		Settings: at(cluster(kinds.Network, "spec.externalIP.autoAssignCIDRs")),
		Means:    "More than one external IP range is set",
		Advice:   "Keep only one.",
		Sample:   `ConfigObservation_Error: ConfigObservationDegraded: error reading networks.config.openshift.io/cluster Spec.ExternalIP.AutoAssignCIDRs: only one cidr currently supported`,
	},
	{
		Operators: of("etcd"), When: when(`not fault tolerant`, `EtcdMembers`, `EtcdEndpoints`, `DefragController`, `EtcdCertSigner.*quorum`, `ClusterMemberController.*unhealthy`), Passes: true,
		Sample: `EtcdEndpoints_ErrorUpdatingEtcdEndpoints: EtcdEndpointsDegraded: EtcdEndpointsController can't evaluate whether quorum is safe: etcd cluster has quorum of 2 which is not fault tolerant`,
	},
	{
		Operators: of("etcd"), When: when(`ClusterMember(?:Removal)?Controller`), Passes: true, Needs: of("control-plane-machine-set", "machine-api"),
		Sample: `ClusterMemberController_SyncError: ClusterMemberControllerDegraded: could not get list of members`,
	},
	{
		When:     when(`AuditPolicy`),
		Settings: at(cluster(kinds.APIServer, "spec.audit")),
		Means:    "The audit policy cannot be built",
		Advice:   "Choose one of the shipped profiles.",
		Sample:   `AuditPolicy_Error: AuditPolicyDegraded: unknown audit profile "Everything"`,
	},
}
