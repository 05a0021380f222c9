package playbooks

import (
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/daemon"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/triage"
)

var nodeDegraded = &triage.Playbook{
	ID:    "node-degraded",
	Title: "A node's machine-config daemon reports some other fault",
	Doc: `Fires for a degraded node whose reason no other playbook knows. It names the node, so that the pool and the operator are not blamed, and quotes the daemon without a guess at the cause.

A failure in its first minutes is a note, since the daemon retries.

Read the daemon's log.`,
	Reads: daemon.Reads,
	Run: func(c *triage.Cluster) []triage.Finding {
		groups := lists.GroupBy(daemon.Degraded(c, daemon.OtherReason), func(f daemon.DegradedNode) string { return strings.ReplaceAll(f.Reason, f.Node, "") })
		return lists.Map(groups, func(group []daemon.DegradedNode) triage.Finding {
			f, who := daemon.Finding(c, group)
			f.CausedBy = f.Objects()
			f.Summary = who + " cannot apply " + sentence.Plural(len(group), "its", "their") + " config."
			if lead := group[0]; lead.Reason != "" && !lead.Evidence.Log {
				f.Summary += " The machine-config daemon says: " + sentence.Quote(lead.Reason)
			}
			f.NextSteps = []triage.NextStep{daemon.LogStep(group[0].Node)}
			return daemon.WaitOut(c, f)
		})
	},
}
