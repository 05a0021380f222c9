package live

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/upgradebot/upgradebot/triage"
)

// listPods asks for the pods of all namespaces as protobuf. As JSON, they are most of what a drain rehearsal costs.
func (s *Source) listPods(ctx context.Context, q triage.Query) ([]*corev1.Pod, error) {
	return allPages(ctx, s, q, func(options metav1.ListOptions) (pods []*corev1.Pod, _ metav1.ListMeta, err error) {
		var page corev1.PodList
		body, err := s.get(ctx, s.listRequest("/api/v1/pods", runtime.ContentTypeProtobuf, options))
		if err == nil && runtime.DecodeInto(scheme.Codecs.UniversalDeserializer(), body, &page) != nil {
			return nil, metav1.ListMeta{}, errNotKubernetes
		}
		for i := range page.Items {
			pods = append(pods, &page.Items[i])
		}
		return pods, page.ListMeta, err
	})
}
