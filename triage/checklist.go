package triage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// A Precheck is one question to ask before an update. Like a [Playbook] it is a value, and the roles are derived from it.
type Precheck struct {
	// ID is in lower case with dashes.
	ID string
	// Title names the question in a word or two.
	Title string
	// Doc says when it fails, and when it warns.
	Doc string
	// Reads lists what the answer rests on, beyond the core. If one of those kinds is a blind spot, the check cannot pass.
	Reads []Readable
	// Run answers from the cluster and from its diagnosis, which it must not change. Prechecks run side by side.
	// The zero ReadinessCheck leaves the question out, for a cluster to which it does not apply.
	Run func(*Cluster, *Diagnosis) ReadinessCheck
}

// A ReadinessCheck is the answer to a [Precheck].
type ReadinessCheck struct {
	// ID and Title are the Precheck's. The engine sets them.
	ID    string `json:"id"`
	Title string `json:"title"`
	// Result is no better than the worst of the Problems. The engine sees to that.
	Result CheckResult `json:"result"`
	// Summary is the answer in a sentence. By default it is that of the worst problem.
	Summary string `json:"summary"`
	// Problems holds what is wrong, the worst first.
	Problems []Problem `json:"problems"`
	// Details are further sentences, such as what the check leaves out.
	Details []string `json:"details,omitempty"`
}

// A Problem is one reason why a check does not pass.
type Problem struct {
	Result CheckResult `json:"result"`
	// Cause is a few words that are the same on every cluster with this problem, such as "a budget allows no disruption".
	Cause string `json:"cause"`
	// Object is what a person must act on.
	Object  Ref    `json:"object"`
	Summary string `json:"summary"`
	// NextSteps say what to change, and where Git governs the object, in which application.
	NextSteps []NextStep `json:"nextSteps"`
	// Finding is the key of the finding that has the evidence, if one does.
	Finding string `json:"finding,omitempty"`
}

// A CheckResult is how a check went.
type CheckResult string

// The results of a check.
const (
	Pass      CheckResult = "pass"
	Unchecked CheckResult = "unchecked" // what it rests on could not be read
	Warn      CheckResult = "warn"      // needs a look, or may hold the update
	Fail      CheckResult = "fail"      // the update would be refused or held
)

// CompareResults orders the worse result first.
func CompareResults(a, b CheckResult) int {
	order := []CheckResult{Pass, Unchecked, Warn, Fail}
	return slices.Index(order, b) - slices.Index(order, a)
}

func (c *core) runChecklist(prechecks []*Precheck, d *Diagnosis) []ReadinessCheck {
	if len(prechecks) == 0 {
		return nil
	}
	checks := make([]ReadinessCheck, len(prechecks))
	var wg sync.WaitGroup
	for i, p := range prechecks {
		wg.Go(func() { checks[i] = c.runPrecheck(p, d) })
	}
	wg.Wait()
	spots := c.blindSpots(c.reader.source)
	var answered []ReadinessCheck
	for i, check := range checks {
		if check.Summary != "" || len(check.Problems) > 0 {
			answered = append(answered, prechecks[i].complete(check, spots))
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
	return p.Run(c.view(&Playbook{Reads: p.Reads}, true), d)
}

func (p *Precheck) complete(check ReadinessCheck, spots []BlindSpot) ReadinessCheck {
	check.ID, check.Title, check.Result = p.ID, p.Title, cmp.Or(check.Result, Pass)
	slices.SortStableFunc(check.Problems, func(a, b Problem) int { return CompareResults(a.Result, b.Result) })
	if len(check.Problems) > 0 {
		check.Result = slices.MinFunc([]CheckResult{check.Result, check.Problems[0].Result}, CompareResults)
		check.Summary = cmp.Or(check.Summary, check.Problems[0].Summary)
	}
	var unread []string
	for _, spot := range spots {
		if spot.Kind == ClusterVersions.Kind || slices.ContainsFunc(p.Reads, func(r Readable) bool { return r.resource().Kind == spot.Kind }) {
			unread = append(unread, fmt.Sprintf("%s (%s)", spot.What, spot.Why))
		}
	}
	if len(unread) == 0 || check.Result == Unchecked {
		return check
	}
	gap := "Could not read " + strings.Join(unread[:min(len(unread), 2)], ", nor ") + "."
	if check.Result == Pass {
		check.Result, check.Summary, check.Details = Unchecked, gap, nil
	} else {
		check.Details = append(check.Details, "There may be more. "+gap)
	}
	return check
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
