package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
)

// ErrNotFound is returned by a query for one record that matches none.
var ErrNotFound = errors.New("not found")

// Tx is a transaction. Its queries are written with $1 placeholders, which both databases take.
type Tx struct {
	ctx      context.Context
	sql      *sql.Tx
	dialect  *dialect
	health   *health
	enqueued bool
}

// NewID returns an identifier that cannot be guessed.
func NewID() string { return strings.ToLower(rand.Text()) }

func (tx *Tx) exec(query string, args ...any) error {
	_, err := tx.sql.ExecContext(tx.ctx, query, storable(args)...)
	return tx.ran(query, err)
}

// ran notes how a statement ended. One that its caller gave up on says nothing about the database.
func (tx *Tx) ran(statement string, err error) error {
	if errors.Is(tx.ctx.Err(), context.Canceled) {
		return err
	}
	return tx.health.ran(statement, err)
}

// changed is exec that also reports whether any row was affected.
func (tx *Tx) changed(query string, args ...any) (bool, error) {
	result, err := tx.sql.ExecContext(tx.ctx, query, storable(args)...)
	if tx.ran(query, err) != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}

// all runs a query. columns says where in a T each column goes.
func all[T any](tx *Tx, columns func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := tx.sql.QueryContext(tx.ctx, query, storable(args)...)
	if err != nil {
		return nil, tx.ran(query, err)
	}
	defer func() { _ = rows.Close() }()
	var records []T
	for rows.Next() {
		var record T
		if err := rows.Scan(columns(&record)...); err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, tx.ran(query, rows.Err())
}

// one is all for a query that matches one row, or gives ErrNotFound.
func one[T any](tx *Tx, columns func(*T) []any, query string, args ...any) (T, error) {
	var none T
	records, err := all(tx, columns, query, args...)
	if err != nil {
		return none, err
	}
	if len(records) == 0 {
		return none, ErrNotFound
	}
	return records[0], nil
}

// scalar is the columns of a query for one plain value.
func scalar[T any](value *T) []any { return []any{value} }

// document is the columns of a query for one JSON value.
func document[T any](value *T) []any { return []any{asJSON(value)} }

// storable turns times into microseconds, and text into what PostgreSQL accepts.
func storable(args []any) []any {
	stored := make([]any, len(args))
	for i, arg := range args {
		switch value := arg.(type) {
		case time.Time:
			stored[i] = int64(0)
			if !value.IsZero() {
				stored[i] = value.UnixMicro()
			}
		case string:
			stored[i] = strings.ReplaceAll(strings.ToValidUTF8(value, "\uFFFD"), "\x00", "\uFFFD")
		default:
			stored[i] = arg
		}
	}
	return stored
}

// instant scans a BIGINT column that was written from a time.Time.
func instant(t *time.Time) sql.Scanner { return timeColumn{t} }

type timeColumn struct{ t *time.Time }

func (c timeColumn) Scan(src any) error {
	micros, ok := src.(int64)
	if !ok {
		return fmt.Errorf("a time is stored as %T", src)
	}
	*c.t = time.Time{}
	if micros != 0 {
		*c.t = time.UnixMicro(micros).UTC()
	}
	return nil
}

// asJSON writes a value to a TEXT column or, given a pointer, scans it back.
func asJSON(value any) jsonColumn { return jsonColumn{value} }

type jsonColumn struct{ value any }

func (c jsonColumn) Value() (driver.Value, error) {
	encoded, err := json.Marshal(c.value)
	return string(encoded), err
}

func (c jsonColumn) Scan(src any) error {
	text, ok := src.(string)
	if !ok {
		return fmt.Errorf("a JSON value is stored as %T", src)
	}
	return json.Unmarshal([]byte(text), c.value)
}
