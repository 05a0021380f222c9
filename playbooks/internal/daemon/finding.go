package daemon

import (
	"fmt"
	"time"

	"github.com/upgradebot/upgradebot/playbooks/internal/configsource"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/nodehealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/triage"
)

// Report makes one finding of the nodes that share a key. It leaves the words to describe, whose who is "Nodes a and b".
func Report(c *triage.Cluster, nodes []DegradedNode, key func(DegradedNode) string, describe func(f *triage.Finding, who string, lead DegradedNode)) []triage.Finding {
	return lists.Map(lists.GroupBy(nodes, key), func(group []DegradedNode) triage.Finding {
		f := finding.About(triage.Blocker, lists.Map(group, DegradedNode.Ref)...)
		f.Key = key(group[0])
		for _, n := range group {
			f.Since = finding.Earliest(f.Since, n.Since)
			f.Explains = append(f.Explains, symptom.HeldBy(c, c.Pool(n.Pool))...)
		}
		for _, n := range lists.First(group, finding.MostEvidence) {
			if f.Evidence = append(f.Evidence, n.Evidence); n.Logged.Value != "" {
				f.Evidence = append(f.Evidence, n.Logged)
			}
		}
		describe(&f, sentence.Naming("Node", f.Objects()), group[0])
		if retrying(c, group[0].Kind, f.Since) {
			f.Severity = triage.Note
			f.Details = append(f.Details, "The daemon is still retrying, so this may pass.")
		}
		return f
	})
}

// retrying reports an error that the daemon's own retries may still mend.
func retrying(c *triage.Cluster, kind ReasonKind, since time.Time) bool {
	// In an install the daemons start before what they need exists, and no error is older than the install.
	if c.Installing() {
		return !c.Overdue(triage.Latest(since, c.Upgrade().StartedAt), c.Patience().Reboot)
	}
	return (kind == OtherReason || kind == OSUpdateFailed) && !c.MayBeOverdue(since, c.Patience().Retry)
}

// BlameConfig adds to a finding the source of the config that a node cannot apply, or that its pool has left that
// config behind. It reports whether it added anything.
func BlameConfig(f *triage.Finding, c *triage.Cluster, n DegradedNode) bool {
	node, pool := c.Node(n.Node), c.Pool(n.Pool)
	if node == nil || pool == nil || !node.Updating() || node.DesiredConfig() == pool.Spec.Configuration.Name || pool.Spec.Configuration.Name == "" {
		return configsource.Blame(f, c, n.Sources(c), n.Text())
	}
	wanted, target := node.DesiredConfig(), pool.Spec.Configuration.Name
	f.Evidence = append(f.Evidence, triage.Evidence{Object: node.Ref(), Field: nodehealth.AnnotationField("desiredConfig"), Value: wanted})
	step := triage.NextStep{Command: node.Ref().OC("annotate", "--overwrite", triage.MachineConfigAnnotation+"desiredConfig="+target)}
	if node.CurrentConfig() == target {
		f.Summary += fmt.Sprintf(" The %s pool has withdrawn that config, but the desiredConfig of %s still asks for it.", pool.Name, node.Name)
		step.Text = "Set the node's desiredConfig back to the pool's config. The node may then drain and reboot."
		f.NextSteps = []triage.NextStep{step}
		return true
	}
	f.Details = append(f.Details, fmt.Sprintf("The %s pool has moved on to %s, but the node stays pinned to %s.", pool.Name, target, wanted))
	step.Text = "If the pool's target no longer has this fault, set the node's desiredConfig to it. The node may then drain and reboot."
	f.NextSteps = append(f.NextSteps, step)
	return true
}
