package remedy

import (
	"fmt"
	"strings"

	"github.com/upgradebot/upgradebot/triage"
)

// Confirm returns a [Refusal] unless a fresh diagnosis offers exactly this fix, for the finding with this key.
func Confirm(d *triage.Diagnosis, finding string, fix *triage.Fix, allowGitOps bool) error {
	if err := Sighted(d, fix); err != nil {
		return err
	}
	reason := "The cause has changed or cleared since the offer, so this fix no longer applies."
	for _, f := range d.Findings {
		for _, fresh := range f.AllFixes() {
			switch {
			case f.Key != finding || fresh.ID != fix.ID || fresh.Subject != fix.Subject || fresh.Title != fix.Title:
			case fresh.Obstacle(allowGitOps) != "":
				return Refuse("%s", fresh.Obstacle(allowGitOps))
			case fresh.Fingerprint() == fix.Fingerprint():
				return nil
			default:
				reason = "What this fix would do has changed since the offer."
			}
		}
	}
	return Refuse("%s", reason)
}

// Sighted returns a [Refusal] unless the diagnosis is of the fix's cluster, and saw enough to tell whether it is safe.
func Sighted(d *triage.Diagnosis, fix *triage.Fix) error {
	for _, spot := range d.BlindSpots {
		if spot.Core {
			return Refuse("Whether the fix is safe cannot be told, since %s cannot be read: %s.", spot.What, spot.Why)
		}
	}
	if d.ClusterID != fix.ClusterID {
		return Refuse("The cluster now has the ID %q, and the fix was offered for %q.", d.ClusterID, fix.ClusterID)
	}
	return nil
}

// StillRebooting names the nodes that were already told to update, which undoing a fix to their pool, or to the node
// itself, does not stop.
func StillRebooting(d *triage.Diagnosis, undo *triage.Fix) string {
	var told []string
	for _, node := range d.Progress.Nodes {
		if undo.Subject == triage.Pools.Ref("", node.Pool) || undo.Subject == triage.Nodes.Ref("", node.Name) {
			told = append(told, node.Name)
		}
	}
	if len(told) == 0 {
		return ""
	}
	return fmt.Sprintf("Already told to update, and still rebooting: %s.", triage.Clip(strings.Join(told, ", "), 600))
}
