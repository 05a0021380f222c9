package watch

import (
	"context"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
	"github.com/upgradebot/upgradebot/triage"
)

func TestEachPollIsReviewedFromAFindingUntilItsThreadIsResolved(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 2m")
	reviews := 0
	r.Review = func(context.Context, *triage.Diagnosis) { reviews++ }
	r.finds()
	r.pollFor(3, healthy)
	if reviews != 1 || !r.summary().PolledAt.Equal(r.now.Add(-time.Minute)) {
		t.Fatalf("three quiet polls had %d reviews, and the last is dated %s", reviews, r.summary().PolledAt)
	}
	r.finds(blocker("a", "x", web))
	r.pollFor(4, healthy)
	r.finds()
	want := 5
	for ; len(r.open()) > 0; want++ {
		r.pollFor(1, healthy)
	}
	r.pollFor(2, healthy)
	if r.expectIncidents("resolved"); reviews != want {
		t.Errorf("got %d reviews, want %d", reviews, want)
	}
}

func TestAQuietClusterThatLeavesAndReturnsGetsADeepPass(t *testing.T) {
	r := newRig(t, storetest.New(t), "")
	r.finds()
	r.pollFor(2, healthy)
	r.removed = "prod-east"
	if err := r.Sweep(t.Context(), time.Hour); err != nil || r.summary().DeepAt.IsZero() {
		t.Fatalf("a cluster that was just polled: %v, %+v", err, r.summary())
	}
	if err := r.Sweep(t.Context(), 0); err != nil {
		t.Fatal(err)
	}
	r.removed = ""
	if r.pollFor(1, healthy); r.summary().DeepAt.IsZero() {
		t.Error("its first poll was shallow")
	}
}

func TestAPollFollowsWhatAnotherReplicaRecorded(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		r := newRig(t, s, "")
		r.finds()
		r.pollFor(2, healthy)
		other := r
		if s.Shared() {
			other = newRig(t, s, "")
			other.now = r.now
			other.source.Store(r.source.Load())
		}
		other.Playbooks = []*triage.Playbook{{ID: "deep", When: triage.DeepOnly, Run: func(*triage.Cluster) []triage.Finding {
			return []triage.Finding{blocker("deep", "x", web)}
		}}}
		if _, err := other.Diagnose(t.Context(), "prod-east"); err != nil {
			t.Fatal(err)
		}
		r.now = r.now.Add(time.Minute)
		due := r.now
		if r.pollFor(1, healthy); !r.summary().DeepAt.Equal(due) {
			t.Errorf("the poll after a deep blocker was shallow: %+v", r.summary())
		}
	})
}
