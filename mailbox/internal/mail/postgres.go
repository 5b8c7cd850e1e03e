package mail

import (
	"context"
	_ "embed"

	"github.com/jackc/pgx/v5"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/store/postgres"
)

//go:embed schema1.sql
var schema1 string

// columns are in the order of Message's fields.
const columns = `id, sender, recipient, content, sent_at, read, reply_to, recipients`

func row(m Message) []any {
	return []any{m.ID, m.Sender, m.Recipient, m.Content, m.Timestamp, m.Read, m.ReplyTo, m.Recipients}
}

// InPostgres returns an agent's mailbox in the database at url, which came from the named setting.
func InPostgres(setting string, url settings.Secret, agent string) *Box {
	schema := postgres.Schema{Name: "mailbox", Migrations: []string{schema1}}
	return &Box{agent: agent, store: pgStore{postgres.New(setting, url, schema)}}
}

type pgStore struct{ *postgres.DB }

func (s pgStore) view(ctx context.Context, w work) error {
	return s.View(ctx, func(ctx context.Context, t pgx.Tx) error { return w(ctx, pgTx{t, s.DB}) })
}

func (s pgStore) update(ctx context.Context, agent string, w work) error {
	return s.Update(ctx, func(ctx context.Context, t pgx.Tx) error {
		if _, err := t.Exec(ctx, `SELECT pg_advisory_xact_lock('mailbox_messages'::regclass::oid::integer, hashtext($1))`, agent); err != nil {
			return err
		}
		return w(ctx, pgTx{t, s.DB})
	})
}

func (s pgStore) watch(ctx context.Context, recipient string, changed func()) {
	s.Watch(ctx, recipient, changed)
}

func (s pgStore) checkIn(ctx context.Context, v visit) error {
	return s.Update(ctx, func(ctx context.Context, t pgx.Tx) error {
		_, err := t.Exec(ctx, `INSERT INTO mailbox_agents VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET last_seen = $2`, v.Name, v.LastSeen)
		return err
	})
}

func (s pgStore) visits(ctx context.Context) (all []visit, err error) {
	err = s.View(ctx, func(ctx context.Context, t pgx.Tx) (err error) {
		rows, _ := t.Query(ctx, `SELECT name, last_seen FROM mailbox_agents`)
		all, err = pgx.CollectRows(rows, pgx.RowToStructByPos[visit])
		return err
	})
	return all, err
}

type pgTx struct {
	pgx.Tx
	db *postgres.DB
}

func (t pgTx) get(ctx context.Context, ids ...string) ([]Message, error) {
	rows, _ := t.Query(ctx, `SELECT `+columns+` FROM mailbox_messages WHERE id = ANY($1)`, ids)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Message])
}

func (t pgTx) find(ctx context.Context, f Filter, offset, limit int, take func(Message) bool) error {
	// With ANY and this order, the planner cannot choose to walk everyone's old mail by seq.
	order := "recipient, seq"
	if f.Recipient == "" {
		order = "seq"
	}
	rows, _ := t.Query(ctx, `SELECT `+columns+` FROM mailbox_messages
		WHERE ($1 = '' OR recipient = ANY(ARRAY[$1])) AND ($2 = '' OR sender = $2) AND NOT ($3 AND read)
		ORDER BY `+order+` OFFSET $4 LIMIT $5`, f.Recipient, f.Sender, f.UnreadOnly, offset, limit)
	defer rows.Close()
	for rows.Next() {
		if m, err := pgx.RowToStructByPos[Message](rows); err != nil || !take(m) {
			return err
		}
	}
	return rows.Err()
}

func (t pgTx) routes(ctx context.Context, recipient string) ([]route, error) {
	rows, _ := t.Query(ctx, `SELECT recipient, sender, total, unread FROM mailbox_routes
		WHERE total > 0 AND ($1 = '' OR recipient = $1)`, recipient)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[route])
}

func (t pgTx) active(ctx context.Context, name string) (found bool, err error) {
	err = t.QueryRow(ctx, `SELECT EXISTS (SELECT FROM mailbox_routes
		WHERE sender = $1 AND total > 0 OR recipient = $1 AND unread < total)`, name).Scan(&found)
	return found, err
}

func (t pgTx) add(ctx context.Context, m Message) (bool, error) {
	tag, err := t.Exec(ctx, `INSERT INTO mailbox_messages (`+columns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (id) DO NOTHING`, row(m)...)
	if err != nil {
		return false, err
	}
	return tag.RowsAffected() == 1, t.db.Notify(ctx, t.Tx, m.Recipient)
}

func (t pgTx) addAll(ctx context.Context, all []Message) error {
	return postgres.Copy(ctx, t.Tx, "mailbox_messages", columns, all, row)
}

func (t pgTx) mark(ctx context.Context, recipient string, read bool, ids ...string) error {
	_, err := t.Exec(ctx, `UPDATE mailbox_messages SET read = $2
		WHERE id = ANY($3) AND (recipient = $1 AND read <> $2) IS TRUE`, recipient, read, ids)
	if err != nil || read {
		return err
	}
	return t.db.Notify(ctx, t.Tx, recipient)
}

func (t pgTx) remove(ctx context.Context, recipient, id string) error {
	_, err := t.Exec(ctx, `DELETE FROM mailbox_messages WHERE id = $2 AND recipient = $1`, recipient, id)
	return err
}
