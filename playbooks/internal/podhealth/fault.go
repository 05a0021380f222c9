package podhealth

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/triage"
)

// A FaultKind is the sort of a Fault.
type FaultKind int

const (
	CannotPull FaultKind = iota + 1
	Crashes
	CannotSchedule
	cannotCreate
	NotStarted
	neverReady
	NeverEnds
	FailedJob
)

// A Fault is why a pod does not run.
type Fault struct {
	Pod       *corev1.Pod
	Kind      FaultKind
	Container corev1.ContainerStatus
	field     string
	Message   string
}

// FaultOf returns why a pod has not been running for longer than is normal, if it has not.
func FaultOf(c *triage.Cluster, pod *corev1.Pod) (Fault, bool) {
	fault, since := CurrentFault(pod), UnreadySince(pod)
	if fault.Kind == 0 || OnDownNode(c, pod) {
		return Fault{}, false
	}
	// A container that is ready for a moment in each loop keeps its pod's condition young.
	looping := fault.Kind == Crashes && fault.Container.RestartCount >= certainLoop && diedYoung(fault.Container)
	return fault, (c.MayBeOverdue(since, c.Patience().Operator) || looping) && !JustBack(c, pod.Spec.NodeName)
}

// CurrentFault returns why a pod does not run now, however young that is.
func CurrentFault(pod *corev1.Pod) (worst Fault) {
	if Ready(pod) || Finished(pod) || pod.DeletionTimestamp != nil {
		return worst
	}
	if scheduled := Condition(pod, corev1.PodScheduled); scheduled.Status == corev1.ConditionFalse {
		return Fault{Pod: pod, Kind: CannotSchedule, field: "status.conditions[PodScheduled]", Message: scheduled.Message}
	}
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if fault := containerFault(pod, container); fault.Kind != 0 && (worst.Kind == 0 || fault.Kind < worst.Kind || fault.Kind == worst.Kind && diedYoung(container) && !diedYoung(worst.Container)) {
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

// JustBack reports a node that a rollout has only just rebooted. Its pods have been unready since it went down.
func JustBack(c *triage.Cluster, node string) bool {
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

// Lingering returns the trouble of a pod that shows no error: it never gets ready, never ends, or is a job's that failed.
// That is weak evidence, so it counts only where an operator complains of the pod's workload.
func Lingering(c *triage.Cluster, pod *corev1.Pod) (Fault, bool) {
	fault, patience := Fault{Pod: pod}, c.Patience().Operator
	switch {
	case OnDownNode(c, pod):
	case pod.DeletionTimestamp != nil:
		fault.Kind, fault.field, fault.Message = NeverEnds, "metadata.deletionTimestamp", "set"
		return fault, c.Overdue(pod.DeletionTimestamp.Time, patience)
	case pod.Status.Phase == corev1.PodFailed && WorkloadOf(pod).Kind == "Job":
		return FailedRun(pod)
	case pod.Status.Phase == corev1.PodRunning && !Ready(pod) && CurrentFault(pod).Kind == 0:
		fault.Kind, fault.field, fault.Message = neverReady, "status.conditions[Ready]", "False"
		if i := slices.IndexFunc(pod.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool { return !s.Ready }); i >= 0 {
			fault.Container = pod.Status.ContainerStatuses[i]
		}
		return fault, c.Overdue(UnreadySince(pod), patience) && !JustBack(c, pod.Spec.NodeName)
	}
	return fault, false
}

// FailedRun returns the fault of a job's pod that has failed, in the first container that did. The pod may be nil.
func FailedRun(pod *corev1.Pod) (Fault, bool) {
	if pod == nil || pod.Status.Phase != corev1.PodFailed || len(pod.Status.ContainerStatuses) == 0 {
		return Fault{}, false
	}
	fault := Fault{Pod: pod, Kind: FailedJob, Container: pod.Status.ContainerStatuses[0], field: "status.phase", Message: "Failed"}
	containers := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	if i := slices.IndexFunc(containers, func(s corev1.ContainerStatus) bool {
		return s.State.Terminated != nil && s.State.Terminated.ExitCode != 0
	}); i >= 0 {
		fault.Container = containers[i]
	}
	return fault, true
}

func containerFault(pod *corev1.Pod, container corev1.ContainerStatus) Fault {
	fault := Fault{Pod: pod, Container: container, field: "status.containerStatuses[" + container.Name + "].state"}
	var reason string
	if waiting := container.State.Waiting; waiting != nil {
		reason, fault.Message = waiting.Reason, strings.TrimSuffix(waiting.Reason+": "+waiting.Message, ": ")
	}
	switch reason {
	case "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ImageInspectError", "SignatureValidationFailed", "RegistryUnavailable":
		fault.Kind = CannotPull
	case "CrashLoopBackOff":
		fault.Kind = Crashes
	case "CreateContainerConfigError", "CreateContainerError", "RunContainerError":
		fault.Kind = cannotCreate
	case "ContainerCreating", "PodInitializing":
		fault.Kind = NotStarted
	default:
		// Between two back-offs, a crashing container is running or has just stopped.
		if !container.Ready && container.RestartCount >= 3 && diedYoung(container) {
			fault.Kind, fault.Message = Crashes, "restarted after "+container.LastTerminationState.Terminated.Reason
		}
	}
	return fault
}

func (f Fault) Evidence() triage.Evidence {
	return triage.Evidence{Object: refs.Pod(f.Pod), Field: f.field, Value: f.Message, Since: UnreadySince(f.Pod)}
}

// LastLines returns what a crashed container printed, and as evidence the line that says why it stopped,
// and its last lines where that is a guess.
func (f Fault) LastLines(c *triage.Cluster) (log string, evidence []triage.Evidence) {
	if f.Container.Name == "" {
		return "", nil
	}
	query := triage.LogQuery{Namespace: f.Pod.Namespace, Pod: f.Pod.Name, Container: f.Container.Name, Previous: f.Kind == Crashes, Lines: logLines}
	lines, _ := c.Logs(query)
	if len(lines) == 0 && query.Previous {
		query.Previous = false
		lines, _ = c.Logs(query)
	}
	if last := cmp.Or(f.Container.State.Terminated, f.Container.LastTerminationState.Terminated); len(lines) == 0 && last != nil && last.Message != "" {
		lines = strings.Split(strings.TrimSpace(last.Message), "\n")
	}
	if len(lines) == 0 {
		return "", nil
	}
	const shown = 5
	fatal, tail := errtext.LastLine(lines), strings.Join(lines[max(0, len(lines)-shown):], "\n")
	evidence = []triage.Evidence{logEvidence(query, "log", fatal)}
	// Beside a line that is marked fatal, the rest is start-up chatter or a stack trace, and would mislead.
	if tail != fatal && !errtext.Fatal(fatal) {
		evidence = append(evidence, logEvidence(query, "log, last lines", tail))
	}
	return fatal + "\n" + tail, evidence
}
