package live

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/triage"
)

const (
	// cacheLife is the longest that an API which a cluster has gained goes unnoticed. It spans several deep passes.
	cacheLife = 6 * time.Hour
	// mostGets is how many changed objects are cheaper to read by name than with their whole list.
	mostGets = 3
)

// A Cache is a [Source] that decodes the core itself. Of the ClusterVersion, the operators and the pools it asks
// first for the metadata, and reads only those that have changed. It also remembers which APIs the cluster lacks,
// until the ClusterVersion changes. It keeps no other object.
type Cache struct {
	*Source
	held atomic.Pointer[memory]
}

type memory struct {
	began   time.Time
	decoded sync.Map // for each triage.Query, a map from revision to object
	absent  sync.Map // a set of triage.Query
}

// NewCache returns an empty Cache over a source.
func NewCache(source *Source) *Cache { return &Cache{Source: source} }

// Forget empties the cache.
func (c *Cache) Forget() { c.held.Store(nil) }

func (c *Cache) memory() *memory {
	held := c.held.Load()
	if held != nil && time.Since(held.began) < cacheLife {
		return held
	}
	c.held.CompareAndSwap(held, &memory{began: time.Now()})
	return c.memory()
}

// ReadInto is what [triage.Diagnose] calls in place of Read, for the types that it supports.
func (c *Cache) ReadInto(ctx context.Context, q triage.Query, objects any) (err error) {
	switch objects := objects.(type) {
	case *[]*configv1.ClusterVersion:
		*objects, err = readChanged[configv1.ClusterVersion](ctx, c, q)
	case *[]*configv1.ClusterOperator:
		*objects, err = readChanged[configv1.ClusterOperator](ctx, c, q)
	case *[]*mcfgv1.MachineConfigPool:
		*objects, err = readChanged[mcfgv1.MachineConfigPool](ctx, c, q)
	case *[]*triage.Node:
		*objects, err = listNodes(ctx, c.Source, q, decodedNode)
	case *[]*corev1.Node:
		if q.Name != "" {
			return errors.ErrUnsupported
		}
		*objects, err = listProtobuf(ctx, c.Source, q, func(l *corev1.NodeList) ([]corev1.Node, metav1.ListMeta) { return l.Items, l.ListMeta })
	case *[]*corev1.Pod:
		if q.Namespace != "" {
			return errors.ErrUnsupported
		}
		*objects, err = listProtobuf(ctx, c.Source, q, func(l *corev1.PodList) ([]corev1.Pod, metav1.ListMeta) { return l.Items, l.ListMeta })
	default:
		return errors.ErrUnsupported
	}
	return err
}

// Read implements [triage.Source].
func (c *Cache) Read(ctx context.Context, q triage.Query) ([]json.RawMessage, error) {
	absent := &c.memory().absent
	if _, known := absent.Load(q); known {
		return nil, errNoAPI
	}
	objects, err := c.Source.Read(ctx, q)
	// Only the search for a layer is remembered. What a symptom leads to is asked for each time.
	if errors.Is(err, errNoAPI) && q.Name == "" && q.Namespace == "" && !slices.Contains(triage.Resources(), q.Resource) {
		absent.Store(q, true)
	}
	return objects, err
}

// A revision names one state of one object.
type revision struct{ uid, resourceVersion string }

func revisionOf(o metav1.Object) revision {
	return revision{string(o.GetUID()), o.GetResourceVersion()}
}

type object[T any] interface {
	*T
	metav1.Object
}

func readChanged[T any, P object[T]](ctx context.Context, c *Cache, q triage.Query) (objects []P, err error) {
	held := c.memory()
	last, _ := held.decoded.Load(q)
	known, _ := last.(map[revision]P)
	updated := false
	if len(known) > 0 {
		current, err := c.readMetadata(ctx, q)
		if err != nil {
			return nil, err
		}
		objects, updated = update(ctx, c.Source, q, known, current)
	}
	if !updated {
		objects, err = readDecoded[T, P](ctx, c.Source, q)
	}
	next := make(map[revision]P, len(objects))
	for _, o := range objects {
		if next[revisionOf(o)] = o; q.Resource == triage.ClusterVersions.Resource && known != nil && known[revisionOf(o)] == nil {
			held.absent.Clear() // an update brings new APIs
		}
	}
	held.decoded.Store(q, next)
	return objects, err
}

// update returns the current objects, or false if the whole list must be read.
func update[T any, P object[T]](ctx context.Context, s *Source, q triage.Query, known map[revision]P, current []metav1.PartialObjectMetadata) ([]P, bool) {
	objects := make([]P, len(current))
	var changed []int
	for i := range current {
		if objects[i] = known[revisionOf(&current[i])]; objects[i] == nil || current[i].ResourceVersion == "" {
			changed = append(changed, i)
		}
	}
	if len(changed) > mostGets || len(changed) == len(current) {
		return nil, false
	}
	var gets errgroup.Group
	for _, i := range changed {
		gets.Go(func() error {
			found, err := readDecoded[T, P](ctx, s, triage.Query{Resource: q.Resource, Name: current[i].Name})
			if err == nil {
				objects[i] = found[0]
			}
			return err
		})
	}
	return objects, gets.Wait() == nil
}

// readDecoded keeps the objects that it can read, so that one odd object does not hide the rest.
func readDecoded[T any, P object[T]](ctx context.Context, s *Source, q triage.Query) (objects []P, err error) {
	raws, err := s.Read(ctx, q)
	for _, raw := range raws {
		o := P(new(T))
		if cause := json.Unmarshal(raw, o); cause != nil {
			err = cmp.Or(err, fmt.Errorf("an object is malformed: %w", cause))
			continue
		}
		shareCommonParts(o)
		objects = append(objects, o)
	}
	return objects, err
}
