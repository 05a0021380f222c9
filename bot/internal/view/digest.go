package view

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/internal/rollup"
	"github.com/upgradebot/upgradebot/triage"
)

// lateAfter is the delay from which a digest says that it is late.
const lateAfter = 5 * time.Minute

// Period is what a digest covers. Its records are of the fleet's clusters only.
type Period struct {
	// Name is the digest's, if somebody gave it one.
	Name       string
	Since, Due time.Time
	Fleet      Fleet
	Events     []store.Event
	Pauses     []store.PlannedPause
	Fixes      []store.AppliedFix
	// Links holds threads' addresses by key.
	Links map[string]string
	// Checked is the fleet's check, if the digest names a target.
	Checked *rollup.Fleet
}

// Digest sums up a fleet, and what has happened to it since the last digest.
func Digest(p Period, now time.Time) *Document {
	d := &Document{title: "📋 Upgrade digest: " + triage.Count(len(p.Fleet.Clusters), "cluster")}
	if p.Name != "" {
		d.title += " (" + name(p.Name) + ")"
	}
	if now.Sub(p.Due) > lateAfter {
		d.add(chat.Context(chat.Text("Sent late: it was due "), chat.Time(p.Due)))
	}
	d.addFleet(p.Fleet, verdicts[:slices.Index(verdicts, triage.Healthy)], now)
	d.footer = slices.Concat(chat.Line{chat.Text("Changes since "), chat.Time(p.Since), chat.Text(". ")}, d.footer)

	if p.Checked != nil && len(p.Checked.Clusters) > 0 {
		d.addFleetCheck("The update to "+name(p.Checked.Target)+": ", *p.Checked)
	}
	finished, changed := changeLines(p)
	fixes := fixLines(p)
	d.list("✅ Finished", finished)
	d.list("Fixes", fixes)
	d.list("Versions", versionLines(p.Fleet.Clusters))
	d.list("Pools left paused", pauseLines(p))
	d.list("Will block the next update", nextUpdateLines(p.Fleet))
	if len(finished)+len(changed)+len(fixes) == 0 {
		changed = []chat.Line{{chat.Text("Nothing has changed.")}}
	}
	d.list("What changed", changed)
	return d
}

func changeLines(p Period) (finished, changed []chat.Line) {
	for _, e := range p.Events {
		e.Summary = recap(e.Summary)
		cluster, link := chat.Line{chat.Bold(name(e.Cluster)), chat.Text(" ")}, threadLink(p.Links[e.Thread])
		switch e.Kind {
		case store.EventUpgradeCompleted:
			if e.Harm {
				e.Summary += " " + harmIcon + " broke something"
			}
			finished = append(finished, slices.Concat(cluster, chat.Line{chat.Text(e.Summary + ", "), chat.Time(e.At)}, link))
		case store.EventOpened, store.EventCauseChanged, store.EventEscalated, store.EventSpread, store.EventResolved, store.EventReopened,
			store.EventUpgradeStarted, store.EventUpgradeAbandoned, store.EventUpgradeUnwatched, store.EventClosed, store.EventClusterReplaced:
			changed = append(changed, slices.Concat(cluster, chat.Line{chat.Text(plainLine(eventLine(e)))}, link))
		}
	}
	return finished, changed
}

func fixLines(p Period) []chat.Line {
	var lines []chat.Line
	for _, fix := range p.Fixes {
		outcome := strings.ReplaceAll(cmp.Or(string(fix.Outcome), "under way"), "-", " ")
		lines = append(lines, slices.Concat(
			chat.Line{chat.Bold(name(fix.Cluster)), chat.Textf(" %s: %s", name(fix.Title), outcome)},
			mentions(", approved by ", fix.Approvers...), threadLink(p.Links[fix.Thread])))
	}
	return lines
}

func versionLines(clusters []store.Cluster) []chat.Line {
	on := map[string][]string{}
	for _, c := range clusters {
		on[c.Version] = append(on[c.Version], c.Name)
	}
	var lines []chat.Line
	for _, release := range slices.SortedFunc(maps.Keys(on), newestFirst) {
		names := on[release]
		lines = append(lines, chat.Line{
			chat.Bold(cmp.Or(name(release), "not known")), chat.Textf(" on %s: %s", triage.Count(len(names), "cluster"), some(names, 3)),
		})
	}
	return lines
}

// newestFirst puts what is no version last.
func newestFirst(a, b string) int {
	parse := func(release string) *version.Version {
		if parsed, err := version.Parse(release); err == nil {
			return parsed
		}
		return version.MajorMinor(0, 0)
	}
	switch x, y := parse(a), parse(b); {
	case x.LessThan(y):
		return 1
	case y.LessThan(x):
		return -1
	}
	return cmp.Compare(a, b)
}

func pauseLines(p Period) []chat.Line {
	var lines []chat.Line
	for _, c := range p.Fleet.Clusters {
		for _, pool := range c.PausedPools {
			line := chat.Line{chat.Bold(name(c.Name)), chat.Text(" " + name(pool))}
			if i := slices.IndexFunc(p.Pauses, func(plan store.PlannedPause) bool { return plan.Cluster == c.Name && plan.Pool == pool }); i >= 0 {
				line = append(line, chat.Text(", planned until "), chat.Time(p.Pauses[i].Until))
			}
			lines = append(lines, line)
		}
	}
	return lines
}

// nextUpdateLines gives each obstacle once: one admin gate tends to stand before a whole fleet.
func nextUpdateLines(fleet Fleet) []chat.Line {
	var obstacles []string
	on := map[string][]string{}
	for _, c := range fleet.Clusters {
		for _, obstacle := range c.NextUpdate {
			if c.Blockers > 0 && obstacle == c.Headline {
				continue // listed above
			}
			if on[obstacle] == nil {
				obstacles = append(obstacles, obstacle)
			}
			on[obstacle] = append(on[obstacle], c.Name)
		}
	}
	var lines []chat.Line
	for _, obstacle := range obstacles {
		for names := range slices.Chunk(on[obstacle], 15) {
			lines = append(lines, chat.Line{chat.Bold(some(names, len(names))), chat.Text("\n" + sentence(obstacle))})
		}
	}
	return lines
}
