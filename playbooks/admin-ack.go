package playbooks

import (
	"fmt"
	"maps"
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/updategate"
	"github.com/upgradebot/upgradebot/triage"
)

var adminAck = &triage.Playbook{
	ID:    "admin-ack",
	Title: "An administrator's acknowledgement is missing",
	Doc: `Fires when the cluster asks for an acknowledgement before the next minor update. It gives the gate's key and text. It is a blocker while such an update is wanted, and else a warning from a deep pass.

Patch updates are not held, nor is an update that has begun. Gates for other releases, and those already acknowledged, are left out.

Make the checks that the text describes. Then acknowledge the gate, and a pending update starts by itself.`,
	Reads: updategate.Reads,
	Fixes: []*triage.FixKind{fixes.AckAdminGate, fixes.CancelUpdate},
	Run: func(c *triage.Cluster) []triage.Finding {
		closed := updategate.Closed(c, updategate.AdminAck)
		if len(closed) == 0 {
			return nil
		}
		f := triage.Finding{
			Subject: updategate.AdminAcks, Evidence: []triage.Evidence{closed[0].Evidence},
			Summary: "An administrator's acknowledgement is missing.", Details: []string{sentence.Quote(closed[0].Message)},
			NextSteps: []triage.NextStep{updategate.Acknowledge},
		}
		if texts := updategate.Unacknowledged(c); len(texts) > 0 {
			keys := slices.Sorted(maps.Keys(texts))
			f.Summary, f.Details = fmt.Sprintf("An administrator has not acknowledged %s.", sentence.List(keys)), nil
			for _, key := range keys {
				f.Details = append(f.Details, key+" says: "+texts[key])
				f.Fixes = append(f.Fixes, fixes.OfferAdminAck(c, key, texts[key])...)
			}
		}
		return updategate.Report(c, f, triage.MinorUpdates)
	},
}
