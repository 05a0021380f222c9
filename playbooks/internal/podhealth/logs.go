package podhealth

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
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
		query, lines := mainLog(c, pod)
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

// Warnings returns an object's Warning events, the newest first.
func Warnings(c *triage.Cluster, object triage.Ref) []*corev1.Event {
	events, _ := triage.Events.List(c, triage.Filter{Namespace: object.Namespace, Fields: "type=Warning"})
	events = lists.Filter(events, func(e *corev1.Event) bool {
		return e.InvolvedObject.Kind == object.Kind && e.InvolvedObject.Name == object.Name
	})
	slices.SortStableFunc(events, func(a, b *corev1.Event) int { return b.LastTimestamp.Compare(a.LastTimestamp.Time) })
	return events
}

// EventEvidence returns an object's event as evidence.
func EventEvidence(object triage.Ref, event *corev1.Event) triage.Evidence {
	return triage.Evidence{Object: object, Field: "event " + event.Reason, Value: event.Message, Command: object.OC("describe")}
}

// RepeatedError returns the most specific error that some pods' logs keep printing or end with, among those that the test accepts.
func RepeatedError(c *triage.Cluster, pods []*corev1.Pod, wanted func(errtext.Error) bool) (best errtext.Error, evidence triage.Evidence) {
	// One line may be a passing error, unless nothing has happened since. A loop repeats it.
	const repeats, lastFew, mostLines = 3, 3, 60
	for _, pod := range pods {
		query, lines := mainLog(c, pod)
		failures, seen := lists.Filter(lines, errtext.Failure), map[string]int{}
		for _, line := range failures[max(0, len(failures)-mostLines):] {
			if e := errtext.Read(line); wanted(e) {
				key := e.Kind.ID + e.Name + e.Host
				if seen[key]++; (seen[key] == repeats || slices.Contains(lines[max(0, len(lines)-lastFew):], line)) && e.MoreSpecific(best) {
					best, evidence = errtext.ReadLog(c, line), logEvidence(query, "log", line)
				}
			}
		}
	}
	return best, evidence
}

func mainLog(c *triage.Cluster, pod *corev1.Pod) (query triage.LogQuery, lines []string) {
	if len(pod.Spec.Containers) > 0 && !Finished(pod) && !OnDownNode(c, pod) {
		query = triage.LogQuery{Namespace: pod.Namespace, Pod: pod.Name, Container: mainContainer(pod), Lines: logLines}
		lines, _ = c.Logs(query)
	}
	return query, lines
}
