package playbooks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/change"
	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/playbooks/internal/harm"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/triage"
)

var updateHarm = &triage.Playbook{
	ID:    "update-harm",
	Title: "An update has broken something, and goes on",
	Doc: `Fires during an update, and for a while after, for a Deployment, DaemonSet, StatefulSet or DeploymentConfig that lacks more pods than before and has stayed so, and for an alert that is new. It says whether the pods fail only on updated nodes. That, a workload with no pod left, and a DaemonSet that fails on several nodes are blockers; the rest are warnings. So is a workload that is down on a new revision of its own, and the finding names the client that wrote that. It needs the bot's memory of earlier polls, or --before. Without either it finds only a DaemonSet that fails on two updated nodes and runs well on the others.

What was broken before, pods that move off a drained node or wait for one, pods on a node that is down or just back, a workload that is new or whose new revision fails beside its running old one, and alerts while nodes reboot are no finding.

Where it is spreading, pause the pool, and then repair the workload.`,
	Reads:    harm.Reads,
	Fixes:    []*triage.FixKind{fixes.PausePool},
	Remember: harm.Remember,
	Run: func(c *triage.Cluster) (findings []triage.Finding) {
		found := harm.Found.Of(c)
		// What fails on the updated nodes alone has one cause, however many workloads that is.
		if spreading := lists.Filter(found.Workloads, func(w harm.Workload) bool { return len(w.Spared) > 0 }); len(spreading) > 0 {
			findings = append(findings, reportSpread(c, spreading))
		}
		for _, w := range found.Workloads {
			if len(w.Spared) == 0 {
				findings = append(findings, reportBroken(c, w, found.Watching))
			}
		}
		return append(findings, lists.Map(found.Alerts, reportNewAlert)...)
	},
}

// aboutWorkload starts a finding, and returns a sentence on why the workload's pods do not run, or "".
func aboutWorkload(c *triage.Cluster, w harm.Workload) (f triage.Finding, why string) {
	f = finding.About(triage.Warning, w.Object)
	f.Key, f.Harm, f.Since, f.CausedBy = w.Object.String(), true, w.Since, f.Objects()
	if operator := symptom.OperatorIn(c, w.Object.Namespace); operator != "" {
		f.CausedBy = append(f.CausedBy, refs.Operator(operator))
	}
	f.Evidence = []triage.Evidence{{Object: w.Object, Field: "status", Value: fmt.Sprintf("%d of %d pods ready", w.Ready, w.Wanted)}}
	switch {
	case w.Refusal.True():
		why = " " + errtext.Read(w.Refusal.Message).After("Its pods are refused") + "."
		f.Evidence = append(f.Evidence, w.Refusal.Evidence(w.Object))
	case len(w.Faults) > 0:
		explained := podhealth.Explain(c, w.Faults[0])
		why, f.Details, f.NextSteps = " It "+explained.Why+".", slices.Clone(explained.Details), slices.Clone(explained.Advice)
		f.Evidence = append(f.Evidence, explained.Evidence...)
		f.CausedBy = slices.Concat(f.CausedBy, explained.CausedBy, lists.Map(w.Faults, func(fault podhealth.Fault) triage.Ref { return refs.Pod(fault.Pod) }))
	}
	f.NextSteps = append(f.NextSteps, triage.NextStep{Text: "Read its events, and see which of its pods run.", Command: w.Object.OC("describe")})
	return f, why
}

func reportBroken(c *triage.Cluster, w harm.Workload, watching bool) triage.Finding {
	f, why := aboutWorkload(c, w)
	if watching && !w.NewRevision && (w.Ready == 0 || w.Object.Kind == triage.DaemonSets.Kind && len(w.Faults) > 1) {
		f.Severity = triage.Blocker
	}
	f.Summary = fmt.Sprintf("%s %s has broken since the update began: %d of %s ready.%s", w.Object.Kind, w.Object.Path(), w.Ready, triage.Count(w.Wanted, "pod"), why)
	var known []string
	if w.NewRevision {
		known = append(known, "It is partway through a rollout of its own, so the cause may be that and not the update.")
		if metadata := harm.Metadata(c, w.Object); metadata != nil {
			change.Attribute(&f, metadata, "spec", "template")
		}
	}
	if w.WasWell {
		known = append(known, "It was well before.")
	}
	switch {
	case w.Others > 0 && len(w.Updated) > 0:
		known = append(known, "It fails on nodes that have updated, and elsewhere too.")
	case len(w.Updated) > 0:
		known = append(known, "Its failing pods are all on updated nodes: "+sentence.List(w.Updated)+".")
	}
	if len(known) > 0 {
		f.Details = slices.Insert(f.Details, 0, strings.Join(known, " "))
	}
	return f
}

func reportSpread(c *triage.Cluster, group []harm.Workload) triage.Finding {
	lead := group[0]
	f, why := aboutWorkload(c, lead)
	f.Severity = triage.Blocker
	f.Summary = fmt.Sprintf("%s %s fails only on updated nodes (%s).%s", lead.Object.Kind, lead.Object.Path(), sentence.List(lead.Updated), why)
	known := fmt.Sprintf("It runs well on %s that %s not updated.", triage.Count(len(lead.Spared), "node"), sentence.Plural(len(lead.Spared), "has", "have"))
	if lead.WasWell {
		known += " It was well before."
	}

	threatened := map[string]bool{}
	for _, w := range group {
		f.AlsoAffects = append(f.AlsoAffects, w.Object)
		for _, n := range w.Spared {
			threatened[n.Pool] = true
		}
	}
	for _, pool := range c.Pools() {
		switch held := len(fixes.Untold(c, pool)); {
		case !threatened[pool.Name] && !fixes.OwnPause(pool), held == 0:
		case fixes.OwnPause(pool):
			known += fmt.Sprintf(" upgradebot has paused the %s pool, which holds back %s.", pool.Name, triage.Count(held, "node"))
			f.Evidence = slices.Insert(f.Evidence, 0, fixes.PauseEvidence(pool))
			f.NextSteps = append(f.NextSteps, triage.NextStep{
				Text:    "Once it is mended, the bot offers to resume the pool. To go on without that:",
				Command: refs.Pool(pool).OC("patch", "--type", "merge", "-p", `{"spec":{"paused":false}}`),
			})
		case fixes.RunsEtcd(c, pool):
			f.Details = append(f.Details, fmt.Sprintf("The %s pool runs etcd, so no pause is offered for it.", pool.Name))
		default:
			f.Fixes = append(f.Fixes, fixes.OfferPause(c, pool)...)
		}
	}
	f.Details = slices.Insert(f.Details, 0, known)
	return f
}

func reportNewAlert(alert triage.Alert) triage.Finding {
	ref := harm.AlertRef(alert)
	f := finding.About(triage.Warning, cmp.Or(alert.Object, ref))
	f.Key, f.Harm, f.Since, f.Evidence, f.CausedBy = ref.String(), true, alert.Since, []triage.Evidence{alert.Evidence()}, f.Objects()
	f.Summary = strings.TrimSuffix("Alert "+alert.Name+" has begun to fire since the update began: "+sentence.Quote(alert.Summary), ": ")
	f.Details = []string{"It did not fire before."}
	f.NextSteps = []triage.NextStep{{Text: "Open it under Observe, Alerting in the web console."}}
	if alert.Runbook != "" {
		f.NextSteps[0].Text = "Read its runbook: " + alert.Runbook
	}
	return f
}
