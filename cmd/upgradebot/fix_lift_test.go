//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/internal/lifttest"
	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
)

func TestFixLiftsTheStatusRule(t *testing.T) {
	f := newFixTerminal(t, scenario.EtcdDeadlock(time.Now()), nil, "patch")
	etcd := lifttest.New(t, f.server)
	etcd.Operate()
	f.run("", "", exitOK, "The zero returns with the next revision while the fault beneath remains.", 0)
	f.run("", "lift-status-rule --dry-run", exitOK, "Step 2 of 2, put it back", 0)
	f.run("", "lift-status-rule Etcd/cluster --yes", exitBlocked, "Add --allow-dangerous", 0)
	f.run("", "lift-status-rule cluster --yes --allow-dangerous", exitOK, "Applied.", 2)
	etcd.WantAsItBegan()
	f.run("", "lift-status-rule cluster --yes --allow-dangerous", exitBlocked, "No finding", 2)
}

// liftUntil runs the real binary, and has stop act on it at each request after the one that took the rule out.
func liftUntil(t *testing.T, stop func(*os.Process, *kube.Exchange)) (*fixTerminal, *lifttest.Etcd, string) {
	var out atomic.Bool
	started := make(chan struct{})
	var cmd *exec.Cmd
	var ended atomic.Bool
	f := newFixTerminal(t, scenario.EtcdDeadlock(time.Now()), func(e *kube.Exchange) {
		if <-started; out.Load() && !ended.Load() {
			stop(cmd.Process, e)
		} else if e.Step() == "write" {
			out.Store(true)
		}
	}, "patch")
	etcd := lifttest.New(t, f.server)
	var printed strings.Builder
	cmd = exec.Command(bottest.Binary(t), "fix", "lift-status-rule", "--yes", "--allow-dangerous", "--kubeconfig", f.kubeconfig, "--journal", f.journal)
	cmd.Stdout, cmd.Stderr = &printed, &printed
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	close(started)
	if err := cmd.Wait(); err == nil {
		t.Errorf("it reported success:\n%s", &printed)
	}
	ended.Store(true)
	return f, etcd, printed.String()
}

func TestSignalsDoNotKeepTheRuleOut(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			var restored atomic.Bool
			_, etcd, printed := liftUntil(t, func(p *os.Process, e *kube.Exchange) {
				if !restored.Load() {
					_ = p.Signal(signal) // fails only if it has ended
				}
				restored.CompareAndSwap(false, e.Step() == "write")
			})
			etcd.WantAsItBegan()
			if !strings.Contains(printed, "The rule is back in place") {
				t.Errorf("got:\n%s", printed)
			}
		})
	}
}

func TestAfterAKillTheRuleGoesBackWithoutAJournalOrAFlag(t *testing.T) {
	f, etcd, _ := liftUntil(t, func(p *os.Process, e *kube.Exchange) {
		_ = p.Kill() // fails only if it has ended
		e.Lose()
	})
	if !etcd.RuleOut() {
		t.Fatal("the kill left nothing to put back")
	}
	f.journal = filepath.Join(f.kubeconfig, "not-a-folder")
	f.run("", "", exitOK, "This puts the rule back", 1)
	f.run("", "lift-status-rule --dry-run", exitBlocked, "has not finished", 1)
	f.run("", "lift-status-rule", exitBlocked, "is back in place", 2)
	etcd.WantAsItBegan()
}
