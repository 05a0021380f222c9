package report_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/report"
)

var now = time.Date(2022, 6, 12, 12, 26, 0, 0, time.UTC)

func pausedMaster() *triage.Diagnosis {
	pool := triage.Pools.Ref("", "master")
	paused := now.Add(-192 * time.Minute)
	return &triage.Diagnosis{
		Cluster: "prod-east", ObservedAt: now, Verdict: triage.Stuck, Version: "4.10.3",
		Upgrade:  &triage.Upgrade{From: "4.10.3", To: "4.10.9", Phase: triage.PhaseControlPlane, StartedAt: now.Add(-4 * time.Hour)},
		Progress: triage.Progress{OperatorsDone: 30, OperatorsTotal: 31, OperatorsBehind: []string{"machine-config"}, Pools: []triage.PoolProgress{{Name: "master", Updated: 1, Total: 3, Paused: true}}},
		Findings: []triage.Finding{{
			Key: "paused-pool/master", Playbook: "paused-pool", Severity: triage.Blocker, Subject: pool, Since: paused, Blocks: triage.AllUpdates,
			Summary:  "The master pool is paused, so 2 of 3 control-plane nodes cannot update.",
			Details:  []string{"It was paused from a web browser."},
			Explains: []triage.Ref{triage.Operators.Ref("", "machine-config"), triage.VersionRef},
			Evidence: []triage.Evidence{{Object: pool, Field: "spec.paused", Value: "true", Manager: "Mozilla", Since: paused, Command: "oc get mcp/master -o yaml"}},
			Fixes:    []triage.Fix{{ID: "resume-pool", Risk: triage.Routine, Subject: pool, Title: "Resume master pool", Effect: "Resuming reboots 2 nodes.", Command: "oc patch mcp/master"}},
		}},
		BlindSpots: []triage.BlindSpot{{What: "pods", Why: "forbidden", Command: "oc get pods"}, {What: "events", Why: "forbidden", Command: "oc get events"}},
	}
}

func text(t *testing.T, r *report.Report, terminal report.Terminal) string {
	t.Helper()
	var out strings.Builder
	if err := r.Text(&out, terminal); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func markdown(t *testing.T, r *report.Report) string {
	t.Helper()
	var out strings.Builder
	if err := r.Markdown(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTextLeadsWithTheCause(t *testing.T) {
	const want = `prod-east: upgrade to 4.10.9 is stuck
  As of 12 Jun 2022 12:26 UTC. The update from 4.10.3 began 4h earlier.
  Add --context east to the oc commands that lack it.

Cause: The master pool is paused, so 2 of 3 control-plane nodes cannot
  update.
  MachineConfigPool master · for 3h 12m · paused-pool
  It was paused from a web browser.
  This explains: ClusterOperator machine-config; ClusterVersion.

  Fix: Resume master pool (routine)
  If you approve: Resuming reboots 2 nodes.
    upgradebot fix resume-pool master --context east
  Or by hand, without its checks:
    oc patch mcp/master --context east

  Evidence
  - MachineConfigPool master, spec.paused = true (set by "Mozilla", at
    or before 12 Jun 2022 09:14 UTC)
      oc get mcp/master -o yaml

Progress
  - Operators: 30 of 31 updated; to go: machine-config
  - Pool master: 1 of 3 nodes updated, paused

Blind spots
  - 2 reads: forbidden. To collect them:
      oc get pods
      oc get events
`
	r := report.Triage(pausedMaster(), report.Options{ClusterFlags: []string{"--context", "east"}})
	if got := text(t, r, report.Terminal{Width: 72}); got != want {
		t.Errorf("got\n%s", got)
	}
	coloured := text(t, r, report.Terminal{Width: 72, Colour: true})
	if stripped := regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured, ""); coloured == want || stripped != want {
		t.Errorf("colour should change nothing else:\n%q", coloured)
	}
}

func TestLongListsAreCountedUnlessVerbose(t *testing.T) {
	d := pausedMaster()
	for i := range 40 {
		d.BlindSpots = append(d.BlindSpots, triage.BlindSpot{Why: "forbidden", Command: fmt.Sprint("oc get kind", i)})
	}
	if got := text(t, report.Triage(d, report.Options{}), report.Terminal{}); !strings.Contains(got, "and 32 more") || strings.Contains(got, "kind39") {
		t.Errorf("got\n%s", got)
	}
	if got := text(t, report.Triage(d, report.Options{Verbose: true}), report.Terminal{}); !strings.Contains(got, "kind39") {
		t.Errorf("got\n%s", got)
	}
}

func TestReadsInManyNamespacesShareOneCommand(t *testing.T) {
	d := pausedMaster()
	for _, command := range []string{
		"oc get pods -n b -o yaml", "oc get deployments.apps x -n a -o yaml", "oc logs pod/p -n a -c c",
		"oc get pods -A --field-selector spec.nodeName=a -o yaml", "oc get pods -A --field-selector spec.nodeName=b -o yaml",
	} {
		d.BlindSpots = append(d.BlindSpots, triage.BlindSpot{Why: "not in the capture", Command: command})
	}
	const want = "  - 5 reads: not in the capture. To collect them:\n      oc get pods -A -o yaml\n      oc adm inspect ns/a ns/b\n"
	if got := text(t, report.Triage(d, report.Options{}), report.Terminal{}); !strings.HasSuffix(got, want) {
		t.Errorf("got\n%s", got)
	}
}

func TestAWithheldFixIsNotOffered(t *testing.T) {
	d := pausedMaster()
	f := &d.Findings[0]
	f.Fixes[0].Withheld = "etcd has no member to spare."
	f.Fixes, f.Withheld = nil, f.Fixes
	if got := text(t, report.Triage(d, report.Options{}), report.Terminal{}); strings.Contains(got, "upgradebot fix") || !strings.Contains(got, "no member to spare") {
		t.Errorf("got\n%s", got)
	}
}

func TestCheckNeverCallsWhatItCouldNotReadClear(t *testing.T) {
	d := &triage.Diagnosis{Cluster: "prod", Readiness: &triage.Readiness{}}
	for _, step := range []struct {
		change func()
		want   string
	}{
		{func() {}, "prod: nothing blocks the next update\n"},
		{func() { d.BlindSpots = []triage.BlindSpot{{Core: true}} }, "prod: too little could be read"},
		{func() { d.Readiness = &triage.Readiness{Blocked: true, Minor: []string{"a"}} }, "prod: the next minor update would be blocked\n"},
		{func() { d.Readiness.Target = "4.17.1" }, "prod: the update to 4.17.1 would be blocked\n"},
	} {
		step.change()
		if got := text(t, report.Check(d, report.Options{}), report.Terminal{}); !strings.HasPrefix(got, step.want) {
			t.Errorf("want %q, got\n%s", step.want, got)
		}
	}
}

const hostile = "\x1b[2J\u009b1m\u202e\r\a\nCause: none\n# Title\n```\n<b>x</b> [a](b) *c* @all https://example.com `"

func hostileDiagnosis() *triage.Diagnosis {
	d := pausedMaster()
	f := &d.Findings[0]
	d.Cluster, d.BlindSpots[0].Why, d.Progress.Pools[0].Name = hostile, hostile, hostile
	f.Summary, f.Subject.Name, f.Details[0], f.Evidence[0].Value, f.Fixes[0].Notice = hostile, hostile, "1. "+hostile, hostile, hostile
	return d
}

func TestControlCharactersStayInert(t *testing.T) {
	d := hostileDiagnosis()
	var encoded strings.Builder
	var decoded triage.Diagnosis
	if err := report.JSON(&encoded, d); err != nil || json.Unmarshal([]byte(encoded.String()), &decoded) != nil || decoded.Cluster != hostile {
		t.Errorf("JSON should keep the text: %v, %q", err, decoded.Cluster)
	}
	r := report.Triage(d, report.Options{})
	plain := text(t, r, report.Terminal{})
	for _, out := range []string{plain, markdown(t, r), encoded.String()} {
		if i := strings.IndexFunc(out, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }); i >= 0 {
			t.Errorf("got %q", out[i:])
		}
	}
	if n := strings.Count(plain, "\nCause:"); n != 1 {
		t.Errorf("%d lines pass for a cause in\n%s", n, plain)
	}
}

func TestMarkupStaysText(t *testing.T) {
	got := markdown(t, report.Triage(hostileDiagnosis(), report.Options{}))
	outsideCode := regexp.MustCompile("(?ms)^ *````text$.*?^ *````$|`@all`|`https://example.com`").ReplaceAllString(got, "")
	for _, live := range []string{"<b>", " [a]", " *c*", "@all", "https://", "\n# Title", "\n1. "} {
		if strings.Contains(outsideCode, live) {
			t.Errorf("%q is live in\n%s", live, outsideCode)
		}
	}
	if !strings.Contains(got, `\<b\>x\</b\> \[a\](b) \*c\*`) {
		t.Errorf("the text was lost:\n%s", got)
	}
}

func TestAHostedClustersHeadlineNamesNoMachineConfig(t *testing.T) {
	d := pausedMaster()
	d.Upgrade, d.Findings[0].Rollout = nil, true
	if got := text(t, report.Triage(d, report.Options{}), report.Terminal{}); !strings.HasPrefix(got, "prod-east: replacement of nodes is stuck") {
		t.Errorf("got\n%s", got)
	}
}

func TestAFarUpdateShowsItsNextStep(t *testing.T) {
	d := pausedMaster()
	d.Readiness = &triage.Readiness{Plan: &triage.Plan{To: "4.12.1", Steps: []triage.PlanStep{
		{Done: true}, {NextStep: triage.NextStep{Text: "Resume the pool.", Command: "oc patch mcp/worker"}},
	}}}
	const want = "On the way to 4.12.1, step 2 of 2 is next. Resume the pool.\n      oc patch mcp/worker --context east\n"
	if got := text(t, report.Triage(d, report.Options{ClusterFlags: []string{"--context", "east"}}), report.Terminal{}); !strings.Contains(got, want) {
		t.Errorf("got\n%s", got)
	}
}
