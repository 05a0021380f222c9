package harm

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/status"
	"github.com/upgradebot/upgradebot/triage"
)

// A Workload is one that has broken.
type Workload struct {
	Object        triage.Ref
	Ready, Wanted int
	Since         time.Time
	// WasWell is set if the baseline shows that it lacked no pod.
	WasWell bool
	// NewRevision is set if what fails is a revision that has never finished its own rollout.
	NewRevision bool
	// Faults are those of its pods, the one that shows most first. There are none if it has no pods, or they are unread.
	Faults []podhealth.Fault
	// Refusal says why its pods cannot be created, if it does.
	Refusal status.Condition

	// Updated names the updated nodes on which it fails, and Others counts its failing pods elsewhere.
	Updated []string
	Others  int
	// Spared holds the nodes on which it still runs well and that have not updated, if it fails only on those that have.
	Spared []*triage.Node
}

// judge says whether a suspect is broken, and not only moving or starting.
func (p *pass) judge(s suspect) (Workload, bool) {
	w := Workload{Object: s.object, Ready: s.ready(), Wanted: s.wanted(), Since: s.shortSince, WasWell: s.known && s.lacked == 0}
	var well []*corev1.Pod
	for _, pod := range s.pods {
		if n := p.Node(pod.Spec.NodeName); pod.DeletionTimestamp != nil || n != nil && away(n) {
			continue
		}
		if fault, unwell := podhealth.Unwell(p.Cluster, pod); unwell {
			w.Faults = append(w.Faults, fault)
		} else if podhealth.Ready(pod) {
			well = append(well, pod)
		}
	}
	slices.SortStableFunc(w.Faults, func(a, b podhealth.Fault) int { return unreadySince(a).Compare(unreadySince(b)) })
	if !s.reported {
		began := p.began()
		older := len(lists.Filter(w.Faults, func(f podhealth.Fault) bool { return unreadySince(f).Before(began) }))
		if w.Faults = w.Faults[older:]; older > s.lacked {
			p.addToBaseline(s.object, older)
			w.WasWell = false
		}
		s.lacked = max(0, s.lacked-older)
	}
	if len(w.Faults) > 0 {
		w.Since = finding.Earliest(w.Since, unreadySince(w.Faults[0]))
	}
	p.locate(&w, s, well)
	if refusal := s.Status.Conditions.Get("ReplicaFailure"); refusal.True() {
		w.Refusal = refusal
	}

	switch {
	case s.reported:
		return w, s.lacks() > s.lacked || len(w.Faults) > s.lacked
	case !s.known:
		return w, len(w.Spared) > 0 && len(w.Updated) >= 2 && p.lasting(w, s.lacked)
	case w.Refusal.True():
		w.Since = w.Refusal.Since()
		return w, !w.Since.Before(p.began()) && p.Overdue(w.Since, p.Patience().Operator)
	case len(s.pods) == 0:
		if available := s.Status.Conditions.Get("Available"); available.Status == "False" {
			w.Since = available.Since()
		}
		since := w.Since
		if !s.looked { // its pods may only be waiting for a node
			since = triage.Latest(since, settled(p.Cluster))
		}
		return w, w.Ready == 0 && !w.Since.Before(p.began()) && p.Overdue(since, p.Patience().Operator)
	}
	return w, !ownRollout(w.Faults, well) && p.lasting(w, s.lacked)
}

func unreadySince(f podhealth.Fault) time.Time { return podhealth.UnreadySince(f.Pod) }

// addToBaseline keeps trouble from before the update that the baseline missed, since a drain will reset its pods' clocks.
func (p *pass) addToBaseline(object triage.Ref, lacked int) {
	if before := p.next.Before; before != nil && len(before.Unwell) < mostUnwell {
		p.next.Before = new(*before)
		p.next.Before.Unwell = map[string]int{}
		maps.Copy(p.next.Before.Unwell, before.Unwell)
		p.next.Before.Unwell[keyOf(object)] = lacked
	}
}

// locate says where a workload fails. The update is what sets its pods apart only if it fails on most of a pool's
// updated nodes, and on no more of the others than before.
func (p *pass) locate(w *Workload, s suspect, well []*corev1.Pod) {
	lead := map[string]int{} // by pool: failing pods less well ones, on updated nodes
	for _, f := range w.Faults {
		if n := p.Node(f.Pod.Spec.NodeName); n != nil && updated(p.Cluster, n) {
			w.Updated = append(w.Updated, n.Name)
			lead[n.Pool]++
		} else if n == nil || !n.Updating() {
			w.Others++
		}
	}
	var spared []*triage.Node
	for _, pod := range well {
		if n := p.Node(pod.Spec.NodeName); n != nil && updated(p.Cluster, n) {
			lead[n.Pool]--
		} else if n != nil && behind(p.Cluster, n) {
			spared = append(spared, n)
		}
	}
	w.Updated = slices.Compact(slices.Sorted(slices.Values(w.Updated)))
	// Once that is known, a pod that is ready for its first moments on the next node does not undo it.
	mostly := s.spreading && len(w.Updated) > 0 || slices.ContainsFunc(slices.Collect(maps.Values(lead)), func(n int) bool { return n > 0 })
	if mostly && w.Others <= s.lacked && !ownRollout(w.Faults, well) {
		w.Spared = lists.Distinct(spared)
	}
}

// lasting reports whether more pods than it lacked before have failed for longer than a restart or a move explains.
func (p *pass) lasting(w Workload, lacked int) bool {
	const spare = 4 // each pod costs a read of its node
	return len(lists.Filter(lists.First(w.Faults, lacked+spare), func(f podhealth.Fault) bool { return p.overdue(w, f) })) > lacked
}

func (p *pass) overdue(w Workload, f podhealth.Fault) bool {
	since, patience, n := unreadySince(f), p.Patience().Operator, p.Node(f.Pod.Spec.NodeName)
	switch {
	case f.Kind == podhealth.CannotSchedule:
		return p.Overdue(triage.Latest(since, settled(p.Cluster)), patience) && len(podhealth.AwaitedNodes(p.Cluster, f)) == 0
	case n == nil:
		return p.Overdue(since, patience)
	case n.Updating():
		return false
	case f.Loops():
		since = f.Pod.CreationTimestamp.Time
	}
	back := backAt(p.Cluster, n.Name)
	// Each further minute may cost another node. A slow start, or a slow pull, is no evidence yet.
	if len(w.Spared) > 0 && f.Stops() && updated(p.Cluster, n) {
		patience = min(patience, p.Patience().Retry)
		// Where nodes go one at a time, a pod that failed before the next was back has outlasted a whole node's update.
		if triage.MaxUnavailable(p.Pool(n.Pool)) == 1 && slices.ContainsFunc(lists.First(w.Updated, 4), func(other string) bool {
			return p.Node(other).Pool == n.Pool && backAt(p.Cluster, other).After(triage.Latest(since, back))
		}) {
			return true
		}
	}
	return p.Overdue(triage.Latest(since, back), patience)
}

func backAt(c *triage.Cluster, node string) time.Time {
	return c.NodeCondition(node, corev1.NodeReady).LastTransitionTime.Time
}
