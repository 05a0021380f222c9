package remedy_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/remedy"
)

var pools = mcfgv1.GroupVersion.WithResource("machineconfigpools")

// A road is a job that resumes a pool on the real server, with a hook on each request and a journal in memory.
type road struct {
	*testing.T
	server  *kube.Server
	cluster *remedy.Cluster
	job     *remedy.Job
	hook    func(*kube.Exchange)

	allow, record error
	recorded      func()
	stages        []remedy.Stage
	last          remedy.Entry
}

func TestAWithdrawnFixGoesNoFurther(t *testing.T) {
	r := newRoad(t)
	r.hook = func(e *kube.Exchange) { t.Errorf("it made a %s", e.Step()) }
	r.job.Fix.ID, r.job.Fix.Steps, r.job.Position = "repair-status", slices.Repeat(r.job.Fix.Steps, 2), remedy.Position{Step: 1}
	_, previewErr := r.cluster.Preview(t.Context(), &r.job.Fix)
	for _, err := range []error{previewErr, r.cluster.Apply(t.Context(), r.job)} {
		if refusal := new(remedy.Refusal); !errors.As(err, &refusal) || !strings.Contains(refusal.Reason, "is withdrawn") {
			t.Errorf("got %v", err)
		}
	}
	if rest := remedy.Remaining(&r.job.Fix, r.job.Position); rest != nil || r.job.Fix.Obstacle(true) == "" {
		t.Errorf("it is still offered, or its commands %q are printed", rest)
	}
}

func newRoad(t *testing.T, rules ...rbacv1.PolicyRule) *road {
	t.Helper()
	cluster := scenario.PausedMaster(time.Now())
	r := &road{T: t, server: kube.Serving(t, cluster), hook: func(*kube.Exchange) {}, recorded: func() {}}
	if rules == nil {
		rules = []rbacv1.PolicyRule{{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: []string{"*"}}}
	}
	config, err := r.server.Identity(t.Context(), "fixer", rules...)
	r.check(err)
	r.cluster, err = remedy.Connect(kube.Intercept(t, config, func(e *kube.Exchange) { r.hook(e) }))
	r.check(err)
	pool, err := r.server.Client().Resource(pools).Get(t.Context(), "master", metav1.GetOptions{})
	r.check(err)
	paused := triage.Path{"spec", "paused"}
	resumed := []triage.Check{{Path: paused, Is: []triage.Value{"false"}}}
	r.job = &remedy.Job{ID: "job", Approver: "alice", ApprovedAt: time.Now(), Lapse: remedy.Lapse, Keeper: r, Fix: triage.Fix{
		ID: "resume-pool", Title: "Resume master pool", ClusterID: string(cluster.Version().Spec.ClusterID),
		Steps: []triage.Step{{
			Target: triage.Target{Resource: triage.Pools.Resource, Name: "master", UID: string(pool.GetUID())},
			Verb:   triage.Patch, Edits: []triage.Edit{{Path: paused, To: "false"}}, Done: resumed,
			Requires: []triage.Check{{What: "maxUnavailable", Path: triage.Path{"spec", "maxUnavailable"}, Is: []triage.Value{triage.Null}}},
		}},
		Success: triage.Success{
			Goals:   []triage.Goal{{Says: "it stays", Holds: resumed, Within: time.Minute}},
			PutBack: []triage.Check{{Path: paused, Is: []triage.Value{"true"}}},
		},
	}}
	r.check(r.server.ForgetRequests())
	return r
}

func (r *road) Allow(context.Context) error { return r.allow }
func (*road) Confirm(context.Context) error { return nil }

func (r *road) Record(_ context.Context, e remedy.Entry) error {
	if r.record == nil {
		r.stages, r.last = append(r.stages, e.Stage), e
	}
	r.recorded()
	return r.record
}

func (r *road) apply() error { return r.cluster.Apply(r.Context(), r.job) }

// atWrite acts on the first write.
func (r *road) atWrite(act func(*kube.Exchange)) {
	var once sync.Once
	r.hook = func(e *kube.Exchange) {
		if e.Step() == "write" {
			once.Do(func() { act(e) })
		}
	}
}

func (r *road) edit(manager, patch string) {
	if _, err := r.server.Client().Resource(pools).Patch(r.Context(), "master", types.MergePatchType, []byte(patch), metav1.PatchOptions{FieldManager: manager}); err != nil {
		r.Error(err)
	}
}

func (r *road) want(poolWrites int, stages ...remedy.Stage) {
	r.Helper()
	writes, err := r.server.Writes(kube.User("fixer"))
	r.check(err)
	writes = slices.DeleteFunc(writes, func(w kube.Request) bool { return w.Resource == "events" })
	if len(writes) != poolWrites || !slices.Equal(r.stages, stages) {
		r.Errorf("got the writes %v and the journal %v, want %d and %v", writes, r.stages, poolWrites, stages)
	}
}

func (r *road) wantRefusal(reason string) {
	r.Helper()
	var refusal *remedy.Refusal
	if err := r.apply(); !errors.As(err, &refusal) || !strings.Contains(refusal.Reason, reason) {
		r.Errorf("got %v, want a refusal with %q", err, reason)
	}
}

func (r *road) wantRetryable() {
	r.Helper()
	var refusal *remedy.Refusal
	if err := r.apply(); err == nil || errors.As(err, &refusal) {
		r.Fatalf("got %v, want an error that can be retried", err)
	}
}

func (r *road) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func TestAWriteIsJournalledAndLeavesAnEventThatNamesTheApprover(t *testing.T) {
	r := newRoad(t)
	r.check(r.apply())
	r.want(1, remedy.Writing, remedy.Written)
	if want := []remedy.Change{{Field: "spec.paused", Before: "true", After: "false"}}; !slices.Equal(r.last.Changes, want) {
		t.Errorf("got the changes %v", r.last.Changes)
	}
	event, err := r.server.Client().Resource(corev1.SchemeGroupVersion.WithResource("events")).Namespace("default").Get(t.Context(), "upgradebot.job", metav1.GetOptions{})
	if err != nil || event.Object["message"] != "Resume master pool (resume-pool): approved by alice" {
		t.Errorf("got the event %v, %v", event, err)
	}
	pool, err := r.server.Client().Resource(pools).Get(t.Context(), "master", metav1.GetOptions{})
	r.check(err)
	if owners := triage.Owners(pool, "spec", "paused"); len(owners) != 1 || owners[0].Manager != "upgradebot" {
		t.Errorf("spec.paused is owned by %v", owners)
	}
}

func TestAClusterThatTakesNoEventStillGetsItsFix(t *testing.T) {
	r := newRoad(t, kube.ReadEverything, rbacv1.PolicyRule{APIGroups: []string{pools.Group}, Resources: []string{pools.Resource}, Verbs: []string{"patch"}})
	r.check(r.apply())
	r.want(1, remedy.Writing, remedy.Written)
	if !strings.Contains(r.last.Note, "No Event") {
		t.Errorf("got the note %q", r.last.Note)
	}
}

func TestAnotherClusterGetsNoWrite(t *testing.T) {
	r := newRoad(t)
	r.job.Fix.ClusterID = "another"
	r.wantRefusal(`the fix was offered for "another"`)
	r.want(0)
}

func TestNoRecordNoWrite(t *testing.T) {
	r := newRoad(t)
	r.record = errors.New("disk full")
	r.wantRetryable()
	if writes, err := r.server.Writes(kube.User("fixer")); err != nil || len(writes) > 0 {
		t.Errorf("got %v, %v", writes, err)
	}
}

func TestALapsedApprovalWritesNothing(t *testing.T) {
	r := newRoad(t)
	r.job.ApprovedAt = time.Now().Add(-remedy.Lapse)
	r.wantRefusal("lapsed")
	r.want(0)
}

func TestThePolicyIsAskedAgainJustBeforeTheWrite(t *testing.T) {
	r := newRoad(t)
	r.recorded = func() { r.allow = remedy.Refuse("a freeze has begun") }
	r.wantRefusal("freeze")
	r.want(0, remedy.Writing, remedy.NotWritten)
}

func TestAChangeBetweenCheckAndWrite(t *testing.T) {
	t.Run("to a premise voids the fix", func(t *testing.T) {
		r := newRoad(t)
		r.atWrite(func(*kube.Exchange) { r.edit("oc", `{"spec":{"maxUnavailable":3}}`) })
		r.wantRefusal("maxUnavailable has changed from unset to 3")
		r.want(0, remedy.Writing, remedy.NotWritten)
	})
	t.Run("to anything else means another try", func(t *testing.T) {
		r := newRoad(t)
		r.atWrite(func(*kube.Exchange) { r.edit("oc", `{"metadata":{"labels":{"team":"a"}}}`) })
		r.check(r.apply())
		r.want(1, remedy.Writing, remedy.NotWritten, remedy.Writing, remedy.Written)
	})
}

func TestAWriteWithNoAnswer(t *testing.T) {
	arrives := func(e *kube.Exchange) { e.Forward(); e.Lose() }
	t.Run("that arrived is not repeated", func(t *testing.T) {
		r := newRoad(t)
		r.atWrite(arrives)
		r.wantRetryable()
		r.check(r.apply())
		r.want(1, remedy.Writing, remedy.Written)
	})
	t.Run("that never arrived is sent again", func(t *testing.T) {
		r := newRoad(t)
		r.atWrite((*kube.Exchange).Lose)
		r.wantRetryable()
		r.check(r.apply())
		r.want(1, remedy.Writing, remedy.Writing, remedy.Written)
	})
	t.Run("that was put back is not repeated", func(t *testing.T) {
		r := newRoad(t)
		r.atWrite(arrives)
		r.wantRetryable()
		r.edit("oc", `{"spec":{"paused":true}}`)
		r.wantRefusal("not repeated")
		r.want(1, remedy.Writing)
	})
}

func TestAJournalThatWasRestoredDoesNotRepeatAJob(t *testing.T) {
	r := newRoad(t)
	r.check(r.apply())
	r.edit("oc", `{"spec":{"paused":true}}`)
	r.job.Position, r.stages = remedy.Position{}, nil
	r.wantRefusal("used before")
	r.want(1, remedy.Writing, remedy.NotWritten)
}

func TestAChangeThatIsPutBackNamesTheManager(t *testing.T) {
	r := newRoad(t)
	r.check(r.apply())
	r.edit("argocd-controller", `{"spec":{"paused":true}}`)
	got, err := r.cluster.Observe(t.Context(), &r.job.Fix, time.Second)
	if err != nil || got.Result != remedy.PutBack || got.Manager != "argocd-controller" || !strings.Contains(got.Detail, "Argo CD") {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestABlindDiagnosisConfirmsNothing(t *testing.T) {
	fix := triage.Fix{ID: "resume-pool", ClusterID: "a"}
	d := &triage.Diagnosis{ClusterID: "a", Findings: []triage.Finding{{Key: "k", Fixes: []triage.Fix{fix}}}}
	if err := remedy.Confirm(d, "k", &fix, false); err != nil {
		t.Fatal(err)
	}
	d.BlindSpots = []triage.BlindSpot{{What: "nodes", Why: "forbidden", Core: true}}
	if err := remedy.Confirm(d, "k", &fix, false); err == nil || !strings.Contains(err.Error(), "nodes cannot be read") {
		t.Errorf("got %v", err)
	}
}
