package eviction

import "github.com/upgradebot/upgradebot/triage"

// Problem words a hold by itself, for the owner of its subject.
func (h Hold) Problem() triage.Problem {
	alone := triage.Finding{Subject: h.Subject, NextSteps: h.Advice}
	h.Attribute(&alone)
	summary := h.Subject.Kind + " " + h.Subject.Path() + " holds the drain of node " + h.Drain.Node + ". It " + h.Why + "."
	return triage.Problem{Object: h.Subject, Summary: triage.Mask(summary), NextSteps: alone.NextSteps}
}
