package store_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
)

func TestNotesAreKeptWhileTheirIncidentIsOpen(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		storetest.Update(t, s, func(tx *store.Tx) error {
			note := func(cluster string, age time.Duration, text string) error {
				return tx.AddNote(store.Event{Cluster: cluster, At: noon.Add(-age), Summary: text, Thread: "t"})
			}
			began := noon.Add(-5 * time.Hour)
			return errors.Join(
				tx.SaveIncident(store.Incident{ID: "i", Cluster: "east", FirstSeen: began, OpenedAt: began}),
				note("west", 0, `Bob's "new" one`), note("west", 4*time.Hour, "old"), note("east", 6*time.Hour, "before"), note("east", 3*time.Hour, "during"))
		})
		want := func(cluster string, since time.Time, texts ...string) {
			t.Helper()
			var got []string
			for _, note := range storetest.Get(t, s, func(tx *store.Tx) ([]store.Event, error) { return tx.Notes(cluster, since) }) {
				if note.Kind == store.EventNote && note.Thread == "t" {
					got = append(got, note.Summary)
				}
			}
			if !slices.Equal(got, texts) {
				t.Errorf("the notes on %q are %q, want %q", cluster, got, texts)
			}
		}
		want("", time.Time{}, "before", "old", "during", `Bob's "new" one`)
		want("east", noon.Add(-5*time.Hour), "during")
		storetest.Update(t, s, func(tx *store.Tx) error { return tx.PruneNotes(noon.Add(-time.Hour)) })
		want("", time.Time{}, "during", `Bob's "new" one`)
	})
}
