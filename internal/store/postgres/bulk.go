package postgres

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Copy adds a row for each record. columns is a list as SELECT takes it.
func Copy[T any](ctx context.Context, tx pgx.Tx, table, columns string, records []T, row func(T) []any) error {
	rows := pgx.CopyFromSlice(len(records), func(i int) ([]any, error) { return row(records[i]), nil })
	if _, err := tx.CopyFrom(ctx, pgx.Identifier{table}, strings.Split(columns, ", "), rows); err != nil || len(records) < 1000 {
		return err
	}
	// Until autovacuum comes round, the planner would take the table for a small one.
	_, err := tx.Exec(ctx, "ANALYZE "+pgx.Identifier{table}.Sanitize())
	return err
}
