// Package watch looks at a cluster and records what it saw: the diagnosis, what
// that does to incidents and upgrades, and the messages to send, all or nothing.
package watch

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/fleet"
	"github.com/upgradebot/upgradebot/bot/internal/incident"
	"github.com/upgradebot/upgradebot/bot/internal/poll"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
)

// Fleet is the config and its clusters, as they are now.
type Fleet interface {
	Config() *config.Config
	Cluster(name string) (fleet.Cluster, bool)
}

// Source is a cluster's API server, and the connection to it.
type Source interface {
	triage.Source
	Close()
}

// Watcher diagnoses the fleet's clusters. It is safe for concurrent use.
type Watcher struct {
	Store     *store.Store
	Fleet     Fleet
	Connect   func(*rest.Config) (Source, error)
	Playbooks []*triage.Playbook
	Offers    incident.Offers
	Now       func() time.Time
	// Review, if set, may ask the cluster more and amend a poll's diagnosis before it is recorded.
	// It is not asked about a quiet cluster that still has no finding.
	Review func(context.Context, *triage.Diagnosis)
	// Opened, if set, is given a cluster's open incidents after each poll that leaves it any.
	Opened func(ctx context.Context, cluster string, incidents []store.Incident)

	// last holds each cluster's lastPoll by name, which spares a poll three reads of the store.
	// It stays empty where other replicas write there.
	last        sync.Map
	asked       singleflight.Group
	mu          sync.Mutex
	connections map[string]connection
	deepPasses  *rate.Limiter
}

type connection struct {
	Source
	fingerprint string
}

// Poll diagnoses a cluster, deeply if that is due, and records the result.
func (w *Watcher) Poll(ctx context.Context, name string) (poll.Outcome, error) {
	last, err := w.lastSummary(ctx, name)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return poll.Outcome{}, err
	}
	recorded, err := w.observe(ctx, name, w.goesDeep(last))
	return recorded.outcome, err
}

func (w *Watcher) lastSummary(ctx context.Context, name string) (store.Cluster, error) {
	if last, known := w.last.Load(name); known {
		return last.(lastPoll).summary, nil
	}
	return store.Read(ctx, w.Store, func(tx *store.Tx) (store.Cluster, error) { return tx.Cluster(name) })
}

func (w *Watcher) memory(ctx context.Context, name string) (*triage.Memory, error) {
	if last, known := w.last.Load(name); known {
		return last.(lastPoll).memory, nil
	}
	return store.Read(ctx, w.Store, func(tx *store.Tx) (*triage.Memory, error) { return tx.Memory(name) })
}

func (w *Watcher) wasQuiet(name string) bool {
	last, known := w.last.Load(name)
	return known && last.(lastPoll).quiet
}

// A deep pass costs several polls, so when a whole fleet falls due, as at the start, it takes its turn.
const (
	deepPassEvery = time.Second
	deepPassBurst = 20
)

// goesDeep decides on a scheduled poll. A blocked cluster need not wait its turn, and a blind one would waste it.
func (w *Watcher) goesDeep(last store.Cluster) bool {
	now := w.Now()
	if now.Before(last.DeepDue) || last.Verdict == triage.Unknown {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.deepPasses == nil {
		w.deepPasses = rate.NewLimiter(rate.Every(deepPassEvery), deepPassBurst)
	}
	return last.Blockers > 0 || w.deepPasses.AllowN(now, 1)
}

// Diagnose is a deep poll for somebody who asks. Those who ask together share one.
func (w *Watcher) Diagnose(ctx context.Context, name string) (*triage.Diagnosis, error) {
	result, err, _ := w.asked.Do(name, func() (any, error) {
		w.forget(name)
		return w.observe(ctx, name, true)
	})
	return result.(recorded).diagnosis, err
}

// Check is a deep look with the checklist, which is not recorded. to is the release that Readiness is about, or "".
func (w *Watcher) Check(ctx context.Context, name, to string) (*triage.Diagnosis, error) {
	cluster, err := w.cluster(name)
	if err != nil {
		return nil, err
	}
	memory, err := w.memory(ctx, name)
	if err != nil {
		return nil, err
	}
	w.forget(name)
	return w.look(ctx, cluster, triage.Options{Now: w.Now(), Deep: true, Target: to, Checklist: playbooks.Checklist(), Memory: memory}), ctx.Err()
}

func (w *Watcher) observe(ctx context.Context, name string, deep bool) (recorded, error) {
	cluster, err := w.cluster(name)
	if err != nil {
		return recorded{}, err
	}
	memory, err := w.memory(ctx, name)
	if err != nil {
		return recorded{}, err
	}
	began := w.Now()
	d := w.look(ctx, cluster, triage.Options{Now: began, Deep: deep, Memory: memory})
	if w.Review != nil && (len(d.Findings) > 0 || !w.wasQuiet(name)) {
		w.Review(ctx, d)
	}
	// A poll that the bot's own shutdown cut short says nothing about the cluster.
	if err := ctx.Err(); err != nil {
		return recorded{}, err
	}
	result, err := w.record(ctx, cluster, d, memory, began)
	if err == nil && w.Opened != nil && len(result.open) > 0 {
		w.Opened(ctx, name, result.open)
	}
	return result, err
}

func (w *Watcher) cluster(name string) (fleet.Cluster, error) {
	cluster, ok := w.Fleet.Cluster(name)
	if !ok {
		return cluster, fmt.Errorf("no cluster named %q is watched", name)
	}
	return cluster, nil
}

func (w *Watcher) look(ctx context.Context, cluster fleet.Cluster, options triage.Options) *triage.Diagnosis {
	ctx, cancel := context.WithTimeout(ctx, w.Fleet.Config().Polling.Timeout)
	defer cancel()
	options.Cluster, options.Patience, options.HideLogs = cluster.Name, cluster.Patience, w.Fleet.Config().Slack.HideLogs
	source, err := w.source(cluster)
	if err == nil {
		options.Clock, _ = source.(triage.Clock)
		d := triage.Diagnose(ctx, source, w.Playbooks, options)
		toBotClock(d, options.Now)
		if cluster.ID == "" || d.ClusterID == "" || d.ClusterID == cluster.ID {
			return d
		}
		err = fmt.Errorf("this is cluster %s, and the config expects %s; check %s", d.ClusterID, cluster.ID, cluster.Origin)
	}
	options.Clock = nil
	return triage.Diagnose(ctx, unreadable{err}, nil, options)
}

// source keeps one connection to each cluster, until its credentials change.
func (w *Watcher) source(cluster fleet.Cluster) (triage.Source, error) {
	if cluster.Err != nil {
		return nil, cluster.Err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	old, known := w.connections[cluster.Name]
	if known && old.fingerprint == cluster.Fingerprint {
		return old.Source, nil
	}
	source, err := w.Connect(cluster.Read)
	if err != nil {
		return nil, err
	}
	if known {
		old.Close()
	}
	if w.connections == nil {
		w.connections = map[string]connection{}
	}
	w.connections[cluster.Name] = connection{source, cluster.Fingerprint}
	return source, nil
}

// forget has a cluster read afresh, for a person who asks and for the check before a fix.
func (w *Watcher) forget(name string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if cache, ok := w.connections[name].Source.(interface{ Forget() }); ok {
		cache.Forget()
	}
}

// Disconnect closes the connections to the clusters that keep does not want.
func (w *Watcher) Disconnect(keep func(name string) bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for name, c := range w.connections {
		if !keep(name) {
			c.Close()
			delete(w.connections, name)
		}
	}
}
