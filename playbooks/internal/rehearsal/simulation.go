package rehearsal

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
)

// The update is played several times, with other choices by the scheduler. A budget that holds enough of them is reported.
const (
	plays       = 6
	enoughPlays = 2
)

func (m *model) simulate() (likely []hold) {
	if !slices.ContainsFunc(m.budgets, func(b *budget) bool { return !b.waived && len(b.pods) > 0 }) {
		return nil
	}
	var holds []hold
	for seed := range uint64(plays) {
		s := &simulation{model: m, random: rand.New(rand.NewPCG(seed, 0))}
		found := s.play()
		for _, h := range found {
			h.budget.waived = false
		}
		holds = append(holds, found...)
	}
	for _, same := range lists.GroupBy(holds, func(h hold) *budget { return h.budget }) {
		if len(same) >= enoughPlays {
			likely = append(likely, same[0])
		}
	}
	return likely
}

// A simulation is one play of the update.
type simulation struct {
	*model
	random *rand.Rand
	// clock advances each time that a pod comes or goes.
	clock   int
	pending []*pod
	drains  []*drain
}

// A drain evicts the pods that the node had when it was cordoned. With none left, the node reboots.
type drain struct {
	node *node
	left []*pod
}

func (s *simulation) play() (holds []hold) {
	s.reset()
	next := map[*pool]int{}
	begin := func(p *pool) {
		if next[p] < len(p.nodes) {
			s.cordon(p.nodes[next[p]])
			next[p]++
		}
	}
	for _, p := range s.pools {
		for range min(p.atOnce, len(p.nodes)) {
			begin(p)
		}
	}
	for len(s.drains) > 0 {
		for s.evict() {
			s.schedule(nil)
		}
		rebooting := lists.Filter(s.drains, func(d *drain) bool { return len(d.left) == 0 })
		if len(rebooting) == 0 {
			h := s.explain(s.drains[0])
			h.budget.waived = true
			holds = append(holds, h)
			continue
		}
		back := rebooting[s.random.IntN(len(rebooting))]
		s.drains = slices.DeleteFunc(s.drains, func(d *drain) bool { return d == back })
		back.node.cordoned, back.node.updated = false, true
		s.schedule(back.node)
		begin(back.node.pool)
	}
	return holds
}

func (s *simulation) reset() {
	for _, n := range s.nodes {
		n.pods, n.free, n.cordoned, n.updated = nil, slices.Clone(n.allocatable), n.out, n.pool == nil
	}
	for _, b := range s.budgets {
		b.healthy = b.unseenHealthy
	}
	for _, t := range s.terms {
		clear(t.selected)
		clear(t.avoiding)
		t.changedAt = 0
	}
	siblings := map[[2]string]map[*node]int{}
	for _, p := range s.pods {
		key := [2]string{p.namespace, p.controller}
		if siblings[key] == nil {
			siblings[key] = map[*node]int{}
		}
		p.on, p.unwell, p.siblings, p.triedAt = nil, p.health >= restarting, siblings[key], 0
		if p.home != nil {
			s.bind(p, p.home)
		} else {
			s.pending = append(s.pending, p)
		}
	}
	// What keeps a pod waiting while the model has room for it is not modelled, and will keep it waiting.
	for _, p := range s.pending {
		p.unwell = p.health == unscheduled && s.choose(p, p.reach.nodes) != nil
	}
	s.pending = slices.DeleteFunc(s.pending, func(p *pod) bool { return p.unwell })
	s.schedule(nil)
}

func (s *simulation) cordon(n *node) {
	n.cordoned = true
	d := &drain{node: n, left: lists.Filter(n.pods, func(p *pod) bool { return p.fate != stays })}
	s.random.Shuffle(len(d.left), func(i, j int) { d.left[i], d.left[j] = d.left[j], d.left[i] })
	s.drains = append(s.drains, d)
}

// evict evicts every pod that its budget lets go, and reports whether there was one.
func (s *simulation) evict() (progress bool) {
	for _, d := range s.drains {
		d.left = slices.DeleteFunc(d.left, func(p *pod) bool {
			if p.refusedBy() != nil {
				return false
			}
			s.unbind(p)
			if p.fate != lost {
				p.triedAt, s.pending = 0, append(s.pending, p)
			}
			progress = true
			return true
		})
	}
	return progress
}

func (p *pod) refusedBy() *budget {
	if p.unwell && !p.running {
		return nil
	}
	for _, b := range p.budgets {
		if !b.waived && !b.allows(p.unwell, b.healthy) {
			return b
		}
	}
	return nil
}

func (s *simulation) bind(p *pod, n *node) {
	p.on, n.pods = n, append(n.pods, p)
	s.account(p, n, 1)
}

func (s *simulation) unbind(p *pod) {
	n := p.on
	p.on, n.pods = nil, slices.DeleteFunc(n.pods, func(other *pod) bool { return other == p })
	s.account(p, n, -1)
}

func (s *simulation) account(p *pod, n *node, change int) {
	s.clock++
	n.free.add(p.requests, int64(-change))
	p.siblings[n] += change
	p.count(n, change, s.clock)
	if !p.unwell {
		for _, b := range p.budgets {
			b.healthy += change
		}
	}
}

// schedule places the pending pods that fit. One that did not fit before tries only the node that has just been
// uncordoned, if any, unless the pods that it has to keep away from have moved.
func (s *simulation) schedule(uncordoned *node) {
	slices.SortStableFunc(s.pending, func(a, b *pod) int { return cmp.Compare(b.priority, a.priority) })
	for waiting := -1; waiting != len(s.pending); uncordoned = nil {
		waiting = len(s.pending)
		s.pending = slices.DeleteFunc(s.pending, func(p *pod) bool {
			var chosen *node
			if p.triedAt == 0 || p.changedSince(p.triedAt) || p.reach.toleratesCordon {
				chosen = s.choose(p, p.reach.nodes)
			} else if uncordoned != nil {
				chosen = s.choose(p, []*node{uncordoned})
			}
			if p.triedAt = s.clock; chosen != nil {
				s.bind(p, chosen)
			}
			return chosen != nil
		})
	}
}

// choose returns the best of the first few nodes that fit, from a random start, as the scheduler does in a large cluster.
func (s *simulation) choose(p *pod, candidates []*node) (best *node) {
	const enoughNodes = 16
	limits, start := s.spreadLimits(p), s.random.IntN(len(candidates)+1)
	bestScore, fitting := 0.0, 0
	for i := 0; i < len(candidates) && fitting < enoughNodes; i++ {
		if n := candidates[(start+i)%len(candidates)]; p.obstacleOn(n, limits) == none {
			fitting++
			if score := s.score(p, n); best == nil || score > bestScore {
				best, bestScore = n, score
			}
		}
	}
	return best
}

func (p *pod) obstacleOn(n *node, spreadLimits []int) obstacle {
	if barred := p.reach.barred[n.number]; barred != none {
		return barred
	}
	switch lacking := n.free.lacks(p.requests); {
	case n.cordoned && (n.out || !p.ignoresCordon(n)):
		return byCordon
	case p.repelled(n):
		return byAntiAffinity
	case p.skews(n, spreadLimits):
		return bySpread
	case lacking >= 0:
		return byResource + obstacle(lacking)
	}
	return none
}

// score follows the scheduler's default weights roughly: it prefers a node that has lost the update's PreferNoSchedule
// taint, then one without the pod's siblings, then an empty one. Chance stands in for the rest.
func (s *simulation) score(p *pod, n *node) float64 {
	score := 25*s.random.Float64() - 60*float64(p.siblings[n])
	for _, r := range [...]int{memory, cpu} {
		score += 50 * float64(n.free[r]) / float64(max(1, n.allocatable[r]))
	}
	if n.updated {
		score += 300
	}
	return score
}

// explain says what holds a drain when nothing moves any more.
func (s *simulation) explain(d *drain) hold {
	b := d.left[0].refusedBy()
	h := hold{budget: b, node: d.node}
	if h.pods = lists.Filter(b.pods, func(p *pod) bool { return p.unwell }); len(h.pods) > 0 && !b.allows(false, len(b.pods)+b.unseenHealthy-len(h.pods)) {
		h.cause = unwell
	} else if h.pods = lists.Filter(b.pods, func(p *pod) bool { return p.on == nil && p.fate == lost }); len(h.pods) > 0 {
		h.cause = notReplaced
	} else if h.pods = lists.Filter(b.pods, func(p *pod) bool { return p.on == nil && !p.unwell }); len(h.pods) > 0 {
		h.cause = nowhereToGo
		limits := s.spreadLimits(h.pods[0])
		for _, n := range s.nodes {
			if n != d.node {
				h.obstacle = max(h.obstacle, h.pods[0].obstacleOn(n, limits))
			}
		}
	} else if h.pods = b.pods; b.unseen > b.unseenHealthy {
		h.cause = missing
	} else {
		h.cause = tooStrict
	}
	return h
}
