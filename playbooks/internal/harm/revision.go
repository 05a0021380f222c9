package harm

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
)

func revision(pod *corev1.Pod) string {
	const ofDeploymentConfig = "deployment"
	return pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] + pod.Labels[appsv1.ControllerRevisionHashLabelKey] + pod.Labels[ofDeploymentConfig]
}

// ownRollout reports a workload whose new revision fails while its old one runs: its owner has changed it.
func ownRollout(faults []podhealth.Fault, well []*corev1.Pod) bool {
	return len(well) > 0 && !slices.ContainsFunc(faults, func(f podhealth.Fault) bool {
		return slices.ContainsFunc(well, func(pod *corev1.Pod) bool { return revision(pod) == revision(f.Pod) })
	})
}

// onNewRevision asks the controller, for a workload that stops its old pods first and so has none to compare with.
// A finished rollout stays Progressing, whatever becomes of its pods.
func (p *pass) onNewRevision(s suspect, faults []podhealth.Fault) bool {
	if progressing := s.Status.Conditions.Get("Progressing"); progressing.False() {
		return !progressing.Since().Before(p.began())
	}
	return s.Status.CurrentRevision != s.Status.UpdateRevision && len(faults) > 0 && !slices.ContainsFunc(faults, func(f podhealth.Fault) bool {
		return f.Pod.Labels[appsv1.ControllerRevisionHashLabelKey] != s.Status.UpdateRevision
	})
}
