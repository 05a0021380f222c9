package watch

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/bot/internal/fleet"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

type hung struct{ Source }

func (hung) Read(ctx context.Context, _ triage.Query) ([]json.RawMessage, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestAQueueIsBoundedByNodesAndHungClustersTakeNoTurn(t *testing.T) {
	for nodes, atOnce := range map[int]int{6: 8, 300: 2} {
		cluster := scenario.Healthy(noon)
		for i := 6; i < nodes; i++ {
			cluster.AddNode(fmt.Sprint("worker-", i), "worker")
		}
		r := newRig(t, nil, "")
		r.source.Store(new(triage.Source(cluster.Source())))
		r.Connect = func(config *rest.Config) (Source, error) {
			if config != nil {
				return hung{r}, nil
			}
			return r, nil
		}
		r.Playbooks = []*triage.Playbook{{ID: "slow", Run: func(*triage.Cluster) []triage.Finding { time.Sleep(time.Second); return nil }}}
		synctest.Test(t, func(t *testing.T) {
			queue, start := NewQueue(r.Watcher), time.Now()
			var mu sync.Mutex
			var looks sync.WaitGroup
			doneAt := map[time.Duration]int{}
			look := func(cluster fleet.Cluster, want triage.Verdict) {
				d, err := queue.Look(t.Context(), cluster, triage.Options{})
				if err != nil || d.Verdict != want || want == triage.Unknown && !strings.Contains(d.BlindSpots[0].Why, "no answer within 15s") {
					t.Errorf("%s: got %+v, %v", cluster.Name, d, err)
				}
				mu.Lock()
				defer mu.Unlock()
				doneAt[time.Since(start)]++
			}
			for i := range 20 {
				looks.Go(func() { look(fleet.Cluster{Name: fmt.Sprint("hung-", i), Read: &rest.Config{}}, triage.Unknown) })
			}
			synctest.Wait()
			for i := range 2 * atOnce {
				looks.Go(func() { look(fleet.Cluster{Name: fmt.Sprint("well-", i)}, triage.Healthy) })
			}
			looks.Wait()
			if doneAt[time.Second] != atOnce || doneAt[2*time.Second] != atOnce || doneAt[15*time.Second] != 20 {
				t.Errorf("clusters of %d nodes were done at %v, want %d each second", nodes, doneAt, atOnce)
			}
		})
	}
}
