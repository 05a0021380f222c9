package support

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
)

// rig is a Keeper whose clusters answer as the test says.
type rig struct {
	*Keeper
	t *testing.T

	asking sync.Mutex
	asked  []string
}

func newRig(t *testing.T, s *store.Store, answer func() ([]byte, error)) *rig {
	r := &rig{t: t}
	r.Keeper = &Keeper{Store: s, Now: time.Now, Log: slog.New(slog.DiscardHandler), Capture: func(_ context.Context, cluster string) ([]byte, string, error) {
		r.asking.Lock()
		r.asked = append(r.asked, cluster)
		r.asking.Unlock()
		file, err := answer()
		return file, "AWS", err
	}}
	return r
}

func (r *rig) poll(cluster string, ids ...string) {
	var incidents []store.Incident
	for _, id := range ids {
		inc := store.Incident{ID: id, Cluster: cluster, Cause: store.Cause{Kind: store.IncidentKind(id)}}
		storetest.Update(r.t, r.Store, func(tx *store.Tx) error { return tx.SaveIncident(inc) })
		incidents = append(incidents, inc)
	}
	r.Opened(r.t.Context(), cluster, incidents)
}

func (r *rig) wantAsked(clusters ...string) {
	r.t.Helper()
	r.Wait()
	if slices.Sort(r.asked); !slices.Equal(r.asked, clusters) {
		r.t.Fatalf("captured %q, want %q", r.asked, clusters)
	}
}

func (r *rig) capture(incident string) store.Capture {
	return storetest.Get(r.t, r.Store, func(tx *store.Tx) (store.Capture, error) { return tx.Capture(incident) })
}

func TestEachIncidentIsCapturedOnceEvenAcrossARestart(t *testing.T) {
	s, said := storetest.New(t), "first"
	answer := func() ([]byte, error) { return []byte(said), nil }
	r := newRig(t, s, answer)
	r.poll("east", "a", "b")
	r.wantAsked("east")
	said = "second"
	r.poll("east", "a", "b", "c")
	r.wantAsked("east", "east")
	for incident, want := range map[string]string{"a": "first", "b": "first", "c": "second"} {
		if got, err := gunzip(r.capture(incident).Gzipped); err != nil || string(got) != want {
			t.Errorf("%s has %q, %v", incident, got, err)
		}
	}

	r = newRig(t, s, answer)
	r.poll("east", "a", "c")
	r.wantAsked()
	r.Store = nil // a query would panic
	r.Opened(t.Context(), "east", []store.Incident{{ID: "c"}})
	r.wantAsked()
}

func TestAThirdClusterAndAFailedCaptureWaitForTheNextPoll(t *testing.T) {
	release, failure := make(chan struct{}), errors.New("no route")
	r := newRig(t, storetest.New(t), func() ([]byte, error) {
		<-release
		return []byte("{}"), failure
	})
	for _, cluster := range []string{"a", "a", "b", "c"} {
		r.poll(cluster, cluster)
	}
	close(release)
	r.wantAsked("a", "b")
	failure = nil
	r.poll("a", "a")
	r.poll("c", "c")
	r.wantAsked("a", "a", "b", "c")
}

func TestAnUnreadableClusterIsNotCaptured(t *testing.T) {
	r := newRig(t, storetest.New(t), func() ([]byte, error) { return nil, nil })
	r.poll("east", "a", string(store.IncidentBlind))
	r.wantAsked()
}

func TestACapturePastTheLimitIsOnlyMeasured(t *testing.T) {
	for size, kept := range map[int]bool{maxCaptureBytes: true, maxCaptureBytes + 1: false} {
		r := newRig(t, storetest.New(t), func() ([]byte, error) { return make([]byte, size), nil })
		r.poll("east", "a")
		r.wantAsked("east")
		if got := r.capture("a"); got.Size != size || (len(got.Gzipped) > 0) != kept || got.Platform != "AWS" {
			t.Errorf("of %d bytes: size %d, %d kept, on %q", size, got.Size, len(got.Gzipped), got.Platform)
		}
	}
}
