package bot

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/fleet"
	"github.com/upgradebot/upgradebot/bot/internal/watch"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/live"
)

// A Survey is one deep look at some of a config's clusters. It needs neither Slack nor the store.
type Survey struct {
	Config   *config.Config
	Selector config.Selector
	// Options gives the Target and the Checklist. With no Now, each cluster is judged as of its turn.
	Options triage.Options
	// Patience, if set, amends each cluster's.
	Patience func(triage.Patience) triage.Patience
}

// Surveyed is one cluster of a [Survey].
type Surveyed struct {
	Diagnosis *triage.Diagnosis
	// ClusterFlags make an oc command reach the cluster.
	ClusterFlags []string
	// Teams holds the team of each namespace in which the checklist found a problem.
	Teams map[string]string
	// Total is how many clusters the survey has.
	Total int
}

// Run hands over each cluster as it is done, one at a time. It fails if the selector picks none.
func (s Survey) Run(ctx context.Context, each func(Surveyed)) error {
	books, err := allPlaybooks(s.Config)
	if err != nil {
		return err
	}
	all := fleet.TakeSurvey(ctx, s.Config).Clusters
	clusters := slices.DeleteFunc(slices.Clone(all), func(c fleet.Cluster) bool { return !c.MayMatch(s.Selector) })
	if len(clusters) == 0 {
		return fmt.Errorf("the config has %s, and none matches %q", triage.Count(len(all), "cluster"), cmp.Or(s.Selector.String(), "*"))
	}
	watcher := &watch.Watcher{
		Fleet: fixedFleet{s.Config, clusters}, Playbooks: books,
		Now:     func() time.Time { return cmp.Or(s.Options.Now, time.Now().Truncate(time.Second)) },
		Connect: s.connect,
	}
	queue := watch.NewQueue(watcher)
	var looks errgroup.Group
	var mu sync.Mutex
	for _, cluster := range clusters {
		if s.Patience != nil {
			cluster.Patience = s.Patience(cluster.Patience)
		}
		looks.Go(func() error {
			defer watcher.Disconnect(func(name string) bool { return name != cluster.Name })
			d, err := queue.Look(ctx, cluster, s.Options)
			if err != nil {
				return err
			}
			surveyed := Surveyed{Diagnosis: d, ClusterFlags: cluster.Flags(), Teams: watcher.Teams(ctx, d), Total: len(clusters)}
			mu.Lock()
			defer mu.Unlock()
			each(surveyed)
			return nil
		})
	}
	return looks.Wait()
}

func (s Survey) connect(config *rest.Config) (watch.Source, error) {
	source, err := live.New(config)
	if !s.Options.Now.IsZero() {
		return withoutSkew{live.NewCache(source)}, err
	}
	return live.NewCache(source), err
}

// withoutSkew keeps a cluster's own clock from moving a time that was given.
type withoutSkew struct{ *live.Cache }

func (withoutSkew) Skew() time.Duration { return 0 }

// fixedFleet is a fleet that is never reloaded.
type fixedFleet struct {
	config   *config.Config
	clusters []fleet.Cluster
}

func (f fixedFleet) Config() *config.Config { return f.config }

func (f fixedFleet) Cluster(name string) (fleet.Cluster, bool) {
	if i := slices.IndexFunc(f.clusters, func(c fleet.Cluster) bool { return c.Name == name }); i >= 0 {
		return f.clusters[i], true
	}
	return fleet.Cluster{}, false
}
