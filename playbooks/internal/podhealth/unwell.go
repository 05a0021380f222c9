package podhealth

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/triage"
)

// Unwell is CurrentFault for a pod of any workload, which may also run and never get ready, or be ready only between two crashes.
func Unwell(c *triage.Cluster, pod *corev1.Pod) (Fault, bool) {
	if fault := CurrentFault(pod); fault.Kind != 0 {
		return fault, true
	}
	if fault, _ := Lingering(c, pod); fault.Kind == neverReady {
		return fault, true
	}
	for _, container := range pod.Status.ContainerStatuses {
		if container.RestartCount >= certainLoop && diedYoung(container) && !c.Overdue(container.LastTerminationState.Terminated.FinishedAt.Time, longestBackOff+time.Minute) &&
			container.State.Running != nil && !container.State.Running.StartedAt.IsZero() && !c.Overdue(container.State.Running.StartedAt.Time, time.Minute) {
			container.Ready = false
			return containerFault(pod, container), true
		}
	}
	return Fault{}, false
}

const (
	certainLoop    = 5
	longestBackOff = 5 * time.Minute
)

// Loops reports a container that has crashed so often in a row that the kubelet waits its longest.
func (f Fault) Loops() bool {
	return f.Kind == Crashes && f.Container.RestartCount >= certainLoop && strings.Contains(f.Message, "back-off "+longestBackOff.String())
}

// Stops reports a container that crashes or cannot be created, as against one that may only be slow.
func (f Fault) Stops() bool { return f.Kind == Crashes || f.Kind == cannotCreate }
