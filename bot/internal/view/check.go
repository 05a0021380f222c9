package view

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/internal/standing"
	"github.com/upgradebot/upgradebot/triage"
)

var resultIcons = map[triage.CheckResult]string{triage.Pass: "🟢", triage.Warn: "🟡", triage.Fail: "🔴", triage.Unchecked: "⚫"}

// Check says what would block a cluster's next update. Slack shows the end of a message,
// so the first page is only the checklist, and what to do starts another.
func Check(diagnosis *triage.Diagnosis, now time.Time) *Document {
	ready := cmp.Or(diagnosis.Readiness, &triage.Readiness{})
	d := &Document{
		title:  resultIcons[standing.Worst(diagnosis)] + " " + name(diagnosis.Cluster) + ": " + sentence(standing.Headline(diagnosis)),
		footer: freshness("Read ", diagnosis.ObservedAt, now),
	}
	checks := standing.WorstFirst(ready.Checks)
	blind := standing.Of(diagnosis, false) == standing.Unknown
	if blind {
		d.addBlindSpots(diagnosis.BlindSpots)
	}
	d.addChecklist(checks)
	d.say(sentence(standing.NextStep(diagnosis).Text))
	d.say(sentence(standing.Cost(ready)))

	summary := len(d.rows)
	d.addPlan(diagnosis.Cluster, ready.Plan)
	d.addProblems(diagnosis, checks)
	var offers []chat.Line
	for _, line := range standing.Offers(ready, 4) {
		offers = append(offers, chat.Line{chat.Text(sentence(line))})
	}
	d.list("Updates on offer", offers)
	d.list("Known risks", riskLines(ready.Risks))
	if !blind {
		d.addBlindSpots(diagnosis.BlindSpots)
	}
	if len(checks) > 0 && len(d.rows) > summary {
		d.rows[summary].startsPage = true
	}
	return d
}

// addChecklist gives a line to each check that has a problem, and one to all the others of each result.
func (d *Document) addChecklist(checks []triage.ReadinessCheck) {
	titles := map[triage.CheckResult][]string{}
	for _, check := range checks {
		if len(check.Problems) == 0 {
			titles[check.Result] = append(titles[check.Result], check.Title)
			continue
		}
		line := chat.Line{chat.Bold(resultIcons[check.Result] + " " + check.Title + ": "), chat.Text(sentence(check.Summary))}
		if more := len(check.Problems) - 1; more > 0 {
			line = append(line, chat.Textf(" And %d more.", more))
		}
		d.add(chat.Para(line...))
	}
	d.add(aside(resultIcons[triage.Unchecked]+" Unchecked: ", strings.Join(titles[triage.Unchecked], ", ")),
		aside(resultIcons[triage.Pass]+" Passed: ", strings.Join(titles[triage.Pass], ", ")))
}

func (d *Document) addPlan(cluster string, plan *triage.Plan) {
	if plan == nil {
		return
	}
	var lines []chat.Line
	for _, step := range plan.Steps {
		lines = append(lines, chat.Line{chat.Text(map[bool]string{true: "✅ ", false: "⬜ "}[step.Done] + sentence(step.Text))})
	}
	d.list("The way to "+name(plan.To), lines)
	if next := plan.Next(); next >= 0 {
		d.addSteps(cluster, plan.Steps[next].NextStep)
	}
}

// mostProblems of one check are told in full. The terminal lists them all.
const mostProblems = 10

// addProblems says what to do about each problem, and then what the checklist left unsaid.
func (d *Document) addProblems(diagnosis *triage.Diagnosis, checks []triage.ReadinessCheck) {
	findings := slices.Concat(diagnosis.Findings, diagnosis.Unexplained)
	var notes []chat.Line
	for _, check := range checks {
		for _, p := range check.Problems[:min(len(check.Problems), mostProblems)] {
			label := chat.Bold(resultIcons[p.Result] + " " + check.Title + ": ")
			if f := standing.FindingOf(diagnosis, p); f != nil {
				d.addFindingToMend(diagnosis.Cluster, label, *f)
			} else {
				d.add(chat.Para(label, chat.Text(sentence(p.Summary))))
				d.addSteps(diagnosis.Cluster, p.NextSteps...)
			}
		}
		if more := len(check.Problems) - mostProblems; more > 0 {
			d.add(chat.Context(chat.Textf("And %d more. \"upgradebot check --verbose\" lists them all.", more)))
		}
		findings = slices.DeleteFunc(findings, func(f triage.Finding) bool {
			return slices.ContainsFunc(check.Problems, func(p triage.Problem) bool { return p.Finding == f.Key })
		})
		said := check.Details
		if len(check.Problems) == 0 {
			said = append([]string{check.Summary}, said...)
		}
		if len(said) > 0 {
			notes = append(notes, chat.Line{chat.Bold(resultIcons[check.Result] + " " + check.Title + ": "), chat.Text(triage.Clip(strings.Join(said, " "), maxQuote))})
		}
	}
	labels := map[triage.Scope]string{triage.AllUpdates: "🔴 Blocks any update: ", triage.MinorUpdates: "🟡 Blocks a minor update: ", "": "ℹ️ Worth a look: "}
	for _, f := range findings {
		d.addFindingToMend(diagnosis.Cluster, chat.Bold(labels[f.Blocks]), f)
	}
	d.list("What was checked", notes)
}

func (d *Document) addFindingToMend(cluster string, label chat.Span, f triage.Finding) {
	d.add(findingBlocks(label, &f, false)...)
	d.addNextSteps(cluster, []triage.Finding{f})
}

func (d *Document) addSteps(cluster string, steps ...triage.NextStep) {
	d.addNextSteps(cluster, []triage.Finding{{NextSteps: steps}})
}

// riskLines shows each risk's address as text: it comes from the cluster, so it gets no link.
func riskLines(risks []triage.UpdateRisk) []chat.Line {
	var lines []chat.Line
	for _, risk := range risks {
		lines = append(lines, chat.Line{
			chat.Bold(name(risk.Name)),
			chat.Textf(" %s (%s). %s %s", standing.Exposure(risk), some(risk.Versions, 3), sentence(risk.Message), name(risk.URL)),
		})
	}
	return lines
}
