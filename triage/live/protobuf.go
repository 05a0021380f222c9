package live

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"io"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/triage"
)

// Field numbers in Kubernetes' protobuf messages.
const (
	envelopeObject    = 2  // runtime.Unknown.raw
	listItems         = 2  // PartialObjectMetadataList.items
	itemMetadata      = 1  // PartialObjectMetadata.metadata
	metaAnnotations   = 12 // ObjectMeta.annotations
	metaManagedFields = 17 // ObjectMeta.managedFields
	mapKey            = 1
)

// largestObject is more than etcd stores.
const largestObject = 8 << 20

type nodeMetadata struct {
	name string
	json json.RawMessage
}

// decodeNodeMetadata reads a PartialObjectMetadataList one node at a time, while the server still sends the rest.
func decodeNodeMetadata(body io.Reader) (nodes []nodeMetadata, err error) {
	list, err := openEnvelope(bufio.NewReader(body))
	if err != nil {
		return nil, err
	}
	fields := bufio.NewReaderSize(list, 32<<10)
	var value []byte
	for list.N > 0 || fields.Buffered() > 0 {
		number, length, err := nextField(fields)
		if err != nil || length > largestObject {
			return nil, cmp.Or(err, errNotKubernetes)
		}
		value = slices.Grow(value[:0], int(length))[:length]
		if _, err := io.ReadFull(fields, value); err != nil {
			return nil, err
		}
		if number == listItems {
			node, err := decodeNode(field(value, itemMetadata))
			if err != nil {
				return nil, err
			}
			nodes = append(nodes, node)
		}
	}
	_, err = io.Copy(io.Discard, body) // gzip checks its sum at the end
	return nodes, err
}

// openEnvelope returns the object inside the wrapping that Kubernetes gives every protobuf reply.
func openEnvelope(body *bufio.Reader) (*io.LimitedReader, error) {
	const prefix = "k8s\x00"
	if start, err := body.Peek(len(prefix)); string(start) != prefix {
		return nil, cmp.Or(err, errNotKubernetes)
	}
	for skip := int64(len(prefix)); ; {
		if _, err := io.CopyN(io.Discard, body, skip); err != nil {
			return nil, err
		}
		number, length, err := nextField(body)
		if err != nil || number == envelopeObject {
			return &io.LimitedReader{R: body, N: length}, err
		}
		skip = length
	}
}

// nextField reads up to the value of a field that holds bytes, as all in the envelope and the list do.
func nextField(message io.ByteReader) (protowire.Number, int64, error) {
	tag, err := binary.ReadUvarint(message)
	if err != nil {
		return 0, 0, err
	}
	length, err := binary.ReadUvarint(message)
	number, kind := protowire.DecodeTag(tag)
	if err != nil || kind != protowire.BytesType || length > largestReply {
		return 0, 0, cmp.Or(err, errNotKubernetes)
	}
	return number, int64(length), nil
}

// decodeNode steps over managedFields and the annotations of network and storage plugins before it decodes.
// They are three quarters of the metadata, and a summary does not hold them.
func decodeNode(metadata []byte) (nodeMetadata, error) {
	kept := metadata[:0]
	intact := eachField(metadata, func(number protowire.Number, value, encoded []byte) {
		foreign := number == metaAnnotations && !bytes.HasPrefix(field(value, mapKey), []byte(triage.MachineConfigAnnotation)) &&
			!bytes.HasPrefix(field(value, mapKey), []byte(triage.SRIOVAnnotation))
		if number != metaManagedFields && !foreign {
			kept = append(kept, encoded...)
		}
	})
	var node metav1.ObjectMeta
	if !intact || node.Unmarshal(kept) != nil || node.Name == "" {
		return nodeMetadata{}, errNotKubernetes
	}
	encoded, err := json.Marshal(&node)
	return nodeMetadata{node.Name, encoded}, err
}

// eachField visits a message's fields, with the value of those that hold bytes, and reports whether it was well formed.
func eachField(message []byte, visit func(number protowire.Number, value, encoded []byte)) bool {
	for len(message) > 0 {
		number, kind, length := protowire.ConsumeField(message)
		if length < 0 {
			return false
		}
		var value []byte
		if kind == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(message[protowire.SizeTag(number):])
		}
		visit(number, value, message[:length])
		message = message[length:]
	}
	return true
}

// field returns the bytes of one field, or nil.
func field(message []byte, wanted protowire.Number) (found []byte) {
	eachField(message, func(number protowire.Number, value, _ []byte) {
		if number == wanted {
			found = value
		}
	})
	return found
}
