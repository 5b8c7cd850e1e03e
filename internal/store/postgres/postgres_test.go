package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/store/await"
	"github.com/mcps/mcps/internal/testing/pgtest"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func open(t *testing.T, url string, migrations ...string) *DB {
	db := New("TEST_URL", settings.Secret(url), Schema{Name: "test", Migrations: migrations})
	t.Cleanup(func() { db.Close() })
	return db
}

func nothing(context.Context, pgx.Tx) error { return nil }

func TestDatabase(t *testing.T) {
	cluster := pgtest.Start(t)
	const first, second = `CREATE TABLE runs (n int)`, `INSERT INTO runs VALUES (1)`

	t.Run("each migration runs once however many race", func(t *testing.T) {
		url := cluster.URL(t)
		for _, migrations := range [][]string{{first}, {first, second}} {
			var starts sync.WaitGroup
			for range 8 {
				starts.Go(func() { servetest.Equal(t, open(t, url, migrations...).View(t.Context(), nothing), nil) })
			}
			starts.Wait()
		}
		servetest.Equal(t, pgtest.Exec(t, url, `SELECT FROM runs`), 1)
		servetest.Contains(t, open(t, url, first).View(t.Context(), nothing).Error(), "version 2", "newer release")
	})

	t.Run("dropped tables are reported, and then made anew", func(t *testing.T) {
		url := cluster.URL(t)
		db := open(t, url, first, `CREATE TABLE laps (n int)`)
		insert := func() string {
			return fmt.Sprint(db.Update(t.Context(), func(ctx context.Context, tx pgx.Tx) error {
				_, err := tx.Exec(ctx, `INSERT INTO runs VALUES ($1)`, 1)
				return err
			}))
		}
		const fine = "<nil>"
		servetest.Equal(t, insert(), fine)
		for _, tables := range []string{"runs, laps", "runs, laps, mcps_migrations"} {
			pgtest.Exec(t, url, "DROP TABLE "+tables)
			servetest.Contains(t, insert(), "TEST_URL have been dropped", "repeat the call")
			servetest.Equal(t, insert(), fine)
		}

		// What is left of a store is not built over.
		pgtest.Exec(t, url, "DROP TABLE runs")
		servetest.Contains(t, insert(), "have been dropped")
		servetest.Contains(t, insert(), "has lost runs", "DROP TABLE IF EXISTS runs, laps")

		_, schema, _ := strings.Cut(url, "search_path=")
		pgtest.Exec(t, url, "DROP SCHEMA "+schema+" CASCADE")
		servetest.Contains(t, insert(), "CREATE SCHEMA")
	})

	t.Run("failures name the setting and not the password", func(t *testing.T) {
		for _, url := range []string{"postgres://u:wrong-word@:x", strings.Replace(cluster.URL(t), pgtest.Password, "wrong-word", 1)} {
			err := open(t, url).View(t.Context(), nothing)
			servetest.Contains(t, err.Error(), "TEST_URL")
			servetest.Lacks(t, err.Error(), "wrong-word", "unavailable")
		}
	})

	t.Run("calls and notifications outlast a crash", func(t *testing.T) {
		url := cluster.URL(t)
		db, idle := open(t, url, first), open(t, url, first)
		servetest.Must(t, idle.View(t.Context(), nothing))
		changes := make(chan struct{}, 16)
		go db.Watch(t.Context(), "mine", func() { changes <- struct{}{} })
		<-changes

		cluster.Crash()
		servetest.Equal(t, errors.Is(db.View(t.Context(), nothing), await.ErrUnavailable), true)
		cluster.Resume()
		<-changes
		servetest.Must(t, idle.Update(t.Context(), func(ctx context.Context, tx pgx.Tx) error { return idle.Notify(ctx, tx, "mine") }))
		<-changes
	})
}

func TestWritersThatQueueForALockLeaveAConnectionForReaders(t *testing.T) {
	url := pgtest.Start(t).URL(t)
	db := open(t, url+"&pool_max_conns=4")
	servetest.Must(t, db.View(t.Context(), nothing))
	holder, err := pgx.Connect(t.Context(), url)
	servetest.Must(t, err)
	defer holder.Close(t.Context())
	_, err = holder.Exec(t.Context(), `SELECT pg_advisory_lock(1)`)
	servetest.Must(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			err := db.Update(ctx, func(ctx context.Context, tx pgx.Tx) error {
				_, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(1)`)
				return err
			})
			servetest.Equal(t, errors.Is(err, context.Canceled), true)
		})
	}
	servetest.Eventually(t, "writers queue", func() bool {
		return pgtest.Exec(t, url, `SELECT FROM pg_locks WHERE NOT granted`) >= maxWriters
	})
	servetest.Equal(t, db.View(t.Context(), nothing), nil)
	cancel()
	writers.Wait()
}

func TestCloseDoesNotWaitForACallThatNeverEnds(t *testing.T) {
	db := open(t, pgtest.Start(t).URL(t))
	// The connection is in use throughout, as it is while a frozen database keeps it from being wound up.
	err := db.View(t.Context(), func(context.Context, pgx.Tx) error { return db.Close() })
	servetest.Equal(t, err, nil)
}
