package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/pgtest"
	"github.com/mcps/mcps/internal/testing/servetest"
)

type args = servetest.Args

func TestMain(m *testing.M)      { servetest.Main(m, server()) }
func TestCatalogue(t *testing.T) { servetest.Catalogue(t, server()) }
func TestScenarios(t *testing.T) { servetest.Scenarios(t, "MEMORY_INDEX_PATH=store") }

func TestStores(t *testing.T) {
	tests := map[string]func(*testing.T, string){
		"search": testSearchFindsThings, "changes": testUpdateRemoveAndTags, "namespaces": testNamespacesAreApart,
		"pages": testPagesCoverEverythingOnce, "long notes": testALongNoteIsExcerptedAndCanBeReadWhole, "meaning": testSearchByMeaning,
		"kills": testKillsLoseNothing, "compaction": testCompaction, "import": testAReleasedStoreMovesOver,
		"superseding": testSuperseding, "chains": testChains, "similar": testSimilar, "twins": testTwins,
		"dates": testDates, "newer first": testNewerFirst, "authors": testAuthors, "names": testANameInPlaceOfAnID,
	}
	t.Run("file", func(t *testing.T) {
		for name, test := range tests {
			t.Run(name, func(t *testing.T) { test(t, at(newFolder(t))) })
		}
	})
	t.Run("postgres", func(t *testing.T) {
		cluster := pgtest.Start(t)
		for name, test := range tests {
			t.Run(name, func(t *testing.T) { test(t, "MEMORY_DATABASE_URL="+cluster.URL(t)) })
		}
	})
}

// machine returns the settings for a store. With a database, the folder for indexes is a new one, as on another machine.
func machine(t *testing.T, store string) []string {
	if strings.HasPrefix(store, at("")) {
		return []string{store}
	}
	return []string{store, at(newFolder(t))}
}

func on(t *testing.T, store string, env ...string) *servetest.Client {
	return servetest.Start(t, server(), append(machine(t, store), env...)...)
}

func command(t *testing.T, store string, arguments ...string) string {
	t.Helper()
	out, status := servetest.Run(t, server(), machine(t, store), arguments...)
	if status != 0 {
		t.Fatal(out)
	}
	return out
}

func newFolder(tb testing.TB) string { return filepath.Join(tb.TempDir(), "memory.bleve") }

func at(folder string) string { return "MEMORY_INDEX_PATH=" + folder }

func start(t *testing.T, folder string, env ...string) *servetest.Client {
	return servetest.Start(t, server(), append(env, at(folder))...)
}

func add(c *servetest.Client, name, content string, tags ...string) string {
	return servetest.Get[savedResult](c, "add_memory", args{"name": name, "content": content, "tags": tags}).ID
}

func found(c *servetest.Client, query string, tags ...string) string {
	var names []string
	for _, h := range servetest.Get[searchResult](c, "search_memory", args{"query": query, "tags": tags}).Results {
		names = append(names, h.Name)
	}
	return strings.Join(names, " ")
}

func listed(c *servetest.Client) []string {
	return servetest.Get[listResult](c, "list_memory", nil).Names
}

func testSearchFindsThings(t *testing.T, store string) {
	c := on(t, store)
	for name, content := range map[string]string{
		"release": "We deployed the Kubernetes cluster with PostgreSQL", "shop": "She bought toys for the children",
		"trip": "Un café de Zürich, Straße 5", "tokyo": "来週は東京で会議があります", "kyoto": "京都の猫が好き", "seoul": "내일 학교에 갑니다",
		"moscow": "Мы купили новые книги", "cpp": "Written in C++.", "csharp": "Written in C#", "hamlet": "To be or not to be",
		"code": "call parseHTTPReply() when max_retry_count is hit", "host": "It's at 10.0.0.12:8080 🚀", "other": "It is at 10.0.12.0",
		"first": "plan A", "second": "plan B", "arrow": "x => y",
	} {
		add(c, name, content)
	}
	for query, want := range map[string]string{
		"deploying": "release", "kubernets": "release", "kuberentse": "release", "clsuter": "release", "postgres": "release", "kub": "release",
		"what did she buy?": "shop", "child": "shop", "CAFE": "trip", "zu\u0308rich": "trip", "strasse": "trip", "ＫＵＢＥＲＮＥＴＥＳ": "release",
		"東京": "tokyo", "猫": "kyoto", "학교": "seoul", "книга": "moscow", "c++": "cpp csharp", "C#": "csharp cpp", "not to be": "hamlet",
		"parsehttpreply": "code", "http": "code", "retry": "code", "max_retry_count": "code", "10.0.0.12:8080": "host other", "🚀": "host",
		"plan A": "first second", "=>": "arrow", `+toys -children name:"(`: "shop", "*": "", "/.*/": "", "giraffe": "",
	} {
		if got := found(c, query); got != want {
			t.Errorf("%q found %q, want %q", query, got, want)
		}
	}
	c.Fail("search_memory", args{"query": " "}, "empty")
}

func testUpdateRemoveAndTags(t *testing.T, store string) {
	c := on(t, store)
	id := add(c, "drinks", "likes coffee", "Food", " Food ")
	add(c, "beans", "coffee from Peru")
	servetest.Equal(t, found(c, "coffee", "food"), "drinks")
	c.OK("update_memory", args{"id": id, "content": "likes tea"})
	servetest.Equal(t, [2]string{found(c, "coffee"), found(c, "tea")}, [2]string{"beans", "drinks"})
	servetest.Contains(t, c.OK("get_memory", args{"id": id}), `"name":"drinks","content":"likes tea","tags":["Food"]`, "updated_at")
	servetest.Contains(t, c.OK("list_memory", args{"tags": "food"}), `"entries":[{"id":"`+id+`"`, `"filtered_out":1`)
	servetest.Lacks(t, c.OK("update_memory", args{"id": id, "clear_tags": true}), "Food")
	c.Fail("update_memory", args{"id": id}, "give a new")
	c.OK("remove_memory", args{"id": id})
	c.Fail("remove_memory", args{"id": id}, "no memory has the id", `"success":false`)
	c.Fail("update_memory", args{"id": id, "name": "x"}, "no memory has the id")
	servetest.Equal(t, found(c, "tea"), "")
}

func testNamespacesAreApart(t *testing.T, store string) {
	home, work := on(t, store), on(t, store, "MEMORY_NAMESPACE=work")
	id := add(home, "home", "the walrus password")
	add(work, "work", "a password")
	servetest.Equal(t, [2]string{found(home, "password"), found(work, "password")}, [2]string{"home", "work"})
	servetest.Lacks(t, work.OK("search_memory", args{"query": "walrsu"}), "walrus")
	servetest.Equal(t, listed(work), []string{"work"})
	work.Fail("get_memory", args{"id": id}, "no memory")
	work.Fail("remove_memory", args{"id": id}, "no memory")
}

func testPagesCoverEverythingOnce(t *testing.T, store string) {
	c := on(t, store, "MCP_MAX_OUTPUT=1000")
	var want, searched, all []string
	for i := range 45 {
		want = append(want, add(c, fmt.Sprint("note", i), "the same words"))
	}
	for more := true; more; {
		page := servetest.Get[searchResult](c, "search_memory", args{"query": "words", "offset": len(searched)})
		for _, h := range page.Results {
			searched = append(searched, h.ID)
		}
		more = page.Truncated
	}
	for more := true; more; {
		page := servetest.Get[listResult](c, "list_memory", args{"offset": len(all), "limit": len(want)})
		for _, e := range page.Entries {
			all = append(all, e.ID)
		}
		more = page.Truncated
	}
	slices.Reverse(searched)
	servetest.Equal(t, searched, want)
	servetest.Equal(t, all, want)
}

func testALongNoteIsExcerptedAndCanBeReadWhole(t *testing.T, store string) {
	c, long := on(t, store), strings.Repeat("é\"filler\n", 9000)+"the walrus sleeps"
	id := add(c, "long", long)
	add(c, "short", "a walrus")
	servetest.Contains(t, c.OK("search_memory", args{"query": "walrus"}), "the walrus sleeps", `"excerpt":true`, `"count":2`)
	whole := ""
	for more := true; more; {
		part := servetest.Get[getResult](c, "get_memory", args{"id": id, "offset": len([]rune(whole))})
		whole, more = whole+part.Content, part.Truncated
	}
	servetest.Equal(t, whole == long, true)
}

func TestRenamedTools(t *testing.T) {
	c := start(t, newFolder(t), "MEMORY_ADD_TOOL_NAME=store", "MEMORY_LIST_TOOL_NAME=list",
		"MEMORY_REMOVE_TOOL_NAME=delete", "MEMORY_SEARCH_TOOL_NAME=find")
	servetest.Equal(t, c.Tools(), []string{"delete", "find", "get_memory", "list", "store", "update_memory"})
}
