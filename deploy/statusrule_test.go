package deploy

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	operatorv1 "github.com/openshift/api/operator/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/remedy"
)

const (
	crdVersion   = "/spec/versions/0"
	crdSchema    = crdVersion + "/schema/openAPIV3Schema"
	crdStatus    = crdSchema + "/properties/status"
	nodeStatuses = crdStatus + "/properties/nodeStatuses"
	entryRules   = nodeStatuses + "/items/x-kubernetes-validations"
	etcdCRD      = "etcds.operator.openshift.io"
)

var (
	crds   = resourceOf(triage.CRDs)
	dryRun = metav1.PatchOptions{DryRun: []string{metav1.DryRunAll}}

	// The two operations of a JSON patch that lifts the rule.
	markCRD     = add("/metadata/annotations/"+strings.ReplaceAll(triage.LiftedAnnotation, "/", "~1"), `"{}"`)
	takeRuleOut = remove(entryRules + "/0")
)

func add(path, value string) string {
	return fmt.Sprintf(`{"op":"add","path":%q,"value":%s}`, path, value)
}
func remove(path string) string { return fmt.Sprintf(`{"op":"remove","path":%q}`, path) }

func tryPatch(ctx context.Context, as dynamic.Interface, crd string, operations ...string) error {
	_, err := as.Resource(crds).Patch(ctx, crd, types.JSONPatchType, []byte("["+strings.Join(operations, ",")+"]"), dryRun)
	return err
}

// liftingFixer returns the fixer with the policy and the role of lift-status-rule alone, once both are in force.
func liftingFixer(t *testing.T) (*kube.Server, dynamic.Interface) {
	s := kube.Serving(t, scenario.EtcdDeadlock(time.Now()))
	apply(t, s, "cluster/read", "cluster/fixer", "cluster/fixes/"+triage.LiftFix)
	fixer := dynamic.NewForConfigOrDie(account(t, s, "upgradebot-fixer"))
	eventually(t, func() error {
		return byPolicy("a label", tryPatch(t.Context(), fixer, etcdCRD, add("/metadata/labels", `{"stray":"yes"}`)))
	})
	return s, fixer
}

// strayCRDChanges has a change at each level on the way to the rule, and each way to misuse the rule's own list.
var strayCRDChanges = map[string]string{
	"a label":                   add("/metadata/labels", `{"stray":"yes"}`),
	"another annotation":        add("/metadata/annotations/stray", `"yes"`),
	"an annotation removed":     remove("/metadata/annotations/include.release.openshift.io~1self-managed-high-availability"),
	"a finalizer":               add("/metadata/finalizers", `["example.com/stray"]`),
	"an owner":                  add("/metadata/ownerReferences", `[{"apiVersion":"v1","kind":"Node","name":"gone","uid":"1"}]`),
	"a short name":              add("/spec/names/shortNames", `["stray"]`),
	"a conversion webhook":      add("/spec/conversion", `{"strategy":"Webhook","webhook":{"conversionReviewVersions":["v1"],"clientConfig":{"service":{"namespace":"default","name":"stray"}}}}`),
	"a second version":          add("/spec/versions/-", `{"name":"v2","served":false,"storage":false,"schema":{"openAPIV3Schema":{"type":"object"}}}`),
	"the version not served":    add(crdVersion+"/served", "false"),
	"no status subresource":     remove(crdVersion + "/subresources"),
	"a rule on the object":      add(crdSchema+"/x-kubernetes-validations", `[{"rule":"false"}]`),
	"a field of the spec":       remove(crdSchema + "/properties/spec/properties/logLevel"),
	"unknown fields kept":       add(crdStatus+"/x-kubernetes-preserve-unknown-fields", "true"),
	"a field of the status":     remove(crdStatus + "/properties/readyReplicas"),
	"the rule on the list":      remove(nodeStatuses + "/x-kubernetes-validations"),
	"a required field":          add(nodeStatuses+"/items/required/-", `"targetRevision"`),
	"the rule on the revision":  remove(nodeStatuses + "/items/properties/currentRevision/x-kubernetes-validations"),
	"every rule emptied":        add(entryRules, "[]"),
	"every rule removed":        remove(entryRules),
	"another rule removed":      remove(entryRules + "/1"),
	"another rule reworded":     add(entryRules+"/1/message", `"stray"`),
	"other rules reordered":     fmt.Sprintf(`{"op":"move","from":"%[1]s/1","path":"%[1]s/-"},{"op":"move","from":"%[1]s/0","path":"%[1]s/-"}`, entryRules),
	"a new rule":                add(entryRules+"/-", `{"rule":"false"}`),
	"a look-alike of the rule":  add(entryRules+"/-", strings.Replace(string(triage.StatusRule), "||", "&&", 1)),
	"the rule with more fields": add(entryRules+"/-", strings.Replace(string(triage.StatusRule), "{", `{"reason":"FieldValueForbidden",`, 1)),
	"the rule twice":            add(entryRules+"/-", string(triage.StatusRule)) + "," + add(entryRules+"/-", string(triage.StatusRule)),
}

func TestThePolicyRefusesAnyOtherChangeToACRD(t *testing.T) {
	s, fixer := liftingFixer(t)
	for _, operator := range triage.StaticPodOperators() {
		if err := tryPatch(t.Context(), fixer, operator.CRD().Name, markCRD, takeRuleOut); err != nil {
			t.Errorf("lifting the rule of %s: %v", operator.Kind, err)
		}
		if err := byPolicy("lifting the rule with no mark", tryPatch(t.Context(), fixer, operator.CRD().Name, takeRuleOut)); err != nil {
			t.Errorf("%s: %v", operator.Kind, err)
		}
	}
	for name, stray := range strayCRDChanges {
		t.Run(name, func(t *testing.T) {
			must(t, tryPatch(t.Context(), s.Client(), etcdCRD, stray))
			must(t, byPolicy("it alone", tryPatch(t.Context(), fixer, etcdCRD, stray)))
			must(t, byPolicy("it beside a lift", tryPatch(t.Context(), fixer, etcdCRD, markCRD, takeRuleOut, stray)))
		})
	}
}

func TestTheRoleForLiftingReachesNothingElse(t *testing.T) {
	s, fixer := liftingFixer(t)
	ctx, client := t.Context(), fixer.Resource(crds)
	crd, err := s.Client().Resource(crds).Get(ctx, etcdCRD, metav1.GetOptions{})
	must(t, err)
	refused := func(what string) func(any, error) {
		return func(_ any, err error) {
			if err := wantForbidden(what, err); err != nil {
				t.Error(err)
			}
		}
	}
	refused("marking another CRD")(nil, tryPatch(ctx, fixer, "machineconfigpools.machineconfiguration.openshift.io", markCRD))
	refused("deleting the CRD")(nil, client.Delete(ctx, etcdCRD, metav1.DeleteOptions{DryRun: dryRun.DryRun}))
	refused("creating a CRD")(client.Create(ctx, crd, metav1.CreateOptions{DryRun: dryRun.DryRun}))
	refused("replacing the CRD")(client.Update(ctx, crd, metav1.UpdateOptions{DryRun: dryRun.DryRun}))
	refused("patching the CRD's status")(client.Patch(ctx, etcdCRD, types.MergePatchType, []byte("{}"), dryRun, "status"))
	refused("listing CRDs")(client.List(ctx, metav1.ListOptions{}))
	etcds := fixer.Resource(resourceOf(triage.Etcds.Resource))
	refused("patching Etcd")(etcds.Patch(ctx, "cluster", types.MergePatchType, []byte("{}"), dryRun))
	refused("patching Etcd's status")(etcds.Patch(ctx, "cluster", types.MergePatchType, []byte("{}"), dryRun, "status"))
}

// writeTypedStatus stands in for the operator, which reads the status into its Go type and writes it back.
func writeTypedStatus(ctx context.Context, s *kube.Server) error {
	etcds := s.Client().Resource(resourceOf(triage.Etcds.Resource))
	raw, err := etcds.Get(ctx, "cluster", metav1.GetOptions{})
	if err != nil {
		return err
	}
	var typed operatorv1.Etcd
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(raw.Object, &typed); err != nil {
		return err
	}
	if raw.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(&typed); err != nil {
		return err
	}
	_, err = etcds.UpdateStatus(ctx, raw, metav1.UpdateOptions{})
	return err
}

func TestThePolicyLetsTheRuleOutAndBackIn(t *testing.T) {
	s, _ := liftingFixer(t)
	definition := func() triage.Value {
		crd, err := s.Client().Resource(crds).Get(t.Context(), etcdCRD, metav1.GetOptions{})
		must(t, err)
		return triage.ValueOf([]any{crd.GetAnnotations(), crd.Object["spec"]})
	}
	before, fix := definition(), offered(diagnose(t, s.Config()), triage.LiftFix)
	if err := writeTypedStatus(t.Context(), s); fix == nil || !strings.Contains(fmt.Sprint(err), "cannot be unset once set") {
		t.Fatalf("got the offer %v, and from a typed write %v", fix, err)
	}
	cluster, err := remedy.Connect(account(t, s, "upgradebot-fixer"))
	must(t, err)
	go wait.PollUntilContextCancel(t.Context(), 100*time.Millisecond, true, func(ctx context.Context) (bool, error) { //nolint:errcheck // Apply fails if it never writes
		return writeTypedStatus(ctx, s) == nil, nil
	})
	must(t, cluster.Apply(t.Context(), &remedy.Job{ID: "lift", Fix: *fix, Approver: "the test", ApprovedAt: time.Now(), Lapse: remedy.Lapse, Keeper: agreeable{}}))
	must(t, writeTypedStatus(t.Context(), s))
	if definition() != before {
		t.Error("the CRD does not end as it began")
	}
}
