package oc

import (
	"slices"

	"github.com/upgradebot/upgradebot/triage"
)

// AddToDiagnosis returns a copy of the diagnosis, to show and not to apply, whose commands have the flags.
func (f Flags) AddToDiagnosis(d *triage.Diagnosis) *triage.Diagnosis {
	shown := *d
	shown.Findings, shown.Unexplained = f.AddToFindings(d.Findings), f.AddToFindings(d.Unexplained)
	return &shown
}

// AddToFindings is [Flags.AddToDiagnosis] for some findings.
func (f Flags) AddToFindings(findings []triage.Finding) []triage.Finding {
	return edited(findings, func(finding *triage.Finding) {
		finding.NextSteps = edited(finding.NextSteps, func(step *triage.NextStep) { step.Command = f.AddTo(step.Command) })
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
