package knowledge

import "github.com/upgradebot/upgradebot/playbooks/internal/kinds"

const trustedCAAdvice = "The ConfigMap, in openshift-config, needs valid PEM certificates under the key ca-bundle.crt."

// networkRows are about DNS and the cluster network.
var networkRows = []Row{
	{
		Operators: of("dns"), When: when(`No DNS pods are desired`),
		Settings: at(Target{Kind: kinds.DNSOperator, Name: "default", Field: "spec.nodePlacement"}),
		Means:    "The DNS pods' placement fits no node",
		Advice:   "Correct the node selector and tolerations, or remove them so that every node runs one.",
		Sample:   `DNSDegraded: DNS default is degraded: No DNS pods are desired; this could mean all nodes are tainted or unschedulable.`,
	},
	{
		Operators: of("dns"), When: when(`DNSDegraded`, `DNSUnavailable`, `DNSNoService`, `DNSDoesNotExist`), Passes: true,
		Follow: at(in(kinds.DaemonSet, "openshift-dns", "dns-default"), in(kinds.DNSOperator, "", "default")),
		Sample: `DNSDegraded: DNS default is degraded`,
	},
	{
		Operators: of("dns"), When: when(`^dns-default .*(?:Corefile:\d+|plugin/forward: )`), OfPod: true,
		Settings: at(Target{Kind: kinds.DNSOperator, Name: "default", Field: "spec.servers"}, Target{Kind: kinds.DNSOperator, Name: "default", Field: "spec.upstreamResolvers"}),
		Means:    "CoreDNS refuses its configuration",
		Advice:   "Correct the forwarding servers or upstream resolvers. Each must be an IP address.",
		Sample:   `dns-default is crashing: plugin/forward: not an IP address or file: "ns1"`,
	},
	{
		Operators: of("network"), When: when(`InvalidClusterConfig`),
		Settings: at(cluster(kinds.Network, "spec")),
		Means:    "The cluster's network settings are invalid",
		Advice:   "Put the address ranges and network type back as they were. Its status has the values in use.",
		Sample:   `InvalidClusterConfig: The cluster configuration is invalid (CIDRs 10.128.0.0/14 and 10.130.0.0/16 overlap). Use 'oc edit network.config.openshift.io cluster' to fix.`,
	},
	{
		Operators: of("network"), When: when(`Not applying unsafe configuration change`),
		Settings: at(cluster(kinds.NetworkOperator, "spec")),
		Means:    "The network operator refuses a change to its settings",
		Advice:   "Undo that change. The ConfigMap openshift-network-operator/applied-cluster has the settings in use.",
		Sample:   `InvalidOperatorConfig: Not applying unsafe configuration change: invalid configuration: [cannot change ovn-kubernetes MTU without migration]. Use 'oc edit network.operator.openshift.io cluster' to undo the change.`,
	},
	{
		Operators: of("network"), When: when(`InvalidOperatorConfig`),
		Settings: at(cluster(kinds.NetworkOperator, "spec")),
		Means:    "The network operator's settings are invalid",
		Advice:   "Correct the field that the message names. The ConfigMap openshift-network-operator/applied-cluster has the settings in use.",
		Sample:   `InvalidOperatorConfig: The operator configuration is invalid (invalid configuration: [ServiceNetwork cannot be empty]). Use 'oc edit network.operator.openshift.io cluster' to fix.`,
	},
	{
		Operators: of("network"), When: when(`RenderError.*(?:unsupported|not supported|invalid (?:Additional|Default) Network)`),
		Settings: at(cluster(kinds.NetworkOperator, "spec")),
		Means:    "This release does not support one of the network operator's settings",
		Advice:   "Correct the setting that the message names. Do not change the default network's type by hand: that needs a migration.",
		Sample:   `RenderError: Internal error while rendering operator configuration: unknown or unsupported NetworkType: Bridge`,
	},
	{
		Operators: of("network"), When: when(`ProxyCAMergeFailure`, `TrustBundleValidation`, `InvalidProxyConfig.*(?:trustedCA|configmap)`),
		Settings: at(cluster(kinds.Proxy, "spec.trustedCA")),
		Means:    "The cluster's extra CA bundle is not usable",
		Advice:   trustedCAAdvice,
		Sample:   `TrustBundleValidationFailure: Failed to validate additional trust bundle configmap 'openshift-config/user-ca-bundle' (ConfigMap "user-ca-bundle" is missing "ca-bundle.crt")`,
	},
	{
		Operators: of("network"), When: when(`readinessEndpoint probe failed`),
		Settings: at(cluster(kinds.Proxy, "spec.readinessEndpoints")),
		Means:    "A readiness endpoint does not answer through the cluster's proxy",
		Advice:   "Check that the proxy is up and lets the cluster reach that URL, or name one that it does allow.",
		Sample:   `InvalidProxyConfig: The configuration is invalid for proxy 'cluster' (readinessEndpoint probe failed for endpoint 'http://www.example.com': endpoint probe failed with statuscode '403' for endpoint 'http://www.example.com' using proxy 'http://proxy.example.com:3128' ). Use 'oc edit proxy.config.openshift.io cluster' to fix.`,
	},
	{
		Operators: of("network"), When: when(`InvalidProxyConfig`),
		Settings: at(cluster(kinds.Proxy, "spec")),
		Means:    "The cluster's proxy settings are invalid",
		Advice:   "Correct the URL or noProxy entry that the message names. httpProxy must start with http://, and a domain is written .example.com, without a star.",
		Sample:   `InvalidProxyConfig: The configuration is invalid for proxy 'cluster' (invalid noProxy: *.example.com). Use 'oc edit proxy.config.openshift.io cluster' to fix.`,
	},
	{
		Operators: of("network"), When: when(`ApplyOperatorConfig.*NetworkAttachmentDefinition.*namespaces? .* not found`),
		Settings: at(cluster(kinds.NetworkOperator, "spec.additionalNetworks")),
		Means:    "An additional network is for a namespace that does not exist",
		Advice:   "Remove its entry, or create the namespace.",
		Sample:   `ApplyOperatorConfig: Error while updating operator configuration: could not apply (k8s.cni.cncf.io/v1, Kind=NetworkAttachmentDefinition) gone/net1: namespaces "gone" not found`,
	},
	{
		Operators: of("network"), When: when(`^MachineConfig:`), Passes: true, Needs: of("machine-config"),
		Sample: `MachineConfig: master machine config pool in degraded state`,
	},
	{
		Operators: of("network"), When: when(`^(?:RolloutHung|CrashLoopBackOff|MTUProbeFailed):`), Passes: true,
		Sample: `RolloutHung: DaemonSet "/openshift-multus/multus" rollout is not making progress - last change 2026-06-12T09:00:00Z`,
	},
}
