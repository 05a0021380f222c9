package playbooks

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var etcdMember = &triage.Playbook{
	ID:    "etcd-member",
	Title: "An etcd member is unhealthy",
	Doc: `Fires when the etcd operator has reported a member unhealthy for longer than its patience, though the member's node is up. The quorum guard then holds any drain of a master.

A member whose node is down or rebooting is that node's finding.

Read the member's log. Replacing a member is for a person, after a backup, and upgradebot never removes one.`,
	Run: func(c *triage.Cluster) []triage.Finding {
		etcd := staticOperands[0]
		for _, s := range keep(etcd.troubles(c), isFault) {
			members := keep(wording.UnhealthyMember.All(s.Message), func(node string) bool { return !away(c, node) })
			if len(members) == 0 {
				continue
			}
			f := about(triage.Blocker, each(members, etcd.pod)...)
			f.Since, f.Explains, f.Evidence = s.Since, []triage.Ref{s.Subject}, []triage.Evidence{s.Evidence()}
			f.CausedBy = append(f.Objects(), etcd.kind.Ref("", "cluster"))
			f.Summary = fmt.Sprintf("The etcd member on %s has been unhealthy%s.", list(members), lasting(c, s.Since))
			if up := wording.MembersUp.First(s.Message); up != "" {
				f.Details = []string{up + " members are available. No other master may reboot until it is back."}
			}
			f.NextSteps = []triage.NextStep{
				{Text: "Read the member's log.", Command: f.Subject.OC("logs", "-c", "etcd", "--tail", "100")},
				{Text: "Take a backup on a healthy master before you replace a member."},
			}
			return []triage.Finding{f}
		}
		return nil
	},
}

var etcdSlowDisk = &triage.Playbook{
	ID:    "etcd-slow-disk",
	Title: "etcd's disk check holds the update",
	Doc: `Fires when the etcd operator has been degraded by its fsync check for longer than its patience. It gives the latency in seconds, and claims neither an unhealthy member nor lost quorum.

A young condition is no finding.

Compare with the disks' latency now. In some 4.10 builds the condition never clears once set, and a fixed build is the cure.`,
	Run: func(c *triage.Cluster) []triage.Finding {
		troubles := staticOperands[0].troubles(c)
		i := slices.IndexFunc(troubles, func(s triage.Symptom) bool { return isFault(s) && wording.SlowFsync.In(s.Message) })
		if i < 0 {
			return nil
		}
		s := troubles[i]
		seconds, _ := strconv.ParseFloat(wording.SlowFsync.First(s.Message), 64)
		return []triage.Finding{{
			Severity: triage.Blocker, Subject: s.Subject, Since: s.Since, Evidence: []triage.Evidence{s.Evidence()},
			Summary: fmt.Sprintf("The etcd operator has been degraded%s by its fsync check, which saw a disk take %.1f s.", lasting(c, s.Since), seconds),
			NextSteps: []triage.NextStep{
				{Text: "Compare with etcd_disk_wal_fsync_duration_seconds now. It should be under 10 ms at the 99th percentile."},
				{Text: "If the disks are well, the condition is stale: some builds never clear it, and a fixed build is the cure."},
			},
		}}
	},
}
