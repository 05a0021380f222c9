package playbooks

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/nodehealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/triage"
)

var windowsNode = &triage.Playbook{
	ID:    "windows-node",
	Title: "A Windows node is NotReady",
	Doc: `Warns when a Windows node has been NotReady for longer than a reboot may take. Such a node is in no pool and runs no operator's pods, so it blocks no update of the cluster.

It stays quiet for a shorter time, since the Windows Machine Config Operator restarts the nodes that it updates.

Look at the machine's console, and read that operator's log.`,
	Run: func(c *triage.Cluster) []triage.Finding {
		f := triage.Finding{Key: "not-ready", Severity: triage.Warning}
		for _, n := range lists.Filter(c.Nodes(), func(n *triage.Node) bool { return n.NotReady && nodehealth.Windows(n) }) {
			ready := c.NodeCondition(n.Name, corev1.NodeReady)
			if since := ready.LastTransitionTime.Time; c.MayBeOverdue(since, c.Patience().Reboot) {
				f.Since, f.Explains = finding.Earliest(f.Since, since), append(f.Explains, n.Ref())
				f.Evidence = append(f.Evidence, triage.Evidence{Object: n.Ref(), Field: "status.conditions[Ready]", Value: ready.Reason + ": " + ready.Message, Since: since})
			}
		}
		nodes := f.Explains
		if len(nodes) == 0 {
			return nil
		}
		f.Subject, f.AlsoAffects, f.Evidence = nodes[0], lists.First(nodes[1:], len(nodes)), lists.First(f.Evidence, finding.MostEvidence)
		f.Summary = fmt.Sprintf("%s %s been NotReady%s. Windows nodes are in no pool, so that holds up no update of the cluster.",
			sentence.Naming("Windows node", nodes), sentence.Plural(len(nodes), "has", "have"), sentence.Lasting(c, f.Since))
		f.NextSteps = []triage.NextStep{{
			Text:    "Look at the machine's console, and read the log of the operator that configures it.",
			Command: triage.Deployments.Ref("openshift-windows-machine-config-operator", "windows-machine-config-operator").OC("logs", "--tail", "100"),
		}}
		return []triage.Finding{f}
	},
}
