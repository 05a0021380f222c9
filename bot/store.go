package bot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/store"
)

// CopyStore copies a SQLite file into the empty PostgreSQL database that the config names, and prints what it copied.
func CopyStore(ctx context.Context, cfg *config.Config, file string, out io.Writer) (err error) {
	if !store.IsPostgres(cfg.Store) {
		return errors.New("the config's store is not a postgres:// URL; point it at the new database first")
	}
	from, err := openFile(ctx, file)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, from.Close()) }()
	to, err := store.Open(ctx, cfg.Store)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, to.Close()) }()
	tables, err := store.Copy(ctx, from, to)
	if err != nil {
		return fmt.Errorf("nothing was copied: %w", err)
	}
	rows := 0
	for _, table := range tables {
		rows += table.Rows
	}
	_, err = fmt.Fprintf(out, "Copied %d rows in %d tables from %s to %s.\n", rows, len(tables), from, to)
	return err
}

// BackUpStore writes a consistent copy of the config's SQLite store to a new file. The bot may be running.
func BackUpStore(ctx context.Context, cfg *config.Config, file string) error {
	if store.IsPostgres(cfg.Store) {
		return errors.New("the store is on PostgreSQL; back it up with pg_dump")
	}
	return store.BackUp(ctx, cfg.Store, file)
}

// openFile opens a SQLite store, where a mistyped name must not make an empty one.
func openFile(ctx context.Context, file string) (*store.Store, error) {
	if _, err := os.Stat(file); err != nil {
		return nil, err
	}
	return store.Open(ctx, file)
}

// watchStore checks the store's integrity for as long as the bot runs, and logs why it is not ready.
func (b *bot) watchStore(ctx context.Context) {
	// A check reads the whole file, so a large one is checked less often.
	const every, restPerWork = 5 * time.Second, 200
	var nextCheck time.Time
	var logged string
	for tick := time.Tick(every); ; {
		if start := time.Now(); start.After(nextCheck) {
			_ = b.store.CheckIntegrity(ctx) // Fault has the result
			nextCheck = start.Add(restPerWork * time.Since(start))
		}
		if err := b.store.Fault(); err == nil {
			logged = ""
		} else if err.Error() != logged && ctx.Err() == nil {
			b.Log.Error("not ready: the store cannot be written", "store", b.store.String(), "error", err)
			logged = err.Error()
		}
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}
