package triage

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// fetch returns the objects that match, ordered by namespace and name.
func fetch[T any](ctx context.Context, source Source, q Query) (objects []*T, err error) {
	err = errors.ErrUnsupported
	if own, ok := source.(interface {
		ReadInto(context.Context, Query, any) error
	}); ok {
		err = own.ReadInto(ctx, q, &objects)
	}
	if errors.Is(err, errors.ErrUnsupported) {
		raws, readErr := source.Read(ctx, q)
		objects, err = decode[T](source, raws)
		err = cmp.Or(readErr, err)
	}
	if _, named := any(new(T)).(metav1.Object); named {
		slices.SortStableFunc(objects, func(a, b *T) int {
			x, y := any(a).(metav1.Object), any(b).(metav1.Object)
			if order := strings.Compare(x.GetNamespace(), y.GetNamespace()); order != 0 {
				return order
			}
			return strings.Compare(x.GetName(), y.GetName())
		})
	}
	return objects, err
}

// decode keeps the objects that it can read, so that one odd object does not hide the rest.
func decode[T any](source Source, raws []json.RawMessage) (objects []*T, err error) {
	const perGoroutine = 64 // playbooks wait for a long list, so it uses all cores
	decoded, causes := make([]T, len(raws)), make([]error, len(raws))
	unmarshal := unmarshalFor(source)
	var wg sync.WaitGroup
	for start := 0; start < len(raws); start += perGoroutine {
		wg.Go(func() {
			for i := start; i < min(start+perGoroutine, len(raws)); i++ {
				causes[i] = unmarshal(raws[i], &decoded[i])
			}
		})
	}
	wg.Wait()
	for i, cause := range causes {
		if cause != nil {
			err = fmt.Errorf("an object is malformed: %w", cause)
			continue
		}
		objects = append(objects, &decoded[i])
	}
	return objects, err
}

// unmarshalFor returns the source's own way to decode an object, if it has one.
func unmarshalFor(source Source) func(data []byte, object any) error {
	if own, ok := source.(interface{ Unmarshal([]byte, any) error }); ok {
		return own.Unmarshal
	}
	return unmarshal
}

// unmarshal spares a type that reads itself the two passes that package json would make first.
func unmarshal(data []byte, object any) error {
	if reader, ok := object.(json.Unmarshaler); ok {
		return reader.UnmarshalJSON(data)
	}
	return json.Unmarshal(data, object)
}
