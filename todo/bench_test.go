package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/mcps/mcps/internal/testing/pgtest"
	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/storetest"
)

// stored writes a file of n items. The first half are done, and every second one depends on the one before.
func stored(b *testing.B, n int) string {
	items := numbered(0, n)
	for i, item := range items {
		item["status"] = "pending"
		if i < n/2 {
			item["status"], item["assignee"] = "done", fmt.Sprint("a", i%8)
		}
		if i%2 == 1 {
			item["depends_on"] = []any{items[i-1]["id"]}
		}
	}
	path := filepath.Join(b.TempDir(), "todos.json")
	content, _ := json.Marshal(args{"items": items})
	servetest.Must(b, os.WriteFile(path, content, 0o600))
	return path
}

// BenchmarkPostgres shows the cost of each call at two sizes.
func BenchmarkPostgres(b *testing.B) {
	cluster, program := pgtest.Start(b), servetest.Build(b, "todo")
	for _, rows := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			env := []string{asAdmin, "TODO_DATABASE_URL=" + cluster.URL(b)}
			if out, status := servetest.Run(b, server(), env, "import", stored(b, rows)); status != 0 {
				b.Fatal(out)
			}
			c := storetest.Spawn(b, program, env...)
			const calls = 200
			measure := func(name string, call func(i int)) { b.ReportMetric(storetest.Time(calls, call), "ms/"+name) }
			for round := 0; b.Loop(); round++ {
				var taken [calls]string
				measure("add", func(i int) { c.OK("add_todo", args{"id": fmt.Sprint(round, "-", i), "title": "More"}) })
				measure("claim", func(i int) { taken[i] = claim(c, args{"agent_name": "a"}) })
				measure("finish", func(i int) { c.OK("update_todo_status", args{"id": taken[i], "status": "done"}) })
				measure("list", func(int) { c.OK("list_todos", args{"status": "pending", "limit": 20}) })
				measure("unassigned", func(int) { c.OK("list_todos", args{"unassigned": true, "limit": 20}) })
				measure("ready", func(int) { c.OK("get_ready_todos", args{"limit": 20}) })
				measure("blocked", func(int) { c.OK("get_blocked_todos", args{"limit": 20}) })
				measure("status", func(int) { c.OK("get_todo_status", nil) })
			}
		})
	}
}
