package fixes_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/live"
	"github.com/upgradebot/upgradebot/triage/remedy"
)

// A rig is a scenario on the real server, a fix on offer, and a credential with that fix's role alone.
type rig struct {
	*testing.T
	offerer
	server   *kube.Server
	source   *live.Source
	fix      triage.Fix
	user     string
	config   *rest.Config
	cluster  *remedy.Cluster
	undoing  bool
	recorded func(remedy.Entry)
}

func newRig(t *testing.T, o offerer, cluster *scenario.Cluster) *rig {
	t.Helper()
	r := &rig{T: t, offerer: o, server: kube.Serving(t, cluster), recorded: func(remedy.Entry) {}}
	var err error
	r.source, err = live.New(r.server.Config())
	r.check(err)
	t.Cleanup(r.source.Close)
	_, offered := o.diagnose(t, r.source)
	if len(offered) != 1 || offered[0].Withheld != "" {
		t.Fatalf("got the offer %+v", offered)
	}
	r.fix = offered[0]
	r.grant(o.kind)
	return r
}

func (r *rig) grant(kind *triage.FixKind) {
	config, err := r.server.Identity(r.Context(), kind.ID, kind.Rules...)
	r.check(err)
	r.user, r.config = kube.User(kind.ID), config
	r.cluster, err = remedy.Connect(config)
	r.check(err)
	admin := kubernetes.NewForConfigOrDie(r.server.Config())
	for namespace, rules := range kind.NamespaceRules {
		meta := metav1.ObjectMeta{Name: kind.ID}
		_, err := admin.RbacV1().Roles(namespace).Create(r.Context(), &rbacv1.Role{ObjectMeta: meta, Rules: rules}, metav1.CreateOptions{})
		r.check(err)
		_, err = admin.RbacV1().RoleBindings(namespace).Create(r.Context(), &rbacv1.RoleBinding{
			ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: kind.ID}, Subjects: []rbacv1.Subject{{Kind: "User", Name: r.user}},
		}, metav1.CreateOptions{})
		r.check(err)
		r.check(wait.PollUntilContextTimeout(r.Context(), 20*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
			review, err := admin.AuthorizationV1().SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
				User: r.user, ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: namespace, Verb: "create", Resource: "events"},
			}}, metav1.CreateOptions{})
			return err == nil && review.Status.Allowed, err
		}))
	}
	r.check(r.server.ForgetRequests())
}

func (r *rig) apply(fix triage.Fix) error {
	return r.cluster.Apply(r.Context(), &remedy.Job{
		ID: fix.Fingerprint(), Fix: fix, Approver: "a test", ApprovedAt: time.Now(), Lapse: remedy.Lapse, Keeper: r,
	})
}

func (*rig) Allow(context.Context) error { return nil }

func (r *rig) Confirm(context.Context) error {
	if r.undoing {
		return nil
	}
	r.check(r.server.AwaitCaches(r.Context()))
	d, _ := r.diagnose(r.T, r.source)
	return remedy.Confirm(d, "test/finding", &r.fix, false)
}

func (r *rig) Record(_ context.Context, e remedy.Entry) error {
	r.recorded(e)
	return nil
}

func (r *rig) target() triage.Target { return r.fix.Steps[0].Target }

func (r *rig) client(target triage.Target) dynamic.ResourceInterface {
	resource := schema.GroupVersionResource{Group: target.Resource.Group, Version: target.Resource.Version, Resource: target.Resource.Plural}
	return r.server.Client().Resource(resource).Namespace(target.Namespace)
}

func (r *rig) patch(target triage.Target, subresource, patch string) {
	r.Helper()
	_, err := r.client(target).Patch(r.Context(), target.Name, types.MergePatchType, []byte(patch), metav1.PatchOptions{}, strings.Fields(subresource)...)
	r.check(err)
}

func (r *rig) edit(patch string) { r.patch(r.target(), "", patch) }

func (r *rig) remove() {
	r.check(r.client(r.target()).Delete(r.Context(), r.target().Name, *metav1.NewDeleteOptions(0)))
}

func (r *rig) retakeLock() {
	_, err := kubernetes.NewForConfigOrDie(r.server.Config()).CoreV1().ConfigMaps(market).
		Create(r.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: theLock}}, metav1.CreateOptions{})
	r.check(err)
}

func (r *rig) wantWrites(want ...string) {
	r.Helper()
	writes, err := r.server.Writes(r.user)
	r.check(err)
	var got []string
	for _, w := range writes {
		got = append(got, fmt.Sprintf("%s %s/%s", w.Verb, w.Resource, w.Subresource))
	}
	if !slices.Equal(got, want) {
		r.Errorf("got the writes %q, want %q", got, want)
	}
}

func (r *rig) wantOutcome(fix *triage.Fix, elapsed time.Duration, want remedy.Result) {
	r.Helper()
	if got, err := r.cluster.Observe(r.Context(), fix, elapsed); err != nil || got.Result != want {
		r.Errorf("after %s: got %+v, %v; want %s", elapsed, got, err, want)
	}
}

func (r *rig) wantRefusal(err error, reason string) {
	r.Helper()
	var refusal *remedy.Refusal
	if !errors.As(err, &refusal) || !strings.Contains(refusal.Reason, reason) {
		r.Errorf("got %v, want a refusal with %q", err, reason)
	}
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}
