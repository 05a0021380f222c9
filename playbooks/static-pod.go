package playbooks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/nodehealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/staticpod"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/walk"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var staticPodFails = &triage.Playbook{
	ID:    "static-pod",
	Title: "A control-plane pod does not run",
	Doc: `Fires when etcd, kube-apiserver, kube-controller-manager or kube-scheduler has had trouble for longer than its patience, and its pod on a master that is up crashes, cannot start or is missing. It gives the node, the revision and the fatal log line, and says when the revision's files are not on the node.

A pod on a master that is down, and a restart for a new revision, are no finding.

Start from the fatal line. A reboot seldom helps: the node starts the same revision again.`,
	Reads: slices.Concat(staticpod.Reads, walk.Reads),
	Run: func(c *triage.Cluster) []triage.Finding {
		return slices.Concat(lists.MapParallel(staticpod.Operands, func(operand staticpod.Operand) []triage.Finding {
			troubles := operand.Symptoms(c)
			// A deep pass reports the zero before the operator shows trouble, so it must see the zero's cause too.
			if len(troubles) == 0 && (!c.Deep() || !operand.ZeroBesideRevision(c)) {
				return nil
			}
			if broken := staticpod.Broken(c, operand); len(broken) > 0 {
				return []triage.Finding{reportStaticPod(c, operand, broken)}
			}
			return reportedStaticPods(c, operand, lists.Filter(troubles, symptom.IsFault))
		})...)
	},
}

func reportStaticPod(c *triage.Cluster, operand staticpod.Operand, broken []podhealth.Fault) triage.Finding {
	lead := broken[0]
	node, revision := lead.Pod.Spec.NodeName, lead.Pod.Labels["revision"]
	f := finding.About(triage.Blocker, lists.Map(broken, func(fault podhealth.Fault) triage.Ref { return refs.Pod(fault.Pod) })...)
	f.Key, f.Since, f.CausedBy = operand.Operator, podhealth.UnreadySince(lead.Pod), operand.StatusAsCause(c)
	for _, k := range walk.Causes(c, walk.Setting) {
		if len(k.Pods) > 0 && k.Pods[0].Pod == lead.Pod {
			f.CausedBy = append(f.CausedBy, k.Object())
		}
	}
	symptom.ExplainPods(&f, c, operand.Operator, lists.Map(broken, func(fault podhealth.Fault) string { return fault.Pod.Spec.NodeName })...)
	where := fmt.Sprintf("The %s pod on %s", operand.Operator, node)
	if revision != "" {
		where += ", at revision " + revision + ","
	}
	account := podhealth.Explain(c, lead)
	f.Summary, f.Details, f.Evidence, f.NextSteps = where+" "+account.Why+".", account.Details, account.Evidence, account.Advice
	if wording.MissingRevision.In(account.Log) {
		f.Summary = where + " crashes because its revision's files are not on the node."
		f.Details = []string{"A reboot will not help: the node starts the same revision again."}
		f.NextSteps = []triage.NextStep{{
			Text:    "Look at that node's installer pod, which should have written them.",
			Command: triage.Command("oc", "get", "pods", "-n", operand.Namespace, "-l", "app=installer", "--field-selector", "spec.nodeName="+node),
		}}
	}
	if peers := wording.EtcdPeers.All(account.Log); len(peers) > 0 && account.Error.Class() == errtext.Unreachable {
		f.Details = append(f.Details, "It cannot reach "+sentence.List(slices.Sorted(slices.Values(peers)))+". Check routes and firewalls between those hosts on ports 2379 and 2380.")
	}
	return f
}

// reportedStaticPods goes by the operator's word where the pods tell nothing.
func reportedStaticPods(c *triage.Cluster, operand staticpod.Operand, troubles []triage.Symptom) []triage.Finding {
	for _, s := range troubles {
		how := "is crashing"
		nodes := lists.Map(wording.CrashingOperand.All(s.Message), func(pod string) string { return strings.TrimPrefix(pod, operand.PodPrefix) })
		if revision := wording.AwaitedRevision.First(s.Message); len(nodes) == 0 && revision != "" {
			how, nodes = "never came up at revision "+revision+", although its installer finished", wording.MissingOperand.All(s.Message)
		} else if len(nodes) == 0 {
			how, nodes = "is missing", wording.MissingOperand.All(s.Message)
		}
		// A master that was removed is no place to look.
		nodes = lists.Filter(nodes, func(node string) bool {
			return !nodehealth.Away(c, node) && (c.Node(node) != nil || !operand.Dropped(c, node))
		})
		if len(nodes) == 0 {
			continue
		}
		f := finding.About(triage.Blocker, lists.Map(nodes, operand.Pod)...)
		f.Key, f.Since, f.Evidence = operand.Operator, s.Since, []triage.Evidence{s.Evidence()}
		symptom.ExplainPods(&f, c, operand.Operator, nodes...)
		f.CausedBy = append(operand.StatusAsCause(c), s.Subject)
		f.Summary = fmt.Sprintf("The %s pod on %s %s, by its operator's account.", operand.Operator, sentence.List(nodes), how)
		f.NextSteps = []triage.NextStep{
			{Text: "The kubelet starts this pod from a file, so its journal should say why it does not.", Command: triage.Command("oc", "adm", "node-logs", nodes[0], "-u", "kubelet", "--tail", "200")},
			{Text: "See which revision runs, and whether its installer finished.", Command: triage.Command("oc", "get", "pods", "-n", operand.Namespace, "-o", "wide", "-L", "revision")},
		}
		return []triage.Finding{f}
	}
	return nil
}
