package playbooks

import (
	"fmt"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/nodehealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/triage"
)

var diskPressure = &triage.Playbook{
	ID:    "disk-pressure",
	Title: "A node is short of disk",
	Doc: `Fires when a node has had DiskPressure for longer than its patience. Such a node reads Ready, yet counts against its pool's maxUnavailable and evicts pods. It is a blocker while its pool has work or an operator lacks a pod there, and a warning otherwise.

Brief pressure, which the kubelet relieves by removing images, is no finding.

Free space on the node, or give it a larger disk.`,
	Reads: []triage.Readable{triage.Pods},
	Run: func(c *triage.Cluster) []triage.Finding {
		// Summaries do not show it, but a pool counts more nodes unavailable than they account for.
		unaccounted := slices.ContainsFunc(c.Pools(), func(pool *mcfgv1.MachineConfigPool) bool {
			visible := lists.Filter(c.Members(pool), func(n *triage.Node) bool { return n.NotReady || n.Cordoned || n.Updating() && !n.Failed() })
			return int(pool.Status.UnavailableMachineCount) > len(visible)
		})
		if !unaccounted && (!c.Deep() || len(c.Nodes()) > nodehealth.SmallCluster) {
			return nil
		}
		nodes, _ := triage.Nodes.List(c, triage.Filter{})
		var f triage.Finding
		for _, node := range nodes {
			for _, k := range node.Status.Conditions {
				if n := c.Node(node.Name); n != nil && !n.NotReady && k.Type == corev1.NodeDiskPressure && k.Status == corev1.ConditionTrue && c.Overdue(k.LastTransitionTime.Time, c.Patience().NodeDown) {
					addPressure(&f, c, n, k)
				}
			}
		}
		if len(f.AlsoAffects) == 0 {
			return nil
		}
		short := f.AlsoAffects
		f.Subject, f.AlsoAffects, f.Blocks = short[0], short[1:], triage.AllUpdates
		f.Summary = fmt.Sprintf("%s %s been short of disk%s. Such a node evicts pods, and counts against its pool's maxUnavailable.",
			sentence.Naming("Node", short), sentence.Plural(len(short), "has", "have"), sentence.Lasting(c, f.Since))
		f.NextSteps = []triage.NextStep{{Text: "See what fills the disk, and free space.", Command: nodehealth.Command(f.Subject.Name, "df", "-h", "/var", "/sysroot")}}
		return []triage.Finding{f}
	},
}

func addPressure(f *triage.Finding, c *triage.Cluster, n *triage.Node, pressure corev1.NodeCondition) {
	since := pressure.LastTransitionTime.Time
	f.AlsoAffects, f.Since = append(f.AlsoAffects, n.Ref()), finding.Earliest(f.Since, since)
	if f.Severity == "" {
		f.Severity = triage.Warning
	}
	if pool := c.Pool(n.Pool); pool != nil && !pool.Spec.Paused && (c.Pending(pool) > 0 || triage.RequiredForUpgrade(pool) && c.Updating()) {
		f.Severity, f.Explains = triage.Blocker, append(f.Explains, symptom.HeldBy(c, pool)...)
	}
	if len(f.Evidence) >= finding.MostEvidence {
		return
	}
	f.Evidence = append(f.Evidence, triage.Evidence{Object: n.Ref(), Field: "status.conditions[DiskPressure]", Value: "True: " + pressure.Message, Since: since})
	for _, s := range nodehealth.MissedBy(c, nodehealth.Absence{Node: n.Name, Master: n.ControlPlane(), Since: since}) {
		if symptom.IsFault(s) && s.Overdue {
			f.Severity = triage.Blocker
			symptom.Explain(f, c, s)
		}
	}
}
