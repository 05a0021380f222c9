package compat

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
)

func masterIsPaused(t *testing.T, server *kube.Server) bool {
	pool, err := server.Client().Resource(mcfgv1.GroupVersion.WithResource("machineconfigpools")).Get(t.Context(), "master", metav1.GetOptions{})
	check(t, err)
	paused, _, err := unstructured.NestedBool(pool.Object, "spec", "paused")
	check(t, err)
	return paused
}

func resumeMaster(kubeconfig, journal string, more ...string) []string {
	return append([]string{"fix", "resume-pool", "master", "--yes", "--wait", "0s", "--kubeconfig", kubeconfig, "--journal", journal}, more...)
}

func TestAFixInAReleasedJournalIsUndone(t *testing.T) {
	eachRelease(t, func(t *testing.T, old, current version) {
		server := kube.Serving(t, scenario.PausedMaster(time.Now()))
		kubeconfig, journal := kube.Kubeconfig(t, server.Config()), filepath.Join(t.TempDir(), "fixes.jsonl")
		old.run(t, exitOK, resumeMaster(kubeconfig, journal)...)
		written := must(os.ReadFile(journal))
		if masterIsPaused(t, server) {
			t.Fatal("the release did not resume the pool")
		}

		current.run(t, exitOK, resumeMaster(kubeconfig, journal, "--undo")...)
		if !masterIsPaused(t, server) {
			t.Error("the pool is not paused again")
		}
		if now := must(os.ReadFile(journal)); !bytes.HasPrefix(now, written) || len(now) == len(written) {
			t.Errorf("the journal does not go on from the release's lines:\n%s", now)
		}
	})
}

func TestAFixThatAReleaseDiedInIsUndone(t *testing.T) {
	eachRelease(t, func(t *testing.T, old, current version) {
		server := kube.Serving(t, scenario.PausedMaster(time.Now()))
		alive, kill := context.WithCancel(t.Context())
		defer kill()
		var writes atomic.Int32
		kubeconfig := kube.Kubeconfig(t, kube.Intercept(t, server.Config(), func(e *kube.Exchange) {
			if e.Step() == "write" && writes.Add(1) == 1 {
				e.Forward()
				kill()
				e.Lose()
			}
		}))
		args := resumeMaster(kubeconfig, filepath.Join(t.TempDir(), "fixes.jsonl"))
		if out, err := exec.CommandContext(alive, old.binary, args...).CombinedOutput(); err == nil || masterIsPaused(t, server) {
			t.Fatalf("the release did not die after its write: %v\n%s", err, out)
		}

		current.run(t, exitOK, append(args, "--undo")...)
		if !masterIsPaused(t, server) {
			t.Error("the pool is not paused again")
		}
	})
}
