package rollup

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/internal/standing"
	"github.com/upgradebot/upgradebot/triage"
)

// A Section is a list under a heading.
type Section struct {
	// Result is that of the cause, Pass for the ready clusters, and empty for the owners.
	Result  triage.CheckResult
	Heading string
	Items   []Item
}

// An Item is some clusters or a team, and what there is to say of them.
type Item struct{ Names, Text string }

// What a short list shows.
const (
	mostItems   = 5
	mostNames   = 15
	mostObjects = 3
	longestText = 320
)

var resultWords = map[triage.CheckResult]string{triage.Fail: "Blocks", triage.Warn: "Warning on", triage.Unchecked: "Unchecked on"}

// Sections gives each cause once, the worst and the most widespread first, then the owners and the ready clusters.
// Unless whole is set, long lists are cut short, and say so.
func (f Fleet) Sections(whole bool) []Section {
	var sections []Section
	for _, c := range f.causes() {
		heading := fmt.Sprintf("%s %s: %s", resultWords[c.result], triage.Count(len(c.clusters), "cluster"), c.words)
		sections = append(sections, Section{c.result, heading, c.items(whole)})
	}
	if owners := f.Owners(whole); len(owners.Items) > 0 {
		sections = append(sections, owners)
	}
	var ready []string
	for _, c := range f.With(standing.Ready) {
		ready = append(ready, c.Name)
	}
	if len(ready) > 0 {
		sections = append(sections, Section{triage.Pass, "Ready", []Item{{Text: some(ready, mostNames, whole)}}})
	}
	return sections
}

type cause struct {
	result   triage.CheckResult
	words    string
	clusters []string
	// summaries holds the problems of each of the clusters.
	summaries map[string][]string
}

// rank puts what explains the headline's counts first.
func (c *cause) rank() int {
	if c.words == unreadable {
		return 1
	}
	return map[triage.CheckResult]int{triage.Fail: 0, triage.Warn: 2, triage.Unchecked: 3}[c.result]
}

func (f Fleet) causes() []*cause {
	var causes []*cause
	for _, cluster := range f.Clusters {
		for _, p := range cluster.Problems {
			i := slices.IndexFunc(causes, func(c *cause) bool { return c.result == p.Result && c.words == p.Cause })
			if i < 0 {
				i, causes = len(causes), append(causes, &cause{result: p.Result, words: p.Cause, summaries: map[string][]string{}})
			}
			c := causes[i]
			if c.summaries[cluster.Name] == nil {
				c.clusters = append(c.clusters, cluster.Name)
			}
			c.summaries[cluster.Name] = append(c.summaries[cluster.Name], p.Summary)
		}
	}
	slices.SortFunc(causes, func(a, b *cause) int {
		return cmp.Or(a.rank()-b.rank(), len(b.clusters)-len(a.clusters), cmp.Compare(a.words, b.words))
	})
	return causes
}

// items gives the clusters that say the same one item: an admin gate tends to stand before a whole fleet.
func (c *cause) items(whole bool) (items []Item) {
	var texts []string
	saying := map[string][]string{}
	for _, name := range c.clusters {
		text := triage.Clip(c.summaries[name][0], longestText)
		if more := len(c.summaries[name]) - 1; more > 0 {
			text += fmt.Sprintf(" (and %d more)", more)
		}
		if saying[text] == nil {
			texts = append(texts, text)
		}
		saying[text] = append(saying[text], name)
	}
	slices.SortStableFunc(texts, func(a, b string) int { return len(saying[b]) - len(saying[a]) })
	var others []string
	for i, text := range texts {
		if whole || i < mostItems {
			items = append(items, Item{some(saying[text], mostNames, whole), text})
		} else {
			others = append(others, saying[text]...)
		}
	}
	if len(others) > 0 {
		items = append(items, Item{Text: "Also on " + some(others, mostNames, whole)})
	}
	return items
}

// Owners lists each team that has a problem, with its objects.
func (f Fleet) Owners(whole bool) Section {
	objects := map[string][]string{}
	for _, c := range f.Clusters {
		for _, p := range c.Problems {
			object := p.Object.Kind + " " + p.Object.Path()
			if len(f.Clusters) > 1 {
				object += " on " + c.Name
			}
			if p.Owner != "" {
				objects[p.Owner] = append(objects[p.Owner], object)
			}
		}
	}
	section := Section{Heading: "Owners"}
	for _, team := range slices.Sorted(maps.Keys(objects)) {
		slices.Sort(objects[team])
		section.Items = append(section.Items, Item{team, some(slices.Compact(objects[team]), mostObjects, whole)})
	}
	return section
}

func some(names []string, most int, whole bool) string {
	if whole {
		most = len(names)
	}
	return describe.Names(names, most)
}
