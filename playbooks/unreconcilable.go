package playbooks

import (
	"fmt"

	"github.com/upgradebot/upgradebot/playbooks/internal/daemon"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/nodehealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var unreconcilable = &triage.Playbook{
	ID:    "unreconcilable",
	Title: "A node was given a config that cannot be applied in place",
	Doc: `Fires when a node's daemon calls its new config unreconcilable, such as one that changes disks or users. It says so too when the pool has moved on and the node stays pinned to that config.

An old reason that lingers on a node which is Done is no finding.

Remove or correct the MachineConfig with that change. A pinned node must then be pointed at the pool's target.`,
	Reads: daemon.Reads,
	Run: func(c *triage.Cluster) []triage.Finding {
		groups := lists.GroupBy(daemon.Degraded(c, daemon.CannotReconcile), func(f daemon.DegradedNode) string { return wording.ChangedPart.First(f.Reason) })
		return lists.Map(groups, func(group []daemon.DegradedNode) triage.Finding { return reportUnreconcilable(c, group) })
	},
}

func reportUnreconcilable(c *triage.Cluster, group []daemon.DegradedNode) triage.Finding {
	f, who := daemon.Finding(c, group)
	f.Summary = who + " cannot apply the new config in place."
	if part := wording.ChangedPart.First(group[0].Reason); part != "" && !group[0].Evidence.Log {
		f.Summary = who + " cannot apply the new config in place: " + sentence.Quote(part) + "."
	}
	f.NextSteps = []triage.NextStep{{Text: "Find the MachineConfig that made the change, and remove or correct it.", Command: "oc get machineconfigs --sort-by .metadata.creationTimestamp"}}
	node, pool := c.Node(group[0].Node), c.Pool(group[0].Pool)
	if node == nil || pool == nil || node.DesiredConfig() == pool.Spec.Configuration.Name {
		return f
	}
	target := pool.Spec.Configuration.Name
	f.Details = []string{fmt.Sprintf("The %s pool has moved on to %s, but the node stays pinned to %s.", pool.Name, target, node.DesiredConfig())}
	f.Evidence = append(f.Evidence, triage.Evidence{Object: node.Ref(), Field: nodehealth.AnnotationField("desiredConfig"), Value: node.DesiredConfig()})
	f.NextSteps = []triage.NextStep{{
		Text:    "Point the node at the pool's target. It may then drain and reboot.",
		Command: node.Ref().OC("annotate", "--overwrite", triage.MachineConfigAnnotation+"desiredConfig="+target),
	}}
	return f
}
