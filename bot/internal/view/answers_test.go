package view

import (
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

func TestStatusPutsTheWorstFirstAndOwnsUpToOldData(t *testing.T) {
	fleet := Fleet{Threads: map[string]string{"stuck-long": "https://slack.example.com/t"}, Clusters: []store.Cluster{
		{Name: "a-fine", Verdict: triage.Healthy, PolledAt: ago(2 * time.Hour)},
		{Name: "b-warned", Verdict: triage.Healthy, Warnings: 1, PolledAt: now},
		{Name: "dark", Verdict: triage.Unknown, Headline: "unreachable", Since: now, PolledAt: now},
		{Name: "moving", Verdict: triage.Progressing, Version: "4.16.1", Target: "4.16.9", Percent: 40, Since: now, PolledAt: now},
		{Name: "stuck-just", Verdict: triage.Stuck, Since: ago(time.Minute), PolledAt: now},
		{Name: "stuck-long", Verdict: triage.Stuck, Since: ago(time.Hour), PolledAt: now},
	}}
	shows(t, Status(fleet, "", now).text(), "6 clusters", "2 stuck · ⚫ 1 unreadable · 🔵 1 updating · 🟢 2 healthy",
		"stuck-long", "https://slack.example.com/t", "stuck-just", "dark", "unreachable", "moving 4.16.1 → 4.16.9 · 40%",
		"b-warned", "a-fine", "last polled 2h ago", "The oldest poll is from 12 Jun 2026 10:00 UTC, 2h before")
}

func TestCheckIsGreenOnlyWhenAllWasRead(t *testing.T) {
	spots := []triage.BlindSpot{{What: "budgets", Why: "forbidden"}}
	for want, d := range map[string]triage.Diagnosis{
		"🟢 c: nothing blocks the next update":         {Readiness: &triage.Readiness{}},
		"🟡 c: in what was checked, nothing blocks":    {Readiness: &triage.Readiness{}, BlindSpots: spots},
		"⚫ c: too little could be read":               {Readiness: &triage.Readiness{}, Verdict: triage.Unknown},
		"🟡 c: the next minor update would be blocked": {Readiness: &triage.Readiness{Blocked: true, Minor: []string{"k"}}},
		"🔴 c: the update to 4.17.1 would be blocked":  {Readiness: &triage.Readiness{Blocked: true, Target: "4.17.1"}},
	} {
		d.Cluster = "c"
		shows(t, Check(&d, now).text(), want)
	}
}

func TestReportKeepsClusterTextOutOfItsMarkup(t *testing.T) {
	cause := pausedMaster().Cause
	cause.Finding.Summary = "see [here](https://evil.example.com) <b>\n# now"
	cause.Finding.Evidence[0].Value = "true\r```\n# heading"
	past := Past{Cluster: store.Cluster{Name: "../prod"}, Events: []store.Event{
		{At: ago(time.Hour), Kind: store.EventOpened, Summary: "paused", Cause: &cause},
		{At: ago(time.Minute), Kind: store.EventResolved, Summary: "paused"},
	}}
	audit := []store.AuditRecord{{At: ago(10 * time.Minute), Fix: "resume-pool", Title: "Resume master pool", Action: "approved", User: "U1", UserName: "ann"}}

	file := Report(past, &triage.Diagnosis{Verdict: triage.Healthy}, audit, false, now).file
	shows(t, string(file.Content), "## Timeline", "**2026-06-12 11:00:00**", "see `[here](https://evil.example.com)` \\<b\\> \\# now",
		"owned by Mozilla", "\n    true\\r```\n    # heading\n", "Resume master pool: approved by ann.", "**2026-06-12 11:59:00**", "!secret words")
	if file.Name != "report-..-prod-20260612-1200.md" {
		t.Errorf("the file is named %q", file.Name)
	}
}

func TestStatusSaysWhoHasEachClusterAndAgreesWithItsThread(t *testing.T) {
	open := func(cluster string, age time.Duration) store.Incident {
		return store.Incident{Cluster: cluster, FirstSeen: ago(age), Cause: store.Cause{Severity: triage.Blocker}}
	}
	taken, acked, snoozed, woken := open("a", 4*time.Hour), open("b", 3*time.Hour), open("c", 2*time.Hour), open("d", time.Hour)
	taken.TakenBy, taken.AckedBy, acked.AckedBy = "U1", "U9", "U2"
	snoozed.SnoozedBy, snoozed.SnoozedUntil, woken.SnoozedBy, woken.SnoozedUntil = "U3", now.Add(time.Hour), "U4", ago(time.Minute)
	fleet := Fleet{Incidents: []store.Incident{taken, acked, snoozed, woken, open("c", time.Minute)}}
	for _, cluster := range []string{"d", "c", "b", "a"} {
		fleet.Clusters = append(fleet.Clusters, store.Cluster{Name: cluster, Verdict: triage.Stuck, Since: ago(time.Minute), PolledAt: now})
	}
	shows(t, Status(fleet, "", now).text(), "a for 4h", "taken by @U1", "b for 3h", "acknowledged by @U2",
		"c for 2h", "snoozed until", "by @U3 · nobody has 1 other blocker", "d for 1h", "!U4", "!U9")
	shows(t, Digest(Period{Fleet: fleet}, now).text(), "a for 4h", "!@U")
}

func TestStatusDoesNotCallAHarmfulUpdateStuck(t *testing.T) {
	fleet := Fleet{Clusters: []store.Cluster{{Name: "a", Verdict: triage.Stuck, Moving: true, Since: now, PolledAt: now}}}
	shows(t, Status(fleet, "", now).text(), "1 updating and breaking workloads", "- a", "!stuck", "!Stuck")
}

func TestWhyOpensOnItsFirstFindingAlone(t *testing.T) {
	inc := pausedMaster()
	d := &triage.Diagnosis{
		Cluster: "c", Verdict: triage.Stuck, Progress: triage.Progress{OperatorsTotal: 3}, Upgrade: &triage.Upgrade{To: "4.17.1"},
		Findings:   []triage.Finding{*inc.Finding, {Key: "other", Severity: triage.Warning, Summary: "Another fault."}},
		BlindSpots: []triage.BlindSpot{{What: "budgets", Why: "forbidden"}},
	}
	d.Findings[0].Severity = triage.Blocker
	pages := Why(Cluster{Diagnosis: d, Incidents: []store.Incident{inc}, Fixes: map[string][]chat.Block{}}, true, now).Pages(chat.InMessage)
	if len(pages) != 3 {
		t.Fatalf("got %d pages, want the cause, the rest and the evidence", len(pages))
	}
	shows(t, pages[0].String(), "Cause: ", "[Acknowledge]", "[Take it]", "Next: 1 more finding, what could not be read, the evidence", "!Another fault", "!operators: ")
	shows(t, pages[1].String(), "Another fault.", "operators: 0 of 3", "budgets: forbidden")
	shows(t, pages[2].String(), "spec.paused")
}

func TestWhatALongCausePushesOffWhysFirstPageIsOnTheSecond(t *testing.T) {
	inc := pausedMaster()
	inc.Finding.Severity, inc.Finding.Summary = triage.Blocker, strings.Repeat("A long account. ", 20)
	inc.Finding.Details, inc.Finding.Explains = []string{inc.Finding.Summary}, []triage.Ref{{Kind: "Node", Name: "n"}}
	fixes := []chat.Block{
		chat.Para(chat.Text(strings.Repeat("Its effect. ", 15))), chat.Buttons(chat.Button{Label: "One"}),
		chat.Para(chat.Text("The other's effect.")), chat.Buttons(chat.Button{Label: "Two"}),
	}
	c := Cluster{
		Diagnosis: &triage.Diagnosis{Verdict: triage.Stuck, Findings: []triage.Finding{*inc.Finding}},
		Incidents: []store.Incident{inc}, Fixes: map[string][]chat.Block{inc.Finding.Key: fixes},
	}
	pages := Why(c, true, now).Pages(chat.InMessage)
	shows(t, pages[0].String(), "Cause: ", "[One]", "![Two]", "![Take it]")
	shows(t, pages[1].String(), "A long account.", "This explains", "The other's effect.", "[Two]", "[Take it]", "spec.paused")
}
