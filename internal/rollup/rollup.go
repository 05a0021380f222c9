// Package rollup sums up the checks of many clusters, in the same words for the terminal, Slack and a Markdown file.
package rollup

import (
	"cmp"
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
	// Clusters are in the order of their names.
	Clusters []Cluster
}

// A Cluster is what is kept of one check. A fleet's diagnoses would not fit in memory.
type Cluster struct {
	Name, Version string
	ReadAt        time.Time
	Standing      standing.Standing
	Problems      []Problem
	// checklist is the whole check, in Markdown.
	checklist string
}

// A Problem is one reason why a cluster is not simply ready.
type Problem struct {
	triage.Problem
	// Check is the id of the check that found it, and Owner the team whose namespace it is in. Either may be empty.
	Check, Owner string
}

// Options adjust what is kept of a check.
type Options struct {
	// Strict is as in [standing.Of].
	Strict bool
	// Flags make a command name the cluster.
	Flags oc.Flags
	// Owners holds the team of each namespace that has one.
	Owners map[string]string
}

// Of reduces a deep pass with a checklist.
func Of(d *triage.Diagnosis, opts Options) Cluster {
	c := Cluster{
		Name: d.Cluster, Version: d.Version, ReadAt: d.ObservedAt, Standing: standing.Of(d, opts.Strict),
		Problems: problems(d), checklist: checklist(d, opts),
	}
	for i := range c.Problems {
		c.Problems[i].Owner = opts.Owners[c.Problems[i].Object.Namespace]
	}
	return c
}

func problems(d *triage.Diagnosis) (found []Problem) {
	core := slices.IndexFunc(d.BlindSpots, func(spot triage.BlindSpot) bool { return spot.Core })
	if core >= 0 {
		found = append(found, Problem{Problem: triage.Problem{Result: triage.Unchecked, Cause: "the cluster cannot be read", Summary: d.BlindSpots[core].Why}})
	}
	for _, check := range d.Readiness.Checks {
		listed := check.Problems
		if check.Result != triage.Pass && !slices.ContainsFunc(listed, func(p triage.Problem) bool { return p.Result == check.Result }) {
			listed = append(slices.Clip(listed), triage.Problem{Result: check.Result, Summary: check.Summary})
		}
		for _, p := range listed {
			// Of a cluster that cannot be read, every check would say so again.
			if p.Result != triage.Pass && (core < 0 || p.Result != triage.Unchecked) {
				p.Cause = cmp.Or(p.Cause, check.Title)
				found = append(found, Problem{Problem: p, Check: check.ID})
			}
		}
	}
	if d.Readiness.Blocked && len(standing.Checks(d, triage.Fail)) == 0 {
		found = append(found, blockingFindings(d)...)
	}
	return found
}

// blockingFindings covers what blocks an update and belongs to no check, such as the finding of a site's own playbook.
func blockingFindings(d *triage.Diagnosis) (found []Problem) {
	keys := d.Readiness.Minor
	if triage.SameMinor(d.Readiness.Target, d.Version) {
		keys = d.Readiness.Patch
	}
	for _, f := range slices.Concat(d.Findings, d.Unexplained) {
		if slices.Contains(keys, f.Key) {
			found = append(found, Problem{Problem: triage.Problem{Result: triage.Fail, Cause: f.Playbook, Object: f.Subject, Summary: f.Summary, NextSteps: f.NextSteps}})
		}
	}
	return found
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

// Caveat keeps "ready" from claiming more than was checked. It is empty if every ready cluster passed every check.
func (f Fleet) Caveat() string {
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
