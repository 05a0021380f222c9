package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/triage"
)

// realCapture returns the path of one of the clusters that the authors of oc saved mid-upgrade. They are not part of
// this repository. The answers below are model-labelled.
func realCapture(t *testing.T, name string) string {
	t.Helper()
	path := filepath.Join("../../../shared/captures", name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("the captures of real clusters are not beside this checkout: %v", err)
	}
	return path
}

func triageReal(t *testing.T, name, now string) (*triage.Diagnosis, outcome) {
	t.Helper()
	got := upgradebot(t, "", "triage", realCapture(t, name), "--now", now, "-o", "json")
	return got.diagnosis(t), upgradebot(t, "", "triage", realCapture(t, name), "--now", now)
}

func atLeast(severity triage.Severity, d *triage.Diagnosis) []triage.Finding {
	return slices.DeleteFunc(slices.Concat(d.Findings, d.Unexplained), func(f triage.Finding) bool { return severity.Outranks(f.Severity) })
}

func TestRealClustersThatAreWellRaiseNoAlarm(t *testing.T) {
	for _, tc := range []struct {
		name, now string
		verdict   triage.Verdict
		says      []string
	}{
		{"2-worker-pool-paused", "2024-02-07T16:31:20Z", triage.Progressing, []string{"Note: The worker pool is paused", "--show-managed-fields"}},
		{"3-nodes-updating", "2024-02-07T16:45:07Z", triage.Progressing, nil},
		{"4-briefly-degraded", "2023-11-20T14:59:42Z", triage.Progressing, nil},
		{"7-single-node", "2024-08-05T16:00:26Z", triage.Progressing, nil},
		{"8-at-rest", "2023-11-02T13:11:40Z", triage.Healthy, nil},
		{"9-to-multi-arch", "2024-11-20T23:29:20Z", triage.Progressing, []string{"upgrade to 4.18.0-ec.3 is progressing"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			d, text := triageReal(t, tc.name, tc.now)
			text.mustSay(t, exitOK, tc.says...)
			if d.Verdict != tc.verdict || len(atLeast(triage.Warning, d)) > 0 || d.Verdict == triage.Healthy && len(d.Findings) > 0 {
				t.Errorf("want %s and no alarm, got\n%s", tc.verdict, text.stdout)
			}
		})
	}
}

func TestRealMasterNotReady(t *testing.T) {
	d, text := triageReal(t, "1-master-not-ready", "2023-11-03T17:26:54Z")
	roots := atLeast(triage.Warning, d)
	if d.Verdict != triage.Stuck || len(roots) != 1 || roots[0].Subject != triage.Nodes.Ref("", "ip-10-0-12-74.ec2.internal") {
		t.Fatalf("want one root, the node:\n%s", text.stdout)
	}
	for _, name := range []string{"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "version"} {
		if !slices.ContainsFunc(roots[0].Explains, func(r triage.Ref) bool { return r.Name == name }) {
			t.Errorf("it should explain %s:\n%s", name, text.stdout)
		}
	}
}

func TestRealWebhookThatStaysDown(t *testing.T) {
	d, text := triageReal(t, "4-briefly-degraded", "2023-11-20T17:59:42Z")
	const webhook = "vcoreprovider.operator.cluster.x-k8s.io"
	if d.Verdict != triage.Stuck || !slices.ContainsFunc(d.Findings, func(f triage.Finding) bool { return strings.Contains(f.Summary, webhook) }) {
		t.Errorf("want the webhook as a cause:\n%s", text.stdout)
	}
}

func TestRealTwoFaults(t *testing.T) {
	rejection := func(f triage.Finding) bool {
		return strings.Contains(f.Summary, "reject") && strings.Contains(f.Summary, "ControllerConfig")
	}
	d, text := triageReal(t, "5-two-faults", "2023-11-24T15:48:28Z")
	// The rejection has outlasted its patience. The node went down 100 seconds ago, which has not.
	if roots := atLeast(triage.Blocker, d); d.Verdict != triage.Stuck || len(roots) != 1 || !rejection(roots[0]) {
		t.Errorf("want the rejection as the one blocker:\n%s", text.stdout)
	}
	d, text = triageReal(t, "5-two-faults", "2023-11-24T16:48:28Z")
	roots := atLeast(triage.Blocker, d)
	if d.Verdict != triage.Stuck || len(roots) != 2 || !slices.ContainsFunc(roots, rejection) ||
		!slices.ContainsFunc(roots, func(f triage.Finding) bool { return f.Subject.Kind == triage.Nodes.Kind }) {
		t.Errorf("an hour later, want the rejection and the node:\n%s", text.stdout)
	}
}

func TestRealDrainsBlocked(t *testing.T) {
	d, text := triageReal(t, "6-drains-blocked", "2024-02-27T16:19:22Z")
	text.mustSay(t, exitBlocked, "is stuck", "23 of 59", "oc get poddisruptionbudgets.policy -A", "build0-gstfj-ci-tests-worker-b-d9vz2")
	drains := slices.DeleteFunc(d.Findings, func(f triage.Finding) bool { return !strings.Contains(f.Playbook, "drain") })
	if len(drains) != 1 || len(drains[0].Objects()) != 7 {
		t.Errorf("want one finding for seven nodes:\n%s", text.stdout)
	}
}

func TestRealUpdateRisks(t *testing.T) {
	path := realCapture(t, "10-update-risks")
	upgradebot(t, "", "check", path).mustSay(t, exitBlocked, "Blocks minor updates:", "acknowledg", "69 conditional", "SeccompFilterErrno524")
	if ready := upgradebot(t, "", "check", path, "-o", "json").diagnosis(t).Readiness; len(ready.Patch) != 0 || len(ready.Minor) != 1 {
		t.Errorf("got %+v", ready)
	}
}

func TestRealCapturesKnowTheirOwnTime(t *testing.T) {
	for name, want := range map[string]string{
		"1-master-not-ready": "2023-11-03T17:26:54Z", "2-worker-pool-paused": "2024-02-07T16:31:20Z", "3-nodes-updating": "2024-02-07T16:45:07Z",
		"4-briefly-degraded": "2023-11-20T14:59:42Z", "5-two-faults": "2023-11-24T15:48:28Z", "6-drains-blocked": "2024-02-27T16:19:22Z",
		"7-single-node": "2024-08-05T16:00:26Z", "8-at-rest": "2023-11-02T13:11:40Z", "10-update-risks": "2024-09-27T01:01:44Z",
		"9-to-multi-arch": "2024-11-20T23:29:54Z", // a node's heartbeat
	} {
		if got := upgradebot(t, "", "triage", realCapture(t, name), "-o", "json").diagnosis(t).ObservedAt.Format(time.RFC3339); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
