package main

import (
	"fmt"
	"testing"

	"github.com/mcps/mcps/internal/postgres/pgtest"
	"github.com/mcps/mcps/internal/servetest"
	"github.com/mcps/mcps/internal/storetest"
)

// BenchmarkPostgres shows the cost of each call at two sizes. Every second item depends on the one before.
func BenchmarkPostgres(b *testing.B) {
	cluster, program := pgtest.Start(b), servetest.Build(b, "todo")
	for _, rows := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			c := storetest.Spawn(b, program, asAdmin, "TODO_DATABASE_URL="+cluster.URL(b))
			for from := 0; from < rows; from += 5000 {
				items := numbered(from, from+5000)
				for i := 1; i < len(items); i += 2 {
					items[i]["depends_on"] = items[i-1]["id"]
				}
				c.OK("add_todos", args{"items": items})
			}
			const calls = 200
			measure := func(name string, call func(i int)) { b.ReportMetric(storetest.Time(calls, call), "ms/"+name) }
			for round := 0; b.Loop(); round++ {
				var taken [calls]string
				measure("add", func(i int) { c.OK("add_todo", args{"id": fmt.Sprint(round, "-", i), "title": "More"}) })
				measure("claim", func(i int) { taken[i] = claim(c, args{"agent_name": "a"}) })
				measure("finish", func(i int) { c.OK("update_todo_status", args{"id": taken[i], "status": "done"}) })
				measure("list", func(int) { c.OK("list_todos", args{"limit": 20}) })
				measure("ready", func(int) { c.OK("get_ready_todos", args{"limit": 20}) })
				measure("blocked", func(int) { c.OK("get_blocked_todos", args{"limit": 20}) })
				measure("status", func(int) { c.OK("get_todo_status", nil) })
			}
		})
	}
}
