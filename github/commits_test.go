package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
)

func fakeCommit(i int) object {
	return object{"sha": fmt.Sprintf("%040x", i), "author": nil, "commit": object{
		"message": fmt.Sprintf("Change %d\n\nBecause.", i), "author": object{"name": "Ada", "date": "2026-01-05T10:00:00Z"},
	}}
}

func fakeChangedFile(i int) object {
	return object{"filename": fmt.Sprintf("d%d/f.go", i), "status": "modified", "patch": "@@ -1 +1 @@\n-a\n+b"}
}

func addFakeCode(mux *http.ServeMux) {
	mux.HandleFunc("GET /repos/o/r/commits", func(w http.ResponseWriter, r *http.Request) {
		total := map[string]int{":": 130, "fix/it:d1": 1}[r.FormValue("sha")+":"+r.FormValue("path")]
		webtest.JSON(w, http.StatusOK, fakePage(w, r, total, fakeCommit))
	})
	oneCommit := func(w http.ResponseWriter, r *http.Request) {
		ref := strings.TrimPrefix(r.URL.Path, "/repos/o/r/commits/")
		switch {
		case !slices.Contains([]string{"HEAD", "fix/it", "abcdef0", headSHA}, ref):
			refuse(w, http.StatusUnprocessableEntity, "No commit found for SHA: "+ref)
		case strings.HasSuffix(r.Header.Get("Accept"), ".sha"):
			fmt.Fprint(w, headSHA)
		default:
			reply := fakeCommit(0)
			reply["sha"] = headSHA
			reply["files"] = fakePage(w, r, 150, fakeChangedFile)
			webtest.JSON(w, http.StatusOK, reply)
		}
	}
	mux.HandleFunc("GET /repos/o/r/commits/{ref}", oneCommit)
	mux.HandleFunc("GET /repos/o/r/commits/fix/it", oneCommit)
	mux.HandleFunc("GET /repos/o/r/compare/v1...v2", func(w http.ResponseWriter, _ *http.Request) {
		webtest.JSON(w, http.StatusOK, object{"total_commits": 3, "commits": []object{fakeCommit(1)}, "files": []object{fakeChangedFile(1)}})
	})
	mux.HandleFunc("GET /search/code", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "" {
			refuse(w, http.StatusUnauthorized, "Requires authentication")
			return
		}
		total := map[string]int{"boil repo:o/r": 25}[r.FormValue("q")]
		webtest.JSON(w, http.StatusOK, object{"total_count": total, "items": fakePage(w, r, total, func(i int) object {
			item := object{"path": fmt.Sprintf("f%d.go", i), "repository": object{"full_name": "o/r"}}
			if strings.Contains(r.Header.Get("Accept"), "text-match") {
				item["text_matches"] = []object{{"property": "path", "fragment": "f.go"}, {"property": "content", "fragment": "func boil()"}}
			}
			return item
		})})
	})
}

func TestListsOfCommits(t *testing.T) {
	c, _ := start(t)
	got := servetest.Get[commitsResult](c, "get_commits", object{"url": "o/r", "offset": 90})
	servetest.Equal(t, got.Commits[29],
		commit{SHA: fmt.Sprintf("%040x", 119), Author: "Ada", Date: "2026-01-05T10:00:00Z", Subject: "Change 119"})
	servetest.Equal(t, got.NextOffset, 120)
	servetest.Contains(t, c.OK("get_commits", object{"url": "o/r", "ref": "fix/it", "path": "./d1/"}), "Change 0", `"truncated":false`)
	servetest.Contains(t, c.OK("get_commits", object{"url": "o/r", "path": "nope"}), `"commits":[]`, "No commit here")
	servetest.Contains(t, c.OK("get_commits", object{"url": "o/r#2"}), "Change 1")
}

func TestTheDiffOfACommit(t *testing.T) {
	c, fake := start(t, "MCP_MAX_OUTPUT=3000")
	var whole strings.Builder
	for page := (commitsResult{Truncated: true}); page.Truncated; {
		page = servetest.Get[commitsResult](c, "get_commits", object{"url": fake.URL + "/o/r/commit/abcdef0", "offset": page.NextOffset})
		whole.WriteString(*page.Diff)
	}
	servetest.Equal(t, strings.Count(whole.String(), "\n-a\n+b\n"), 150)

	const want = "diff --git a/d1/f.go b/d1/f.go\n--- a/d1/f.go\n+++ b/d1/f.go\n@@ -1 +1 @@\n-a\n+b\n"
	got := servetest.Get[commitsResult](c, "get_commits", object{"url": "o/r", "sha": "fix/it", "path": "d1"})
	servetest.Equal(t, []string{*got.Diff, got.Commits[0].Body}, []string{want, "Because."})
	servetest.Contains(t, got.Note.String(), "1 of the 150")
	got = servetest.Get[commitsResult](c, "get_commits", object{"url": fake.URL + "/o/r/compare/v1...v2"})
	servetest.Equal(t, []string{*got.Diff, got.Note.String()}, []string{want, "GitHub lists only 1 of the 3 commits."})
	c.Fail("get_commits", object{"url": "o/r", "sha": "v1..v2"}, "three dots")
	c.Fail("get_commits", object{"url": "o/r", "sha": "a?b#c"}, "No commit found for SHA: a?b#c")
	fake.Override("", webtest.Reply(http.StatusOK, "{}"))
	c.Fail("get_commits", object{"url": "o/r", "sha": "abcdef0"}, "is not a commit")
}

func TestSearchCode(t *testing.T) {
	c, _ := start(t)
	got := servetest.Get[codeResult](c, "search_code", object{"query": "boil", "repo": "o/r"})
	servetest.Equal(t, got.Files[1], codeMatch{"o/r", "f1.go", []string{"func boil()"}})
	servetest.Equal(t, []int{got.Count, got.Total, got.NextOffset}, []int{20, 25, 20})
	servetest.Contains(t, c.OK("search_code", object{"query": "freeze"}), `"files":[]`, "default branch")
	anonymous, _ := start(t, "GITHUB_TOKEN=")
	anonymous.Fail("search_code", object{"query": "boil"}, "Set GITHUB_TOKEN")
}

func TestAGuardOnFilesCoversTheirOtherViews(t *testing.T) {
	c, _ := start(t, "MCP_CONFIRM=get_file")
	c.Fail("search_code", object{"query": "boil", "repo": "o/r"}, "MCP_CONFIRM")
	c.Fail("get_commits", object{"url": "o/r", "sha": "abcdef0"}, "MCP_CONFIRM")
	c.OK("get_commits", object{"url": "o/r"})
}
