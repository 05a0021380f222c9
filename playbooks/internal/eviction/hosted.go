package eviction

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/daemon"
	"github.com/upgradebot/upgradebot/playbooks/internal/hypershift"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/triage"
)

// replacementDrains returns the slow drains of a hosted cluster's nodes that are being replaced.
func replacementDrains(c *triage.Cluster) []Drain {
	drains := lists.MapParallel(hypershift.Replacements.Of(c), func(r hypershift.Replacement) Drain {
		return Drain{
			DegradedNode: daemon.DegradedNode{Node: r.Node.Name, Since: r.Since, Evidence: r.Evidence},
			early:        !c.Overdue(r.Since, c.Patience().Drain),
			Replacing:    c.Overdue(r.Since, c.Patience().Drain/2) && StillDraining(c, r),
		}
	})
	return lists.Filter(drains, func(d Drain) bool { return d.Replacing })
}

// StillDraining reports a node that has pods left, all of which a drain would have had to leave. A pod that nothing
// holds shows that the node is only cordoned.
func StillDraining(c *triage.Cluster, r hypershift.Replacement) bool {
	pods, state := podhealth.On(c, r.Node.Name)
	left := lists.Filter(pods, func(pod *corev1.Pod) bool { return drainable(pod) && pod.CreationTimestamp.Time.Before(r.Since) })
	if _, budgets := triage.Budgets.List(c, triage.Filter{}); budgets == triage.Unread || state == triage.Unread && len(left) == 0 {
		return len(left) > 0 || state == triage.Unread
	}
	return len(left) > 0 && !slices.ContainsFunc(left, func(pod *corev1.Pod) bool {
		_, held := holdOnPod(c, pod)
		return !held && pod.DeletionTimestamp == nil
	})
}
