package admission

import (
	"slices"

	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/triage"
)

// FollowService says so if a Service has no endpoints, and makes its pods the finding's possible cause.
func FollowService(f *triage.Finding, c *triage.Cluster, namespace, name string) {
	service := triage.Ref{Kind: "Service", Namespace: namespace, Name: name}
	if !WithoutEndpoints(c, namespace, name) {
		return
	}
	f.Details = append(f.Details, "Its Service "+service.Path()+" has no ready endpoints.")
	f.Evidence = append(f.Evidence, triage.Evidence{Object: service, Field: "endpoints", Value: "none ready", Command: service.OC("describe")})
	for _, pod := range podhealth.In(c, namespace) {
		if !podhealth.Ready(pod) && !podhealth.Finished(pod) {
			f.CausedBy = append(f.CausedBy, refs.Pod(pod))
			if podhealth.OnDownNode(c, pod) {
				f.CausedBy = append(f.CausedBy, triage.Nodes.Ref("", pod.Spec.NodeName))
			}
		}
	}
}

func WithoutEndpoints(c *triage.Cluster, namespace, service string) bool {
	found, state := triage.EndpointSlices.List(c, triage.Filter{Namespace: namespace, Labels: discoveryv1.LabelServiceName + "=" + service})
	return state == triage.Found && !slices.ContainsFunc(found, func(slice *discoveryv1.EndpointSlice) bool {
		return slices.ContainsFunc(slice.Endpoints, func(e discoveryv1.Endpoint) bool { return e.Conditions.Ready == nil || *e.Conditions.Ready })
	})
}
