package playbooks

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/updategate"
	"github.com/upgradebot/upgradebot/playbooks/internal/walk"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var notUpgradeable = &triage.Playbook{
	ID:    "not-upgradeable",
	Title: "An operator refuses minor updates",
	Doc: `Fires for an operator that says Upgradeable=False, for resources of an older release that are still being deleted, and for any other reason that the ClusterVersion gives. It is a blocker while a minor update is wanted, and else a warning from a deep pass.

It holds neither a patch update nor one that has begun. A pool that is only updating is left out.

Change the setting or object that the finding names. A pending update then starts by itself.`,
	Reads: slices.Concat(updategate.Reads, kinds.Reads()),
	Fixes: []*triage.FixKind{fixes.CancelUpdate},
	Run: func(c *triage.Cluster) (findings []triage.Finding) {
		var gates []advisedGate
		for _, gate := range updategate.Closed(c, updategate.Operator, updategate.Other) {
			// The first two have playbooks that name the real culprit.
			if text := gate.Text(); len(wording.Caps(text)) == 0 && !wording.CloudAck.In(text) && (!wording.PoolsUpdating.In(text) || updategate.WantedRelease(c) != "") {
				gates = append(gates, advisedGate{gate, gate.Advise(c)})
			}
		}
		for _, group := range lists.GroupBy(gates, advisedGate.subject) {
			findings = append(findings, reportGates(c, group)...)
		}
		for _, gate := range updategate.Closed(c, updategate.Deletions) {
			findings = append(findings, reportDeletions(c, gate)...)
		}
		return findings
	},
}

type advisedGate struct {
	updategate.Gate
	advice []updategate.Advice
}

// reporter returns the object whose condition closes the gate.
func (g advisedGate) reporter() triage.Ref {
	if g.Operator == "" {
		return triage.VersionRef
	}
	return refs.Operator(g.Operator)
}

func (g advisedGate) subject() triage.Ref { return cmp.Or(g.advice[0].Object, g.reporter()) }

// reportGates makes one finding of the gates that one object closes.
func reportGates(c *triage.Cluster, gates []advisedGate) []triage.Finding {
	lead, first := gates[0], gates[0].advice[0]
	f := triage.Finding{Subject: lead.subject(), Key: lead.subject().String()}
	if first.Object == (triage.Ref{}) {
		f.Key = cmp.Or(lead.Operator, "other")
	}
	who := "The cluster is"
	if lead.Operator != "" {
		who = sentence.Naming("Operator", lists.Map(gates, advisedGate.reporter)) + sentence.Plural(len(gates), " is", " are")
	}
	f.Summary = fmt.Sprintf("%s not upgradeable: %s.", who, cmp.Or(first.Says, "it gives no reason"))
	for _, gate := range gates {
		f.Evidence = append(f.Evidence, gate.Evidence)
		for _, a := range gate.advice {
			if a.Says != first.Says {
				f.Details = append(f.Details, "Also: "+a.Says+".")
			}
			f.NextSteps = append(f.NextSteps, gateStep(gate, a))
		}
		if slices.ContainsFunc(symptom.Of(c, gate.Operator), symptom.IsFault) && first.Field == "" {
			f.CausedBy = append(f.CausedBy, gate.reporter())
		}
	}
	if f.Subject.Kind == triage.Pools.Kind {
		f.CausedBy = append(f.CausedBy, f.Subject)
	}
	f.Details, f.NextSteps, f.Evidence = lists.Distinct(f.Details), lists.Distinct(f.NextSteps), lists.Distinct(f.Evidence)
	if f.Subject != lead.reporter() {
		f.Chain = []triage.Link{{Object: f.Subject, Link: triage.Named}, {Object: lead.reporter()}}
	}
	findings := updategate.Report(c, f, triage.MinorUpdates)
	for i := range findings {
		walk.Attribute(&findings[i], c, first.Field)
	}
	return findings
}

func gateStep(gate advisedGate, a updategate.Advice) triage.NextStep {
	switch {
	case a.Object != triage.Ref{}:
		// Describing a Secret does not print its values.
		return triage.NextStep{Text: cmp.Or(a.Text, "Correct "+a.Object.Kind+" "+a.Object.Path()+", which the message names."), Command: a.Object.OC("describe")}
	case a.Text != "":
		return triage.NextStep{Text: a.Text}
	case gate.Operator == "":
		return triage.NextStep{Text: "The cluster-version operator's log says which check this is.", Command: refs.VersionDeployment.OC("logs", "--tail", "200")}
	}
	return triage.NextStep{
		Text:    "The operator does not say what to change. Collect its settings and log, and look there for " + cmp.Or(gate.Reason, "Upgradeable") + ".",
		Command: triage.Command("oc", "adm", "inspect", "clusteroperator/"+gate.Operator),
	}
}

func reportDeletions(c *triage.Cluster, gate updategate.Gate) []triage.Finding {
	f := triage.Finding{
		Subject: triage.VersionRef, Evidence: []triage.Evidence{gate.Evidence}, Summary: "Resources of an older release are still being deleted.",
		NextSteps: []triage.NextStep{{Text: "Look at metadata.finalizers of each. Mend the controller that should remove the finalizer."}},
	}
	if resources := wording.BeingDeleted.First(gate.Message); resources != "" {
		f.Summary = "Resources of an older release are still being deleted: " + sentence.Quote(resources) + "."
	}
	return updategate.Report(c, f, triage.MinorUpdates)
}
