package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
)

// writeOfResume finds each line that resumes or pauses the pool, in text, Markdown or JSON.
var writeOfResume = regexp.MustCompile(`(oc patch|upgradebot fix) .*`)

func wantWritesToEndIn(t *testing.T, flags string, run func(args ...string) outcome) {
	t.Helper()
	for _, command := range []string{"triage", "check"} {
		for _, format := range []string{"text", "markdown", "json"} {
			got := run(command, "-o", format)
			lines := writeOfResume.FindAllString(got.stdout, -1)
			if len(lines) < 2 {
				t.Errorf("%s -o %s prints too few commands: %+v", command, format, got)
			}
			for _, line := range lines {
				if !strings.HasSuffix(strings.TrimRight(line, `",`), " "+flags) {
					t.Errorf("%s -o %s prints %s\nwant it to end in %s", command, format, line, flags)
				}
			}
		}
	}
}

func TestPrintedWritesNameTheClusterHoweverItWasChosen(t *testing.T) {
	server := kube.Serving(t, scenario.PausedMaster(time.Now()))
	west, east := filepath.Join(t.TempDir(), "west"), filepath.Join(t.TempDir(), "east")
	for path, context := range map[string]string{west: "prod-west", east: "prod-east"} {
		if err := kube.WriteKubeconfig(path, context, server.Config()); err != nil {
			t.Fatal(err)
		}
	}
	both := east + string(filepath.ListSeparator) + west
	for _, tc := range []struct{ env, given, want string }{
		{both, "--context prod-west", "--context prod-west"},
		{both, "", "--context prod-east"},
		{west, "", "--context prod-west --kubeconfig " + west},
		{east, "--kubeconfig " + west, "--kubeconfig " + west + " --context prod-west"},
	} {
		t.Setenv("KUBECONFIG", tc.env)
		wantWritesToEndIn(t, tc.want, func(args ...string) outcome { return upgradebot(t, "", append(args, strings.Fields(tc.given)...)...) })
	}

	// The current context need not be the cluster of a capture.
	captured := scenario.PausedMaster(savedAt)
	wantWritesToEndIn(t, "--context CONTEXT_OF_THIS_CLUSTER", func(args ...string) outcome { return onCluster(t, captured, args...) })
	onCluster(t, captured, "triage").mustSay(t, exitBlocked, "Replace CONTEXT_OF_THIS_CLUSTER with your context for the cluster with ID", "If you approve: Resuming reboots")
}
