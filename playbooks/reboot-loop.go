package playbooks

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/nodehealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/recurring"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/triage"
)

// loopReboots is more than any update takes: a change of kernel or firmware settings can take two.
const loopReboots = 3

var rebootLoop = &triage.Playbook{
	ID:    "reboot-loop",
	Title: "A node keeps rebooting",
	Doc: `Fires when the bot has seen a node reboot three times on one config, within three times the reboot patience. At each poll such a node looks as if it had only just gone down, so this needs the bot's memory of earlier polls.

A node that reboots once for each of several configs, one that loses its network without rebooting, and one that has stayed up for the reboot patience are no finding.

Read the journal of the boot before, and the node's console.`,
	Reads:    []triage.Readable{triage.Pods},
	Remember: recurring.Remember,
	Run: func(c *triage.Cluster) []triage.Finding {
		loops := lists.Filter(recurring.Reboots.Of(c), func(r triage.Recurrence) bool {
			return len(r.Times) >= loopReboots && (c.Node(r.Object.Name).NotReady || !c.Overdue(r.Times[len(r.Times)-1], c.Patience().Reboot))
		})
		if len(loops) == 0 {
			return nil
		}
		f := finding.About(triage.Blocker, lists.Map(loops, func(r triage.Recurrence) triage.Ref { return r.Object })...)
		lead, node := loops[0], c.Node(f.Subject.Name)
		f.Key, f.Since, f.Explains = "nodes", lead.Times[0], f.Objects()
		f.Summary = fmt.Sprintf("%s %s in a reboot loop: %s has rebooted at least %d times in %s.",
			sentence.Naming("Node", f.Objects()), sentence.Plural(len(loops), "is", "are"), sentence.Plural(len(loops), "it", node.Name), len(lead.Times), c.Age(f.Since))
		if node.Updating() {
			f.Details = []string{"It has not finished its update to " + node.DesiredConfig() + "."}
		}
		ready := c.NodeCondition(node.Name, corev1.NodeReady)
		f.Evidence = []triage.Evidence{{Object: f.Subject, Field: "status.conditions[Ready]", Value: string(ready.Status) + ": " + ready.Message, Since: ready.LastTransitionTime.Time}}
		f.NextSteps = []triage.NextStep{
			{Text: "While it is up, read the end of the boot before. It says who asked for the reboot.", Command: triage.Command("oc", "adm", "node-logs", node.Name, "--boot=-1", "--tail", "200")},
			{Text: "If that ends without a word, read the node's console for a kernel panic, a watchdog or a hardware fault."},
		}
		for _, r := range loops {
			n := c.Node(r.Object.Name)
			if pool := c.Pool(n.Pool); pool != nil && c.Pending(pool) > 0 {
				f.Explains = append(f.Explains, symptom.HeldBy(c, pool)...)
			}
			nodehealth.ExplainMissed(&f, c, nodehealth.MissedBy(c, nodehealth.Absence{Node: n.Name, Master: n.ControlPlane()}))
		}
		return []triage.Finding{f}
	},
}
