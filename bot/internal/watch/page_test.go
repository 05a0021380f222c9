package watch

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/incident"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
	"github.com/upgradebot/upgradebot/triage"
)

// No sender runs here, so nothing is sent to these.
const twoReceivers = `
grace: 0s
webhooks: [{name: all, url: "http://127.0.0.1/all"}]
pagerDuty: [{name: urgent, url: "http://127.0.0.1/urgent", routingKey: k, clusters: env=prod}]`

// expectPages empties a receiver's queue, and checks how each "KIND CLUSTER SEVERITY: SUMMARY" starts.
func (r *rig) expectPages(receiver string, want ...string) {
	r.t.Helper()
	var got []string
	storetest.Update(r.t, r.Store, func(tx *store.Tx) error {
		for {
			next, err := tx.NextDeliveries(receiver)
			if err != nil || len(next) == 0 {
				return err
			}
			d := next[0]
			got = append(got, fmt.Sprintf("%s %s %s: %s", d.Kind, d.Cluster, d.Severity, d.Summary))
			if err := tx.FinishDelivery(receiver, d.ID); err != nil {
				return err
			}
		}
	})
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		r.t.Fatalf("%s: want %q, got:\n%s", receiver, want, strings.Join(got, "\n"))
	}
}

func (r *rig) expectSilencedClusters(want ...string) {
	r.t.Helper()
	got := storetest.Get(r.t, r.Store, func(tx *store.Tx) (map[string]bool, error) { return tx.SilencedClusters(r.now) })
	maps.DeleteFunc(got, func(_ string, silenced bool) bool { return !silenced })
	if !slices.Equal(slices.Sorted(maps.Keys(got)), want) {
		r.t.Fatalf("want %q silenced, got %v", want, got)
	}
}

func TestAReceiverFollowsAnIncidentFromStartToEndAndBack(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		r := newRig(t, s, twoReceivers)
		r.pollFor(35, paused) // with a reminder
		r.expectPages("urgent", "opened prod-east blocker: The "+pausedCause)
		r.expectSilencedClusters()
		r.silence()
		r.pollFor(2, paused)
		r.expectPages("urgent", "acknowledged")
		r.expectSilencedClusters("prod-east")
		r.pollFor(2, down("worker-1"))
		r.expectPages("urgent", "changed prod-east blocker: Node worker-1")
		r.expectSilencedClusters()
		r.silence()
		r.pollFor(2, down("worker-1", "worker-2"))
		r.expectPages("urgent", "acknowledged", "changed prod-east blocker: now on Node worker-2")
		r.pollFor(2, healthy)
		r.pollFor(2, down("worker-1", "worker-2"))
		r.expectPages("urgent", "resolved", "opened")
		r.expectPages("all", "opened", "acknowledged", "changed", "acknowledged", "changed", "resolved", "opened")
	})
}

func TestAReceiverIsToldOnceItMatchesAndOfTheEndWhateverItMatchesThen(t *testing.T) {
	r := newRig(t, storetest.New(t), twoReceivers)
	r.has(faults(triage.Warning, 0, 1))
	r.pollFor(2, healthy)
	r.expectPages("urgent")
	r.has(faults(triage.Blocker, 0, 1))
	r.poll(healthy, "prod-east", "dev-1")
	r.expectPages("urgent", "opened prod-east blocker")
	r.expectPages("all", "opened prod-east warning", "changed prod-east blocker", "opened dev-1")

	r.env = "dev"
	r.has(faults(triage.Warning, 0, 1))
	r.pollFor(2, healthy)
	r.has()
	r.pollFor(2, healthy)
	r.expectPages("urgent", "resolved prod-east warning")
}

func TestNobodyIsPagedInAGracePeriodOrForWhatIsSilenced(t *testing.T) {
	r := newRig(t, storetest.New(t), strings.Replace(twoReceivers, "0s", "5m", 1))
	r.pollFor(3, paused)
	r.pollFor(1, healthy)
	r.expectPages("all")

	r.env = "dev"
	r.pollFor(6, paused)
	if err := r.PlanPause(t.Context(), "prod-east", "master", r.now.Add(10*time.Minute), "U1"); err != nil {
		t.Fatal(err)
	}
	r.env = "prod"
	r.pollFor(9, paused)
	r.expectPages("all", "opened", "acknowledged")
	r.expectPages("urgent")
	r.expectSilencedClusters("prod-east")
	r.pollFor(2, paused)
	r.expectPages("urgent", "opened")
	r.expectSilencedClusters()
}

func TestOneBlockerThatNobodyHasKeepsItsClusterUnacknowledged(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 0s")
	r.has(faults(triage.Blocker, 0, 1))
	r.pollFor(1, healthy)
	r.silence()
	r.has(faults(triage.Blocker, 0, 1), faults(triage.Warning, 1, 2))
	r.pollFor(1, healthy)
	r.expectSilencedClusters("prod-east")
	r.has(faults(triage.Blocker, 0, 1), faults(triage.Blocker, 2, 3))
	r.pollFor(1, healthy)
	r.expectSilencedClusters()
}

func TestAGroupsAcknowledgementReachesItsMembersReceivers(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		r := newRig(t, s, strings.Replace(twoReceivers, "0s", "1m\nincidents: {groupAt: 2}", 1))
		for range 2 {
			r.poll(paused, "dev-1", "prod-east", "prod-west")
		}
		r.expectPages("urgent", "opened prod-east", "opened prod-west")
		id := r.open()[0].Group
		err := r.Track(t.Context(), "", func(t incident.Tracker) error {
			group, err := t.Tx.Incident(id)
			if err != nil {
				return err
			}
			return t.Acknowledge(group, "U1")
		})
		if err != nil {
			t.Fatal(err)
		}
		r.expectPages("urgent", "acknowledged prod-east", "acknowledged prod-west")
		r.expectSilencedClusters("dev-1", "prod-east", "prod-west")
		r.poll(paused, "prod-east", "prod-west")
		r.poll(healthy, "prod-west")
		r.expectPages("urgent", "resolved prod-west")
	})
}

func TestAnIncidentThatOnlyEndsSaysSoToItsReceivers(t *testing.T) {
	r := newRig(t, storetest.New(t), twoReceivers)
	r.pollFor(1, paused)
	r.removed = "prod-east"
	if err := r.Sweep(t.Context(), 0); err != nil {
		t.Fatal(err)
	}
	r.expectPages("urgent", "opened", "resolved prod-east blocker: Closed, and not known to be mended")

	for _, names := range [][]string{{"dev-1"}, {"dev-1", "dev-2"}} { // alone, and in a group
		r = newRig(t, storetest.New(t), strings.Replace(twoReceivers, "0s", "1m\nincidents: {groupAt: 2}", 1))
		r.has(faults(triage.Warning, 0, 8))
		r.poll(healthy, names...)
		r.poll(healthy, names...)
		r.expectPages("all", slices.Repeat([]string{"opened"}, 8*len(names))...)
		r.has(faults(triage.Warning, 0, 8), faults(triage.Blocker, 8, 9))
		r.poll(healthy, "dev-1")
		r.poll(healthy, "dev-1")
		r.expectPages("all", "resolved dev-1 warning: Moved to the cluster's summary", "opened dev-1 blocker", "opened dev-1 warning: The summary lists 1 more warning")
	}
}
