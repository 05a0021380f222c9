package outbox

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
)

// rank is how urgent a message is. Higher goes first.
type rank int

const (
	routine     rank = iota
	blockerNews      // in a thread that people have been told of
	newBlocker
	click
)

func rankOf(d store.Due) rank {
	switch {
	case d.Priority == store.PriorityClick:
		return click
	case d.Priority == store.PriorityRoutine:
		return routine
	case d.Parent == "" && !d.Posted:
		return newBlocker
	}
	return blockerNews
}

// inTurn keeps every edit, and the first unposted message of each thread, which takes on the priority of those behind it.
func inTurn(due []store.Due) []store.Due {
	var ready []store.Due
	heads := map[string]int{}
	for _, d := range due {
		thread := cmp.Or(d.Parent, d.Key)
		if d.Posted {
			ready = append(ready, d)
		} else if head, behind := heads[thread]; behind {
			ready[head].Priority = max(ready[head].Priority, d.Priority)
		} else {
			heads[thread] = len(ready)
			ready = append(ready, d)
		}
	}
	return ready
}

// turns shares one lane between clusters.
type turns struct {
	served map[string]time.Time // by cluster
	last   string
}

func (t *turns) take(cluster string, now time.Time) { t.served[cluster], t.last = now, cluster }

// first picks from messages that may all go now. Each cluster puts forward its most urgent.
// Between equals, the cluster that has waited longest goes, and the one that went last yields to any other's blocker.
func (t *turns) first(ready []store.Due) store.Due {
	offered := map[string]store.Due{}
	for _, d := range ready {
		if best, ok := offered[d.Cluster]; !ok || cmp.Or(cmp.Compare(rankOf(d), rankOf(best)), best.QueuedAt.Compare(d.QueuedAt)) > 0 {
			offered[d.Cluster] = d
		}
	}
	claim := func(d store.Due) rank {
		if d.Cluster == t.last {
			return min(rankOf(d), blockerNews)
		}
		return rankOf(d)
	}
	return slices.MaxFunc(slices.Collect(maps.Values(offered)), func(a, b store.Due) int {
		return cmp.Or(cmp.Compare(claim(a), claim(b)), t.served[b.Cluster].Compare(t.served[a.Cluster]), b.QueuedAt.Compare(a.QueuedAt))
	})
}
