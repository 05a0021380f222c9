package symptom

import (
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// sharedNamespaces are related to many operators and hold none of their pods.
var sharedNamespaces = []string{"openshift-config", "openshift-config-managed", "openshift-operators", "openshift", "openshift-infra", "kube-system", "default"}

// OperatorNamespaces returns where an operator and its operands run. One that has never started lists none, so the
// conventional names are tried.
func OperatorNamespaces(c *triage.Cluster, operator *configv1.ClusterOperator) []string {
	var namespaces []string
	for _, related := range operator.Status.RelatedObjects {
		// Authentication lists openshift-ingress, whose pods are the ingress operator's business.
		namesake := c.Operator(strings.TrimSuffix(strings.TrimPrefix(related.Name, "openshift-"), "-operator"))
		another := namesake != nil && namesake != operator && namesake.Name != "machine-api" && namesake.Name != "operator-lifecycle-manager"
		if related.Resource == "namespaces" && related.Name != "" && !another && !slices.Contains(sharedNamespaces, related.Name) {
			namespaces = append(namespaces, related.Name)
		}
	}
	if len(namespaces) == 0 {
		base := "openshift-" + strings.TrimSuffix(strings.TrimPrefix(operator.Name, "openshift-"), "-operator")
		namespaces = lists.Filter([]string{base + "-operator", base}, func(name string) bool { return !slices.Contains(sharedNamespaces, name) })
	}
	return lists.Distinct(namespaces)
}

// Namespaces returns where to look for the pods behind a symptom: those of the workloads that it names, first.
func Namespaces(c *triage.Cluster, s triage.Symptom) []string {
	namespaces := lists.Map(wording.Workloads(s.Message), func(r triage.Ref) string { return r.Namespace })
	if s.Subject.Kind == triage.Operators.Kind {
		namespaces = append(namespaces, OperatorNamespaces(c, c.Operator(s.Subject.Name))...)
	}
	return lists.Distinct(namespaces)
}

func NamespacesOf(c *triage.Cluster, operator string) []string {
	if found := c.Operator(operator); found != nil {
		return OperatorNamespaces(c, found)
	}
	return nil
}
