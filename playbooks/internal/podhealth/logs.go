package podhealth

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/triage"
)

// logLines reaches past the stack trace that follows a fatal line.
const logLines = 200

func logEvidence(q triage.LogQuery, field, text string) triage.Evidence {
	return triage.Evidence{Object: triage.Pods.Ref(q.Namespace, q.Pod), Field: field, Value: text, Command: q.Command(), Log: true}
}

// SearchLogs returns the last line that the test accepts in the logs of some pods' first containers.
func SearchLogs(c *triage.Cluster, pods []*corev1.Pod, wanted func(line string) bool) (triage.Evidence, bool) {
	for _, pod := range pods {
		if len(pod.Spec.Containers) == 0 || Finished(pod) || OnDownNode(c, pod) {
			continue
		}
		query := triage.LogQuery{Namespace: pod.Namespace, Pod: pod.Name, Container: mainContainer(pod), Lines: logLines}
		lines, _ := c.Logs(query)
		for _, line := range slices.Backward(lines) {
			if wanted(line) {
				return logEvidence(query, "log", line), true
			}
		}
	}
	return triage.Evidence{}, false
}

func mainContainer(pod *corev1.Pod) string {
	for _, container := range pod.Spec.Containers {
		if container.Name != "kube-rbac-proxy" {
			return container.Name
		}
	}
	return pod.Spec.Containers[0].Name
}

// warningsAbout returns a pod's Warning events, the newest first.
func warningsAbout(c *triage.Cluster, pod *corev1.Pod) []*corev1.Event {
	events, _ := triage.Events.List(c, triage.Filter{Namespace: pod.Namespace, Fields: "type=Warning"})
	events = lists.Filter(events, func(e *corev1.Event) bool { return e.InvolvedObject.Kind == "Pod" && e.InvolvedObject.Name == pod.Name })
	slices.SortStableFunc(events, func(a, b *corev1.Event) int { return b.LastTimestamp.Compare(a.LastTimestamp.Time) })
	return events
}

func eventEvidence(pod *corev1.Pod, event *corev1.Event) triage.Evidence {
	return triage.Evidence{Object: refs.Pod(pod), Field: "event " + event.Reason, Value: event.Message, Command: refs.Pod(pod).OC("describe")}
}
