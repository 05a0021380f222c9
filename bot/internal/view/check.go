package view

import (
	"fmt"
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/triage"
)

// Check says what would block a cluster's next update.
func Check(diagnosis *triage.Diagnosis, now time.Time) *Document {
	d := &Document{title: readinessTitle(diagnosis), footer: freshness("Read ", diagnosis.ObservedAt, now)}
	if up := diagnosis.Upgrade; up != nil {
		d.say("The " + work(up.From, up.To) + " is not finished.")
	}
	findings := slices.Concat(diagnosis.Findings, diagnosis.Unexplained)
	for _, group := range []struct {
		scope triage.Scope
		label string
	}{
		{triage.AllUpdates, "🔴 Blocks any update: "},
		{triage.MinorUpdates, "🟡 Blocks a minor update: "},
		{"", "ℹ️ Worth a look: "},
	} {
		for _, f := range findings {
			if f.Blocks == group.scope {
				d.add(findingBlocks(chat.Bold(group.label), &f, false)...)
				d.addNextSteps(diagnosis.Cluster, []triage.Finding{f})
			}
		}
	}
	if r := diagnosis.Readiness; r != nil && diagnosis.Verdict != triage.Unknown {
		d.say(fmt.Sprintf("Updates on offer: %d recommended, %d with a known risk.", r.Recommended, r.Conditional))
		d.list("Known risks", riskLines(r.Risks))
	}
	d.addBlindSpots(diagnosis.BlindSpots)
	return d
}

func readinessTitle(d *triage.Diagnosis) string {
	r, who := d.Readiness, name(d.Cluster)
	update := "the next update"
	if r != nil && r.Target != "" {
		update = "the update to " + name(r.Target)
	}
	switch {
	case r == nil, !r.Blocked && d.Verdict == triage.Unknown:
		return fmt.Sprintf("⚫ %s: too little could be read to tell what blocks %s", who, update)
	case r.Blocked && r.Target == "" && len(r.Patch) == 0:
		return "🟡 " + who + ": the next minor update would be blocked, and a patch update would not"
	case r.Blocked:
		return fmt.Sprintf("🔴 %s: %s would be blocked", who, update)
	case len(d.BlindSpots) > 0:
		return fmt.Sprintf("🟡 %s: nothing that could be read blocks %s", who, update)
	}
	return fmt.Sprintf("🟢 %s: nothing known blocks %s", who, update)
}

// riskLines shows each risk's address as text: it comes from the cluster, so it gets no link.
func riskLines(risks []triage.UpdateRisk) []chat.Line {
	var lines []chat.Line
	for _, risk := range risks {
		exposure := risk.Exposure
		if exposure == "unknown" {
			exposure = "exposure unknown"
		}
		lines = append(lines, chat.Line{
			chat.Bold(name(risk.Name)),
			chat.Textf(" (%s; %s) %s %s", exposure, some(risk.Versions, 3), sentence(risk.Message), name(risk.URL)),
		})
	}
	return lines
}
