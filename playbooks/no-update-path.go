package playbooks

import (
	"fmt"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/updategate"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var noUpdatePath = &triage.Playbook{
	ID:    "no-update-path",
	Title: "There is no update path to the release",
	Doc: `Fires when the cluster refuses a rollback, a jump over a minor release, a change of target in mid-update, or a version that it is not offered. For a release given to check, it says the same ahead of time. A rollback that is under way is a warning.

A cluster that cannot reach its update service, as a disconnected one cannot, is not told that there is no path.

Cancel the request, and choose a release that oc adm upgrade lists.`,
	Fixes: []*triage.FixKind{fixes.CancelUpdate},
	Run: func(c *triage.Cluster) []triage.Finding {
		f := finding.About(triage.Blocker, triage.VersionRef)
		f.NextSteps = []triage.NextStep{{Text: "Choose a release that the cluster is offered.", Command: "oc adm upgrade"}}
		if s, refused := updategate.Refusal(c); refused && whyNoPath(c, symptom.Text(s)) != "" {
			f.Summary = fmt.Sprintf("The update to %s has not started: %s.", updategate.WantedRelease(c), whyNoPath(c, symptom.Text(s)))
			f.Since, f.Evidence, f.Fixes = s.Since, []triage.Evidence{s.Evidence()}, fixes.OfferCancelUpdate(c)
			return []triage.Finding{f}
		}
		f.Severity = triage.Warning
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

func whyNoPath(c *triage.Cluster, refusal string) string {
	switch {
	case wording.Rollback.In(refusal):
		return "it is older than " + c.Completed() + ", and a rollback is unsupported"
	case wording.TooFar.In(refusal):
		return "it is more than one minor release ahead of " + c.Completed()
	case wording.Retargeted.In(refusal):
		return "another minor update must finish first"
	case wording.NoPath.In(refusal):
		return "the cluster is not offered that version"
	}
	return ""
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
