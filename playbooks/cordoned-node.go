package playbooks

import (
	"fmt"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/change"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/triage"
)

var cordonedNode = &triage.Playbook{
	ID:    "cordoned-node",
	Title: "A cordoned node uses up its pool's maxUnavailable",
	Doc: `Fires when nodes that nothing is updating are cordoned, and so leave their pool no room to update another. It also fires when the only nodes left to update are cordoned, since the controller never picks one of those. No condition of the pool says so. With no work pending it is a warning about the next update.

It stays quiet for a node that the update cordoned, a fresh cordon, and a pool that has room for other nodes to update.

Uncordon the node if its maintenance is over, or raise maxUnavailable to let the other nodes go on.`,
	Fixes: []*triage.FixKind{fixes.UncordonNode},
	Run: func(c *triage.Cluster) (findings []triage.Finding) {
		for _, pool := range c.Pools() {
			if f, ok := cordonsIn(c, pool); ok {
				findings = append(findings, f)
			}
		}
		return findings
	},
}

func cordonsIn(c *triage.Cluster, pool *mcfgv1.MachineConfigPool) (triage.Finding, bool) {
	members, limit, pending := c.Members(pool), triage.MaxUnavailable(pool), c.Pending(pool)
	idle := lists.Filter(members, func(n *triage.Node) bool { return n.Cordoned && !n.NotReady && !n.Updating() && !n.Failed() })
	out := lists.Filter(members, func(n *triage.Node) bool { return n.Cordoned || n.NotReady })
	// The machine-config operator waits for every node of a required pool to be schedulable, even with all updated.
	lastWait := triage.RequiredForUpgrade(pool) && pending == 0 && slices.Contains(c.WaitedOn(), "machine-config")
	blocking := !pool.Spec.Paused && (pending > 0 || lastWait)
	room := len(out) < limit
	if blocking && room && !lastWait {
		// The controller never picks a cordoned node, which holds the pool once no other is left.
		behind := func(n *triage.Node) bool { return n.CurrentConfig() != pool.Spec.Configuration.Name }
		if slices.ContainsFunc(members, func(n *triage.Node) bool { return behind(n) && !n.Cordoned && !n.NotReady }) {
			return triage.Finding{}, false
		}
		idle = lists.Filter(idle, behind)
	}
	if len(idle) == 0 || slices.ContainsFunc(members, (*triage.Node).Updating) || !blocking && !c.Deep() {
		return triage.Finding{}, false
	}
	f := finding.About(triage.Blocker, lists.Map(idle, (*triage.Node).Ref)...)
	f.Key = "pool/" + pool.Name
	for _, n := range lists.First(idle, finding.MostEvidence) {
		describeCordon(&f, c, n)
	}
	if !c.MayBeOverdue(f.Since, c.Patience().Retry) {
		return f, false
	}
	who := sentence.Naming("Node", f.Objects()) + sentence.Plural(len(idle), " is", " are") + " cordoned"
	switch {
	case !blocking && room:
		f.Severity, f.Blocks = triage.Warning, triage.AllUpdates
		f.Summary = fmt.Sprintf("%s, which keeps the %s pool from reporting Updated. The next update will not finish: it never picks a cordoned node.", who, pool.Name)
	case !blocking:
		f.Severity, f.Blocks = triage.Warning, triage.AllUpdates
		f.Summary = fmt.Sprintf("%s, which uses up the %s pool's maxUnavailable of %d. The next update will stop there.", who, pool.Name, limit)
	case lastWait:
		f.Summary = fmt.Sprintf("%s, and the update cannot finish until every node of the %s pool is schedulable.", who, pool.Name)
	case room:
		f.Summary = fmt.Sprintf("%s, so the %s pool cannot finish: the controller never picks a cordoned node, whatever room maxUnavailable leaves.", who, pool.Name)
	default:
		f.Summary = fmt.Sprintf("%s, which uses up the %s pool's maxUnavailable of %d, so %s cannot update.", who, pool.Name, limit, triage.Count(pending, "node"))
	}
	f.Explains = f.Objects()
	if blocking {
		f.Explains = append(f.Explains, symptom.HeldBy(c, pool)...)
	}
	f.NextSteps = []triage.NextStep{{Text: "Ask whoever cordoned it whether the work is done, then uncordon it.", Command: triage.Command("oc", "adm", "uncordon", idle[0].Name)}}
	if node, _ := triage.Nodes.Get(c, "", idle[0].Name); node != nil && fixes.NodeClaim(node) != "" {
		f.Details = slices.Insert(f.Details, 0, fixes.NodeClaim(node))
		f.NextSteps = []triage.NextStep{{Text: "Find out why that work has not finished. Do not uncordon the node meanwhile.", Command: f.Subject.OC("describe")}}
	}
	f.Fixes = fixes.OfferUncordon(c, idle[0].Name)
	return f, true
}

func describeCordon(f *triage.Finding, c *triage.Cluster, n *triage.Node) {
	evidence := triage.Evidence{Object: n.Ref(), Field: "spec.unschedulable", Value: "true", Since: c.CordonedSince(n)}
	if node, _ := triage.Nodes.Get(c, "", n.Name); node != nil {
		if owners := triage.Owners(node, "spec", "unschedulable"); len(owners) > 0 {
			evidence.Manager = owners[0].Manager
			f.Details = append(f.Details, "Cordoned from "+owners[0].Client()+".")
		}
		if application := change.Application(node); application != "" {
			f.Details = append(f.Details, "Node "+n.Name+" belongs to "+application+".")
		}
	}
	f.Since = finding.Earliest(f.Since, evidence.Since)
	f.Evidence = append(f.Evidence, evidence)
}
