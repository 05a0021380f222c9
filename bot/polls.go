package bot

import (
	"context"
	"sync"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/poll"
	"github.com/upgradebot/upgradebot/bot/internal/replica"
)

// polls keeps this replica polling its share of the fleet.
type polls struct {
	*bot
	replica   string
	scheduler *poll.Scheduler
	groups    chan replica.Group
	fixed     chan string
}

func newPolls(b *bot, id string) *polls {
	p := &polls{bot: b, replica: id, groups: make(chan replica.Group, 1), fixed: make(chan string, 64)}
	p.scheduler = poll.NewScheduler(p.poll)
	return p
}

// regroup leaves the latest group for run to find. It has one caller, and never blocks it.
func (p *polls) regroup(group replica.Group) {
	select {
	case <-p.groups:
	default:
	}
	p.groups <- group
}

// soon asks for a deep look at a cluster that a fix has changed. If too many wait, its next poll will do.
func (p *polls) soon(cluster string) {
	select {
	case p.fixed <- cluster:
	default:
	}
}

func (p *polls) run(ctx context.Context) {
	defer p.scheduler.Wait()
	var extra sync.WaitGroup
	defer extra.Wait()
	var group replica.Group
	for changed := p.fleet.Changed(); ; {
		select {
		case <-ctx.Done():
			return
		case group = <-p.groups:
			p.Log.Info("sharing the fleet", "replicas", len(group))
			if len(group) > 1 && !p.store.Shared() {
				p.Log.Warn("another process is using this SQLite file; unless this is a restart, stop one of them, or move to PostgreSQL",
					"store", p.store.String(), "replicas", group)
			}
			p.takeShare(ctx, group)
		case <-changed:
			changed = p.fleet.Changed()
			p.takeShare(ctx, group)
		case cluster := <-p.fixed:
			extra.Go(func() {
				_, _ = p.watcher.Diagnose(ctx, cluster) // the next poll meets any error, and reports it
				p.scheduler.Wake(cluster)               // its rate may have changed
			})
		}
	}
}

func (p *polls) takeShare(ctx context.Context, group replica.Group) {
	var share []string
	for _, cluster := range p.fleet.Clusters() {
		if group.Owner(cluster.Name) == p.replica {
			share = append(share, cluster.Name)
		}
	}
	cfg := p.fleet.Config()
	p.scheduler.Set(ctx, share, poll.Rates{Idle: cfg.Poll.Schedule, Busy: cfg.Polling.Upgrading})
	p.watcher.Disconnect(func(name string) bool {
		_, watched := p.fleet.Cluster(name)
		return watched && group.Owner(name) == p.replica
	})
}

func (p *polls) poll(ctx context.Context, cluster string) poll.Outcome {
	start := time.Now()
	outcome, err := p.watcher.Poll(ctx, cluster)
	if ctx.Err() != nil {
		return outcome
	}
	took := time.Since(start)
	p.monitor.Polled(took, outcome.Failed, err)
	p.Log.Debug("polled", "cluster", cluster, "took", took, "blind", outcome.Failed)
	if err != nil {
		p.Log.Error("cannot record a poll", "cluster", cluster, "error", err)
		outcome.Within = p.fleet.Config().Polling.Upgrading
	}
	return outcome
}
