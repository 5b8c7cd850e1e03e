package main

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/pgtest"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func save(c *servetest.Client, name, content string) string {
	return servetest.Get[savedResult](c, "add_memory", args{"name": name, "content": content}).ID
}

func TestNearTiesDoNotCarryTheBestNoteAway(t *testing.T) {
	c, text := servetest.Start(t, server(), at(newFolder(t))), newProse()
	for i := range 20 {
		save(c, fmt.Sprint("n", i), "kettle"+strings.Repeat(" x", 20+i)+" "+text.words(1)[:2])
	}
	hits := servetest.Get[searchResult](c, "search_memory", args{"query": "kettle", "limit": 2}).Results
	servetest.Equal(t, slices.ContainsFunc(hits, func(h hit) bool { return h.Name == "n0" }), true)
}

func TestARemovedNoteLeavesTheDisk(t *testing.T) {
	folder := newFolder(t)
	c := servetest.Start(t, server(), at(folder))
	save(c, "kept", "The kettle is blue.")
	id := save(c, "door", "The code is qzwvx.")
	c.OK("search_memory", args{"query": "qzwvx"})
	c.OK("remove_memory", args{"id": id})
	c.Stop()
	servetest.Must(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			servetest.Lacks(t, servetest.Read(t, path), "qzwvx")
			servetest.Lacks(t, path, ".zap")
		}
		return err
	}))
	servetest.Contains(t, servetest.Start(t, server(), at(folder)).OK("search_memory", args{"query": "kettle"}), "blue")
}

func TestALooseNameOverwritesNothing(t *testing.T) {
	c := servetest.Start(t, server(), at(newFolder(t)))
	id := save(c, "Door code", "1234")
	c.Fail("update_memory", args{"id": "door-code", "content": "x"}, id)
	servetest.Contains(t, c.OK("get_memory", args{"id": "door-code"}), "1234")
}

func TestADatabaseDoesNotHideTheNotesOfTheFolder(t *testing.T) {
	folder := newFolder(t)
	save(servetest.Start(t, server(), at(folder)), "kettle", "It is blue.")
	env := []string{at(folder), "MEMORY_DATABASE_URL=" + pgtest.Start(t).URL(t)}
	c := servetest.Start(t, server(), env...)
	c.Fail("list_memory", nil, "memory import "+folder)
	_, status := servetest.Run(t, server(), env, "doctor")
	servetest.Equal(t, status, 1)
	_, status = servetest.Run(t, server(), env, "import", folder)
	servetest.Equal(t, status, 0)
	servetest.Contains(t, c.OK("list_memory", nil), "kettle")
}
