package rbac

import rbacv1 "k8s.io/api/rbac/v1"

// EverywhereNamespace is a platform namespace that every cluster has, whatever its topology and capabilities.
const EverywhereNamespace = "openshift-dns"

// requiredNamespaces are on every cluster that runs its own control plane.
// RBAC has no wildcard for namespaces, so each is named.
var requiredNamespaces = []string{
	"openshift-apiserver", "openshift-apiserver-operator",
	"openshift-authentication", "openshift-authentication-operator", "openshift-oauth-apiserver",
	"openshift-cluster-machine-approver", "openshift-machine-config-operator",
	"openshift-cluster-version", "openshift-config-operator",
	"openshift-controller-manager", "openshift-controller-manager-operator",
	EverywhereNamespace, "openshift-dns-operator",
	"openshift-etcd", "openshift-etcd-operator",
	"openshift-kni-infra", "openshift-openstack-infra", "openshift-vsphere-infra",
	"openshift-kube-apiserver", "openshift-kube-apiserver-operator",
	"openshift-kube-controller-manager", "openshift-kube-controller-manager-operator",
	"openshift-kube-scheduler", "openshift-kube-scheduler-operator",
	"openshift-kube-storage-version-migrator", "openshift-kube-storage-version-migrator-operator",
	"openshift-monitoring", "openshift-user-workload-monitoring",
	"openshift-network-operator",
	"openshift-service-ca", "openshift-service-ca-operator",
}

// OptionalNamespaces depend on a cluster's release, capabilities or network. A binding in a namespace that does not
// exist cannot be applied, so each has a folder of its own.
var OptionalNamespaces = []string{
	"openshift-catalogd", "openshift-cluster-olm-operator", "openshift-operator-controller",
	"openshift-cloud-controller-manager", "openshift-cloud-controller-manager-operator",
	"openshift-cloud-credential-operator", "openshift-cloud-network-config-controller",
	"openshift-cloud-platform-infra", "openshift-nutanix-infra", "openshift-ovirt-infra",
	"openshift-cluster-csi-drivers", "openshift-cluster-storage-operator",
	"openshift-cluster-node-tuning-operator", "openshift-cluster-samples-operator",
	"openshift-console", "openshift-console-operator",
	"openshift-image-registry", "openshift-insights", "openshift-machine-api",
	"openshift-ingress", "openshift-ingress-canary", "openshift-ingress-operator", "openshift-route-controller-manager",
	"openshift-marketplace", "openshift-operator-lifecycle-manager",
	"openshift-kube-proxy", "openshift-multus", "openshift-ovn-kubernetes", "openshift-sdn",
	"openshift-network-console", "openshift-network-diagnostics", "openshift-network-node-identity",
}

// PlatformLogs returns the role for the logs of the platform's own pods.
func PlatformLogs() Role {
	role := Role{
		Dir:            "platform-logs",
		Doc:            "The logs of the platform's own pods, in the namespaces that every cluster has. Each folder in optional adds one more namespace.",
		NamespaceRules: map[string][]rbacv1.PolicyRule{},
	}
	for _, namespace := range requiredNamespaces {
		role.NamespaceRules[namespace] = readLogs
	}
	return role
}
