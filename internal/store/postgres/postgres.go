// Package postgres is what a store needs of PostgreSQL beyond its own SQL: a
// connection made on first use, versioned migrations, transactions that are
// repeated where that is safe, and notifications that outlast a restart.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/store/await"
	"github.com/mcps/mcps/internal/system/background"
)

const (
	connectTime = 5 * time.Second
	callTime    = 30 * time.Second
	closeTime   = time.Second
	attempts    = 3
	// maxWriters is one less than the connections of the smallest default pool.
	// Writers that queue for a lock so leave a connection for readers.
	maxWriters = 3
)

// A frozen client must not hold locks for ever, and a plan made for one value
// of a filter can be a scan of the whole table for another.
const tuning = `; SET LOCAL idle_in_transaction_session_timeout = '20s'` +
	`; SET LOCAL plan_cache_mode = force_custom_plan; SET LOCAL jit = off`

const (
	beginView   = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
	beginUpdate = "BEGIN ISOLATION LEVEL READ COMMITTED"
)

// A Schema is the tables of one store.
type Schema struct {
	// Name names the store's notifications and its row in mcps_migrations.
	Name string
	// Migrations are SQL scripts. What a released one makes never changes; the next is appended.
	// They run again once their tables have been dropped, so they make a function with CREATE OR REPLACE.
	Migrations []string
}

// A DB is one store's database.
type DB struct {
	schema   Schema
	setting  string
	pool     func() (*pgxpool.Pool, error)
	writers  chan struct{} // holds a value for each update under way
	migrated atomic.Bool
}

// New returns the database at url, which came from the named setting. It connects on first use.
func New(setting string, url settings.Secret, schema Schema) *DB {
	db := &DB{schema: schema, setting: setting, writers: make(chan struct{}, maxWriters)}
	db.pool = sync.OnceValues(func() (*pgxpool.Pool, error) { return db.newPool(url) })
	return db
}

func (db *DB) newPool(url settings.Secret) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(strings.TrimSpace(string(url)))
	if err != nil {
		// The parser's own message would quote the value.
		return nil, fmt.Errorf("%s must look like postgres://user:password@host:5432/database, with valid options and readable certificates",
			db.setting)
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTime
	}
	if config.ConnConfig.RuntimeParams["application_name"] == "" {
		config.ConnConfig.RuntimeParams["application_name"] = "mcps-" + db.schema.Name
	}
	return pgxpool.NewWithConfig(context.Background(), config)
}

// Close ends the connections. It does not wait long for a database that has stopped
// answering, which rolls back what is unfinished once it sees that they are gone.
func (db *DB) Close() error {
	closed := make(chan struct{})
	background.Go(func() {
		defer close(closed)
		if pool, err := db.pool(); err == nil {
			pool.Close()
		}
	})
	select {
	case <-closed:
	case <-time.After(closeTime):
	}
	return nil
}

// Work is the body of a transaction. It may be run more than once.
type Work func(context.Context, pgx.Tx) error

// View runs work on one consistent state of the database.
func (db *DB) View(ctx context.Context, work Work) error {
	return db.run(ctx, beginView, work)
}

// Update runs work and commits what it did, unless it fails.
func (db *DB) Update(ctx context.Context, work Work) error {
	return db.run(ctx, beginUpdate, work)
}

// run gives a call callTime, unless ctx has a deadline of its own.
func (db *DB) run(ctx context.Context, begin string, work Work) error {
	if _, ok := ctx.Deadline(); !ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, callTime)
		defer cancel()
	}
	if !db.migrated.Load() {
		if err := db.transact(ctx, beginUpdate, db.migrate); err != nil {
			return err
		}
		db.migrated.Store(true)
	}
	if begin == beginUpdate {
		select {
		case db.writers <- struct{}{}:
			defer func() { <-db.writers }()
		case <-ctx.Done():
			return fmt.Errorf("the database of %s %w: %w", db.setting, await.ErrUnavailable, ctx.Err())
		}
	}
	err := db.transact(ctx, begin, work)
	if c := code(err); c == undefinedTable || c == undefinedColumn {
		// This call fails, so that the loss does not pass in silence.
		db.migrated.Store(false)
		return fmt.Errorf("nothing was changed, because the tables in the database of %s have been dropped or replaced; "+
			"unless a restore is under way, repeat the call, which makes them anew if they are gone", db.setting)
	}
	return err
}

// transact repeats a transaction that failed in a way that is known to have changed nothing.
func (db *DB) transact(ctx context.Context, begin string, work Work) error {
	pool, err := db.pool()
	if err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		committing := false
		err := pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{BeginQuery: begin + tuning}, func(tx pgx.Tx) error {
			err := work(ctx, tx)
			committing = err == nil && begin == beginUpdate
			return err
		})
		_, refused := errors.AsType[*pgconn.ConnectError](err)
		again := attempt < attempts && ctx.Err() == nil && !refused
		switch {
		case err == nil:
			return nil
		case again && code(err) == deadlock:
			continue
		case outage(err) && committing:
			return fmt.Errorf("the database of %s did not confirm the change, so check whether it was made before repeating it: %w", db.setting, err)
		case outage(err) && again:
			pool.Reset() // after a restart, every idle connection is dead
		case outage(err):
			return fmt.Errorf("the database of %s %w: %w", db.setting, await.ErrUnavailable, err)
		case code(err) == undefinedSchema:
			return fmt.Errorf("the database of %s lacks the schema in its search_path; make that with CREATE SCHEMA", db.setting)
		case refused || code(err) != "":
			return fmt.Errorf("the database of %s refused: %w", db.setting, err)
		default:
			return err
		}
	}
}

// These are PostgreSQL's codes for errors.
const (
	deadlock        = "40P01"
	undefinedTable  = "42P01"
	undefinedColumn = "42703"
	undefinedSchema = "3F000"
)

func code(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	}
	return ""
}

// outage tells a database that is down or out of reach from one that says no.
func outage(err error) bool {
	if c := code(err); c != "" {
		// Connection failures, shutdown and start, and too many connections.
		return strings.HasPrefix(c, "08") || strings.HasPrefix(c, "57P") || c == "53300"
	}
	_, network := errors.AsType[net.Error](err)
	hungUp := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
	return network || hungUp || pgconn.SafeToRetry(err)
}

// Describe connects and says to what, for doctor.
func (db *DB) Describe(ctx context.Context) (found string, err error) {
	err = db.View(ctx, func(ctx context.Context, tx pgx.Tx) error {
		const describe = `SELECT format('database %s on PostgreSQL %s', current_database(), current_setting('server_version'))`
		return tx.QueryRow(ctx, describe).Scan(&found)
	})
	return found, err
}
