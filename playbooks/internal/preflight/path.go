package preflight

import (
	"fmt"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/internal/versions"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/updategate"
	"github.com/upgradebot/upgradebot/triage"
)

// Path checks that the cluster's channel leads to the release.
var Path = triage.Precheck{
	ID: "path", Title: "Update path",
	Doc: "Fails if the release is older, more than one minor away, or not in the channel. Without an update graph it is unchecked.",
	Run: func(c *triage.Cluster, d *triage.Diagnosis) triage.ReadinessCheck {
		target, channel, retrieved := c.Target(), c.Version().Spec.Channel, c.VersionCondition(configv1.RetrievedUpdates)
		offered := d.Readiness.Releases
		problem := triage.Problem{Result: triage.Warn, Object: triage.VersionRef, NextSteps: []triage.NextStep{chooseChannel(c)}}
		i := slices.IndexFunc(offered, func(r triage.OfferedRelease) bool { return r.Version == target })

		switch why := updategate.WhyNotTarget(c); {
		case target != "" && target == current(c):
			return answer("The cluster has already taken " + target + ".")
		case why != "":
			problem.Result, problem.Cause, problem.Finding = triage.Fail, "There is no update path to the release", "no-update-path/target"
			problem.Summary = fmt.Sprintf("There is no update path to %s: %s.", target, why)
			problem.NextSteps = AdviseOnPath(c)
		case i >= 0 && !offered[i].Recommended && recommends(c, target):
			problem.Cause, problem.NextSteps = "The release is not yet among the recommended", []triage.NextStep{updategate.ChooseOffered}
			problem.Summary = "The cluster recommends " + target + " but does not list it as available, so oc refuses it for now."
		case i >= 0:
			return answer(fmt.Sprintf("Channel %s leads from %s to %s.", channel, current(c), target))
		case retrieved.Reason == notInChannel:
			problem.Cause = "The channel does not have the cluster's release"
			problem.Summary = fmt.Sprintf("Channel %s does not have %s, so no update is on offer.", channel, current(c))
			if target != "" {
				problem.Result = triage.Fail
			}
		case target == "" && channel == "":
			problem.Cause, problem.Summary = "The cluster has no channel", "The cluster has no channel, so no update is on offer."
		case !hasGraph(c):
			return unchecked(whyNoGraph(c), "Without a graph, oc takes only --to-image with --allow-explicit-upgrade. Look the path up on a connected machine first.")
		case target == "" && len(offered) == 0:
			return answer(fmt.Sprintf("Channel %s has nothing newer than %s.", channel, current(c)))
		case target == "":
			return answer(fmt.Sprintf("Channel %s offers %s.", channel, triage.Count(len(offered), "release")))
		default:
			problem = wholeMinor(c, offered)
		}
		return answer("", problem)
	},
}

// AdviseOnPath says what to do where no update leads to the target.
func AdviseOnPath(c *triage.Cluster) []triage.NextStep {
	switch hops := versions.Hops(current(c), c.Target()); {
	case hops > 1:
		return []triage.NextStep{{Text: "Update one minor release at a time, as the plan shows.", Command: "oc adm upgrade"}}
	case hops == 1 && !strings.HasSuffix(c.Version().Spec.Channel, "-"+minorOf(c.Target())):
		return []triage.NextStep{updategate.ChooseOffered, chooseChannel(c)}
	}
	return []triage.NextStep{updategate.ChooseOffered}
}

// notInChannel is the reason of RetrievedUpdates where the graph was read, and lacks the cluster's release.
const notInChannel = "VersionNotFound"

func hasGraph(c *triage.Cluster) bool {
	retrieved, status := c.VersionCondition(configv1.RetrievedUpdates), c.Version().Status
	return retrieved.Status == configv1.ConditionTrue || retrieved.Reason == notInChannel ||
		c.Target() == "" && retrieved.Status == "" && len(status.AvailableUpdates)+len(status.ConditionalUpdates) > 0
}

func whyNoGraph(c *triage.Cluster) string {
	if c.Version().Spec.Channel == "" {
		return "The cluster has no channel, and so no update graph."
	}
	return saying("The cluster has no update graph", c.VersionCondition(configv1.RetrievedUpdates))
}

// wholeMinor answers for a target such as 4.20, which oc does not take.
func wholeMinor(c *triage.Cluster, offered []triage.OfferedRelease) triage.Problem {
	problem := triage.Problem{Result: triage.Warn, Cause: "The target is not a whole version", Object: triage.VersionRef}
	if newest := newestIn(offered, c.Target()); newest != "" {
		problem.Summary = fmt.Sprintf("oc needs a whole version. The newest %s that is recommended is %s.", c.Target(), newest)
		return problem
	}
	problem.Result, problem.Cause, problem.NextSteps = triage.Fail, "There is no update path to the release", []triage.NextStep{chooseChannel(c)}
	problem.Summary = fmt.Sprintf("Channel %s recommends no %s from %s.", c.Version().Spec.Channel, c.Target(), current(c))
	return problem
}

func newestIn(offered []triage.OfferedRelease, minor string) string {
	if i := slices.IndexFunc(offered, func(r triage.OfferedRelease) bool { return r.Recommended && triage.SameMinor(r.Version, minor) }); i >= 0 {
		return offered[i].Version
	}
	return ""
}

func minorOf(release string) string {
	major, minor, _ := triage.Minor(release)
	return fmt.Sprintf("%d.%d", major, minor)
}

// chooseChannel prefers a stable channel that the cluster's release is known to be in.
func chooseChannel(c *triage.Cluster) triage.NextStep {
	known := c.Version().Status.Desired.Channels
	wanted := "stable-" + minorOf(current(c))
	if c.Target() != "" {
		wanted = "stable-" + minorOf(c.Target())
	}
	if len(known) > 0 && !slices.Contains(known, wanted) || wanted == c.Version().Spec.Channel {
		step := triage.NextStep{Text: "Choose a channel that has the cluster's release and the next.", Command: "oc adm upgrade"}
		if len(known) > 0 {
			step.Text += " " + current(c) + " is in " + strings.Join(lists.First(known, 12), ", ") + "."
		}
		return step
	}
	return triage.NextStep{Text: "Set the channel.", Command: triage.Command("oc", "adm", "upgrade", "channel", wanted)}
}
