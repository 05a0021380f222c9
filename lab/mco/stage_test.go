package mco_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/mco"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/live"
)

// stage makes one stage, and diagnoses the result with every playbook.
func stage(t *testing.T, server *kube.Server) *triage.Diagnosis {
	t.Helper()
	source, err := live.New(server.Config())
	if err = errors.Join(err, mco.Stage(t.Context(), server.Client()), server.AwaitCaches(t.Context())); err != nil {
		t.Fatal(err)
	}
	return triage.Diagnose(t.Context(), source, playbooks.All(), triage.Options{Now: time.Now()})
}

// describe gives a node's state, the drain that is asked for and the one that is applied, and then its marks.
func describe(t *testing.T, server *kube.Server, name string) string {
	t.Helper()
	n, err := corev1client.NewForConfigOrDie(server.Config()).Nodes().Get(t.Context(), name, metav1.GetOptions{})
	if err != nil {
		t.Fatal(err)
	}
	get := func(name string) string { return n.Annotations[triage.MachineConfigAnnotation+name] }
	asked, _, _ := strings.Cut(get("desiredDrain"), "-")
	applied, _, _ := strings.Cut(get("lastAppliedDrain"), "-")
	text := fmt.Sprintf("%s %s/%s", get("state"), asked, applied)
	mark := func(word string, holds bool) {
		if holds {
			text += " " + word
		}
	}
	mark("told", get("currentConfig") != get("desiredConfig"))
	mark("waiting", slices.ContainsFunc(n.Spec.Taints, func(t corev1.Taint) bool { return t.Key == "UpdateInProgress" }))
	mark("cordoned", n.Spec.Unschedulable)
	mark("down", slices.ContainsFunc(n.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == corev1.NodeReady && c.Status != "True" }))
	return text
}

func TestANodeIsUpdatedBySeparateWritesAndNoneRaisesAnAlarm(t *testing.T) {
	server := kube.Serving(t, scenario.Healthy(time.Now()).Rendered("worker", time.Minute).Deployment("shop", "checkout", scenario.On("worker-0")))
	for _, want := range []string{
		"Done uncordon/uncordon told",
		"Working drain/uncordon told",
		"Working drain/uncordon told cordoned",
		"Working drain/drain told cordoned",
		"Working drain/drain told cordoned down",
		"Working uncordon/drain told cordoned",
		"Working uncordon/uncordon told",
		"Done uncordon/uncordon",
	} {
		d := stage(t, server)
		if got, next := describe(t, server, "worker-0"), describe(t, server, "worker-1"); got != want || next != "Done uncordon/uncordon waiting" {
			t.Fatalf("worker-0 is %q, want %q; worker-1 is %q", got, want, next)
		}
		if d.Verdict != triage.Progressing {
			t.Errorf("%s while worker-0 is %q: %+v", d.Verdict, want, d.Findings)
		}
	}
	stage(t, server)
	if got := describe(t, server, "worker-1"); got != "Done uncordon/uncordon told" {
		t.Errorf("worker-1 is %q", got)
	}
}

func TestACordonedNodeIsNeverChosen(t *testing.T) {
	cluster := scenario.Healthy(time.Now()).Rendered("worker", time.Minute).Cordoned("worker-0", "oc", time.Minute)
	cluster.Pool("worker").Spec.MaxUnavailable = new(intstr.FromInt32(3))
	server := kube.Serving(t, cluster)
	stage(t, server)
	if got, other := describe(t, server, "worker-0"), describe(t, server, "worker-2"); strings.Contains(got, "told") || !strings.Contains(other, "told") {
		t.Errorf("worker-0 is %q, and worker-2 is %q", got, other)
	}
}

func TestABudgetHoldsADrainUntilItIsGone(t *testing.T) {
	for ago, want := range map[time.Duration]string{
		time.Minute:   "Working drain/uncordon told cordoned",
		2 * time.Hour: "Degraded drain/uncordon told cordoned",
	} {
		server := kube.Serving(t, scenario.Healthy(time.Now()).Rendered("worker", ago).Draining("worker-0", ago).
			Deployment("shop", "checkout", scenario.On("worker-0")).Budget("shop", "checkout", "checkout", 1))
		stage(t, server)
		d := stage(t, server)
		if got := describe(t, server, "worker-0"); got != want {
			t.Errorf("after %s worker-0 is %q, want %q", ago, got, want)
		}
		if ago > time.Hour && (len(d.Findings) != 1 || d.Findings[0].Subject != triage.Budgets.Ref("shop", "checkout")) {
			t.Errorf("the budget is not the one cause: %+v", d.Findings)
		}

		budgets := server.Client().Resource(policyv1.SchemeGroupVersion.WithResource("poddisruptionbudgets")).Namespace("shop")
		if err := budgets.Delete(t.Context(), "checkout", metav1.DeleteOptions{}); err != nil {
			t.Fatal(err)
		}
		d = stage(t, server)
		if got := describe(t, server, "worker-0"); got != "Working drain/drain told cordoned" {
			t.Errorf("without the budget worker-0 is %q, and the cluster %s", got, d.Verdict)
		}
	}
}
