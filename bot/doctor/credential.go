package doctor

import (
	"context"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/bot/internal/rbac"
)

// right is one question for the API server's authorizer.
type right authorizationv1.ResourceAttributes

func (r right) String() string {
	text := r.Verb + " " + strings.TrimSuffix(r.Resource+"/"+r.Subresource, "/")
	if r.Namespace != "" {
		text += " in " + r.Namespace
	}
	return text
}

func rightsOf(role rbac.Role) []right {
	rights := rightsIn(metav1.NamespaceAll, role.Rules)
	for _, namespace := range slices.Sorted(maps.Keys(role.NamespaceRules)) {
		rights = append(rights, rightsIn(namespace, role.NamespaceRules[namespace])...)
	}
	return rights
}

// rightsIn takes each rule to have one API group, as the bot's do.
func rightsIn(namespace string, rules []rbacv1.PolicyRule) []right {
	var rights []right
	for _, rule := range rules {
		names := rule.ResourceNames
		if len(names) == 0 {
			names = []string{""}
		}
		for _, path := range rule.Resources {
			resource, subresource, _ := strings.Cut(path, "/")
			for _, verb := range rule.Verbs {
				for _, name := range names {
					rights = append(rights, right{
						Namespace: namespace, Verb: verb, Group: rule.APIGroups[0], Resource: resource, Subresource: subresource, Name: name,
					})
				}
			}
		}
	}
	return rights
}

// credential asks what one identity may do. After the first failure, which err
// keeps, it neither has nor lacks anything.
type credential struct {
	ask   func(right) (bool, error)
	close func()
	err   error
}

func newCredential(ctx context.Context, cfg *rest.Config) *credential {
	cfg = rest.CopyConfig(cfg)
	cfg.QPS = -1
	connection, err := rest.HTTPClientFor(cfg)
	if err != nil {
		return &credential{close: func() {}, err: err}
	}
	client, err := authorization.NewForConfigAndClient(cfg, connection)
	return &credential{
		ask: func(r right) (bool, error) {
			return rbac.Allowed(ctx, client, authorizationv1.ResourceAttributes(r))
		},
		close: func() { utilnet.CloseIdleConnectionsFor(connection.Transport) },
		err:   err,
	}
}

func (c *credential) has(rights []right) []right   { return c.filter(rights, true) }
func (c *credential) lacks(rights []right) []right { return c.filter(rights, false) }

func (c *credential) filter(rights []right, want bool) []right {
	if c.err != nil {
		return nil
	}
	allowed := make([]bool, len(rights))
	var questions errgroup.Group
	questions.SetLimit(8)
	for i, r := range rights {
		questions.Go(func() (err error) {
			allowed[i], err = c.ask(r)
			return err
		})
	}
	if c.err = questions.Wait(); c.err != nil {
		return nil
	}
	var kept []right
	for i, r := range rights {
		if allowed[i] == want {
			kept = append(kept, r)
		}
	}
	return kept
}
