package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

	sqlitedriver "modernc.org/sqlite"
)

// openPreparing opens SQLite so that a connection parses each query once, as the PostgreSQL driver does by itself.
// Parsing was a tenth of a fleet's CPU. sql.Stmt cannot do it: preparing one needs a second connection.
func openPreparing(dsn string) (*sql.DB, error) {
	connector, err := sqlitedriver.NewConnector(dsn)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(preparingConnector{connector}), nil
}

type preparingConnector struct{ driver.Connector }

func (c preparingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return preparingConn{conn.(sqliteConn), map[string]driver.Stmt{}}, nil
}

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

type preparingConn struct {
	sqliteConn
	prepared map[string]driver.Stmt
}

func (c preparingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	statement, err := c.statement(query)
	if err != nil {
		return nil, err
	}
	return statement.(driver.StmtQueryContext).QueryContext(ctx, args)
}

func (c preparingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	statement, err := c.statement(query)
	if err != nil {
		return nil, err
	}
	return statement.(driver.StmtExecContext).ExecContext(ctx, args)
}

func (c preparingConn) statement(query string) (driver.Stmt, error) {
	if c.prepared[query] == nil {
		statement, err := c.Prepare(query)
		if err != nil {
			return nil, err
		}
		c.prepared[query] = statement
	}
	return c.prepared[query], nil
}

func (c preparingConn) Close() (err error) {
	for _, statement := range c.prepared {
		err = errors.Join(err, statement.Close())
	}
	return errors.Join(err, c.sqliteConn.Close())
}
