package playbooks

import (
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/configsource"
	"github.com/upgradebot/upgradebot/playbooks/internal/daemon"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/triage"
)

var nodeDegraded = &triage.Playbook{
	ID:    "node-degraded",
	Title: "A node's machine-config daemon reports some other fault",
	Doc: `Fires for a degraded node whose reason no other playbook knows. It gives the daemon's error, from its log where the reason states no cause. It names the MachineConfig, KubeletConfig or ContainerRuntimeConfig that sets the file or unit in the error, or that is new in the config. It says so when the pool has withdrawn the config and the node still asks for it.

An error in its first minutes, or early in an install, is a note, since the daemon retries.

Mend what the error names. A node that asks for a withdrawn config needs its desiredConfig set back.`,
	Reads: slices.Concat(daemon.Reads, configsource.Reads),
	Run: func(c *triage.Cluster) []triage.Finding {
		return daemon.Report(c, daemon.Degraded(c, daemon.OtherReason), daemon.DegradedNode.Key, func(f *triage.Finding, who string, lead daemon.DegradedNode) {
			f.CausedBy, f.NextSteps = f.Objects(), lead.Advice()
			f.Summary = lead.After(who + " cannot apply " + sentence.Plural(len(f.Objects()), "its", "their") + " config")
			daemon.BlameConfig(f, c, lead)
		})
	},
}
