package playbooks

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var etcdSlowDisk = &triage.Playbook{
	ID:    "etcd-slow-disk",
	Title: "etcd's disk check holds the update",
	Doc: `Fires when the etcd operator has been degraded by its fsync check for longer than its patience. It gives the latency in seconds, and claims neither an unhealthy member nor lost quorum.

A young condition is no finding.

Compare with the disks' latency now. In some 4.10 builds the condition never clears once set, and a fixed build is the cure.`,
	Run: func(c *triage.Cluster) []triage.Finding {
		parts := c.OperatorParts()
		i := slices.IndexFunc(parts, func(s triage.Symptom) bool {
			return s.Subject == refs.Operator("etcd") && s.Overdue && symptom.IsFault(s) && wording.SlowFsync.In(s.Message)
		})
		if i < 0 {
			return nil
		}
		s := parts[i]
		seconds, _ := strconv.ParseFloat(wording.SlowFsync.First(s.Message), 64)
		return []triage.Finding{{
			Severity: triage.Blocker, Subject: s.Subject, Since: s.Since, Evidence: []triage.Evidence{s.Evidence()}, ExplainsParts: []triage.Symptom{s},
			Summary: fmt.Sprintf("The etcd operator has been degraded%s by its fsync check, which saw a disk take %.1f s.", sentence.Lasting(c, s.Since), seconds),
			NextSteps: []triage.NextStep{
				{Text: "Compare with etcd_disk_wal_fsync_duration_seconds now. It should be under 10 ms at the 99th percentile."},
				{Text: "If the disks are well, the condition is stale: some builds never clear it, and a fixed build is the cure."},
			},
		}}
	},
}
