package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/upgradebot/upgradebot/triage"
)

// Check words what stands in the way of the next update. The diagnosis must be of a deep pass.
func Check(d *triage.Diagnosis, opts Options) *Report {
	r := &Report{opts: opts}
	ready := d.Readiness
	verdictTone, verdict := readinessWords(d)
	r.add(title, verdictTone, d.Cluster+": "+verdict)
	r.add(paragraph, faint, asOf(d))
	r.remindOfCluster(d)
	if d.Version != "" {
		r.add(paragraph, plain, "The cluster is at "+d.Version+".")
	}
	if d.Upgrade != nil {
		r.add(paragraph, caution, "Note that "+work(d)+" has not finished.")
	}
	if ready.Target == "" {
		r.outlook(d, "Next patch update", ready.Patch)
		r.outlook(d, "Next minor update", ready.Minor)
	}
	findings := bySeverity(d)
	order := []triage.Scope{triage.AllUpdates, triage.MinorUpdates, ""}
	slices.SortStableFunc(findings, func(a, b triage.Finding) int { return slices.Index(order, a.Blocks) - slices.Index(order, b.Blocks) })
	for _, f := range findings {
		r.finding(d, f, cmp.Or(scopeTags[f.Blocks], findingTag(d, f)))
	}
	r.risks(ready)
	r.blindSpots(d.BlindSpots)
	r.explainPlaceholder(d)
	return r
}

var scopeTags = map[triage.Scope]string{triage.AllUpdates: "Blocks every update", triage.MinorUpdates: "Blocks minor updates"}

// partlySighted reports that a blocker could be hiding in what was not read.
func partlySighted(d *triage.Diagnosis) bool {
	return slices.ContainsFunc(d.BlindSpots, func(spot triage.BlindSpot) bool { return spot.Core })
}

func readinessWords(d *triage.Diagnosis) (tone, string) {
	ready := d.Readiness
	update := "the next update"
	if ready.Target != "" {
		update = "the update to " + ready.Target
	}
	switch {
	case ready.Blocked && ready.Target == "" && len(ready.Patch) == 0:
		return caution, "the next minor update would be blocked"
	case ready.Blocked:
		return bad, update + " would be blocked"
	case partlySighted(d):
		return caution, "too little could be read to tell about " + update
	}
	return good, "nothing blocks " + update
}

func (r *Report) outlook(d *triage.Diagnosis, update string, blockers []string) {
	switch {
	case len(blockers) > 0:
		r.add(item, bad, update+": blocked by "+triage.Count(len(blockers), "finding"))
	case partlySighted(d):
		r.add(item, caution, update+": nothing blocks it in the part that could be read")
	default:
		r.add(item, good, update+": nothing blocks it")
	}
}

var exposureWords = map[string]string{"exposed": "applies to this cluster", "not exposed": "does not apply", "unknown": "may apply"}

func (r *Report) risks(ready *triage.Readiness) {
	switch {
	case ready.Target != "" && len(ready.Risks) > 0:
		r.section(plain, "Known risks", "the update to "+ready.Target+" carries "+triage.Count(len(ready.Risks), "risk"))
	case ready.Target == "" && ready.Recommended+ready.Conditional > 0:
		r.section(plain, "Updates on offer", fmt.Sprintf("%d recommended, %d conditional on a known risk", ready.Recommended, ready.Conditional))
	}
	for _, risk := range ready.Risks {
		riskTone := map[string]tone{"exposed": caution, "not exposed": faint}[risk.Exposure]
		r.add(item, riskTone, fmt.Sprintf("%s %s (%s)", risk.Name, exposureWords[risk.Exposure], r.releases(risk.Versions)))
		if r.opts.Verbose || risk.Exposure == "exposed" || ready.Target != "" {
			r.nest(paragraph, plain, risk.Message+" "+risk.URL)
		}
	}
}

func (r *Report) releases(versions []string) string {
	return r.names(triage.Count(len(versions), "update")+": ", versions, 2)
}
