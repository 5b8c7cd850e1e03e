package plan

import (
	"context"
	_ "embed"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/store/postgres"
)

//go:embed schema1.sql
var schema1 string

//go:embed schema2.sql
var schema2 string

// columns are in the order of Item's fields.
const columns = `id, title, status, assignee, depends_on, description, priority, result, claimed, lease_seconds, lease_expires_at, ` +
	`created_at, created_by, claimed_at, claimed_by, finished_at, finished_by, last_failure, given_up_by`

func row(i Item) []any {
	return []any{
		i.ID, i.Title, i.Status, i.Assignee, i.DependsOn, i.Description, i.Priority, i.Result, i.Claimed, i.LeaseSeconds, i.LeaseEnds,
		i.CreatedAt, i.CreatedBy, i.ClaimedAt, i.ClaimedBy, i.FinishedAt, i.FinishedBy, i.LastFailure, i.GivenUpBy,
	}
}

// InPostgres returns the plan in the database at url, which came from the named setting.
func InPostgres(setting string, url settings.Secret) *Plan {
	return &Plan{pgStore{postgres.New(setting, url, postgres.Schema{Name: "todo", Migrations: []string{schema1, schema2}})}}
}

type pgStore struct{ *postgres.DB }

func (s pgStore) watch(ctx context.Context, changed func()) { s.Watch(ctx, "", changed) }

func (s pgStore) transact(ctx context.Context, a access, work func(context.Context, tx) error) error {
	if a == reading {
		return s.View(ctx, func(ctx context.Context, t pgx.Tx) error { return work(ctx, pgTx{Tx: t}) })
	}
	// The rules span rows (two new dependencies can make a cycle together), so changes
	// take turns. A claim blocks and frees nothing, so claims need only lock their row.
	lock := "pg_advisory_xact_lock"
	if a == claiming {
		lock += "_shared"
	}
	return s.Update(ctx, func(ctx context.Context, t pgx.Tx) error {
		var now time.Time
		if err := t.QueryRow(ctx, `SELECT clock_timestamp() FROM `+lock+`('todo_items'::regclass::oid::bigint)`).Scan(&now); err != nil {
			return err
		}
		if err := work(ctx, pgTx{t, now}); err != nil || a == claiming {
			return err
		}
		return s.Notify(ctx, t, "")
	})
}

type pgTx struct {
	pgx.Tx
	began time.Time
}

func (t pgTx) now() time.Time { return t.began }

func (t pgTx) items(ctx context.Context, clauses string, args ...any) ([]Item, error) {
	rows, _ := t.Query(ctx, `SELECT `+columns+` FROM todo_items `+clauses, args...)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Item])
}

func (t pgTx) get(ctx context.Context, ids ...string) (map[string]Item, error) {
	items, err := t.items(ctx, `WHERE id = ANY($1)`, ids)
	return byID(items), err
}

func (t pgTx) find(ctx context.Context, q Query) ([]Item, error) {
	status := q.Status
	inState := ""
	order := "seq"
	switch q.Status {
	case Ready:
		status = Pending
		inState = " AND NOT blocked"
		order = "priority DESC, seq"
	case Blocked:
		status = Pending
		inState = " AND blocked"
	}
	// With ANY and its column first in the order, the planner cannot choose to walk all the finished items by seq.
	const hasAssignee = `($2::text IS NULL OR assignee = ANY(ARRAY[$2]))`
	hasStatus := `($1 = '' OR status = $1)`
	if q.Assignee != nil {
		order = "assignee, " + order
	} else if status != "" && inState == "" {
		hasStatus = `status = ANY(ARRAY[$1])`
		order = "status, seq"
	}
	clauses := `WHERE ` + hasStatus + ` AND ` + hasAssignee + inState + ` ORDER BY ` + order + ` OFFSET $3 LIMIT $4`
	return t.items(ctx, clauses, status, q.Assignee, q.Offset, q.Limit)
}

func (t pgTx) tally(ctx context.Context) ([]group, error) {
	rows, _ := t.Query(ctx, `SELECT assignee, status, blocked, sum(items)::bigint FROM todo_counts GROUP BY 1, 2, 3 HAVING sum(items) > 0`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[group])
}

func (t pgTx) dependents(ctx context.Context, id string, limit int) ([]string, error) {
	// OFFSET 0 keeps the planner from walking the whole table in order.
	rows, _ := t.Query(ctx, `SELECT id FROM (SELECT id, seq FROM todo_items WHERE depends_on @> ARRAY[$1] AND id <> $1 OFFSET 0) d
		ORDER BY seq LIMIT $2`, id, limit)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// next draws candidates from three indexes, more of each than there can be
// claims under way, and locks only the one that it takes.
func (t pgTx) next(ctx context.Context, agent string, givenUp bool) (*Item, error) {
	const (
		wanted = `NOT blocked AND (($1 = ANY(given_up_by)) IS TRUE) = $3`
		open   = `status = 'pending' AND ` + wanted + ` AND assignee = `
		lapsed = `status = 'in_progress' AND ` + wanted + ` AND lease_expires_at <= $2`
		best   = ` ORDER BY priority DESC, seq LIMIT `
	)
	items, err := t.items(ctx, `WHERE seq = ANY(ARRAY(
			(SELECT seq FROM todo_items WHERE `+open+`''`+best+`256) UNION ALL
			(SELECT seq FROM todo_items WHERE `+open+`$1`+best+`256) UNION ALL
			(SELECT seq FROM todo_items WHERE `+lapsed+`)))
		AND (`+open+`'' OR `+open+`$1 OR `+lapsed+`) IS TRUE`+best+`1 FOR UPDATE SKIP LOCKED`, agent, t.began, givenUp)
	if len(items) == 0 {
		return nil, err
	}
	return &items[0], err
}

func (t pgTx) add(ctx context.Context, items []Item) error {
	if err := postgres.Copy(ctx, t.Tx, "todo_items", columns, items, row); err != nil {
		return err
	}
	return t.reblock(ctx, idsOf(items)...)
}

func (t pgTx) put(ctx context.Context, item Item) error {
	const update = `UPDATE todo_items SET (` + columns + `) =
		($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19) WHERE id = $1`
	if _, err := t.Exec(ctx, update, row(item)...); err != nil {
		return err
	}
	return t.reblock(ctx, item.ID)
}

// reblock corrects the blocked column of the given items and of those that depend on them.
func (t pgTx) reblock(ctx context.Context, ids ...string) error {
	_, err := t.Exec(ctx, `UPDATE todo_items item SET blocked = NOT blocked
		WHERE seq = ANY(ARRAY(SELECT seq FROM unnest($1::text[]) changed,
			LATERAL (SELECT seq FROM todo_items WHERE id = changed OR depends_on @> ARRAY[changed] OFFSET 0) touched))
		AND blocked <> EXISTS (SELECT FROM unnest(item.depends_on) needed
			WHERE (SELECT status FROM todo_items WHERE id = needed) IS DISTINCT FROM 'done')`, ids)
	return err
}

func (t pgTx) remove(ctx context.Context, id string) error {
	_, err := t.Exec(ctx, `DELETE FROM todo_items WHERE id = $1`, id)
	return err
}
