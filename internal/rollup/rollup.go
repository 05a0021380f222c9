// Package rollup sums up the checks of many clusters, in the same words for the terminal, Slack and a Markdown file.
package rollup

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/internal/oc"
	"github.com/upgradebot/upgradebot/internal/standing"
	"github.com/upgradebot/upgradebot/triage"
)

// A Fleet is the checks of the clusters that somebody asked about.
type Fleet struct {
	// Selector picked the clusters, and Target is the release. Either may be empty.
	Selector, Target string
	// Strict is what the clusters were judged with.
	Strict bool
	// Clusters are in the order of their names.
	Clusters []Cluster
}

// A Cluster is what is kept of one check. A fleet's diagnoses would not fit in memory.
type Cluster struct {
	Name, Version string
	// Labels are the caller's to set, if it needs them.
	Labels   map[string]string
	ReadAt   time.Time
	Standing standing.Standing
	Problems []Problem
	// checklist is the whole check, in Markdown.
	checklist string
}

// Options adjust what is kept of a check.
type Options struct {
	// Strict is as in [standing.Of].
	Strict bool
	// Flags make a command name the cluster.
	Flags oc.Flags
	// Teams holds the team of each namespace that has one.
	Teams map[string]string
}

// Of reduces a deep pass with a checklist.
func Of(d *triage.Diagnosis, opts Options) Cluster {
	return Cluster{
		Name: d.Cluster, Version: d.Version, ReadAt: d.ObservedAt, Standing: standing.Of(d, opts.Strict),
		Problems: WithOwners(Problems(d), opts.Teams), checklist: checklist(d, opts),
	}
}

func (c Cluster) has(result triage.CheckResult) bool {
	return slices.ContainsFunc(c.Problems, func(p Problem) bool { return p.Result == result })
}

// With returns the clusters that have one standing.
func (f Fleet) With(s standing.Standing) []Cluster {
	return slices.DeleteFunc(slices.Clone(f.Clusters), func(c Cluster) bool { return c.Standing != s })
}

// Title says what was asked: "The update to 4.19.12 on 60 clusters matching env=prod".
func (f Fleet) Title() string {
	title := "The next update"
	if f.Target != "" {
		title = "The update to " + f.Target
	}
	title += " on " + triage.Count(len(f.Clusters), "cluster")
	if f.Selector != "" {
		title += " matching " + f.Selector
	}
	return title
}

// Headline is the answer: "41 ready, 12 blocked, 7 unknown".
func (f Fleet) Headline() string {
	return fmt.Sprintf("%d ready, %d blocked, %d unknown", len(f.With(standing.Ready)), len(f.With(standing.Blocked)), len(f.With(standing.Unknown)))
}

// Caveat keeps "ready" from claiming more than was checked. It may be empty.
func (f Fleet) Caveat() string {
	if f.Strict {
		return "Judged strictly: a warning blocks, and an unchecked line leaves a cluster unknown."
	}
	ready := f.With(standing.Ready)
	var parts []string
	for _, kind := range []struct {
		result triage.CheckResult
		words  string
	}{{triage.Warn, "warnings"}, {triage.Unchecked, "unchecked lines"}} {
		switch n := len(slices.DeleteFunc(slices.Clone(ready), func(c Cluster) bool { return !c.has(kind.result) })); {
		case n == 1:
			parts = append(parts, "1 has "+kind.words)
		case n > 1:
			parts = append(parts, fmt.Sprintf("%d have %s", n, kind.words))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return fmt.Sprintf("Of the %d ready, %s.", len(ready), strings.Join(parts, " and "))
}

// ReadAt is the time of the oldest check.
func (f Fleet) ReadAt() (oldest time.Time) {
	for _, c := range f.Clusters {
		if oldest.IsZero() || c.ReadAt.Before(oldest) {
			oldest = c.ReadAt
		}
	}
	return oldest
}
