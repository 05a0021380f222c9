package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/internal/oc"
	"github.com/upgradebot/upgradebot/triage"
)

const (
	// mostEvidence keeps a fault on 500 nodes from flooding its thread.
	mostEvidence = 12
	// A longer value gets a box of its own.
	maxInline = 80
	// A longer command is left out, since a shortened one might do something else.
	maxCommand = 2500

	logsWithheld = "(log text is kept out of Slack here; the command shows it)"
)

// Proof returns the replies that prove an incident's cause and say what to do about it.
func Proof(inc store.Incident, showLogs bool) []chat.Message {
	findings := inc.Findings()
	proof, steps := &Document{title: "Evidence"}, &Document{title: "What to do"}
	cluster := inc.Cluster
	if len(inc.Members) > 0 {
		cluster = inc.Members[0].Cluster
		sample := name(cluster)
		proof.title, steps.title = proof.title+" from "+sample, steps.title+" on "+sample
		steps.footer = chat.Line{chat.Text("The why command gives each other cluster's own evidence and buttons.")}
	}
	proof.addEvidence(findings, showLogs)
	proof.addBlindSpots(inc.BlindSpots)
	steps.addNextSteps(cluster, findings)

	var replies []chat.Message
	for _, doc := range []*Document{proof, steps} {
		if len(doc.rows) > 0 {
			replies = append(replies, doc.Pages(chat.InMessage)...)
		}
	}
	return replies
}

func (d *Document) addEvidence(findings []triage.Finding, showLogs bool) {
	var evidence []triage.Evidence
	var details, consequences []chat.Line
	for _, f := range findings {
		evidence = append(evidence, f.Evidence...)
		if len(f.AlsoAffects) > 0 {
			details = append(details, chat.Line{chat.Text(triage.Clip("The same fault is on "+describe.Objects(f.AlsoAffects, 10)+".", maxQuote))})
		}
		for i, text := range append([]string{f.Summary}, f.Details...) {
			// The summary and the first detail stand above, unless they were shortened there.
			if i > 1 || i == 0 && sentence(text) != text || i == 1 && firstDetail(f) != text {
				details = append(details, chat.Line{chat.Text(triage.Clip(text, maxQuote))})
			}
		}
		for _, c := range describe.Consequences(f) {
			consequences = append(consequences, chat.Line{chat.Text(sentence(c.Summary))})
		}
	}

	shown := evidence[:min(len(evidence), mostEvidence)]
	for i, e := range shown {
		blocks := evidenceBlocks(e, showLogs)
		if i == 0 || shown[i-1].Object != e.Object {
			blocks[0].Spans = slices.Insert(blocks[0].Spans, 0, chat.Bold(sentence(describe.Object(e.Object))), chat.Text("\n"))
		}
		if i == len(shown)-1 || shown[i+1].Command != e.Command {
			blocks = append(blocks, commandBlock(e.Command))
		}
		d.add(blocks...)
	}
	if rest := len(evidence) - len(shown); rest > 0 {
		d.say(fmt.Sprintf("And %d more. The report command lists them all.", rest))
	}
	d.list("Also known", firstLines(details, mostEvidence))
	d.list("What follows from it", firstLines(consequences, mostEvidence))
}

func evidenceBlocks(e triage.Evidence, showLogs bool) []chat.Block {
	line := chat.Line{chat.Code(name(e.Field))}
	box := chat.Pre("")
	switch {
	case e.Log && !showLogs:
		line = append(line, chat.Text(" "+logsWithheld))
	case e.Value == "":
		line = append(line, chat.Text(" is empty"))
	case e.Log:
		box = chat.Pre(triage.Clip(e.Value, maxQuote))
	case len(e.Value) > maxInline || strings.Contains(e.Value, "\n"):
		box = chat.Quote(chat.Text(triage.Clip(e.Value, maxQuote)))
	default:
		line = append(line, chat.Text(" = "), chat.Code(e.Value))
	}
	return []chat.Block{chat.Para(append(line, provenance(e)...)...), box}
}

// provenance says no more than managedFields know: a client, never a person, and that client's last write to any field.
func provenance(e triage.Evidence) chat.Line {
	var line chat.Line
	when := ", since "
	if e.Manager != "" {
		line, when = chat.Line{chat.Text(", owned by "), chat.Code(name(e.Manager))}, ", set at or before "
	}
	if !e.Since.IsZero() {
		line = append(line, chat.Text(when), chat.Time(e.Since))
	}
	return line
}

func (d *Document) addNextSteps(cluster string, findings []triage.Finding) {
	var steps []triage.NextStep
	for _, f := range findings {
		for _, step := range nextSteps(cluster, f) {
			if len(findings) > 1 {
				step.Text = describe.Object(f.Subject) + ": " + step.Text
			}
			steps = append(steps, step)
		}
	}
	for i, step := range steps[:min(len(steps), mostEvidence)] {
		d.add(chat.Para(chat.Textf("%d. %s", i+1, triage.Clip(step.Text, maxQuote))), commandBlock(step.Command))
	}
	if rest := len(steps) - mostEvidence; rest > 0 {
		d.say(fmt.Sprintf("And %d more. The report command lists them all.", rest))
	}
}

// nextSteps adds to a finding's steps each fix, as it would be made by hand.
// The reader's kubeconfig is not known, so the context is the cluster's name: where there is none such, oc refuses.
func nextSteps(cluster string, f triage.Finding) []triage.NextStep {
	steps := slices.Clone(f.NextSteps)
	for _, fix := range describe.Fixes(f) {
		switch {
		case fix.Withheld != "" && fix.Command == "":
			steps = append(steps, triage.NextStep{Text: fix.Title + " is not offered. " + fix.Withheld})
		case fix.Withheld != "":
			steps = append(steps, triage.NextStep{Text: fix.Title + " is not offered: " + fix.Withheld + " Once you have made sure, by hand:", Command: fix.Command})
		case !slices.ContainsFunc(steps, func(s triage.NextStep) bool { return s.Command == fix.Command }):
			text := fix.Title + ", by hand."
			if fix.Effect != "" {
				text += " If you run it: " + fix.Effect
			}
			steps = append(steps, triage.NextStep{Text: text, Command: fix.Command})
		}
	}
	for i := range steps {
		steps[i].Command = oc.Context(cluster).AddTo(steps[i].Command)
	}
	return steps
}

func commandBlock(command string) chat.Block {
	if len(command) > maxCommand {
		return chat.Context(chat.Text("The command is too long for Slack; upgradebot triage prints it."))
	}
	return chat.Pre(command)
}

func (d *Document) addBlindSpots(spots []triage.BlindSpot) {
	var lines []chat.Line
	for _, alike := range describe.ByReason(spots) {
		var unread []string
		for _, spot := range alike {
			unread = append(unread, spot.What)
		}
		lines = append(lines, chat.Line{chat.Text(some(unread, 6) + ": " + sentence(alike[0].Why))})
	}
	d.list("Could not be read", firstLines(lines, mostEvidence))
}
