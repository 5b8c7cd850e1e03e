package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/storetest"
)

func journalIn(folder string) string { return filepath.Join(folder, "memories.jsonl") }

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	servetest.Must(t, err)
	return string(data)
}

func write(t *testing.T, path, content string) {
	t.Helper()
	servetest.Must(t, os.WriteFile(path, []byte(content), 0o600))
}

func testKillsLoseNothing(t *testing.T, store string) {
	keys := storetest.WithKills(t, "mcp-memory", machine(t, store), func(c *servetest.Client, key string) servetest.Reply {
		reply := c.Call(t.Context(), "add_memory", args{"name": key, "content": "kept"})
		// A search in between puts some of the kills inside indexing and handovers.
		if search := c.Call(t.Context(), "search_memory", args{"query": key}); search.Result != nil {
			servetest.Contains(t, search.Text, `"name":"`+key+`"`)
		}
		return reply
	})
	c := on(t, store)
	for _, key := range keys {
		servetest.Equal(t, found(c, key), key)
	}
	servetest.Lacks(t, c.Stderr(), "index")
}

func TestAFullDiskLosesNothing(t *testing.T) {
	folder := newFolder(t)
	c := storetest.SpawnOnFullDisk(t, "mcp-memory", at(folder))
	add(c, "a", "walrus")
	c.Fail("add_memory", args{"name": "big", "content": strings.Repeat("x", 50_000)}, "nothing was changed")
	add(c, "b", "walrus")
	servetest.Equal(t, found(c, "walrus"), "b a")
	servetest.Equal(t, found(start(t, folder), "walrus"), "b a")
}

func TestHowAJournalEnds(t *testing.T) {
	for name, edit := range map[string]func(string) string{
		"half a line":  func(s string) string { return s + `{"rev":9,"id":"x","na` },
		"no line end":  strings.TrimSpace,
		"from Windows": func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") + "\r\n" },
	} {
		t.Run(name, func(t *testing.T) {
			folder := newFolder(t)
			add(start(t, folder), "a", "walrus")
			write(t, journalIn(folder), edit(read(t, journalIn(folder))))
			first, second := start(t, folder), start(t, folder)
			servetest.Equal(t, found(first, "walrus"), "a")
			add(second, "b", "walrus")
			servetest.Equal(t, found(first, "walrus"), "b a")
			servetest.Equal(t, listed(start(t, folder)), []string{"a", "b"})
		})
	}
}

func TestADamagedJournalIsNamedAndLeftAlone(t *testing.T) {
	folder := newFolder(t)
	add(start(t, folder), "a", "walrus")
	good := read(t, journalIn(folder))
	for damaged, want := range map[string]string{
		"": "memories.jsonl is empty", "rubbish": "damaged and was left as it is: line 1", good + "{oops\n": "is: line 3",
		strings.Replace(good, `"version":1`, `"version":3`, 1): "version 3, and this release knows only 2",
	} {
		write(t, journalIn(folder), damaged)
		start(t, folder).Fail("add_memory", args{"name": "b", "content": "c"}, "memories.jsonl", want)
		servetest.Equal(t, read(t, journalIn(folder)), damaged)
	}
}

func TestTheIndexFollowsTheJournal(t *testing.T) {
	folder := newFolder(t)
	session := func(name, want string) {
		t.Helper()
		c := start(t, folder)
		defer c.Stop()
		add(c, name, "walrus")
		servetest.Equal(t, found(c, "walrus"), want)
	}
	session("a", "a")
	backup := read(t, journalIn(folder))
	for _, pattern := range []string{"*.zap", "root.bolt"} {
		files, _ := filepath.Glob(filepath.Join(folder, "search", pattern))
		write(t, files[len(files)-1], "rubbish")
		session("b", "b a")
		write(t, journalIn(folder), backup)
		session("c", "c a")
		write(t, journalIn(folder), backup)
		c := start(t, folder)
		servetest.Equal(t, found(c, "walrus"), "a")
		c.Stop()
	}
}

func TestSearchWorksWhereNoIndexCanBeStored(t *testing.T) {
	folder := newFolder(t)
	c := start(t, folder)
	add(c, "a", "walrus")
	servetest.Must(t, os.Symlink(filepath.Join(folder, "no", "where"), filepath.Join(folder, "search.queue")))
	servetest.Equal(t, found(c, "walrus"), "a")
	add(c, "b", "walrus")
	servetest.Equal(t, found(c, "walrus"), "b a")
	servetest.Contains(t, c.Stderr(), "in memory")
}

func TestCompactionIsSeenByOthersAndKeepsTheMode(t *testing.T) {
	folder := newFolder(t)
	writer, reader := start(t, folder), start(t, folder)
	add(writer, "kept", "walrus")
	big := add(writer, "big", "walrus")
	servetest.Equal(t, found(reader, "walrus"), "big kept")
	servetest.Must(t, os.Chmod(journalIn(folder), 0o660))
	before, _ := os.Stat(journalIn(folder))
	for range 2 {
		writer.OK("update_memory", args{"id": big, "content": strings.Repeat("x", 600_000)})
	}
	writer.OK("remove_memory", args{"id": big})
	add(writer, "new", "walrus")
	after, _ := os.Stat(journalIn(folder))
	servetest.Equal(t, [2]any{after.Size() < 1000, after.Mode()}, [2]any{true, before.Mode()})
	servetest.Equal(t, found(reader, "walrus"), "new kept")
	servetest.Equal(t, slices.Equal(listed(reader), listed(writer)), true)
}

func testCompaction(t *testing.T, store string) {
	writer, reader := on(t, store), on(t, store)
	first := add(writer, "first", "walrus")
	big := add(writer, "big", "walrus")
	add(writer, "last", "walrus")
	servetest.Equal(t, found(reader, "walrus"), "last big first")
	writer.OK("update_memory", args{"id": first, "tags": "kept"})
	for range 3 {
		writer.OK("update_memory", args{"id": big, "content": strings.Repeat("x", 600_000)})
	}
	writer.OK("remove_memory", args{"id": big})
	command(t, store, "compact")
	add(writer, "new", "walrus")
	servetest.Equal(t, found(reader, "walrus"), "new last first")
	servetest.Equal(t, listed(reader), []string{"first", "last", "new"})
}

func TestABackupRestoredUnderARunningServer(t *testing.T) {
	folder := newFolder(t)
	c := start(t, folder)
	add(c, "a", "walrus")
	backup := read(t, journalIn(folder))
	add(c, "lost", "walrus")
	servetest.Equal(t, found(c, "walrus"), "lost a")

	// Another process takes the file past its old end before the first looks again.
	write(t, journalIn(folder), backup)
	add(start(t, folder), "later", "a walrus, and a good many words more than were lost")
	servetest.Equal(t, found(c, "walrus"), "a later")
	add(c, "b", "walrus")
	servetest.Equal(t, listed(start(t, folder)), []string{"a", "later", "b"})
}

func TestAHandEditIsFound(t *testing.T) {
	for _, word := range []string{"beluga", "narwhal", "orca"} { // as long as the old word, longer and shorter
		folder := newFolder(t)
		edit := func(from, to string) {
			write(t, journalIn(folder), strings.Replace(read(t, journalIn(folder)), from, to, 1))
		}
		c := start(t, folder)
		add(c, "a", "walrus")
		add(c, "b", "seal")
		servetest.Equal(t, found(c, "walrus"), "a")
		edit("walrus", word)
		servetest.Equal(t, [2]string{found(c, word), found(c, "walrus")}, [2]string{"a", ""})

		c.Stop()
		edit("seal", "otter")
		edit("}\n", "}\n"+`{"rev":5,"id":"mine","name":"typed","content":"otter","created_at":"2020-06-01 09:30"}`+"\n")
		c = start(t, folder)
		servetest.Equal(t, found(c, "otter"), "b typed")
		servetest.Contains(t, c.OK("list_memory", args{"after": "2020", "before": "2021"}), `"names":["typed"]`)
	}
}

func TestAnIndexIsNotRebuiltAfterOrdinaryChanges(t *testing.T) {
	folder := newFolder(t)
	c := start(t, folder)
	ids := []string{add(c, "a", "walrus"), add(c, "b", "walrus")}
	found(c, "walrus")
	c.OK("update_memory", args{"id": ids[0], "content": "seal"})
	c.OK("remove_memory", args{"id": ids[1]})
	c.Stop()
	c = start(t, folder)
	servetest.Equal(t, [2]string{found(c, "seal"), found(c, "walrus")}, [2]string{"a", ""})
	servetest.Lacks(t, c.Stderr(), "rebuilding")
}

func TestAFileInPlaceOfTheFolderIsExplained(t *testing.T) {
	folder := newFolder(t)
	write(t, folder, "")
	start(t, folder).Fail("add_memory", args{"name": "a", "content": "b"}, "MEMORY_INDEX_PATH must be a folder")
}
