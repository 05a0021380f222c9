package rehearsal

import (
	"encoding/json"
	"strings"

	corev1 "k8s.io/api/core/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
)

// An obstacle is why a pod cannot go to a node. With a greater one, the pod came closer to fitting.
type obstacle int

const (
	none obstacle = iota
	byNodeSelector
	byTaint
	byVolume
	byCordon
	byAntiAffinity
	bySpread
	byResource // plus the resource's number
)

func (m *model) describeObstacle(o obstacle) string {
	if o >= byResource {
		return string(m.resources[o-byResource])
	}
	return [...]string{
		none: "no other node", byNodeSelector: "node selector or affinity", byTaint: "taints", byVolume: "a volume is tied to the node or zone",
		byCordon: "other nodes are out of service", byAntiAffinity: "pod anti-affinity", bySpread: "topology spread",
	}[o]
}

// A reach holds the nodes that a pod may run on, whatever else runs there. Pods with the same rules share one.
type reach struct {
	nodes []*node
	// barred is by a node's number.
	barred          []obstacle
	toleratesCordon bool
}

type nodeRules struct {
	Selector    map[string]string
	Affinity    *corev1.NodeAffinity
	Tolerations []corev1.Toleration
	Volumes     []*corev1.NodeSelector
}

func nodeRulesOf(spec *corev1.PodSpec) nodeRules {
	rules := nodeRules{Selector: spec.NodeSelector}
	if spec.Affinity != nil {
		rules.Affinity = spec.Affinity.NodeAffinity
	}
	for _, t := range spec.Tolerations {
		// Nearly every pod tolerates a few of a node's conditions, which the model has no taints for.
		if !strings.HasPrefix(t.Key, conditionTaints) || t.Key == corev1.TaintNodeUnschedulable {
			rules.Tolerations = append(rules.Tolerations, t)
		}
	}
	return rules
}

func (m *model) addReaches(volumeReach map[string]*corev1.NodeSelector) {
	known := map[string]*reach{}
	for _, p := range m.pods {
		if p.fate == stays {
			continue
		}
		rules := p.nodeRules
		if p.fate == returns && p.home != nil {
			rules = nodeRules{Selector: p.home.Labels, Tolerations: tolerationsFor(p.home)}
		}
		for _, claim := range p.claims {
			if selector := volumeReach[claim]; selector != nil {
				rules.Volumes = append(rules.Volumes, selector)
			}
		}
		key, _ := json.Marshal(rules) // these types always encode
		if p.reach = known[string(key)]; p.reach == nil {
			p.reach = m.reachOf(rules)
			known[string(key)] = p.reach
		}
	}
}

func tolerationsFor(n *node) (tolerations []corev1.Toleration) {
	for _, taint := range n.Spec.Taints {
		tolerations = append(tolerations, corev1.Toleration{Key: taint.Key, Operator: corev1.TolerationOpExists})
	}
	return tolerations
}

func (m *model) reachOf(rules nodeRules) *reach {
	tolerates := func(taints ...corev1.Taint) bool {
		_, untolerated := scheduling.FindMatchingUntoleratedTaint(klog.Logger{}, taints, rules.Tolerations, nil, true)
		return !untolerated
	}
	affinity := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: corev1.PodSpec{NodeSelector: rules.Selector, Affinity: &corev1.Affinity{NodeAffinity: rules.Affinity}}})
	r := &reach{barred: make([]obstacle, len(m.nodes)), toleratesCordon: tolerates(corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})}
	// As in the scheduler, a term that does not parse matches no node.
	for _, volume := range rules.Volumes {
		selector := nodeaffinity.NewLazyErrorNodeSelector(volume)
		for i, n := range m.nodes {
			if matches, _ := selector.Match(&n.Node); !matches {
				r.barred[i] = byVolume
			}
		}
	}
	for i, n := range m.nodes {
		switch matches, _ := affinity.Match(&n.Node); {
		case !matches:
			r.barred[i] = byNodeSelector
		case !tolerates(n.Spec.Taints...):
			r.barred[i] = byTaint
		case r.barred[i] == none:
			r.nodes = append(r.nodes, n)
		}
	}
	return r
}

// ignoresCordon reports a pod whose replacement can take its place at once: it tolerates a cordon, or the node has a successor.
func (p *pod) ignoresCordon(n *node) bool {
	return p.reach.toleratesCordon || n.pool != nil && n.pool.hosted
}
