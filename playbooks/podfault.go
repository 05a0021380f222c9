package playbooks

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// An ailment is the sort of a podFault.
type ailment int

const (
	cannotPull ailment = iota + 1
	crashes
	cannotSchedule
	cannotCreate
	notStarted
	neverReady
	neverEnds
	failedJob
)

// A podFault is why a pod does not run.
type podFault struct {
	pod       *corev1.Pod
	ailment   ailment
	container corev1.ContainerStatus
	field     string
	message   string
}

// faultOf returns why a pod has not been running for longer than is normal, if it has not.
func faultOf(c *triage.Cluster, pod *corev1.Pod) (podFault, bool) {
	fault, since := ailmentOf(pod), unreadySince(pod)
	if fault.ailment == 0 || onDownNode(c, pod) {
		return podFault{}, false
	}
	// A container that is ready for a moment in each loop keeps its pod's condition young.
	const certainLoop = 5
	looping := fault.ailment == crashes && fault.container.RestartCount >= certainLoop && diedYoung(fault.container)
	return fault, (since.IsZero() || c.Overdue(since, c.Patience().Operator) || looping) && !justBack(c, pod.Spec.NodeName)
}

// ailmentOf returns why a pod does not run now, however young that is.
func ailmentOf(pod *corev1.Pod) (worst podFault) {
	if ready(pod) || finished(pod) || pod.DeletionTimestamp != nil {
		return worst
	}
	if scheduled := podCondition(pod, corev1.PodScheduled); scheduled.Status == corev1.ConditionFalse {
		return podFault{pod: pod, ailment: cannotSchedule, field: "status.conditions[PodScheduled]", message: scheduled.Message}
	}
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if fault := containerFault(pod, container); fault.ailment != 0 && (worst.ailment == 0 || fault.ailment < worst.ailment) {
			worst = fault
		}
	}
	return worst
}

// diedYoung tells a crash from the restart that each reboot adds to a long-lived pod.
func diedYoung(container corev1.ContainerStatus) bool {
	const shortRun = 10 * time.Minute
	last := container.LastTerminationState.Terminated
	return last != nil && last.ExitCode != 0 && (last.StartedAt.IsZero() || last.FinishedAt.Sub(last.StartedAt.Time) < shortRun)
}

// justBack reports a node that a rollout has only just rebooted. Its pods have been unready since it went down.
func justBack(c *triage.Cluster, node string) bool {
	n := c.Node(node)
	if n == nil || n.NotReady || c.Pool(n.Pool) == nil {
		return false
	}
	pool, patience := c.Pool(n.Pool), c.Patience().Operator
	updating := triage.PoolCondition(pool, "Updating")
	rolling := updating.Status == corev1.ConditionTrue || !c.Overdue(updating.LastTransitionTime.Time, patience)
	if !rolling || !n.Updating() && n.CurrentConfig() != pool.Spec.Configuration.Name {
		return false
	}
	back := c.NodeCondition(node, corev1.NodeReady).LastTransitionTime.Time
	return !back.IsZero() && !back.After(c.Now().Add(time.Minute)) && !c.Overdue(back, patience)
}

// lingering returns the trouble of a pod that shows no error: it never gets ready, never ends, or is a job's that failed.
// That is weak evidence, so it counts only where an operator complains of the pod's workload.
func lingering(c *triage.Cluster, pod *corev1.Pod) (podFault, bool) {
	fault, patience := podFault{pod: pod}, c.Patience().Operator
	switch {
	case onDownNode(c, pod):
	case pod.DeletionTimestamp != nil:
		fault.ailment, fault.field, fault.message = neverEnds, "metadata.deletionTimestamp", "set"
		return fault, c.Overdue(pod.DeletionTimestamp.Time, patience)
	case pod.Status.Phase == corev1.PodFailed && workloadOf(pod).Kind == "Job" && len(pod.Status.ContainerStatuses) > 0:
		fault.ailment, fault.field, fault.message, fault.container = failedJob, "status.phase", "Failed", pod.Status.ContainerStatuses[0]
		return fault, true
	case pod.Status.Phase == corev1.PodRunning && !ready(pod) && ailmentOf(pod).ailment == 0:
		fault.ailment, fault.field, fault.message = neverReady, "status.conditions[Ready]", "False"
		return fault, c.Overdue(unreadySince(pod), patience) && !justBack(c, pod.Spec.NodeName)
	}
	return fault, false
}

func containerFault(pod *corev1.Pod, container corev1.ContainerStatus) podFault {
	fault := podFault{pod: pod, container: container, field: "status.containerStatuses[" + container.Name + "].state"}
	var reason string
	if waiting := container.State.Waiting; waiting != nil {
		reason, fault.message = waiting.Reason, strings.TrimSuffix(waiting.Reason+": "+waiting.Message, ": ")
	}
	switch reason {
	case "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ImageInspectError", "SignatureValidationFailed", "RegistryUnavailable":
		fault.ailment = cannotPull
	case "CrashLoopBackOff":
		fault.ailment = crashes
	case "CreateContainerConfigError", "CreateContainerError", "RunContainerError":
		fault.ailment = cannotCreate
	case "ContainerCreating", "PodInitializing":
		fault.ailment = notStarted
	default:
		// Between two back-offs, a crashing container is running or has just stopped.
		if !container.Ready && container.RestartCount >= 3 && diedYoung(container) {
			fault.ailment, fault.message = crashes, "restarted after "+container.LastTerminationState.Terminated.Reason
		}
	}
	return fault
}

func (f podFault) evidence() triage.Evidence {
	return triage.Evidence{Object: podRef(f.pod), Field: f.field, Value: f.message, Since: unreadySince(f.pod)}
}

// lastWords returns what a crashed container printed, and as evidence the line that says why it stopped,
// and its last lines where that is a guess.
func (f podFault) lastWords(c *triage.Cluster) (log string, evidence []triage.Evidence) {
	query := triage.LogQuery{Namespace: f.pod.Namespace, Pod: f.pod.Name, Container: f.container.Name, Previous: f.ailment == crashes, Lines: logLines}
	lines, _ := c.Logs(query)
	if len(lines) == 0 && query.Previous {
		query.Previous = false
		lines, _ = c.Logs(query)
	}
	if last := cmp.Or(f.container.State.Terminated, f.container.LastTerminationState.Terminated); len(lines) == 0 && last != nil && last.Message != "" {
		lines = strings.Split(strings.TrimSpace(last.Message), "\n")
	}
	if len(lines) == 0 {
		return "", nil
	}
	const shown = 5
	fatal, tail := wording.FatalLine(lines), strings.Join(lines[max(0, len(lines)-shown):], "\n")
	evidence = []triage.Evidence{logEvidence(query, "log", fatal)}
	// Beside a line that is marked fatal, the rest is start-up chatter or a stack trace, and would mislead.
	if tail != fatal && !wording.Fatal.In(fatal) {
		evidence = append(evidence, logEvidence(query, "log, last lines", tail))
	}
	return fatal + "\n" + tail, evidence
}
