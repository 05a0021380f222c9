package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/internal/oc"
	"github.com/upgradebot/upgradebot/internal/standing"
	"github.com/upgradebot/upgradebot/triage"
)

// Triage words a diagnosis: the verdict, each cause with its remedy and evidence, then progress and blind spots.
func Triage(d *triage.Diagnosis, opts Options) *Report {
	r := &Report{opts: opts}
	r.add(title, verdictTones[d.Verdict], d.Cluster+": "+describe.Headline(d))
	r.add(paragraph, faint, asOf(d))
	r.remindOfCluster(d)
	if d.Verdict == triage.Unknown {
		r.blindSpots(d.BlindSpots)
	}
	for _, f := range describe.Findings(d) {
		r.finding(d, f, describe.Tag(d, f))
	}
	r.comparison(d)
	r.progress(d)
	if step := standing.NextStep(d); step.Text != "" {
		r.add(label, plain, "What comes next")
		r.add(item, plain, step.Text)
		r.nest(command, plain, opts.flags().AddTo(step.Command))
	}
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

func asOf(d *triage.Diagnosis) string {
	text := "As of " + clock(d.ObservedAt) + "."
	if d.Upgrade != nil && !d.Upgrade.StartedAt.IsZero() {
		text += strings.TrimSuffix(" The update from "+d.Upgrade.From, " from ") + " began " + triage.Age(d.ObservedAt.Sub(d.Upgrade.StartedAt)) + " earlier."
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

func (r *Report) comparison(d *triage.Diagnosis) {
	if d.Comparison == nil {
		return
	}
	r.section(plain, "Before and after", "")
	if before := d.Comparison.Before; !before.IsZero() {
		r.add(item, plain, "Compared with "+clock(before)+".")
	}
	r.add(item, plain, describe.Comparison(d.Comparison))
	for _, risk := range d.KnownRisks {
		r.add(item, plain, fmt.Sprintf("Known risk %s %s. %s %s", risk.Name, standing.Exposure(risk), risk.Message, risk.URL))
	}
}

func (r *Report) progress(d *triage.Diagnosis) {
	p, atWork := describe.Progress(d)
	if !atWork {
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
	pools, rest := few(r, p.Pools, describe.MostPools)
	for _, pool := range pools {
		r.add(item, plain, poolWords(pool))
	}
	r.add(item, faint, rest)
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
	return lead + describe.Names(names, r.most(limit))
}

// most lifts a limit in a verbose report.
func (r *Report) most(limit int) int {
	if r.opts.Verbose {
		return math.MaxInt
	}
	return limit
}

func (r *Report) waiting(d *triage.Diagnosis) {
	symptoms := d.Waiting
	if !r.opts.Verbose {
		symptoms = describe.Waiting(d)
	}
	if len(symptoms) == 0 {
		return
	}
	r.section(plain, describe.WaitingHeading, "")
	shown, rest := few(r, symptoms, 5)
	for _, s := range shown {
		r.add(item, plain, describe.Object(s.Subject)+" is "+string(s.Trouble)+lasting(d, s.Since))
		r.nest(quote, plain, triage.Clip(cmp.Or(s.Message, s.Reason), r.most(180)))
	}
	r.add(item, faint, rest)
}
