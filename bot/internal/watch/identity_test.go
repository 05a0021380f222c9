package watch

import (
	"strings"
	"testing"
	"time"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func another(c *scenario.Cluster) triage.Source {
	scenario.Get[configv1.ClusterVersion](c, triage.ClusterVersions.Resource, "", "version").Spec.ClusterID = "another-id"
	return c.Source()
}

func TestANameThatLeadsToAnotherClusterResolvesNothing(t *testing.T) {
	for name, blindPolls := range map[string]int{"at once": 0, "after a blind poll": 1} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, storetest.New(t), "grace: 2m")
			r.pollFor(3, paused)
			r.pollFor(blindPolls, dark)
			r.pollFor(3, another(scenario.Healthy(noon)))
			r.expectIncidents("prod-east: now another cluster")
			r.expectReplies("another cluster, so the outcome is not known")
			upgrades, _ := r.said("upgrade")
			r.expect(upgrades, "prod-east: now another cluster")
			notices, _ := r.said("cluster")
			r.expect(notices, "is now another-id")
			for _, e := range storetest.Get(t, r.Store, func(tx *store.Tx) ([]store.Event, error) { return tx.Events("prod-east", time.Time{}, 99) }) {
				if e.Kind == store.EventResolved || e.Kind == store.EventUpgradeAbandoned || e.Kind == store.EventUpgradeCompleted {
					t.Errorf("the history has %q", e.Kind)
				}
			}
		})
	}
}

func TestAnotherClusterInheritsNoThreadAndNoSilence(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 0s")
	r.pollFor(1, paused)
	r.pollFor(1, healthy)
	if err := r.PlanPause(t.Context(), "prod-east", "master", r.now.Add(time.Hour), "U1"); err != nil {
		t.Fatal(err)
	}
	r.pollFor(2, another(scenario.PausedMaster(noon)))
	r.expectIncidents("resolved", "is stuck")
}

func TestAMemberOfAGroupThatIsReplacedIsNotCalledCleared(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 1m")
	r.poll(paused, clusters(5)...)
	r.poll(paused, clusters(5)...)
	r.poll(another(scenario.Healthy(noon)), "edge-0")
	if group := r.expectIncidents("4 clusters", "edge-0: now another cluster")[0].Message.String(); strings.Contains(group, "edge-0") {
		t.Error(group)
	}
}
