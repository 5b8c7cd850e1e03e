package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func replace(c *servetest.Client, name, content string, ids ...string) savedResult {
	return servetest.Get[savedResult](c, "add_memory", args{"name": name, "content": content, "supersedes": ids})
}

func importLines(t *testing.T, store string, lines ...string) {
	command(t, store, "import", filepath.Join(servetest.Folder(t, servetest.Files{"in": strings.Join(lines, "\n")}), "in"))
}

func testSuperseding(t *testing.T, store string) {
	c, other := on(t, store), on(t, store)
	old := add(c, "old", "The office is in Leeds")
	current := replace(other, "new", "We moved to York", old).ID
	servetest.Equal(t, found(c, "where is the office?"), "new")
	servetest.Contains(t, c.OK("search_memory", args{"query": "Leeds York"}), `"total":1`, "Superseded matches")
	mark := `"superseded_by":"` + current
	servetest.Contains(t, c.OK("search_memory", args{"query": "office", "include_superseded": true}), "Leeds", mark)
	servetest.Contains(t, c.OK("get_memory", args{"id": old}), "Leeds", mark)
	servetest.Contains(t, c.OK("list_memory", nil), mark)
	servetest.Contains(t, c.OK("update_memory", args{"id": old, "tags": "place"}), "is superseded")
	c.OK("update_memory", args{"id": current, "tags": "place"})
	servetest.Equal(t, found(c, "office", "place"), "new")

	c.Fail("add_memory", args{"name": "x", "content": "x", "supersedes": "nope"}, "nothing was saved", "nope")
	on(t, store, "MEMORY_NAMESPACE=work").Fail("add_memory", args{"name": "x", "content": "x", "supersedes": old}, "no memory has")
	servetest.Contains(t, c.OK("remove_memory", args{"id": current}), "current again: "+old)
	servetest.Equal(t, found(other, "office"), "old")
}

func testChains(t *testing.T, store string) {
	c := on(t, store)
	first := add(c, "first", "walrus")
	second := replace(c, "second", "seal", first).ID
	third := add(c, "third", "otter")
	c.OK("update_memory", args{"id": third, "supersedes": second})
	servetest.Equal(t, found(c, "walrus"), "third")
	servetest.Contains(t, c.OK("get_memory", args{"id": first}), `"superseded_by":"`+second, "current one is "+third)
	for _, id := range []string{first, third} {
		c.Fail("update_memory", args{"id": first, "supersedes": id}, "this note or a later version")
	}
	c.OK("remove_memory", args{"id": second})
	servetest.Equal(t, found(c, "walrus"), "third")

	// An agent that has not seen the successor is told of it.
	servetest.Contains(t, replace(c, "rival", "beluga", first).Note, "replaced already", third)
	servetest.Equal(t, found(c, "otter"), "third")

	// An import can name a note before it comes, and can make a circle.
	importLines(t, store, `{"id":"a","name":"a","content":"orca","supersedes":["b"]}`, `{"id":"b","name":"b","content":"orca"}`,
		`{"id":"c","name":"c","content":"krill","supersedes":["d"]}`, `{"id":"d","name":"d","content":"krill","supersedes":["c"]}`)
	servetest.Equal(t, found(c, "orca"), "a")
	servetest.Equal(t, len(found(c, "krill")), 1)
}

func testSimilar(t *testing.T, store string) {
	c, other := on(t, store), on(t, store)
	similarTo := func(name, content string) (names []string) {
		for _, s := range replace(c, name, content).Similar {
			names = append(names, s.Name)
		}
		return names
	}
	add(on(t, store, "MEMORY_NAMESPACE=work"), "Backups", "Backups run on Sundays at midnight")
	servetest.Equal(t, similarTo("Backups", "Backups run on Sundays at midnight"), nil)
	servetest.Equal(t, similarTo("Lunch", "Soup is served on Sundays"), nil)
	add(other, "会議", "来週は東京で会議があります")
	servetest.Equal(t, similarTo("予定", "来週は大阪で会議があります"), []string{"会議"})
	servetest.Equal(t, similarTo("lunch", "Sandwiches, since the kitchen closed"), []string{"Lunch"})

	reply := replace(c, "Schedule", "The backup runs on Fridays at midnight")
	servetest.Equal(t, reply.Similar[0].Start, "Backups run on Sundays at midnight")
	servetest.Contains(t, reply.Note, "supersedes")
	c.OK("update_memory", args{"id": reply.ID, "supersedes": reply.Similar[0].ID})
	servetest.Equal(t, similarTo("Plan", "Backups run on Mondays at midnight"), []string{"Schedule"})

	// A name that many notes have is no longer a subject.
	for _, content := range []string{"likes green tea", "plays chess daily", "owns two cats", "speaks fluent Polish"} {
		add(c, "Ann", content)
	}
	servetest.Equal(t, similarTo("Ann", "rides old bicycles"), nil)
}

func TestAnOldSimilarNoteIsFoundAmongMoreThanAreCompared(t *testing.T) {
	lines := []string{`{"name":"old","content":"The staging server lives in Frankfurt"}`}
	for i := range 3000 {
		lines = append(lines, fmt.Sprintf(`{"name":"n%d","content":"staging server log line %d of batch %d"}`, i, 5000+i, 9000+i))
	}
	store := at(newFolder(t))
	importLines(t, store, lines...)
	similar := replace(on(t, store), "new", "The staging server lives in Dublin").Similar
	servetest.Equal(t, [2]any{len(similar), similar[0].Name}, [2]any{1, "old"})
}

func testTwins(t *testing.T, store string) {
	c := on(t, store)
	first := add(c, "Wifi", "The guest network is open", "home")
	second := replace(on(t, store), "Wifi", "The guest network is open\n")
	servetest.Equal(t, [2]any{second.Similar[0].ID, second.Similar[0].Identical}, [2]any{first, true})
	servetest.Equal(t, listed(c), []string{"Wifi", "Wifi"})
	servetest.Contains(t, c.OK("search_memory", args{"query": "guest"}), second.ID, `"total":1`, "Identical copies left out: 1")
	servetest.Contains(t, c.OK("search_memory", args{"query": "guest", "tags": "home"}), first)

	closed := replace(c, "Closed", "It needs a password now", second.ID)
	servetest.Contains(t, closed.Note, "superseded too: "+first)
	servetest.Equal(t, found(c, "guest"), "Closed")

	// Going back to an earlier text makes a note of its own.
	again := replace(c, "Wifi", "The guest network is open", closed.ID)
	servetest.Contains(t, c.OK("search_memory", args{"query": "guest"}), `"results":[{"id":"`+again.ID, `"total":1`)
	servetest.Contains(t, c.OK("remove_memory", args{"id": add(c, "Wifi", "The guest network is open")}), "copies remain: "+again.ID)
}

func testDates(t *testing.T, store string) {
	importLines(t, store,
		`{"name":"march","content":"walrus","created_at":"2024-03-15T12:00:00Z","tags":["x"],"id":"m"}`,
		`{"name":"january","content":"walrus","created_at":"2024-01-15T12:00:00Z"}`)
	c := on(t, store)
	add(c, "now", "walrus")
	for want, filter := range map[string]args{
		"now march january": {"after": "", "before": "tomorrow"},
		"now":               {"after": "2 days ago"},
		"now march":         {"after": "2024-03-15T12:00:00Z"},
		"january":           {"before": "2024-03-15T12:00:00Z"},
		"march":             {"after": "Feb 2024", "before": "1 April 2024"},
	} {
		filter["newest_first"] = true
		list := servetest.Get[listResult](c, "list_memory", filter)
		servetest.Equal(t, [2]any{strings.Join(list.Names, " "), list.FilteredOut}, [2]any{want, 3 - list.Count})
		delete(filter, "newest_first")
		filter["query"] = "walrus"
		var names []string
		for _, h := range servetest.Get[searchResult](c, "search_memory", filter).Results {
			names = append(names, h.Name)
		}
		servetest.Equal(t, strings.Join(names, " "), want)
	}
	servetest.Contains(t, c.OK("list_memory", args{"offset": 1, "limit": 1, "after": "2020"}),
		`"entries":[{"id":"m","name":"march","created_at":"2024-03-15T12:00:00Z","tags":["x"]}]`, "saved from 2020-01-01T00:00:00")
	c.Fail("list_memory", args{"before": "whenever"}, "before", "2025-01-31")
	c.Fail("search_memory", args{"query": "walrus", "after": "today", "before": "today"}, "must be later")
}

func testNewerFirst(t *testing.T, store string) {
	c := on(t, store)
	add(c, "old", "We deploy on Monday")
	add(c, "new", "We deploy on Wednesday")
	servetest.Equal(t, found(c, "when do we deploy?"), "new old")
	servetest.Equal(t, found(c, "deploy monday"), "old new")
}

func testAuthors(t *testing.T, store string) {
	id := add(on(t, store, "MEMORY_AGENT_NAME= ann "), "a", "walrus")
	bob := on(t, store, "MEMORY_AGENT_NAME=bob")
	bob.OK("update_memory", args{"id": id, "content": "seal"})
	servetest.Contains(t, bob.OK("search_memory", args{"query": "seal"}), `"author":"ann","updated_by":"bob"`)
	servetest.Contains(t, bob.OK("list_memory", nil), `"author":"ann"`)
}

func TestAListOfEverythingStaysWholeWhileTheNamesFit(t *testing.T) {
	folder := newFolder(t)
	c := start(t, folder, "MCP_MAX_OUTPUT=2000")
	for i := range 20 {
		add(c, fmt.Sprint("note", i), "text")
	}
	servetest.Contains(t, c.OK("list_memory", nil), `"entries":[]`, `"count":20`, "Only the names fit")
	servetest.Contains(t, c.OK("list_memory", args{"newest_first": true}), `"name":"note19"`, `"truncated":true`)
	for _, limit := range []string{"2000", "40000"} {
		text := start(t, folder, "MCP_MAX_OUTPUT="+limit, "MCP_RESULT_FORMAT=text").OK("list_memory", nil)
		servetest.Equal(t, strings.Count(text, "note19"), 1)
	}
}

func testANameInPlaceOfAnID(t *testing.T, store string) {
	c := on(t, store)
	tyres := add(c, "Winter tyres", "At the garage")
	add(on(t, store, "MEMORY_NAMESPACE=other"), "Winter tyres", "In the cellar")
	first := add(c, "Bins", "Paper on Monday")
	add(c, "Bins", "Glass on Friday")

	got := servetest.Get[getResult](c, "get_memory", args{"id": "winter-tyres"})
	servetest.Equal(t, got.ID, tyres)
	servetest.Contains(t, got.Note, "found by its name")
	changed := servetest.Get[savedResult](c, "update_memory", args{"id": "Winter tyres", "content": "On the car"})
	servetest.Equal(t, []string{changed.ID, changed.Content}, []string{tyres, "On the car"})

	c.Fail("update_memory", args{"id": "bins", "content": "None"}, "did you mean", first)
	c.Fail("get_memory", args{"id": "tyre"}, "did you mean "+tyres)
	c.Fail("remove_memory", args{"id": "Winter tyres"}, "did you mean "+tyres)
	c.Fail("get_memory", args{"id": "cellar"}, "search or list")
	servetest.Contains(t, c.OK("search_memory", args{"query": "cellar"}), "No note matches")
	servetest.Contains(t, c.OK("search_memory", args{"query": "tyres", "tags": "car"}), "ruled out every match")

	plain := on(t, store, "MCP_RESULT_FORMAT=text")
	servetest.Equal(t, plain.OK("update_memory", args{"id": tyres, "content": "Sold"}), "Saved.\nid: "+tyres)
}
