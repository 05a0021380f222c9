package playbooks

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/updategate"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var adminAck = &triage.Playbook{
	ID:    "admin-ack",
	Title: "An administrator's acknowledgement is missing",
	Doc: `Fires when the cluster asks for an acknowledgement before the next minor update. It gives the gate's key and text. It is a blocker while such an update is wanted, and else a warning from a deep pass.

Patch updates are not held, nor is an update that has begun. Gates for other releases, and those already acknowledged, are left out.

Read the text and do what it asks. Then acknowledge the gate, and a pending update starts by itself.`,
	Reads: []triage.Readable{triage.ConfigMaps},
	Fixes: []*triage.FixKind{fixes.AckAdminGate, fixes.CancelUpdate},
	Run: func(c *triage.Cluster) []triage.Finding {
		evidence := updategate.Matching(updategate.Conditions(c), wording.AdminAck)
		if len(evidence) == 0 || !updategate.Relevant(c) {
			return nil
		}
		f := triage.Finding{
			Subject: triage.ConfigMaps.Ref("openshift-config", "admin-acks"), Evidence: lists.First(evidence, 1),
			Summary: "An administrator's acknowledgement is missing.",
		}
		gates, known := unacknowledgedGates(c)
		if known && len(gates) == 0 {
			// It has just been given, and the condition has not caught up.
			return nil
		}
		for _, key := range slices.Sorted(maps.Keys(gates)) {
			f.Details = append(f.Details, key+" says: "+gates[key])
			f.Fixes = append(f.Fixes, fixes.OfferAdminAck(c, key, gates[key])...)
		}
		f.NextSteps = []triage.NextStep{{Text: "Read the gate's text, do what it asks, then acknowledge its key.", Command: adminGates.OC("get", "-o", "yaml")}}
		if known {
			f.Summary = fmt.Sprintf("An administrator has not acknowledged %s.", sentence.List(slices.Sorted(maps.Keys(gates))))
		} else {
			f.Details = []string{sentence.Quote(strings.TrimPrefix(evidence[0].Value, "AdminAckRequired: "))}
		}
		return updategate.Report(c, f, triage.MinorUpdates)
	},
}

var adminGates = triage.ConfigMaps.Ref("openshift-config-managed", "admin-gates")

// unacknowledgedGates returns the text of each gate that applies to this release and is not acknowledged.
func unacknowledgedGates(c *triage.Cluster) (open map[string]string, known bool) {
	gates, _ := triage.ConfigMaps.Get(c, adminGates.Namespace, adminGates.Name)
	acks, _ := triage.ConfigMaps.Get(c, "openshift-config", "admin-acks")
	major, minor, _ := triage.Minor(c.Completed())
	if gates == nil {
		return nil, false
	}
	open = map[string]string{}
	for key, text := range gates.Data {
		if strings.HasPrefix(key, fmt.Sprintf("ack-%d.%d-", major, minor)) {
			known = true
			if acks == nil || acks.Data[key] != "true" {
				open[key] = text
			}
		}
	}
	return open, known
}
