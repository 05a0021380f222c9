// Package refs names the objects that playbooks often point to.
package refs

import (
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/upgradebot/upgradebot/triage"
)

func Budget(budget *policyv1.PodDisruptionBudget) triage.Ref {
	return triage.Budgets.Ref(budget.Namespace, budget.Name)
}

func Operator(name string) triage.Ref { return triage.Operators.Ref("", name) }

func Pool(pool *mcfgv1.MachineConfigPool) triage.Ref { return triage.Pools.Ref("", pool.Name) }

func Pod(pod *corev1.Pod) triage.Ref { return triage.Pods.Ref(pod.Namespace, pod.Name) }

const MachineConfigNamespace = "openshift-machine-config-operator"

const VersionNamespace = "openshift-cluster-version"

var VersionDeployment = triage.Deployments.Ref(VersionNamespace, "cluster-version-operator")

// DefaultIngress is the IngressController that serves the platform's own routes.
var DefaultIngress = triage.Ref{Kind: "IngressController", Namespace: "openshift-ingress-operator", Name: "default"}
