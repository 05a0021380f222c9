package playbooks

import (
	"fmt"
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/daemon"
	"github.com/upgradebot/upgradebot/playbooks/internal/imagepull"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/nodehealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var osUpdateFailed = &triage.Playbook{
	ID:    "os-update-failed",
	Title: "A node cannot move to the new OS",
	Doc: `Fires when a node's daemon cannot pull or rebase to the OS image, or the node booted back into the old OS. It tells a layered package and a full disk from a failed pull, and behind a mirror or a proxy it names that.

A failure in its first minutes is a note, since the daemon retries.

Each finding says what to mend. The daemon then goes on by itself.`,
	Reads: slices.Concat(daemon.Reads, imagepull.Reads),
	Run: func(c *triage.Cluster) []triage.Finding {
		groups := lists.GroupBy(daemon.Degraded(c, daemon.OSUpdateFailed), func(f daemon.DegradedNode) string { return whyNoOS(c, f).Why })
		return lists.Map(groups, func(group []daemon.DegradedNode) triage.Finding {
			f, who := daemon.Finding(c, group)
			fault := whyNoOS(c, group[0])
			f.Summary = who + " " + fault.Why + "."
			f.Evidence = append(f.Evidence, fault.Evidence...)
			f.NextSteps = []triage.NextStep{{Text: fault.Advice, Command: nodehealth.Command(group[0].Node, "rpm-ostree", "status")}, daemon.LogStep(group[0].Node)}
			return daemon.WaitOut(c, f)
		})
	},
}

func whyNoOS(c *triage.Cluster, f daemon.DegradedNode) imagepull.Fault {
	switch {
	case wording.DiskFull.In(f.Reason):
		return imagepull.Fault{Why: "ran out of disk space for the new OS", Advice: "Free space in /sysroot and /boot."}
	case wording.LayeredRPM.In(f.Reason):
		return imagepull.Fault{Why: "cannot rebase to the new OS: a layered package cannot be resolved", Advice: "Remove the layered package, or its repository, from every node that has it."}
	case wording.OldOS.In(f.Reason):
		return imagepull.Fault{Why: "booted back into the old OS", Advice: "Read the journal of ostree-finalize-staged from the boot before, to see why the new deployment was dropped."}
	case wording.PullFailed.In(f.Reason) || wording.PullNoRoute.In(f.Reason) || wording.PullDenied.In(f.Reason):
		fault := imagepull.Explain(c, wording.Image.First(f.Reason), f.Reason)
		fault.Why = fmt.Sprintf("cannot pull the OS image: %s", fault.Why)
		return fault
	}
	return imagepull.Fault{Why: "failed to rebase to the new OS", Advice: "The cause is at the end of the daemon's message. Compare it with the node's deployments."}
}
