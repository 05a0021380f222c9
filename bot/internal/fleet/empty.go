package fleet

import (
	"context"

	"github.com/upgradebot/upgradebot/bot/config"
)

// Survey is what a config finds.
type Survey struct {
	Config   *config.Config
	Clusters []Cluster
	// Empty holds the indexes of the entries of clusters that could be listed, and gave no cluster.
	Empty []int
}

// TakeSurvey finds a config's clusters once, sorted by name. An entry that cannot be used is a Cluster with an Err.
func TakeSurvey(ctx context.Context, cfg *config.Config) Survey {
	f := new(finder)
	clusters, _ := f.find(ctx, cfg) // with no earlier pass, each failure is also a Cluster
	return f.survey(cfg, clusters)
}

// Survey returns what the last reload found.
func (f *Fleet) Survey() Survey {
	f.reloading.Lock()
	defer f.reloading.Unlock()
	return f.finder.survey(f.Config(), f.Clusters())
}

func (f *finder) survey(cfg *config.Config, clusters []Cluster) Survey {
	s := Survey{Config: cfg, Clusters: clusters}
	for i, source := range cfg.Clusters {
		if l, listed := f.last[identity(source)]; listed && len(l.found) == 0 {
			s.Empty = append(s.Empty, i)
		}
	}
	return s
}
