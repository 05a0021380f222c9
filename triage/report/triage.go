package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/internal/oc"
	"github.com/upgradebot/upgradebot/triage"
)

// Triage words a diagnosis: the verdict, each cause with its remedy and evidence, then progress and blind spots.
func Triage(d *triage.Diagnosis, opts Options) *Report {
	r := &Report{opts: opts}
	r.add(title, verdictTones[d.Verdict], d.Cluster+": "+verdictWords(d))
	r.add(paragraph, faint, asOf(d))
	r.remindOfCluster(d)
	if d.Verdict == triage.Unknown {
		r.blindSpots(d.BlindSpots)
	}
	for _, f := range bySeverity(d) {
		r.finding(d, f, findingTag(d, f))
	}
	r.progress(d)
	r.waiting(d)
	if d.Verdict != triage.Unknown {
		r.blindSpots(d.BlindSpots)
	}
	r.explainPlaceholder(d)
	return r
}

func (r *Report) remindOfCluster(d *triage.Diagnosis) {
	if len(r.opts.ClusterFlags) > 0 && len(d.Findings)+len(d.Unexplained)+len(d.BlindSpots) > 0 {
		r.add(paragraph, faint, "Add "+triage.Command(r.opts.ClusterFlags...)+" to the oc commands that lack it.")
	}
}

// explainPlaceholder says what to put in the commands of a capture, if the report has any that write.
func (r *Report) explainPlaceholder(d *triage.Diagnosis) {
	if !slices.ContainsFunc(r.blocks, func(b block) bool { return b.shape == command && strings.Contains(b.text, oc.Placeholder) }) {
		return
	}
	cluster := d.Cluster
	if d.ClusterID != "" {
		cluster = "the cluster with ID " + d.ClusterID
	}
	const afterTitleAndTime = 2
	r.blocks = slices.Insert(r.blocks, afterTitleAndTime, block{shape: paragraph, tone: faint, text: "Replace " + oc.Placeholder + " with your context for " + cluster + "."})
}

var verdictTones = map[triage.Verdict]tone{
	triage.Healthy: good, triage.Progressing: good, triage.Held: caution, triage.Unknown: caution, triage.Stuck: bad, triage.Degraded: bad,
}

func verdictWords(d *triage.Diagnosis) string {
	switch d.Verdict {
	case triage.Stuck:
		return work(d) + " is stuck"
	case triage.Progressing:
		return work(d) + " is progressing"
	case triage.Held:
		return work(d) + " is held by a pause that looks planned"
	case triage.Unknown:
		return "too little could be read to tell"
	}
	return strings.TrimSuffix(string(d.Verdict)+" at "+d.Version, " at ")
}

// work names what the cluster is trying to do.
func work(d *triage.Diagnosis) string {
	switch u := d.Upgrade; {
	case u == nil && slices.ContainsFunc(d.Findings, func(f triage.Finding) bool { return f.Rollout }):
		return "the replacement of nodes"
	case u == nil:
		return "the rollout of a machine config"
	case u.Phase == triage.PhaseInstalling:
		return "the install of " + u.To
	case u.From == "" || u.From == u.To:
		return "the update to " + u.To
	default:
		return "the update from " + u.From + " to " + u.To
	}
}

func asOf(d *triage.Diagnosis) string {
	text := "As of " + clock(d.ObservedAt) + "."
	if d.Upgrade != nil && !d.Upgrade.StartedAt.IsZero() {
		text += " The update began " + triage.Age(d.ObservedAt.Sub(d.Upgrade.StartedAt)) + " earlier."
	}
	return text
}

func clock(t time.Time) string { return t.UTC().Format("2 Jan 2006 15:04 UTC") }

// lasting returns " for 3h 12m", or nothing if the start is unknown or lies ahead.
func lasting(d *triage.Diagnosis, since time.Time) string {
	if since.IsZero() || since.After(d.ObservedAt) {
		return ""
	}
	return " for " + triage.Age(d.ObservedAt.Sub(since))
}

// bySeverity puts a blocker that nobody explains above the warnings and notes.
func bySeverity(d *triage.Diagnosis) []triage.Finding {
	all := slices.Concat(d.Findings, d.Unexplained)
	order := []triage.Severity{triage.Blocker, triage.Warning, triage.Note}
	slices.SortStableFunc(all, func(a, b triage.Finding) int {
		return slices.Index(order, a.Severity) - slices.Index(order, b.Severity)
	})
	return all
}

func findingTag(d *triage.Diagnosis, f triage.Finding) string {
	if slices.ContainsFunc(d.Unexplained, func(u triage.Finding) bool { return u.Key == f.Key }) {
		return "Unexplained"
	}
	return map[triage.Severity]string{triage.Blocker: "Cause", triage.Warning: "Warning", triage.Note: "Note"}[f.Severity]
}

func (r *Report) progress(d *triage.Diagnosis) {
	p := d.Progress
	if d.Upgrade == nil && d.Verdict != triage.Progressing && d.Verdict != triage.Held && d.Verdict != triage.Stuck ||
		p.OperatorsTotal == 0 && len(p.Pools) == 0 {
		return
	}
	r.section(plain, "Progress", "")
	if d.Upgrade != nil && d.Upgrade.Phase == triage.PhaseRequested {
		r.add(paragraph, plain, "The cluster has not accepted the release, so nothing has changed yet.")
		return
	}
	if p.OperatorsTotal > 0 {
		r.add(item, plain, fmt.Sprintf("Operators: %d of %d updated", p.OperatorsDone, p.OperatorsTotal)+r.names("; to go: ", p.OperatorsBehind, 3))
	}
	for _, pool := range p.Pools {
		if pool.Total > 0 {
			r.add(item, plain, poolWords(pool))
		}
	}
	nodes, rest := few(r, p.Nodes, 5)
	for _, node := range nodes {
		r.add(item, plain, "Node "+node.Name+": "+node.Step+lasting(d, node.Since))
	}
	r.add(item, faint, rest)
}

func poolWords(pool triage.PoolProgress) string {
	text := fmt.Sprintf("Pool %s: %d of %s updated", pool.Name, pool.Updated, triage.Count(pool.Total, "node"))
	if pool.Paused {
		text += ", paused"
	}
	return text
}

// names joins the start of a list after a lead, or returns nothing for an empty list.
func (r *Report) names(lead string, names []string, limit int) string {
	if len(names) == 0 {
		return ""
	}
	shown, rest := few(r, names, limit)
	if rest != "" {
		rest = fmt.Sprintf(" and %d more", len(names)-len(shown))
	}
	return lead + strings.Join(shown, ", ") + rest
}

func (r *Report) waiting(d *triage.Diagnosis) {
	symptoms := d.Waiting
	if !r.opts.Verbose { // Progress has said as much
		symptoms = slices.DeleteFunc(slices.Clone(symptoms), func(s triage.Symptom) bool {
			return s.Trouble == triage.IsBehind || s.Trouble == triage.IsRollingOut || s.Trouble == triage.IsNotMoving
		})
	}
	if len(symptoms) == 0 {
		return
	}
	r.section(plain, "Too recent to worry about", "")
	shown, rest := few(r, symptoms, 5)
	for _, s := range shown {
		r.add(item, plain, objectWords(s.Subject)+" is "+string(s.Trouble)+lasting(d, s.Since))
		r.nest(quote, plain, r.clip(cmp.Or(s.Message, s.Reason), 180))
	}
	r.add(item, faint, rest)
}

func (r *Report) clip(text string, limit int) string {
	if r.opts.Verbose {
		return text
	}
	return triage.Clip(text, limit)
}
