package postgres

import (
	"context"
	"errors"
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
