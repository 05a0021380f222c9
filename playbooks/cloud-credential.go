package playbooks

import (
	"cmp"

	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/playbooks/internal/updategate"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var cloudCredential = &triage.Playbook{
	ID:    "cloud-credential",
	Title: "The cloud credentials have not been prepared for the next release",
	Doc: `Fires when a cluster with manually kept cloud credentials lacks the upgradeable-to annotation for the next minor release.

Patch updates are not held.

First create or update the credentials that the new release asks for. The annotation only says that this was done, so upgradebot does not set it.`,
	Reads: updategate.Reads,
	Fixes: []*triage.FixKind{fixes.CancelUpdate},
	Run: func(c *triage.Cluster) []triage.Finding {
		for _, gate := range updategate.Closed(c, updategate.Operator, updategate.Other) {
			if !wording.CloudAck.In(gate.Text()) {
				continue
			}
			subject := triage.Ref{Kind: "CloudCredential", Name: "cluster"}
			annotation := "cloudcredential.openshift.io/upgradeable-to=" + cmp.Or(updategate.WantedRelease(c), c.Target(), "VERSION")
			return updategate.Report(c, triage.Finding{
				Subject: subject, Evidence: []triage.Evidence{gate.Evidence},
				Summary: "The cloud credentials are kept by hand, and the upgradeable-to annotation does not say that they are ready for the next release.",
				NextSteps: []triage.NextStep{
					{Text: "Extract the new release's CredentialsRequests, and create or update the credentials for each."},
					{Text: "Then say that it is done.", Command: subject.OC("annotate", "--overwrite", annotation)},
				},
			}, triage.MinorUpdates)
		}
		return nil
	},
}
