package playbooks

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var onDiskDrift = &triage.Playbook{
	ID:    "on-disk-drift",
	Title: "A file on a node differs from its MachineConfig",
	Doc: `Fires when a node's daemon refuses to go on because a file has other content or another mode, or is gone. It names the file and the config that it was checked against, and does not guess who changed it.

A node that booted the wrong OS fails the same check, and has its own playbook.

A person restores the file on the node.`,
	Reads: failureReads,
	Run: func(c *triage.Cluster) []triage.Finding {
		groups := groupBy(failuresOf(c, fileDrift), func(f failure) string { return wording.DriftedFile.First(f.reason) })
		return each(groups, func(group []failure) triage.Finding { return reportDrift(c, group) })
	},
}

func reportDrift(c *triage.Cluster, group []failure) triage.Finding {
	f, who := failedNodes(c, group)
	lead := group[0]
	for i := range f.Evidence {
		// What follows the first line is a diff of the file, which may hold anything.
		f.Evidence[i].Value, _, _ = strings.Cut(f.Evidence[i].Value, "\n")
	}
	file, config := wording.DriftedFile.First(lead.reason), cmp.Or(wording.ValidatedAs.First(lead.reason), "its rendered config")
	how := "differs from"
	if wording.DriftedMode.In(lead.reason) {
		how = "has another mode than in"
	} else if wording.DriftedAway.In(lead.reason) {
		how = "is missing, though it is in"
	}
	f.Summary = fmt.Sprintf("On %s, %s %s %s, so the daemon will not go on.", strings.Replace(who, "N", "n", 1), cmp.Or(file, "a file"), how, config)
	if node := c.Node(lead.node); node != nil && node.Updating() && config == node.CurrentConfig() {
		f.Details = []string{"That is the config the node already had, so the new one is not at fault."}
	}
	f.NextSteps = []triage.NextStep{daemonLog(lead.node)}
	if file != "" {
		f.NextSteps = append(f.NextSteps, triage.NextStep{Text: "Restore the file to what the config says. The daemon then goes on by itself.", Command: onNode(lead.node, "stat", "--", file)})
	}
	return f
}
