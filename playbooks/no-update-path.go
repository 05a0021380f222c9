package playbooks

import (
	"fmt"
	"strings"

	"github.com/upgradebot/upgradebot/internal/versions"
	"github.com/upgradebot/upgradebot/playbooks/internal/change"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/preflight"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/updategate"
	"github.com/upgradebot/upgradebot/triage"
)

var noUpdatePath = &triage.Playbook{
	ID:    "no-update-path",
	Title: "There is no update path to the release",
	Doc: `Fires when the cluster refuses a rollback, a jump over a minor release, or a version that it is not offered. A new target that must wait for the running update is a warning. For a release given to check, it says the same ahead of time, and plans the hops to a far one. A rollback that is under way is a warning.

A cluster that cannot reach its update service, as a disconnected one cannot, is not told that there is no path.

Cancel the request, and choose a release that oc adm upgrade lists.`,
	Reads: preflight.PlanReads,
	Plan:  preflight.Plan,
	Fixes: []*triage.FixKind{fixes.CancelUpdate},
	Run: func(c *triage.Cluster) []triage.Finding {
		if findings := refusedPath(c); len(findings) > 0 {
			return findings
		}
		f := finding.About(triage.Warning, triage.VersionRef)
		f.NextSteps = []triage.NextStep{updategate.ChooseOffered}
		if up := c.Upgrade(); c.Updating() && versions.Older(up.To, up.From) && !triage.SameMinor(up.To, up.From) {
			f.Key, f.CausedBy, f.NextSteps = "rollback", lists.Map(c.Pools(), refs.Pool), []triage.NextStep{{Text: "Move forward again to " + up.From + " or later."}}
			f.Summary = fmt.Sprintf("The cluster is rolling back from %s to %s, which is unsupported.", up.From, up.To)
			f.Evidence = []triage.Evidence{{Object: f.Subject, Field: "status.history[0].version", Value: up.To, Since: up.StartedAt}}
			return []triage.Finding{f}
		}
		if why := updategate.WhyNotTarget(c); why != "" {
			f.Key, f.Blocks, f.Summary = "target", triage.AllUpdates, fmt.Sprintf("There is no update path to %s: %s.", c.Target(), why)
			f.NextSteps = preflight.AdviseOnPath(c)
			f.Evidence = []triage.Evidence{{Object: f.Subject, Field: "status.availableUpdates", Value: fmt.Sprintf("[%s]", strings.Join(updategate.Offered(c), " "))}}
			return []triage.Finding{f}
		}
		return nil
	},
}

func refusedPath(c *triage.Cluster) []triage.Finding {
	for _, p := range updategate.FailedPreconditions(c) {
		if why := updategate.WhyNoPath(c, p); why != "" {
			f := updategate.Refused(c, why)
			f.NextSteps = []triage.NextStep{updategate.ChooseOffered}
			change.Attribute(&f, c.Version(), "spec", "desiredUpdate")
			return []triage.Finding{f}
		}
	}
	if _, refused := updategate.Refusal(c); !refused || len(updategate.Closed(c, updategate.RunningUpdate)) == 0 || !updategate.Holds(c, triage.MinorUpdates) {
		return nil
	}
	// The running update goes on, so nothing is stuck because of this.
	f := updategate.Refused(c, "the update to "+c.Upgrade().To+" must finish first")
	f.Key, f.Severity = "retarget", triage.Warning
	f.NextSteps = []triage.NextStep{{Text: "The cluster tries the new target again by itself. Cancel the request if it should not follow this update at once."}}
	change.Attribute(&f, c.Version(), "spec", "desiredUpdate")
	return []triage.Finding{f}
}
