package playbooks

import (
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/addon"
	"github.com/upgradebot/upgradebot/triage"
)

var addOnOperator = &triage.Playbook{
	ID:    "add-on-operator",
	Title: "An add-on operator does not run, or cannot update",
	Doc: `Fires in a deep pass for a Subscription that cannot be resolved or unpacked, a failed InstallPlan, a ClusterServiceVersion that does not come up, a catalogue that Subscriptions wait for, and a ClusterExtension that retries or is blocked. These are warnings. A plan that waits for manual approval is a note, and so is one that has only just failed. Where the operator caps the cluster's version, max-openshift-version says all this instead.

It stays quiet for an operator or a catalogue that has only just restarted, for a catalogue that no Subscription complains of, and during an install.

Each finding says what to mend. upgradebot approves no InstallPlan.`,
	When:  triage.DeepOnly,
	Reads: operatorCapsVersion.Reads,
	Ahead: addon.Ahead,
	Run: func(c *triage.Cluster) (findings []triage.Finding) {
		caps := operatorCapsVersion.Run(c)
		for _, fault := range addon.Faults.Of(c) {
			if !slices.ContainsFunc(caps, func(capped triage.Finding) bool { return keepsCap(fault, capped) }) {
				findings = append(findings, fault.Finding)
			}
		}
		return findings
	},
}
