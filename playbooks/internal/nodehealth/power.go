package nodehealth

import (
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/change"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/machines"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/triage"
)

// A SilentNode is a node whose kubelet does not report, with what is known of its machine.
type SilentNode struct {
	DownNode
	Power machines.Power
}

// Powers holds some silent nodes, in groups whose machines are in one state.
type Powers [][]SilentNode

// FollowToMachines looks behind the first few of some nodes. A kubelet that reports has a machine that runs.
func FollowToMachines(c *triage.Cluster, nodes []DownNode) Powers {
	silent := lists.Filter(nodes, func(n DownNode) bool { return n.Overdue() && !n.Reporting && c.Node(n.Node) != nil })
	followed := lists.MapParallel(lists.First(silent, finding.MostEvidence), func(n DownNode) SilentNode { return SilentNode{n, machines.PowerOf(c, n.Node)} })
	return lists.GroupBy(lists.Filter(followed, func(n SilentNode) bool { return n.Power.Says != "" }), func(n SilentNode) string { return n.Power.State })
}

// SwitchedOff reports whether each of so many nodes is known to be off or going, so that nothing on it is to blame.
func (p Powers) SwitchedOff(nodes int) bool {
	return len(lists.Filter(slices.Concat(p...), func(n SilentNode) bool { return n.Power.Off() })) == nodes
}

// Tell adds each state to a finding: one that silences a node to its summary, with the first step to take.
func (p Powers) Tell(f *triage.Finding) {
	var steps []triage.NextStep
	for _, alike := range p {
		lead := alike[0]
		said := sentence.Capital(lead.Power.Says) + "."
		if len(f.AlsoAffects) > 0 {
			said = "For " + sentence.Plural(len(alike), "", "each of ") + sentence.List(lists.Map(alike, func(n SilentNode) string { return n.Node })) + ", " + lead.Power.Says + "."
		}
		for _, n := range alike {
			f.Evidence = append(f.Evidence, n.Power.Evidence...)
		}
		if lead.Power.State == "" {
			f.Details = append(f.Details, said)
			continue
		}
		f.Summary, steps = f.Summary+" "+said, append(steps, lead.Power.Step)
		if lead.Ref() == f.Subject {
			f.Chain = append(slices.Clone(lead.Power.Chain), triage.Link{Object: f.Subject})
		}
		if host := lead.Power.SetOff; host != nil {
			attribute(f, host)
		}
	}
	f.NextSteps = append(steps, f.NextSteps...)
}

// attribute adds who last wrote a host's spec.online.
func attribute(f *triage.Finding, host *machines.Host) {
	about := triage.Finding{Subject: host.Ref(), Since: f.Since}
	change.Attribute(&about, host, "spec", "online")
	f.Details, f.Evidence = append(f.Details, about.Details...), append(f.Evidence, about.Evidence...)
	f.NextSteps = append(about.NextSteps, f.NextSteps...)
}
