package oc

import (
	"slices"

	"github.com/upgradebot/upgradebot/triage"
)

// AddToDiagnosis returns a copy of the diagnosis, to show and not to apply, whose commands have the flags.
func (f Flags) AddToDiagnosis(d *triage.Diagnosis) *triage.Diagnosis {
	shown := *d
	shown.Findings, shown.Unexplained = f.AddToFindings(d.Findings), f.AddToFindings(d.Unexplained)
	if d.Readiness != nil {
		shown.Readiness = new(*d.Readiness)
		f.addToReadiness(shown.Readiness)
	}
	return &shown
}

func (f Flags) addToReadiness(r *triage.Readiness) {
	r.Checks = edited(r.Checks, func(check *triage.ReadinessCheck) {
		check.Problems = edited(check.Problems, func(p *triage.Problem) { p.NextSteps = edited(p.NextSteps, f.addToStep) })
	})
	if r.Plan != nil {
		r.Plan = &triage.Plan{To: r.Plan.To, Steps: edited(r.Plan.Steps, func(step *triage.PlanStep) { f.addToStep(&step.NextStep) })}
	}
}

func (f Flags) addToStep(step *triage.NextStep) { step.Command = f.AddTo(step.Command) }

// AddToFindings is [Flags.AddToDiagnosis] for some findings.
func (f Flags) AddToFindings(findings []triage.Finding) []triage.Finding {
	return edited(findings, func(finding *triage.Finding) {
		finding.NextSteps = edited(finding.NextSteps, f.addToStep)
		finding.Fixes, finding.Withheld = edited(finding.Fixes, f.addToFix), edited(finding.Withheld, f.addToFix)
		finding.Consequences = f.AddToFindings(finding.Consequences)
	})
}

func (f Flags) addToFix(fix *triage.Fix) {
	fix.Command = f.AddTo(fix.Command)
	fix.Steps = edited(fix.Steps, func(step *triage.Step) { step.Command = f.AddTo(step.Command) })
	if fix.Undo != nil {
		fix.Undo = new(*fix.Undo)
		f.addToFix(fix.Undo)
	}
}

// edited returns a copy of the list with each entry edited.
func edited[T any](list []T, edit func(*T)) []T {
	list = slices.Clone(list)
	for i := range list {
		edit(&list[i])
	}
	return list
}
