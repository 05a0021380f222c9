// Package poll decides when each cluster is read. Every cluster has its own
// goroutine and shares no queue, so a slow one never delays another.
package poll

import (
	"context"
	"reflect"
	"sync"
	"time"

	"github.com/upgradebot/upgradebot/internal/stack"
)

// Scheduler polls a changing set of clusters.
type Scheduler struct {
	poll func(ctx context.Context, cluster string) Outcome

	mu      sync.Mutex
	rates   Rates
	loops   map[string]*loop
	running sync.WaitGroup
}

type loop struct {
	stop context.CancelFunc
	wake chan struct{}
}

// NewScheduler returns a scheduler with no clusters. poll must return when its context ends.
func NewScheduler(poll func(ctx context.Context, cluster string) Outcome) *Scheduler {
	return &Scheduler{poll: poll, loops: map[string]*loop{}}
}

// Set starts polling the clusters that are new, until ctx ends, and stops polling those that are gone.
// Under new rates, every cluster starts afresh.
func (s *Scheduler) Set(ctx context.Context, clusters []string, rates Rates) {
	s.mu.Lock()
	defer s.mu.Unlock()
	gone := s.loops
	sameRates := reflect.DeepEqual(rates, s.rates)
	s.rates, s.loops = rates, make(map[string]*loop, len(clusters))
	var added []string
	for _, name := range clusters {
		if l, running := gone[name]; running && sameRates {
			s.loops[name] = l
			delete(gone, name)
		} else {
			added = append(added, name)
		}
	}
	for _, l := range gone {
		l.stop()
	}
	for _, name := range added {
		ctx, stop := context.WithCancel(ctx)
		l := &loop{stop: stop, wake: make(chan struct{}, 1)}
		s.loops[name] = l
		s.running.Go(func() { s.run(ctx, name, l, rates.stagger(time.Now(), len(added))) })
	}
}

// Wake has a cluster polled now, if it is one of this scheduler's.
func (s *Scheduler) Wake(cluster string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if l, ok := s.loops[cluster]; ok {
		select {
		case l.wake <- struct{}{}:
		default:
		}
	}
}

// Wait returns when the contexts given to Set have ended, and every poll with them.
func (s *Scheduler) Wait() { s.running.Wait() }

func (s *Scheduler) run(ctx context.Context, cluster string, l *loop, wait time.Duration) {
	for failures := 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-l.wake:
		case <-time.After(wait):
		}
		stack.Reserve() // it shrinks during the wait
		start := time.Now()
		outcome := s.poll(ctx, cluster)
		if failures++; !outcome.Failed {
			failures = 0
		}
		s.mu.Lock()
		wait = time.Until(s.rates.next(start, time.Now(), outcome, failures, len(s.loops)))
		s.mu.Unlock()
	}
}
