package deploy

import (
	"fmt"
	"os"
	"slices"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/upgradebot/upgradebot/lab/kube"
)

// bareCluster is what a cluster has with no capability and a third party's network, less the prefix "openshift-".
var bareCluster = []string{
	"apiserver", "apiserver-operator", "authentication", "authentication-operator", "cluster-machine-approver", "cluster-version",
	"config-operator", "controller-manager", "controller-manager-operator", "dns", "dns-operator", "etcd", "etcd-operator", "kni-infra",
	"kube-apiserver", "kube-apiserver-operator", "kube-controller-manager", "kube-controller-manager-operator", "kube-scheduler",
	"kube-scheduler-operator", "kube-storage-version-migrator", "kube-storage-version-migrator-operator", "machine-config-operator",
	"monitoring", "network-operator", "oauth-apiserver", "openstack-infra", "service-ca", "service-ca-operator", "user-workload-monitoring", "vsphere-infra",
}

func TestPlatformLogsApplyWholeWhateverNamespacesAClusterLacks(t *testing.T) {
	s := kube.Shared(t)
	admin := kubernetes.NewForConfigOrDie(s.Config())
	add := func(namespace string) {
		_, err := admin.CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}, metav1.CreateOptions{})
		must(t, err)
	}
	applyWhole := func(dir string) {
		if applied, all := apply(t, s, dir), build(t, dir); len(applied) != len(all) {
			t.Errorf("%s names %d namespaces that the cluster lacks", dir, len(all)-len(applied))
		}
	}
	for _, name := range bareCluster {
		add("openshift-" + name)
	}
	apply(t, s, "cluster/read")
	applyWhole("cluster/platform-logs")
	for _, namespace := range optionalNamespaces(t) {
		add(namespace)
		applyWhole(optionalLogs + namespace)
	}

	reader := kubernetes.NewForConfigOrDie(account(t, s, "upgradebot"))
	mayRead := func(namespace string) bool {
		review, err := reader.AuthorizationV1().SelfSubjectAccessReviews().Create(t.Context(), &authorizationv1.SelfSubjectAccessReview{
			Spec: authorizationv1.SelfSubjectAccessReviewSpec{
				ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: namespace, Verb: "get", Resource: "pods", Subresource: "log"},
			},
		}, metav1.CreateOptions{})
		must(t, err)
		return review.Status.Allowed
	}
	eventually(t, func() error {
		for _, name := range slices.Concat(bareCluster, []string{"console", "network-console", "kube-proxy", "ovirt-infra", "nutanix-infra", "cloud-platform-infra", "sdn"}) {
			if !mayRead("openshift-" + name) {
				return fmt.Errorf("it may not read the logs in openshift-%s", name)
			}
		}
		return nil
	})
	if mayRead("default") {
		t.Error("it may read a workload's logs")
	}
}

const optionalLogs = "cluster/platform-logs/optional/"

func optionalNamespaces(t *testing.T) (names []string) {
	folders, err := os.ReadDir(optionalLogs)
	must(t, err)
	for _, folder := range folders {
		names = append(names, folder.Name())
	}
	return names
}

// readRoles leaves out all-logs, which no playbook's own scenario may need.
func readRoles(t *testing.T) []string {
	dirs := []string{"cluster/read", "cluster/platform-logs", "cluster/machine-configs", "cluster/alerts"}
	for _, namespace := range optionalNamespaces(t) {
		dirs = append(dirs, optionalLogs+namespace)
	}
	return dirs
}
