package podhealth

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// mostCandidates is how many of the nodes that a pod selects are read whole, for their taints and sizes.
const mostCandidates = 12

// describeScheduling works out from the nodes why a pod fits on none. The scheduler only counts each node's first reason.
func (a *Explanation) describeScheduling(c *triage.Cluster, fault Fault) {
	pod, describe := fault.Pod, refs.Pod(fault.Pod).OC("describe")
	reported, _, _ := strings.Cut(fault.Message, " preemption:")
	a.Error = errtext.Read(reported)
	selected := selectedNodes(c, pod)
	usable := lists.Filter(selected, func(n *triage.Node) bool { return !n.Cordoned && !n.NotReady })
	tolerated, taint := toleratedNodes(c, pod, lists.First(usable, mostCandidates))
	say := func(why, shared, advice string) {
		a.Why, a.Shared = "cannot be scheduled: "+why, shared
		a.Details, a.Advice = append(a.Details, "The scheduler says: "+strings.TrimRight(sentence.Quote(reported), ",.")), []triage.NextStep{{Text: advice, Command: describe}}
	}
	switch wanted := wantedLabels(c, pod); {
	case len(selected) == 0 && len(c.Nodes()) > 0:
		say("no node has the "+wanted, "no node with "+wanted, "Give the "+wanted+" to a node, or correct the selector where it is set.")
	case len(tolerated) == 0 && taint != "" && len(usable) <= mostCandidates && len(usable) == len(selected):
		say("it does not tolerate the taint "+taint+", and every node that it may use has such a taint", "taint "+taint,
			"Add a node without the taint "+taint+", take the taint off one, or give the pod a toleration.")
	case a.Error.Is(errtext.NoRoom) && len(tolerated) > 0:
		name := corev1.ResourceName(strings.ToLower(a.Error.Name))
		a.Nodes = lists.Map(tolerated, func(n *corev1.Node) triage.Ref { return triage.Nodes.Ref("", n.Name) })
		asked, has := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})[name], tolerated[0].Status.Allocatable[name]
		if !asked.IsZero() && !has.IsZero() {
			a.Details = []string{fmt.Sprintf("It asks for %s of %s. Node %s has %s for all its pods.", amount(asked), name, tolerated[0].Name, amount(has))}
		}
		say(fmt.Sprintf("too little %s is left on %s", name, sentence.Naming("node", a.Nodes)), "no "+string(name), a.Error.Advice())
		if !has.IsZero() && asked.Cmp(has) > 0 {
			a.Nodes, a.Shared = nil, ""
			a.Why = fmt.Sprintf("cannot be scheduled: it asks for %s of %s, which is more than a whole node has", amount(asked), name)
		}
	case a.Error.Is(errtext.AntiAffinity, errtext.PortsTaken) && len(usable) <= mostCandidates && len(tolerated) > 0:
		say(fmt.Sprintf("each replica needs a node of its own, and it may use only %s", triage.Count(len(tolerated), "node")), "", a.Error.Advice())
	case a.Error.Class() == errtext.Unschedulable:
		say("it "+a.Error.Problem(), "", a.Error.Advice())
	default:
		a.Why = a.Error.After("cannot be scheduled")
		a.advise(describe, "Clear the reason that the scheduler gives. It then places the pod by itself.")
	}
}

// amount rounds a large size, which a node gives in KiB.
func amount(q resource.Quantity) string {
	const gibibyte = 1 << 30
	if q.Value() >= gibibyte {
		return fmt.Sprintf("%.1fGi", float64(q.Value())/gibibyte)
	}
	return q.String()
}

func selectedNodes(c *triage.Cluster, pod *corev1.Pod) []*triage.Node {
	affinity := nodeaffinity.GetRequiredNodeAffinity(pod)
	return lists.Filter(c.Nodes(), func(n *triage.Node) bool {
		matches, _ := affinity.Match(&corev1.Node{ObjectMeta: n.ObjectMeta})
		return matches
	})
}

// wantedLabels names the labels of a pod's selector that no node has or, if each is on some node, all of them.
func wantedLabels(c *triage.Cluster, pod *corev1.Pod) string {
	keys := slices.Sorted(maps.Keys(pod.Spec.NodeSelector))
	nowhere := lists.Filter(keys, func(key string) bool {
		return len(selectedNodes(c, &corev1.Pod{Spec: corev1.PodSpec{NodeSelector: map[string]string{key: pod.Spec.NodeSelector[key]}}})) == 0
	})
	if len(nowhere) > 0 {
		keys = nowhere
	} else if pod.Spec.Affinity != nil && pod.Spec.Affinity.NodeAffinity != nil {
		return "labels that its node affinity asks for"
	}
	return sentence.Plural(len(keys), "label ", "labels ") + sentence.List(lists.Map(keys, func(key string) string {
		return strings.TrimSuffix(key+"="+pod.Spec.NodeSelector[key], "=")
	}))
}

// toleratedNodes returns the nodes whose taints a pod tolerates, and the taint that keeps it off another.
func toleratedNodes(c *triage.Cluster, pod *corev1.Pod, summaries []*triage.Node) (tolerated []*corev1.Node, untolerated string) {
	for _, node := range lists.MapParallel(summaries, func(n *triage.Node) *corev1.Node {
		node, _ := triage.Nodes.Get(c, "", n.Name)
		return cmp.Or(node, &corev1.Node{ObjectMeta: n.ObjectMeta})
	}) {
		taint, found := scheduling.FindMatchingUntoleratedTaint(klog.Logger{}, node.Spec.Taints, pod.Spec.Tolerations,
			func(t *corev1.Taint) bool { return t.Effect != corev1.TaintEffectPreferNoSchedule }, false)
		switch {
		case !found:
			tolerated = append(tolerated, node)
		// The masters' own taint is expected, so any other says more.
		case untolerated == "" || !c.Node(node.Name).ControlPlane():
			untolerated = taint.Key
		}
	}
	return tolerated, untolerated
}

// AwaitedNodes returns the nodes whose return would give an unschedulable pod its place.
func AwaitedNodes(c *triage.Cluster, fault Fault) []*triage.Node {
	if fault.Kind != CannotSchedule || !wording.OnlyCordons.In(fault.Message) {
		return nil
	}
	return lists.Filter(selectedNodes(c, fault.Pod), func(n *triage.Node) bool {
		if !n.Cordoned && !n.NotReady {
			return false
		}
		out := c.CordonedSince(n)
		if n.NotReady {
			out = finding.Earliest(out, c.NodeCondition(n.Name, corev1.NodeReady).LastTransitionTime.Time)
		}
		// A pod that fitted nowhere before the node went out is not waiting for it.
		return !UnreadySince(fault.Pod).Before(out.Add(-symptom.NoticeLag))
	})
}

// Unplaceable says why a DaemonSet wants no pod at all, if the nodes show it.
func Unplaceable(c *triage.Cluster, set *appsv1.DaemonSet) (a Explanation, ok bool) {
	a.describeScheduling(c, Fault{Pod: &corev1.Pod{ObjectMeta: set.ObjectMeta, Spec: set.Spec.Template.Spec}})
	ref := triage.DaemonSets.Ref(set.Namespace, set.Name)
	a.Details, a.Advice[0].Command = nil, ref.OC("describe")
	a.Evidence = []triage.Evidence{{Object: ref, Field: "status.desiredNumberScheduled", Value: "0"}}
	return a, a.Shared != ""
}
