package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"time"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/upgradebot/upgradebot/bot/config"
)

// finder remembers what each entry found last, for when it cannot be listed.
type finder struct {
	shelf shelf
	last  map[string]listing
	built map[string]builtCluster // by name
}

// builtCluster is a cluster with all that it was built from.
type builtCluster struct {
	found   found
	source  config.ClusterSource
	cluster Cluster
}

// listing is what one entry found.
type listing struct {
	found   []found
	version string // of a hub's Secrets
	err     error  // why the entry's clusters could not be listed
}

// find also reports the entries that could not be listed. They keep the
// clusters that they had: a hub that is down has not lost them.
func (f *finder) find(ctx context.Context, cfg *config.Config) ([]Cluster, error) {
	listings := f.listAll(ctx, cfg.Clusters, cfg.Polling.Timeout)
	var named, discovered []Cluster
	var errs []error
	last, built := map[string]listing{}, make(map[string]builtCluster, len(f.built))
	for i, source := range cfg.Clusters {
		l := listings[i]
		if l.err != nil {
			errs = append(errs, l.err)
			var ok bool
			if l, ok = f.last[identity(source)]; !ok {
				entry := fmt.Sprintf("entry-%d", i+1)
				discovered = append(discovered, found{name: entry, unlisted: true, read: access{origin: fmt.Sprintf("entry %d of clusters", i+1), err: listings[i].err}}.cluster(source))
				continue
			}
		}
		last[identity(source)] = l
		for _, one := range l.found {
			b := f.build(one, source)
			if built[one.name] = b; source.Name != "" {
				named = append(named, b.cluster)
			} else {
				discovered = append(discovered, b.cluster)
			}
		}
	}
	f.last, f.built = last, built
	// A name in the config goes before one that a file or a Secret claims.
	return withUniqueNames(append(named, discovered...)), errors.Join(errs...)
}

// build keeps a working cluster for as long as what it was built from is the same. Building one also tries its token files.
func (f *finder) build(one found, source config.ClusterSource) builtCluster {
	last, known := f.built[one.name]
	tokenFile := one.read.User.TokenFile != "" || one.fix != nil && one.fix.User.TokenFile != ""
	if known && !tokenFile && last.cluster.Err == nil && last.cluster.FixErr == nil && reflect.DeepEqual(last.found, one) && reflect.DeepEqual(last.source, source) {
		return last
	}
	return builtCluster{one, source, one.cluster(source)}
}

// identity tells an entry from the others, wherever it moves in the file and however it is labelled.
func identity(source config.ClusterSource) string {
	source.Labels, source.Patience = nil, config.ClusterSource{}.Patience
	return fingerprint(source)
}

func (f *finder) listAll(ctx context.Context, sources []config.ClusterSource, timeout time.Duration) []listing {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	f.shelf.nextPass()
	listings := make([]listing, len(sources))
	var hubs sync.WaitGroup
	for i, source := range sources {
		if source.Secrets == nil {
			listings[i].found, listings[i].err = f.listLocal(source)
			continue
		}
		hub := f.one(source, source.Kubeconfig, source.Context).read
		hubs.Go(func() { listings[i] = listHub(ctx, hub, source, f.last[identity(source)]) })
	}
	hubs.Wait()
	return listings
}

func (f *finder) listLocal(source config.ClusterSource) ([]found, error) {
	paths, manyFiles := []string{source.Kubeconfig}, holdsMany(source.Kubeconfig)
	if manyFiles {
		if source.Name != "" || source.ID != "" {
			return nil, fmt.Errorf("%s is a folder of clusters, so its entry cannot have a name or an id", source.Kubeconfig)
		}
		var err error
		if paths, err = filesIn(source.Kubeconfig); err != nil {
			return nil, err
		}
	}
	var all []found
	for _, path := range paths {
		if !config.IsGlob(source.Context) || manyFiles && f.shelf.open(path).err != nil {
			one := f.one(source, path, source.Context)
			if manyFiles {
				one.name = fileName(path)
			} else if one.read.err != nil && source.Name == "" {
				return nil, fmt.Errorf("%s: %w", one.read.origin, one.read.err) // its name is in there too
			}
			all = append(all, one)
			continue
		}
		k := f.shelf.open(path)
		if k.err != nil {
			return nil, fmt.Errorf("%s: %w", k.where, k.err)
		}
		for _, name := range k.matching(source.Context) {
			all = append(all, f.one(source, path, name))
		}
	}
	// oc rewrites a kubeconfig in place, so one that is empty for a moment must not end its clusters.
	if len(all) == 0 && !manyFiles {
		return nil, fmt.Errorf("%s has no context that matches %q", f.shelf.open(source.Kubeconfig).where, source.Context)
	}
	return all, nil
}

func holdsMany(path string) bool {
	if info, err := os.Stat(path); err == nil {
		return info.IsDir()
	}
	return config.IsGlob(path)
}

// one finds the cluster behind one context, or behind an entry that has no kubeconfig.
func (f *finder) one(source config.ClusterSource, path, contextName string) found {
	one := found{name: source.Name}
	switch {
	case source.InCluster:
		one.read = inClusterAccess()
	case source.Server != "":
		one.read = access{Server: api.Cluster{Server: source.Server}}
	default:
		k := f.shelf.open(path)
		contextName = k.contextOr(contextName)
		one.read, one.kubeconfig, one.context = k.access(contextName), path, contextName
		if k.err == nil {
			one.name = cmp.Or(one.name, k.clusterName(contextName))
		}
	}
	if source.Fix != nil {
		one.fix = new(f.fixAccess(*source.Fix, one.read, path, contextName).settled(source))
	}
	one.read = one.read.withTokenFile(source.TokenFile).settled(source)
	return one
}

func (f *finder) fixAccess(fix config.FixCredential, read access, path, contextName string) access {
	switch {
	case fix.TokenFile != "":
		return read.withTokenFile(fix.TokenFile)
	case isFolder(fix.Kubeconfig):
		path = filepath.Join(fix.Kubeconfig, filepath.Base(path))
	case fix.Kubeconfig != "":
		path = fix.Kubeconfig
	}
	k := f.shelf.open(path)
	if fix.Context == "" && k.err == nil && k.Contexts[contextName] != nil {
		fix.Context = contextName
	}
	return sameServer(k.access(fix.Context), read)
}

// sameServer keeps a fix that was approved for one cluster from being sent to another.
func sameServer(fix, read access) access {
	if fix.err == nil && fix.Server.Server != read.Server.Server {
		return fix.failed("is for %s, but the cluster is polled at %s; both must name the same server", fix.Server.Server, read.Server.Server)
	}
	return fix
}
