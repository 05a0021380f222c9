package playbooks

import (
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/hypershift"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
)

var hostedClusterHeld = &triage.Playbook{
	ID:    "hosted-cluster",
	Title: "A hosted cluster that this one manages cannot update",
	Doc: `Fires in a deep pass on a HyperShift management cluster. It follows each HostedCluster to the condition or control-plane pod that holds it, and each NodePool to its condition or to the Machine that does not drain, go or join. These are warnings, since they do not hold the management cluster's own update.

An update at work and a pause are notes. A cluster in its first hour, one that is being deleted and one that only has no nodes are no finding.

Change the HostedCluster or the NodePool. HyperShift puts back edits of what it makes from them, so no fix is offered.`,
	When:  triage.DeepOnly,
	Reads: hypershift.Reads,
	Ahead: hypershift.Ahead,
	Run: func(c *triage.Cluster) []triage.Finding {
		clusters, pools := hypershift.Managed(c)
		return slices.Concat(findingsOf(c, clusters), findingsOf(c, pools))
	},
}

func findingsOf[T interface {
	Finding(*triage.Cluster) (triage.Finding, bool)
}](c *triage.Cluster, objects []T) []triage.Finding {
	return slices.Concat(lists.MapParallel(objects, func(object T) []triage.Finding {
		if f, ok := object.Finding(c); ok {
			return []triage.Finding{f}
		}
		return nil
	})...)
}
