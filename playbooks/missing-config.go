package playbooks

import (
	"fmt"
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/daemon"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/nodehealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var missingConfig = &triage.Playbook{
	ID:    "missing-config",
	Title: "A node is pinned to a MachineConfig that does not exist",
	Doc: `Fires when a node's daemon cannot find a rendered config, or when a node that does not move names one that the API server does not have. It says where the reference lives: in an annotation, or only on the node, which before 4.14 may be a pending config in the journal.

A config that is only missing from a capture is not a missing config. Early in an install it is a note, since the first config is not rendered yet.

A person corrects the reference. The force file cannot help: the daemon looks the config up before it would skip validation.`,
	Reads: slices.Concat(daemon.Reads, []triage.Readable{triage.MachineConfigSummaries}),
	Run: func(c *triage.Cluster) []triage.Finding {
		nodes := append(daemon.Degraded(c, daemon.ConfigMissing), silentlyPinned(c)...)
		key := func(n daemon.DegradedNode) string { return wording.MissingConfig.First(n.Reason) }
		return daemon.Report(c, nodes, key, func(f *triage.Finding, who string, lead daemon.DegradedNode) { describeMissingConfig(f, c, who, lead) })
	},
}

// silentlyPinned finds the nodes whose daemon does not say that their config is gone.
func silentlyPinned(c *triage.Cluster) []daemon.DegradedNode {
	unclear := lists.Set(daemon.Degraded(c, daemon.OtherReason), daemon.DegradedNode.Ref)
	suspects := lists.Filter(c.Nodes(), func(n *triage.Node) bool {
		if n.NotReady || n.Failed() {
			return unclear[n.Ref()]
		}
		if n.Updating() {
			step := c.Step(n)
			return step.Step == triage.StepPreparing && nodehealth.StepOverdue(c, step)
		}
		pool := c.Pool(n.Pool)
		return c.Deep() && pool != nil && n.CurrentConfig() != pool.Spec.Configuration.Name && n.CurrentConfig() != pool.Status.Configuration.Name
	})
	var pinned []daemon.DegradedNode
	for _, n := range suspects {
		for _, name := range lists.Distinct([]string{n.CurrentConfig(), n.DesiredConfig()}) {
			if _, state := triage.MachineConfigSummaries.Get(c, "", name); state == triage.Absent && listsConfigs(c, n) {
				pinned = append(pinned, daemon.DegradedNode{Node: n.Name, Pool: n.Pool, Kind: daemon.ConfigMissing, Reason: "missing MachineConfig " + name, Evidence: triage.Evidence{
					Object: triage.MachineConfigs.Ref("", name), Field: "metadata.name", Value: "not found",
				}})
				break
			}
		}
	}
	return pinned
}

// listsConfigs reports whether a config's absence means anything: it does if the pool's own target is there.
func listsConfigs(c *triage.Cluster, n *triage.Node) bool {
	pool := c.Pool(n.Pool)
	if pool == nil {
		return false
	}
	_, state := triage.MachineConfigSummaries.Get(c, "", pool.Spec.Configuration.Name)
	return state == triage.Found
}

func describeMissingConfig(f *triage.Finding, c *triage.Cluster, who string, lead daemon.DegradedNode) {
	f.Explains = append(f.Explains, f.Objects()...)
	name, node := wording.MissingConfig.First(lead.Reason), c.Node(lead.Node)
	f.Summary = fmt.Sprintf("%s %s pinned to MachineConfig %s, which does not exist.", who, sentence.Plural(len(f.Objects()), "is", "are"), name)
	target := "the pool's current config"
	if pool := c.Pool(lead.Pool); pool != nil {
		target = pool.Spec.Configuration.Name
	}
	onDisk := triage.NextStep{Text: "See which config the node has on disk.", Command: nodehealth.Command(lead.Node, "jq", ".metadata.name", "/etc/machine-config-daemon/currentconfig")}
	var annotations []string
	for _, annotation := range []string{"currentConfig", "desiredConfig"} {
		if node != nil && node.Annotations[triage.MachineConfigAnnotation+annotation] == name {
			annotations = append(annotations, annotation)
			f.Evidence = append(f.Evidence, triage.Evidence{Object: node.Ref(), Field: nodehealth.AnnotationField(annotation), Value: name})
		}
	}
	switch {
	case node == nil:
		f.Details = []string{"The Node was not read, so where the reference lives is unknown."}
		f.NextSteps = []triage.NextStep{{Text: "Look for that name in the node's annotations.", Command: lead.Ref().OC("describe")}, onDisk}
	case len(annotations) > 0:
		f.Details = []string{fmt.Sprintf("The reference is in the node's %s %s.", sentence.List(annotations), sentence.Plural(len(annotations), "annotation", "annotations"))}
		f.NextSteps = []triage.NextStep{
			onDisk,
			{Text: "Restore the MachineConfig from that file or a backup. Failing that, point the " + sentence.List(annotations) + " annotation at a config that exists, such as " + target + "."},
		}
	case triage.ReleaseBefore(c.Completed(), 4, 14):
		f.Details = []string{"Neither annotation has that name, so the reference is only on the node: in its config on disk, or in a stale pending config that this release keeps in the journal."}
		f.NextSteps = []triage.NextStep{
			onDisk,
			{Text: "Look for a pending config in the journal.", Command: nodehealth.Command(node.Name, "journalctl", "--no-pager", "MESSAGE_ID=machine-config-daemon-pending-state")},
			{Text: "Restore the MachineConfig under that name, or have the stale entry cleared from the node's journal."},
		}
	default:
		f.Details = []string{"Neither annotation has that name, so the reference is only on the node, in /etc/machine-config-daemon/currentconfig."}
		f.NextSteps = []triage.NextStep{onDisk, {Text: "Restore the MachineConfig from that file, or move the file aside so that the daemon goes by the annotations."}}
	}
	f.Details = append(f.Details, "The force file cannot help: the daemon looks the config up first.")
}
