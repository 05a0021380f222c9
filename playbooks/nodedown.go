package playbooks

import (
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var nodeDown = &triage.Playbook{
	ID:    "node-down",
	Title: "A node is NotReady, or never came back from its reboot",
	Doc: `Fires when a node has been NotReady for longer than its patience, by its own status or, where the Node cannot be read, by the operators' messages. It explains the operators that name the node or lack a pod on it, and points out a DaemonSet that looks whole only because it stopped counting the node.

A node that the update is rebooting, one that is joining or being removed, and one that has only just gone down are notes.

Look at the machine's console and at the kubelet and crio journals. The cluster's objects rarely show more.`,
	Reads: []triage.Readable{triage.Pods, triage.Logs, triage.DaemonSets},
	Run: func(c *triage.Cluster) []triage.Finding {
		type incident struct {
			kind  outageKind
			cause string
			began time.Time
		}
		var began time.Time
		outages := outagesOf(c)
		slices.SortStableFunc(outages, func(a, b outage) int { return a.since.Compare(b.since) })
		groups := groupBy(outages, func(o outage) incident {
			if o.kind != wentDown {
				return incident{kind: o.kind}
			}
			// Nodes that fail alike within minutes of each other are one incident. Others are unrelated.
			if o.since.Sub(began) > c.Patience().NodeDown {
				began = o.since
			}
			return incident{o.kind, o.cause(), began}
		})
		return each(groups, func(group []outage) triage.Finding { return reportOutage(c, group) })
	},
}

func reportOutage(c *triage.Cluster, group []outage) triage.Finding {
	slices.SortFunc(group, byImportance)
	lead, nodes := group[0], each(group, outage.ref)
	f := about(triage.Blocker, nodes...)
	f.Explains, f.CausedBy = slices.Clone(nodes), nodes
	for _, o := range first(group, mostEvidence) {
		f.Since = earliest(f.Since, o.since)
		f.Evidence = append(f.Evidence, o.evidence)
	}
	who, has, is := naming("Node", nodes), plural(len(nodes), "has", "have"), plural(len(nodes), "is", "are")
	switch lead.kind {
	case rebooting:
		f.Severity, f.Key = triage.Note, "rebooting"
		f.Summary = fmt.Sprintf("%s %s been rebooting for the update%s. Nothing is at fault: wait.", who, has, lasting(c, f.Since))
	case justDown:
		f.Severity, f.Key = triage.Note, "just-down"
		f.Summary = fmt.Sprintf("%s %s been NotReady%s, which is too short to call a fault.", who, has, lasting(c, f.Since))
	case inTransit:
		f.Severity, f.Key = triage.Note, "in-transit"
		f.Summary = fmt.Sprintf("%s %s NotReady while joining or leaving the cluster.", who, is)
	case neverReturned:
		f.Summary = fmt.Sprintf("%s did not come back from the update's reboot %s ago%s.", who, c.Age(f.Since), lead.cause())
		if pools := distinct(each(group, func(o outage) string { return o.pool })); len(pools) > 1 {
			f.Details = append(f.Details, "A node in each of the pools "+list(pools)+" failed the same way. That points at the new OS or config, not at hardware.")
		}
	case inMaintenance:
		f.Severity, f.Blocks = triage.Warning, triage.AllUpdates
		f.Summary = fmt.Sprintf("%s %s cordoned and %s been NotReady%s. That looks like maintenance, and will hold up the next update.", who, is, has, lasting(c, f.Since))
	default:
		f.Summary = fmt.Sprintf("%s %s been NotReady%s%s.", who, has, lasting(c, f.Since), lead.cause())
	}
	for _, missed := range together(first(group, mostEvidence), func(o outage) []triage.Symptom { return missedBy(c, o.absence) }) {
		explainMissed(&f, c, missed)
	}
	explainPools(&f, c, group)
	if f.Severity != triage.Note {
		adviseOnOutage(&f, c, lead)
	}
	return f
}

func explainMissed(f *triage.Finding, c *triage.Cluster, missed []triage.Symptom) {
	for _, s := range missed {
		if f.Severity == triage.Note && !excusable(c, s, f.Since) {
			continue
		}
		f.Explains = append(f.Explains, s.Subject)
		if f.Severity != triage.Note {
			f.Explains = append(f.Explains, keep(wording.Workloads(s.Message), func(r triage.Ref) bool { return r.Kind == triage.DaemonSets.Kind })...)
		}
		if isFault(s) && len(f.Evidence) < 2*mostEvidence {
			f.Evidence = append(f.Evidence, s.Evidence())
		}
	}
}

// excusable reports a symptom that a short absence may account for. One that is older than both the absence and
// the rollout has a cause of its own, and a reboot must not hide it.
func excusable(c *triage.Cluster, s triage.Symptom, absent time.Time) bool {
	for _, pool := range c.Pools() {
		if updating := triage.PoolCondition(pool, "Updating"); updating.Status == corev1.ConditionTrue {
			absent = earliest(absent, updating.LastTransitionTime.Time)
		}
	}
	return !isFault(s) || !s.Since.Before(absent.Add(-noticeLag))
}

func explainPools(f *triage.Finding, c *triage.Cluster, group []outage) {
	for _, members := range groupBy(group, func(o outage) string { return o.pool }) {
		pool := c.Pool(members[0].pool)
		if pool == nil || pool.Spec.Paused || c.Pending(pool) == 0 && !triage.RequiredForUpgrade(pool) {
			continue
		}
		if triage.RequiredForUpgrade(pool) {
			f.Explains = append(f.Explains, heldBy(c, pool)...)
		} else if pool.Status.DegradedMachineCount == 0 {
			f.Explains = append(f.Explains, poolRef(pool))
		}
		if limit := triage.MaxUnavailable(pool); f.Severity != triage.Note && c.Pending(pool) > 0 && len(members) >= limit {
			f.Details = append(f.Details, fmt.Sprintf("That uses up the %s pool's maxUnavailable of %d, so none of its other nodes can update.", pool.Name, limit))
		}
	}
}

func adviseOnOutage(f *triage.Finding, c *triage.Cluster, o outage) {
	if c.Node(o.node) == nil {
		f.Details = append(f.Details, "The node is known only from the operators' messages: it is not among the Nodes that were read.")
	}
	for _, s := range keep(c.OperatorSymptoms(), func(s triage.Symptom) bool { return slices.Contains(f.Explains, s.Subject) }) {
		for _, namespace := range distinct(each(wording.Workloads(s.Message), func(r triage.Ref) string { return r.Namespace })) {
			pointOutShortfalls(f, c, namespace, c.Node(o.node))
		}
	}
	f.NextSteps = []triage.NextStep{
		{Text: "Check that the machine is running, and read its console."},
		{Text: "Read its kubelet and crio journals, over SSH if this fails.", Command: triage.Command("oc", "adm", "node-logs", o.node, "-u", "kubelet", "-u", "crio", "--tail", "100")},
	}
	if wording.NoNetworkPlugin.In(o.evidence.Value) {
		f.NextSteps[0] = triage.NextStep{
			Text:    "The kubelet is up, so look at the network pods on the node.",
			Command: triage.Command("oc", "get", "pods", "-A", "--field-selector", "spec.nodeName="+o.node),
		}
		pointOutNetworkPod(f, c, o.node)
	}
}

func pointOutNetworkPod(f *triage.Finding, c *triage.Cluster, node string) {
	pods, _ := podsOn(c, node)
	for _, pod := range pods {
		if fault := ailmentOf(pod); slices.Contains(namespacesOfName(c, "network"), pod.Namespace) && (fault.ailment == crashes || fault.ailment == cannotPull) {
			f.Details = append(f.Details, fmt.Sprintf("Its network pod %s does not run: %s", podRef(pod).Path(), quote(fault.message)))
			f.Evidence, f.Explains = append(f.Evidence, fault.evidence()), append(f.Explains, podRef(pod))
			if fault.ailment == crashes {
				_, lines := fault.lastWords(c)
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
		selected := keep(c.Nodes(), func(n *triage.Node) bool { return selector.Matches(labels.Set(n.Labels)) })
		desired := int(set.Status.DesiredNumberScheduled)
		short := len(selected) - desired
		if toleratesLoss(set) || !slices.Contains(selected, down) || short < 1 || short > len(keep(selected, func(n *triage.Node) bool { return n.NotReady })) {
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
