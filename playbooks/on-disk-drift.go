package playbooks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/configsource"
	"github.com/upgradebot/upgradebot/playbooks/internal/daemon"
	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/nodehealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var onDiskDrift = &triage.Playbook{
	ID:    "on-disk-drift",
	Title: "A node's files or kernel arguments differ from its config",
	Doc: `Fires when a node's daemon refuses to go on because a file has other content or another mode, or is gone, or because kernel arguments are missing. It names what differs, the config that it was checked against and the MachineConfig that sets it. It does not guess who changed the node.

A node that booted the wrong OS fails the same check, and has its own playbook.

A person restores the file or the arguments on the node.`,
	Reads: slices.Concat(daemon.Reads, configsource.Reads),
	Run: func(c *triage.Cluster) []triage.Finding {
		nodes := daemon.Degraded(c, daemon.Drifted)
		for i, n := range nodes {
			// What follows the first line is a diff of the file, which may hold anything.
			nodes[i].Reason, _, _ = strings.Cut(n.Reason, "\n")
			nodes[i].Evidence.Value, _, _ = strings.Cut(n.Evidence.Value, "\n")
		}
		key := func(n daemon.DegradedNode) string {
			return cmp.Or(strings.TrimPrefix(wording.DriftedFile.First(n.Reason), "/"), finding.Fingerprint(n.Reason))
		}
		return daemon.Report(c, nodes, key, func(f *triage.Finding, who string, lead daemon.DegradedNode) { describeDrift(f, c, who, lead) })
	},
}

func describeDrift(f *triage.Finding, c *triage.Cluster, who string, lead daemon.DegradedNode) {
	file, config := wording.DriftedFile.First(lead.Reason), cmp.Or(wording.ValidatedAs.First(lead.Reason), "its rendered config")
	what, how := file, "differs from"
	switch {
	case wording.DriftedMode.In(lead.Reason):
		how = "has another mode than in"
	case wording.DriftedAway.In(lead.Reason):
		how = "is missing, though it is in"
	}
	switch {
	case file != "":
		f.NextSteps = []triage.NextStep{{Text: "Restore the file to what the config says. The daemon then goes on by itself.", Command: nodehealth.Command(lead.Node, "stat", "--", file)}}
	case wording.KernelArguments.In(lead.Reason):
		what = "the kernel's command line"
		f.NextSteps = []triage.NextStep{{
			Text:    "Compare the node's kernel arguments with the config's. Add the missing ones with rpm-ostree kargs, then drain and reboot the node.",
			Command: nodehealth.Command(lead.Node, "rpm-ostree", "kargs"),
		}}
	}
	f.NextSteps = append(f.NextSteps, daemon.LogStep(lead.Node))
	f.Summary = fmt.Sprintf("On %s, %s %s %s, so the daemon will not go on.", strings.Replace(who, "N", "n", 1), cmp.Or(what, "the state on disk"), how, config)
	if said := wording.DriftedOther.First(lead.Reason); file == "" && said != "" && (!lead.Evidence.Log || !c.HidesLogs()) {
		f.Summary += " " + errtext.Read(said).After("It says") + "."
	}
	if node := c.Node(lead.Node); node != nil && node.Updating() && config == node.CurrentConfig() {
		f.Details = []string{"That is the config the node already had, so the new one is not at fault."}
	}
	if named := configsource.NamedIn(configsource.Rendered(c, c.Pool(lead.Pool)), lead.Reason); len(named) > 0 {
		f.Details = append(f.Details, configsource.Origin(named))
		configsource.Attribute(f, c, named)
	}
}
