package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	sqlitedriver "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const (
	// mostSilence is several of a running bot's heartbeats, each of which is a write.
	mostSilence = 15 * time.Second
	// failureMemory is how long a failed statement counts if it is not tried again.
	failureMemory = 2 * time.Minute
)

// ErrCorrupt means that a SQLite file failed its integrity check.
var ErrCorrupt = errors.New("the file is corrupt")

// health is what a store has learnt of itself by being used.
type health struct {
	// files are SQLite's, as they were opened. It goes on writing to one that is deleted, and all of that is lost.
	files map[string]os.FileInfo

	mu        sync.Mutex
	committed time.Time
	// failures is by statement, since a heartbeat may succeed while a diagnosis cannot be stored.
	failures   map[string]failure
	corruption error
}

type failure struct {
	err error
	at  time.Time
}

func (h *health) rememberFiles(paths ...string) {
	h.files = map[string]os.FileInfo{}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			h.files[path] = info
		}
	}
}

// ran notes how a statement ended, and passes its error on. A reader's transaction has no health, and notes nothing.
func (h *health) ran(statement string, err error) error {
	if h == nil || errors.Is(err, context.Canceled) {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if err != nil {
		if h.failures == nil {
			h.failures = map[string]failure{}
		}
		h.failures[statement] = failure{err, time.Now()}
		return err
	}
	if delete(h.failures, statement); statement == commit {
		h.committed = time.Now()
	}
	return nil
}

// Fault says why the store of a running bot cannot be trusted with a write, or is nil. It asks nothing of the database.
func (s *Store) Fault() error {
	h := &s.health
	for path, opened := range h.files {
		if now, err := os.Stat(path); err != nil || !os.SameFile(opened, now) {
			return fmt.Errorf("%s was deleted or replaced, so what is written now will be lost; restart the bot", path)
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.corruption != nil {
		return h.corruption
	}
	for _, f := range h.failures {
		if time.Since(f.at) < failureMemory {
			return fmt.Errorf("a write failed: %w", f.err)
		}
	}
	if time.Since(h.committed) > mostSilence {
		return fmt.Errorf("no write has succeeded for %s", mostSilence)
	}
	return nil
}

// CheckIntegrity reads the whole of a SQLite file, and holds up no writer. PostgreSQL looks after its own pages.
func (s *Store) CheckIntegrity(ctx context.Context) error {
	if s.Shared() {
		return nil
	}
	verdict, err := Read(ctx, s, func(tx *Tx) (string, error) { return one(tx, scalar[string], `PRAGMA integrity_check(1)`) })
	if err == nil && verdict != "ok" {
		err = fmt.Errorf("%w: %s", ErrCorrupt, strings.Join(strings.Fields(verdict), " "))
	} else if failed, ok := errors.AsType[*sqlitedriver.Error](err); ok && failed.Code()&0xff == sqlite3.SQLITE_CORRUPT {
		err = fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	if err == nil || errors.Is(err, ErrCorrupt) {
		s.health.mu.Lock()
		defer s.health.mu.Unlock()
		s.health.corruption = err
	}
	return err
}
