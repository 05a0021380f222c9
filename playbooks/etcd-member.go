package playbooks

import (
	"fmt"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/nodehealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/staticpod"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var etcdMember = &triage.Playbook{
	ID:    "etcd-member",
	Title: "An etcd member is unhealthy",
	Doc: `Fires when the etcd operator has reported a member unhealthy for longer than its patience, though the member's node is up. The quorum guard then holds any drain of a master.

A member whose node is down or rebooting is that node's finding.

Read the member's log. Replacing a member is for a person, after a backup, and upgradebot never removes one.`,
	Reads: []triage.Readable{triage.Infrastructures},
	Run: func(c *triage.Cluster) []triage.Finding {
		etcd := staticpod.Operands[0]
		for _, s := range lists.Filter(etcd.Symptoms(c), symptom.IsFault) {
			members := lists.Filter(unhealthyMembers(s.Message), func(node string) bool { return !nodehealth.Away(c, node) })
			if len(members) == 0 {
				continue
			}
			f := finding.About(triage.Blocker, lists.Map(members, etcd.Pod)...)
			f.Key, f.Since, f.Evidence = "etcd", s.Since, []triage.Evidence{s.Evidence()}
			symptom.ExplainPods(&f, c, etcd.Operator, members...)
			f.CausedBy = append(f.Objects(), etcd.Kind.Ref("", "cluster"))
			f.Summary = fmt.Sprintf("The etcd member on %s has been unhealthy%s.", sentence.List(members), sentence.Lasting(c, s.Since))
			if up := wording.MembersUp.First(s.Message); up != "" {
				f.Details = []string{up + " members are available. No other master may reboot until it is back."}
			}
			f.NextSteps = []triage.NextStep{
				{Text: "Read the member's log.", Command: f.Subject.OC("logs", "-c", "etcd", "--tail", "100")},
				{Text: "Take a backup on a healthy master before you replace a member."},
			}
			if infra, _ := triage.Infrastructures.Get(c, "", "cluster"); infra != nil && infra.Status.ControlPlaneTopology == configv1.DualReplicaTopologyMode {
				f.NextSteps[0] = triage.NextStep{
					Text:    "Read the member's log on its node. With two masters, Pacemaker runs etcd outside its pod.",
					Command: nodehealth.Command(members[0], "podman", "logs", "--tail", "100", "etcd"),
				}
			}
			return []triage.Finding{f}
		}
		return nil
	},
}

// unhealthyMembers leaves out what else the operator calls unhealthy: the whole cluster, and whatever Pacemaker reports on.
func unhealthyMembers(message string) []string {
	lines := slices.DeleteFunc(strings.Split(message, "\n"), wording.Pacemaker.In)
	return slices.DeleteFunc(wording.UnhealthyMember.All(strings.Join(lines, "\n")), func(name string) bool { return name == "cluster" })
}
