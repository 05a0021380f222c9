package main

import (
	"os/exec"
	"reflect"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
)

func TestWhatTheRealOCGathersGivesTheLiveFindings(t *testing.T) {
	needOC(t)
	now := time.Now()
	cluster := scenario.PausedMaster(now).
		Deployment("openshift-console", "console", scenario.On("master-0", scenario.Crashing("cannot read its config", time.Hour))).
		Unavailable("console", "Deployment_InsufficientReplicas", "No replicas available for console deployment", time.Hour)
	kubeconfig, folder := kube.Kubeconfig(t, kube.Serving(t, cluster).Config()), t.TempDir()
	// oc ends in an error whenever it misses anything, as it does on a server that has no Routes.
	said, _ := exec.CommandContext(t.Context(), "oc", "adm", "inspect", "clusterversion,clusteroperators,machineconfigpools,machineconfigs,nodes",
		"--kubeconfig", kubeconfig, "--cache-dir", t.TempDir(), "--dest-dir", folder).CombinedOutput()

	gathered := upgradebot(t, "", "triage", folder, "-o", "json").diagnosis(t)
	if gathered.ObservedAt.Before(now.Truncate(time.Second)) || gathered.ObservedAt.After(time.Now()) {
		t.Errorf("the time should be that of the gathering, not %v", gathered.ObservedAt)
	}
	live := upgradebot(t, "", "triage", "--kubeconfig", kubeconfig, "--now", gathered.ObservedAt.Format(time.RFC3339), "-o", "json")
	live.mustSay(t, exitBlocked, "Mozilla", "cannot read its config")
	if want := live.asFromACapture(kubeconfig).diagnosis(t).Findings; !reflect.DeepEqual(gathered.Findings, want) {
		t.Errorf("live:\n%+v\ngathered:\n%+v\n%+v\noc said:\n%s", want, gathered.Findings, gathered.BlindSpots, said)
	}
}

func TestWhatTheRealOCPrintsCanBePipedIn(t *testing.T) {
	needOC(t)
	kubeconfig := kube.Kubeconfig(t, kube.Serving(t, scenario.PausedMaster(time.Now())).Config())
	for _, format := range []string{"yaml", "json"} {
		printed, err := exec.CommandContext(t.Context(), "oc", "get", "clusterversion,clusteroperators,machineconfigpools,nodes", "-o", format,
			"--show-managed-fields", "--kubeconfig", kubeconfig, "--cache-dir", t.TempDir()).Output()
		if err != nil {
			t.Fatal(err)
		}
		upgradebot(t, string(printed), "triage", "-").mustSay(t, exitBlocked, "Cause: The master pool is paused", `set by "Mozilla"`)
	}
}

func needOC(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("oc"); err != nil {
		t.Skipf("this test needs oc: %v", err)
	}
}
