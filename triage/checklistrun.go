package triage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// runChecklist answers each precheck, and sees that every finding and blind spot shows in one of the answers.
func (c *Cluster) runChecklist(d *Diagnosis, playbooks []*Playbook, checklist *Checklist) (answered []ReadinessCheck) {
	list := checklist.Prechecks
	checks := make([]ReadinessCheck, len(list))
	if c.version.Name != "" { // else every check is unchecked
		// A precheck that is left behind goes on reading its diagnosis, so it gets a copy.
		seen := *d
		seen.Readiness = new(*d.Readiness)
		for i, check := range sideBySide(c.core, list, func(p *Precheck) ReadinessCheck { return c.runPrecheck(p, &seen) }) {
			checks[i] = *cmp.Or(check, &ReadinessCheck{Result: Unchecked, Summary: "The check did not finish by the deadline."})
		}
	}

	rest := slices.IndexFunc(list, func(p *Precheck) bool { return p.Rest })
	named := namedFindings(checks)
	for _, f := range slices.Concat(d.Findings, d.Unexplained) {
		i := slices.IndexFunc(list, func(p *Precheck) bool { return slices.ContainsFunc(p.Playbooks, hasID(f.Playbook)) })
		if i < 0 {
			i = rest
		}
		problem := problemOf(f, playbooks)
		if i >= 0 && f.Severity != Note && CompareResults(problem.Result, cmp.Or(named[f.Key], Pass)) < 0 {
			checks[i].Problems = append(checks[i].Problems, problem)
		}
	}
	unread := make([][]BlindSpot, len(list))
	for _, spot := range c.blindSpots(c.reader.source) {
		shown := spot.Kind == AlertKind
		for i, p := range list {
			applies := checks[i].Summary != "" || len(checks[i].Problems) > 0
			if p.restsOn(spot) && (applies || spot.Core) {
				unread[i], shown = append(unread[i], spot), true
			}
		}
		if rest >= 0 && (!shown || spot.Core) {
			unread[rest] = append(unread[rest], spot)
		}
	}
	for i, check := range checks {
		check.ID, check.Title = list[i].ID, list[i].Title
		check.tolerate(checklist.Accept, c.TargetIsPatch())
		check.conclude(unique(unread[i]))
		if check.Summary != "" {
			check.tidy()
			answered = append(answered, check)
		}
	}
	return answered
}

func (c *core) runPrecheck(p *Precheck, d *Diagnosis) (check ReadinessCheck) {
	defer func() {
		if cause := recover(); cause != nil {
			check = ReadinessCheck{Result: Unchecked, Summary: fmt.Sprintf("The check crashed: %v.", cause)}
		}
	}()
	return p.Run(c.stoppableView(&Playbook{Reads: p.Reads}, true), d)
}

// namedFindings returns the worst result that the checks themselves give each finding.
func namedFindings(checks []ReadinessCheck) map[string]CheckResult {
	named := map[string]CheckResult{}
	for _, check := range checks {
		for _, p := range check.Problems {
			named[p.Finding] = worse(p.Result, named[p.Finding])
		}
	}
	return named
}

func hasID(id string) func(*Playbook) bool { return func(p *Playbook) bool { return p.ID == id } }

func worse(a, b CheckResult) CheckResult { return slices.MinFunc([]CheckResult{a, b}, CompareResults) }

func problemOf(f Finding, playbooks []*Playbook) Problem {
	p := Problem{
		Result: Warn, Cause: "A fault has no known cause", Object: f.Subject, Summary: f.Summary, NextSteps: f.NextSteps,
		Finding: f.Key, MinorOnly: f.Blocks == MinorUpdates,
	}
	if f.Blocks != "" {
		p.Result = Fail
	}
	if i := slices.IndexFunc(playbooks, hasID(f.Playbook)); i >= 0 {
		p.Cause = cmp.Or(playbooks[i].Title, f.Playbook)
	}
	return p
}

func (p *Precheck) restsOn(spot BlindSpot) bool {
	return spot.Kind == ClusterVersions.Kind ||
		slices.ContainsFunc(p.Reads, func(r Readable) bool { return r.resource().Kind == spot.Kind }) ||
		slices.ContainsFunc(p.Playbooks, func(book *Playbook) bool { return spot.What == "playbook "+book.ID })
}

// tolerate turns the problems that do not count for this update into details.
func (c *ReadinessCheck) tolerate(accept []string, patch bool) {
	c.Problems = slices.DeleteFunc(c.Problems, func(p Problem) bool {
		switch {
		case p.Risk != "" && slices.Contains(accept, p.Risk):
			c.Details = append(c.Details, "Accepted: "+p.Summary)
		case p.MinorOnly && patch:
			c.Details = append(c.Details, "For the next minor update: "+p.Summary)
		default:
			return false
		}
		return true
	})
}

// conclude gives a check its result and summary.
func (c *ReadinessCheck) conclude(unread []BlindSpot) {
	c.Result = cmp.Or(c.Result, Pass)
	var gap string
	if len(unread) > 0 {
		gap = fmt.Sprintf("Could not read %s: %s.", unread[0].What, strings.TrimSuffix(unread[0].Why, "."))
		if len(unread) > 1 {
			gap += " " + Count(len(unread)-1, "other read") + " failed too."
		}
	}
	switch {
	case len(c.Problems) > 0:
		slices.SortStableFunc(c.Problems, func(a, b Problem) int { return CompareResults(a.Result, b.Result) })
		if c.Result == Unchecked {
			gap = cmp.Or(gap, c.Summary)
		}
		c.Result, c.Summary = worse(c.Result, c.Problems[0].Result), c.Problems[0].Summary
		if gap != "" {
			c.Details = append(c.Details, "There may be more. "+gap)
		}
	case gap != "" && c.Result == Pass:
		c.Result, c.Summary, c.Details = Unchecked, gap, nil
	}
}

func (c *ReadinessCheck) tidy() {
	c.Summary, c.Problems = tidyText(c.Summary), orEmpty(c.Problems)
	for i := range c.Details {
		c.Details[i] = tidyText(c.Details[i])
	}
	for i := range c.Problems {
		p := &c.Problems[i]
		p.Cause, p.Summary, p.NextSteps = tidyText(p.Cause), tidyText(p.Summary), unique(p.NextSteps)
		for j := range p.NextSteps {
			p.NextSteps[j].Text = tidyText(p.NextSteps[j].Text)
		}
	}
}
