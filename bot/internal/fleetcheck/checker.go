// Package fleetcheck runs the checklist on many clusters, for commands and digests.
package fleetcheck

import (
	"context"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/fleet"
	"github.com/upgradebot/upgradebot/internal/rollup"
	"github.com/upgradebot/upgradebot/triage"
)

const (
	// sharedFor is how old a result may be for somebody who asks while other checks are running.
	sharedFor = time.Minute
	// keptFor is how long an answer's buttons show the same results.
	keptFor = 30 * time.Minute
)

// Checker keeps the last result of each cluster, so that those who ask together share the work. It is safe for concurrent use.
type Checker struct {
	Fleet interface {
		Config() *config.Config
		Clusters() []fleet.Cluster
	}
	// CheckOne checks a cluster when its turn comes.
	CheckOne func(ctx context.Context, cluster fleet.Cluster, target string) (rollup.Cluster, error)

	mu        sync.Mutex
	last      map[string]*result
	running   int
	busySince time.Time
}

type result struct {
	target, fingerprint string
	done                chan struct{}
	finished            time.Time // zero until then; guarded by the Checker's mutex
	cluster             rollup.Cluster
	err                 error
}

// A Request is for the clusters that a selector picks and a channel may see.
type Request struct {
	Selector config.Selector
	Channel  string
	// Target is the release, or "" for the next update.
	Target string
	// Again is set where an answer is shown once more, and so need not be fresh.
	Again bool
	// Progress, if set, is told how many clusters are done: at the start, and after each one.
	Progress func(done, total int)
}

// Check returns once every cluster has answered or run out of time.
func (c *Checker) Check(ctx context.Context, r Request) (rollup.Fleet, error) {
	cfg := c.Fleet.Config()
	var clusters []fleet.Cluster
	for _, cluster := range c.Fleet.Clusters() {
		if cluster.MayMatch(r.Selector) && cfg.Visible(r.Channel, cluster.Name, cluster.Labels) {
			clusters = append(clusters, cluster)
		}
	}
	notBefore := c.begin(r.Again)
	defer c.end()

	checked := rollup.Fleet{Selector: r.Selector.String(), Target: r.Target, Clusters: make([]rollup.Cluster, len(clusters))}
	done := 0
	progress := func(more int) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if done += more; r.Progress != nil {
			r.Progress(done, len(clusters))
		}
	}
	progress(0)
	var checks errgroup.Group
	for i, cluster := range clusters {
		checks.Go(func() (err error) {
			defer progress(1)
			checked.Clusters[i], err = c.share(ctx, cluster, r.Target, notBefore)
			return err
		})
	}
	return checked, checks.Wait()
}

// begin returns the time from which a finished result will do.
func (c *Checker) begin(again bool) time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if c.running++; c.running == 1 {
		c.busySince = now
	}
	maps.DeleteFunc(c.last, func(_ string, r *result) bool { return !r.finished.IsZero() && now.Sub(r.finished) > keptFor })
	if again {
		return time.Time{}
	}
	return triage.Latest(c.busySince, now.Add(-sharedFor))
}

func (c *Checker) end() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.running--
}

// share joins a check of the same cluster and release that is under way or fresh enough, or else makes one.
func (c *Checker) share(ctx context.Context, cluster fleet.Cluster, target string, notBefore time.Time) (rollup.Cluster, error) {
	c.mu.Lock()
	r := c.last[cluster.Name]
	if r != nil && r.target == target && r.fingerprint == cluster.Fingerprint && (r.finished.IsZero() || r.err == nil && r.finished.After(notBefore)) {
		c.mu.Unlock()
		select {
		case <-r.done:
			return r.cluster, r.err
		case <-ctx.Done():
			return rollup.Cluster{}, ctx.Err()
		}
	}
	r = &result{target: target, fingerprint: cluster.Fingerprint, done: make(chan struct{})}
	if c.last == nil {
		c.last = map[string]*result{}
	}
	c.last[cluster.Name] = r
	c.mu.Unlock()

	defer close(r.done)
	r.cluster, r.err = c.CheckOne(ctx, cluster, target)
	c.mu.Lock()
	defer c.mu.Unlock()
	r.finished = time.Now()
	return r.cluster, r.err
}
