package view

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/lab/browser"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
	"github.com/upgradebot/upgradebot/triage"
)

var now = time.Date(2026, 6, 12, 12, 0, 0, 0, time.UTC)

func ago(d time.Duration) time.Time { return now.Add(-d) }

// shows fails unless the texts appear in this order. One that starts with "!" must not appear at all.
func shows(t *testing.T, got string, texts ...string) {
	t.Helper()
	rest := got
	for _, text := range texts {
		if unwanted, ok := strings.CutPrefix(text, "!"); ok {
			if strings.Contains(got, unwanted) {
				t.Errorf("%q should not be in:\n%s", unwanted, got)
			}
		} else if _, rest, ok = strings.Cut(rest, text); !ok {
			t.Fatalf("%q is missing, or out of order, in:\n%s", text, got)
		}
	}
}

func pausedMaster() store.Incident {
	pool := triage.Ref{Kind: "MachineConfigPool", Name: "master"}
	f := &triage.Finding{
		Key: "paused-pool/master", Playbook: "paused-pool", Severity: triage.Blocker, Subject: pool, Blocks: triage.AllUpdates,
		Summary: "The master pool is paused.", Details: []string{"Paused from a web browser."}, Since: ago(30 * 24 * time.Hour),
		Explains: []triage.Ref{{Kind: "ClusterOperator", Name: "machine-config"}, triage.VersionRef},
		Evidence: []triage.Evidence{
			{Object: pool, Field: "spec.paused", Value: "true", Manager: "Mozilla", Since: ago(4 * time.Hour), Command: "oc get mcp/master"},
			{Object: triage.Ref{Kind: "Pod", Namespace: "ns", Name: "p"}, Field: "log", Value: "panic: secret words", Log: true, Command: "oc logs p"},
		},
		NextSteps: []triage.NextStep{{Text: "Ask why it was paused."}},
		Fixes:     []triage.Fix{{Title: "Resume master pool", Command: "oc patch mcp/master"}},
	}
	return store.Incident{
		ID: "i1", Cluster: "prod-east", Verdict: triage.Stuck, Version: "4.16.1", Target: "4.16.9", Updating: true,
		Cause:     store.Cause{Kind: store.IncidentFinding, Key: f.Key, Severity: f.Severity, Summary: f.Summary, Finding: f},
		FirstSeen: ago(time.Hour), OpenedAt: ago(55 * time.Minute), UpgradeStartedAt: ago(192 * time.Minute),
	}
}

func TestIncident(t *testing.T) {
	blind := store.Cause{Kind: store.IncidentBlind, Severity: triage.Blocker, Summary: "token expired (401)"}
	for name, test := range map[string]struct {
		change func(*store.Incident)
		want   []string
	}{
		"open, and aged from the upgrade's start and not the older pause": {func(*store.Incident) {}, []string{
			"🔴 prod-east: upgrade to 4.16.9 is stuck for 3h 10m", "Cause: The master pool is paused.", "Paused from a web browser.",
			"This explains: ClusterOperator machine-config; ClusterVersion", "[Resume master pool]", "[Acknowledge] [Snooze 4h] [Check again]", "![Mark",
		}},
		"acknowledged": {func(i *store.Incident) { i.AckedBy = "U1" }, []string{"[Acknowledged] [Snooze 4h] [Check again]", "acknowledged by @U1"}},
		"taken": {
			func(i *store.Incident) { i.AckedBy, i.TakenBy = "U1", "U1" },
			[]string{"[Acknowledged] [Snooze 4h] [Check again]\n[Take it] [Support case]", "taken by @U1", "!acknowledged by"},
		},
		"harm on many clusters": {
			func(i *store.Incident) {
				i.Finding.Harm, i.Cluster, i.Members = true, "", []store.Member{{Cluster: "a"}, {Cluster: "b"}}
			},
			[]string{"2 clusters: an update has broken workloads", "[Take it]", "!blocked them", "![Support"},
		},
		"snoozed": {
			func(i *store.Incident) { i.SnoozedBy, i.SnoozedUntil = "U1", now.Add(time.Hour) },
			[]string{"💤", "[Unsnooze]", "snoozed until 12 Jun 2026 13:00 UTC by @U1"},
		},
		"a snooze that ran out": {func(i *store.Incident) { i.SnoozedUntil = ago(time.Second) }, []string{"🔴", "[Snooze 4h]", "!snoozed"}},
		"planned": {
			func(i *store.Incident) { i.PlannedBy, i.PlannedUntil = "U1", now.Add(PlanFor) },
			[]string{"the master pool is paused as planned", "planned until 19 Jun", "![Mark", "!stuck"},
		},
		"a warning at rest": {
			func(i *store.Incident) { i.Severity, i.Verdict, i.Updating = triage.Warning, triage.Healthy, false },
			[]string{"🟡 prod-east: the next update will be blocked", "[Mark as planned (7d)]"},
		},
		"resolved": {
			func(i *store.Incident) { i.ResolvedAt, i.FixedBy = now, []string{"U1", "U2"} },
			[]string{"✅ prod-east: resolved after 3h 12m", "The master pool is paused.", "\n[Support case]\n", "fix approved by @U1, @U2", "![Ack", "![Take", "![Resume"},
		},
		"no longer watched is not mended": {func(i *store.Incident) { i.ResolvedAt, i.Unwatched = now, true }, []string{"no longer watched", "!✅", "!["}},
		"dark during an upgrade":          {func(i *store.Incident) { i.Cause = blind }, []string{"dark for 1h during its upgrade to 4.16.9", "token expired (401)"}},
		"unexplained": {
			func(i *store.Incident) { i.Kind, i.Finding = store.IncidentUnexplained, nil }, []string{"No known cause.", "!Cause:"},
		},
		"on many clusters": {func(i *store.Incident) {
			i.Cluster = ""
			for n := range 100 {
				i.Members = append(i.Members, store.Member{Cluster: fmt.Sprint("edge-", n), Resolved: n == 0})
			}
		}, []string{"99 clusters: the same cause has blocked them for 1h", "[Acknowledge]", "edge-1, ", "and 69 more", "Cleared on: edge-0"}},
	} {
		t.Run(name, func(t *testing.T) {
			inc := pausedMaster()
			test.change(&inc)
			shows(t, Incident(inc, []chat.Block{chat.Buttons(chat.Button{Label: "Resume master pool"})}, now).String(), test.want...)
		})
	}
}

func TestATimeInAPlaybooksWordsIsInTheReadersZone(t *testing.T) {
	inc := pausedMaster()
	inc.Finding.Details = []string{"Paused at or before 12 Jun 2026 08:00 UTC."}
	if cause := Incident(inc, nil, now).Blocks[1]; !slices.Contains(cause.Spans, chat.Time(ago(4*time.Hour))) {
		t.Errorf("the time is fixed text in %#v", cause.Spans)
	}
}

func TestAMinuteAloneChangesNoLiveMessage(t *testing.T) {
	later := now.Add(time.Minute)
	if a, b := Incident(pausedMaster(), nil, now), Incident(pausedMaster(), nil, later); a.String() != b.String() {
		t.Errorf("the incident changed:\n%s\n%s", a, b)
	}
	if a, b := Upgrade(runningUpgrade(), now), Upgrade(runningUpgrade(), later); a.String() != b.String() {
		t.Errorf("the upgrade changed:\n%s\n%s", a, b)
	}
}

func TestEvidence(t *testing.T) {
	inc := pausedMaster()
	shows(t, fmt.Sprint(Proof(inc, true)), "MachineConfigPool master", "spec.paused = true, owned by Mozilla, set at or before 12 Jun 2026 08:00 UTC",
		"oc get mcp/master", "panic: secret words", "What to do", "1. Ask why", "2. Resume master pool, by hand.", "oc patch mcp/master")
	shows(t, fmt.Sprint(Proof(inc, false)), "kept out of Slack", "oc logs p", "!secret words")

	inc.Finding.Fixes[0].Withheld = "etcd has no member to spare."
	shows(t, fmt.Sprint(Proof(inc, true)), "is not offered: etcd has no member to spare. Once you have made sure", "oc patch")
	inc.Finding.Fixes[0].Withheld, inc.Finding.Fixes[0].GovernedBy = "Change it in Git.", "Argo CD"
	shows(t, fmt.Sprint(Proof(inc, true)), "Change it in Git.", "!oc patch")

	inc.Finding.NextSteps[0].Command = "oc delete " + strings.Repeat("x", maxCommand)
	shows(t, fmt.Sprint(Proof(inc, true)), "too long for Slack", "!oc delete")

	inc.Members = []store.Member{{Cluster: "edge-1"}, {Cluster: "edge-2"}}
	shows(t, fmt.Sprint(Proof(inc, true)), "Evidence from edge-1", "What to do on edge-1")
}

func TestIncidentReply(t *testing.T) {
	inc := pausedMaster()
	reminder := Reminder(inc, now, []string{"S0ONCALL"}, nil)
	shows(t, reminder.String(), "prod-east", "Nobody has acknowledged this for 55m", "On call: @S0ONCALL")
	shows(t, reminder.Fallback, "prod-east", "The master pool is paused.")
	shows(t, IncidentReply(inc, store.Event{Kind: store.EventCauseChanged, Summary: "A node is down."}).String(), "The cause has changed: A node is down.", "!On call")
	shows(t, IncidentReply(inc, store.Event{Kind: store.EventSnoozed, User: "U1"}).String(), "Snooze ended by @U1.")
}

func TestTheLongestCauseAndItsButtonFitAPhonesFirstScreen(t *testing.T) {
	inc := pausedMaster()
	long := strings.Repeat("a long account of the fault ", 100)
	inc.Finding.Summary, inc.Finding.Details = long, []string{long, long}
	for n := range 500 {
		inc.Finding.Explains = append(inc.Finding.Explains, triage.Ref{Kind: "Node", Name: fmt.Sprintf("ip-10-0-0-%d.example.com", n)})
	}
	fix := []chat.Block{chat.Para(chat.Text("Resuming reboots 2 control-plane nodes, one at a time.")), chat.Buttons(chat.Button{Action: "fix", Label: "Resume master pool"})}

	workspace, client := localSlack(t)
	if _, err := client.Post(t.Context(), chat.Post{Channel: labslack.Channel, Message: Incident(inc, fix, now)}); err != nil {
		t.Fatal(err)
	}
	phone := browser.Open(t, workspace.URL())
	phone.WaitText(t, "Resume master pool")
	for _, text := range []string{"is stuck for", "Cause:", "Resume master pool"} {
		if !phone.OnScreen(t, text) {
			t.Errorf("%q needs scrolling", text)
		}
	}
}

func TestCheckedNeverCallsUnreadGone(t *testing.T) {
	inc, spots := pausedMaster(), []triage.BlindSpot{{What: "pods", Why: "forbidden"}}
	shows(t, Checked(inc, &triage.Diagnosis{Verdict: triage.Stuck, Findings: []triage.Finding{*inc.Finding}}).String(), "still there")
	shows(t, Checked(inc, &triage.Diagnosis{Verdict: triage.Progressing}).String(), "The cause is gone")
	shows(t, Checked(inc, &triage.Diagnosis{Verdict: triage.Unknown, BlindSpots: spots}).String(), "cannot be read", "forbidden", "!gone")
	shows(t, Checked(inc, &triage.Diagnosis{Verdict: triage.Healthy, BlindSpots: spots}).String(), "not everything could be read", "!gone")
}

func TestWhyOpensWithTheWorstAndAFarUpdatesNextStep(t *testing.T) {
	d := &triage.Diagnosis{
		Cluster: "east", Verdict: triage.Degraded,
		Findings:    []triage.Finding{{Key: "a", Severity: triage.Warning, Summary: "A gate is shut."}},
		Unexplained: []triage.Finding{{Key: "b", Severity: triage.Blocker, Summary: "dns is degraded."}},
	}
	d.Readiness = &triage.Readiness{Plan: &triage.Plan{To: "4.12.1", Steps: []triage.PlanStep{
		{Done: true}, {NextStep: triage.NextStep{Text: "Resume the pool.", Command: "oc patch mcp/worker"}},
	}}}
	shows(t, Why(Cluster{Diagnosis: d}, true, now).Pages(chat.InMessage)[0].String(),
		"Unexplained: dns is degraded.", "Warning: A gate is shut.", "step 2 of 2 is next. Resume the pool.", "oc patch mcp/worker --context east")
}

func TestTextIsShortenedBetweenWords(t *testing.T) {
	for text, want := range map[string]string{
		"the master pool is paused":                             "the master pool is paused",
		"the master pool is paused, so its nodes cannot update": "the master … cannot update",
		"abcdefg hijkl mnopq rstuv wxyzabc defghi":              "abcdefg hijkl … defghi",
		strings.Repeat("é", 40):                                 strings.Repeat("é", 13) + " … " + strings.Repeat("é", 13),
	} {
		if got := shorten(text, 29); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestOnlyRedHatsAddressesAreLinks(t *testing.T) {
	for address, want := range map[string]bool{
		"https://issues.redhat.com/browse/OCPBUGS-1": true, "https://redhat.com": true, "https://redhat.atlassian.net/browse/MCO-1": true,
		"http://issues.redhat.com/browse/OCPBUGS-1": false, "https://notredhat.com/": false, "https://redhat.com.example.com/": false,
		"https://redhat.com@example.com/": false, "https://me@redhat.com/": false, "https://other.atlassian.net/": false,
		"https://example.com/redhat.com": false, "https://redhat.com/" + strings.Repeat("a", maxAddress): false, "%": false, "": false,
	} {
		if got := riskAddress(address); (got.Kind == chat.LinkSpan) != want {
			t.Errorf("%q became %+v", address, got)
		}
	}
}
