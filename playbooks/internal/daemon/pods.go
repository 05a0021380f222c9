package daemon

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/triage"
)

// PodsOn returns the machine-config daemon's pods on a node.
func PodsOn(c *triage.Cluster, node string) []*corev1.Pod {
	pods, _ := triage.Pods.List(c, triage.Filter{Namespace: refs.MachineConfigNamespace, Fields: "spec.nodeName=" + node})
	return lists.Filter(pods, func(pod *corev1.Pod) bool {
		return podhealth.WorkloadOf(pod).Name == "machine-config-daemon" || pod.Labels["k8s-app"] == "machine-config-daemon"
	})
}

// LogStep says how to read the log of a node's daemon.
func LogStep(node string) triage.NextStep {
	find := triage.Command("oc", "get", "pods", "-n", refs.MachineConfigNamespace, "-l", "k8s-app=machine-config-daemon", "--field-selector", "spec.nodeName="+node, "-o", "name")
	return triage.NextStep{
		Text:    "Read the log of the node's machine-config daemon.",
		Command: "oc logs -n " + refs.MachineConfigNamespace + ` -c machine-config-daemon --tail 100 "$(` + find + `)"`,
	}
}
