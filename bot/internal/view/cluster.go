package view

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/internal/oc"
	"github.com/upgradebot/upgradebot/internal/standing"
	"github.com/upgradebot/upgradebot/triage"
)

// Cluster is what is known of one cluster.
type Cluster struct {
	Diagnosis *triage.Diagnosis
	// Incidents are those that are open, and Links their threads' addresses by key.
	Incidents []store.Incident
	Links     map[string]string
	// Fixes holds the buttons of each finding's fixes, by its key. Nil means an answer with no buttons at all.
	Fixes map[string][]chat.Block
}

// IncidentOf returns the open incident that covers a finding.
func (c Cluster) IncidentOf(f *triage.Finding) (store.Incident, bool) {
	for _, inc := range c.Incidents {
		if slices.ContainsFunc(inc.Findings(), func(other triage.Finding) bool { return other.Key == f.Key }) ||
			slices.ContainsFunc(inc.Listed, func(l store.Listed) bool { return l.Key == f.Key && l.Told != "" }) {
			return inc, true
		}
	}
	return store.Incident{}, false
}

// ClusterStatus gives one cluster's verdict, causes and progress.
func ClusterStatus(c Cluster, now time.Time) *Document {
	diagnosis := c.Diagnosis
	d := &Document{title: verdictTitle(diagnosis), footer: freshness("Read ", diagnosis.ObservedAt, now)}
	if diagnosis.Verdict == triage.Unknown {
		d.addBlindSpots(diagnosis.BlindSpots)
	}
	for _, f := range describe.Findings(diagnosis) {
		d.add(c.partsOf(&f, now).blocks()...)
	}
	if up := diagnosis.Upgrade; up != nil {
		d.say(move(up.From, up.To) + ": " + describe.Phases[up.Phase])
	}
	if progress, atWork := describe.Progress(diagnosis); atWork {
		d.add(progressBlocks(progress)...)
	}
	var waiting []chat.Line
	for _, s := range describe.Waiting(diagnosis) {
		waiting = append(waiting, chat.Line{chat.Text(sentence(describe.Object(s.Subject) + " is " + string(s.Trouble)))})
	}
	d.list(describe.WaitingHeading, firstLines(waiting, 5))
	if diagnosis.Verdict != triage.Unknown {
		d.addBlindSpots(diagnosis.BlindSpots)
	}
	return d
}

// Why is ClusterStatus followed by the evidence and next steps of all that needs a person.
// Slack shows the end of a message, so the first finding and its buttons have a page to themselves.
func Why(c Cluster, showLogs bool, now time.Time) *Document {
	d := ClusterStatus(c, now)
	if step := standing.NextStep(c.Diagnosis); step.Text != "" {
		d.add(chat.Para(chat.Text(triage.Clip(step.Text, maxQuote))), commandBlock(oc.Context(c.Diagnosis.Cluster).AddTo(step.Command)))
	}
	findings := describe.Findings(c.Diagnosis)
	faults := slices.DeleteFunc(slices.Clone(findings), func(f triage.Finding) bool { return f.Severity == triage.Note })
	// A shared copy has no buttons to turn its pages, and a cluster that cannot be read leads with why.
	leads := c.Fixes != nil && c.Diagnosis.Verdict != triage.Unknown &&
		(len(faults) > 0 || len(findings) > 0 && len(c.Fixes[findings[0].Key]) > 0)
	if !leads && len(faults) > 0 {
		d.add(chat.Context(chat.Text("The evidence and next steps are on the next page.")))
	}
	for i, f := range faults {
		d.rows = append(d.rows, row{
			blocks:     []chat.Block{chat.Divider(), chat.Para(chat.Text(sentence(f.Summary)))},
			startsPage: i == 0 && (len(faults) > 1 || !leads),
		})
		d.addEvidence([]triage.Finding{f}, showLogs)
		d.addNextSteps(c.Diagnosis.Cluster, []triage.Finding{f})
	}
	if leads {
		first, rest := c.partsOf(&findings[0], now).splitForPhone()
		if len(rest) > 0 {
			d.rows = slices.Insert(d.rows, 1, row{blocks: slices.Insert(rest, 0, chat.Para(chat.Text(recap(findings[0].Summary))))})
		}
		if len(d.rows) > 1 {
			d.rows[0].blocks = append(first, chat.Context(chat.Text(onLaterPages(len(findings)-1, len(faults) > 0, len(c.Diagnosis.BlindSpots) > 0))))
			d.rows[1].startsPage = true
		}
	}
	return d
}

func onLaterPages(findings int, evidence, unread bool) string {
	var parts []string
	if findings > 0 {
		parts = append(parts, triage.Count(findings, "more finding"))
	}
	if unread {
		parts = append(parts, "what could not be read")
	}
	if evidence {
		parts = append(parts, "the evidence and what to do")
	}
	return "Next: " + cmp.Or(strings.Join(parts, ", "), "the cluster's progress") + "."
}

var tagIcons = map[string]string{describe.Warning: "🟡 ", describe.Unexplained: "❓ "}

// findingParts are the blocks of one finding, in the order in which they show.
type findingParts struct{ cause, asides, firstFix, otherFixes, incident []chat.Block }

func (p findingParts) blocks() []chat.Block {
	return chat.New("", slices.Concat(p.cause, p.asides, p.firstFix, p.otherFixes, p.incident)...).Blocks
}

func (c Cluster) partsOf(f *triage.Finding, now time.Time) findingParts {
	tag := describe.Tag(c.Diagnosis, *f)
	brief, fixes := findingBlocks(chat.Bold(tagIcons[tag]+tag+": "), f, c.Diagnosis.Upgrade != nil), c.Fixes[f.Key]
	first := slices.IndexFunc(fixes, func(b chat.Block) bool { return b.Kind == chat.ButtonsBlock }) + 1
	parts := findingParts{cause: brief[:1], asides: brief[1:], firstFix: fixes[:first], otherFixes: fixes[first:]}
	if inc, open := c.IncidentOf(f); open {
		state := incidentState(inc, now)
		if inc.Kind == store.IncidentSummary {
			state[0] = chat.Text("In the summary, which is open since ")
		} else if c.Fixes != nil && inc.Group == "" {
			parts.incident = []chat.Block{incidentButtons(inc, now), secondButtons(inc)}
		}
		parts.incident = append(parts.incident, chat.Context(append(state, threadLink(c.Links[inc.Thread])...)...))
	}
	return parts
}

func verdictTitle(d *triage.Diagnosis) string {
	return verdictLooks[d.Verdict].icon + " " + name(d.Cluster) + ": " + recap(describe.Headline(d))
}
