package eviction

import (
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
)

// ByObject words some holds once for each subject, for its owner. One subject needs none: its finding says as much.
func ByObject(holds []Hold) []triage.Problem {
	bySubject := lists.GroupBy(holds, func(h Hold) triage.Ref { return h.Subject })
	if len(bySubject) == 1 || holds[0].Sort == "unknown" {
		return nil
	}
	return lists.Map(bySubject, func(group []Hold) triage.Problem { return group[0].problem() })
}

func (h Hold) problem() triage.Problem {
	holds := " will hold up the next drain"
	if h.Drain.Node != "" {
		holds = " holds the drain of node " + h.Drain.Node
	}
	alone := triage.Finding{Subject: h.Subject, NextSteps: h.Advice}
	h.Attribute(&alone)
	summary := h.Subject.Kind + " " + h.Subject.Path() + holds + ". It " + h.Why + "."
	return triage.Problem{Object: h.Subject, Summary: triage.Mask(summary), NextSteps: alone.NextSteps}
}
