package store

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

const readConnections = 4

// dialect is all that differs between the two databases.
type dialect struct {
	serial   string             // the type of a column that numbers itself
	clock    string             // the database's time in microseconds, which every replica agrees on
	takeTurn string             // waits for other writers
	snapshot sql.IsolationLevel // gives a reader one unchanging view
}

var (
	sqlite = &dialect{
		serial: "INTEGER PRIMARY KEY AUTOINCREMENT",
		clock:  "CAST(unixepoch('subsec') * 1000000 AS BIGINT)",
	}
	postgres = &dialect{
		serial: "BIGSERIAL PRIMARY KEY",
		clock:  "CAST(extract(epoch FROM clock_timestamp()) * 1000000 AS BIGINT)",
		// The timeout stops a frozen replica from keeping its turn for ever.
		takeTurn: "SET LOCAL idle_in_transaction_session_timeout = '10s'; " +
			"SELECT pg_advisory_xact_lock(hashtext('upgradebot'), hashtext(current_schema()))",
		snapshot: sql.LevelRepeatableRead,
	}
)

type database struct {
	name    string
	dialect *dialect
	writer  *sql.DB
	readers *sql.DB
}

// Close releases the connections.
func (d database) Close() error { return errors.Join(d.readers.Close(), d.writer.Close()) }

// IsPostgres reports whether location is a PostgreSQL URL rather than a file.
func IsPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

func newDatabase(name string, d *dialect, writer, readers *sql.DB) database {
	writer.SetMaxOpenConns(1)
	readers.SetMaxOpenConns(readConnections)
	readers.SetMaxIdleConns(readConnections)
	return database{name: name, dialect: d, writer: writer, readers: readers}
}

func openSQLite(path string) (database, error) {
	if strings.Contains(path, "://") {
		return database{}, errors.New("the store must be a file path or a postgres:// URL")
	}
	if err := createPrivate(path); err != nil {
		return database{}, fmt.Errorf("%w; its folder must exist and be writable", err)
	}
	dsn := "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?_pragma=busy_timeout(30000)"
	writer, err := openPreparing(dsn + "&_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)")
	if err != nil {
		return database{}, err
	}
	readers, err := openPreparing(dsn + "&_pragma=query_only(1)")
	if err != nil {
		return database{}, errors.Join(err, writer.Close())
	}
	return newDatabase(path, sqlite, writer, readers), nil
}

// createPrivate makes a missing file readable by its owner alone. It leaves an
// existing one unopened, since closing it would drop this process's SQLite locks.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

func openPostgres(location string) (database, error) {
	config, err := pgx.ParseConfig(location)
	if err != nil {
		// The driver's error quotes the URL, and cannot always find the password in a broken one.
		return database{}, errors.New("the PostgreSQL URL is not valid; write postgres://USER:PASSWORD@HOST:PORT/DATABASE, percent-encode the password, and check that any certificate files exist")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	name := fmt.Sprintf("postgres://%s:%d/%s", config.Host, config.Port, config.Database)
	return newDatabase(name, postgres, stdlib.OpenDB(*config), stdlib.OpenDB(*config)), nil
}
