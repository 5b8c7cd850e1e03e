package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/mcps/mcps/internal/backoff"
)

// Notify wakes those who watch topic, when tx commits.
func (db *DB) Notify(ctx context.Context, tx pgx.Tx, topic string) error {
	_, err := tx.Exec(ctx, `SELECT pg_notify($1, $2)`, db.channel(), topic)
	return err
}

// Watch is an await.Watch of one topic or, given "", of all. It has a connection
// of its own, and reports a change after each reconnection, for what it missed.
func (db *DB) Watch(ctx context.Context, topic string, changed func()) {
	reconnect := backoff.Policy{First: 100 * time.Millisecond, Longest: time.Second}
	for failures := 1; ; failures++ {
		_ = db.listen(ctx, topic, changed) // the waiter's own queries report an outage
		select {
		case <-ctx.Done():
			return
		case <-time.After(reconnect.Pause(failures)):
		}
	}
}

func (db *DB) listen(ctx context.Context, topic string, changed func()) error {
	pool, err := db.pool()
	if err != nil {
		return err
	}
	conn, err := pgx.ConnectConfig(ctx, pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := conn.Exec(ctx, "LISTEN "+pgx.Identifier{db.channel()}.Sanitize()); err != nil {
		return err
	}
	changed()
	for {
		notification, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		if topic == "" || notification.Payload == topic {
			changed()
		}
	}
}

func (db *DB) channel() string { return "mcps_" + db.schema.Name }
