package fixes_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/internal/lifttest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/remedy"
)

const (
	patchCRD = "patch customresourcedefinitions/"
	unmark   = `[{"op":"remove","path":"/metadata/annotations/upgradebot.io~1lifted-status-rule"}]`
)

// A liftRig is the etcd deadlock, and a job that lifts the rule with only that fix's role.
type liftRig struct {
	*rig
	etcd *lifttest.Etcd
	job  *remedy.Job
	// whileOut runs as the first write is recorded, and its error is the journal's.
	whileOut func() error
	allow    error
	hook     atomic.Pointer[func(*kube.Exchange)]
}

func newLiftRig(t *testing.T) *liftRig {
	r := &liftRig{rig: newRig(t, lift, scenario.EtcdDeadlock(time.Now())), whileOut: func() error { return nil }}
	r.etcd = lifttest.New(t, r.server)
	r.job = &remedy.Job{ID: "job", Fix: r.fix, Approver: "a test", ApprovedAt: time.Now(), Lapse: remedy.Lapse, Keeper: r}
	var err error
	r.cluster, err = remedy.Connect(kube.Intercept(t, r.config, func(e *kube.Exchange) {
		if hook := r.hook.Load(); hook != nil {
			(*hook)(e)
		}
	}))
	r.check(err)
	return r
}

func (r *liftRig) Allow(context.Context) error { return r.allow }

func (r *liftRig) Record(_ context.Context, e remedy.Entry) error {
	if e.Stage == remedy.Written && e.Step == 1 {
		return r.whileOut()
	}
	return nil
}

func (r *liftRig) run() error { return r.cluster.Apply(r.Context(), r.job) }

func (r *liftRig) waitBriefly() { r.job.Fix.Success.Goals[0].Within = time.Second }

func (r *liftRig) atWrite(n int64, act func(*kube.Exchange)) {
	var writes atomic.Int64
	r.hook.Store(new(func(e *kube.Exchange) {
		if e.Step() == "write" && writes.Add(1) == n {
			act(e)
		}
	}))
}

func TestTheLiftEndsTheDeadlockAndLeavesTheCRDAsItBegan(t *testing.T) {
	r := newLiftRig(t)
	r.etcd.Operate()
	r.whileOut = func() error {
		if spec := r.etcd.Spec(); !r.etcd.RuleOut() || strings.Count(spec, "can not be set on creation") != 2 {
			t.Error("want only the one rule out")
		}
		return nil
	}
	r.check(r.run())
	r.etcd.WantAsItBegan()
	r.wantWrites("create events/", patchCRD, patchCRD)
	r.wantOutcome(&r.fix, 0, remedy.Pending)
	r.wantOutcome(&r.fix, time.Minute, remedy.Worked)
	r.patch(r.target(), "status", `{"status":{"nodeStatuses":[{"nodeName":"master-0","currentRevision":0}]}}`)
	r.wantOutcome(&r.fix, time.Minute, remedy.PutBack)
}

func TestAPreviewShowsEveryStepLabelled(t *testing.T) {
	r := newLiftRig(t)
	preview := func(fix *triage.Fix) []string {
		changes, err := r.cluster.Preview(t.Context(), fix)
		r.check(err)
		return remedy.Describe(changes)
	}
	wantLines := func(got []string, want ...string) {
		if len(got) != len(want) {
			t.Fatalf("got %q, want %d lines", got, len(want))
		}
		for i := range want {
			if !strings.Contains(got[i], want[i]) {
				t.Errorf("got the line %q, want %q in it", got[i], want[i])
			}
		}
	}
	wantLines(preview(&r.fix),
		"Step 1 of 2, take the rule out of the CRD etcds.operator.openshift.io", "lifted-status-rule: unset →", string(triage.StatusRule)+" → unset",
		"Step 2 of 2, put it back within a minute (planned, not dry-run)", "→ unset", "unset → "+string(triage.StatusRule))
	r.wantWrites()

	label := func(to triage.Value) triage.Step {
		path := triage.Path{"metadata", "labels", "stage"}
		return triage.Step{Target: r.target(), Verb: triage.Patch, Edits: []triage.Edit{{Path: path, To: to}}, Done: []triage.Check{{Path: path, Is: []triage.Value{to}}}}
	}
	var err error
	r.cluster, err = remedy.Connect(r.server.Config())
	r.check(err)
	wantLines(preview(&triage.Fix{ClusterID: r.fix.ClusterID, Steps: []triage.Step{label(`"a"`), label(`"b"`)}}),
		"Step 1 of 2, Etcd/cluster:", `stage: unset → "a"`, "Step 2 of 2, Etcd/cluster (planned, not dry-run):", `stage: "a" → "b"`)
}

func TestNothingKeepsTheRuleOut(t *testing.T) {
	for name, tc := range map[string]struct {
		arrange func(r *liftRig, interrupt func())
		says    string
	}{
		"an operator that does nothing": {func(r *liftRig, _ func()) { r.waitBriefly() }, "did not drop the zeros"},
		"a lapse, a freeze or read-only mode": {func(r *liftRig, _ func()) {
			r.waitBriefly()
			r.whileOut = func() error {
				r.allow, r.job.ApprovedAt = remedy.Refuse("Not now."), time.Now().Add(-24*time.Hour)
				return nil
			}
		}, "The rule is back in place"},
		"an interrupt": {func(r *liftRig, interrupt func()) { r.whileOut = func() error { interrupt(); return nil } }, "interrupted"},
		"a dead journal": {func(r *liftRig, _ func()) {
			r.whileOut = func() error { return errors.New("disk full") }
		}, "the rule was put back at once"},
		"a journal that hangs": {func(r *liftRig, _ func()) {
			r.waitBriefly()
			r.whileOut = func() error { r.etcd.AwaitAsItBegan(); return nil }
		}, "The rule is back in place"},
		"a lost answer to the lift": {func(r *liftRig, _ func()) { r.atWrite(1, func(e *kube.Exchange) { e.Forward(); e.Lose() }) }, "interrupted"},
		"a lost put-back": {func(r *liftRig, _ func()) {
			r.waitBriefly()
			r.atWrite(2, (*kube.Exchange).Lose)
		}, "The rule is back in place"},
		"the cluster-version operator": {func(r *liftRig, _ func()) {
			r.whileOut = func() error { r.etcd.Reconcile(); return nil }
		}, "such as the cluster-version operator"},
		"the same, racing the put-back": {func(r *liftRig, _ func()) {
			r.waitBriefly()
			r.atWrite(2, func(*kube.Exchange) { r.etcd.Reconcile() })
		}, "The rule is back in place"},
		"somebody who removes the annotation": {func(r *liftRig, interrupt func()) {
			r.whileOut = func() error { r.etcd.PatchCRD(unmark); interrupt(); return nil }
		}, "The rule is back in place"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newLiftRig(t)
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			tc.arrange(r, interrupt)
			if err := r.cluster.Apply(ctx, r.job); err == nil || !strings.Contains(err.Error(), tc.says) {
				t.Errorf("got %v, want %q", err, tc.says)
			}
			r.etcd.WantAsItBegan()
		})
	}
}

func TestALiftThatArrivesLateIsShutOut(t *testing.T) {
	r := newLiftRig(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	ended, arrived := make(chan struct{}), make(chan struct{})
	r.atWrite(1, func(e *kube.Exchange) {
		defer close(arrived)
		interrupt()
		<-ended
		e.Forward()
	})
	err := r.cluster.Apply(ctx, r.job)
	close(ended)
	<-arrived
	r.wantRefusal(err, "interrupted")
	r.wantWrites("create events/", patchCRD, patchCRD)
	if requests, err := r.server.Requests(r.user); err != nil || requests[len(requests)-1].Code != http.StatusConflict {
		t.Errorf("want the late lift to meet a conflict, got %+v, %v", requests, err)
	}
	r.etcd.WantAsItBegan()
}

func TestPuttingBackKeepsWhatOthersChanged(t *testing.T) {
	r := newLiftRig(t)
	r.waitBriefly()
	r.atWrite(2, func(*kube.Exchange) { r.etcd.PatchCRD(`[{"op":"remove","path":"` + lifttest.Rules + `/1"}]`) })
	r.wantRefusal(r.run(), "The rule is back in place")
	if r.etcd.RuleOut() || strings.Contains(r.etcd.Spec(), "targetRevision can not be set") {
		t.Error("want our rule back, and the rule that somebody else removed left out")
	}
}

func TestARestartedJobKnowsThatItOwesTheRule(t *testing.T) {
	r := newLiftRig(t)
	r.etcd.PatchCRD(`[{"op":"remove","path":"` + lifttest.Rules + `/0"}]`)
	r.job.Position, r.job.ApprovedAt = remedy.Position{Step: 1}, time.Now().Add(-24*time.Hour)
	r.wantRefusal(r.run(), "does not have the rule, and nothing shows")
	r.wantWrites()
	r.job.Position, r.job.ApprovedAt = remedy.Position{Step: 1}, time.Now()
	r.wantRefusal(r.run(), "The rule is back in place")
	r.etcd.WantAsItBegan()
}

func TestACRDThatThisFixDidNotChangeIsLeftAlone(t *testing.T) {
	r := newLiftRig(t)
	r.etcd.LeaveOut("the-uid-of-an-earlier-crd", time.Now())
	if lifted, err := r.cluster.LiftedRules(t.Context()); err != nil || len(lifted) > 0 {
		t.Errorf("got %v, %v", lifted, err)
	}
	_, err := r.cluster.RestoreRule(t.Context(), triage.Etcds.Resource)
	r.check(err)
	r.wantRefusal(r.run(), "does not have the rule that this fix takes out")
	r.wantWrites()
}

func TestTheLiftIsRefusedLikeAnyWrite(t *testing.T) {
	for reason, arrange := range map[string]func(*liftRig){
		"Not now": func(r *liftRig) { r.allow = remedy.Refuse("Not now.") },
		"lapsed":  func(r *liftRig) { r.job.ApprovedAt = time.Now().Add(-time.Hour) },
		"(403)":   func(r *liftRig) { r.grant(uncordon.kind) },
		"current revision of master-0 has changed from 0 to 1": func(r *liftRig) {
			r.patch(r.target(), "status", `{"status":{"nodeStatuses":[{"nodeName":"master-0","currentRevision":1},
				{"nodeName":"master-1","currentRevision":0},{"nodeName":"master-2","currentRevision":0}]}}`)
		},
		"is Unmanaged": func(r *liftRig) { r.edit(`{"spec":{"managementState":"Unmanaged"}}`) },
	} {
		t.Run(reason, func(t *testing.T) {
			r := newLiftRig(t)
			arrange(r)
			r.wantRefusal(r.run(), reason)
			r.wantWrites()
		})
	}
}

func TestThePrintedCommandPutsTheRuleBackOnce(t *testing.T) {
	if _, err := exec.LookPath("oc"); err != nil {
		t.Skip("oc is not on PATH")
	}
	r := newLiftRig(t)
	byHand := func() error {
		shell := exec.CommandContext(t.Context(), "sh", "-c", remedy.Remaining(&r.fix, remedy.Position{Sent: "1"})[0])
		shell.Env = append(os.Environ(), "KUBECONFIG="+kube.Kubeconfig(t, r.server.Config()), "KUBECACHEDIR="+t.TempDir())
		return shell.Run()
	}
	r.etcd.LeaveOut("any", time.Now())
	r.check(byHand())
	r.etcd.WantAsItBegan()
	r.etcd.LeaveOut("any", time.Now())
	r.etcd.Reconcile()
	if err := byHand(); err == nil || strings.Count(r.etcd.Spec(), string(triage.StatusRule)) != 1 {
		t.Errorf("got %v, want the command to fail and add no second rule", err)
	}
}
