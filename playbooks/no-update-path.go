package playbooks

import (
	"fmt"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/change"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/updategate"
	"github.com/upgradebot/upgradebot/triage"
)

var noUpdatePath = &triage.Playbook{
	ID:    "no-update-path",
	Title: "There is no update path to the release",
	Doc: `Fires when the cluster refuses a rollback, a jump over a minor release, or a version that it is not offered. A new target that must wait for the running update is a warning. For a release given to check, it says the same ahead of time. A rollback that is under way is a warning.

A cluster that cannot reach its update service, as a disconnected one cannot, is not told that there is no path.

Cancel the request, and choose a release that oc adm upgrade lists.`,
	Reads: updategate.Reads,
	Fixes: []*triage.FixKind{fixes.CancelUpdate},
	Run: func(c *triage.Cluster) []triage.Finding {
		if findings := refusedPath(c); len(findings) > 0 {
			return findings
		}
		f := finding.About(triage.Warning, triage.VersionRef)
		f.NextSteps = []triage.NextStep{chooseOffered}
		if up := c.Upgrade(); c.Updating() && updategate.Older(up.To, up.From) && !triage.SameMinor(up.To, up.From) {
			f.Key, f.CausedBy, f.NextSteps = "rollback", lists.Map(c.Pools(), refs.Pool), []triage.NextStep{{Text: "Move forward again to " + up.From + " or later."}}
			f.Summary = fmt.Sprintf("The cluster is rolling back from %s to %s, which is unsupported.", up.From, up.To)
			f.Evidence = []triage.Evidence{{Object: f.Subject, Field: "status.history[0].version", Value: up.To, Since: up.StartedAt}}
			return []triage.Finding{f}
		}
		if why := whyNotTarget(c); why != "" {
			f.Key, f.Blocks, f.Summary = "target", triage.AllUpdates, fmt.Sprintf("There is no update path to %s: %s.", c.Target(), why)
			f.Evidence = []triage.Evidence{{Object: f.Subject, Field: "status.availableUpdates", Value: fmt.Sprintf("[%s]", strings.Join(offered(c), " "))}}
			return []triage.Finding{f}
		}
		return nil
	},
}

var chooseOffered = triage.NextStep{Text: "Choose a release that the cluster is offered.", Command: "oc adm upgrade"}

func refusedPath(c *triage.Cluster) []triage.Finding {
	for _, p := range updategate.FailedPreconditions(c) {
		if why := updategate.WhyNoPath(c, p); why != "" {
			f := updategate.Refused(c, why)
			f.NextSteps = []triage.NextStep{chooseOffered}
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

func whyNotTarget(c *triage.Cluster) string {
	target, current := c.Target(), c.Version().Status.Desired.Version
	major, minor, known := triage.Minor(current)
	switch {
	case target == "" || target == current || !known || slices.Contains(offered(c), target):
		return ""
	case updategate.Older(target, current) || triage.ReleaseBefore(target, major, minor):
		return "it is older than " + current + ", and a rollback is unsupported"
	case !triage.ReleaseBefore(target, major, minor+2) && triage.ReleaseBefore(target, major+1, 0):
		return fmt.Sprintf("the cluster must pass through %d.%d first", major, minor+1)
	case c.VersionCondition(configv1.RetrievedUpdates).Status == configv1.ConditionTrue && strings.Count(target, ".") > 1:
		return "the channel " + c.Version().Spec.Channel + " does not offer it from " + current
	}
	return ""
}

func offered(c *triage.Cluster) []string {
	status := c.Version().Status
	return slices.Concat(lists.Map(status.AvailableUpdates, func(r configv1.Release) string { return r.Version }),
		lists.Map(status.ConditionalUpdates, func(u configv1.ConditionalUpdate) string { return u.Release.Version }))
}
