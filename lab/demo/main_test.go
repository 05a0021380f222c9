package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	mcfgclient "github.com/openshift/client-go/machineconfiguration/clientset/versioned/typed/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/upgradebot/upgradebot/lab/browser"
	"github.com/upgradebot/upgradebot/lab/internal/process"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
	"github.com/upgradebot/upgradebot/triage"
)

// TestMain lets the test binary be the demo, which saves linking it again.
func TestMain(m *testing.M) {
	if os.Getenv("BE_THE_DEMO") == "" {
		m.Run()
		return
	}
	main()
}

func TestTheDemoInABrowserFromTheFirstClickToCtrlC(t *testing.T) {
	demo := startDemo(t)
	pools := mcfgclient.NewForConfigOrDie(must(clientcmd.BuildConfigFromFlags("", demo.kubeconfig))).MachineConfigPools()
	page := browser.Open(t, demo.url)
	if page.WaitText(t, resumeMaster); !page.OnScreen(t, resumeMaster) {
		t.Errorf("the button that the terminal names is off the screen:\n%s", page.Text(t))
	}

	page.Become(t, labslack.Member)
	page.Click(t, "Resume master pool")
	page.WaitText(t, "can approve")
	if !must(pools.Get(t.Context(), "master", metav1.GetOptions{})).Spec.Paused {
		t.Fatal("someone who is not an approver resumed the pool")
	}

	page.Become(t, labslack.Approver)
	page.Click(t, "Resume master pool")
	channel, _, _ := strings.Cut(demo.url, "#")
	page.WaitText(t, "Approved by")
	page.Go(t, channel)
	for _, text := range []string{"master-2", "currentRevision", "prod-east: upgraded " + scenario.Release + " → " + scenario.NextPatch} {
		page.WaitText(t, text)
	}
	pool := must(pools.Get(t.Context(), "master", metav1.GetOptions{}))
	if owners := triage.Owners(pool, "spec", "paused"); pool.Spec.Paused || pool.Status.UpdatedMachineCount != 3 || owners[0].Manager != "upgradebot" {
		t.Errorf("paused is %v, owned by %v, with %d masters updated", pool.Spec.Paused, owners, pool.Status.UpdatedMachineCount)
	}

	page.Go(t, demo.await(t, caught)[1])
	page.WaitText(t, "DaemonSet security/agent fails only on updated nodes")
	page.Click(t, "Pause worker pool")
	page.Click(t, "Approve")
	page.WaitText(t, "upgradebot has paused the worker pool")

	demo.interrupt(t)
}

type runningDemo struct {
	url, kubeconfig, temp string
	pid                   int
	process               *process.Process
}

var welcome = regexp.MustCompile(`(?s)Open (http\S+).*--kubeconfig (\S+)\n`)

func startDemo(t *testing.T) *runningDemo {
	group := must(process.NewGroup("test"))
	t.Cleanup(func() { _ = group.Close() })
	d := &runningDemo{temp: must(os.MkdirTemp("/tmp", "demo"))} // short, since it will hold sockets
	t.Cleanup(func() { _ = os.RemoveAll(d.temp) })
	cmd := exec.Command(must(os.Executable()), "-pace=200ms")
	cmd.Env = append(os.Environ(), "BE_THE_DEMO=1", "TMPDIR="+d.temp)
	d.process = must(group.Start(cmd))
	d.pid = cmd.Process.Pid
	match := d.await(t, welcome)
	d.url, d.kubeconfig = match[1], match[2]
	return d
}

var caught = regexp.MustCompile(`(?s)caught the bad update.*?(http\S+)`)

func (d *runningDemo) await(t *testing.T, printed *regexp.Regexp) (match []string) {
	err := d.process.Await(t.Context(), func(context.Context) error {
		if match = printed.FindStringSubmatch(d.process.LastLines()); match == nil {
			return fmt.Errorf("it has not printed %s", printed)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return match
}

// interrupt is Ctrl-C, after which neither a process nor a file may be left.
func (d *runningDemo) interrupt(t *testing.T) {
	var children []int
	for line := range strings.Lines(string(must(exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=").Output()))) {
		var pid, parent int
		if must(fmt.Sscan(line, &pid, &parent)); parent == d.pid {
			children = append(children, pid)
		}
	}
	if len(children) < 2*len(clusters) {
		t.Fatalf("the demo has only the children %v", children)
	}

	d.process.Stop(os.Interrupt)

	if err := d.process.Wait(t.Context()); err != nil {
		t.Error(err)
	}
	if left := slices.DeleteFunc(children, func(pid int) bool { return syscall.Kill(pid, 0) != nil }); len(left) > 0 {
		t.Errorf("processes %v are left", left)
	}
	if left := must(os.ReadDir(d.temp)); len(left) > 0 {
		t.Errorf("files %v are left", left)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAServerThatIsGoneDoesNotEndTheDemo(t *testing.T) {
	server := must(kube.Start(t.Context()))
	if err := server.Stop(); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	if err := (&demo{pace: 10 * time.Millisecond}).play(ctx, "prod-east", server, nil); err != nil || ctx.Err() == nil {
		t.Errorf("it stopped by itself, with %v", err)
	}
}
