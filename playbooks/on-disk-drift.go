package playbooks

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/daemon"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/nodehealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var onDiskDrift = &triage.Playbook{
	ID:    "on-disk-drift",
	Title: "A file on a node differs from its MachineConfig",
	Doc: `Fires when a node's daemon refuses to go on because a file has other content or another mode, or is gone. It names the file and the config that it was checked against, and does not guess who changed it.

A node that booted the wrong OS fails the same check, and has its own playbook.

A person restores the file on the node.`,
	Reads: daemon.Reads,
	Run: func(c *triage.Cluster) []triage.Finding {
		groups := lists.GroupBy(daemon.Degraded(c, daemon.FileDrift), func(f daemon.DegradedNode) string { return wording.DriftedFile.First(f.Reason) })
		return lists.Map(groups, func(group []daemon.DegradedNode) triage.Finding { return reportDrift(c, group) })
	},
}

func reportDrift(c *triage.Cluster, group []daemon.DegradedNode) triage.Finding {
	f, who := daemon.Finding(c, group)
	lead := group[0]
	for i := range f.Evidence {
		// What follows the first line is a diff of the file, which may hold anything.
		f.Evidence[i].Value, _, _ = strings.Cut(f.Evidence[i].Value, "\n")
	}
	file, config := wording.DriftedFile.First(lead.Reason), cmp.Or(wording.ValidatedAs.First(lead.Reason), "its rendered config")
	how := "differs from"
	if wording.DriftedMode.In(lead.Reason) {
		how = "has another mode than in"
	} else if wording.DriftedAway.In(lead.Reason) {
		how = "is missing, though it is in"
	}
	f.Summary = fmt.Sprintf("On %s, %s %s %s, so the daemon will not go on.", strings.Replace(who, "N", "n", 1), cmp.Or(file, "a file"), how, config)
	if node := c.Node(lead.Node); node != nil && node.Updating() && config == node.CurrentConfig() {
		f.Details = []string{"That is the config the node already had, so the new one is not at fault."}
	}
	f.NextSteps = []triage.NextStep{daemon.LogStep(lead.Node)}
	if file != "" {
		f.NextSteps = append(f.NextSteps, triage.NextStep{Text: "Restore the file to what the config says. The daemon then goes on by itself.", Command: nodehealth.Command(lead.Node, "stat", "--", file)})
	}
	return f
}
