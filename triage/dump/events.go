package dump

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump/internal/manifest"
)

// isInsightsEvent knows an item of events/NAMESPACE.json, which has no kind and no name.
func isInsightsEvent(file string, object manifest.Object) bool {
	return object.Listed && object.Kind == "" && object.Name == "" && path.Base(path.Dir(file)) == "events"
}

// addInsightsEvents gives those items the API's shape. Insights leaves out which object an event is about, so it gets
// one only where its message tells.
func (c *Capture) addInsightsEvents() error {
	pulledBy := c.podsWaitingForImages()
	for i, saved := range c.insights.events {
		var compact struct {
			Namespace, Reason, Message, Type string
			LastTimestamp                    metav1.Time
		}
		data, err := saved.JSON()
		if err == nil {
			err = json.Unmarshal(respellTimes(data), &compact)
		}
		if err != nil {
			c.broken(saved.file, err)
			continue
		}
		event := corev1.Event{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: triage.Events.Kind},
			ObjectMeta: metav1.ObjectMeta{Namespace: compact.Namespace},
			Reason:     compact.Reason, Message: compact.Message, Type: compact.Type, LastTimestamp: compact.LastTimestamp,
		}
		for j, pod := range podsNamedBy(&event, pulledBy) {
			event.Name = fmt.Sprintf("insights-%d-%d", i, j)
			if pod != "" {
				event.InvolvedObject = corev1.ObjectReference{Kind: triage.Pods.Kind, Namespace: event.Namespace, Name: pod}
			}
			if err := c.addEvent(saved.file, &event); err != nil {
				return fmt.Errorf("%s: %w", saved.file, err)
			}
		}
	}
	return nil
}

func (c *Capture) addEvent(file string, event *corev1.Event) error {
	data, err := json.Marshal(event)
	if err != nil {
		return err
	}
	contents, err := manifest.Parse(data, &c.memory)
	if err != nil {
		return err
	}
	kind := c.looseKind(event.Kind)
	kind.objects, kind.listed[event.Namespace] = append(kind.objects, candidate{contents.Objects[0], file}), true
	return c.memory.Take(int64(len(data)))
}

var (
	// The kubelet writes "pod NAME_NAMESPACE(UID)", and CRI-O "k8s_NAME_NAMESPACE_UID".
	namesPod   = regexp.MustCompile(`(?:\bpod[ =]"?|\bk8s_)([a-z0-9.-]+)_([a-z0-9-]+)[(_]`)
	namesImage = regexp.MustCompile(`^Failed to pull image "([^"]+)"`)
)

// podsNamedBy returns one empty name for an event that tells of no pod.
func podsNamedBy(event *corev1.Event, pulledBy map[pulledImage][]string) []string {
	if named := namesPod.FindStringSubmatch(event.Message); named != nil && named[2] == event.Namespace {
		return named[1:2]
	}
	if pull := namesImage.FindStringSubmatch(event.Message); pull != nil {
		if pods := pulledBy[pulledImage{event.Namespace, pull[1]}]; pods != nil {
			return pods
		}
	}
	return []string{""}
}

type pulledImage struct{ namespace, image string }

func (c *Capture) podsWaitingForImages() map[pulledImage][]string {
	waiting := map[pulledImage][]string{}
	if pods := c.looseOf(triage.Pods.Resource); pods != nil {
		for _, object := range pods.objects {
			var pod corev1.Pod
			if data, err := object.JSON(); err != nil || json.Unmarshal(data, &pod) != nil {
				continue
			}
			for _, status := range append(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses...) {
				if key := (pulledImage{pod.Namespace, status.Image}); status.State.Waiting != nil {
					waiting[key] = append(waiting[key], pod.Name)
				}
			}
		}
	}
	return waiting
}
