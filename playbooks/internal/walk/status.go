package walk

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/status"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// A linked object is one of any kind that the walk reads. Nothing of its spec or data is ever shown.
type linked struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              spec `json:"spec"`
	Status            struct {
		Phase      string            `json:"phase"`
		Conditions status.Conditions `json:"conditions"`
		// Zones are a DNSRecord's, and Ingress a Route's. Each has conditions of its own.
		Zones        []conditionList           `json:"zones"`
		Ingress      []conditionList           `json:"ingress"`
		LoadBalancer corev1.LoadBalancerStatus `json:"loadBalancer"`
	} `json:"status"`
}

type conditionList struct {
	Conditions status.Conditions `json:"conditions"`
}

type spec struct {
	Type      string                 `json:"type"`
	SecretRef corev1.SecretReference `json:"secretRef"`
	// selector is a Service's. Other kinds give the field another shape.
	selector labels.Set
	fields   map[string]any
}

// UnmarshalJSON takes the few fields that are of use, where they have the expected shape.
func (s *spec) UnmarshalJSON(data []byte) error {
	err := json.Unmarshal(data, &s.fields)
	s.Type, _, _ = unstructured.NestedString(s.fields, "type")
	s.SecretRef.Namespace, _, _ = unstructured.NestedString(s.fields, "secretRef", "namespace")
	s.SecretRef.Name, _, _ = unstructured.NestedString(s.fields, "secretRef", "name")
	s.selector, _, _ = unstructured.NestedStringMap(s.fields, "selector")
	return err
}

// has reports whether a field such as "spec.route" is set.
func (o *linked) has(field string) bool {
	_, found, _ := unstructured.NestedFieldNoCopy(o.Spec.fields, strings.Split(field, ".")[1:]...)
	return found
}

var (
	badWhenTrue  = wording.NewPhrase(`(?:Degraded|Failed|Failure|Error|ErrorsExist)$`, `^(?:InsufficientCloudCreds|MissingTargetNamespace)$`)
	badWhenFalse = wording.NewPhrase(`^(?:Available|Admitted|Published|Accepted|Reconciled)$`)
)

// ignored reports a CredentialsRequest for another platform.
func (o *linked) ignored() bool {
	return slices.ContainsFunc(o.Status.Conditions, func(k status.Condition) bool { return k.Type == "Ignored" && k.True() })
}

// faults is the one reader of any object's status. It returns what has been wrong for longer than is normal.
func (o *linked) faults(c *triage.Cluster, ref triage.Ref) (faults []triage.Evidence) {
	add := func(field, value string, since time.Time) {
		if since.IsZero() || c.Overdue(since, c.Patience().Operator) {
			faults = append(faults, triage.Evidence{Object: ref, Field: field, Value: value, Since: since})
		}
	}
	switch {
	case o.ignored():
		return nil
	case o.DeletionTimestamp != nil:
		add("metadata.deletionTimestamp", "it is being deleted, and is held by the finalizer "+sentence.List(o.Finalizers), o.DeletionTimestamp.Time)
	case ref.Kind == kinds.Claim.Kind && (o.Status.Phase == "Pending" || o.Status.Phase == "Lost"):
		add("status.phase", "it is "+o.Status.Phase+", with no volume bound to it", o.CreationTimestamp.Time)
	case ref.Kind == kinds.Route.Kind && len(o.Status.Ingress) == 0:
		add("status.ingress", "no router has admitted it", o.CreationTimestamp.Time)
	case o.Spec.Type == string(corev1.ServiceTypeLoadBalancer) && len(o.Status.LoadBalancer.Ingress) == 0:
		add("status.loadBalancer", "it has no load balancer", o.CreationTimestamp.Time)
	}
	conditions := o.Status.Conditions
	for _, list := range slices.Concat(o.Status.Zones, o.Status.Ingress) {
		conditions = slices.Concat(conditions, list.Conditions)
	}
	history := ref.Kind == kinds.KubeletConfig.Kind || ref.Kind == kinds.ContainerRuntimeConfig.Kind
	for i, k := range conditions {
		bad := k.True() && badWhenTrue.In(k.Type) || k.False() && badWhenFalse.In(k.Type) || k.Type == "Progressing" && k.Reason == "Error"
		if history {
			// Their list is a history, and the status of a failure differs between releases. Each retry dates it anew.
			bad, k.LastTransitionTime = k.Type == "Failure" && i == len(conditions)-1, metav1.Time{}
		}
		if bad {
			add("status.conditions["+k.Type+"]", cmp.Or(k.Message, k.Reason, k.Type), k.LastTransitionTime.Time)
		}
	}
	return faults
}
