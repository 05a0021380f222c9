package eviction

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/upgradebot/upgradebot/playbooks/internal/admission"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// A reportedPod is a pod that a drain's own errors name.
type reportedPod struct {
	pod      triage.Ref
	evidence triage.Evidence
}

var controllerPods = &triage.Analysis[[]*corev1.Pod]{Reads: []triage.Readable{triage.Pods}, Run: func(c *triage.Cluster) []*corev1.Pod {
	return lists.Filter(podhealth.In(c, refs.MachineConfigNamespace), func(pod *corev1.Pod) bool { return strings.HasPrefix(pod.Name, "machine-config-controller") })
}}

func unevicted(c *triage.Cluster, d Drain) []reportedPod {
	sources := []triage.Evidence{d.Evidence}
	if n := c.Node(d.Node); n != nil && c.NodeReport(n) != nil {
		if drained := meta.FindStatusCondition(c.NodeReport(n).Status.Conditions, "Drained"); drained != nil {
			sources = append(sources, triage.Evidence{Object: triage.MachineConfigNodes.Ref("", d.Node), Field: "status.conditions[Drained]", Value: drained.Message})
		}
	}
	controllers := controllerPods.Of(c)
	alone := len(drainingNodes.Of(c)) <= 1
	// The controller's summary line names the node and all its pods. Single lines name no node, so they count only for a lone drain.
	for _, wanted := range []func(string) bool{func(line string) bool { return wording.Mentions(line, d.Node) }, func(string) bool { return alone }} {
		if line, ok := podhealth.SearchLogs(c, controllers, func(line string) bool { return wanted(line) && len(wording.UnevictedPods(line)) > 0 }); ok {
			sources = append(sources, line)
			break
		}
	}
	var told []reportedPod
	for _, source := range sources {
		for _, pod := range wording.UnevictedPods(source.Value) {
			if !slices.ContainsFunc(told, func(t reportedPod) bool { return t.pod.Name == pod.Name }) {
				told = append(told, reportedPod{pod: pod, evidence: source})
			}
		}
	}
	return told
}

// reportedHolds judges a pod that a drain's errors name. An error stays on the node long after its pod has gone.
func reportedHolds(c *triage.Cluster, d Drain, told reportedPod, onNode []*corev1.Pod, listed triage.State) []Hold {
	var pod *corev1.Pod
	if i := slices.IndexFunc(onNode, func(p *corev1.Pod) bool { return p.Name == told.pod.Name }); i >= 0 {
		pod = onNode[i]
	} else if listed != triage.Found {
		pod, _ = triage.Pods.Get(c, told.pod.Namespace, told.pod.Name)
	}
	switch {
	case pod == nil && listed == triage.Found && (len(onNode) > 0 || elsewhere(c, told.pod)), pod != nil && pod.Spec.NodeName != d.Node:
		return nil
	case pod == nil:
		return []Hold{unseenHold(c, d, told, true)}
	}
	if found := holdsAmong(c, d, []*corev1.Pod{pod}); len(found) > 0 || pod.DeletionTimestamp != nil {
		return found
	}
	told.pod = refs.Pod(pod)
	return []Hold{unseenHold(c, d, told, false)}
}

func elsewhere(c *triage.Cluster, ref triage.Ref) bool {
	pod, _ := triage.Pods.Get(c, ref.Namespace, ref.Name)
	return pod != nil
}

// unseenHold does what it can for a pod that a drain's errors name and that no budget is seen to hold.
func unseenHold(c *triage.Cluster, d Drain, told reportedPod, unread bool) Hold {
	h := Hold{Sort: "unevicted", Subject: told.pod, Why: "cannot be evicted, and no budget that was read says why"}
	h.Advice = []triage.NextStep{{Text: "Find the budget that selects the pod.", Command: "oc get poddisruptionbudgets -A -o wide"}}
	if webhook := admission.WebhookIn(told.evidence.Value); webhook != "" {
		h.Sort, h.Why = "webhook", "cannot be evicted: the webhook "+webhook+" stops it"
		if hook, found := admission.WebhookNamed(c, webhook); found {
			h.Subject, h.Why = hook.Configuration, "has the webhook "+webhook+", which stops the eviction of pod "+told.pod.Path()
		}
		h.Advice = []triage.NextStep{{Text: "Check that the pods behind the webhook run, and why it refuses.", Command: h.Subject.OC("describe")}}
	} else if budget := likelyBudget(c, told.pod); unread && budget != nil {
		h = exhausted(c, budget)
		h.Details = append(slices.Clip(h.Details), "Pod "+told.pod.Path()+" cannot be evicted. The pod was not read, so this budget is matched to it by name and namespace.")
	}
	h.Drain, h.Held, h.Evidence = d, []triage.Ref{told.pod}, append(slices.Clip(h.Evidence), told.evidence)
	return h
}

// likelyBudget finds a pod's budget without its labels: by the app that it selects, or as the only shut one beside it.
func likelyBudget(c *triage.Cluster, pod triage.Ref) *policyv1.PodDisruptionBudget {
	shut := lists.Filter(budgetsIn(c, pod.Namespace), func(b *policyv1.PodDisruptionBudget) bool { return b.Status.DisruptionsAllowed == 0 })
	likely := lists.Filter(shut, func(b *policyv1.PodDisruptionBudget) bool {
		return strings.HasPrefix(pod.Name, b.Name+"-") || appOf(b) != "" && strings.HasPrefix(pod.Name, appOf(b)+"-")
	})
	if len(likely) == 0 && pod.Namespace != "" {
		likely = shut
	}
	if len(likely) != 1 {
		return nil
	}
	return likely[0]
}
