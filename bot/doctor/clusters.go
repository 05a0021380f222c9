package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/fleet"
	"github.com/upgradebot/upgradebot/bot/internal/selectors"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/live"
)

const clustersAtOnce = 32

// checkClusters checks many at once, and reports them in the order of their names.
func checkClusters(ctx context.Context, cfg *config.Config, only config.Selector, playbooks []*triage.Playbook, report func(Result)) {
	found := fleet.TakeSurvey(ctx, cfg)
	checkSelectors(found, subject{"config", report})
	clusters := slices.DeleteFunc(found.Clusters, func(c fleet.Cluster) bool { return !only.Matches(c.Name, c.Labels) })
	if len(clusters) == 0 && only != nil {
		subject{"clusters", report}.fail("none matches "+only.String(), "leave out the selector to see them all")
	} else if len(clusters) == 0 {
		subject{"clusters", report}.fail("the config finds none", "check the folders, globs and Secret selectors under clusters")
	}
	inOrder := make(chan chan []Result, clustersAtOnce)
	go func() {
		defer close(inOrder)
		for _, cluster := range clusters {
			done := make(chan []Result, 1)
			inOrder <- done
			go func() {
				var results []Result
				s := subject{"cluster " + cluster.Name, func(r Result) { results = append(results, r) }}
				clusterCheck{s, cluster, cfg, playbooks}.run(ctx)
				done <- results
			}()
		}
	}()
	for done := range inOrder {
		for _, result := range <-done {
			report(result)
		}
	}
}

func checkSelectors(found fleet.Survey, s subject) {
	for _, u := range selectors.FindUnmatched(found) {
		remedy := "correct it, or take it out"
		if u.Closest != "" {
			remedy = fmt.Sprintf("did you mean %q?", u.Closest)
		}
		s.warn(fmt.Sprintf("%s: %q matches no cluster, so it has no effect", u.Key, u.Selector), remedy)
	}
}

type clusterCheck struct {
	subject
	cluster   fleet.Cluster
	cfg       *config.Config
	playbooks []*triage.Playbook
}

func (c clusterCheck) run(ctx context.Context) {
	if c.cluster.Err != nil {
		c.fail(c.cluster.Err.Error(), "correct its entry under clusters, or what the entry points to")
		return
	}
	ctx, cancel := context.WithTimeout(ctx, c.cfg.Polling.Timeout)
	defer cancel()
	if !c.checkReach(ctx) {
		return
	}
	if err := c.checkRights(ctx); err != nil {
		c.fail("cannot ask what its credential may do: "+err.Error(), "check "+c.cluster.Origin)
	}
	if channel := c.cfg.Route(c.cluster.Name, c.cluster.Labels, triage.Warning).Channel; !c.cfg.Visible(channel, c.cluster.Name, c.cluster.Labels) {
		c.warn("its messages go to "+channel+", although visibility hides it from that channel", "give it a route to a channel that may see it")
	}
}

// checkReach reports whether the server knows the credential, so that its rights can be asked.
func (c clusterCheck) checkReach(ctx context.Context) bool {
	version, skew, err := readVersion(ctx, c.cluster.Read)
	if skew.Abs() >= time.Minute {
		side := "ahead of"
		if skew < 0 {
			side = "behind"
		}
		c.warn(fmt.Sprintf("its clock is %s %s this machine's, and ages follow the cluster's", triage.Age(skew.Abs().Round(time.Minute)), side),
			"check the time service on its control plane, on any proxy before it, and here")
	}
	switch {
	case errors.Is(err, triage.ErrAbsent):
		c.fail(c.cluster.Read.Host+" has no ClusterVersion, so it is not OpenShift or OKD", "take it out of the config")
		return false
	case err != nil && strings.HasPrefix(err.Error(), "forbidden (403)"):
		return true // the missing rights are listed next
	case err != nil:
		c.fail(err.Error(), "check the server and the credential of "+c.cluster.Origin)
		return false
	case c.cluster.ID != "" && c.cluster.ID != string(version.Spec.ClusterID):
		c.fail(fmt.Sprintf("its id is %s, and the config expects %s", version.Spec.ClusterID, c.cluster.ID), "check where "+c.cluster.Origin+" points; if the cluster was rebuilt, change id")
	default:
		c.ok("%s answers, at release %s", c.cluster.Read.Host, version.Status.Desired.Version)
	}
	return true
}

func readVersion(ctx context.Context, cfg *rest.Config) (version configv1.ClusterVersion, skew time.Duration, err error) {
	source, err := live.New(cfg)
	if err != nil {
		return version, 0, err
	}
	defer source.Close()
	objects, err := source.Read(ctx, triage.Query{Resource: triage.ClusterVersions.Resource, Name: "version"})
	if err != nil {
		return version, 0, err
	}
	err = json.Unmarshal(objects[0], &version)
	return version, source.Skew(), err
}
