package store_test

import (
	"errors"
	"reflect"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
	labpostgres "github.com/upgradebot/upgradebot/lab/postgres"
)

func captureOf(t *testing.T, s *store.Store, incident string) store.Capture {
	t.Helper()
	c, err := store.Read(t.Context(), s, func(tx *store.Tx) (store.Capture, error) { return tx.Capture(incident) })
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		t.Fatal(err)
	}
	return c
}

func TestAnIncidentKeepsItsFirstCaptureUntilItIsPruned(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		storetest.Update(t, s, func(tx *store.Tx) error {
			return errors.Join(
				tx.SaveIncident(store.Incident{ID: "old", Cluster: "c", ResolvedAt: noon}),
				tx.SaveIncident(store.Incident{ID: "recent", Cluster: "c", ResolvedAt: noon.Add(2 * time.Hour)}),
				tx.SaveIncident(store.Incident{ID: "open", Cluster: "c"}),
				tx.AddCapture(store.Capture{Size: 1}, []string{"old", "recent"}),
				tx.AddCapture(store.Capture{Size: 2}, []string{"recent", "open"}),
				tx.AddCapture(store.Capture{Size: 3}, []string{"gone"}),
				tx.PruneCaptures(noon.Add(time.Hour)))
		})
		for incident, want := range map[string]int{"old": 0, "gone": 0, "recent": 1, "open": 2} {
			if got := captureOf(t, s, incident).Size; got != want {
				t.Errorf("%s has capture %d, want %d", incident, got, want)
			}
		}
	})
}

func TestCapturesAreCopiedToPostgreSQLByteForByte(t *testing.T) {
	from, to := storetest.New(t), storetest.Open(t, labpostgres.Database(t))
	captures := map[string]store.Capture{
		"kept":      {TakenAt: noon, Platform: "AWS", Size: 9, Gzipped: []byte("\x1f\x8b\x00\xff\\x00")},
		"too large": {TakenAt: noon, Size: 11 << 20},
	}
	for incident, c := range captures {
		storetest.Update(t, from, func(tx *store.Tx) error { return tx.AddCapture(c, []string{incident}) })
	}
	if _, err := store.Copy(t.Context(), from, to); err != nil {
		t.Fatal(err)
	}
	for incident, want := range captures {
		if got := captureOf(t, to, incident); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", incident, got)
		}
	}
}
