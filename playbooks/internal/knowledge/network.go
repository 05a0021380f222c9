package knowledge

import "github.com/upgradebot/upgradebot/playbooks/internal/kinds"

// networkRows are about DNS and the cluster network.
var networkRows = []Row{
	{
		Operators: of("dns"), When: when(`DNSDegraded`, `DNSUnavailable`, `DNSNoService`), Passes: true,
		Follow: at(in(kinds.DaemonSet, "openshift-dns", "dns-default"), in(kinds.DNSOperator, "", "default")),
		Sample: `DNSDegraded: DNS default is degraded`,
	},
	{
		Operators: of("dns"), When: when(`^dns-default .*(?:Corefile|plugin/)`), OfPod: true,
		Settings: at(Target{Kind: kinds.DNSOperator, Name: "default", Field: "spec.servers"}, Target{Kind: kinds.DNSOperator, Name: "default", Field: "spec.upstreamResolvers"}),
		Means:    "CoreDNS refuses its configuration",
		Advice:   "Correct the forwarding servers or upstream resolvers.",
		Sample:   `dns-default is crashing: plugin/forward: not an IP address or file: "ns1"`,
	},
	{
		Operators: of("network"), When: when(`InvalidClusterConfig`),
		Settings: at(cluster(kinds.Network, "spec")),
		Means:    "The cluster's network settings are invalid",
		Advice:   "Put the address ranges and network type back as they were.",
		Sample:   `InvalidClusterConfig: The cluster configuration is invalid (CIDRs 10.128.0.0/14 and 10.130.0.0/16 overlap). Use 'oc edit network.config.openshift.io cluster' to fix.`,
	},
	{
		Operators: of("network"), When: when(`InvalidOperatorConfig`),
		Settings: at(cluster(kinds.NetworkOperator, "spec")),
		Means:    "The network operator refuses a change to its settings",
		Advice:   "Undo that change.",
		Sample:   `InvalidOperatorConfig: Not applying unsafe configuration change: invalid configuration: [cannot change ovn-kubernetes MTU without migration]. Use 'oc edit network.operator.openshift.io cluster' to undo the change.`,
	},
	{
		Operators: of("network"), When: when(`ProxyCAMergeFailure`, `TrustBundleValidation`, `InvalidProxyConfig.*(?:trustedCA|configmap)`),
		Settings: at(cluster(kinds.Proxy, "spec.trustedCA")),
		Means:    "The cluster's extra CA bundle is not usable",
		Advice:   "The ConfigMap that it names, in openshift-config, needs valid PEM certificates under the key ca-bundle.crt.",
		Sample:   `TrustBundleValidationFailure: Failed to validate additional trust bundle configmap 'openshift-config/user-ca-bundle' (failed to parse certificate PEM)`,
	},
	{
		Operators: of("network"), When: when(`InvalidProxyConfig`),
		Settings: at(cluster(kinds.Proxy, "spec")),
		Means:    "The cluster's proxy settings are invalid",
		Advice:   "Correct the URL, noProxy entry or readiness endpoint that the message names.",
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
}
