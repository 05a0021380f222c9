package playbooks

import (
	"fmt"
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/daemon"
	"github.com/upgradebot/upgradebot/playbooks/internal/eviction"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/hypershift"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/triage"
)

var drainBlocked = &triage.Playbook{
	ID:    "drain-blocked",
	Title: "A node cannot be drained",
	Doc: `Fires when a drain has failed or outlasted its patience, or half of that where what holds it can never give way. It names the pod, its owner and the PodDisruptionBudget, and says why the budget allows no disruption: it is too strict, its other replicas are unhealthy, or a second budget selects the same pod. It says which client last wrote a budget that is at fault. Budgets that hold drains for the same reason are one finding. It also finds a pod stuck terminating and a virtual machine that cannot migrate. A deep pass warns of the budgets and machines that will hold up the next drain, or hold one that has just begun. In a hosted cluster, a cordoned node counts as draining if its NodePool is replacing it.

Rook's temporary budget, a migrating virtual machine, a pod within its grace period and a replica that is still starting are waits until the storage patience runs out. A single node is never drained.

The workload's owner adds a replica or loosens the budget. upgradebot never deletes a budget or goes round one.`,
	Reads: slices.Concat(daemon.Reads, []triage.Readable{triage.Budgets, triage.VirtualMachineInstances, triage.ValidatingWebhooks, triage.MutatingWebhooks}),
	Ahead: []triage.EarlyRead{triage.Budgets.Early("", "")},
	Run: func(c *triage.Cluster) []triage.Finding {
		eviction.ReadAhead(c, daemon.Degraded(c, daemon.DrainFailed))
		drains := eviction.StuckDrains(c)
		holds := slices.Concat(lists.MapParallel(drains, func(d eviction.Drain) []eviction.Hold { return eviction.HoldsOn(c, d) })...)
		findings := lists.Map(lists.GroupBy(holds, eviction.Hold.Key), func(group []eviction.Hold) triage.Finding { return reportHolds(c, group) })
		if c.Deep() && len(c.Nodes()) != 1 {
			findings = append(findings, eviction.FutureHolds(c, holds)...)
		}
		return findings
	},
}

func reportHolds(c *triage.Cluster, group []eviction.Hold) triage.Finding {
	lead, subjects := group[0], eviction.Subjects(group)
	nodes := lists.Distinct(lists.Map(group, func(h eviction.Hold) triage.Ref { return h.Drain.Ref() }))
	f := finding.About(triage.Note, subjects...)
	f.Key, f.Explains, f.NextSteps = lead.Key(), slices.Clone(nodes), lead.Advice
	for _, h := range group {
		if !h.Patient || h.Drain.Slow(c) && !h.Drain.Within(c, h.Grace) {
			f.Severity = triage.Blocker
		}
		f.Rollout = f.Rollout || h.Drain.Replacing
		f.Since = finding.Earliest(f.Since, h.Drain.Since)
		f.AlsoAffects = append(f.AlsoAffects, h.Also...)
		f.Explains = append(append(f.Explains, h.Held...), symptom.HeldBy(c, c.Pool(h.Drain.Pool))...)
		f.CausedBy = append(f.CausedBy, h.CausedBy...)
	}
	for _, h := range lists.First(group, finding.MostEvidence) {
		f.Details = append(f.Details, h.Details...)
		f.Evidence = slices.Concat(f.Evidence, h.Evidence, []triage.Evidence{h.Drain.Evidence})
	}
	f.Summary = fmt.Sprintf("%s %s the drain of %s. %s", sentence.Naming(lead.Subject.Kind, subjects), sentence.Plural(len(subjects), "holds", "hold"), sentence.Naming("node", nodes), eviction.Why(group))
	if lead.Sort == "unknown" {
		f.Summary = fmt.Sprintf("%s cannot be drained: %s.", triage.Count(len(nodes), "node"), sentence.List(lists.Map(nodes, triage.Ref.Path)))
	}
	f.ByObject = eviction.ByObject(group)
	if lead.Drain.Replacing {
		f.Details = append(f.Details, "HyperShift is replacing the nodes of NodePool "+hypershift.NodePoolOf(c.Node(lead.Drain.Node))+". Unless that has a nodeDrainTimeout, it waits without limit.")
	}
	if f.Severity == triage.Note {
		f.Details = append(f.Details, "This usually ends by itself, so it is a wait for now.")
	}
	lead.Attribute(&f)
	return f
}
