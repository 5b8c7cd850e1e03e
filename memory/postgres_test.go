package main

import (
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/pgtest"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestARunningServerFollowsItsDatabase(t *testing.T) {
	cluster := pgtest.Start(t)
	url := cluster.URL(t)
	store := "MEMORY_DATABASE_URL=" + url
	c := on(t, store)
	add(c, "a", "walrus")
	lost := add(c, "lost", "walrus")
	servetest.Equal(t, found(c, "walrus"), "lost a")
	servetest.Contains(t, command(t, store, "doctor"), "on PostgreSQL", "memories: 2")

	// A restored backup has the edition that it had, and fewer rows.
	pgtest.Exec(t, url, `SET session_replication_role = replica; DELETE FROM memory_journal WHERE record->>'id' = '`+lost+`'`)
	add(on(t, store), "b", "walrus")
	servetest.Equal(t, found(c, "walrus"), "b a")

	pgtest.Exec(t, url, `UPDATE memory_journal SET record = replace(record::text, 'walrus', 'beluga')::json WHERE record->>'name' = 'a'`)
	servetest.Equal(t, [2]string{found(c, "beluga"), found(c, "walrus")}, [2]string{"a", "b"})

	big := add(c, "big", strings.Repeat("x", 600_000))
	for range 3 {
		c.OK("update_memory", args{"id": big, "name": "still big"})
	}
	servetest.Equal(t, pgtest.Exec(t, url, `SELECT FROM memory_journal`), 4) // of 6 that were written

	cluster.Crash()
	servetest.Lacks(t, c.Fail("search_memory", args{"query": "beluga"}, "MEMORY_DATABASE_URL", "unavailable"), pgtest.Password)
	cluster.Resume()
	servetest.Equal(t, found(c, "beluga"), "a")

	pgtest.Exec(t, url, `DROP TABLE memory_journal, memory_edition`)
	c.Fail("list_memory", nil, "have been dropped")
	add(c, "afresh", "beluga")
	servetest.Equal(t, found(c, "beluga"), "afresh")
}
