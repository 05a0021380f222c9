package playbooks

import (
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/walk"
	"github.com/upgradebot/upgradebot/triage"
)

var requestDenied = &triage.Playbook{
	ID:    "request-denied",
	Title: "A policy, quota or missing right stops an operator",
	Doc: `Fires when the API server has refused an operator's requests, or its pods, for longer than its patience because of an admission policy, a quota, a pod security level, a namespace that is being deleted, or a right that its service account lacks. It names that object, and which client last wrote it.

A refusal in its first minutes is no finding: an operator and its roles are not updated in the same instant. Webhooks have their own playbook.

Exempt the platform's namespaces, or put back what was changed.`,
	Reads: walk.Reads,
	Run: func(c *triage.Cluster) []triage.Finding {
		return walk.Report(c, walk.Causes(c, walk.Denied), func(k walk.Cause) string { return k.Object().String() }, func(f *triage.Finding, group []walk.Cause) {
			lead := group[0]
			f.Summary = lead.Error.After(sentence.Capital(walk.Operators(group[:1]))+" "+lead.Error.Problem()) + "."
			if len(lists.Distinct(lists.Map(group, func(k walk.Cause) triage.Ref { return k.Part.Subject }))) > 1 {
				f.Details = []string{"That stops " + walk.Operators(group) + "."}
			}
			lead.Quote(f)
			f.NextSteps = []triage.NextStep{{Text: lead.Error.Advice(), Command: f.Subject.OC("describe")}}
			walk.Attribute(f, c, "")
		})
	},
}
