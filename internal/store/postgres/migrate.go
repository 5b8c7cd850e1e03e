package postgres

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"
)

var createTable = regexp.MustCompile(`CREATE TABLE (\w+) \(`)

// migrate brings the tables up to date. An up-to-date database needs no right to create anything.
func (db *DB) migrate(ctx context.Context, tx pgx.Tx) error {
	latest := len(db.schema.Migrations)
	if version, err := db.version(ctx, tx); err != nil || version == latest {
		return err
	}
	// Processes that start together queue here, and all but the first find the work done.
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext('mcps_migrations'));
		CREATE TABLE IF NOT EXISTS mcps_migrations (store text PRIMARY KEY, version integer NOT NULL)`); err != nil {
		return err
	}
	version, err := db.version(ctx, tx)
	if err != nil {
		return err
	}
	for _, script := range db.schema.Migrations[version:] {
		if _, err := tx.Exec(ctx, script); err != nil {
			return err
		}
	}
	const record = `INSERT INTO mcps_migrations VALUES ($1, $2) ON CONFLICT (store) DO UPDATE SET version = $2`
	_, err = tx.Exec(ctx, record, db.schema.Name, latest)
	return err
}

func (db *DB) version(ctx context.Context, tx pgx.Tx) (version int, err error) {
	var exists bool
	const hasTable = `SELECT EXISTS (SELECT FROM pg_tables WHERE tablename = 'mcps_migrations' AND schemaname = current_schema())`
	err = tx.QueryRow(ctx, hasTable).Scan(&exists)
	if err != nil || !exists {
		return 0, err
	}
	err = tx.QueryRow(ctx, `SELECT coalesce(max(version), 0) FROM mcps_migrations WHERE store = $1`, db.schema.Name).Scan(&version)
	if latest := len(db.schema.Migrations); version > latest {
		return 0, fmt.Errorf("the database of %s has schema version %d, and this release knows only %d; use a newer release",
			db.setting, version, latest)
	}
	if err != nil || version == 0 {
		return 0, err
	}
	return db.unlessDropped(ctx, tx, version)
}

// unlessDropped returns the recorded version if its tables are there, and 0 if all of them are gone.
func (db *DB) unlessDropped(ctx context.Context, tx pgx.Tx, version int) (int, error) {
	var tables []string
	for _, match := range createTable.FindAllStringSubmatch(strings.Join(db.schema.Migrations[:version], "\n"), -1) {
		tables = append(tables, match[1])
	}
	rows, _ := tx.Query(ctx, `SELECT name FROM unnest($1::text[]) name WHERE to_regclass(name) IS NULL`, tables)
	missing, err := pgx.CollectRows(rows, pgx.RowTo[string])
	switch {
	case err != nil || len(missing) == 0:
		return version, err
	case len(missing) == len(tables):
		return 0, nil
	}
	return 0, fmt.Errorf("the database of %s has lost %s; restore a backup, or start afresh with DROP TABLE IF EXISTS %s",
		db.setting, strings.Join(missing, " and "), strings.Join(tables, ", "))
}
