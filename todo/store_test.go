package main

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/storetest"
	"github.com/mcps/mcps/todo/internal/plan"
)

// testAgainstAModel makes random calls, then works out from the plain list what every other view must say.
func testAgainstAModel(t *testing.T, store string) {
	c := servetest.Start(t, server(), store, asAdmin, "MCP_MAX_OUTPUT=10000000")
	servetest.Property(t, func(rt *rapid.T) {
		agent := rand.Text()
		id := rapid.Map(rapid.SampledFrom([]string{"a", "b", "c"}), func(s string) string { return agent + s })
		c.OK("add_todos", args{"items": []args{
			{"id": agent + "a", "title": "A", "assignee": agent},
			{"id": agent + "b", "title": "B", "assignee": agent, "depends_on": agent + "a"},
			{"id": agent + "c", "title": "C", "assignee": agent},
		}})
		for range 4 {
			names := []string{"add_todo_dependency", "update_todo_status", "remove_todo_dependency", "remove_todo"}
			name := rapid.SampledFrom(names).Draw(rt, "tool")
			a := args{"id": id.Draw(rt, "id")}
			if name == "update_todo_status" {
				a["status"] = rapid.SampledFrom([]string{"done", "pending", "in_progress", "failed"}).Draw(rt, "status")
				a["result"] = "R"
			} else if name != "remove_todo" {
				a["depends_on"] = id.Draw(rt, "needed")
			}
			c.Call(t.Context(), name, a)
		}
		mine := args{"assignee": agent}
		items := servetest.Get[listResult[plan.Item]](c, "list_todos", mine).Items
		for column, name := range map[string]string{plan.Ready: "get_ready_todos", plan.Blocked: "get_blocked_todos"} {
			var want []string
			for _, card := range cards(items) {
				if card.column == column {
					want = append(want, card.ID)
				}
			}
			if got := strings.Fields(ids(c, name, mine)); !slices.Equal(got, want) {
				rt.Fatalf("%s gave %v, want %v, of %v", name, got, want, items)
			}
		}
	})
}

func testImport(t *testing.T, store string) {
	source := filepath.Join(t.TempDir(), "todos.json")
	servetest.Must(t, os.WriteFile(source, []byte(`{"items": [
		{"id": "b", "title": "Zürich \u003c東\u003e", "status": "pending", "assignee": "", "depends_on": ["a"]},
		{"id": "c", "title": "C", "status": "pending", "assignee": "", "depends_on": ["gone"]},
		{"id": "a", "title": "A", "status": "done", "assignee": "x", "result": "R", "priority": 2}]}`), 0o600))
	for _, want := range []string{"imported: 3", "id: 3"} {
		out, _ := servetest.Run(t, server(), []string{store}, "import", source)
		servetest.Contains(t, out, want)
	}
	from, to := servetest.Start(t, server(), "TODO_FILE_PATH="+source), servetest.Start(t, server(), store)
	for _, name := range []string{"list_todos", "get_ready_todos", "get_blocked_todos", "get_todo_status"} {
		servetest.Equal(t, to.OK(name, nil), from.OK(name, nil))
	}
	servetest.Contains(t, to.OK("get_blocked_todos", nil), `"id":"gone","title":"","status":"missing"`)
}

func TestAFullDiskLosesNothing(t *testing.T) {
	c := storetest.SpawnOnFullDisk(t, "mcp-todo", asAdmin, "TODO_FILE_PATH="+filepath.Join(t.TempDir(), "todos.json"))
	c.OK("add_todo", args{"id": "a", "title": "A"})
	c.Fail("add_todos", args{"items": numbered(0, 500)}, "nothing was changed")
	c.OK("add_todo", args{"id": "b", "title": "B"})
	servetest.Equal(t, ids(c, "list_todos", nil), "a b")
}
