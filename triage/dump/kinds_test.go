package dump_test

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump"
)

// furtherKinds are those that the playbooks read and package triage has no type for.
func furtherKinds(t *testing.T) (kinds []triage.Resource) {
	for _, p := range playbooks.All() {
		for _, r := range p.Resources() {
			if r != triage.Logs && !slices.Contains(triage.Resources(), r) && !slices.Contains(kinds, r) {
				kinds = append(kinds, r)
			}
		}
	}
	if len(kinds) == 0 {
		t.Fatal("the playbooks read no further kind")
	}
	return kinds
}

// sample names an object after its group, so that one of another group cannot pass for it.
func sample(r triage.Resource) triage.Ref {
	return triage.Ref{Namespace: map[bool]string{true: "shop"}[r.Namespaced], Name: "of-" + cmp.Or(r.Group, "core")}
}

func TestEveryKindIsFoundInAMustGatherAndInLooseFiles(t *testing.T) {
	oneByOne, lists, loose := files{}, files{}, files{}
	want := answers{}
	for _, r := range furtherKinds(t) {
		ref := sample(r)
		text, folder := object(r, ref.Path(), ""), path.Join("cluster-scoped-resources", cmp.Or(r.Group, "core"), r.Plural)
		if r.Namespaced {
			folder = path.Join("namespaces", ref.Namespace, cmp.Or(r.Group, "core"), r.Plural)
		}
		if r.Kind == "Namespace" {
			folder = path.Join("namespaces", ref.Name)
			lists[path.Join(folder, ref.Name+".yaml")] = text
		} else {
			lists[folder+".yaml"] = list(r.Kind+"List", text)
		}
		oneByOne[path.Join(folder, ref.Name+".yaml")], loose[r.Plural+ref.Name+".yaml"] = text, list("List", text)
		want[triage.Query{Resource: r, Namespace: ref.Namespace, Name: ref.Name}] = ref.Name
	}
	for name, capture := range map[string]files{"one by one": oneByOne, "lists": lists, "loose": loose} {
		t.Run(name, func(t *testing.T) { want.check(t, open(t, capture.folder(t))) })
	}
}

func TestALooseKindSaysNothingOfItsNamesakeInAnotherGroup(t *testing.T) {
	settings := triage.Resource{Group: "config.openshift.io", Version: "v1", Kind: "Network", Plural: "networks"}
	operator := settings
	operator.Group = "operator.openshift.io"
	answers{{Resource: settings}: "cluster", {Resource: operator}: "(not in the capture)"}.check(t, piped(t, list("List", object(settings, "cluster", ""))))
}

func TestARecordingKeepsOnlyTheShapeOfAFurtherKindsSettings(t *testing.T) {
	const rest = `  labels: {team: carts}
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: hunter2
    example.com/note: hunter2
    argocd.argoproj.io/tracking-id: "platform:/Route:shop/cart"
  managedFields: [{manager: argocd-controller}]
parameters: {type: hunter2}
spec:
  httpSecret: hunter2
  tls: {key: hunter2, certificate: ""}
  template: {spec: {containers: [{command: [login, hunter2]}]}}
  profile: [{data: hunter2}]
  unsupportedConfigOverrides: {login: {name: hunter2}}
  type: LoadBalancer
  storageClassName: fast
  secretRef: {name: cloud-login, namespace: registry}
status:
  conditions: [{message: "cannot reach http://me:hunter2@proxy.example.com"}]
`
	for _, r := range append(furtherKinds(t), triage.KubeAPIServers.Resource) {
		recorder := dump.NewRecorder(piped(t, object(r, sample(r).Path(), rest)))
		answer(t, recorder, triage.Query{Resource: r})
		recording := save(t, recorder, triage.Options{})
		if strings.Contains(recording, "hunter2") {
			t.Errorf("a credential of %s.%s was saved; add the kind to readForStatus", r.Kind, r.Group)
		}
		for _, kept := range []string{"carts", "platform:", "argocd-controller", `"key": "***"`, `"certificate": ""`, "LoadBalancer", "fast", "cloud-login", "proxy.example.com"} {
			if !strings.Contains(recording, kept) {
				t.Errorf("%s lost %s", r.Kind, kept)
			}
		}
	}
}
