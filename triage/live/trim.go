package live

import (
	"bytes"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/upgradebot/upgradebot/triage"
)

// Field numbers in Kubernetes' protobuf messages.
const (
	envelopeObject    = 2  // runtime.Unknown.raw
	listItems         = 2  // PartialObjectMetadataList.items
	itemMetadata      = 1  // PartialObjectMetadata.metadata
	metaAnnotations   = 12 // ObjectMeta.annotations
	metaManagedFields = 17 // ObjectMeta.managedFields
)

// asProtobufMetadataList is how the metadata client's lists begin their Accept.
const asProtobufMetadataList = "application/vnd.kubernetes.protobuf;as=PartialObjectMetadataList"

// trimMetadataList cuts managedFields, and the annotations that no summary holds, out of a reply before the metadata
// client sees it. They are most of the bytes: in BenchmarkFleet the bot takes 1.17 times the CPU without this.
func trimMetadataList(reply *bytes.Buffer) error {
	const magic = "k8s\x00"
	envelope, isProtobuf := bytes.CutPrefix(reply.Bytes(), []byte(magic))
	if !isProtobuf {
		return nil
	}
	kept, intact := trim(envelope, envelopeObject, listItems, itemMetadata)
	if !intact {
		return errNotKubernetes
	}
	reply.Truncate(len(magic) + len(kept))
	return nil
}

// trim works in place, on each ObjectMeta that a path of fields leads to.
func trim(message []byte, path ...protowire.Number) (kept []byte, intact bool) {
	kept = message[:0]
	for len(message) > 0 {
		number, kind, length := protowire.ConsumeField(message)
		if length < 0 {
			return nil, false
		}
		field := message[:length]
		message = message[length:]
		switch {
		case len(path) > 0 && number == path[0]:
			inner, intact := trim(valueOf(field), path[1:]...)
			if !intact || kind != protowire.BytesType {
				return nil, false
			}
			kept = protowire.AppendBytes(protowire.AppendTag(kept, number, kind), inner)
		case len(path) == 0 && number == metaManagedFields:
		case len(path) == 0 && number == metaAnnotations && !inSummary(valueOf(valueOf(field))): // an entry starts with its key
		default:
			kept = append(kept, field...)
		}
	}
	return kept, true
}

// valueOf returns the bytes of a message's first field.
func valueOf(message []byte) []byte {
	_, _, tag := protowire.ConsumeTag(message)
	value, _ := protowire.ConsumeBytes(message[max(tag, 0):])
	return value
}

func inSummary(annotation []byte) bool {
	return bytes.HasPrefix(annotation, []byte(triage.MachineConfigAnnotation)) || bytes.HasPrefix(annotation, []byte(triage.SRIOVAnnotation))
}
