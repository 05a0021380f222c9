// Package recurring counts, from poll to poll, the faults that come and go too quickly to be overdue at any one of them.
package recurring

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/triage"
)

// most bounds a memory.
const most = 50

// Reboots holds the nodes that are updating or down, or lately were. It reads only what the engine has read of those.
var Reboots = &triage.Analysis[[]triage.Recurrence]{AnyDepth: true, Run: func(c *triage.Cluster) (all []triage.Recurrence) {
	if c.Memory() == nil {
		return nil
	}
	for _, n := range c.Nodes() {
		r := last(c, n.Ref(), 3*c.Patience().Reboot)
		if r.Said != n.CurrentConfig() { // a node that gets through one config after another is not looping
			r = triage.Recurrence{Object: r.Object}
		}
		if !n.NotReady && !n.Updating() && len(r.Times) == 0 {
			continue
		}
		if boot := bootOf(c, n); boot != "" {
			countReboots(&r, boot, c.NodeCondition(n.Name, corev1.NodeReady).Status == corev1.ConditionUnknown, c.Now())
		}
		r.Said = n.CurrentConfig()
		all = append(all, r)
	}
	return oftenest(all)
}}

// countReboots counts the end of each boot once: when the kubelet falls silent or, if no poll saw that, when the next boot shows.
func countReboots(r *triage.Recurrence, boot string, silent bool, now time.Time) {
	const ended = " ended"
	if r.Mark == boot+ended {
		return
	}
	if r.Mark != "" && r.Mark != boot && !strings.HasSuffix(r.Mark, ended) {
		r.Times = append(r.Times, now)
	}
	if r.Mark = boot; silent {
		r.Times, r.Mark = append(r.Times, now), boot+ended
	}
}

// bootOf names a node's present boot, or for one that gives no boot id its present outage. It is "" for a node at rest.
func bootOf(c *triage.Cluster, n *triage.Node) string {
	if !n.NotReady && !n.Updating() {
		return ""
	}
	node, _ := triage.Nodes.Get(c, "", n.Name)
	switch {
	case node == nil:
		return ""
	case node.Status.NodeInfo.BootID == "" && n.NotReady:
		return c.NodeCondition(n.Name, corev1.NodeReady).LastTransitionTime.UTC().Format(time.RFC3339)
	}
	return node.Status.NodeInfo.BootID
}

// Flaps holds the operators that are degraded or unavailable, or lately were. A spell that begins while a node is away is not counted.
var Flaps = &triage.Analysis[[]triage.Recurrence]{AnyDepth: true, Run: func(c *triage.Cluster) (all []triage.Recurrence) {
	if c.Memory() == nil {
		return nil
	}
	faults := lists.Filter(c.OperatorSymptoms(), func(s triage.Symptom) bool {
		return s.Trouble == triage.IsDegraded || s.Trouble == triage.IsUnavailable
	})
	if len(faults)+len(c.Memory().Recurrences) == 0 {
		return nil
	}
	away := slices.ContainsFunc(c.Nodes(), func(n *triage.Node) bool { return n.NotReady || n.Updating() })
	for _, operator := range c.Operators() {
		r := last(c, refs.Operator(operator.Name), c.Patience().Rollout)
		if i := slices.IndexFunc(faults, func(s triage.Symptom) bool { return s.Subject == r.Object }); i < 0 {
			r.Mark = ""
		} else {
			if faults[i].Overdue { // it is reported by itself, with its cause
				r.Times = nil
			} else if r.Mark == "" && !away && !c.Installing() {
				r.Times = append(r.Times, c.Now())
			}
			r.Mark, r.Said = string(faults[i].Trouble), cmp.Or(errtext.Read(faults[i].Message).Clause, faults[i].Reason)
			r.Said = triage.Clip(triage.Mask(r.Said), 160)
		}
		if r.Mark != "" || len(r.Times) > 0 {
			all = append(all, r)
		}
	}
	return oftenest(all)
}}

// Remember keeps both for the next diagnosis.
func Remember(c *triage.Cluster, next *triage.Memory) {
	next.Recurrences = oftenest(slices.Concat(Reboots.Of(c), Flaps.Of(c)))
}

// last returns what is remembered of an object, less the times that are too long ago.
func last(c *triage.Cluster, object triage.Ref, within time.Duration) triage.Recurrence {
	const mostTimes = 9
	for _, r := range c.Memory().Recurrences {
		if r.Object == object {
			r.Times = lists.Filter(r.Times, func(t time.Time) bool { return !c.Overdue(t, within) })
			if len(r.Times) > mostTimes { // the first says since when
				r.Times = slices.Delete(r.Times, 1, 2)
			}
			return r
		}
	}
	return triage.Recurrence{Object: object}
}

func oftenest(all []triage.Recurrence) []triage.Recurrence {
	slices.SortStableFunc(all, func(a, b triage.Recurrence) int { return len(b.Times) - len(a.Times) })
	return all[:min(len(all), most)]
}
