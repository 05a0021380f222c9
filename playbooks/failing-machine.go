package playbooks

import (
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/machines"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/walk"
	"github.com/upgradebot/upgradebot/triage"
)

var failingMachine = &triage.Playbook{
	ID:    "failing-machine",
	Title: "A Machine has failed, never joins, or never finishes deleting",
	Doc: `Fires for a Machine that has failed, or that has been without a node, or in deletion, for longer than the rollout patience. It gives the provider's error, the BareMetalHost's, or the hook or drain that holds the deletion. It is a blocker when the control-plane-machine-set or machine-api operator is short of that Machine. Otherwise it is a warning, which only a deep pass finds.

A new Machine, one whose node works but was never linked to it, and one on a host that the cluster does not manage are no finding. A Machine whose node is down is shown beneath that node.

Each finding says what to mend. Never delete a master's Machine before you have checked etcd's quorum.`,
	Reads: walk.Reads,
	Run: func(c *triage.Cluster) []triage.Finding {
		causes := walk.Causes(c, walk.FailingMachine)
		var faults []machines.Fault
		if unprompted := c.Deep() && machines.InUse(c); unprompted || len(causes) > 0 {
			faults = lists.Filter(machines.Faults.Of(c), func(m machines.Fault) bool { return unprompted || len(through(causes, m)) > 0 })
		}
		key := func(m machines.Fault) string { return machineKey(c, m) }
		return lists.Map(lists.GroupBy(faults, key), func(group []machines.Fault) triage.Finding {
			f := reportMachines(c, group, faults)
			f.Key = key(group[0])
			explainOperators(&f, c, through(causes, group...))
			return f
		})
	},
}

// through returns the causes whose chains pass one of some Machines.
func through(causes []walk.Cause, faults ...machines.Fault) []walk.Cause {
	return lists.Filter(causes, func(k walk.Cause) bool {
		return slices.ContainsFunc(faults, func(m machines.Fault) bool {
			return slices.ContainsFunc(k.Chain, func(l triage.Link) bool { return l.Object == m.Ref() })
		})
	})
}

func machineKey(c *triage.Cluster, m machines.Fault) string {
	key := strings.TrimSuffix(string(m.Stage)+"/"+m.Reason, "/")
	if m.ControlPlane() {
		key = "master/" + key
	}
	if node := m.Node(c); node != nil && node.NotReady {
		key += "/node-down"
	}
	return key
}

func reportMachines(c *triage.Cluster, group, all []machines.Fault) triage.Finding {
	lead, objects := group[0], lists.Map(group, machines.Fault.Ref)
	f := finding.About(triage.Warning, objects...)
	f.Explains, f.Chain = objects, lead.Chain
	for i, m := range group {
		if f.Since = finding.Earliest(f.Since, m.Since); i < finding.MostEvidence {
			f.Evidence = append(f.Evidence, m.Evidence...)
		}
		if node := m.Node(c); node != nil && node.NotReady {
			f.CausedBy = append(f.CausedBy, node.Ref())
		}
	}
	if lead.WaitsForReplacement() {
		replacements := lists.Filter(all, func(m machines.Fault) bool {
			return m.ControlPlane() && m.Stage != machines.Deleting && m.Node(c) == nil
		})
		f.CausedBy = append(f.CausedBy, lists.Map(replacements, machines.Fault.Ref)...)
	}
	noun := "Machine"
	if lead.ControlPlane() {
		noun = "Control-plane " + noun
	}
	f.Summary = sentence.Naming(noun, lists.Map(group, func(m machines.Fault) triage.Ref { return triage.Ref{Name: m.Name} })) + sentence.Plural(len(group), " has ", " have ") + map[machines.Stage]string{
		machines.Failed:     "failed",
		machines.NotCreated: "had no instance" + sentence.Lasting(c, f.Since),
		machines.NotJoined:  "not joined the cluster" + sentence.Lasting(c, f.Since),
		machines.Deleting:   "been deleting" + sentence.Lasting(c, f.Since),
	}[lead.Stage]
	f.Summary = strings.TrimSuffix(f.Summary+": "+lead.Why, ": ") + "."
	f.NextSteps = []triage.NextStep{{Text: lead.Advice, Command: lead.Chain[0].Object.OC("describe")}}
	return f
}

func explainOperators(f *triage.Finding, c *triage.Cluster, causes []walk.Cause) {
	if len(causes) == 0 {
		return
	}
	f.Chain = causes[0].Chain
	f.Details = append(f.Details, "That leaves "+walk.Operators(causes)+" short of Machines.")
	parts := lists.Distinct(lists.Map(causes, func(k walk.Cause) triage.Symptom { return k.Part.Symptom }))
	for _, s := range parts {
		if f.Evidence = append(f.Evidence, s.Evidence()); symptom.IsFault(s) || slices.Contains(c.WaitedOn(), s.Subject.Name) {
			f.Severity = triage.Blocker
		}
	}
	symptom.Explain(f, c, parts...)
}
