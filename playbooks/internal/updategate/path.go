package updategate

import (
	"fmt"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/internal/versions"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
)

// ChooseOffered is the advice where there is no path.
var ChooseOffered = triage.NextStep{Text: "Choose a release that the cluster is offered.", Command: "oc adm upgrade"}

// WhyNotTarget returns why no update leads to the release that was asked about, or "" if one does or might.
func WhyNotTarget(c *triage.Cluster) string {
	target, current := c.Target(), c.Version().Status.Desired.Version
	major, minor, known := triage.Minor(current)
	switch {
	case target == "" || target == current || !known || slices.Contains(Offered(c), target):
		return ""
	case versions.Older(target, current) || triage.ReleaseBefore(target, major, minor):
		return "it is older than " + current + ", and a rollback is unsupported"
	case versions.Hops(current, target) > 1:
		return fmt.Sprintf("the cluster must pass through %s first", versions.MinorAfter(current, target, 1))
	case c.VersionCondition(configv1.RetrievedUpdates).Status == configv1.ConditionTrue && strings.Count(target, ".") > 1:
		return "the channel " + c.Version().Spec.Channel + " does not offer it from " + current
	}
	return ""
}

// Offered returns the releases in the cluster's graph, recommended or not.
func Offered(c *triage.Cluster) []string {
	status := c.Version().Status
	return slices.Concat(lists.Map(status.AvailableUpdates, func(r configv1.Release) string { return r.Version }),
		lists.Map(status.ConditionalUpdates, func(u configv1.ConditionalUpdate) string { return u.Release.Version }))
}
