package bot

import (
	"context"

	"github.com/upgradebot/upgradebot/bot/internal/fleet"
	"github.com/upgradebot/upgradebot/bot/internal/fleetcheck"
	"github.com/upgradebot/upgradebot/bot/internal/watch"
	"github.com/upgradebot/upgradebot/internal/oc"
	"github.com/upgradebot/upgradebot/internal/rollup"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
)

// newChecker is what checks a fleet. Commands and digests share one, and so one bound on the load.
func (b *bot) newChecker() *fleetcheck.Checker {
	queue := watch.NewQueue(b.watcher)
	return &fleetcheck.Checker{Fleet: b.fleet, CheckOne: func(ctx context.Context, cluster fleet.Cluster, target string) (rollup.Cluster, error) {
		d, err := queue.Look(ctx, cluster, triage.Options{Target: target, Checklist: playbooks.Checklist()})
		if err != nil {
			return rollup.Cluster{}, err
		}
		checked := rollup.Of(d, rollup.Options{Flags: oc.Context(cluster.Name), Teams: b.watcher.Teams(ctx, d)})
		checked.Labels = cluster.Labels
		return checked, nil
	}}
}
