package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/triage"
)

const (
	mostNodes   = 6
	mostHoldups = 5

	harmIcon = "⚠️"
)

// Upgrade is the one message that follows an upgrade, and sums it up at the end.
func Upgrade(up store.Upgrade, now time.Time) chat.Message {
	if !up.EndedAt.IsZero() {
		return upgradeSummary(up)
	}
	verdict, state := upgradeVerdict(up), upgradeState(up)
	icon := verdictLooks[verdict].icon
	if up.Harm != "" {
		state = append(state, chat.Bold("\nBroken: "), chat.Text(sentence(up.Harm)))
		if verdict == triage.Progressing || verdict == triage.Held {
			icon = harmIcon
		}
	}
	title := fmt.Sprintf("%s %s: %s", icon, name(up.Cluster), moving(up.From, up.To))
	return chat.New(title, chat.Para(chat.Bold(title)), chat.Para(state...)).
		With(progressBlocks(up.Progress)...).
		With(chat.Context(pace(up, now)...))
}

// UpgradeMoved takes the place of an upgrade's message when another channel gets it.
func UpgradeMoved(up store.Upgrade, channel string) chat.Message {
	title := name(up.Cluster) + ": " + moving(up.From, up.To)
	return chat.New(title, chat.Para(chat.Bold(title)), chat.Context(chat.Text("This is now followed in "), chat.Channel(channel)))
}

// upgradeVerdict shows an upgrade as stuck only once an incident says so: a brief blocker is no alarm.
func upgradeVerdict(up store.Upgrade) triage.Verdict {
	switch {
	case up.Verdict == triage.Unknown, up.Verdict == triage.Held:
		return up.Verdict
	case slices.ContainsFunc(up.Holdups, lasting):
		return triage.Stuck
	}
	return triage.Progressing
}

func lasting(h store.Holdup) bool { return h.Until.IsZero() }

func upgradeState(up store.Upgrade) chat.Line {
	line := chat.Line{chat.Textf("%s · %d%%", cmp.Or(describe.Phases[up.Phase], "Updating"), up.Percent)}
	switch upgradeVerdict(up) {
	case triage.Unknown:
		return append(line, chat.Text("\nThe cluster is not answering. This is how it stood at "), chat.Time(up.SeenAt), chat.Text("."))
	case triage.Held:
		if up.Harm != "" {
			return append(line, chat.Text("\nWaiting on a paused pool."))
		}
		return append(line, chat.Text("\nWaiting on a pause that looks planned."))
	case triage.Stuck:
		return append(line, chat.Bold("\nBlocked: "), chat.Text(sentence(up.Holdups[slices.IndexFunc(up.Holdups, lasting)].Summary)))
	}
	return line
}

func pace(up store.Upgrade, now time.Time) chat.Line {
	line := chat.Line{chat.Text("Started "), chat.Time(up.StartedAt), chat.Text(runningAge(" · running for ", now.Sub(up.StartedAt)))}
	if upgradeVerdict(up) == triage.Progressing && up.Estimate.After(now) {
		show := chat.Clock
		if up.Estimate.Sub(now) > 12*time.Hour {
			show = chat.Time
		}
		line = append(line, chat.Text(" · at this pace, done about "), show(up.Estimate.Add(ageStep).Truncate(ageStep)))
	}
	return line
}

func progressBlocks(p triage.Progress) []chat.Block {
	var bars []string
	if p.OperatorsTotal > 0 {
		bars = append(bars, bar("operators", p.OperatorsDone, p.OperatorsTotal))
	}
	for _, pool := range p.Pools[:min(len(p.Pools), describe.MostPools)] {
		text := bar(name(pool.Name)+" nodes", pool.Updated, pool.Total)
		if pool.Paused {
			text += " (paused)"
		}
		bars = append(bars, text)
	}
	if len(p.Pools) > describe.MostPools {
		bars = append(bars, "and "+triage.Count(len(p.Pools)-describe.MostPools, "more pool"))
	}

	var nodes []chat.Line
	for _, node := range p.Nodes {
		line := chat.Line{chat.Code(name(node.Name)), chat.Text(" " + name(node.Step))}
		if !node.Since.IsZero() {
			line = append(line, chat.Text(" since "), chat.Clock(node.Since))
		}
		nodes = append(nodes, line)
	}
	return []chat.Block{
		chat.Para(chat.Text(strings.Join(bars, "\n"))),
		chat.List(firstLines(nodes, mostNodes)...),
		aside("Operators to go: ", some(p.OperatorsBehind, 3)),
	}
}

// bar is empty only before the first step, and full only after the last.
func bar(label string, done, total int) string {
	const cells = 10
	full := min(max(done*cells/max(total, 1), min(done, 1), 0), cells)
	return fmt.Sprintf("%s%s %s: %d of %d", strings.Repeat("▰", full), strings.Repeat("▱", cells-full), label, done, total)
}

func upgradeSummary(up store.Upgrade) chat.Message {
	title := outcomeIcon(up) + " " + name(up.Cluster) + ": " + outcome(up)
	var holdups []chat.Line
	for _, h := range up.Holdups {
		lasted := triage.Age(cmp.Or(h.Until, up.EndedAt).Sub(h.From))
		line := chat.Line{chat.Bold(lasted + ": "), chat.Text(recap(h.Summary))}
		if h.Earlier != "" {
			line = append(line, chat.Text(" Before that: "+recap(h.Earlier)))
		}
		holdups = append(holdups, append(line, mentions(" Fix approved by ", h.FixedBy...)...))
	}
	var blocked string
	if len(holdups) > 0 {
		blocked = "What blocked it, and for how long:"
	} else if up.Outcome == store.UpgradeCompleted {
		blocked = "Nothing blocked it."
	}
	times := chat.Line{chat.Text("From "), chat.Time(up.StartedAt), chat.Text(" to "), chat.Time(up.EndedAt)}
	if up.Comparison != nil && up.Outcome == store.UpgradeCompleted {
		times = append(times, chat.Text(" · watched until "), chat.Time(up.Comparison.Until))
	}
	return chat.New(title,
		chat.Para(chat.Bold(title)),
		chat.Para(chat.Text(blocked)),
		chat.List(firstLines(holdups, mostHoldups)...),
		chat.Para(chat.Text(comparison(up))),
		chat.Context(times...))
}

// comparison says what the upgrade broke. Only a completed one is said to have broken nothing, and an install has no before.
func comparison(up store.Upgrade) string {
	if len(up.Broken())+len(up.Mended) == 0 && (up.Outcome != store.UpgradeCompleted || up.From == "") {
		return ""
	}
	text := describe.Comparison(up.Comparison)
	if len(up.Mended) > 0 {
		if len(up.Broken()) == 0 {
			text = "Apart from that: " + text
		}
		text = "Broken for a time, and mended since: " + sentence(describe.Objects(up.Mended, 3)) + ". " + text
	}
	return shorten(text, maxQuote)
}

func outcomeIcon(up store.Upgrade) string {
	switch {
	case len(up.Broken()) > 0:
		return harmIcon
	case up.Outcome == store.UpgradeCompleted:
		return "✅"
	}
	return "⚪"
}

// outcome says how an upgrade ended, and what it broke.
func outcome(up store.Upgrade) string {
	switch {
	case len(up.Broken()) > 0:
		return ending(up) + "; it broke " + recap(describe.Objects(up.Broken(), 1))
	case len(up.Mended) > 0:
		return ending(up) + "; what it broke is mended"
	}
	return ending(up)
}

func ending(up store.Upgrade) string {
	took := triage.Age(up.EndedAt.Sub(up.StartedAt))
	switch up.Outcome {
	case store.UpgradeCompleted:
		if up.From == "" {
			return fmt.Sprintf("installed %s in %s", name(up.To), took)
		}
		return fmt.Sprintf("upgraded %s in %s", move(up.From, up.To), took)
	case store.UpgradeReplaced:
		return fmt.Sprintf("now another cluster; the earlier one was %s into the upgrade %s, and its outcome is not known", took, move(up.From, up.To))
	case store.UpgradeUnwatched:
		return fmt.Sprintf("no longer watched, %s into the upgrade %s", took, move(up.From, up.To))
	}
	return fmt.Sprintf("the upgrade %s was abandoned after %s", move(up.From, up.To), took)
}
