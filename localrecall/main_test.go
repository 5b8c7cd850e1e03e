package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
)

func env(url string) []string {
	return []string{"LOCALRECALL_URL=" + url + "/rag/", "LOCALRECALL_API_KEY=" + key}
}

func start(t *testing.T, dialect string, more ...string) (*servetest.Client, *fakeRecall) {
	fake := newFake(t, dialect)
	return servetest.Start(t, server(), append(env(fake.URL), more...)...), fake
}

const inDocs = "LOCALRECALL_COLLECTION=docs"

func text(name, content string) object { return object{"filename": name, "file_content": content} }

func eachDialect(t *testing.T, test func(t *testing.T, dialect string)) {
	for _, dialect := range []string{present, old, localAI} {
		t.Run(dialect, func(t *testing.T) { test(t, dialect) })
	}
}

func TestCatalogue(t *testing.T) { servetest.Catalogue(t, server()) }

func TestALifeOfACollection(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect string) {
		c, _ := start(t, dialect)
		const name = "q&a, #1; 5%?"
		in := func(args object) object {
			args["collection_name"] = name
			return args
		}
		c.Fail("add_document", in(text("a.md", "x")), "no collection", "create_collection")
		servetest.Contains(t, c.OK("create_collection", object{"name": name}), `"created_at":"2`)
		servetest.Contains(t, c.OK("list_collections", nil), `["docs","private","q&a, #1; 5%?"]`)
		servetest.Contains(t, c.OK("add_document", in(text(`é "1".TXT`, "one"))), `"uploaded_at":"2`, `.txt"`)
		servetest.Contains(t, c.OK("add_document", in(text("b.csv", "two"))), "not indexed")
		servetest.Contains(t, c.OK("create_collection", object{"name": name}), "existed already")
		servetest.Contains(t, c.OK("list_files", in(object{})), `"entries":["é \"1\".txt","b.csv"],"count":2`)
		hits := c.OK("search", in(object{"query": "one"}))
		servetest.Contains(t, hits, `[{"id":"1","content":"one","metadata":{"source":`, `"similarity":0.5}]`)
		servetest.Lacks(t, hits, "mbedding")
		c.Fail("delete_entry", in(object{"entry": "b.cvs"}), "did you mean b.csv")
		servetest.Contains(t, c.OK("delete_entry", in(object{"entry": "b.csv"})), `"remaining_entries":["é \"1\".txt"],"entry_count":1`)
		servetest.Contains(t, c.OK("reset_collection", object{"name": name}), `"reset_at":"2`)
		servetest.Contains(t, c.OK("list_files", in(object{})), `"entries":[]`)
		c.Fail("reset_collection", object{"name": "dosc"}, "did you mean docs")
		for _, bad := range []string{"../x", `a\b`, " ", "."} {
			c.Fail("create_collection", object{"name": bad}, "must be a name")
		}
	})
}

func TestASmallCollectionGivesAllThatItHas(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect string) {
		c, fake := start(t, dialect, inDocs)
		servetest.Contains(t, c.OK("search", object{"query": "x"}), `"results":[]`)
		c.OK("add_document", text("unindexed.csv", "x"))
		for chunks := range 9 {
			servetest.Equal(t, servetest.Get[searchResult](c, "search", object{"query": "x", "max_results": 7}).Count, min(chunks, 7))
			c.OK("add_document", text(fmt.Sprint(chunks, ".md"), "x"))
		}
		fake.Override("/search", webtest.Reply(http.StatusInternalServerError, `{"error":"no embeddings model"}`))
		c.Fail("search", object{"query": "x"}, "no embeddings model")
	})
}

func TestAPinnedCollectionConfinesEveryTool(t *testing.T) {
	c, fake := start(t, present, inDocs)
	servetest.Lacks(t, c.OK("list_collections", nil), "private")
	servetest.Contains(t, c.OK("search", object{"query": "x", "collection_name": "private"}), `"collection":"docs"`)
	c.Fail("delete_entry", object{"entry": "a", "collection_name": "private"})
	for _, name := range []string{"create_collection", "reset_collection"} {
		c.Fail(name, object{"name": "private"}, "LOCALRECALL_COLLECTION")
		c.OK(name, nil)
		c.OK(name, object{"name": "docs"})
	}
	servetest.Equal(t, len(fake.Requests("private")), 0)
	c, _ = start(t, present, "LOCALRECALL_ENABLED_TOOLS=search, list_files")
	servetest.Equal(t, c.Tools(), []string{"list_files", "search"})
}

func TestFilesOfOneNameAreToldApart(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect string) {
		c, fake := start(t, dialect, "LOCALRECALL_COLLECTION=my docs")
		c.OK("create_collection", nil)
		c.OK("add_document", text("a.md", "first"))
		if dialect == old {
			c.Fail("add_document", text("a.md", "second"), "delete_entry")
			fake.Do(func() { servetest.Equal(t, fake.collections["my docs"][0].text, "first") })
			c.Fail("get_entry", object{"entry": "a.md"}, "v0.5.3")
			return
		}
		servetest.Contains(t, c.OK("add_document", text("a.md", "second")), `"key":"uuid2/a.md"`, "duplicate")
		servetest.Contains(t, c.OK("list_files", nil), `"keys":["uuid1/a.md","uuid2/a.md"]`)
		servetest.Contains(t, c.OK("get_entry", object{"entry": "uuid2/a.md"}), "second")
		c.Fail("delete_entry", object{"entry": "a.md"}, "uuid1/a.md", "uuid2/a.md")
		c.OK("delete_entry", object{"entry": "uuid2/a.md"})
		c.Fail("delete_entry", object{"entry": "uuid2/a.md"}, "no entry")
		servetest.Contains(t, c.OK("get_entry", object{"entry": "a.md"}), "first")
	})
}

func TestAnEntryIsReadWhateverItsName(t *testing.T) {
	for _, dialect := range []string{present, localAI} {
		c, _ := start(t, dialect, inDocs)
		for _, name := range []string{"a, b; c.md", "a%20b.md", "a b.md", "{}.md"} {
			c.OK("add_document", text(name, "This is "+name))
			servetest.Contains(t, c.OK("get_entry", object{"entry": name}), "This is "+name)
		}
	}
}

func TestTheUploadLimitIsExplained(t *testing.T) {
	c, fake := start(t, localAI, inDocs)
	fake.Override("upload", webtest.Reply(http.StatusRequestEntityTooLarge, ""))
	c.Fail("add_document", text("a.md", "four"), "4 bytes", "LOCALAI_UPLOAD_LIMIT")
}

func TestDoctorTriesTheEmbeddings(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect string) {
		c, fake := start(t, dialect, "LOCALRECALL_COLLECTION=private")
		doctor := func(want string, passes bool) {
			out, status := servetest.Run(t, server(), env(fake.URL), "doctor")
			servetest.Contains(t, out, want)
			servetest.Equal(t, status == 0, passes)
		}
		doctor("embeddings were not checked", true)
		c.OK("add_document", text("a.md", "x"))
		doctor("search works", true)
		fake.Override("/search", webtest.Reply(http.StatusInternalServerError, `{"error":"Failed to search collection"}`))
		doctor("embeddings model", false)
	})
}

func TestAnEntryComesInPages(t *testing.T) {
	c, _ := start(t, present, inDocs, "MCP_MAX_OUTPUT=2000")
	whole := strings.Repeat("é\"\n", 2000)
	c.OK("add_document", text("100% long.md", whole))
	var read strings.Builder
	for page := (readResult{}); read.Len() == 0 || page.Truncated; read.WriteString(page.Content) {
		page = servetest.Get[readResult](c, "get_entry", object{"entry": "100% long.md", "offset": page.NextOffset})
	}
	servetest.Equal(t, read.String(), whole)
	c.OK("add_document", text("a.png", "x"))
	c.Fail("get_entry", object{"entry": "a.png"}, "reads only")
}

func TestUploadsKeepToTheirRoots(t *testing.T) {
	dir := servetest.Folder(t, servetest.Files{"in/a.md": "inside", "in/empty.md": "", "in/huge.md": "", "secret.md": "outside"})
	root := filepath.Join(dir, "in")
	servetest.Must(t, os.Symlink("../secret.md", filepath.Join(root, "link.md")))
	servetest.Must(t, os.Truncate(filepath.Join(root, "huge.md"), maxUpload+1))
	c, fake := start(t, present, inDocs, "LOCALRECALL_UPLOAD_ROOTS="+root)
	for path, want := range map[string]string{
		"../secret.md": "UPLOAD_ROOTS",
		"link.md":      "UPLOAD_ROOTS",
		"empty.md":     "0 bytes",
		"huge.md":      "1024 MiB",
		"gone.md":      "cannot read",
		root:           "cannot read",
	} {
		c.Fail("add_document", object{"file_path": path}, want)
	}
	c.Fail("add_document", object{"file_path": "a.md", "file_content": "x"}, "either")
	c.Fail("add_document", object{"file_content": "x"}, "filename")
	servetest.Equal(t, len(fake.Requests("upload")), 0)
	c.OK("add_document", object{"file_path": filepath.Join(root, "a.md")})
	servetest.Contains(t, c.OK("get_entry", object{"entry": "a.md"}), "inside")
}

func TestAFailedWriteSaysWhatItLeft(t *testing.T) {
	c, fake := start(t, present, inDocs, "LOCALRECALL_UPLOAD_TIMEOUT=2")
	c.Fail("add_document", text("a.md", "unembeddable"), "no chunks", "uuid1/a.md", "delete_entry")
	for _, fault := range []http.HandlerFunc{webtest.HangUp, webtest.Stall, webtest.Reply(http.StatusBadGateway, "")} {
		fake.Override("upload", fault)
		c.Fail("add_document", text("b.md", "x"), "list_files")
	}
	servetest.Equal(t, len(fake.Requests("upload")), 4)
	fake.Override("POST /rag/api/collections", webtest.Reply(http.StatusBadGateway, ""))
	fake.Override("reset", nil)
	c.Fail("reset_collection", nil, "was deleted", "create_collection")
}

func TestDoctor(t *testing.T) {
	fake := newFake(t, localAI)
	for setting, want := range map[string]string{
		inDocs: "confined to", inDocs + "x": "does not exist", inDocs + "/..": "must be a name",
		"LOCALRECALL_API_KEY=wrong-key": "Check LOCALRECALL_API_KEY", "LOCALRECALL_URL=" + fake.URL: "Check LOCALRECALL_URL",
	} {
		out, status := servetest.Run(t, server(), append(env(fake.URL), setting), "doctor")
		servetest.Contains(t, out, want)
		servetest.Equal(t, status == 0, setting == inDocs)
	}
}

func TestFaults(t *testing.T) {
	webtest.CheckFaults(t, server(), webtest.Faults{Env: env,
		TimeoutSetting: "LOCALRECALL_TIMEOUT",
		Key:            key,
		KeySetting:     "LOCALRECALL_API_KEY",
		Calls: map[string]servetest.Args{
			"search": {"collection_name": "c", "query": "x"}, "reset_collection": {"name": "c"},
		}})
}

func TestPrivateCA(t *testing.T) {
	webtest.CheckPrivateCA(t, server(), newFake(t, present).Fake, env, "LOCALRECALL_CA_FILE", "list_collections")
}

func TestLive(t *testing.T) {
	live := webtest.Live(t, "LOCALRECALL_ACCEPTANCE", "LOCALRECALL_")
	c := servetest.Start(t, server(), append(live, fmt.Sprint("LOCALRECALL_COLLECTION=mcps-test-", time.Now().Unix()))...)
	c.OK("create_collection", nil)
	c.OK("add_document", text("a.md", "Herons eat fish."))
	servetest.Contains(t, c.OK("search", object{"query": "birds"}), "Herons")
	c.OK("reset_collection", nil)
	servetest.Contains(t, c.OK("search", object{"query": "birds"}), `"results":[]`)
}
