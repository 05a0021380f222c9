package bot

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/fleet"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/remedy"
)

const (
	restoreEvery = time.Minute
	// restoreGap spreads a fleet's handshakes, which all at once would double the memory.
	restoreGap = 5 * time.Millisecond
)

// restoreRules puts back the CRD rules that a run of lift-status-rule left out. It asks the clusters, and needs no
// store, lease or Slack, so every replica does it, even one that cannot start. stop waits for the first round.
//
// Each cluster is asked until it has answered once, whatever the config says now. While the config names the fix,
// all are asked each round, since another replica or a terminal may die at any time.
func (b *bot) restoreRules(ctx context.Context, nextRound <-chan time.Time) (stop func()) {
	stopping := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		var settled sync.Map
		for first := true; ; first = false {
			named := slices.Contains(b.fleet.Config().Fixes.AllowDangerous, triage.LiftFix)
			var round sync.WaitGroup
			for _, cluster := range b.fleet.Clusters() {
				if done, _ := settled.Load(cluster.Name); cluster.Err == nil && (named || done != true) {
					// A cluster gets one more look after the config stops naming the fix.
					round.Go(func() { settled.Store(cluster.Name, b.restoreRulesOf(ctx, cluster, first) && !named) })
					time.Sleep(restoreGap)
				}
			}
			round.Wait()
			select {
			case <-stopping:
				return
			case <-nextRound:
			}
		}
	})
	return func() {
		close(stopping)
		running.Wait()
	}
}

// restoreRulesOf reports whether nothing is left to do. At the start a rule goes back although its minute is not up,
// since this process may not live that long.
func (b *bot) restoreRulesOf(ctx context.Context, cluster fleet.Cluster, starting bool) (settled bool) {
	server, err := remedy.Connect(cluster.Fix)
	if err != nil {
		return false
	}
	if starting {
		defer server.Close() // the first poll may be a minute away, and makes its own connection
	}
	lifted, err := server.LiftedRules(ctx)
	settled = err == nil
	for _, rule := range lifted {
		if !rule.Overdue && !starting {
			settled = false
		} else if _, err := server.RestoreRule(ctx, rule.Operator); err != nil {
			settled = false
			b.Log.Error("cannot put back a rule that lift-status-rule took out", "cluster", cluster.Name, "crd", rule.Operator.CRD().Name, "error", err)
		} else {
			b.Log.Warn("put back a rule that lift-status-rule took out", "cluster", cluster.Name, "crd", rule.Operator.CRD().Name)
		}
	}
	return settled
}
