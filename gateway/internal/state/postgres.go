package state

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/store/postgres"
)

const schema1 = `
CREATE TABLE gateway_records (
	kind    text NOT NULL,
	id      text NOT NULL,
	expires timestamptz NOT NULL,
	value   json NOT NULL,
	PRIMARY KEY (kind, id)
);
CREATE INDEX ON gateway_records (expires)`

// InDatabase returns a store in PostgreSQL, whose URL came from the named setting. It connects on first use.
func InDatabase(setting string, url settings.Secret) Store {
	return database{postgres.New(setting, url, postgres.Schema{Name: "gateway", Migrations: []string{schema1}})}
}

type database struct{ *postgres.DB }

func query(ctx context.Context, tx pgx.Tx, kind, id string) ([]json.RawMessage, error) {
	sql, args := "SELECT value FROM gateway_records WHERE kind = $1 AND expires > now()", []any{kind}
	if id != "" {
		sql += " AND id = $2"
		args = append(args, id)
	}
	rows, _ := tx.Query(ctx, sql, args...) // CollectRows returns its error
	return pgx.CollectRows(rows, pgx.RowTo[json.RawMessage])
}

func (d database) read(ctx context.Context, kind, id string) (values []json.RawMessage, err error) {
	err = d.View(ctx, func(ctx context.Context, tx pgx.Tx) error {
		values, err = query(ctx, tx, kind, id)
		return err
	})
	return values, err
}

func (d database) update(
	ctx context.Context,
	kind, id string,
	expires time.Time,
	change func(json.RawMessage) (json.RawMessage, error),
) error {
	return d.Update(ctx, func(ctx context.Context, tx pgx.Tx) error {
		// A row lock would not cover a record that does not exist yet.
		if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock(hashtext($1), hashtext($2))", kind, id); err != nil {
			return err
		}
		found, err := query(ctx, tx, kind, id)
		if err != nil {
			return err
		}
		value, err := change(append(found, nil)[0])
		if err != nil {
			return err
		}
		_, err = tx.Exec(ctx, "DELETE FROM gateway_records WHERE kind = $1 AND id = $2 OR expires < now()", kind, id)
		if err != nil || value == nil {
			return err
		}
		_, err = tx.Exec(ctx, "INSERT INTO gateway_records VALUES ($1, $2, $3, $4)", kind, id, expires, value)
		return err
	})
}
