package controllers

import (
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/kube"
)

// A liftRun is a deadlocked cluster, with what the fix must leave as it is.
type liftRun struct {
	*cluster
	journal    string
	crdBefore  apiextensionsv1.CustomResourceDefinition
	installers int
}

func newLiftRun(t *testing.T, f fault, writer *typedWriter) *liftRun {
	c := deadlocked(t, f, writer)
	return &liftRun{cluster: c, journal: filepath.Join(t.TempDir(), "journal"), crdBefore: c.crd(), installers: len(c.kubelet.started())}
}

func (c *cluster) crd() (crd apiextensionsv1.CustomResourceDefinition) {
	c.Helper()
	c.get("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/etcds.operator.openshift.io", &crd)
	return crd
}

func (r *liftRun) crdIsAsItBegan() bool {
	now := r.crd()
	return reflect.DeepEqual(now.Spec, r.crdBefore.Spec) && reflect.DeepEqual(now.Annotations, r.crdBefore.Annotations) && reflect.DeepEqual(now.Labels, r.crdBefore.Labels)
}

func (r *liftRun) fix(ctx context.Context, config *rest.Config, flags ...string) (string, error) {
	args := append([]string{"fix", "lift-status-rule", "cluster", "--allow-dangerous", "--yes", "--journal", r.journal}, flags...)
	out, err := r.upgradebot(ctx, config, args...).CombinedOutput()
	return string(out), err
}

func (r *liftRun) wantTheFixToWork() {
	r.Helper()
	out, err := r.fix(r.Context(), r.server.Config())
	if err != nil || !strings.Contains(out, "It worked") {
		r.Fatalf("%v:\n%s", err, out)
	}
	r.wantFixedWithoutHarm(out)
}

func (r *liftRun) wantFixedWithoutHarm(output string) {
	r.Helper()
	if !r.crdIsAsItBegan() {
		r.Fatalf("the CRD is not as it began, after:\n%s", output)
	}
	if zeros := r.zeros(); zeros > 0 {
		r.Fatalf("%d zeros are left, after:\n%s", zeros, output)
	}
	r.awaitTypedWrite()

	// A new revision proves that the installer has acted on all that the fix did, and that the rule is in force again.
	r.nextRevision()
	r.await("the zero returns with the next revision", func() bool { return r.zeros() > 0 })
	r.awaitRejection()
	for _, started := range r.kubelet.started()[r.installers:] {
		if started.node != r.broken {
			r.Errorf("an installer started on %s, though only %s is broken", started.node, r.broken)
		}
	}
}

func TestLiftingTheRuleEndsTheDeadlockAndStartsNoInstaller(t *testing.T) {
	runs := len(faults)
	if *full {
		runs = 20
	}
	for run := range runs {
		f := faults[run%len(faults)]
		t.Run(fmt.Sprint(run+1, " ", f.name), func(t *testing.T) { newLiftRun(t, f, &typedWriter{}).wantTheFixToWork() })
	}
}

func TestAKilledFixThatIsStartedAgainLeavesTheRuleInPlace(t *testing.T) {
	under := []fault{twoMembers}
	if *full {
		under = faults
	}
	for _, f := range under {
		var ruleWasOut bool
		// The moments are before and after each write, until the fix ends without reaching one.
		for moment, reached := 0, true; reached && !t.Failed(); moment++ {
			write, landed := moment/2+1, moment%2 == 1
			reached = false
			t.Run(fmt.Sprintf("%s/%s write %d", f.name, map[bool]string{false: "before", true: "after"}[landed], write), func(t *testing.T) {
				r := newLiftRun(t, f, &typedWriter{})
				out, killed := r.killAt(write, landed)
				if reached = killed; killed {
					ruleWasOut = ruleWasOut || !r.crdIsAsItBegan()
					// It may find nothing left to do, so the cluster is judged and not the exit code.
					out, _ = r.fix(t.Context(), r.server.Config(), "--wait=0s")
				}
				r.wantFixedWithoutHarm(out)
			})
		}
		if !ruleWasOut {
			t.Errorf("%s: no kill came while the rule was out", f.name)
		}
	}
}

// killAt runs the fix, and sends it SIGKILL at one of its writes, which counts Events too.
func (r *liftRun) killAt(write int, landed bool) (output string, killed bool) {
	ctx, kill := context.WithCancel(r.Context())
	defer kill()
	var writes atomic.Int64
	ended := make(chan struct{})
	defer close(ended)
	through := kube.Intercept(r, r.server.Config(), func(e *kube.Exchange) {
		if step := e.Step(); step != "write" && step != "event" || writes.Add(1) != int64(write) {
			return
		}
		if landed {
			e.Forward()
		}
		kill()
		<-ended
		e.Lose()
	})
	output, _ = r.fix(ctx, through, "--wait=0s")
	return output, ctx.Err() != nil
}

func TestAnOperatorThatHasBackedOffWritesWithinTheMinute(t *testing.T) {
	if !*full {
		t.Skip("it waits for the operator's resync; give -full")
	}
	newLiftRun(t, twoMembers, &typedWriter{backedOff: true}).wantTheFixToWork()
}
