package playbooks

import (
	"fmt"

	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var unreconcilable = &triage.Playbook{
	ID:    "unreconcilable",
	Title: "A node was given a config that cannot be applied in place",
	Doc: `Fires when a node's daemon calls its new config unreconcilable, such as one that changes disks or users. It says so too when the pool has moved on and the node stays pinned to that config.

An old reason that lingers on a node which is Done is no finding.

Remove or correct the MachineConfig with that change. A pinned node must then be pointed at the pool's target.`,
	Reads: failureReads,
	Run: func(c *triage.Cluster) []triage.Finding {
		groups := groupBy(failuresOf(c, cannotReconcile), func(f failure) string { return wording.ChangedPart.First(f.reason) })
		return each(groups, func(group []failure) triage.Finding { return reportUnreconcilable(c, group) })
	},
}

func reportUnreconcilable(c *triage.Cluster, group []failure) triage.Finding {
	f, who := failedNodes(c, group)
	f.Summary = who + " cannot apply the new config in place."
	if part := wording.ChangedPart.First(group[0].reason); part != "" && !group[0].evidence.Log {
		f.Summary = who + " cannot apply the new config in place: " + quote(part) + "."
	}
	f.NextSteps = []triage.NextStep{{Text: "Find the MachineConfig that made the change, and remove or correct it.", Command: "oc get machineconfigs --sort-by .metadata.creationTimestamp"}}
	node, pool := c.Node(group[0].node), c.Pool(group[0].pool)
	if node == nil || pool == nil || node.DesiredConfig() == pool.Spec.Configuration.Name {
		return f
	}
	target := pool.Spec.Configuration.Name
	f.Details = []string{fmt.Sprintf("The %s pool has moved on to %s, but the node stays pinned to %s.", pool.Name, target, node.DesiredConfig())}
	f.Evidence = append(f.Evidence, triage.Evidence{Object: node.Ref(), Field: annotationField("desiredConfig"), Value: node.DesiredConfig()})
	f.NextSteps = []triage.NextStep{{
		Text:    "Point the node at the pool's target. It may then drain and reboot.",
		Command: node.Ref().OC("annotate", "--overwrite", triage.MachineConfigAnnotation+"desiredConfig="+target),
	}}
	return f
}
