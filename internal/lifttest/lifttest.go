// Package lifttest helps to test lift-status-rule on the lab's API server, with a stand-in for the etcd operator.
package lifttest

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/triage"
)

// Rules is the JSON pointer to the list that holds the rule.
const Rules = "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/nodeStatuses/items/x-kubernetes-validations"

// Etcd is the Etcd of scenario.EtcdDeadlock, and its CRD.
type Etcd struct {
	t      testing.TB
	server *kube.Server
	began  *unstructured.Unstructured
}

// New notes how the CRD begins. When the test ends it is made so again, since the server is shared.
func New(t testing.TB, server *kube.Server) *Etcd {
	t.Helper()
	e := &Etcd{t: t, server: server}
	e.began = e.crd()
	t.Cleanup(func() {
		e.PatchCRD(`[{"op":"add","path":"/metadata/annotations","value":` + string(triage.ValueOf(e.began.GetAnnotations())) + `}]`)
		e.Reconcile()
	})
	e.await("the server rejects a typed write", func() bool {
		err := e.typedWrite(metav1.DryRunAll)
		return err != nil && strings.Contains(err.Error(), "cannot be unset once set")
	})
	return e
}

func (e *Etcd) client(r triage.Resource) dynamic.ResourceInterface {
	return e.server.Client().Resource(schema.GroupVersionResource{Group: r.Group, Version: r.Version, Resource: r.Plural})
}

func (e *Etcd) crd() *unstructured.Unstructured {
	crd, err := e.client(triage.CRDs).Get(context.Background(), triage.Etcds.CRD().Name, metav1.GetOptions{})
	if err != nil {
		e.t.Fatal(err)
	}
	return crd
}

// PatchCRD applies a JSON patch as an administrator.
func (e *Etcd) PatchCRD(patch string) {
	if _, err := e.client(triage.CRDs).Patch(context.Background(), e.began.GetName(), types.JSONPatchType, []byte(patch), metav1.PatchOptions{}); err != nil {
		e.t.Error(err)
	}
}

// UID is the CRD's.
func (e *Etcd) UID() string { return string(e.began.GetUID()) }

// LeaveOut makes the CRD as a killed run leaves it: the rule is out, and the mark says that it is due back at until.
func (e *Etcd) LeaveOut(uid string, until time.Time) {
	mark := `{"uid":"` + uid + `","index":0,"until":"` + until.Format(time.RFC3339) + `"}`
	e.PatchCRD(`[{"op":"remove","path":"` + Rules + `/0"},
		{"op":"add","path":"/metadata/annotations/upgradebot.io~1lifted-status-rule","value":` + string(triage.ValueOf(mark)) + `}]`)
}

// Reconcile puts the spec back and leaves the annotations, as the cluster-version operator does.
func (e *Etcd) Reconcile() {
	e.PatchCRD(`[{"op":"replace","path":"/spec","value":` + string(triage.ValueOf(e.began.Object["spec"])) + `}]`)
}

// typedWrite is what a typed client sends: all that it read, but the zeros.
func (e *Etcd) typedWrite(dryRun ...string) error {
	const typed = `{"status":{"nodeStatuses":[{"nodeName":"master-0","targetRevision":1},{"nodeName":"master-1"},{"nodeName":"master-2"}]}}`
	_, err := e.client(triage.Etcds.Resource).Patch(context.Background(), "cluster", types.MergePatchType, []byte(typed), metav1.PatchOptions{DryRun: dryRun}, "status")
	return err
}

// Operate tries a typed write until one is accepted, in the background.
func (e *Etcd) Operate() {
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		_ = wait.PollUntilContextCancel(ctx, 200*time.Millisecond, true, func(context.Context) (bool, error) { return e.typedWrite() == nil, nil })
	})
	e.t.Cleanup(func() {
		stop()
		running.Wait()
	})
}

// Spec returns the CRD's spec as JSON.
func (e *Etcd) Spec() string { return string(triage.ValueOf(e.crd().Object["spec"])) }

// RuleOut reports whether the CRD lacks the rule.
func (e *Etcd) RuleOut() bool { return !strings.Contains(e.Spec(), string(triage.StatusRule)) }

func (e *Etcd) asItBegan() bool {
	crd := e.crd()
	return triage.ValueOf(crd.Object["spec"]) == triage.ValueOf(e.began.Object["spec"]) &&
		triage.ValueOf(crd.GetAnnotations()) == triage.ValueOf(e.began.GetAnnotations())
}

// WantAsItBegan fails the test unless the CRD's spec and annotations are as they were.
func (e *Etcd) WantAsItBegan() {
	e.t.Helper()
	if !e.asItBegan() {
		e.t.Errorf("the CRD is not as it began: rule out: %t, annotations: %v", e.RuleOut(), e.crd().GetAnnotations())
	}
}

// AwaitAsItBegan waits until they are.
func (e *Etcd) AwaitAsItBegan() {
	e.t.Helper()
	e.await("the CRD is as it began", e.asItBegan)
}

func (e *Etcd) await(what string, done func() bool) {
	e.t.Helper()
	if wait.PollUntilContextTimeout(e.t.Context(), 50*time.Millisecond, 45*time.Second, true, func(context.Context) (bool, error) { return done(), nil }) != nil {
		e.t.Fatalf("gave up waiting until %s", what)
	}
}
