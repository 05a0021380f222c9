package playbooks

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/upgradebot/upgradebot/playbooks/internal/configsource"
	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/machines"
	"github.com/upgradebot/upgradebot/playbooks/internal/nodehealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var nodeDown = &triage.Playbook{
	ID:    "node-down",
	Title: "A node is NotReady, has no network, or never came back from its reboot",
	Doc: `Fires when a node has been NotReady for longer than its patience, by its own status or, where the Node cannot be read, by the operators' messages. It explains the operators that name the node or lack a pod on it, and points out a DaemonSet that looks whole only because it stopped counting the node. It follows a silent node to its Machine and BareMetalHost: an instance that is stopped or deleted, a host that is powered off, or a management controller that fails. Otherwise, for a node that never came back, it names what is new in its config. In a must-gather it quotes the kubelet's journal. It also fires for a Ready node with NetworkUnavailable, which its pool counts as unavailable.

A node that the update is rebooting, one that is joining or being removed, and one that has only just gone down are notes.

If the kubelet is silent, look at the machine's console. If it reports, mend what it names. The kubelet and crio journals say more.`,
	Reads: slices.Concat([]triage.Readable{triage.Pods, triage.Logs, triage.DaemonSets}, configsource.Reads, machines.Reads),
	Run: func(c *triage.Cluster) (findings []triage.Finding) {
		nodes := slices.Clone(nodehealth.DownNodes.Of(c))
		slices.SortStableFunc(nodes, func(a, b nodehealth.DownNode) int { return a.Since.Compare(b.Since) })
		for _, alike := range lists.GroupBy(nodes, downKey) {
			for i, group := range splitByTime(alike) {
				f := reportDownNodes(c, group)
				if f.Key = downKey(group[0]); i > 0 {
					f.Key += fmt.Sprint("/", i+1)
				}
				findings = append(findings, f)
			}
		}
		return append(findings, withoutNetwork(c)...)
	},
}

var downKeys = map[nodehealth.DownKind]string{
	nodehealth.WentDown: "not-ready", nodehealth.NeverReturned: "never-returned", nodehealth.InMaintenance: "maintenance",
	nodehealth.Rebooting: "rebooting", nodehealth.JustDown: "just-down", nodehealth.InTransit: "in-transit",
}

func downKey(n nodehealth.DownNode) string {
	if n.Kind == nodehealth.WentDown && n.Error.Kind != nil {
		return downKeys[n.Kind] + "/" + n.Error.Kind.ID
	}
	return downKeys[n.Kind]
}

// together is how close in time nodes go down when they have one cause.
const together = 5 * time.Minute

// splitByTime parts nodes that went down alike, the earliest first, into unrelated groups.
func splitByTime(nodes []nodehealth.DownNode) [][]nodehealth.DownNode {
	began := nodes[0].Since
	return lists.GroupBy(nodes, func(n nodehealth.DownNode) time.Time {
		if n.Kind == nodehealth.WentDown && n.Since.Sub(began) > together {
			began = n.Since
		}
		return began
	})
}

func withoutNetwork(c *triage.Cluster) []triage.Finding {
	f, condition, found := nodehealth.ReadyButUnavailable(c, corev1.NodeNetworkUnavailable)
	if !found {
		return nil
	}
	nodes := f.Objects()
	f.Summary = errtext.ReadNode(cmp.Or(condition.Message, condition.Reason)).After(fmt.Sprintf("%s %s had NetworkUnavailable%s",
		sentence.Naming("Node", nodes), sentence.Plural(len(nodes), "has", "have"), sentence.Lasting(c, f.Since))) + ". Such a node reads Ready, but counts against its pool's maxUnavailable."
	f.NextSteps = []triage.NextStep{{Text: "The network plugin or the cloud's route controller clears this condition. Check the network pods on the node, and the node's route in the cloud.", Command: podsOnCommand(f.Subject.Name)}}
	pointOutNetworkPod(&f, c, f.Subject.Name)
	return []triage.Finding{f}
}

func podsOnCommand(node string) string {
	return triage.Command("oc", "get", "pods", "-A", "--field-selector", "spec.nodeName="+node)
}

func reportDownNodes(c *triage.Cluster, group []nodehealth.DownNode) triage.Finding {
	slices.SortFunc(group, nodehealth.ByImportance)
	lead, nodes := group[0], lists.Map(group, nodehealth.DownNode.Ref)
	f := finding.About(triage.Blocker, nodes...)
	f.Explains, f.CausedBy = slices.Clone(nodes), nodes
	for _, n := range lists.First(group, finding.MostEvidence) {
		f.Since = finding.Earliest(f.Since, n.Since)
		f.Evidence = append(f.Evidence, n.Evidence)
	}
	who, has, is := sentence.Naming("Node", nodes), sentence.Plural(len(nodes), "has", "have"), sentence.Plural(len(nodes), "is", "are")
	powers := nodehealth.FollowToMachines(c, group)
	switchedOff := powers.SwitchedOff(len(group))
	switch lead.Kind {
	case nodehealth.Rebooting:
		f.Severity = triage.Note
		f.Summary = fmt.Sprintf("%s %s been rebooting for the update%s. Nothing is at fault: wait.", who, has, sentence.Lasting(c, f.Since))
	case nodehealth.JustDown:
		f.Severity = triage.Note
		f.Summary = fmt.Sprintf("%s %s been NotReady%s, which is too short to call a fault.", who, has, sentence.Lasting(c, f.Since))
	case nodehealth.InTransit:
		f.Severity = triage.Note
		f.Summary = fmt.Sprintf("%s %s NotReady while joining or leaving the cluster.", who, is)
	case nodehealth.NeverReturned:
		f.Summary = fmt.Sprintf("%s did not come back from the update's reboot %s ago%s.", who, c.Age(f.Since), lead.Cause())
		if pools := lists.Distinct(lists.Map(group, func(n nodehealth.DownNode) string { return n.Pool })); len(pools) > 1 && !switchedOff {
			f.Details = append(f.Details, "A node in each of the pools "+sentence.List(pools)+" failed the same way. That points at the new OS or config, not at hardware.")
		}
	case nodehealth.InMaintenance:
		f.Severity, f.Blocks = triage.Warning, triage.AllUpdates
		f.Summary = fmt.Sprintf("%s %s cordoned and %s been NotReady%s. That looks like maintenance, and will hold up the next update.", who, is, has, sentence.Lasting(c, f.Since))
	default:
		f.Summary = fmt.Sprintf("%s %s been NotReady%s%s.", who, has, sentence.Lasting(c, f.Since), lead.Cause())
	}
	for _, missed := range lists.MapParallel(lists.First(group, finding.MostEvidence), func(n nodehealth.DownNode) []triage.Symptom { return nodehealth.MissedBy(c, n.Absence) }) {
		nodehealth.ExplainMissed(&f, c, missed)
	}
	explainPools(&f, c, group)
	if f.Severity != triage.Note {
		adviseOnDownNode(&f, c, lead, switchedOff)
		powers.Tell(&f)
	}
	return f
}

func explainPools(f *triage.Finding, c *triage.Cluster, group []nodehealth.DownNode) {
	for _, members := range lists.GroupBy(group, func(n nodehealth.DownNode) string { return n.Pool }) {
		pool := c.Pool(members[0].Pool)
		if pool == nil || pool.Spec.Paused || c.Pending(pool) == 0 && !triage.RequiredForUpgrade(pool) {
			continue
		}
		if triage.RequiredForUpgrade(pool) {
			f.Explains = append(f.Explains, symptom.HeldBy(c, pool)...)
		} else if pool.Status.DegradedMachineCount == 0 {
			f.Explains = append(f.Explains, refs.Pool(pool))
		}
		if limit := triage.MaxUnavailable(pool); f.Severity != triage.Note && c.Pending(pool) > 0 && len(members) >= limit {
			f.Details = append(f.Details, fmt.Sprintf("That uses up the %s pool's maxUnavailable of %d, so none of its other nodes can update.", pool.Name, limit))
		}
	}
}

func adviseOnDownNode(f *triage.Finding, c *triage.Cluster, n nodehealth.DownNode, switchedOff bool) {
	if c.Node(n.Node) == nil {
		f.Details = append(f.Details, "The node is known only from the operators' messages: it is not among the Nodes that were read.")
	}
	for _, s := range f.ExplainsParts {
		for _, namespace := range lists.Distinct(lists.Map(wording.Workloads(s.Message), func(r triage.Ref) string { return r.Namespace })) {
			pointOutShortfalls(f, c, namespace, c.Node(n.Node))
		}
	}
	if switchedOff {
		return
	}
	quoteKubelet(f, c, n)
	journals := triage.NextStep{Text: "Read its kubelet and crio journals, over SSH if this fails.", Command: triage.Command("oc", "adm", "node-logs", n.Node, "-u", "kubelet", "-u", "crio", "--tail", "100")}
	switch {
	case n.Error.Is(errtext.NoNetworkPlugin):
		f.NextSteps = []triage.NextStep{{Text: n.Error.Advice(), Command: podsOnCommand(n.Node)}, journals}
		pointOutNetworkPod(f, c, n.Node)
	case n.Error.Kind != nil:
		f.NextSteps = []triage.NextStep{{Text: n.Error.Advice()}, journals}
	case n.Reporting:
		f.NextSteps = []triage.NextStep{journals}
	default:
		f.NextSteps = []triage.NextStep{{Text: errtext.KubeletSilent.Advice}, journals}
	}
	if n.Kind == nodehealth.NeverReturned {
		configsource.Blame(f, c, configsource.Rendered(c, c.Pool(n.Pool)), n.Evidence.Value)
	}
}

// quoteKubelet adds the kubelet's last word on its own node, from the time that the node has been down.
func quoteKubelet(f *triage.Finding, c *triage.Cluster, n nodehealth.DownNode) {
	line, found := nodehealth.LastInJournal(c, n.Node, "kubelet", n.Since, func(message string) bool {
		return errtext.Fatal(message) || errtext.Failure(message) && wording.AboutTheNode.In(message)
	})
	if !found {
		return
	}
	f.Evidence = append(f.Evidence, line)
	if said := nodehealth.JournalSays(c, line); said != "" {
		f.Details = append(f.Details, said)
	}
}

func pointOutNetworkPod(f *triage.Finding, c *triage.Cluster, node string) {
	pods, _ := podhealth.On(c, node)
	for _, pod := range pods {
		if fault := podhealth.CurrentFault(pod); slices.Contains(symptom.NamespacesOf(c, "network"), pod.Namespace) && (fault.Kind == podhealth.Crashes || fault.Kind == podhealth.CannotPull) {
			f.Details = append(f.Details, fmt.Sprintf("Its network pod %s does not run: %s", refs.Pod(pod).Path(), sentence.Quote(fault.Message)))
			f.Evidence, f.Explains = append(f.Evidence, fault.Evidence()), append(f.Explains, refs.Pod(pod))
			if fault.Kind == podhealth.Crashes {
				_, lines := fault.LastLines(c)
				f.Evidence = append(f.Evidence, lines...)
			}
		}
	}
}

// pointOutShortfalls finds the DaemonSets that look whole because they stopped counting a tainted node.
func pointOutShortfalls(f *triage.Finding, c *triage.Cluster, namespace string, down *triage.Node) {
	if down == nil {
		return
	}
	sets, _ := triage.DaemonSets.List(c, triage.Filter{Namespace: namespace})
	for _, set := range sets {
		selector := labels.SelectorFromSet(set.Spec.Template.Spec.NodeSelector)
		selected := lists.Filter(c.Nodes(), func(n *triage.Node) bool { return selector.Matches(labels.Set(n.Labels)) })
		desired := int(set.Status.DesiredNumberScheduled)
		short := len(selected) - desired
		if toleratesLoss(set) || !slices.Contains(selected, down) || short < 1 || short > len(lists.Filter(selected, func(n *triage.Node) bool { return n.NotReady })) {
			continue
		}
		ref := triage.DaemonSets.Ref(namespace, set.Name)
		f.Explains = append(f.Explains, ref)
		f.Details = append(f.Details, fmt.Sprintf("DaemonSet %s looks healthy at %d of %d, but is %d short: it does not tolerate the node's taint, so it stopped counting it.",
			ref.Path(), set.Status.NumberReady, desired, short))
		f.Evidence = append(f.Evidence, triage.Evidence{Object: ref, Field: "status.desiredNumberScheduled", Value: fmt.Sprint(desired)})
	}
}

func toleratesLoss(set *appsv1.DaemonSet) bool {
	return slices.ContainsFunc(set.Spec.Template.Spec.Tolerations, func(t corev1.Toleration) bool {
		return (t.Key == "" || t.Key == corev1.TaintNodeUnreachable) && (t.Effect == "" || t.Effect == corev1.TaintEffectNoSchedule)
	})
}
