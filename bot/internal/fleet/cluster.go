// Package fleet turns the config's cluster entries into clusters with
// credentials, and keeps both up to date while the bot runs.
package fleet

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/internal/oc"
	"github.com/upgradebot/upgradebot/triage"
)

// Cluster is one cluster to watch. Its maps and configs are shared: copy them before a change.
type Cluster struct {
	Name     string
	Labels   map[string]string
	Patience triage.Patience
	// ID is the spec.clusterID that the config expects, if it names one.
	ID string
	// Origin says where the credential is kept, for an error that asks for a new one.
	Origin string
	// Read polls and Fix writes. They are one identity unless TwoCredentials is set.
	Read, Fix      *rest.Config
	TwoCredentials bool
	// Err says why the entry is of no use. Read and Fix are then nil.
	Err error
	// FixErr says why the second credential is of no use. Every request through Fix then fails with it.
	FixErr error
	// Fingerprint changes when anything above does, so that clients are built anew. A token file's content is not part of it.
	Fingerprint string

	// kubeconfig and context are where the entry found it, if in a file.
	kubeconfig, context string
	// unlisted marks what stands in for all the clusters of an entry that could not be listed.
	unlisted bool
}

// MayMatch reports whether a selector picks the cluster or, of an entry that could not be listed, might pick one of its clusters.
func (c Cluster) MayMatch(selector config.Selector) bool {
	return c.unlisted || selector.Matches(c.Name, c.Labels)
}

// Flags make an oc command on this machine reach the cluster. With no kubeconfig, the context is taken to have the cluster's name.
func (c Cluster) Flags() oc.Flags {
	flags := oc.Context(cmp.Or(c.context, c.Name))
	if c.kubeconfig != "" {
		flags = append(flags, "--kubeconfig", c.kubeconfig)
	}
	return flags
}

// found is a cluster as its entry yields it, before any client config is built.
type found struct {
	name   string
	labels map[string]string // its own, beneath the entry's
	read   access
	fix    *access

	kubeconfig, context string
	unlisted            bool
}

func (f found) cluster(source config.ClusterSource) Cluster {
	c := Cluster{Name: f.name, Labels: map[string]string{}, Patience: source.Patience, ID: source.ID, Origin: f.read.origin}
	c.kubeconfig, c.context, c.unlisted = f.kubeconfig, f.context, f.unlisted
	maps.Copy(c.Labels, f.labels)
	maps.Copy(c.Labels, source.Labels)
	c.Read, c.Err = f.read.restConfig()
	c.Read, c.Fix, c.TwoCredentials = WithDeadlines(c.Read), c.Read, f.fix != nil
	if f.fix != nil && c.Err == nil {
		if c.Fix, c.FixErr = f.fix.restConfig(); c.FixErr != nil {
			c.FixErr = fmt.Errorf("the credential for fixes: %w", c.FixErr)
			c.Fix = refusing(c.Read.Host, c.FixErr)
		}
	}
	c.Fingerprint = fingerprint(c.Labels, c.Patience, c.ID, c.Origin, fmt.Sprint(c.Err, c.FixErr), f.read, f.fix)
	return c
}

// refusing stands in for a broken second credential, so that no write falls back on the first.
func refusing(host string, err error) *rest.Config {
	return &rest.Config{Host: host, Transport: refusal{err}}
}

type refusal struct{ err error }

func (r refusal) RoundTrip(*http.Request) (*http.Response, error) { return nil, r.err }

func fingerprint(parts ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(parts) // plain data, which always encodes
	return fmt.Sprintf("%x", hash.Sum(nil)[:12])
}

// withUniqueNames lets the first cluster keep a name. A later one is dropped if
// it is the same cluster found twice, and is shown as broken otherwise.
func withUniqueNames(clusters []Cluster) []Cluster {
	var unique []Cluster
	holders, clashes := map[string]Cluster{}, map[string]int{}
	for _, c := range clusters {
		name := strings.ToLower(c.Name)
		holder, taken := holders[name]
		switch {
		case !taken:
			holders[name] = c
		case c.Origin == holder.Origin, c.Err == nil && holder.Err == nil && c.Read.Host == holder.Read.Host:
			continue
		default:
			clashes[name]++
			err := fmt.Errorf("%s: the name %s is taken by %s; rename one of them", c.Origin, c.Name, holder.Origin)
			c = Cluster{Name: fmt.Sprintf("%s~%d", c.Name, clashes[name]+1), Labels: c.Labels, Origin: c.Origin, Err: err, Fingerprint: fingerprint(err.Error())}
		}
		unique = append(unique, c)
	}
	slices.SortFunc(unique, func(a, b Cluster) int { return cmp.Compare(a.Name, b.Name) })
	return unique
}
