package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

// Apply builds a scenario on an empty server by the writes that the real clients would make, so the server itself
// validates each object and keeps its managedFields. Last, it backdates the timestamps that the server set.
func (s *Server) Apply(ctx context.Context, cluster *scenario.Cluster) error {
	pending := slices.Clone(cluster.Objects())
	if err := errors.Join(s.installMissingCRDs(ctx, pending), s.createNamespaces(ctx, pending)); err != nil {
		return err
	}
	uids := map[types.UID]types.UID{} // the scenario's to the server's
	made := map[types.UID]*scenario.Object{}
	for len(pending) > 0 {
		var wave []*scenario.Object
		if wave, pending = nextWave(pending); len(wave) == 0 {
			return fmt.Errorf("%s is among objects that own each other", ref(pending[0]))
		}
		created, err := s.createAll(ctx, wave, uids)
		if err != nil {
			return err
		}
		for i, o := range wave {
			uids[o.Value.GetUID()], made[created[i]] = created[i], o
		}
	}
	for _, log := range cluster.Logs {
		s.SetLog(log.Namespace, log.Pod, log.Container, false, log.Text)
		s.SetLog(log.Namespace, log.Pod, log.Container, true, log.Text)
	}
	if err := s.backdate(ctx, made); err != nil {
		return err
	}
	return s.AwaitCaches(ctx)
}

// AwaitCaches waits until the server's watch cache shows every write so far to nodes, operators and pods. A
// diagnosis lists those from the cache, so a test that changes one and diagnoses at once calls this in between.
func (s *Server) AwaitCaches(ctx context.Context) error {
	versions := func(path, resourceVersion string) (string, error) {
		var list struct {
			Items []struct {
				Metadata struct{ ResourceVersion string }
			}
		}
		request := s.raw.Get().AbsPath(path).Param("resourceVersion", resourceVersion)
		err := send(ctx, request.SetHeader("Accept", "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"), nil, &list)
		return fmt.Sprint(list.Items), err
	}
	return eventually(ctx, func() error {
		for _, path := range []string{"/api/v1/nodes", "/api/v1/pods", "/apis/config.openshift.io/v1/clusteroperators"} {
			cached, cacheErr := versions(path, "0")
			stored, storeErr := versions(path, "")
			if err := errors.Join(cacheErr, storeErr); err != nil || cached != stored {
				return cmp.Or(err, fmt.Errorf("the cache of %s is behind", path))
			}
		}
		return nil
	})
}

func ref(o *scenario.Object) triage.Ref {
	return o.Resource.Ref(o.Value.GetNamespace(), o.Value.GetName())
}

func (s *Server) createNamespaces(ctx context.Context, objects []*scenario.Object) error {
	done := namespacesAmong(objects)
	done[""] = true
	for _, o := range objects {
		if name := o.Value.GetNamespace(); !done[name] {
			done[name] = true
			err := send(ctx, s.raw.Post().AbsPath("/api/v1/namespaces"), corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, nil)
			if err != nil && !apierrors.IsAlreadyExists(err) {
				return fmt.Errorf("create namespace %s: %w", name, err)
			}
		}
	}
	return nil
}

// namespacesAmong names the Namespaces that a scenario describes itself.
func namespacesAmong(objects []*scenario.Object) map[string]bool {
	names := map[string]bool{}
	for _, o := range objects {
		if o.Resource.Kind == "Namespace" {
			names[o.Value.GetName()] = true
		}
	}
	return names
}

// nextWave splits off the objects that can be created now. A namespace comes first, and an owner, for its UID.
// A budget follows the pods that it counts, and a webhook or a quota whatever it would refuse.
func nextWave(pending []*scenario.Object) (wave, rest []*scenario.Object) {
	last := func(o *scenario.Object) bool {
		return o.Resource == triage.Budgets.Resource || o.Resource.Kind == "ResourceQuota" || strings.HasSuffix(o.Resource.Kind, "WebhookConfiguration")
	}
	unmade := map[types.UID]bool{}
	unmadeNamespaces := namespacesAmong(pending)
	onlyLast := true
	for _, o := range pending {
		unmade[o.Value.GetUID()], onlyLast = true, onlyLast && last(o)
	}
	for _, o := range pending {
		orphan := slices.ContainsFunc(o.Value.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return unmade[owner.UID] })
		if orphan || unmadeNamespaces[o.Value.GetNamespace()] || last(o) && !onlyLast {
			rest = append(rest, o)
		} else {
			wave = append(wave, o)
		}
	}
	return wave, rest
}

func (s *Server) createAll(ctx context.Context, wave []*scenario.Object, uids map[types.UID]types.UID) ([]types.UID, error) {
	created := make([]types.UID, len(wave))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i, o := range wave {
		group.Go(func() error {
			w, err := newWriter(s, o, uids)
			if err == nil {
				err = w.write(ctx)
			}
			if err != nil {
				return fmt.Errorf("write %s: %w", ref(o), err)
			}
			created[i] = w.live.GetUID()
			return nil
		})
	}
	return created, group.Wait()
}

func newWriter(s *Server, o *scenario.Object, uids map[types.UID]types.UID) (*writer, error) {
	w := &writer{server: s, Object: o, wanted: &unstructured.Unstructured{}, live: &unstructured.Unstructured{}}
	if err := json.Unmarshal(o.JSON(), w.wanted); err != nil {
		return nil, err
	}
	owners := w.wanted.GetOwnerReferences()
	for i, owner := range owners {
		if uid, known := uids[owner.UID]; known {
			owners[i].UID = uid
		}
	}
	w.wanted.SetOwnerReferences(owners)

	w.collection = path.Join("/apis", o.Resource.Group, o.Resource.Version)
	if o.Resource.Group == "" {
		w.collection = "/api/v1"
	}
	if o.Resource.Namespaced {
		w.collection += "/namespaces/" + o.Value.GetNamespace()
	}
	w.collection += "/" + o.Resource.Plural
	return w, nil
}
