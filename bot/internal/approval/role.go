package approval

import (
	"context"
	"fmt"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/bot/internal/fleet"
	"github.com/upgradebot/upgradebot/bot/internal/rbac"
	"github.com/upgradebot/upgradebot/triage"
)

// A right is one question for the API server's authorizer.
type right = authorizationv1.ResourceAttributes

// rightsFor lists the requests without which a fix would stop, its writes first. Its Event is not among them.
func rightsFor(fix *triage.Fix) []right {
	to := func(verb string, target triage.Target, subresource string) right {
		return right{Verb: verb, Group: target.Resource.Group, Resource: target.Resource.Plural, Subresource: subresource, Namespace: target.Namespace, Name: target.Name}
	}
	var writes, reads []right
	for _, step := range fix.Steps {
		reads = append(reads, to("get", step.Target, ""))
		switch step.Verb {
		case triage.Evict:
			writes = append(writes, to("create", step.Target, step.Subresource))
		case triage.LiftRule, triage.RestoreRule:
			crd := triage.Target{Resource: triage.CRDs, Name: step.Target.Resource.CRD().Name}
			writes, reads = append(writes, to("patch", crd, "")), append(reads, to("get", crd, ""))
		default:
			writes = append(writes, to(string(step.Verb), step.Target, step.Subresource))
		}
	}
	version := triage.Target{Resource: triage.ClusterVersions.Resource, Name: triage.VersionRef.Name}
	return append(append(writes, reads...), to("get", version, ""))
}

// A roleCheck asks what the credential for fixes may do on one cluster, and asks each question once.
type roleCheck struct {
	cluster Cluster
	// earlier holds the last poll's answers. They stand in when the server gives none, so that no button flickers.
	earlier, answers map[right]bool
	// trustGrants spares a question about what was allowed at the last poll.
	trustGrants bool
	// err is the first failure, after which nothing more is asked.
	err error
}

// obstacle says why the server would refuse a fix, or "". A server that does not answer is no obstacle: the dry run comes later.
func (c *roleCheck) obstacle(ctx context.Context, fix *triage.Fix) string {
	for _, r := range rightsFor(fix) {
		allowed := c.allows(ctx, r)
		if apierrors.IsUnauthorized(c.err) {
			return "The API server does not accept the credential for fixes (401): renew it."
		}
		if !allowed {
			role := rbac.Fix(&triage.FixKind{ID: fix.ID})
			return fmt.Sprintf("The credential for fixes lacks the role %s, so it may not %s %s. To grant it: %s", role.Dir,
				r.Verb, strings.TrimSuffix(r.Resource+"/"+r.Subresource, "/"), role.ApplyCommand(c.cluster.Name))
		}
	}
	return ""
}

func (c *roleCheck) allows(ctx context.Context, r right) bool {
	if allowed, asked := c.answers[r]; asked {
		return allowed
	}
	allowed, known := c.earlier[r]
	if c.err == nil && (!allowed || !c.trustGrants) {
		var fresh bool
		if fresh, c.err = ask(ctx, c.cluster.fixCredential(), r); c.err == nil {
			allowed, known = fresh, true
		}
	}
	if known {
		c.answers[r] = allowed
	}
	return allowed || !known
}

func ask(ctx context.Context, credential *rest.Config, r right) (bool, error) {
	client, err := authorization.NewForConfig(fleet.WithDeadlines(credential))
	if err != nil {
		return false, err
	}
	return rbac.Allowed(ctx, client, r)
}

// withholdWithoutRole writes the obstacle into the diagnosis, where every replica that draws the buttons finds it.
// What was denied is asked again at each poll, and what was allowed only in a deep pass.
func (d *Desk) withholdWithoutRole(ctx context.Context, cluster Cluster, diagnosis *triage.Diagnosis) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	check := roleCheck{cluster: cluster, answers: map[right]bool{}, trustGrants: !diagnosis.Deep}
	if earlier, ok := d.rights.Load(cluster.Name); ok {
		check.earlier = earlier.(map[right]bool)
	}
	for _, f := range diagnosis.Findings {
		// The config may allow a withheld fix that GitOps governs, so both lists can have buttons.
		for _, fixes := range [][]triage.Fix{f.Fixes, f.Withheld} {
			for i := range min(len(fixes), mostFixes) {
				fix := &fixes[i]
				if d.notOffered(cluster, fix) != "" {
					continue
				}
				if reason := check.obstacle(ctx, fix); reason != "" {
					fix.Withheld, fix.GovernedBy = reason, ""
				}
			}
		}
	}
	d.rights.Store(cluster.Name, check.answers)
}

// missingRole is for a click, since the role may have gone after the button was drawn.
func missingRole(ctx context.Context, cluster Cluster, fix *triage.Fix) string {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	check := roleCheck{cluster: cluster, answers: map[right]bool{}}
	return check.obstacle(ctx, fix)
}
