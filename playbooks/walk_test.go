package playbooks

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	configv1 "github.com/openshift/api/config/v1"
	"pgregory.net/rapid"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/playbooks/internal/knowledge"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/walk"
	"github.com/upgradebot/upgradebot/triage"
)

// These tests hold the walk to its rules, whichever playbook reports its end.

func withoutKnowledge(t *testing.T) {
	rows, owned, settings := knowledge.Rows, knowledge.Owned, knowledge.MainSettings
	knowledge.Rows, knowledge.Owned, knowledge.MainSettings = nil, nil, nil
	t.Cleanup(func() { knowledge.Rows, knowledge.Owned, knowledge.MainSettings = rows, owned, settings })
}

func TestEachKindOfErrorLeadsToItsObjectOrHostWithoutKnowledge(t *testing.T) {
	withoutKnowledge(t)
	for _, kind := range errtext.Kinds {
		t.Run(kind.ID, func(t *testing.T) {
			e, c := errtext.Read(kind.Sample), waitingOn("console")
			want := cmp.Or(e.Host, "openshift-console/web")
			switch {
			case e.Is(errtext.NoSCC, errtext.OverLimitRange, errtext.OverQuota, errtext.PodSecurity):
				c.PodsRefused("openshift-console", "web", kind.Sample, hour)
				if want = "openshift-console"; e.Is(errtext.OverQuota) {
					want += "/" + e.Name
				}
			case e.Class() == errtext.Unschedulable:
				c.Deployment("openshift-console", "web", scenario.Unschedulable(kind.Sample, hour))
			case e.Class() == errtext.Local && len(e.Objects) == 0 || e.Is(errtext.APIUnavailable):
				c.Deployment("openshift-console", "web", scenario.On("worker-0", scenario.Crashing(kind.Sample, hour)))
			default:
				c.Degraded("console", "Unknown_Error", "UnknownDegraded: "+kind.Sample, hour)
				if refused, ok := e.Rejected(); e.Name != "" && !e.Is(errtext.Expired) {
					want = e.Name
				} else if ok {
					want = refused.String()
				} else if len(e.Objects) > 0 {
					want = e.Objects[0].Path()
				}
			}
			d := deep(t, c.Source())
			if len(d.Findings) != 1 || len(d.Unexplained) > 0 {
				t.Fatalf("got %q", roots(d))
			}
			f := d.Findings[0]
			if !strings.Contains(f.Subject.String()+" "+f.Summary, want) || len(f.NextSteps) == 0 {
				t.Errorf("%s: %q does not name %s, or gives no advice", f.Subject, f.Summary, want)
			}
		})
	}
}

func TestEachRowThatClaimsACauseNamesIt(t *testing.T) {
	for _, row := range knowledge.Rows {
		if row.Means == "" || row.OfPod {
			continue
		}
		operator := append(slices.Clone(row.Operators), "kube-apiserver")[0]
		reason, message, _ := strings.Cut(row.Sample, ": ")
		d := deep(t, healthy().AddOperator(operator).Degraded(operator, reason, message, hour).Source())
		if len(d.Findings) != 1 || len(d.Unexplained) > 0 || len(d.Findings[0].NextSteps) == 0 {
			t.Errorf("%s, saying %q, gives %q", operator, row.Sample, roots(d))
		}
	}
}

func TestABrokenBystanderNeverRemovesOrReplacesACause(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := anyCluster(t)
		before := deep(t, c.Source())
		operator := rapid.SampledFrom(append(lists.Filter(scenarioOperators(c), func(o *configv1.ClusterOperator) bool {
			return slices.ContainsFunc(before.Findings, func(f triage.Finding) bool { return slices.Contains(f.Explains, refs.Operator(o.Name)) })
		}), c.Operator("console"))).Draw(t, "operator")
		state := rapid.SampledFrom([]scenario.PodState{
			scenario.Crashing("error: no token", 3*hour), scenario.Waiting("ImagePullBackOff", "manifest unknown", hour), scenario.Waiting("ContainerCreating", "", 2*day),
		}).Draw(t, "state")
		c.Deployment(rapid.SampledFrom(operator.Status.RelatedObjects).Draw(t, "namespace").Name, "bystander", scenario.On("worker-1", state))
		after := deep(t, c.Source())
		for _, f := range before.Findings {
			// These two say that no cause is known.
			if f.Playbook != "stalled" && f.Playbook != "operator-dependency" && f.Severity != triage.Note &&
				!slices.ContainsFunc(after.Findings, func(g triage.Finding) bool { return g.Key == f.Key && slices.Contains(g.Objects(), f.Subject) }) {
				t.Fatalf("%s is gone: %q", f.Key, roots(after))
			}
		}
	})
}

func scenarioOperators(c *scenario.Cluster) (operators []*configv1.ClusterOperator) {
	for _, o := range c.Objects() {
		if operator, ok := o.Value.(*configv1.ClusterOperator); ok && len(operator.Status.RelatedObjects) > 0 {
			operators = append(operators, operator)
		}
	}
	return operators
}

func TestAnExcusedPartNeverHidesAnother(t *testing.T) {
	excused := []string{"APIServerDeploymentDegraded: 1 of 3 requested instances are unavailable for apiserver.openshift-oauth-apiserver ()", `NodeControllerDegraded: node "master-1" not ready`}
	others := []string{deadProvider, "MysteryDegraded: nobody knows", "OtherDegraded: " + errtext.Untrusted.Sample, "OtherDegraded: " + errtext.PolicyDenied.Sample, "OtherDegraded: " + errtext.DiskFull.Sample}
	rapid.Check(t, func(t *rapid.T) {
		rebooting := func(lines ...string) *triage.Diagnosis {
			return deep(t, healthy().UpdatingNodes(scenario.NextPatch, 50*minute).Rebooting("master-1", 20*minute).Degraded("authentication", "Several", strings.Join(lines, "\n"), 18*minute).Source())
		}
		some, other := rapid.SliceOfNDistinct(rapid.SampledFrom(excused), 1, 2, same).Draw(t, "excused"), rapid.SampledFrom(others).Draw(t, "other")
		if d := rebooting(some...); d.Verdict != triage.Progressing {
			t.Fatalf("the reboot does not excuse %q: %q", some, roots(d))
		}
		if alone, beside := rebooting(other), rebooting(rapid.Permutation(append(some, other)).Draw(t, "order")...); beside.Verdict != triage.Stuck || !slices.Equal(roots(beside), roots(alone)) {
			t.Fatalf("got %s %q, and alone %q", beside.Verdict, roots(beside), roots(alone))
		}
	})
}

func TestOneCauseKeepsItsKeyWhicheverWorkloadsItStops(t *testing.T) {
	causes := []scenario.PodState{
		scenario.Unschedulable("0/6 nodes are available: 6 Insufficient memory.", hour),
		scenario.On("worker-0", scenario.Waiting("ErrImagePull", "unauthorized: authentication required", hour)),
		scenario.On("worker-0", scenario.Crashing("fatal: "+errtext.NoSuchHost.Sample, hour)),
	}
	rapid.Check(t, func(t *rapid.T) {
		cause := causes[rapid.IntRange(0, len(causes)-1).Draw(t, "cause")]
		key := func() string {
			c := healthy()
			for _, operator := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"console", "insights", "marketplace", "monitoring"}), 1, 4, same).Draw(t, "operators") {
				c.Degraded(operator, "Failed", "no replicas are available", hour).Deployment("openshift-"+operator, "web", cause)
			}
			d := deep(t, c.Source())
			if len(roots(d)) != 1 {
				t.Fatalf("got %q", roots(d))
			}
			return d.Findings[0].Key
		}
		if a, b := key(), key(); a != b {
			t.Fatalf("got the keys %s and %s", a, b)
		}
	})
}

type countedReads struct {
	triage.Source
	kind  triage.Resource
	count atomic.Int32
}

func (s *countedReads) Read(ctx context.Context, q triage.Query) ([]json.RawMessage, error) {
	if q.Resource == s.kind {
		s.count.Add(1)
	}
	return s.Source.Read(ctx, q)
}

func TestTheWalkEndsOnCyclesWithinItsLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		objects := rapid.IntRange(1, 3*walk.MostObjects).Draw(t, "objects")
		c := healthy().Degraded("marketplace", "Failed", "waiting for route openshift-marketplace/r0", hour)
		for i := range objects {
			next := fmt.Sprintf("waits for route openshift-marketplace/r%d and route openshift-marketplace/r%d", (i+1)%objects, rapid.IntRange(0, objects-1).Draw(t, "next"))
			c.AddYAML(kinds.Route, "{metadata: {namespace: openshift-marketplace, name: r%d}, status: {ingress: [{conditions: [%s]}]}}", i, falseForAnHour("Admitted", next))
		}
		source := &countedReads{Source: c.Source(), kind: kinds.Route}
		if d := deep(t, source); len(d.Findings) != 1 || d.Findings[0].Subject.Kind != kinds.Route.Kind || source.count.Load() > walk.MostObjects {
			t.Fatalf("got %q after %d reads", roots(d), source.count.Load())
		}
	})
}

func TestHiddenLogsAreQuotedOnlyAsEvidence(t *testing.T) {
	for _, log := range []string{"error: customer-4711 is unknown\nerror: giving up on customer-4711", `F0612 Get "https://customer-4711.example.com": connection refused`} {
		c := waitingOn("console").Deployment("openshift-console", "console", scenario.On("master-0", scenario.Crashing(log, hour)))
		for _, hide := range []bool{false, true} {
			f := diagnose(t, c.Source(), triage.Options{HideLogs: hide}).Findings[0]
			f.Evidence = lists.Filter(f.Evidence, func(e triage.Evidence) bool { return !e.Log })
			if text := encode(t, f); strings.Contains(text, "customer-4711") == hide {
				t.Errorf("with HideLogs %v: %s", hide, text)
			}
		}
	}
}
