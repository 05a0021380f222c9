package eviction

import (
	"strings"

	policyv1 "k8s.io/api/policy/v1"
)

// GivesWay reports a budget whose operator changes it during each drain, or moves the workload by itself.
func GivesWay(budget *policyv1.PodDisruptionBudget) bool {
	return byStorage(budget) || strings.HasPrefix(budget.Name, "kubevirt-disruption-budget")
}
