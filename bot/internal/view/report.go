package view

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/internal/chain"
	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/report"
)

const reportTime = "2006-01-02 15:04:05"

// Report is a Markdown timeline with evidence. Its pages show the source, to copy; a channel gets it as a file.
func Report(p Past, latest *triage.Diagnosis, audit []store.AuditRecord, showLogs bool, now time.Time) *Document {
	m := &markdown{cluster: p.Cluster.Name, showLogs: showLogs, names: p.People(audit)}
	maps.Copy(m.names, p.Names)
	m.paragraph("# ", "Upgrade report: "+p.Cluster.Name)
	m.paragraph("", fmt.Sprintf("From %s to %s. Times are in UTC.", p.Since.UTC().Format(reportTime), now.UTC().Format(reportTime)))
	m.upgrades(p.Upgrades)
	m.timeline(p, audit)
	m.paragraph("## ", "State at "+latest.ObservedAt.UTC().Format(reportTime))
	m.paragraph("", verdictTitle(latest))
	m.cause(describe.Findings(latest), latest.BlindSpots, latest.Upgrade != nil)

	d := &Document{title: "Report on " + name(p.Cluster.Name), footer: freshness("Last poll ", latest.ObservedAt, now)}
	d.file = &chat.File{
		Name:    "report-" + name(unfitForFileName.ReplaceAllString(p.Cluster.Name, "-")) + now.UTC().Format("-20060102-1504") + ".md",
		Title:   d.title,
		Content: []byte(m.String()),
	}
	for _, chunk := range chunks(m.String(), maxQuote) {
		d.add(chat.Pre(chunk))
	}
	return d
}

// File is the Markdown of a report.
func (d *Document) File() *chat.File { return d.file }

var unfitForFileName = regexp.MustCompile(`[^\w.-]+`)

// chunks cuts text into pieces of at most size characters, between lines where it can.
func chunks(text string, size int) []string {
	var pieces []string
	for rest := []rune(text); len(rest) > 0; {
		n := min(len(rest), size)
		for i := n; i > 0 && n < len(rest); i-- {
			if rest[i-1] == '\n' {
				n = i
				break
			}
		}
		pieces, rest = append(pieces, string(rest[:n])), rest[n:]
	}
	return pieces
}

func (m *markdown) upgrades(upgrades []store.Upgrade) {
	if len(upgrades) > 0 {
		m.paragraph("## ", "Upgrades")
	}
	for _, up := range upgrades {
		m.paragraph("- ", "Started "+up.StartedAt.UTC().Format(reportTime)+": "+upgradeInBrief(up))
		for _, h := range up.Holdups {
			lasted := triage.Age(cmp.Or(h.Until, up.EndedAt, up.SeenAt).Sub(h.From))
			m.paragraph("  - ", "Blocked for "+lasted+": "+h.Summary+m.plain(mentions(" Fix approved by ", h.FixedBy...)))
		}
	}
}

func (m *markdown) timeline(p Past, audit []store.AuditRecord) {
	type entry struct {
		at    time.Time
		line  chat.Line
		cause *store.Cause
	}
	var entries []entry
	for _, e := range p.Events {
		entries = append(entries, entry{e.At, eventLine(e), e.Cause})
	}
	for _, row := range auditRows(audit) {
		entries = append(entries, entry{at: row.at, line: slices.Insert(row.line, 0, chat.Text("🔧 "))})
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a.at.Compare(b.at) })

	m.paragraph("## ", "Timeline")
	if p.Cut {
		m.paragraph("", cutNote(len(p.Events)))
	} else if len(entries) == 0 {
		m.paragraph("", "Nothing happened in this period.")
	}
	for _, e := range entries {
		m.paragraph("**"+e.at.UTC().Format(reportTime)+"** ", m.plain(e.line))
		if e.cause != nil {
			m.cause(e.cause.Findings(), e.cause.BlindSpots, false)
		}
	}
}

func (m *markdown) cause(findings []triage.Finding, spots []triage.BlindSpot, updating bool) {
	for _, f := range findings {
		m.paragraph("*"+string(f.Severity)+":* ", strings.Join(append([]string{f.Summary}, f.Details...), " "))
		if line := chain.Line(&f, updating); line != "" {
			m.paragraph("", line)
		}
		if refs := describe.Explained(&f); len(refs) > 0 {
			m.paragraph("This explains: ", describe.Objects(refs, len(refs)))
		}
		if len(f.AlsoAffects) > 0 {
			m.paragraph("Also affected: ", describe.Objects(f.AlsoAffects, len(f.AlsoAffects)))
		}
		for _, e := range f.Evidence {
			m.evidence(e)
		}
		for _, step := range nextSteps(m.cluster, f) {
			m.paragraph("Next step: ", step.Text)
			m.code(step.Command)
		}
		for _, consequence := range f.Consequences {
			consequence.Summary, consequence.Fixes, consequence.Withheld = "It follows from that: "+consequence.Summary, nil, nil // the root has its fixes
			m.cause([]triage.Finding{consequence}, nil, updating)
		}
	}
	for _, spot := range spots {
		m.paragraph("Could not be read: ", spot.What+": "+spot.Why)
	}
}

// evidence keeps a value apart from its command, which prints much more than that.
func (m *markdown) evidence(e triage.Evidence) {
	if e.Log && !m.showLogs {
		e.Value = logsWithheld
	}
	m.paragraph("Evidence: ", e.Object.String()+", "+e.Field+plainLine(provenance(e)))
	m.code(cmp.Or(strings.TrimSpace(e.Value), "(empty)"))
	if e.Command != "" {
		m.paragraph("", "To see it on the cluster:")
		m.code(e.Command)
	}
}

// markdown writes a document in which text from a cluster cannot format, link or start a block.
type markdown struct {
	strings.Builder
	cluster  string
	showLogs bool
	names    map[string]string
}

// plain puts names in place of mentions: no Slack resolves an id in a file.
func (m *markdown) plain(line chat.Line) string {
	line = slices.Clone(line)
	for i, span := range line {
		if span.Kind == chat.UserSpan {
			line[i] = chat.Text(name(cmp.Or(m.names[span.Target], span.Target)))
		}
	}
	return plainLine(line)
}

// paragraph writes our own lead, which is markup, and then text, which is not.
func (m *markdown) paragraph(lead, text string) {
	m.WriteString(lead + report.EscapeMarkdown(text) + "\n\n")
}

// code indents its text: unlike a fence, nothing in the text can end that.
func (m *markdown) code(text string) {
	if text = strings.TrimSpace(report.Inert(text)); text != "" {
		m.WriteString("    " + strings.ReplaceAll(text, "\n", "\n    ") + "\n\n")
	}
}
