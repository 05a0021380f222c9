package playbooks

import (
	"fmt"
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var osUpdateFailed = &triage.Playbook{
	ID:    "os-update-failed",
	Title: "A node cannot move to the new OS",
	Doc: `Fires when a node's daemon cannot pull or rebase to the OS image, or the node booted back into the old OS. It tells a layered package and a full disk from a failed pull, and behind a mirror or a proxy it names that.

A failure in its first minutes is a note, since the daemon retries.

Each finding says what to mend. The daemon then goes on by itself.`,
	Reads: slices.Concat(failureReads, pullReads),
	Run: func(c *triage.Cluster) []triage.Finding {
		groups := groupBy(failuresOf(c, osFailure), func(f failure) string { return whyNoOS(c, f).why })
		return each(groups, func(group []failure) triage.Finding {
			f, who := failedNodes(c, group)
			fault := whyNoOS(c, group[0])
			f.Summary = who + " " + fault.why + "."
			f.Evidence = append(f.Evidence, fault.evidence...)
			f.NextSteps = []triage.NextStep{{Text: fault.advice, Command: onNode(group[0].node, "rpm-ostree", "status")}, daemonLog(group[0].node)}
			return waitOut(c, f)
		})
	},
}

func whyNoOS(c *triage.Cluster, f failure) pullFault {
	switch {
	case wording.DiskFull.In(f.reason):
		return pullFault{why: "ran out of disk space for the new OS", advice: "Free space in /sysroot and /boot."}
	case wording.LayeredRPM.In(f.reason):
		return pullFault{why: "cannot rebase to the new OS: a layered package cannot be resolved", advice: "Remove the layered package, or its repository, from every node that has it."}
	case wording.OldOS.In(f.reason):
		return pullFault{why: "booted back into the old OS", advice: "Read the journal of ostree-finalize-staged from the boot before, to see why the new deployment was dropped."}
	case wording.PullFailed.In(f.reason) || wording.PullNoRoute.In(f.reason) || wording.PullDenied.In(f.reason):
		fault := whyNoPull(c, wording.Image.First(f.reason), f.reason)
		fault.why = fmt.Sprintf("cannot pull the OS image: %s", fault.why)
		return fault
	}
	return pullFault{why: "failed to rebase to the new OS", advice: "The cause is at the end of the daemon's message. Compare it with the node's deployments."}
}
