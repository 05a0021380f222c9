package live

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/internal/stack"
	"github.com/upgradebot/upgradebot/triage"
)

const (
	nodesPath = "/api/v1/nodes"
	// compressibleNodes is about the fewest whose Table the server compresses. For fewer, indenting only adds bytes.
	compressibleNodes = 250
)

// listNodes joins two small lists, since most of a Node is its images: the metadata as protobuf, and the Status
// column of "oc get nodes". One Table with both in it would be JSON, which costs both ends twice the time.
func listNodes[T any](ctx context.Context, s *Source, q triage.Query, summarize func(metav1.ObjectMeta, string) T) ([]T, error) {
	var statuses map[string]string
	var group errgroup.Group
	group.Go(func() error {
		stack.Reserve()
		request := s.listRequest(nodesPath, asTable, listOptions(q)).Param("includeObject", "None")
		if !s.fewNodes.Load() {
			request = compressed(request)
		}
		body, err := s.get(ctx, request)
		if err == nil {
			statuses, err = decodeStatuses(body)
			s.fewNodes.Store(len(statuses) < compressibleNodes)
		}
		return err
	})
	metadata, err := s.readMetadata(ctx, q)
	if err := cmp.Or(err, group.Wait()); err != nil {
		return nil, err
	}
	nodes := make([]T, 0, len(metadata))
	for _, node := range metadata {
		// A node that is in only one list joined or left between the two.
		if status, inBoth := statuses[node.Name]; inBoth {
			nodes = append(nodes, summarize(node.ObjectMeta, status))
		}
	}
	return nodes, nil
}

// decodeStatuses returns each node's Status cell, such as "NotReady,SchedulingDisabled".
func decodeStatuses(body []byte) (map[string]string, error) {
	type column struct{ Name string }
	var table struct {
		ColumnDefinitions [2]column // the decoder drops the rest
		Rows              []struct{ Cells [2]string }
	}
	if json.Unmarshal(body, &table) != nil || table.ColumnDefinitions != [2]column{{"Name"}, {"Status"}} {
		return nil, errNotKubernetes
	}
	statuses := make(map[string]string, len(table.Rows))
	for _, row := range table.Rows {
		name, status := row.Cells[0], row.Cells[1]
		if name == "" || status == "" {
			return nil, errNotKubernetes
		}
		statuses[name] = status
	}
	return statuses, nil
}

// decodedNode makes a summary of a node's metadata and Status cell.
func decodedNode(meta metav1.ObjectMeta, status string) *triage.Node {
	return &triage.Node{
		ObjectMeta: metav1.ObjectMeta{Name: meta.Name, CreationTimestamp: meta.CreationTimestamp, Labels: meta.Labels, Annotations: meta.Annotations},
		NotReady:   strings.Contains(status, "NotReady"), Cordoned: strings.Contains(status, "SchedulingDisabled"),
	}
}

// encodedNode is the same as JSON. The cell "Unknown" means that the node has no Ready condition.
func encodedNode(meta metav1.ObjectMeta, status string) json.RawMessage {
	metadata, _ := json.Marshal(&meta) // plain data, which always encodes
	node := slices.Concat([]byte(`{"metadata":`), metadata)
	for word := range strings.SplitSeq(status, ",") {
		node = append(node, statusFields[word]...)
	}
	return append(node, '}')
}

var statusFields = map[string]string{
	"Ready":              `,"status":{"conditions":[{"type":"Ready","status":"True"}]}`,
	"NotReady":           `,"status":{"conditions":[{"type":"Ready","status":"False"}]}`,
	"SchedulingDisabled": `,"spec":{"unschedulable":true}`,
}
