package harm

import (
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/status"
	"github.com/upgradebot/upgradebot/triage"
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
func (p *pass) onNewRevision(s suspect, faults []podhealth.Fault) bool {
	allFailing := func(are func(*corev1.Pod) bool) bool {
		return len(faults) > 0 && !slices.ContainsFunc(faults, func(f podhealth.Fault) bool { return !are(f.Pod) })
	}
	switch progressing := s.Status.Conditions.Get("Progressing"); {
	case progressing.False():
		return !progressing.Since().Before(p.began())
	case progressing.True():
		return allFailing(func(pod *corev1.Pod) bool { return rollingOut(pod, progressing) }) && p.templateWritten(s.object)
	}
	return s.Status.CurrentRevision != s.Status.UpdateRevision && allFailing(func(pod *corev1.Pod) bool {
		return pod.Labels[appsv1.ControllerRevisionHashLabelKey] == s.Status.UpdateRevision
	})
}

// rollingOut reports a pod whose revision has not finished its rollout. The condition names the revision that is under way,
// or the last that finished. It can stay on that one: under Recreate the controller does not always note that another has begun.
func rollingOut(pod *corev1.Pod, progressing status.Condition) bool {
	owner := metav1.GetControllerOf(pod)
	finished := progressing.Reason == "NewReplicaSetAvailable" || progressing.Reason == "NewReplicationControllerAvailable"
	return owner != nil && strings.Contains(progressing.Message, strconv.Quote(owner.Name)) != finished
}

// templateWritten reports whether a client that owns part of the pod template has written since the update began.
func (p *pass) templateWritten(object triage.Ref) bool {
	metadata := Metadata(p.Cluster, object)
	return metadata != nil && slices.ContainsFunc(triage.Owners(metadata, "spec", "template"), func(o triage.Owner) bool { return o.Time.After(p.began()) })
}
