package live

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/upgradebot/upgradebot/triage"
)

func encodedList(meta metav1.ObjectMeta) []byte {
	item := metav1.PartialObjectMetadata{ObjectMeta: meta}
	raw, _ := (&metav1.PartialObjectMetadataList{ListMeta: metav1.ListMeta{Continue: "more"}, Items: []metav1.PartialObjectMetadata{item, item}}).Marshal()
	envelope, _ := (&runtime.Unknown{Raw: raw, ContentType: "after the list"}).Marshal()
	return slices.Concat([]byte("k8s\x00"), envelope)
}

func TestTrimmingKeepsTheRestOfAListAndNeverShortensADamagedOne(t *testing.T) {
	meta := metav1.ObjectMeta{Name: "worker-0", ResourceVersion: "7", Finalizers: []string{"a"}, Annotations: map[string]string{
		triage.MachineConfigAnnotation + "state": "Done", triage.SRIOVAnnotation + "state": "Idle",
	}}
	want := encodedList(meta)
	meta.Annotations["example.com/big"], meta.ManagedFields = strings.Repeat("x", 200), []metav1.ManagedFieldsEntry{{Manager: "kubelet"}}
	whole := encodedList(meta)

	for length := len(whole); length > 0; length-- {
		reply := bytes.NewBuffer(slices.Clone(whole[:length]))
		err := trimMetadataList(reply)
		if length == len(whole) && (err != nil || !bytes.Equal(reply.Bytes(), want)) {
			t.Fatalf("got %q and %v, want %q", reply, err, want)
		}
		if nodes := strings.Count(reply.String(), "worker-0"); err == nil && nodes == 1 {
			t.Errorf("cut to %d bytes, it reads as one node", length)
		}
	}
}
