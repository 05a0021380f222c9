package scenario

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/upgradebot/upgradebot/triage"
)

// A Snapshot is a cluster in memory, as a triage.Source. It stands in for an API server where only reads matter.
type Snapshot struct {
	// Objects are as a server would return them, managedFields included.
	Objects []*unstructured.Unstructured
	Printed []Log
	// Forbidden holds the kinds that cannot be read.
	Forbidden []triage.Resource
}

var errForbidden = errors.New("forbidden")

// Source returns the cluster as it is now. Later changes to the Cluster do not show in it.
func (c *Cluster) Source() *Snapshot {
	s := &Snapshot{Printed: slices.Clone(c.Logs), Forbidden: slices.Clone(c.unread)}
	for _, o := range c.Objects() {
		u := o.fields()
		var entries []metav1.ManagedFieldsEntry
		for _, owned := range o.Owned {
			entries = append(entries, owned.entry())
		}
		u.SetManagedFields(entries)
		s.Objects = append(s.Objects, u)
	}
	return s
}

func (o Ownership) entry() metav1.ManagedFieldsEntry {
	set := json.RawMessage("{}")
	for _, name := range slices.Backward(o.Path) {
		if !strings.HasPrefix(name, "k:") {
			name = "f:" + name
		}
		set = must(json.Marshal(map[string]json.RawMessage{name: set}))
	}
	return metav1.ManagedFieldsEntry{
		Manager: o.Manager, Operation: metav1.ManagedFieldsOperationUpdate, Time: &metav1.Time{Time: o.At},
		FieldsType: "FieldsV1", FieldsV1: metav1.NewFieldsV1(string(set)),
	}
}

// Read implements triage.Source.
func (s *Snapshot) Read(_ context.Context, q triage.Query) ([]json.RawMessage, error) {
	if slices.Contains(s.Forbidden, q.Resource) {
		return nil, errForbidden
	}
	byLabel, err := labels.Parse(q.Labels)
	if err != nil {
		return nil, err
	}
	byField, err := fields.ParseSelector(q.Fields)
	if err != nil {
		return nil, err
	}
	var found []json.RawMessage
	for _, u := range s.Objects {
		if u.GetKind() == q.Resource.Kind && u.GroupVersionKind().Group == q.Resource.Group &&
			(q.Namespace == "" || u.GetNamespace() == q.Namespace) && (q.Name == "" || u.GetName() == q.Name) &&
			byLabel.Matches(labels.Set(u.GetLabels())) && byField.Matches(selectable(u, byField)) {
			found = append(found, must(json.Marshal(u.Object)))
		}
	}
	if q.Name != "" && len(found) == 0 {
		return nil, triage.ErrAbsent
	}
	return found, nil
}

func selectable(u *unstructured.Unstructured, selector fields.Selector) fields.Set {
	set := fields.Set{}
	for _, requirement := range selector.Requirements() {
		set[requirement.Field], _, _ = unstructured.NestedString(u.Object, strings.Split(requirement.Field, ".")...)
	}
	return set
}

// Logs implements triage.Source.
func (s *Snapshot) Logs(_ context.Context, q triage.LogQuery) (string, error) {
	if slices.Contains(s.Forbidden, triage.Logs) {
		return "", errForbidden
	}
	for _, log := range s.Printed {
		if log.Namespace == q.Namespace && log.Pod == q.Pod && log.Container == q.Container {
			return log.Text, nil
		}
	}
	return "", triage.ErrAbsent
}
