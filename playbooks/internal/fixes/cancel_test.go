package fixes_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/live"
	"github.com/upgradebot/upgradebot/triage/remedy"
)

// useTechPreview gives the ClusterVersion the real schema that has acceptRisks.
func (r *rig) useTechPreview() {
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/openshift/api").Output()
	r.check(err)
	manifest, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(module)),
		"config/v1/zz_generated.crd-manifests/0000_00_cluster-version-operator_01_clusterversions-TechPreviewNoUpgrade.crd.yaml"))
	r.check(err)
	patch, err := yaml.YAMLToJSON(manifest)
	r.check(err)
	crds := r.server.Client().Resource(schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"})
	_, err = crds.Patch(r.Context(), "clusterversions.config.openshift.io", types.MergePatchType, patch, metav1.PatchOptions{})
	r.check(err)
}

func TestCancellingKeepsTheAcceptedRisks(t *testing.T) {
	r := &rig{T: t, offerer: cancel, server: kube.New(t), recorded: func(remedy.Entry) {}}
	r.check(r.server.Apply(t.Context(), gated()))
	r.useTechPreview()
	version := triage.Target{Resource: triage.ClusterVersions.Resource, Name: "version"}
	desired := func(field string) triage.Value {
		object, err := r.client(version).Get(t.Context(), version.Name, metav1.GetOptions{})
		r.check(err)
		value, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "desiredUpdate", field)
		return triage.ValueOf(value)
	}
	risks, release := triage.ValueOf([]configv1.AcceptRisk{{Name: "SlowDNS"}}), desired("version")
	// The server drops the field until it serves the new schema.
	r.check(wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		r.patch(version, "", `{"spec":{"desiredUpdate":{"acceptRisks":`+string(risks)+`}}}`)
		return desired("acceptRisks") == risks, nil
	}))
	var err error
	r.source, err = live.New(r.server.Config())
	r.check(err)
	defer r.source.Close()
	_, offered := r.diagnose(t, r.source)
	r.fix = offered[0]
	r.grant(r.kind)

	r.check(r.apply(r.fix))
	if _, again := r.diagnose(t, r.source); desired("acceptRisks") != risks || len(again) > 0 {
		t.Fatalf("after cancelling, the risks are %s and the request is for %s", desired("acceptRisks"), desired("version"))
	}
	r.wantOutcome(&r.fix, time.Second, remedy.Pending)
	r.undoing = true
	r.check(r.apply(*r.fix.Undo))
	r.wantOutcome(r.fix.Undo, time.Minute, remedy.Worked)
	if desired("acceptRisks") != risks || desired("version") != release {
		t.Errorf("after the undo, the risks are %s and the request is for %s", desired("acceptRisks"), desired("version"))
	}
}
