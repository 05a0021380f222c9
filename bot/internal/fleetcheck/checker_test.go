package fleetcheck

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/fleet"
	"github.com/upgradebot/upgradebot/internal/rollup"
)

type quickAndSlow struct{}

func (quickAndSlow) Config() *config.Config { return &config.Config{} }

func (quickAndSlow) Clusters() []fleet.Cluster {
	return []fleet.Cluster{{Name: "quick"}, {Name: "slow"}}
}

func TestThoseWhoAskTogetherShareTheWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var checks atomic.Int32
		c := &Checker{Fleet: quickAndSlow{}, CheckOne: func(_ context.Context, cluster fleet.Cluster, target string) (rollup.Cluster, error) {
			checks.Add(1)
			time.Sleep(map[string]time.Duration{"quick": time.Second, "slow": 10 * time.Second}[cluster.Name])
			return rollup.Cluster{Name: cluster.Name + target}, nil
		}}
		ask := func(r Request) {
			got, err := c.Check(t.Context(), r)
			if err != nil || len(got.Clusters) != 2 || got.Clusters[0].Name != "quick"+r.Target || got.Clusters[1].Name != "slow"+r.Target {
				t.Errorf("got %+v, %v", got, err)
			}
		}
		costs := func(what string, want int32) {
			t.Helper()
			if got := checks.Swap(0); got != want {
				t.Errorf("%s cost %d checks, want %d", what, got, want)
			}
		}
		var first sync.WaitGroup
		first.Go(func() { ask(Request{Target: "4.19.12"}) })
		time.Sleep(5 * time.Second)
		ask(Request{Target: "4.19.12"})
		first.Wait()
		costs("two people at once", 2)

		ask(Request{Target: "4.19.12"})
		costs("asking anew, as after a repair,", 2)
		time.Sleep(keptFor / 2)
		ask(Request{Target: "4.19.12", Again: true})
		costs("turning a page", 0)
		time.Sleep(keptFor)
		ask(Request{Target: "4.19.12", Again: true})
		costs("turning an old page", 2)
		ask(Request{Target: "4.20.0", Again: true})
		costs("another release", 2)
	})
}
