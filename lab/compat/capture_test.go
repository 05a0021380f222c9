package compat

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump"
)

// savedCapture is the format upgradebot/v1, spelled out so that it cannot change along with its reader.
type savedCapture struct {
	Reads []struct {
		Query   triage.Query
		Absent  bool
		Objects []any
	}
	Logs []struct {
		Query triage.LogQuery
		Text  string
	}
}

func TestAReleasedCaptureOpensWhole(t *testing.T) {
	eachRelease(t, func(t *testing.T, old, current version) {
		cluster := scenario.PausedMaster(time.Now()).
			Deployment("openshift-console", "console", scenario.On("master-0", scenario.Crashing("cannot open the branding file", time.Hour))).
			Unavailable("console", "Deployment_InsufficientReplicas", "No replicas available for console deployment", time.Hour)
		file := filepath.Join(t.TempDir(), "capture.json")
		old.run(t, exitOK, "capture", "-o", file, "--kubeconfig", kube.Kubeconfig(t, kube.Serving(t, cluster).Config()))
		answersAsSaved(t, file)

		var before triage.Diagnosis
		strict := json.NewDecoder(strings.NewReader(old.run(t, exitBlocked, "triage", file, "-o", "json")))
		strict.DisallowUnknownFields()
		check(t, strict.Decode(&before))
		after := decode[triage.Diagnosis](t, current.run(t, exitBlocked, "triage", file, "-o", "json"))
		header := func(d triage.Diagnosis) []any {
			return []any{d.SchemaVersion, d.Cluster, d.ClusterID, d.Version, d.ObservedAt.UTC(), d.Verdict}
		}
		if !slices.Equal(header(before), header(after)) {
			t.Errorf("the release read %v, and now it is %v", header(before), header(after))
		}
		keeps(t, causes(before), causes(after), "the cause paused-pool")
	})
}

func causes(d triage.Diagnosis) (found []string) {
	for _, f := range d.Findings {
		found = append(found, "the cause "+f.Playbook)
	}
	return found
}

// answersAsSaved asks the capture each question that it holds.
func answersAsSaved(t *testing.T, file string) {
	saved := decode[savedCapture](t, string(must(os.ReadFile(file))))
	if len(saved.Reads) == 0 || len(saved.Logs) == 0 {
		t.Fatalf("the release saved %d reads and %d logs", len(saved.Reads), len(saved.Logs))
	}
	capture, err := dump.Open(t.Context(), []string{file}, dump.Options{})
	check(t, err)
	defer capture.Close()
	for _, read := range saved.Reads {
		answer, err := capture.Read(t.Context(), read.Query)
		var objects []any
		for _, object := range answer {
			objects = append(objects, decode[any](t, string(object)))
		}
		if errors.Is(err, triage.ErrAbsent) != read.Absent || !reflect.DeepEqual(objects, read.Objects) {
			t.Errorf("%+v: got %d objects and %v, which is not the %d that were saved", read.Query, len(objects), err, len(read.Objects))
		}
	}
	for _, log := range saved.Logs {
		if text, err := capture.Logs(t.Context(), log.Query); text != log.Text {
			t.Errorf("%+v: got %q and %v, want %q", log.Query, text, err, log.Text)
		}
	}
}
