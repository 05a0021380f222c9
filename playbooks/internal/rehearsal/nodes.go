package rehearsal

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/hypershift"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
)

// A pool is one that the update drains.
type pool struct {
	name   string
	hosted bool
	// nodes are in the order of their drains, and atOnce of them are out together.
	nodes  []*node
	atOnce int
	// inTurn is set where it is certain that one node is drained at a time, in that order.
	inTurn bool
}

type node struct {
	corev1.Node
	// number is its place among the model's nodes.
	number int
	// pool is nil for a node that the update does not drain.
	pool *pool
	// out is set for a node that takes no pods now, for a reason other than an update.
	out         bool
	allocatable amounts
	residents   []*pod

	// These change as a simulation goes.
	pods              []*pod
	free              amounts
	cordoned, updated bool
}

func (m *model) addNodes(c *triage.Cluster) {
	m.nodeNamed = map[string]*node{}
	for _, summary := range c.Nodes() {
		n := &node{number: len(m.nodes), out: (summary.NotReady || summary.Cordoned) && !summary.Updating()}
		n.ObjectMeta = metav1.ObjectMeta{Name: summary.Name, Labels: summary.Labels, CreationTimestamp: summary.CreationTimestamp}
		m.nodes, m.nodeNamed[n.Name] = append(m.nodes, n), n
	}
	for _, p := range c.Pools() {
		if !p.Spec.Paused {
			m.addPool(&pool{name: p.Name, atOnce: triage.MaxUnavailable(p)}, c.Members(p))
		}
	}
	for _, members := range lists.GroupBy(c.Nodes(), hypershift.NodePoolOf) {
		if name := hypershift.NodePoolOf(members[0]); name != "" && members[0].Pool == "" {
			m.addPool(&pool{name: name, atOnce: 1, hosted: true}, members)
		}
	}
}

func (m *model) addPool(p *pool, members []*triage.Node) {
	// Of the masters, the one that runs the machine-config operator goes last.
	p.inTurn = p.atOnce == 1 && !p.hosted && p.name != "master" && !slices.ContainsFunc(members, (*triage.Node).Updating)
	for _, member := range members {
		if n := m.nodeNamed[member.Name]; n.out {
			p.atOnce = max(1, p.atOnce-1)
		} else {
			n.pool, p.nodes = p, append(p.nodes, n)
		}
	}
	slices.SortStableFunc(p.nodes, compareTurns)
	m.pools = append(m.pools, p)
}

// compareTurns is the machine-config controller's order: by zone, those with none last, and then the oldest first.
func compareTurns(a, b *node) int {
	zoneA, zonedA := a.Labels[corev1.LabelTopologyZone]
	zoneB, zonedB := b.Labels[corev1.LabelTopologyZone]
	switch {
	case zonedA && !zonedB:
		return -1
	case zonedB && !zonedA:
		return 1
	}
	return cmp.Or(cmp.Compare(zoneA, zoneB), a.CreationTimestamp.Compare(b.CreationTimestamp.Time))
}

// waitsFor reports whether n keeps its pods for as long as the drain of another node has not ended.
func (n *node) waitsFor(other *node) bool {
	return n.pool == nil || n.pool == other.pool && n.pool.inTurn && compareTurns(other, n) < 0
}

func (m *model) drainOrder() (order []*node) {
	for _, p := range m.pools {
		order = append(order, p.nodes...)
	}
	return order
}

// conditionTaints starts the keys of the taints that come and go with a node's conditions.
const conditionTaints = "node.kubernetes.io/"

// describe adds what a node's summary lacks.
func (m *model) describe(whole *corev1.Node) {
	n := m.nodeNamed[whole.Name]
	if n == nil {
		return
	}
	for _, taint := range whole.Spec.Taints {
		switch {
		case taint.Effect == corev1.TaintEffectPreferNoSchedule:
		case !strings.HasPrefix(taint.Key, conditionTaints):
			n.Spec.Taints = append(n.Spec.Taints, taint)
		case strings.HasSuffix(taint.Key, "-pressure"):
			n.out = true
		}
	}
	n.allocatable = m.resources.offeredBy(whole.Status.Allocatable)
}
