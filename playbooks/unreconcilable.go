package playbooks

import (
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/configsource"
	"github.com/upgradebot/upgradebot/playbooks/internal/daemon"
	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var unreconcilable = &triage.Playbook{
	ID:    "unreconcilable",
	Title: "A node was given a config that cannot be applied in place",
	Doc: `Fires when a node's daemon calls its new config unreconcilable, such as one that changes disks or users. It names the MachineConfig that makes the change, or that is new in the config. It says so too when the pool has moved on and the node stays pinned to that config.

An old reason that lingers on a node which is Done is no finding.

Remove or correct the MachineConfig with that change. A pinned node must then be pointed at the pool's target.`,
	Reads: slices.Concat(daemon.Reads, configsource.Reads),
	Run: func(c *triage.Cluster) []triage.Finding {
		key := func(n daemon.DegradedNode) string { return finding.Fingerprint(wording.ChangedPart.First(n.Reason)) }
		return daemon.Report(c, daemon.Degraded(c, daemon.CannotReconcile), key, func(f *triage.Finding, who string, lead daemon.DegradedNode) {
			f.Summary = who + " cannot apply the new config in place."
			if part := wording.ChangedPart.First(lead.Reason); part != "" && (!lead.Evidence.Log || !c.HidesLogs()) {
				// Ignition's report has a line for each warning, and one for the error.
				f.Summary = errtext.Read(strings.TrimPrefix(errtext.LastLine(strings.Split(part, "\n")), "error: ")).After(who+" cannot apply the new config in place") + "."
			}
			if !daemon.BlameConfig(f, c, lead) {
				f.NextSteps = []triage.NextStep{{Text: "Find the MachineConfig that made the change, and remove or correct it.", Command: "oc get machineconfigs --sort-by .metadata.creationTimestamp"}}
			}
		})
	},
}
