package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/internal/standing"
	"github.com/upgradebot/upgradebot/triage"
)

// Check words what stands in the way of the next update. The diagnosis must be of a deep pass.
func Check(d *triage.Diagnosis, opts Options) *Report {
	r := &Report{opts: opts}
	ready := d.Readiness
	r.add(title, resultTones[standing.Worst(d)], d.Cluster+": "+standing.Headline(d))
	r.add(paragraph, faint, asOf(d))
	r.remindOfCluster(d)
	if d.Version != "" {
		r.add(paragraph, plain, "The cluster is at "+d.Version+".")
	}
	if d.Upgrade != nil {
		r.add(paragraph, caution, "Note that the "+describe.WorkOf(d)+" has not finished.")
	}
	r.add(paragraph, plain, standing.Cost(ready))
	if ready.Target == "" {
		r.outlook(d, "Next patch update", ready.Patch)
		r.outlook(d, "Next minor update", ready.Minor)
	}
	r.checklist(d)
	r.plan(ready.Plan)
	findings := describe.Findings(d)
	order := []triage.Scope{triage.AllUpdates, triage.MinorUpdates, ""}
	slices.SortStableFunc(findings, func(a, b triage.Finding) int { return slices.Index(order, a.Blocks) - slices.Index(order, b.Blocks) })
	for _, f := range findings {
		r.finding(d, f, cmp.Or(scopeTags[f.Blocks], describe.Tag(d, f)))
	}
	r.offers(ready)
	r.risks(ready)
	r.blindSpots(d.BlindSpots)
	r.explainPlaceholder(d)
	return r
}

var (
	scopeTags   = map[triage.Scope]string{triage.AllUpdates: "Blocks every update", triage.MinorUpdates: "Blocks minor updates"}
	resultTones = map[triage.CheckResult]tone{triage.Pass: good, triage.Unchecked: caution, triage.Warn: caution, triage.Fail: bad}
)

func (r *Report) outlook(d *triage.Diagnosis, update string, blockers []string) {
	switch {
	case len(blockers) > 0:
		r.add(item, bad, update+": blocked by "+triage.Count(len(blockers), "finding"))
	case d.Verdict == triage.Unknown:
		r.add(item, caution, update+": too little could be read to tell")
	case len(d.BlindSpots)+len(standing.Checks(d, triage.Unchecked)) > 0:
		r.add(item, caution, update+": nothing blocks it in what was checked")
	default:
		r.add(item, good, update+": nothing blocks it")
	}
}

func (r *Report) checklist(d *triage.Diagnosis) {
	checks := d.Readiness.Checks
	if len(checks) > 0 {
		r.section(plain, "Checklist", "")
	}
	for _, check := range standing.WorstFirst(checks) {
		r.add(item, resultTones[check.Result], fmt.Sprintf("[%s] %s: %s", check.Result, check.Title, check.Summary))
		problems, rest := few(r, check.Problems, 5)
		for i, p := range problems {
			if i > 0 {
				r.nest(paragraph, resultTones[p.Result], "["+string(p.Result)+"] "+p.Summary)
			}
			if standing.FindingOf(d, p) != nil {
				continue // it is told in full below
			}
			for _, step := range p.NextSteps {
				r.nest(paragraph, plain, step.Text)
				r.nest(command, plain, r.opts.flags().AddTo(step.Command))
			}
		}
		r.nest(paragraph, faint, rest)
		for _, detail := range check.Details {
			r.nest(paragraph, faint, detail)
		}
	}
}

func (r *Report) plan(plan *triage.Plan) {
	if plan == nil {
		return
	}
	r.section(plain, "The way to "+Inert(plan.To), "")
	for i, step := range plan.Steps {
		switch {
		case step.Done:
			r.add(item, faint, "[done] "+step.Text)
			continue
		case i == plan.Next():
			r.add(item, caution, "[next] "+step.Text)
		default:
			r.add(item, plain, "[to do] "+step.Text)
		}
		r.nest(command, plain, r.opts.flags().AddTo(step.Command))
	}
}

func (r *Report) offers(ready *triage.Readiness) {
	if ready.Recommended+ready.Conditional == 0 {
		return
	}
	r.section(plain, "Updates on offer", fmt.Sprintf("%d recommended, %d conditional on a known risk", ready.Recommended, ready.Conditional))
	for _, line := range standing.Offers(ready, r.most(4)) {
		r.add(item, plain, line)
	}
}

func (r *Report) risks(ready *triage.Readiness) {
	if len(ready.Risks) > 0 {
		r.section(plain, "Known risks", "")
	}
	for _, risk := range ready.Risks {
		riskTone := map[string]tone{triage.Exposed: caution, triage.NotExposed: faint}[risk.Exposure]
		r.add(item, riskTone, fmt.Sprintf("%s %s (%s)", risk.Name, standing.Exposure(risk), r.names(triage.Count(len(risk.Versions), "update")+": ", risk.Versions, 2)))
		if r.opts.Verbose || risk.Exposure == triage.Exposed || ready.Target != "" {
			r.nest(paragraph, plain, risk.Message+" "+risk.URL)
		}
	}
}
