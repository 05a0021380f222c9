package triage

import (
	"cmp"
	"slices"
)

// Readiness says what stands in the way of the next update.
type Readiness struct {
	// Target is the release that was asked about, if one was.
	Target string `json:"target,omitempty"`
	// Blocked is about the Target. Without one it is set if a patch or a minor update would be blocked.
	Blocked bool `json:"blocked"`
	// Patch and Minor hold the keys of the findings that would block each kind of update,
	// and "check/ID" for a check that fails on more than findings.
	Patch []string `json:"patch"`
	Minor []string `json:"minor"`
	// Recommended counts the updates that the cluster is offered outright.
	Recommended int `json:"recommended"`
	// Conditional counts those that carry a known risk, and Risks sums them up: only the Target's, if there is one.
	Conditional int          `json:"conditional"`
	Risks       []UpdateRisk `json:"risks"`
	// Plan is set for a Target that is several minor updates away, and in the middle of such a move.
	Plan *Plan `json:"plan,omitempty"`

	// Checks answers [Options.Checklist]. Releases and Estimate are set only beside it.
	Checks   []ReadinessCheck `json:"checks,omitempty"`
	Releases []OfferedRelease `json:"releases,omitempty"`
	Estimate *Estimate        `json:"estimate,omitempty"`
}

func (c *Cluster) addReadiness(d *Diagnosis, playbooks []*Playbook, checklist *Checklist) {
	status := c.version.Status
	r := &Readiness{
		Target: c.target, Patch: []string{}, Minor: []string{}, Risks: c.updateRisks(cmp.Or(checklist, &Checklist{}).Accept),
		Recommended: len(status.AvailableUpdates), Conditional: len(status.ConditionalUpdates), Plan: c.plan(playbooks),
	}
	d.Readiness = r
	for _, f := range slices.Concat(d.Findings, d.Unexplained) {
		if f.Blocks != "" {
			r.blockedBy(f.Key, f.Blocks == MinorUpdates)
		}
	}
	if checklist != nil {
		r.Releases = c.offeredReleases()
		r.Checks = c.runChecklist(d, playbooks, checklist)
		r.Estimate = c.estimate()
	}
	for _, check := range r.Checks {
		for _, p := range check.Problems {
			if p.Result == Fail && (p.Finding == "" || !slices.Contains(r.Minor, p.Finding)) {
				r.blockedBy("check/"+check.ID, p.MinorOnly)
			}
		}
	}
	r.Patch, r.Minor = unique(r.Patch), unique(r.Minor)
	r.Blocked = len(r.Patch) > 0 || len(r.Minor) > 0 && !c.TargetIsPatch()
}

// plan returns the first that a playbook makes.
func (c *core) plan(playbooks []*Playbook) *Plan {
	planners := slices.DeleteFunc(slices.Clone(playbooks), func(p *Playbook) bool { return p.Plan == nil })
	for _, plan := range sideBySide(c, planners, func(p *Playbook) *Plan {
		defer c.survive(p)
		return p.Plan(c.stoppableView(p, true))
	}) {
		if plan != nil && *plan != nil {
			return *plan
		}
	}
	return nil
}

func (r *Readiness) blockedBy(key string, minorOnly bool) {
	r.Minor = append(r.Minor, key)
	if !minorOnly {
		r.Patch = append(r.Patch, key)
	}
}

// TargetIsPatch reports whether the release that was asked about is in the cluster's own minor.
func (c *Cluster) TargetIsPatch() bool {
	return SameMinor(c.target, cmp.Or(c.version.Status.Desired.Version, c.Completed()))
}

// SameMinor reports whether a move between two releases is a patch update.
func SameMinor(a, b string) bool {
	majorA, minorA, okA := Minor(a)
	majorB, minorB, okB := Minor(b)
	return okA && okB && majorA == majorB && minorA == minorB
}
