package fleet

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/upgradebot/upgradebot/bot/config"
)

// Fleet is the running config and its clusters. Its methods are safe for concurrent use.
type Fleet struct {
	path    string
	log     *slog.Logger
	current atomic.Pointer[snapshot]

	reloading sync.Mutex // guards what follows
	finder    finder
	loaded    stamp  // the config file as it was last read
	text      []byte // of the running config
}

type snapshot struct {
	config     *config.Config
	clusters   []Cluster
	incomplete bool
	err        error
	changed    chan struct{}
}

// Open loads the config and finds its clusters. Only a bad config is an error.
func Open(ctx context.Context, path string, log *slog.Logger) (*Fleet, error) {
	f := &Fleet{path: path, log: log, loaded: stampOf(path)}
	cfg, err := f.load()
	if err != nil {
		return nil, err
	}
	f.current.Store(&snapshot{config: cfg, changed: make(chan struct{})})
	f.refresh(ctx, cfg, nil)
	return f, nil
}

// Config returns the last config that loaded.
func (f *Fleet) Config() *config.Config { return f.current.Load().config }

// Clusters returns the clusters, sorted by name. The slice is shared: do not change it.
func (f *Fleet) Clusters() []Cluster { return f.current.Load().clusters }

// Cluster finds a cluster by its exact name.
func (f *Fleet) Cluster(name string) (Cluster, bool) { return lookUp(f.Clusters(), name) }

// Complete reports whether every entry could be listed. Until then, a cluster
// that is missing from Clusters may only be behind a hub that is down.
func (f *Fleet) Complete() bool { return !f.current.Load().incomplete }

// Changed returns a channel that is closed when the config or the clusters next change.
func (f *Fleet) Changed() <-chan struct{} { return f.current.Load().changed }

// Err says what the last reload could not use: a bad edit, or an entry that could not be listed.
func (f *Fleet) Err() error { return f.current.Load().err }

// Run reloads soon after the config file is saved, and every polling.reload, until ctx ends.
func (f *Fleet) Run(ctx context.Context) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	seen, reloaded := stampOf(f.path), time.Now()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		// Half of a file that is being written may be a valid config, so wait until it rests.
		if now := stampOf(f.path); now != seen {
			seen = now
		} else if f.edited(seen) || time.Since(reloaded) >= f.Config().Polling.Reload {
			_ = f.Reload(ctx) // logged there, and kept for Err
			reloaded = time.Now()
		}
	}
}

// Reload reads the config and finds the clusters again. After a bad edit the
// old config goes on running, and its kubeconfigs and hubs are still read.
func (f *Fleet) Reload(ctx context.Context) error {
	f.reloading.Lock()
	defer f.reloading.Unlock()
	f.loaded = stampOf(f.path)
	cfg, err := f.load()
	if err != nil {
		cfg, err = f.Config(), fmt.Errorf("the old config stays in force: %w", err)
	}
	f.refresh(ctx, cfg, err)
	return f.Err()
}

// load parses the config only if its text has changed, or it takes a value from another file.
func (f *Fleet) load() (*config.Config, error) {
	text, err := config.ReadText(f.path)
	if err != nil {
		return nil, fmt.Errorf("reading the config: %w", err)
	}
	if running := f.current.Load(); running != nil && bytes.Equal(text, f.text) && !readsFiles(running.config) {
		return running.config, nil
	}
	cfg, err := config.Parse(text, f.path)
	if err == nil {
		f.text = text
	}
	return cfg, err
}

func readsFiles(cfg *config.Config) bool {
	return cfg.StoreURLFile != "" || cfg.DeadManURLFile != "" ||
		slices.ContainsFunc(cfg.Webhooks, func(w config.Webhook) bool { return w.URLFile != "" || w.SecretFile != "" }) ||
		slices.ContainsFunc(cfg.PagerDuty, func(p config.PagerDuty) bool { return p.RoutingKeyFile != "" })
}

func (f *Fleet) refresh(ctx context.Context, cfg *config.Config, configErr error) {
	old := f.current.Load()
	clusters, listErr := f.finder.find(ctx, cfg)
	next := &snapshot{cfg, clusters, listErr != nil, errors.Join(configErr, listErr), old.changed}
	if next.err != nil && ctx.Err() == nil && fmt.Sprint(next.err) != fmt.Sprint(old.err) {
		f.log.Error("could not load all of the fleet", "error", next.err)
	}
	configChanged := !reflect.DeepEqual(cfg, old.config)
	if configChanged {
		f.logNewConfig(old.config, cfg)
	} else {
		next.config = old.config
	}
	if clustersChanged := f.logClusters(old.clusters, clusters); configChanged || clustersChanged || next.incomplete != old.incomplete {
		next.changed = make(chan struct{})
		defer close(old.changed)
	}
	f.current.Store(next)
}

func (f *Fleet) logNewConfig(old, cfg *config.Config) {
	f.log.Info("reloaded the config", "file", f.path)
	connection := func(s config.Slack) config.Slack {
		s.Channel, s.Command, s.HideLogs = "", "", false
		return s
	}
	for key, changed := range map[string]bool{
		"the connection to Slack": connection(old.Slack) != connection(cfg.Slack),
		"store":                   old.Store != cfg.Store,
		"listen":                  old.Listen != cfg.Listen,
		"playbooks":               old.Playbooks != cfg.Playbooks,
	} {
		if changed {
			f.log.Warn("this change takes effect at the next restart", "setting", key)
		}
	}
}

func (f *Fleet) logClusters(old, clusters []Cluster) (changed bool) {
	for _, c := range clusters {
		if before, _ := lookUp(old, c.Name); before.Fingerprint == c.Fingerprint {
			continue
		}
		changed = true
		if err := cmp.Or(c.Err, c.FixErr); err != nil {
			f.log.Error("a cluster's entry cannot be used", "cluster", c.Name, "error", err)
		} else {
			f.log.Debug("found a cluster", "cluster", c.Name, "in", c.Origin)
		}
	}
	if changed = changed || len(old) != len(clusters); changed {
		f.log.Info("watching clusters", "count", len(clusters))
	}
	return changed
}

func lookUp(clusters []Cluster, name string) (Cluster, bool) {
	i, ok := slices.BinarySearchFunc(clusters, name, func(c Cluster, name string) int { return cmp.Compare(c.Name, name) })
	if !ok {
		return Cluster{}, false
	}
	return clusters[i], true
}

// stamp changes when a file is saved. It is polled, because file events miss
// the symlink swap of a mounted ConfigMap and do not cross NFS.
type stamp struct{ modified, size int64 }

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.ModTime().UnixNano(), info.Size()}
}

func (f *Fleet) edited(now stamp) bool {
	f.reloading.Lock()
	defer f.reloading.Unlock()
	return now != f.loaded
}
