package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/pager"

	"github.com/upgradebot/upgradebot/triage"
)

// What a request accepts.
const (
	asAnything     = "*/*"
	asJSON         = "application/json"
	asMetadata     = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1," + asJSON
	asMetadataList = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1," + asJSON
	asTable        = "application/json;as=Table;g=meta.k8s.io;v=v1"
)

// longestList ends a list that a broken server or proxy would continue for ever.
const longestList = 100 // pages

// allPages returns the pages that it got together with the error of one that it did not.
func allPages[T any](ctx context.Context, s *Source, q triage.Query, read func(metav1.ListOptions) ([]T, metav1.ListMeta, error)) (all []T, err error) {
	pages := 0
	list := pager.New(pager.SimplePageFunc(func(options metav1.ListOptions) (runtime.Object, error) {
		if pages++; pages > longestList {
			return nil, fmt.Errorf("the list is longer than %d pages", longestList)
		}
		items, next, err := read(options)
		all = append(all, items...)
		return &metav1.List{ListMeta: next}, err
	}))
	if list.FullListIfExpired = false; fromWatchCache(q) {
		list.PageSize = 0
	}
	if _, _, err = list.List(ctx, listOptions(q)); errors.Is(err, context.DeadlineExceeded) {
		err = s.explain(err) // the pager looks at the deadline too
	}
	return all, err
}

// list keeps the objects as the server wrote them, since a typed client drops explicit zeros and unknown fields.
func (s *Source) list(ctx context.Context, path string, q triage.Query) ([]json.RawMessage, error) {
	accept := asJSON
	if q.Summary {
		accept = asMetadataList
	}
	return allPages(ctx, s, q, func(options metav1.ListOptions) ([]json.RawMessage, metav1.ListMeta, error) {
		request := s.listRequest(path, accept, options)
		if q.Resource == triage.Operators.Resource {
			request = compressed(request)
		}
		var page struct {
			Kind     string
			Metadata metav1.ListMeta
			Items    []json.RawMessage
		}
		body, err := s.get(ctx, request)
		if err == nil && (json.Unmarshal(body, &page) != nil || !strings.HasSuffix(page.Kind, "List")) {
			return nil, metav1.ListMeta{}, errNotKubernetes
		}
		return page.Items, page.Metadata, err
	})
}

// listProtobuf lists a core kind across all namespaces. As JSON, nodes are the dearest part of a small cluster's deep
// pass, and pods most of what a drain rehearsal costs.
func listProtobuf[L, T any, P interface {
	*L
	runtime.Object
}](ctx context.Context, s *Source, q triage.Query, contents func(P) ([]T, metav1.ListMeta)) ([]*T, error) {
	return allPages(ctx, s, q, func(options metav1.ListOptions) (objects []*T, _ metav1.ListMeta, err error) {
		page := P(new(L))
		body, err := s.get(ctx, s.listRequest("/api/v1/"+q.Resource.Plural, runtime.ContentTypeProtobuf, options))
		if err == nil && runtime.DecodeInto(scheme.Codecs.UniversalDeserializer(), body, page) != nil {
			return nil, metav1.ListMeta{}, errNotKubernetes
		}
		items, next := contents(page)
		for i := range items {
			objects = append(objects, &items[i])
		}
		return objects, next, err
	})
}

// readMetadata reads objects of a kind that has no namespace, as protobuf. See [trimMetadataList] for what a list lacks.
func (s *Source) readMetadata(ctx context.Context, q triage.Query) ([]metav1.PartialObjectMetadata, error) {
	client := s.metadata.Resource(schema.GroupVersionResource{Group: q.Resource.Group, Version: q.Resource.Version, Resource: q.Resource.Plural})
	if q.Name != "" {
		object, err := call(ctx, s, func(ctx context.Context) (*metav1.PartialObjectMetadata, error) {
			return client.Get(ctx, q.Name, metav1.GetOptions{})
		})
		if err != nil {
			return nil, err
		}
		return []metav1.PartialObjectMetadata{*object}, nil
	}
	return allPages(ctx, s, q, func(options metav1.ListOptions) ([]metav1.PartialObjectMetadata, metav1.ListMeta, error) {
		page, err := call(ctx, s, func(ctx context.Context) (*metav1.PartialObjectMetadataList, error) { return client.List(ctx, options) })
		if err != nil {
			return nil, metav1.ListMeta{}, err
		}
		return page.Items, page.ListMeta, nil
	})
}

func (s *Source) listRequest(path, accept string, options metav1.ListOptions) *rest.Request {
	return s.request(path, accept).SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
}

func listOptions(q triage.Query) metav1.ListOptions {
	options := metav1.ListOptions{LabelSelector: q.Labels, FieldSelector: q.Fields}
	if fromWatchCache(q) {
		options.ResourceVersion = "0"
	}
	return options
}

// fromWatchCache picks the lists that the API server should answer from its watch cache, as it does for any informer:
// those that are dear to read from etcd, which for one node's pods means decoding every pod. The cache trails by
// moments. A server that has lost etcd fails the read of the ClusterVersion, so its stale cache gives no verdict.
func fromWatchCache(q triage.Query) bool {
	switch q.Resource {
	case triage.Operators.Resource:
		return true
	case triage.Nodes.Resource:
		return q.Summary
	case triage.Pods.Resource:
		return q.Namespace == "" && strings.HasPrefix(q.Fields, "spec.nodeName=")
	}
	return false
}

// compressed is for a list that tends to fall just short of the 128 KiB from which the server uses gzip.
// Indented, it passes that size, and then arrives in a tenth of the bytes.
func compressed(request *rest.Request) *rest.Request { return request.Param("pretty", "true") }
