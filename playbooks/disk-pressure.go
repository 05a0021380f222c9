package playbooks

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/nodehealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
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
		f, _, found := nodehealth.ReadyButUnavailable(c, corev1.NodeDiskPressure)
		if !found {
			return nil
		}
		short := f.Objects()
		f.Summary = fmt.Sprintf("%s %s been short of disk%s. Such a node evicts pods, and counts against its pool's maxUnavailable.",
			sentence.Naming("Node", short), sentence.Plural(len(short), "has", "have"), sentence.Lasting(c, f.Since))
		f.NextSteps = []triage.NextStep{{Text: "See what fills the disk, and free space.", Command: nodehealth.Command(f.Subject.Name, "df", "-h", "/var", "/sysroot")}}
		return []triage.Finding{f}
	},
}
