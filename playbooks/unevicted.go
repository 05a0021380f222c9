package playbooks

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// A toldPod is a pod that a drain's own errors name.
type toldPod struct {
	pod      triage.Ref
	evidence triage.Evidence
}

func unevicted(c *triage.Cluster, d drain) []toldPod {
	sources := []triage.Evidence{d.evidence}
	if n := c.Node(d.node); n != nil && c.NodeReport(n) != nil {
		if drained := meta.FindStatusCondition(c.NodeReport(n).Status.Conditions, "Drained"); drained != nil {
			sources = append(sources, triage.Evidence{Object: triage.MachineConfigNodes.Ref("", d.node), Field: "status.conditions[Drained]", Value: drained.Message})
		}
	}
	controllers := keep(podsIn(c, machineConfigNamespace), func(pod *corev1.Pod) bool { return strings.HasPrefix(pod.Name, "machine-config-controller") })
	alone := len(keep(c.Nodes(), (*triage.Node).Draining)) <= 1
	// The controller's summary line names the node and all its pods. Single lines name no node, so they count only for a lone drain.
	for _, wanted := range []func(string) bool{func(line string) bool { return wording.Mentions(line, d.node) }, func(string) bool { return alone }} {
		if line, ok := searchLogs(c, controllers, func(line string) bool { return wanted(line) && len(wording.UnevictedPods(line)) > 0 }); ok {
			sources = append(sources, line)
			break
		}
	}
	var told []toldPod
	for _, source := range sources {
		for _, pod := range wording.UnevictedPods(source.Value) {
			if !slices.ContainsFunc(told, func(t toldPod) bool { return t.pod.Name == pod.Name }) {
				told = append(told, toldPod{pod: pod, evidence: source})
			}
		}
	}
	return told
}

// toldObstacles judges a pod that a drain's errors name. An error stays on the node long after its pod has gone.
func toldObstacles(c *triage.Cluster, d drain, told toldPod, onNode []*corev1.Pod, listed triage.State) []obstacle {
	var pod *corev1.Pod
	if i := slices.IndexFunc(onNode, func(p *corev1.Pod) bool { return p.Name == told.pod.Name }); i >= 0 {
		pod = onNode[i]
	} else if listed != triage.Found {
		pod, _ = triage.Pods.Get(c, told.pod.Namespace, told.pod.Name)
	}
	switch {
	case pod == nil && listed == triage.Found && (len(onNode) > 0 || elsewhere(c, told.pod)), pod != nil && pod.Spec.NodeName != d.node:
		return nil
	case pod == nil:
		return []obstacle{unseenObstacle(c, d, told, true)}
	}
	if found := obstaclesAmong(c, d, []*corev1.Pod{pod}); len(found) > 0 || pod.DeletionTimestamp != nil {
		return found
	}
	told.pod = podRef(pod)
	return []obstacle{unseenObstacle(c, d, told, false)}
}

func elsewhere(c *triage.Cluster, ref triage.Ref) bool {
	pod, _ := triage.Pods.Get(c, ref.Namespace, ref.Name)
	return pod != nil
}

// unseenObstacle does what it can for a pod that a drain's errors name and that no budget is seen to hold.
func unseenObstacle(c *triage.Cluster, d drain, told toldPod, unread bool) obstacle {
	o := obstacle{sort: "unevicted", subject: told.pod, why: "cannot be evicted, and no budget that was read says why"}
	o.advice = []triage.NextStep{{Text: "Find the budget that selects the pod.", Command: "oc get poddisruptionbudgets -A -o wide"}}
	if webhook := webhookIn(told.evidence.Value); webhook != "" {
		o.sort, o.why = "webhook", "cannot be evicted: the webhook "+webhook+" stops it"
		if h, found := hookNamed(c, webhook); found {
			o.subject, o.why = h.configuration, "has the webhook "+webhook+", which stops the eviction of pod "+told.pod.Path()
		}
		o.advice = []triage.NextStep{{Text: "Check that the pods behind the webhook run, and why it refuses.", Command: o.subject.OC("describe")}}
	} else if budget := likelyBudget(c, told.pod); unread && budget != nil {
		o = exhausted(c, budget)
		o.details = append(o.details, "Pod "+told.pod.Path()+" cannot be evicted. The pod was not read, so this budget is matched to it by name and namespace.")
	}
	o.drain, o.held, o.evidence = d, []triage.Ref{told.pod}, append(o.evidence, told.evidence)
	return o
}

// likelyBudget finds a pod's budget without its labels: by the app that it selects, or as the only shut one beside it.
func likelyBudget(c *triage.Cluster, pod triage.Ref) *policyv1.PodDisruptionBudget {
	shut := keep(budgetsIn(c, pod.Namespace), func(b *policyv1.PodDisruptionBudget) bool { return b.Status.DisruptionsAllowed == 0 })
	likely := keep(shut, func(b *policyv1.PodDisruptionBudget) bool {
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
