package rollup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/report"
)

// Text is the summary for a terminal.
func (f Fleet) Text(whole bool) string {
	var out strings.Builder
	line := func(prefix, text string) {
		if text != "" {
			out.WriteString(prefix + strings.Join(strings.Fields(report.Inert(text)), " ") + "\n")
		}
	}
	line("", f.Title()+": "+f.Headline())
	line("  ", f.Caveat())
	line("  ", f.asOf())
	for _, section := range f.Sections(whole) {
		line("\n", section.Heading)
		for _, item := range section.Items {
			line("  - ", item.String())
		}
	}
	return out.String()
}

// Markdown is the file for a change board: the summary, a table of the clusters, and then each one's checklist.
func (f Fleet) Markdown() string {
	var out strings.Builder
	escape := report.EscapeMarkdown
	fmt.Fprintf(&out, "# %s\n\n**%s.** %s\n", escape(f.Title()), f.Headline(), strings.TrimSpace(f.Caveat()+" "+f.asOf()))
	for _, section := range f.Sections(true) {
		fmt.Fprintf(&out, "\n## %s\n\n", escape(section.Heading))
		for _, item := range section.Items {
			fmt.Fprintf(&out, "- %s\n", escape(item.String()))
		}
	}
	out.WriteString("\n## Clusters\n\n| cluster | version | verdict |\n|---|---|---|\n")
	// A bar ends a cell even within code.
	cell := func(text string) string { return escape(strings.ReplaceAll(text, "|", "¦")) }
	for _, c := range f.Clusters {
		verdict := string(c.Standing)
		if c.has(triage.Warn) {
			verdict += ", with warnings"
		}
		if c.has(triage.Unchecked) {
			verdict += ", not all checked"
		}
		fmt.Fprintf(&out, "| %s | %s | %s |\n", cell(c.Name), cell(cmp.Or(c.Version, "not known")), verdict)
	}
	for _, c := range f.Clusters {
		out.WriteString("\n" + c.checklist)
	}
	return out.String()
}

func (f Fleet) asOf() string { return "As of " + f.ReadAt().UTC().Format("2 Jan 2006 15:04 UTC") + "." }

func (i Item) String() string {
	if i.Names == "" {
		return i.Text
	}
	return i.Names + ": " + i.Text
}

// longestChecklist is the size from which a cluster's part of the file has its lists cut short.
const longestChecklist = 32 << 10

// checklist leaves out the evidence, which may quote logs: the file goes to people who may not read those.
func checklist(d *triage.Diagnosis, opts Options) string {
	shown := *d
	shown.Findings, shown.Unexplained = withoutEvidence(d.Findings), withoutEvidence(d.Unexplained)
	write := func(verbose bool) string {
		var out strings.Builder
		_ = report.Check(&shown, report.Options{Verbose: verbose, ClusterFlags: opts.Flags}).Markdown(&out) // a Builder does not fail
		return out.String()
	}
	if whole := write(true); len(whole) <= longestChecklist {
		return whole
	}
	return write(false)
}

func withoutEvidence(findings []triage.Finding) []triage.Finding {
	findings = slices.Clone(findings)
	for i := range findings {
		findings[i].Evidence, findings[i].Consequences = nil, withoutEvidence(findings[i].Consequences)
	}
	return findings
}
