// Package store is the bot's memory, on SQLite or PostgreSQL.
//
// Everything happens in a transaction, and writers take turns on both databases,
// so code may read, decide and write without thinking about races.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"
)

// A transaction has a deadline, or a database that vanished without a word would hold the one writing connection.
const (
	usualTimeout = time.Minute
	bulkTimeout  = time.Hour // for a migration or a copy
)

// The names under which the two ends of a transaction are noted, beside its statements.
const (
	begin  = "BEGIN"
	commit = "COMMIT"
)

// Store is an open database. It is safe for concurrent use.
type Store struct {
	database
	queued chan struct{}
	health health
}

// Open opens a PostgreSQL URL or the path of a SQLite file, and brings its schema up to date.
func Open(ctx context.Context, location string) (*Store, error) {
	connect := openSQLite
	if IsPostgres(location) {
		connect = openPostgres
	}
	db, err := connect(location)
	if err != nil {
		return nil, fmt.Errorf("open store: %w", err)
	}
	s := &Store{database: db, queued: make(chan struct{}, 1)}
	ctx, cancel := context.WithTimeout(ctx, bulkTimeout)
	defer cancel()
	if err := s.Update(ctx, s.migrate); err != nil {
		return nil, errors.Join(fmt.Errorf("open store %s: %w", db.name, err), s.Close())
	}
	if !s.Shared() {
		s.health.rememberFiles(location, location+"-wal")
	}
	return s, nil
}

// String names the store, without its password.
func (s *Store) String() string { return s.name }

// Shared reports whether the store is one that replicas share.
func (s *Store) Shared() bool { return s.dialect == postgres }

// Queued signals that this process has committed something to the outbox.
func (s *Store) Queued() <-chan struct{} { return s.queued }

// View runs read on one snapshot of the store. It never waits for a writer.
func (s *Store) View(ctx context.Context, read func(*Tx) error) error {
	return s.transact(ctx, s.readers, &sql.TxOptions{ReadOnly: true, Isolation: s.dialect.snapshot}, read)
}

// Update runs write, and commits if it returns nil. Every other writer waits
// meanwhile, so write must not use the network or start another Update.
func (s *Store) Update(ctx context.Context, write func(*Tx) error) error {
	return s.transact(ctx, s.writer, nil, func(tx *Tx) error {
		if s.dialect.takeTurn != "" {
			if err := tx.exec(s.dialect.takeTurn); err != nil {
				return err
			}
		}
		return write(tx)
	})
}

// Read is View for a single result, as in Read(ctx, s, (*Tx).Clusters).
func Read[T any](ctx context.Context, s *Store, query func(*Tx) (T, error)) (T, error) {
	var result T
	err := s.View(ctx, func(tx *Tx) (err error) {
		result, err = query(tx)
		return err
	})
	return result, err
}

func (s *Store) transact(ctx context.Context, db *sql.DB, options *sql.TxOptions, run func(*Tx) error) error {
	if _, limited := ctx.Deadline(); !limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, usualTimeout)
		defer cancel()
	}
	tx := &Tx{dialect: s.dialect}
	if db == s.writer {
		tx.health = &s.health
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return tx.health.ran(begin, err)
	}
	defer func() { _ = conn.Close() }()
	if !s.Shared() {
		// SQLite statements are brief, and interrupting one can leave the file locked.
		ctx = context.WithoutCancel(ctx)
	}
	begun, err := conn.BeginTx(ctx, options)
	if tx.health.ran(begin, err) != nil {
		return err
	}
	defer func() { _ = begun.Rollback() }()
	tx.ctx, tx.sql = ctx, begun
	if err := run(tx); err != nil {
		return err
	}
	if err := tx.ran(commit, begun.Commit()); err != nil {
		return err
	}
	if tx.enqueued {
		select {
		case s.queued <- struct{}{}:
		default:
		}
	}
	return nil
}
