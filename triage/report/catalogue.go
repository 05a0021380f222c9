package report

import (
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/triage"
)

// A PlaybookEntry is what the catalogue says of a playbook.
type PlaybookEntry struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Doc   string `json:"doc"`
	// Runs is "always", "deep" or "last-resort".
	Runs string `json:"runs"`
	// Reads leaves out the core, which every playbook may read.
	Reads []string   `json:"reads"`
	Fixes []FixEntry `json:"fixes"`
}

// A FixEntry is what the catalogue says of a kind of fix.
type FixEntry struct {
	ID   string      `json:"id"`
	Risk triage.Risk `json:"risk"`
	Doc  string      `json:"doc"`
}

// Entries describes the playbooks, in their order.
func Entries(playbooks []*triage.Playbook) []PlaybookEntry {
	core := new(triage.Playbook).Resources()
	runs := map[triage.When]string{triage.Always: "always", triage.DeepOnly: "deep", triage.LastResort: "last-resort"}
	entries := make([]PlaybookEntry, len(playbooks))
	for i, p := range playbooks {
		entry := PlaybookEntry{ID: p.ID, Title: p.Title, Doc: p.Doc, Runs: runs[p.When], Reads: []string{}, Fixes: []FixEntry{}}
		for _, r := range p.Resources() {
			if !slices.Contains(core, r) {
				entry.Reads = append(entry.Reads, r.Plural)
			}
		}
		for _, fix := range p.Fixes {
			entry.Fixes = append(entry.Fixes, FixEntry{fix.ID, fix.Risk, fix.Doc})
		}
		entries[i] = entry
	}
	return entries
}

// Catalogue words what each playbook finds, reads and may fix.
func Catalogue(playbooks []*triage.Playbook) *Report {
	r := &Report{opts: Options{Verbose: true}, ownWords: true}
	r.add(title, plain, "Playbooks")
	r.add(paragraph, faint, "Every playbook may read the ClusterVersion, operators, pools, nodes and MachineConfigNodes.")
	for _, entry := range Entries(playbooks) {
		r.section(plain, entry.ID, entry.Title)
		for text := range strings.SplitSeq(entry.Doc, "\n\n") {
			r.add(paragraph, plain, strings.TrimSpace(text))
		}
		r.add(item, faint, map[string]string{
			"deep":        "Runs only in a deep pass: hourly in the bot, and whenever a person asks.",
			"last-resort": "Runs last, on the symptoms that no other playbook explains.",
		}[entry.Runs])
		r.add(item, faint, r.names("Also reads: ", entry.Reads, 0))
		for _, fix := range entry.Fixes {
			r.add(item, plain, "Fix "+fix.ID+" (at most "+string(fix.Risk)+"): "+fix.Doc)
		}
	}
	return r
}

// Checklist words when each check before an update fails, and when it warns.
func Checklist(checklist *triage.Checklist) *Report {
	r := &Report{opts: Options{Verbose: true}, ownWords: true}
	r.add(title, plain, "Checks before an update")
	for _, p := range checklist.Prechecks {
		r.section(plain, p.ID, p.Title)
		for text := range strings.SplitSeq(p.Doc, "\n\n") {
			r.add(paragraph, plain, text)
		}
		var ids []string
		for _, playbook := range p.Playbooks {
			ids = append(ids, playbook.ID)
		}
		r.add(item, faint, r.names("Takes the findings of: ", ids, 0))
	}
	return r
}
