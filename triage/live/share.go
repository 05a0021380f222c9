package live

import (
	"crypto/sha256"
	"encoding/json"
	"unique"

	configv1 "github.com/openshift/api/config/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/lru"
)

// commonParts has room for the parts of about fifty releases.
var commonParts = lru.New(8192)

// shareCommonParts lets a fleet hold one copy of what is the same on all clusters of a release, which is most of
// the memory that an object takes.
func shareCommonParts(o metav1.Object) {
	o.SetAnnotations(share(o.GetAnnotations()))
	for i := range o.GetManagedFields() {
		entry := &o.GetManagedFields()[i]
		entry.FieldsV1 = share(entry.FieldsV1)
		intern(&entry.Manager, (*string)(&entry.Operation), &entry.APIVersion, &entry.FieldsType, &entry.Subresource)
	}
	for i := range o.GetOwnerReferences() {
		owner := &o.GetOwnerReferences()[i]
		intern(&owner.APIVersion, &owner.Kind, &owner.Name, (*string)(&owner.UID))
	}
	switch o := o.(type) {
	case *configv1.ClusterOperator:
		o.Status.RelatedObjects = share(o.Status.RelatedObjects)
		o.Status.Versions = share(o.Status.Versions)
		intern(&o.APIVersion, &o.Kind, &o.Name)
		for i := range o.Status.Conditions {
			condition := &o.Status.Conditions[i]
			intern((*string)(&condition.Type), (*string)(&condition.Status), &condition.Reason, &condition.Message)
		}
	case *configv1.ClusterVersion:
		o.Status.AvailableUpdates = share(o.Status.AvailableUpdates)
	}
}

// intern shares short strings, which are most of the objects that the garbage collector must visit.
func intern(texts ...*string) {
	for _, text := range texts {
		*text = unique.Make(*text).Value()
	}
}

func share[T any](part T) T {
	encoded, err := json.Marshal(part)
	if err != nil {
		return part
	}
	key := sha256.Sum256(encoded)
	held, _ := commonParts.Get(key)
	if same, ok := held.(T); ok {
		return same
	}
	commonParts.Add(key, part)
	return part
}
