package triage

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
)

// State is how a read went.
type State int

// The states of a read.
const (
	Found  State = iota
	Absent       // the object or its API is known not to exist
	Unread       // denied, timed out or not in the capture: the engine lists it as a blind spot
)

// A Filter narrows a list. The zero Filter matches everything.
type Filter struct {
	Namespace string
	Labels    string
	Fields    string
}

// Get returns one object, or nil unless the state is Found.
func (k Kind[T]) Get(c *Cluster, namespace, name string) (*T, State) {
	c.aboutToRead(k.Resource)
	if name == "" || k.Namespaced && namespace == "" {
		return nil, Unread
	}
	objects, state := read[T](c.reader, Query{Resource: k.Resource, Namespace: namespace, Name: name, Summary: k.summary})
	if len(objects) > 0 {
		return objects[0], Found
	}
	if state == Found {
		state = Absent
	}
	return nil, state
}

// List returns the matching objects, ordered by namespace and name. An Unread list may still hold some.
func (k Kind[T]) List(c *Cluster, f Filter) ([]*T, State) {
	c.aboutToRead(k.Resource)
	return read[T](c.reader, k.query(f))
}

// Probe is List for a kind that many clusters lack, where a failed read is no blind spot: a server refuses an API
// that it does not have like any other. A later List with the same filter makes it one, with no second request.
func (k Kind[T]) Probe(c *Cluster, f Filter) ([]*T, State) {
	c.mustDeclare(k.Resource)
	answer, state := ask[T](c.reader, k.query(f))
	return answer.objects, state
}

// EarlyProbe returns the read that [Kind.Probe] makes.
func (k Kind[T]) EarlyProbe(f Filter) EarlyRead {
	return EarlyRead{func(r *reader) { ask[T](r, k.query(f)) }}
}

func (k Kind[T]) query(f Filter) Query {
	return Query{Resource: k.Resource, Namespace: f.Namespace, Labels: f.Labels, Fields: f.Fields, Summary: k.summary}
}

// aboutToRead notes the kinds that a symptom prompts a read of, as against those that only a deep pass reads.
func (c *Cluster) aboutToRead(r Resource) {
	c.mustDeclare(r)
	if !c.deep {
		c.reader.prompted.Store(r.Kind, true)
	}
}

// An EarlyRead is a read whose answer is only remembered. See [Playbook.Ahead].
type EarlyRead struct{ read func(*reader) }

// Early returns the read of one object, or with no name of the whole list.
func (k Kind[T]) Early(namespace, name string) EarlyRead {
	return EarlyRead{func(r *reader) {
		read[T](r, Query{Resource: k.Resource, Namespace: namespace, Name: name, Summary: k.summary})
	}}
}

// Logs returns the last lines of a container's log.
func (c *Cluster) Logs(q LogQuery) ([]string, State) {
	c.mustDeclare(Logs)
	r := c.reader
	return remember(r, q, func() ([]string, State) {
		text, err := r.source.Logs(r.ctx, q)
		if errors.Is(err, ErrAbsent) {
			return nil, Absent
		}
		if err != nil {
			r.miss(BlindSpot{What: fmt.Sprintf("logs of %s/%s in %s", q.Pod, q.Container, q.Namespace), Why: err.Error(), Kind: LogKind, Command: q.Command()})
			return nil, Unread
		}
		return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' }), Found
	})
}

// readsAtOnce bounds the load on an API server that may already be in trouble.
const readsAtOnce = 16

// A reader asks its source each question once, and keeps what it could not learn.
type reader struct {
	ctx    context.Context
	source Source
	slots  chan struct{}

	answers  sync.Map
	prompted sync.Map
	mu       sync.Mutex
	failed   []failedRead
	missed   []BlindSpot
}

func (r *reader) miss(spot BlindSpot) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.missed = append(r.missed, spot)
}

func (r *reader) fail(q Query, why error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failed = append(r.failed, failedRead{q, why})
}

func remember[V any](r *reader, key any, fetch func() (V, State)) (V, State) {
	answer, _ := r.answers.LoadOrStore(key, sync.OnceValues(func() (V, State) {
		r.slots <- struct{}{}
		defer func() { <-r.slots }()
		return fetch()
	}))
	return answer.(func() (V, State))()
}

func read[T any](r *reader, q Query) ([]*T, State) {
	answer, state := ask[T](r, q)
	if state == Unread {
		answer.listAsUnread()
	}
	return answer.objects, state
}

type reply[T any] struct {
	objects      []*T
	listAsUnread func()
}

func ask[T any](r *reader, q Query) (reply[T], State) {
	type key struct {
		Query
		reflect.Type
	}
	return remember(r, key{q, reflect.TypeFor[T]()}, func() (reply[T], State) {
		objects, err := fetch[T](r.ctx, r.source, q)
		if errors.Is(err, ErrAbsent) {
			return reply[T]{}, Absent
		}
		if err == nil {
			return reply[T]{objects: objects}, Found
		}
		return reply[T]{objects, sync.OnceFunc(func() { r.fail(q, err) })}, Unread
	})
}
