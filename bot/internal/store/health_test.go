package store_test

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
	labpostgres "github.com/upgradebot/upgradebot/lab/postgres"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAWriteThatFailsIsAFaultUntilItSucceeds(t *testing.T) {
	for driver, location := range map[string]string{"sqlite": filepath.Join(t.TempDir(), "x.db"), "pgx": labpostgres.Database(t)} {
		s := storetest.Open(t, location)
		db, err := sql.Open(driver, location)
		must(t, err)
		addEvent := func(tx *store.Tx) error { return tx.AddEvent(store.Event{}) }

		_ = s.Update(t.Context(), func(tx *store.Tx) error { _, err := tx.Incident("none"); return err })
		must(t, s.Fault())

		_, err = db.Exec(`ALTER TABLE events RENAME TO gone`)
		must(t, err)
		_ = s.Update(t.Context(), addEvent)
		storetest.Update(t, s, (*store.Tx).EvictReplicas)
		if err := s.Fault(); err == nil || !strings.Contains(err.Error(), "events") {
			t.Errorf("%s: after another write succeeded, the fault is %v", driver, err)
		}

		_, err = db.Exec(`ALTER TABLE gone RENAME TO events`)
		must(t, errors.Join(err, db.Close()))
		storetest.Update(t, s, addEvent)
		must(t, s.Fault())
	}
}

func TestAFileThatIsDeletedOrReplacedIsAFault(t *testing.T) {
	for name, harm := range map[string]func(path string) error{
		"deleted":         os.Remove,
		"its log deleted": func(path string) error { return os.Remove(path + "-wal") },
		"replaced":        func(path string) error { return os.Rename(path+".backup", path) },
	} {
		path := filepath.Join(t.TempDir(), "x.db")
		s := storetest.Open(t, path)
		must(t, store.BackUp(t.Context(), path, path+".backup"))
		_, err := store.Check(t.Context(), path)
		must(t, errors.Join(err, s.Fault(), harm(path)))
		if err := s.Fault(); err == nil || !strings.Contains(err.Error(), "deleted or replaced") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestACorruptPageThatNoQueryReadsIsFound(t *testing.T) {
	const pageSize, marker = 4096, "long ago"
	path := filepath.Join(t.TempDir(), "x.db")
	s, err := store.Open(t.Context(), path)
	must(t, err)
	storetest.Update(t, s, func(tx *store.Tx) error { return tx.AddEvent(store.Event{Summary: marker}) })
	must(t, errors.Join(s.CheckIntegrity(t.Context()), s.Close()))

	content, err := os.ReadFile(path)
	must(t, err)
	clear(content[bytes.Index(content, []byte(marker))/pageSize*pageSize:][:pageSize])
	must(t, os.WriteFile(path, content, 0o600))

	if _, err := store.Check(t.Context(), path); !errors.Is(err, store.ErrCorrupt) {
		t.Errorf("Check gives %v", err)
	}
	s = storetest.Open(t, path)
	if err := s.CheckIntegrity(t.Context()); !errors.Is(err, store.ErrCorrupt) || !errors.Is(s.Fault(), store.ErrCorrupt) {
		t.Errorf("got %v, and the fault is %v", err, s.Fault())
	}
}
