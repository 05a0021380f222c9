package remedy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"time"

	configv1 "github.com/openshift/client-go/config/clientset/versioned/typed/config/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/triage"
)

const requestTimeout = 15 * time.Second

var (
	errChanged  = errors.New("the object changed between the check and the write")
	errNoAnswer = errors.New("the write got no clear answer")
)

// A Cluster is an API server, reached with a credential that may apply fixes.
type Cluster struct {
	// client is untyped, because an explicit zero and a field unknown to this version must survive a fix.
	client   *rest.RESTClient
	versions configv1.ClusterVersionInterface
}

// Connect prepares a client. It makes no request.
func Connect(config *rest.Config) (*Cluster, error) {
	config = dynamic.ConfigFor(config)
	config.UserAgent, config.Timeout, config.QPS = FieldManager, requestTimeout, -1
	config.WarningHandler, config.WarningHandlerWithContext = rest.NoWarnings{}, nil
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return punctual{next} })
	connection, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("prepare the client for fixes: %w", err)
	}
	client, err := rest.UnversionedRESTClientForConfigAndClient(config, connection)
	typed, typedErr := configv1.NewForConfigAndClient(config, connection)
	if err := cmp.Or(err, typedErr); err != nil {
		return nil, fmt.Errorf("prepare the client for fixes: %w", err)
	}
	return &Cluster{client: client, versions: typed.ClusterVersions()}, nil
}

// Close drops the idle connection. The Cluster still works afterwards.
func (c *Cluster) Close() { utilnet.CloseIdleConnectionsFor(c.client.Client.Transport) }

// request never retries by itself: a second write is for the road to decide.
func (c *Cluster) request(method string, target triage.Target, subresource string) *rest.Request {
	prefix := path.Join("/apis", target.Resource.Group, target.Resource.Version)
	if target.Resource.Group == "" {
		prefix = path.Join("/api", target.Resource.Version)
	}
	r := c.client.Verb(method).MaxRetries(0).AbsPath(prefix).NamespaceIfScoped(target.Namespace, target.Resource.Namespaced).Resource(target.Resource.Plural)
	if target.Name != "" {
		r = r.Name(target.Name)
	}
	if subresource != "" {
		r = r.SubResource(subresource)
	}
	return r
}

// get returns nil for an object that does not exist.
func (c *Cluster) get(ctx context.Context, target triage.Target) (object, error) {
	found, err := decode(c.request(http.MethodGet, target, "").Do(ctx))
	return found, readError(target.Ref(), err)
}

// readError is nil for an object that does not exist.
func readError(object triage.Ref, err error) error {
	switch {
	case err == nil, apierrors.IsNotFound(err):
		return nil
	case apierrors.IsForbidden(err), apierrors.IsUnauthorized(err):
		return refusal(err)
	}
	return fmt.Errorf("read %s: %w", object, err)
}

func (c *Cluster) dryRun(ctx context.Context, step triage.Step, target object) ([]Change, error) {
	result, err := c.send(ctx, step, target, []string{metav1.DryRunAll})
	if err != nil {
		return nil, answer(err)
	}
	return changesOf(step, target, result), nil
}

func (c *Cluster) write(ctx context.Context, step triage.Step, target object, deadline time.Time) error {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	_, err := c.send(ctx, step, target, nil)
	if err != nil && !refusedByServer(err) {
		return fmt.Errorf("%w: %w", errNoAnswer, err)
	}
	return answer(err)
}

// send makes a step's request, on the condition that the object is still exactly the one that was read.
func (c *Cluster) send(ctx context.Context, step triage.Step, target object, dryRun []string) (object, error) {
	uid, version := types.UID(step.Target.UID), target.version()
	options := &metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &uid, ResourceVersion: &version}, DryRun: dryRun}
	var r *rest.Request
	switch step.Verb {
	case triage.Patch:
		r = c.request(http.MethodPatch, step.Target, step.Subresource).Param("fieldManager", FieldManager).
			SetHeader("Content-Type", string(types.MergePatchType)).Body(encode(target.mergePatch(step.Edits)))
	case triage.Delete:
		r = c.request(http.MethodDelete, step.Target, "").SetHeader("Content-Type", "application/json").Body(encode(options))
	case triage.Evict:
		r = c.request(http.MethodPost, step.Target, step.Subresource).SetHeader("Content-Type", "application/json").Body(encode(policyv1.Eviction{
			TypeMeta:   metav1.TypeMeta{APIVersion: "policy/v1", Kind: "Eviction"},
			ObjectMeta: metav1.ObjectMeta{Namespace: step.Target.Namespace, Name: step.Target.Name}, DeleteOptions: options,
		}))
	default:
		return nil, Refuse("This version does not know how to %q.", step.Verb)
	}
	for _, mode := range dryRun {
		r = r.Param("dryRun", mode)
	}
	return decode(r.Do(ctx))
}

// refusedByServer reports whether the server answered that it made no change.
func refusedByServer(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) && status.Status().Code >= 400 && status.Status().Code < 500 && status.Status().Code != http.StatusRequestTimeout
}

func answer(err error) error {
	switch {
	case apierrors.IsConflict(err):
		return errChanged
	case refusedByServer(err):
		return refusal(err)
	}
	return err
}

func refusal(err error) error {
	reason := triage.Clip(triage.Mask(err.Error()), 600)
	switch {
	case apierrors.IsUnauthorized(err):
		return Refuse("The API server does not accept the credential for fixes (401): renew it.")
	case apierrors.IsForbidden(err):
		return Refuse("The API server refuses (403): %s. Check that the credential for fixes has this fix's role.", reason)
	}
	return Refuse("The API server refuses: %s", reason)
}

// punctual looks at the clock at the last moment before a request leaves. After a freeze or a suspend, a context's
// own timer may fire too late to stop it.
type punctual struct{ next http.RoundTripper }

func (p punctual) RoundTrip(r *http.Request) (*http.Response, error) {
	if deadline, ok := r.Context().Deadline(); ok && lapsed(deadline) != nil {
		return nil, context.DeadlineExceeded
	}
	return p.next.RoundTrip(r)
}

// WrappedRoundTripper lets client-go reach the transport beneath.
func (p punctual) WrappedRoundTripper() http.RoundTripper { return p.next }
