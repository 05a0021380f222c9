package watch

import (
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/incident"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/triage"
)

// withDeepPass adds to a shallow diagnosis what the last deep pass found, since it says nothing about that.
func withDeepPass(seen, last *triage.Diagnosis) *triage.Diagnosis {
	if seen.Deep || last == nil || seen.Verdict == triage.Unknown {
		return seen
	}
	d := *seen
	d.Readiness, d.Findings = last.Readiness, slices.Clone(seen.Findings)
	for _, old := range last.Findings {
		if old.Deep && !slices.ContainsFunc(seen.Findings, func(f triage.Finding) bool { return f.Key == old.Key }) {
			d.Findings = append(d.Findings, old)
		}
	}
	sortBySeverity(d.Findings)
	return &d
}

// withPlans turns each pause that somebody has planned into a note. A cluster that waits on nothing else is held, not stuck.
func withPlans(seen *triage.Diagnosis, plans []store.PlannedPause) *triage.Diagnosis {
	if len(plans) == 0 {
		return seen
	}
	d := *seen
	d.Findings = slices.Clone(seen.Findings)
	for i, f := range d.Findings {
		if plan, ok := incident.PlanFor(&f, plans); ok {
			planned := "The pause is marked as planned until " + plan.Until.Format("2 Jan 2006 15:04 MST") + "."
			if f.Severity == triage.Blocker {
				planned += " It is still a blocker."
			}
			d.Findings[i].Severity = triage.Note
			d.Findings[i].Details = append([]string{planned}, f.Details...)
		}
	}
	sortBySeverity(d.Findings)
	if count(seen, triage.Blocker) > 0 && count(&d, triage.Blocker) == 0 {
		d.Verdict = triage.Held
	}
	return &d
}

func sortBySeverity(findings []triage.Finding) {
	slices.SortStableFunc(findings, func(a, b triage.Finding) int { return describe.WorstFirst(a.Severity, b.Severity) })
}

func count(d *triage.Diagnosis, severity triage.Severity) (n int) {
	for _, f := range slices.Concat(d.Findings, d.Unexplained) {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// summarize brings a cluster's summary up to date. A blind poll leaves what was last seen.
func summarize(c store.Cluster, d *triage.Diagnosis) store.Cluster {
	if c.Verdict != d.Verdict {
		c.Verdict, c.Since = d.Verdict, verdictSince(c, d)
	}
	c.Headline = headline(d)
	if d.Verdict == triage.Unknown {
		return c
	}
	c.SeenAt, c.Version, c.Target = c.PolledAt, d.Version, ""
	if d.Upgrade != nil {
		c.Version, c.Target = d.Upgrade.From, d.Upgrade.To
	}
	if d.Deep {
		c.DeepAt = c.PolledAt
	}
	c.Updating = d.Verdict == triage.Progressing || d.Verdict == triage.Stuck
	c.Moving = d.Verdict == triage.Progressing || c.Updating && describe.OnlyHarm(d)
	c.Blockers, c.Warnings = count(d, triage.Blocker), count(d, triage.Warning)
	c.PausedPools, c.NextUpdate = nil, nil
	for _, pool := range d.Progress.Pools {
		if pool.Paused {
			c.PausedPools = append(c.PausedPools, pool.Name)
		}
	}
	for _, f := range d.Findings {
		if f.Blocks != "" && f.Severity != triage.Blocker {
			c.NextUpdate = append(c.NextUpdate, f.Summary)
		}
	}
	return c
}

// verdictSince is when a new verdict began. The cluster may know that it was before the bot looked.
func verdictSince(before store.Cluster, d *triage.Diagnosis) time.Time {
	var since time.Time
	if f := worst(d); f.Severity == triage.Blocker || d.Verdict == triage.Held {
		if since = f.Since; since.IsZero() {
			return before.PolledAt
		}
	} else if d.Verdict != triage.Progressing || before.Updating {
		return before.PolledAt
	}
	if d.Upgrade != nil && d.Upgrade.StartedAt.After(since) {
		since = d.Upgrade.StartedAt
	}
	if since.IsZero() || since.After(before.PolledAt) {
		return before.PolledAt
	}
	return since
}

// worst is the finding that matters most, or an empty note.
func worst(d *triage.Diagnosis) triage.Finding {
	return append(describe.Findings(d), triage.Finding{Severity: triage.Note})[0]
}

func headline(d *triage.Diagnosis) string {
	if d.Verdict == triage.Unknown && len(d.BlindSpots) > 0 {
		first := d.BlindSpots[0]
		if d.ClusterID != "" || d.Progress.OperatorsTotal > 0 {
			return "cannot read " + first.What + ": " + first.Why
		}
		return first.Why
	}
	if f := worst(d); f.Severity != triage.Note || d.Verdict == triage.Held {
		return f.Summary
	}
	return ""
}
