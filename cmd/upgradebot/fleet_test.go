package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
)

func TestAFleetFromTheBotsConfig(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	hub := kube.New(t)
	must(hub.Apply(t.Context(), scenario.Healthy(time.Now()).Risky("4.19.13", "SlowDisks: Disks may be slow.")))
	expired, err := hub.Expired()
	must(err)
	well, lost := kube.Kubeconfig(t, hub.Config()), kube.Kubeconfig(t, expired)
	paused := kube.Kubeconfig(t, kube.Serving(t, scenario.PausedMaster(time.Now())).Config())
	credential, err := os.ReadFile(paused)
	must(err)
	_, err = corev1client.NewForConfigOrDie(hub.Config()).Secrets("default").Create(t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "spoke", Labels: map[string]string{"fleet": "yes"}}, Data: map[string][]byte{"kubeconfig": credential},
	}, metav1.CreateOptions{})
	must(err)

	dir := t.TempDir()
	configure := func(hub string) {
		must(os.WriteFile(filepath.Join(dir, "config.yaml"), fmt.Appendf(nil, `slack: {channel: C0MAIN}
clusters:
  - {name: well, kubeconfig: %s, labels: {env: prod}}
  - {name: paused, kubeconfig: %s, labels: {env: prod}}
  - {name: lost, kubeconfig: %s}
  - {kubeconfig: %s, secrets: {selector: fleet=yes}, labels: {env: edge}}
`, well, paused, lost, hub), 0o600))
	}
	run := func(line string) outcome {
		return upgradebot(t, "", append(strings.Fields(line), "--config", filepath.Join(dir, "config.yaml"))...)
	}
	configure(well)

	all := run("check --to " + scenario.NextPatch)
	all.mustSay(t, exitBlocked, "The update to "+scenario.NextPatch+" on 4 clusters: 1 ready, 2 blocked, 1 unknown", "Of the 1 ready, 1 has unchecked lines.", "Blocks 2 clusters", "lost: token expired")
	run("check --clusters well").mustSay(t, exitOK, "1 ready, 0 blocked, 0 unknown")
	run("check --clusters well --strict").mustSay(t, exitUnknown, "0 ready, 0 blocked, 1 unknown", "an unchecked line leaves", "Unchecked on 1 cluster")
	run("check --clusters well --to 4.19.13").mustSay(t, exitBlocked, "0 ready, 1 blocked", "SlowDisks")
	run("check --clusters well --to 4.19.13 --accept SlowDisks").mustSay(t, exitOK, "1 ready, 0 blocked")
	run("check --clusters well --clusters lost").mustSay(t, exitUnknown, "1 ready, 0 blocked, 1 unknown", "could not tell about 1 cluster, such as lost")
	run("check --clusters env=edge -o markdown").mustSay(t, exitBlocked, "**0 ready, 1 blocked, 0 unknown.**", "--context spoke")
	run("triage --clusters env=prod").mustSay(t, exitBlocked, "2 clusters: 1 stuck, 1 healthy paused: upgrade to "+scenario.NextPatch+" is stuck", "--kubeconfig "+paused, "well: healthy")

	for _, command := range []string{"triage", "check"} {
		var names []string
		for line := range strings.Lines(run(command + " -o json").stdout) {
			d := outcome{stdout: line}.diagnosis(t)
			names = append(names, d.Cluster)
			if checked := len(d.Readiness.Checks) > 0; checked != (command == "check") {
				t.Errorf("%s of %s has a checklist: %v", command, d.Cluster, checked)
			}
		}
		if want := []string{"lost", "paused", "spoke", "well"}; !slices.Equal(names, want) {
			t.Errorf("%s gives lines for %q, want %q", command, names, want)
		}
	}

	run("check --clusters env=none").mustSay(t, exitUnknown, `the config has 4 clusters, and none matches "env=none"`)
	run("check --context x").mustSay(t, exitUnknown, "cannot go with")
	upgradebot(t, "", "triage", "--clusters", "env=prod").mustSay(t, exitUnknown, "name that with --config")
	if files, _ := os.ReadDir(dir); len(files) != 1 {
		t.Errorf("beside the config there is now %v", files)
	}

	// The hub's clusters may have any name, so a hub that cannot be listed is no all-clear.
	configure(lost)
	run("check --clusters w*").mustSay(t, exitUnknown, "1 ready, 0 blocked, 1 unknown", "listing the hub's Secrets")
}
