package playbooks

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/admission"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var apiServiceDown = &triage.Playbook{
	ID:    "api-service",
	Title: "An aggregated API is down",
	Doc: `Fires when an APIService has been unavailable for longer than an operator's patience. It is a blocker when an operator's error names that API, and otherwise a warning: discovery fails for every client, and namespaces cannot be deleted.

An API that is away while its pod restarts is no finding.

Bring back the pods behind its Service, or remove the APIService if its owner is gone.`,
	Reads: []triage.Readable{triage.APIServices, triage.EndpointSlices, triage.Pods},
	Ahead: []triage.EarlyRead{triage.APIServices.Early("", "")},
	Run: func(c *triage.Cluster) []triage.Finding {
		complaints := lists.Filter(c.OperatorParts(), func(s triage.Symptom) bool {
			return s.Overdue && symptom.IsFault(s) && wording.APIMissing.In(symptom.Text(s))
		})
		if len(complaints) == 0 && !c.Deep() {
			return nil
		}
		services, _ := triage.APIServices.List(c, triage.Filter{})
		down := lists.Filter(services, func(service *triage.APIService) bool {
			available := meta.FindStatusCondition(service.Status.Conditions, "Available")
			return service.Spec.Service != nil && available != nil && available.Status == metav1.ConditionFalse &&
				c.Overdue(available.LastTransitionTime.Time, c.Patience().Operator)
		})
		groups := lists.GroupBy(down, func(service *triage.APIService) string {
			if unanswered(c, service) {
				return "unanswered"
			}
			return fmt.Sprint(*service.Spec.Service)
		})
		return lists.Filter(lists.Map(groups, func(group []*triage.APIService) triage.Finding { return reportAPIService(c, group, complaints) }),
			func(f triage.Finding) bool { return f.Severity == triage.Blocker || c.Deep() })
	},
}

// unanswered reports an API whose pods are ready, and that the kube-apiserver cannot reach all the same.
func unanswered(c *triage.Cluster, service *triage.APIService) bool {
	backend := service.Spec.Service
	return meta.FindStatusCondition(service.Status.Conditions, "Available").Reason == "FailedDiscoveryCheck" && !admission.WithoutEndpoints(c, backend.Namespace, backend.Name)
}

func reportAPIService(c *triage.Cluster, group []*triage.APIService, complaints []triage.Symptom) triage.Finding {
	f := finding.About(triage.Warning, lists.Map(group, func(service *triage.APIService) triage.Ref { return triage.APIServices.Ref("", service.Name) })...)
	available, backend := meta.FindStatusCondition(group[0].Status.Conditions, "Available"), group[0].Spec.Service
	f.Key, f.Since = backend.Namespace+"/"+backend.Name, available.LastTransitionTime.Time
	if unanswered(c, group[0]) {
		f.Key = "unanswered"
	}
	f.Summary = fmt.Sprintf("%s %s been unavailable%s (%s).", sentence.Naming("APIService", f.Objects()), sentence.Plural(len(group), "has", "have"), sentence.Lasting(c, f.Since), available.Reason)
	f.Evidence = []triage.Evidence{{Object: f.Subject, Field: "status.conditions[Available]", Value: "False: " + available.Message, Since: f.Since}}
	for _, s := range complaints {
		if slices.ContainsFunc(group, func(service *triage.APIService) bool {
			_, apiGroup, _ := strings.Cut(service.Name, ".")
			return apiGroup != "" && strings.Contains(s.Message, apiGroup)
		}) {
			f.Severity, f.Evidence = triage.Blocker, append(f.Evidence, s.Evidence())
			symptom.Explain(&f, c, s)
		}
	}
	f.NextSteps = []triage.NextStep{{
		Text:    "Bring back the pods behind it. If its owner was uninstalled, remove the APIService.",
		Command: triage.Command("oc", "get", "pods", "-n", backend.Namespace),
	}}
	if backends := lists.Distinct(lists.Map(group, func(s *triage.APIService) string { return fmt.Sprint(*s.Spec.Service) })); len(backends) > 1 {
		f.Details = []string{"The kube-apiserver gets no answer from several Services whose pods are not seen to be down. That points at the pod network between the masters."}
		f.NextSteps = []triage.NextStep{{Text: "Check the overlay network between the masters: firewalls, MTU and checksum offload.", Command: "oc get podnetworkconnectivitychecks -n openshift-network-diagnostics"}}
	}
	admission.FollowService(&f, c, backend.Namespace, backend.Name)
	return f
}
