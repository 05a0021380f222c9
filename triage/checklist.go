package triage

import "slices"

// A Checklist is what somebody asks before an update.
type Checklist struct {
	Prechecks []*Precheck
	// Accept names the known risks and the alerts that they will tolerate.
	Accept []string
}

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
	// Playbooks are those whose findings are problems of this check. The engine adds each that Run has not named.
	Playbooks []*Playbook
	// Rest marks the one check that takes the findings and blind spots of no other.
	Rest bool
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
	// Summary is the answer in a sentence. Where there are problems, the engine puts the worst one's here.
	Summary string `json:"summary"`
	// Problems holds what is wrong, the worst first.
	Problems []Problem `json:"problems"`
	// Details are further sentences, such as what the check leaves out.
	Details []string `json:"details,omitempty"`
}

// A Problem is one reason why a check does not pass.
type Problem struct {
	Result CheckResult `json:"result"`
	// Cause is a few words that are the same on every cluster with this problem, such as "A budget allows no disruption".
	Cause string `json:"cause"`
	// Object is what a person must act on.
	Object  Ref    `json:"object"`
	Summary string `json:"summary"`
	// NextSteps say what to change, and where Git governs the object, in which application.
	NextSteps []NextStep `json:"nextSteps"`
	// Finding is the key of the finding that has the evidence, if one does.
	Finding string `json:"finding,omitempty"`
	// MinorOnly marks a problem that patch updates do not have.
	MinorOnly bool `json:"minorOnly,omitempty"`
	// Risk is the name by which [Checklist.Accept] tolerates the problem, if it can.
	Risk string `json:"risk,omitempty"`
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

// A Plan is the way to a release that is several minor updates away.
type Plan struct {
	To    string     `json:"to"`
	Steps []PlanStep `json:"steps"`
}

// A PlanStep is one thing for a person to do, or to wait for.
type PlanStep struct {
	NextStep
	Done bool `json:"done"`
}

// Next returns the index of the first step that is not done, or -1.
func (p *Plan) Next() int {
	return slices.IndexFunc(p.Steps, func(step PlanStep) bool { return !step.Done })
}
