package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/mco"
	"github.com/upgradebot/upgradebot/lab/scenario"
)

// A fixTerminal runs "upgradebot fix" on the real API server, as one user with one journal.
type fixTerminal struct {
	*testing.T
	server              *kube.Server
	kubeconfig, journal string
}

func newFixTerminal(t *testing.T, cluster *scenario.Cluster, hook func(*kube.Exchange), verbs ...string) *fixTerminal {
	t.Helper()
	server := kube.Serving(t, cluster)
	config, err := server.Identity(t.Context(), "sre", kube.ReadEverything, rbacv1.PolicyRule{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: append(verbs, "create")})
	if err != nil {
		t.Fatal(err)
	}
	if hook != nil {
		config = kube.Intercept(t, config, hook)
	}
	return &fixTerminal{t, server, kube.Kubeconfig(t, config), filepath.Join(t.TempDir(), "fixes.jsonl")}
}

// run checks a command line's exit code, a text in its output, and how many changes there have been so far.
func (f *fixTerminal) run(stdin, args string, code int, says string, changes int) {
	f.Helper()
	got := upgradebot(f.T, stdin, append([]string{"fix", "--kubeconfig", f.kubeconfig, "--journal", f.journal, "--wait", "0s"}, strings.Fields(args)...)...)
	writes, err := f.server.Writes(kube.User("sre"))
	writes = slices.DeleteFunc(writes, func(r kube.Request) bool { return r.Verb != "patch" })
	if err != nil || got.code != code || !strings.Contains(got.stdout+got.stderr, says) || len(writes) != changes {
		f.Fatalf("fix %s: got %+v, %d changes, %v\nwant exit %d, %q, %d changes", args, got, len(writes), err, code, says, changes)
	}
	if err := f.server.AwaitCaches(f.Context()); err != nil {
		f.Fatal(err)
	}
}

func TestFixResumesAPoolAndUndoesIt(t *testing.T) {
	f := newFixTerminal(t, scenario.PausedMaster(time.Now()), nil, "patch")
	f.run("", "", exitOK, "upgradebot fix resume-pool master", 0)
	f.run("", "resume-pool master --dry-run", exitOK, "spec.paused: true → false", 0)
	f.run("", "resume-pool master", exitBlocked, "add --yes", 0)
	f.run("n\n", "resume-pool master", exitBlocked, "Not confirmed", 0)
	f.run("", "resume-pool worker --yes", exitBlocked, "No finding", 0)
	f.run("", "resume master --yes", exitUnknown, "want one of", 0)
	f.run("", "resume-pool master --undo --yes", exitBlocked, "nothing to undo", 0)
	f.run("Y\r\n", "resume-pool machineconfigpool/master", exitOK, "The outcome is not known yet", 1)
	f.run("", "resume-pool master --yes", exitBlocked, "No finding", 1)
	if err := errors.Join(mco.Step(t.Context(), f.server.Client()), f.server.AwaitCaches(t.Context())); err != nil {
		t.Fatal(err)
	}
	f.run("", "resume-pool master --undo --yes", exitOK, "still rebooting: master-1", 2)
	f.run("", "resume-pool master --undo --yes", exitBlocked, "already been undone", 2)
	if journal, err := os.ReadFile(f.journal); err != nil || !strings.Contains(string(journal), `"user":"`+kube.User("sre")) {
		t.Errorf("the journal does not name the user: %s, %v", journal, err)
	}
}

func TestFixWaitsUntilItHasWorked(t *testing.T) {
	var f *fixTerminal
	f = newFixTerminal(t, scenario.PausedMaster(time.Now()), func(e *kube.Exchange) {
		if e.Step() != "write" {
			return
		}
		e.Forward()
		for range 12 {
			if err := mco.Step(t.Context(), f.server.Client()); err != nil {
				t.Error(err)
			}
		}
	}, "patch")
	f.run("", "resume-pool --yes --wait 1m", exitOK, "It worked. Every node of the pool is updated.", 1)
}

func TestFixIsRefused(t *testing.T) {
	t.Run("without the right", func(t *testing.T) {
		newFixTerminal(t, scenario.PausedMaster(time.Now()), nil).run("", "resume-pool master --yes", exitBlocked, "(403)", 0)
	})
	t.Run("where it would do harm", func(t *testing.T) {
		newFixTerminal(t, scenario.PausedMaster(time.Now()).Down("master-2", time.Hour), nil, "patch").
			run("", "resume-pool master --yes --allow-gitops", exitBlocked, "no member to spare", 0)
	})
	t.Run("without a journal", func(t *testing.T) {
		f := newFixTerminal(t, scenario.PausedMaster(time.Now()), nil, "patch")
		f.journal = filepath.Join(f.kubeconfig, "not-a-folder")
		f.run("", "resume-pool master --yes", exitBlocked, "the journal cannot be written", 0)
	})
}

func TestTheWithdrawnRepairIsRefusedWithTheReason(t *testing.T) {
	f := newFixTerminal(t, scenario.EtcdDeadlock(time.Now()), nil, "patch")
	const halfDone = `{"job":"a","action":"approved","task":{"fix":{"id":"repair-status","steps":[{"command":"oc patch 1"},{"command":"oc patch 2"}]},"position":{"step":1}}}`
	if err := os.WriteFile(f.journal, []byte(halfDone+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, flag := range []string{"--yes", "--dry-run", "--undo"} {
		f.run("", "repair-status cluster --allow-dangerous "+flag, exitBlocked, "can start a reinstall of a healthy etcd member", 0)
	}
	if got := upgradebot(t, "", "fix", "--kubeconfig", f.kubeconfig, "--journal", f.journal); strings.Contains(got.stdout, "repair") {
		t.Errorf("it is still listed: %s", got.stdout)
	}
}

func TestFixNamesItsClusterAndPromisesNothingYet(t *testing.T) {
	f := newFixTerminal(t, scenario.PausedMaster(time.Now()), nil, "patch")
	for args, command := range map[string]string{"": "upgradebot ", "resume-pool master": "oc "} {
		got := upgradebot(t, "n\n", append([]string{"fix", "--kubeconfig", f.kubeconfig, "--context", "lab", "--journal", f.journal}, strings.Fields(args)...)...)
		_, rest, _ := strings.Cut(got.stdout, "  "+command)
		line, _, _ := strings.Cut(rest, "\n")
		if !strings.Contains(line, "--context lab") || !strings.Contains(line, "--kubeconfig "+f.kubeconfig) {
			t.Errorf("fix %s: the command does not name its cluster:\n%s", args, got.stdout)
		}
		if !strings.Contains(got.stdout, "Resume master pool on lab") || !strings.Contains(got.stdout, "If you approve: Resuming reboots") {
			t.Errorf("fix %s: got\n%s", args, got.stdout)
		}
	}
}
