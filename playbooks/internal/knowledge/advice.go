package knowledge

import (
	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
)

// AdviceByKind says what to do about a failing object of some kind, whatever its error.
var AdviceByKind = map[string]string{
	kinds.CredentialsRequest.Kind:     "Check that the cloud credential in kube-system still works and may grant what the request asks for. Delete a request that an uninstalled operator left behind.",
	kinds.Claim.Kind:                  "Check that its storage class exists and has a working provisioner, or create a PersistentVolume that matches it.",
	kinds.Service.Kind:                "Check the cloud account's load balancer quota, subnet tags and permissions.",
	kinds.DNSRecord.Kind:              "Check that its zone exists, and that the ingress operator's cloud credentials may write to it.",
	kinds.IngressController.Kind:      "Every IngressController must be Available for an update to go on. Mend this one, or delete it if it is not needed.",
	kinds.KubeletConfig.Kind:          "Correct or delete it. Its pools get no new config while it fails.",
	kinds.ContainerRuntimeConfig.Kind: "Correct or delete it. Its pools get no new config while it fails.",
	kinds.Route.Kind:                  "Make sure that the routeSelector and namespaceSelector of the default IngressController take it in, and that no other route claims its host.",
}

// MainSettings says where an operator's settings are, for an error that blames them and that no row knows.
var MainSettings = map[string][]Target{
	"console":           at(cluster(kinds.ConsoleOperator, "spec")),
	"dns":               at(Target{Kind: kinds.DNSOperator, Name: "default", Field: "spec"}),
	"image-registry":    at(cluster(kinds.RegistryConfig, "spec")),
	"ingress":           at(defaultIngress("spec")),
	"monitoring":        at(monitoringConfig),
	"network":           at(cluster(kinds.NetworkOperator, "spec")),
	"openshift-samples": at(cluster(kinds.SamplesConfig, "spec")),
}
