package preflight

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/change"
	"github.com/upgradebot/upgradebot/playbooks/internal/machines"
	"github.com/upgradebot/upgradebot/triage"
)

// HealthChecks checks that no MachineHealthCheck will take a rebooting node for a dead one.
var HealthChecks = triage.Precheck{
	ID: "machine-health-checks", Title: "Machine health checks", Reads: []triage.Readable{healthChecks},
	Doc: "Warns of each MachineHealthCheck that is not paused and replaces a node that is not Ready, as a rebooting one is.",
	Run: func(c *triage.Cluster, _ *triage.Diagnosis) triage.ReadinessCheck {
		filter := triage.Filter{Namespace: machines.Namespace}
		if all, state := healthChecks.Probe(c, filter); state == triage.Absent || len(all) == 0 && c.Operator("machine-api") == nil {
			return triage.ReadinessCheck{}
		}
		all, _ := healthChecks.List(c, filter)
		check := answer("No MachineHealthCheck would replace a rebooting node.")
		for _, h := range all {
			if _, paused := h.Annotations[pausedAnnotation]; paused || !h.watchesReadiness() {
				continue
			}
			ref := healthChecks.Ref(h.Namespace, h.Name)
			ref.Group = healthChecks.Group // Cluster API has one too
			check.Problems = append(check.Problems, triage.Problem{
				Result: triage.Warn, Cause: "A MachineHealthCheck is not paused", Object: ref,
				Summary: "MachineHealthCheck " + h.Name + " is not paused, and may replace a node that is only rebooting.",
				NextSteps: append([]triage.NextStep{{
					Text: "Pause it for the update, and remove the annotation afterwards.", Command: ref.OC("annotate", pausedAnnotation+"="),
				}}, change.InGit(h)...),
			})
		}
		return check
	},
}

const pausedAnnotation = "cluster.x-k8s.io/paused"

var healthChecks = triage.Kind[healthCheck]{
	Resource: triage.Resource{Group: "machine.openshift.io", Version: "v1beta1", Kind: "MachineHealthCheck", Plural: "machinehealthchecks", Namespaced: true},
}

type healthCheck struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct{ UnhealthyConditions []unhealthyCondition }
	Status            struct{ ExpectedMachines *int }
}

type unhealthyCondition struct{ Type corev1.NodeConditionType }

// watchesReadiness leaves out the platform's own check for spot instances, and one that selects no machine.
func (h *healthCheck) watchesReadiness() bool {
	idle := h.Status.ExpectedMachines != nil && *h.Status.ExpectedMachines == 0
	return !idle && slices.Contains(h.Spec.UnhealthyConditions, unhealthyCondition{corev1.NodeReady})
}
