package journal

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/store/postgres"
)

//go:embed schema1.sql
var schema1 string

// A Database is a journal in PostgreSQL. Its catalogue holds the records too, so a search asks only for what is new.
type Database struct {
	db *postgres.DB

	// The turn guards these.
	turn
	catalogue *Catalogue
	edition   string
}

// InPostgres returns the journal in the database at url, which came from the named setting. It touches nothing.
func InPostgres(setting string, url settings.Secret) *Database {
	schema := postgres.Schema{Name: "memory", Migrations: []string{schema1}}
	return &Database{db: postgres.New(setting, url, schema), turn: make(turn, 1), catalogue: newCatalogue(keptEntry)}
}

func keptEntry(slot *Slot) (e Entry, err error) {
	err = json.Unmarshal(slot.line, &e)
	return e, err
}

// Close implements Journal.
func (d *Database) Close() error { return d.db.Close() }

// Describe connects and says to what, for doctor.
func (d *Database) Describe(ctx context.Context) (string, error) { return d.db.Describe(ctx) }

// View implements Journal.
func (d *Database) View(ctx context.Context, read func(*Catalogue) error) error {
	if err := d.take(ctx); err != nil {
		return err
	}
	defer d.putBack()
	if err := d.db.View(ctx, d.catchUp); err != nil {
		return err
	}
	return read(d.catalogue)
}

// Update implements Journal.
func (d *Database) Update(ctx context.Context, change func(*Catalogue) ([]Record, error)) error {
	return d.write(ctx, func(ctx context.Context, tx pgx.Tx) error {
		records, err := change(d.catalogue)
		if err != nil || len(records) == 0 {
			return err
		}
		if d.catalogue.wasteful() {
			if err := d.compact(ctx, tx); err != nil {
				return err
			}
		}
		rev := nextRev(d.catalogue.Rev) - 1
		return postgres.Copy(ctx, tx, "memory_journal", "rev, record", records, func(r Record) []any {
			rev++
			r.Rev = 0 // the column has it
			var line bytes.Buffer
			writeLine(&line, r)
			return []any{rev, bytes.TrimSpace(line.Bytes())}
		})
	})
}

// Compact implements Journal.
func (d *Database) Compact(ctx context.Context) error { return d.write(ctx, d.compact) }

func (d *Database) compact(ctx context.Context, tx pgx.Tx) error {
	var dead []int64
	for _, c := range d.catalogue.changes {
		if c.slot.Removed || c.rev != c.slot.Rev {
			dead = append(dead, c.rev)
		}
	}
	_, err := tx.Exec(ctx, `DELETE FROM memory_journal WHERE rev = ANY($1)`, dead)
	return err
}

// write runs work with a current catalogue while nobody else writes. So rows are committed in
// the order of their revs, and a reader that asks for those after its last misses none.
func (d *Database) write(ctx context.Context, work postgres.Work) error {
	if err := d.take(ctx); err != nil {
		return err
	}
	defer d.putBack()
	if d.catalogue.Rev == 0 {
		// The first reading is long, and other writers need not wait for it.
		if err := d.db.View(ctx, d.catchUp); err != nil {
			return err
		}
	}
	return d.db.Update(ctx, func(ctx context.Context, tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock('memory_journal'::regclass::oid::bigint)`); err != nil {
			return err
		}
		if err := d.catchUp(ctx, tx); err != nil {
			return err
		}
		return work(ctx, tx)
	})
}

// catchUp reads the new rows, or all if the old ones have changed. A restored backup may have the same edition, but lacks the last row.
func (d *Database) catchUp(ctx context.Context, tx pgx.Tx) error {
	var (
		edition        string
		hasLast, grown bool
	)
	err := tx.QueryRow(ctx, `SELECT (SELECT coalesce(max(edition::text), '') FROM memory_edition),
		EXISTS (SELECT FROM memory_journal WHERE rev = $1), (SELECT coalesce(max(rev), 0) > $1 FROM memory_journal)`,
		d.catalogue.Rev).Scan(&edition, &hasLast, &grown)
	switch {
	case err != nil:
		return err
	case edition != d.edition || !hasLast:
		d.catalogue = newCatalogue(keptEntry)
		d.edition = edition
	case !grown:
		return nil
	}
	var (
		rev  int64
		line []byte
	)
	rows, _ := tx.Query(ctx, `SELECT rev, record FROM memory_journal WHERE rev > $1 ORDER BY rev`, d.catalogue.Rev)
	_, err = pgx.ForEachRow(rows, []any{&rev, &line}, func() error {
		var r Record
		if err := json.Unmarshal(line, &r); err != nil || r.ID == "" {
			return fmt.Errorf("the row of memory_journal with rev %d is not a note with an id; mend or delete it", rev)
		}
		r.Rev = rev
		d.catalogue.apply(r, place{size: len(line), line: line})
		return nil
	})
	return err
}
