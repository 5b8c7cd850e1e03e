package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// released holds a journal that release 07cb3d3 wrote, and its own export of that.
const released = "testdata/07cb3d3"

func copyOfReleased(t *testing.T) string {
	folder := newFolder(t)
	servetest.Must(t, os.CopyFS(folder, os.DirFS(released)))
	return folder
}

func TestAReleasedJournalChangesItsVersionOnlyWhenItMust(t *testing.T) {
	folder := copyOfReleased(t)
	export := servetest.Read(t, released, "export.jsonl")
	servetest.Equal(t, command(t, at(folder), "export", "--all"), export)

	c, other := start(t, folder), start(t, folder)
	add(c, "Lunch", "Soup")
	servetest.Contains(t, read(t, journalIn(folder)), `"version":1`)
	old := servetest.Get[searchResult](other, "search_memory", args{"query": "mysql"}).Results[0].ID

	c.OK("add_memory", args{"name": "Moved", "content": "SQLite now", "supersedes": old})
	servetest.Contains(t, read(t, journalIn(folder)), `"version":2`)
	servetest.Equal(t, found(other, "mysql"), "Moved")
	servetest.Contains(t, command(t, at(folder), "export", "--all"), export)
	command(t, at(folder), "compact")
	servetest.Contains(t, read(t, journalIn(folder)), `"version":2`)
}

func testAReleasedStoreMovesOver(t *testing.T, store string) {
	source := copyOfReleased(t)
	servetest.Contains(t, command(t, store, "import", source), "imported: 3")
	servetest.Equal(t, command(t, store, "export", "--all"), servetest.Read(t, released, "export.jsonl"))
	servetest.Equal(t, read(t, journalIn(source)), servetest.Read(t, released, "memories.jsonl"))

	// What came later moves too, from the journal itself.
	c := start(t, source, "MEMORY_AGENT_NAME=ann")
	old := servetest.Get[listResult](c, "list_memory", nil).Entries[0].ID
	c.OK("add_memory", args{"name": "Moved", "content": "SQLite now", "supersedes": old})
	servetest.Contains(t, command(t, store, "import", journalIn(source)), "imported: 1. Already there: 3")
	servetest.Contains(t, on(t, store).OK("search_memory", args{"query": "mysql"}), `"author":"ann"`, `"count":1`)

	index, open := older(t)
	servetest.Must(t, open.Close())
	servetest.Contains(t, command(t, store, "import", index), "imported: 2")

	withNUL := filepath.Join(servetest.Folder(t, servetest.Files{"n": `{"id":"n","name":"n","content":"a\u0000b"}`}), "n")
	command(t, store, "import", withNUL)
	servetest.Contains(t, on(t, store).OK("get_memory", args{"id": "n"}), `a\u0000b`)
}
