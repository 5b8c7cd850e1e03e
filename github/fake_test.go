package main

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/webtest"
)

type object = webtest.Object

const (
	token   = "ghp_made-up-token"
	headSHA = "abcdef0123456789abcdef0123456789abcdef01"
	rawDiff = "diff --git a/f0.go b/f0.go\n@@ -1 +1 @@\n-a\n+é\n"
)

// A fakeThread is an issue, or a pull request if it has files.
type fakeThread struct{ comments, inline, files int }

// fakeThreads are those of the repository o/r, by number. Its issue 4 has moved, and 5 was deleted.
func fakeThreads() map[string]fakeThread {
	return map[string]fakeThread{"1": {comments: 250}, "2": {1, 2, 1}, "3": {130, 120, 301}, "6": {}}
}

func refuse(w http.ResponseWriter, status int, message string) {
	webtest.JSON(w, status, object{"message": message, "status": strconv.Itoa(status)})
}

// newFake is an Enterprise Server, whose API is under /api/v3.
func newFake(t *testing.T) *webtest.Fake {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /repos/o/r/{kind}/{number}", fakeThreadPage)
	mux.HandleFunc("GET /repos/o/r/{kind}/{number}/{list}", fakeList)
	mux.HandleFunc("GET /repositories/77/issues/9", func(w http.ResponseWriter, _ *http.Request) {
		webtest.JSON(w, http.StatusOK, object{"number": 9, "comments": 1, "repository_url": "https://host/api/v3/repos/o/new"})
	})
	mux.HandleFunc("GET /repos/o/new/issues/9/comments", webtest.Reply(http.StatusOK, `[{"body":"after the move","user":null}]`))
	mux.HandleFunc("GET /repos/o/r/commits/"+headSHA+"/check-runs", webtest.Reply(http.StatusOK, `{"total_count":3,"check_runs":[
		{"name":"lint","status":"completed","conclusion":"success"},{"name":"e2e","status":"in_progress","conclusion":null},
		{"name":"test","status":"completed","conclusion":"failure","html_url":"https://ci/1","output":{"title":"2 failed"}}]}`))
	mux.HandleFunc("GET /repos/o/r/commits/"+headSHA+"/status",
		webtest.Reply(http.StatusOK, `{"statuses":[{"context":"cla","state":"success"}]}`))
	addFakeCode(mux)
	addFakeActions(t, mux)
	mux.HandleFunc("GET /search/issues", fakeSearch)
	mux.HandleFunc("GET /rate_limit", webtest.Reply(http.StatusOK, `{"resources":{"core":{"limit":5000,"remaining":4999}}}`))
	api := http.StripPrefix("/api/v3", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if path, ok := strings.CutPrefix(r.URL.Path, "/repos/o/r/contents/"); ok && r.Method == http.MethodGet {
			fakeContents(w, r, path)
		} else {
			mux.ServeHTTP(w, r)
		}
	}))
	return webtest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch auth, sent := r.Header["Authorization"]; {
		case sent && auth[0] != "Bearer "+token:
			refuse(w, http.StatusUnauthorized, "Bad credentials")
		case r.UserAgent() == "" || r.Header.Get("X-GitHub-Api-Version") != "2022-11-28":
			refuse(w, http.StatusBadRequest, "Bad headers")
		default:
			api.ServeHTTP(w, r)
		}
	}))
}

func fakeThreadPage(w http.ResponseWriter, r *http.Request) {
	number, pull := r.PathValue("number"), r.PathValue("kind") == "pulls"
	thread, exists := fakeThreads()[number]
	n, _ := strconv.Atoi(number)
	switch wantsDiff := strings.HasSuffix(r.Header.Get("Accept"), ".diff"); {
	case number == "4":
		http.Redirect(w, r, "/api/v3/repositories/77/issues/9", http.StatusMovedPermanently)
	case number == "5":
		refuse(w, http.StatusGone, "This issue was deleted")
	case !exists || pull && thread.files == 0:
		refuse(w, http.StatusNotFound, "Not Found")
	case wantsDiff && thread.files > 300:
		webtest.JSON(w, http.StatusNotAcceptable, object{"message": "Sorry", "errors": []object{{"code": "too_large"}}, "status": "406"})
	case wantsDiff:
		fmt.Fprint(w, rawDiff)
	default:
		reply := object{
			"number":          n,
			"title":           "Title",
			"state":           "open",
			"user":            object{"login": "author"},
			"body":            "ééééé body",
			"labels":          []object{{"name": "bug"}},
			"created_at":      "2026-01-05T10:00:00Z",
			"comments":        thread.comments,
			"review_comments": thread.inline,
			"changed_files":   thread.files,
			"base":            object{"ref": "main"},
			"head":            object{"ref": "fix", "sha": headSHA, "repo": nil},
			"mergeable":       nil,
		}
		if thread.files > 0 {
			reply["pull_request"] = object{}
			reply["requested_reviewers"] = []object{{"login": "ada"}}
			reply["requested_teams"] = []object{{"slug": "core"}}
		}
		webtest.JSON(w, http.StatusOK, reply)
	}
}

// fakePage returns the page that r asks for of a list of total items, and links to the next.
func fakePage(w http.ResponseWriter, r *http.Request, total int, item func(int) object) []object {
	page, _ := strconv.Atoi(cmp.Or(r.FormValue("page"), "1"))
	size, _ := strconv.Atoi(cmp.Or(r.FormValue("per_page"), "30"))
	size = min(size, 100)
	if page*size < total {
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?page=%d>; rel="next"`, r.Host, r.URL.Path, page+1))
	}
	items := []object{}
	for i := (page - 1) * size; i < min(page*size, total); i++ {
		items = append(items, item(i))
	}
	return items
}

func fakeList(w http.ResponseWriter, r *http.Request) {
	thread := fakeThreads()[r.PathValue("number")]
	var items []object
	switch r.PathValue("kind") + "/" + r.PathValue("list") {
	case "issues/comments":
		items = fakePage(w, r, thread.comments, func(i int) object {
			return object{"body": fmt.Sprint("comment ", i), "user": object{"login": "b"}}
		})
	case "pulls/comments":
		items = fakePage(w, r, thread.inline, func(i int) object {
			return object{
				"id":             i + 1,
				"in_reply_to_id": i,
				"path":           "f0.go",
				"line":           []any{12, nil}[i%2],
				"original_line":  10,
				"body":           fmt.Sprint("inline ", i),
			}
		})
	case "pulls/files":
		items = fakePage(w, r, thread.files, func(i int) object {
			return object{"filename": fmt.Sprintf("f%d.go", i), "status": "added", "additions": 1, "patch": []any{"@@ -0,0 +1 @@\n+new", nil}[i%2]}
		})
	case "pulls/commits":
		items = fakePage(w, r, 2, fakeCommit)
	case "pulls/reviews":
		items = []object{{"state": "COMMENTED", "body": ""}, {"state": "CHANGES_REQUESTED", "body": "Add a test", "user": object{"login": "c"}}}
	default:
		refuse(w, http.StatusNotFound, "Not Found")
		return
	}
	webtest.JSON(w, http.StatusOK, items)
}

func fakeSearch(w http.ResponseWriter, r *http.Request) {
	q, total := r.FormValue("q"), 0
	if page, _ := strconv.Atoi(r.FormValue("page")); page > 10 || strings.Contains(q, "repo:o/missing") {
		webtest.JSON(w, http.StatusUnprocessableEntity, object{
			"message": "Validation Failed",
			"errors":  []object{{"message": "The listed repositories cannot be searched"}},
		})
		return
	}
	if strings.Contains(q, "crash") {
		total = 1500
	}
	webtest.JSON(w, http.StatusOK, object{"total_count": total, "items": fakePage(w, r, min(total, 1000), func(i int) object {
		return object{"number": i + 1, "repository_url": "https://host/api/v3/repos/o/r"}
	})})
}

func fakeContents(w http.ResponseWriter, r *http.Request, path string) {
	content, exists := map[string]string{
		"main:app/[...a] #?.js": "é\n",
		"fix/it:go.mod":         "module fixed",
		"main:logo.png":         "\x89PNG\x00",
		"main:big.txt":          strings.Repeat("line\n", 300_000),
		"main:data.csv":         "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("0", 64) + "\nsize 52000\n",
		"main:setup.ps1":        "\xff\xfe\xe9\x00\n\x00",
	}[cmp.Or(r.FormValue("ref"), "main")+":"+path]
	switch {
	case path == "":
		webtest.JSON(w, http.StatusOK, []object{{"name": "app", "type": "dir"}, {"name": "logo.png", "type": "file"}})
	case !exists:
		refuse(w, http.StatusNotFound, "Not Found")
	case strings.Contains(r.Header.Get("Accept"), ".raw"):
		fmt.Fprint(w, content)
	case len(content) > 1<<20:
		webtest.JSON(w, http.StatusOK, object{"type": "file", "size": len(content), "encoding": "none", "content": ""})
	default:
		webtest.JSON(w, http.StatusOK, object{"type": "file", "size": len(content), "encoding": "base64", "content": []byte(content)})
	}
}
