package rehearsal

import (
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
)

// A hold is one budget that keeps one node from draining.
type hold struct {
	cause  cause
	budget *budget
	node   *node
	// pods are those that the cause is about. There is at least one.
	pods     []*pod
	obstacle obstacle
	// proved is set if no choice of the scheduler gets round it.
	proved bool
}

// prove returns the holds that no choice of the scheduler gets round, and waives their budgets. Wherever it cannot
// know, it assumes what helps the drain.
func (m *model) prove() (holds []hold) {
	var shared []*pod
	for _, n := range m.drainOrder() {
		shared = append(shared, lists.Filter(n.residents, func(p *pod) bool { return len(p.budgets) > 1 && p.drained() && p.running })...)
	}
	for _, group := range lists.GroupBy(shared, func(p *pod) string { return p.workload.String() }) {
		widest := slices.MaxFunc(group[0].budgets, func(a, b *budget) int { return len(a.pods) - len(b.pods) })
		holds = append(holds, hold{cause: twoBudgets, budget: widest, node: group[0].home, pods: group, proved: true})
	}
	for _, p := range shared {
		for _, b := range p.budgets {
			b.waived = true
		}
	}
	for _, b := range m.budgets {
		if b.waived {
			continue
		}
		if h := m.proveFor(b); h.node != nil {
			h.budget, h.proved, b.waived = b, true, true
			holds = append(holds, h)
		}
	}
	return holds
}

func (m *model) proveFor(b *budget) hold {
	guarded := lists.Filter(b.pods, func(p *pod) bool {
		return p.drained() && p.running && (p.health == ready || !b.alwaysAllowsUnwell())
	})
	if len(guarded) == 0 {
		return hold{}
	}
	slices.SortStableFunc(guarded, func(a, b *pod) int { return compareTurns(a.home, b.home) })
	healthy := lists.Filter(guarded, func(p *pod) bool { return p.health == ready })
	stuckUnwell := lists.Filter(b.pods, func(p *pod) bool { return p.health == broken && p.running })
	bare := lists.Filter(b.pods, func(p *pod) bool { return p.fate == lost && p.drained() })
	total := len(b.pods) + b.unseen
	switch {
	case b.uncounted():
		return hold{cause: uncounted, node: guarded[0].home, pods: guarded}
	case len(healthy) > 0 && total <= b.desired:
		return hold{cause: tooStrict, node: healthy[0].home, pods: healthy}
	case len(stuckUnwell) > 0 && !b.allows(true, total-len(stuckUnwell)):
		// Not even the unwell pods can be evicted, so they never get a fresh start.
		return hold{cause: unwell, node: guarded[0].home, pods: stuckUnwell}
	case total-len(bare) < b.desired && len(bare) > 0 && !slices.ContainsFunc(bare, func(p *pod) bool { return p.health != ready }):
		slices.SortStableFunc(bare, func(a, b *pod) int { return compareTurns(a.home, b.home) })
		spare := total - b.desired
		n := bare[spare].home
		if !slices.ContainsFunc(bare[:spare], func(p *pod) bool { return p.home != n && !n.waitsFor(p.home) }) {
			return hold{cause: notReplaced, node: n, pods: bare}
		}
	}
	for _, here := range lists.GroupBy(healthy, func(p *pod) *node { return p.home }) {
		if h := m.proveOn(b, here[0].home, len(here)); h.node != nil {
			return h
		}
	}
	return hold{}
}

// proveOn rests on one fact: the last healthy pod leaves a node only while the desired number are healthy elsewhere.
func (m *model) proveOn(b *budget, n *node, healthyHere int) hold {
	if int(b.Status.CurrentHealthy)-healthyHere >= b.desired {
		return hold{}
	}
	var hopeless, hopeful []*pod
	for _, p := range b.pods {
		if p.health == broken && p.home != n && (p.fate == stays || p.home.waitsFor(n)) {
			hopeless = append(hopeless, p)
		} else {
			hopeful = append(hopeful, p)
		}
	}
	if len(hopeless) > 0 && len(hopeful)+b.unseen <= b.desired {
		return hold{cause: unwell, node: n, pods: hopeless}
	}
	h, elsewhere := hold{cause: nowhereToGo, node: n}, b.unseen
	for _, replicas := range lists.GroupBy(hopeful, func(p *pod) string { return p.controller }) {
		most, obstacle := m.mostElsewhere(replicas, n)
		if elsewhere += most; most < len(replicas) {
			moving := lists.Filter(replicas, func(p *pod) bool { return p.home == nil || p.home == n })
			h.pods, h.obstacle = append(h.pods, moving[:len(replicas)-most]...), max(h.obstacle, obstacle)
		}
	}
	if elsewhere >= b.desired || len(h.pods) == 0 {
		return hold{}
	}
	return h
}

// mostElsewhere returns an upper bound on how many of one controller's replicas can run while a node is cordoned,
// and what keeps it from being all of them.
func (m *model) mostElsewhere(replicas []*pod, n *node) (int, obstacle) {
	moving := lists.Filter(replicas, func(p *pod) bool { return p.home == nil || p.home == n })
	if slices.ContainsFunc(moving, func(p *pod) bool { return p.fate == stays || p.fate == lost || p.ignoresCordon(n) }) {
		return len(replicas), none
	}
	var why obstacle
	movable, places := 0, map[*node]int{}
	for _, p := range moving {
		found := 0
		for _, other := range m.nodes {
			if other == n {
				continue
			}
			if barred := p.reach.barred[other.number]; barred != none {
				why = max(why, barred)
				continue
			}
			copies, scarce := other.mostRoom(p, n).holds(p.requests, len(moving))
			if copies < len(moving) {
				why = max(why, byResource+obstacle(scarce))
			}
			if copies > 0 {
				places[other] = max(places[other], copies)
			}
			if found += copies; found >= len(moving) {
				break
			}
		}
		movable += min(found, 1)
	}
	room := 0
	for _, copies := range places {
		room += copies
	}
	staying := len(replicas) - len(moving)
	most := staying + min(movable, room)
	if apart := max(staying, mostApart(replicas, n)); apart < most {
		return apart, byAntiAffinity
	}
	return most, why
}

// mostRoom returns the most that n can have free for a pod while another node drains. It counts only the pods that
// cannot leave n before that, and that the pod cannot preempt.
func (n *node) mostRoom(p *pod, draining *node) amounts {
	room, waits := slices.Clone(n.allocatable), n.waitsFor(draining)
	for _, other := range n.residents {
		if (waits || other.fate == stays) && !other.ends && !other.terminating && other.priority >= p.priority {
			room.add(other.requests, -1)
		}
	}
	return room
}

// mostApart returns how many replicas their anti-affinity to each other lets run on the nodes other than n.
func mostApart(replicas []*pod, n *node) int {
	most := len(replicas)
	for _, t := range replicas[0].avoids {
		if slices.ContainsFunc(replicas, func(p *pod) bool {
			return p.reach == nil || !slices.Contains(p.avoids, t) || !slices.Contains(p.selectedBy, t)
		}) {
			continue
		}
		domains, unbounded := map[string]bool{}, false
		note := func(other *node) {
			if other != nil && other != n {
				domain, labelled := other.Labels[t.topologyKey]
				domains[domain], unbounded = true, unbounded || !labelled
			}
		}
		for _, alike := range lists.GroupBy(replicas, func(p *pod) *reach { return p.reach }) {
			for _, other := range alike[0].reach.nodes {
				note(other)
			}
			for _, p := range alike {
				note(p.home)
			}
		}
		if !unbounded {
			most = min(most, len(domains))
		}
	}
	return most
}
