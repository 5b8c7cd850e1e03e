package postgres

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
)

// analyzeFrom is how many new rows make it worth renewing a table's statistics.
const analyzeFrom = 1000

// Copy adds a row for each record. columns is a list as SELECT takes it.
func Copy[T any](ctx context.Context, tx pgx.Tx, table, columns string, records []T, row func(T) []any) error {
	rows := pgx.CopyFromSlice(len(records), func(i int) ([]any, error) { return row(records[i]), nil })
	if _, err := tx.CopyFrom(ctx, pgx.Identifier{table}, strings.Split(columns, ", "), rows); err != nil {
		return err
	}
	if len(records) < analyzeFrom {
		return nil
	}
	// Until autovacuum comes round, the planner would take the table for a small one.
	_, err := tx.Exec(ctx, "ANALYZE "+pgx.Identifier{table}.Sanitize())
	return err
}
