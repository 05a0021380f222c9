package triage_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

var now = time.Date(2026, 6, 12, 12, 0, 0, 0, time.UTC)

func diagnose(source triage.Source, playbooks ...*triage.Playbook) *triage.Diagnosis {
	return triage.Diagnose(context.Background(), source, playbooks, triage.Options{Now: now, Deep: true})
}

func reporting(findings ...triage.Finding) *triage.Playbook {
	return &triage.Playbook{ID: "test", Run: func(*triage.Cluster) []triage.Finding { return slices.Clone(findings) }}
}

func node(name string) triage.Ref { return triage.Nodes.Ref("", name) }

func TestVerdicts(t *testing.T) {
	healthy := func() *scenario.Cluster { return scenario.Healthy(now) }
	degraded := func(c *scenario.Cluster) *scenario.Cluster {
		return c.Degraded("dns", "Odd", "nobody knows", time.Hour)
	}
	for name, k := range map[string]struct {
		cluster *scenario.Cluster
		want    triage.Verdict
	}{
		"at rest":                      {healthy(), triage.Healthy},
		"a young symptom":              {healthy().Degraded("dns", "Odd", "", time.Minute), triage.Healthy},
		"an old one":                   {degraded(healthy()), triage.Degraded},
		"an old one in an update":      {degraded(healthy().Updating(scenario.NextPatch, time.Minute)), triage.Stuck},
		"an old one, with much unread": {degraded(healthy()).Unread(triage.Nodes.Resource, triage.ClusterVersions.Resource), triage.Degraded},
		"a rollout":                    {healthy().Rendered("worker", time.Minute), triage.Progressing},
		"a paused rollout":             {healthy().Rendered("worker", time.Hour).Paused("worker", "oc", time.Hour), triage.Held},
		"no version read":              {healthy().Unread(triage.ClusterVersions.Resource), triage.Unknown},
		"no operators read":            {healthy().Unread(triage.Operators.Resource), triage.Unknown},
		"no pools read":                {healthy().Unread(triage.Pools.Resource), triage.Unknown},
		"no nodes read":                {healthy().Unread(triage.Nodes.Resource), triage.Unknown},
		"not OpenShift":                {healthy().Remove(triage.ClusterVersions.Resource, "", ""), triage.Unknown},
		"no operators at all":          {healthy().Remove(triage.Operators.Resource, "", ""), triage.Unknown},
	} {
		d := diagnose(k.cluster.Source())
		if d.Verdict != k.want || d.Verdict == triage.Unknown && !d.BlindSpots[0].Core {
			t.Errorf("%s: got %s with blind spots %v, want %s", name, d.Verdict, d.BlindSpots, k.want)
		}
	}
}

func TestASymptomThatNobodyExplainsKeepsItsOwnWords(t *testing.T) {
	d := diagnose(scenario.Healthy(now).Degraded("dns", "Odd", "upstream https://u:hunter2@dns.example.com is away", time.Hour).Source())
	const want = "ClusterOperator dns has been degraded for 1h. It says: upstream https://***@dns.example.com is away"
	if len(d.Unexplained) != 1 || d.Unexplained[0].Summary != want || strings.Contains(d.Unexplained[0].Evidence[0].Value, "hunter2") {
		t.Errorf("got %+v", d.Unexplained)
	}
}

func TestConsequencesFoldBeneathTheirCause(t *testing.T) {
	d := diagnose(scenario.Healthy(now).Source(), reporting(
		triage.Finding{Severity: triage.Blocker, Subject: node("c"), CausedBy: []triage.Ref{node("b")}},
		triage.Finding{Severity: triage.Blocker, Subject: node("b"), CausedBy: []triage.Ref{node("a")}},
		triage.Finding{Severity: triage.Warning, Subject: node("a"), Explains: []triage.Ref{node("a")}},
		triage.Finding{Severity: triage.Note, Subject: node("wait"), Explains: []triage.Ref{node("wait")}},
		triage.Finding{Severity: triage.Blocker, Subject: node("d"), CausedBy: []triage.Ref{node("wait")}},
		triage.Finding{Severity: triage.Blocker, Subject: node("x"), CausedBy: []triage.Ref{node("y")}},
		triage.Finding{Severity: triage.Blocker, Subject: node("y"), CausedBy: []triage.Ref{node("x")}},
	))
	var got []string
	for _, f := range d.Findings {
		line := string(f.Severity) + " " + f.Subject.Name
		for _, consequence := range f.Consequences {
			line += " < " + consequence.Subject.Name
		}
		got = append(got, line)
	}
	// A cause is raised to its consequence's severity, a note hides no blocker, and a cycle loses nothing.
	if want := []string{"blocker a < b < c", "blocker d", "blocker y < x", "note wait"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestACauseBlocksWhatItsConsequenceBlocks(t *testing.T) {
	d := diagnose(scenario.Healthy(now).Source(), reporting(
		triage.Finding{Severity: triage.Warning, Subject: node("a"), Explains: []triage.Ref{node("b")}},
		triage.Finding{Severity: triage.Warning, Subject: node("b"), CausedBy: []triage.Ref{node("b")}, Blocks: triage.MinorUpdates},
	))
	if !slices.Equal(d.Readiness.Minor, []string{"test/a"}) || len(d.Readiness.Patch) > 0 {
		t.Errorf("got %+v", d.Readiness)
	}
}

func TestAnUndeclaredReadStopsOnlyItsPlaybook(t *testing.T) {
	nosy := &triage.Playbook{ID: "nosy", Run: func(c *triage.Cluster) []triage.Finding {
		triage.Pods.List(c, triage.Filter{})
		return []triage.Finding{{Severity: triage.Blocker, Subject: node("nosy")}}
	}}
	d := diagnose(scenario.Healthy(now).Source(), nosy, reporting(triage.Finding{Severity: triage.Note, Subject: node("a")}))
	if len(d.Findings) != 1 || d.Findings[0].Key != "test/a" || len(d.BlindSpots) != 1 || !strings.Contains(d.BlindSpots[0].Why, "reads pods without declaring") {
		t.Errorf("got %+v and %+v", d.Findings, d.BlindSpots)
	}
}

type counting struct {
	triage.Source
	reads atomic.Int32
}

func (c *counting) Read(ctx context.Context, q triage.Query) ([]json.RawMessage, error) {
	c.reads.Add(1)
	return c.Source.Read(ctx, q)
}

func TestEachQuestionIsAskedOnce(t *testing.T) {
	source := &counting{Source: scenario.Healthy(now).Source()}
	lister := &triage.Playbook{ID: "lister", Reads: []triage.Readable{triage.Pods}, Run: func(c *triage.Cluster) []triage.Finding {
		triage.Pods.List(c, triage.Filter{Namespace: "a"})
		return nil
	}}
	diagnose(source, lister, lister, lister)
	if got := source.reads.Load(); got != 5 {
		t.Errorf("got %d reads, want the four of the core and one more", got)
	}
}

func TestManyFailedReadsOfAKindAreOneBlindSpot(t *testing.T) {
	lister := &triage.Playbook{ID: "lister", Reads: []triage.Readable{triage.Pods}, Run: func(c *triage.Cluster) []triage.Finding {
		for _, namespace := range []string{"e", "d", "c", "b", "a"} {
			triage.Pods.List(c, triage.Filter{Namespace: namespace})
		}
		return nil
	}}
	d := diagnose(scenario.Healthy(now).Unread(triage.Pods.Resource).Source(), lister)
	want := triage.BlindSpot{What: "pods (a, b, c, 2 more)", Why: "forbidden", Kind: "Pod", Command: "oc get pods -A -o yaml --show-managed-fields"}
	if d.Verdict != triage.Healthy || !slices.Equal(d.BlindSpots, []triage.BlindSpot{want}) {
		t.Errorf("got %s with %+v", d.Verdict, d.BlindSpots)
	}
}

func TestBlindSpotsBehindAFindingComeFirst(t *testing.T) {
	precaution := &triage.Playbook{ID: "precaution", Reads: []triage.Readable{triage.APIServices}, When: triage.DeepOnly, Run: func(c *triage.Cluster) []triage.Finding {
		triage.APIServices.List(c, triage.Filter{})
		return nil
	}}
	finder := &triage.Playbook{ID: "finder", Reads: []triage.Readable{triage.Pods}, Run: func(c *triage.Cluster) []triage.Finding {
		triage.Pods.List(c, triage.Filter{Namespace: "a"})
		return []triage.Finding{{Severity: triage.Blocker, Subject: node("a")}}
	}}
	d := diagnose(scenario.Healthy(now).Unread(triage.Pods.Resource).Unread(triage.APIServices.Resource).Source(), precaution, finder)
	if len(d.BlindSpots) != 2 || d.BlindSpots[0].What != "pods in a" {
		t.Errorf("got %+v", d.BlindSpots)
	}
}

func TestAnUnreadLogGivesOneCommandWhicheverRunWasAskedForFirst(t *testing.T) {
	for _, order := range [][]bool{{true, false}, {false, true}} {
		reader := &triage.Playbook{ID: "reader", Reads: []triage.Readable{triage.Logs}, Run: func(c *triage.Cluster) []triage.Finding {
			for _, previous := range order {
				c.Logs(triage.LogQuery{Namespace: "a", Pod: "b", Container: "c", Previous: previous})
			}
			return nil
		}}
		d := diagnose(withoutLogs{scenario.Healthy(now).Source()}, reader)
		if len(d.BlindSpots) != 1 || d.BlindSpots[0].Command != "oc logs pod/b -n a -c c --previous" {
			t.Errorf("asked in the order %v, got %+v", order, d.BlindSpots)
		}
	}
}

type withoutLogs struct{ triage.Source }

func (withoutLogs) Logs(context.Context, triage.LogQuery) (string, error) {
	return "", errors.New("forbidden")
}

func TestOnlyWhatAPollMissesIsMarkedDeep(t *testing.T) {
	d := diagnose(scenario.Healthy(now).Source(), &triage.Playbook{ID: "test", Run: func(c *triage.Cluster) []triage.Finding {
		findings := []triage.Finding{{Severity: triage.Note, Subject: node("always")}}
		if c.Deep() {
			findings = append(findings, triage.Finding{Severity: triage.Note, Subject: node("deep")})
		}
		return findings
	}})
	if len(d.Findings) != 2 || d.Findings[0].Deep || !d.Findings[1].Deep {
		t.Errorf("got %+v", d.Findings)
	}
}

func TestListsAreNeverNull(t *testing.T) {
	data, err := json.Marshal(diagnose(scenario.PausedMaster(now).Source(), reporting(triage.Finding{Severity: triage.Note, Subject: node("a")})))
	if err != nil || strings.Contains(string(data), "null") {
		t.Errorf("got %s, %v", data, err)
	}
}

func TestPhases(t *testing.T) {
	tail := func() *scenario.Cluster {
		return scenario.Healthy(now).UpdatingNodes(scenario.NextPatch, time.Hour).Updated(time.Minute, "master-0", "master-1", "master-2").Completed(10 * time.Minute)
	}
	for want, c := range map[triage.Phase]*scenario.Cluster{
		triage.PhaseRequested:    scenario.Healthy(now).Requested(scenario.NextPatch, time.Minute),
		triage.PhaseInstalling:   scenario.Healthy(now).Installing(scenario.NextPatch, time.Minute),
		triage.PhaseControlPlane: scenario.Healthy(now).Updating(scenario.NextPatch, time.Minute),
		triage.PhaseWorkers:      tail(),
	} {
		if got := diagnose(c.Source()).Upgrade; got == nil || got.Phase != want || got.To != scenario.NextPatch {
			t.Errorf("got %+v, want phase %s", got, want)
		}
	}
	if got := diagnose(tail().Rendered("worker", time.Minute).Source()).Upgrade; got != nil {
		t.Errorf("a change of config after the update reads as %+v", got)
	}
}
