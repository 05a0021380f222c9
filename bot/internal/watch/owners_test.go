package watch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	policyv1 "k8s.io/api/policy/v1"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

const twoTeams = `
owners:
  key: team
  teams: [{name: payments, channel: C0PAY, mention: S0PAY}, {name: search, mention: S0SEARCH}]
`

// owned adds a workload whose budget allows nothing, in a namespace and an Argo CD application of its own.
func owned(c *scenario.Cluster, namespace, metadata, node string) *scenario.Cluster {
	c.AddYAML(namespaces, "metadata: {name: %s, %s}", namespace, metadata).Deployment(namespace, "app", scenario.On(node)).Budget(namespace, "app", "app", 1)
	scenario.Get[policyv1.PodDisruptionBudget](c, triage.Budgets.Resource, namespace, "app").Labels = map[string]string{"argocd.argoproj.io/instance": namespace + "-git"}
	return c
}

func withTeams(c *scenario.Cluster) *scenario.Cluster {
	owned(c, "cart", "labels: {team: payments}", "worker-1")
	owned(c, "index", "annotations: {team: Search}", "worker-1")
	owned(c, "stray", "annotations: {team: C0OTHER}", "worker-1")
	return owned(c, "till", "labels: {team: payments}", "worker-2")
}

func heldAt(node string) *scenario.Cluster {
	return scenario.Healthy(noon).UpdatingNodes(scenario.NextPatch, 3*time.Hour).
		Updated(2*time.Hour, "master-0", "master-1", "master-2", "worker-0").Completed(100*time.Minute).Recovered("machine-config", 100*time.Minute).
		Draining(node, 2*time.Hour).Failing(node, "failed to drain node: "+node+" after 1 hour. Please see machine-config-controller logs for more information", time.Hour)
}

// namespaceReads counts the reads of namespaces, and may refuse them.
type namespaceReads struct {
	triage.Source
	count   atomic.Int32
	refusal error
}

func (n *namespaceReads) Read(ctx context.Context, q triage.Query) ([]json.RawMessage, error) {
	if q.Resource == namespaces {
		if n.count.Add(1); n.refusal != nil {
			return nil, n.refusal
		}
	}
	return n.Source.Read(ctx, q)
}

func (r *rig) expectNotices(texts ...string) []store.Queued {
	r.t.Helper()
	parents, _ := r.said("owner")
	r.expect(parents, texts...)
	return parents
}

func TestOwnersAreToldOnceAheadAndOnceWhenTheyHoldADrain(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		r := newRig(t, s, twoTeams)
		quiet := &namespaceReads{Source: withTeams(scenario.Healthy(noon)).Source()}
		r.pollFor(2, quiet)
		if r.expectNotices(); quiet.count.Load() > 0 {
			t.Error("a cluster at rest was asked for its namespaces")
		}

		const will, holds = "prod-east: your workload will hold up the update to " + scenario.NextPatch, "prod-east: your workload holds up the update to " + scenario.NextPatch
		r.pollFor(3, withTeams(scenario.Healthy(noon).Updating(scenario.NextPatch, time.Minute)).Source())
		r.expectNotices(will, will)

		// A new process knows only the store.
		later := newRig(t, s, twoTeams)
		later.now, r = r.now, later
		r.pollFor(3, withTeams(heldAt("worker-1")).Source())
		for i, m := range r.expectNotices(will, will, holds, holds) {
			channel, has, lacks := "C0PAY", []string{"S0PAY", "cart/app", "add a replica", `Argo CD (app "cart-git")`}, []string{"index", "stray", "S0SEARCH"}
			if i%2 == 1 {
				channel, has, lacks = "C0MAIN", []string{"S0SEARCH", "index/app", `Argo CD (app "index-git")`}, []string{"cart", "stray", "S0PAY"}
			}
			text := m.Message.String()
			for _, part := range slices.Concat(has, lacks) {
				if strings.Contains(text, part) != slices.Contains(has, part) || m.Channel != channel {
					t.Errorf("want %q and not %q in %s; got in %s:\n%s", has, lacks, channel, m.Channel, text)
				}
			}
		}

		r.pollFor(2, withTeams(heldAt("worker-2")).Source())
		r.expectNotices(will, will, holds, holds)
		_, replies := r.said("owner")
		r.expect(replies, "till/app holds the drain of node worker-2")

		// Once the cluster has been well, a hold is news again.
		r.pollFor(1, quiet)
		r.pollFor(1, withTeams(heldAt("worker-2")).Source())
		r.expectNotices(will, will, holds, holds, holds)
	})
}

func TestThreeHundredBudgetsAreOneNoticeForEachTeam(t *testing.T) {
	cluster := heldAt("worker-1")
	for i := range 300 {
		owned(cluster, fmt.Sprintf("ns-%03d", i), "labels: {team: "+[]string{"payments", "search"}[i%2]+"}", "worker-1")
	}
	r, source := newRig(t, storetest.New(t), twoTeams), &namespaceReads{Source: cluster.Source()}
	r.pollFor(2, source)
	r.expectNotices("S0PAY", "S0SEARCH")
	_, files := r.said("owner")
	if len(files) != 2 || !strings.Contains(string(files[0].File.Content), "ns-298-git") || !strings.Contains(string(files[1].File.Content), "ns-299-git") {
		t.Errorf("want each team's whole list in one file, and got %d replies", len(files))
	}
	if n := source.count.Load(); n != 2 {
		t.Errorf("two polls read namespaces %d times", n)
	}
}

func TestATeamsChannelHearsNothingOfAHiddenCluster(t *testing.T) {
	r := newRig(t, storetest.New(t), `
visibility: [{channels: [C0PAY], clusters: [env=dev]}]
owners: {key: team, teams: [{name: payments, channel: C0PAY}, {name: search, channel: C0PAY, mention: S0SEARCH}]}`)
	r.pollFor(1, withTeams(heldAt("worker-1")).Source())
	if m := r.expectNotices("S0SEARCH")[0]; m.Channel != "C0MAIN" {
		t.Errorf("it went to %s", m.Channel)
	}
}

func TestOwnersWhoseNamespacesWereUnreadAreToldOnceTheyAreRead(t *testing.T) {
	r := newRig(t, storetest.New(t), twoTeams)
	source := &namespaceReads{Source: owned(heldAt("worker-1"), "cart", "labels: {team: payments}", "worker-1").Source(), refusal: errors.New("forbidden")}
	r.pollFor(1, source)
	r.expectNotices()
	stored := storetest.Get(t, r.Store, func(tx *store.Tx) (*triage.Diagnosis, error) { return tx.Diagnosis("prod-east") })
	if !strings.Contains(fmt.Sprint(stored.BlindSpots), "name the owners forbidden") {
		t.Errorf("the blind spots are %v", stored.BlindSpots)
	}
	source.refusal = nil
	r.pollFor(1, source)
	r.expectNotices("holds up the update")
}
