package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mcps/mcps/internal/testing/pgtest"
	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/todo/internal/plan"
)

// released holds a file and a pg_dump that release 07cb3d3 wrote, and what its list_todos said of both.
const released = "testdata/07cb3d3"

func TestAReleasedFileOpensWhole(t *testing.T) {
	folder := t.TempDir()
	servetest.Must(t, os.CopyFS(folder, os.DirFS(released)))
	goesOnFromTheRelease(t, "TODO_FILE_PATH="+filepath.Join(folder, "todos.json"))
}

func TestAReleasedDatabaseIsMigratedWholeAndOutlastsADrop(t *testing.T) {
	url := pgtest.Start(t).URL(t)
	pgtest.Exec(t, url, servetest.Read(t, released, "dump.sql"))
	c := goesOnFromTheRelease(t, "TODO_DATABASE_URL="+url)

	pgtest.Exec(t, url, `DROP TABLE todo_items, todo_counts`)
	c.Fail("list_todos", nil, "have been dropped")
	c.OK("add_todo", args{"id": "a", "title": "A"})
	servetest.Equal(t, ids(c, "list_todos", nil), "a")
}

func goesOnFromTheRelease(t *testing.T, store string) *servetest.Client {
	c := servetest.Start(t, server(), store, asAdmin)
	want := servetest.Decode[listResult[plan.Item]](t, servetest.Read(t, released, "listed.json"))
	servetest.Equal(t, servetest.Get[listResult[plan.Item]](c, "list_todos", nil), want)
	c.OK("update_todo_status", args{"id": "build", "status": "failed", "result": "No compiler"})
	c.OK("add_todo", args{"id": "tools", "title": "Get one"})
	servetest.Contains(t, c.OK("get_blocked_todos", nil), "build failed: No compiler")
	servetest.Contains(t, c.OK("get_todo_status", nil), `"total":4,"pending":2,"in_progress":0,"done":1,"failed":1`)
	return c
}
