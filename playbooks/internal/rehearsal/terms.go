package rehearsal

import (
	"fmt"
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A term counts some pods in each domain, which is the nodes that share a value of one label.
type term struct {
	topologyKey string

	// These change as a simulation goes. The pods that the term selects, and those that avoid them, are by domain.
	selected, avoiding map[string]int
	changedAt          int
}

// podTerms is where a pod stands to other pods.
type podTerms struct {
	// avoids holds its required anti-affinity, and spreads its required topology spread.
	avoids     []*term
	spreads    []spread
	selectedBy []*term
}

type spread struct {
	*term
	maxSkew int
}

func (m *model) addTerms() {
	m.terms = map[string]*term{}
	for _, p := range m.pods {
		own := []string{p.namespace}
		for _, t := range p.antiAffinity {
			namespaces := t.Namespaces
			if len(namespaces) == 0 && t.NamespaceSelector == nil {
				namespaces = own
			}
			// Namespaces are not read, so of their selectors only the empty one, for all of them, is followed.
			everywhere := t.NamespaceSelector != nil && t.NamespaceSelector.Size() == 0
			p.avoids = append(p.avoids, m.term(t.TopologyKey, t.LabelSelector, namespaces, everywhere))
		}
		for _, s := range p.spreadRules {
			// A spread that honours taints leaves out a cordoned node, so a drain does not upset it.
			if s.WhenUnsatisfiable != corev1.DoNotSchedule || s.LabelSelector == nil || s.NodeTaintsPolicy != nil && *s.NodeTaintsPolicy == corev1.NodeInclusionPolicyHonor {
				continue
			}
			selector := s.LabelSelector.DeepCopy()
			for _, key := range s.MatchLabelKeys {
				if value, set := p.labels[key]; set {
					metav1.AddLabelToSelector(selector, key, value)
				}
			}
			p.spreads = append(p.spreads, spread{m.term(s.TopologyKey, selector, own, false), int(s.MaxSkew)})
		}
	}
}

// term returns the one term for these pods and domains.
func (m *model) term(topologyKey string, pods *metav1.LabelSelector, namespaces []string, everywhere bool) *term {
	key := fmt.Sprint(topologyKey, pods, namespaces, everywhere)
	if t := m.terms[key]; t != nil {
		return t
	}
	t := &term{topologyKey: topologyKey, selected: map[string]int{}, avoiding: map[string]int{}}
	m.terms[key] = t
	selector, err := metav1.LabelSelectorAsSelector(pods)
	if err != nil {
		return t
	}
	if everywhere {
		namespaces = slices.Collect(maps.Keys(m.podsIn))
	}
	for _, namespace := range namespaces {
		for _, p := range m.podsIn[namespace] {
			if selector.Matches(p.labels) {
				p.selectedBy = append(p.selectedBy, t)
			}
		}
	}
	return t
}

// count notes that a pod came to a node, or with -1 that it left.
func (p *podTerms) count(n *node, change, now int) {
	for _, t := range p.selectedBy {
		if domain, ok := n.Labels[t.topologyKey]; ok {
			t.selected[domain] += change
			t.changedAt = now
		}
	}
	for _, t := range p.avoids {
		if domain, ok := n.Labels[t.topologyKey]; ok {
			t.avoiding[domain] += change
			t.changedAt = now
		}
	}
}

func (p *podTerms) changedSince(then int) bool {
	changed := func(t *term) bool { return t.changedAt > then }
	return slices.ContainsFunc(p.selectedBy, changed) || slices.ContainsFunc(p.avoids, changed)
}

// repelled applies anti-affinity both ways: the pod's own, and that of the pods which are there.
func (p *podTerms) repelled(n *node) bool {
	return slices.ContainsFunc(p.avoids, func(t *term) bool { return t.selected[n.Labels[t.topologyKey]] > 0 }) ||
		slices.ContainsFunc(p.selectedBy, func(t *term) bool { return t.avoiding[n.Labels[t.topologyKey]] > 0 })
}

// spreadLimits returns, for each of a pod's spreads, how many pods a domain may have before this one joins it. The
// emptiest domain sets that, even one that is cordoned or tainted.
func (m *model) spreadLimits(p *pod) (limits []int) {
	for _, s := range p.spreads {
		fewest := math.MaxInt32
		for i, n := range m.nodes {
			if domain, ok := n.Labels[s.topologyKey]; ok && p.reach.barred[i] != byNodeSelector {
				if fewest = min(fewest, s.selected[domain]); fewest == 0 {
					break
				}
			}
		}
		if slices.Contains(p.selectedBy, s.term) {
			fewest--
		}
		limits = append(limits, fewest+s.maxSkew)
	}
	return limits
}

func (p *podTerms) skews(n *node, limits []int) bool {
	for i, s := range p.spreads {
		if domain, ok := n.Labels[s.topologyKey]; !ok || s.selected[domain] > limits[i] {
			return true
		}
	}
	return false
}
