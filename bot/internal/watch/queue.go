package watch

import (
	"context"
	"fmt"

	"golang.org/x/sync/semaphore"

	"github.com/upgradebot/upgradebot/bot/internal/fleet"
	"github.com/upgradebot/upgradebot/triage"
)

const (
	probesAtOnce = 64
	// A checklist holds every pod of its cluster, so memory is shared out by nodes: eight small clusters
	// at once, or one large and one small.
	nodesAtOnce = 600
	leastNodes  = 75
)

// A Queue looks at many clusters, a few at a time. A cluster gets a turn only once it has answered, so one that hangs takes none.
type Queue struct {
	watcher       *Watcher
	probes, nodes *semaphore.Weighted
}

// NewQueue returns a queue that uses the watcher's connections.
func NewQueue(w *Watcher) *Queue {
	return &Queue{w, semaphore.NewWeighted(probesAtOnce), semaphore.NewWeighted(nodesAtOnce)}
}

// Look waits for a cluster's turn, and diagnoses it deeply. Nothing is recorded. It fails only if ctx ends.
func (q *Queue) Look(ctx context.Context, cluster fleet.Cluster, options triage.Options) (*triage.Diagnosis, error) {
	if err := q.probes.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	nodes, err := q.probe(ctx, cluster)
	q.probes.Release(1)
	if cluster.Err = err; err == nil {
		share := int64(min(max(nodes, leastNodes), nodesAtOnce-leastNodes))
		if err := q.nodes.Acquire(ctx, share); err != nil {
			return nil, err
		}
		defer q.nodes.Release(share)
	}
	q.watcher.forget(cluster.Name)
	options.Now, options.Deep = q.watcher.Now(), true
	return q.watcher.look(ctx, cluster, options), ctx.Err()
}

// probe counts a cluster's nodes. A refusal is an answer too, and is left for the diagnosis to explain.
func (q *Queue) probe(ctx context.Context, cluster fleet.Cluster) (nodes int, err error) {
	source, err := q.watcher.source(cluster)
	if err != nil {
		return 0, err
	}
	patience := q.watcher.Fleet.Config().Polling.Timeout / 2
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	found, err := source.Read(ctx, triage.Query{Resource: triage.Nodes.Resource, Summary: true})
	if err != nil && ctx.Err() != nil {
		return 0, fmt.Errorf("no answer within %s: %w", patience, err)
	}
	return len(found), nil
}
