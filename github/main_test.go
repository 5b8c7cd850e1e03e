package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
)

func env(url string) []string {
	return []string{"GITHUB_API_URL=" + url + "/api/v3/", "GITHUB_TOKEN=" + token}
}

func start(t *testing.T, more ...string) (*servetest.Client, *webtest.Fake) {
	fake := newFake(t)
	return servetest.Start(t, server(), append(env(fake.URL), more...)...), fake
}

func TestCatalogue(t *testing.T) {
	servetest.Catalogue(t, server())
	tools, err := server().Tools(servetest.Environ(t))
	servetest.Must(t, err)
	size := tool.Size(convert(tools, func(t tool.Tool) object {
		return object{"name": t.Name, "description": t.Description, "inputSchema": t.Input}
	}))
	t.Log(size, "characters")
	if size >= 4000 {
		t.Error("the tools take too many characters")
	}
}

func TestIssueCommentsComeInPages(t *testing.T) {
	c, fake := start(t, "MCP_MAX_OUTPUT=5000")
	var bodies []string
	for page := (issueResult{}); len(bodies) == 0 || page.Truncated; {
		page = servetest.Get[issueResult](c, "get_issue", object{"url": fake.URL + "/o/r/issues/1#issuecomment-5", "offset": page.NextOffset})
		servetest.Equal(t, page.Issue.CommentsTotal, 250)
		bodies = append(bodies, convert(page.Issue.Comments, func(c comment) string { return c.Body })...)
	}
	servetest.Equal(t, len(bodies), 250)
	for i, body := range bodies {
		servetest.Equal(t, body, fmt.Sprint("comment ", i))
	}
}

func TestTextIsCutBetweenCharacters(t *testing.T) {
	c, _ := start(t, "GITHUB_MAX_COMMENT_LENGTH=3")
	args := object{"owner": "o", "repo": "r", "number": 2}
	servetest.Contains(t, c.OK("get_issue", args), `"body":"ééé…","body_truncated":true`,
		`"body":"com…","truncated":true`, "This is a pull request")
	args["full_text"] = true
	servetest.Contains(t, c.OK("get_issue", args), `"body":"ééééé body"`, `"body":"comment 0"`)
}

func TestEmptyMovedDeletedAndUnknownIssues(t *testing.T) {
	c, fake := start(t, "GITHUB_TOKEN=")
	servetest.Contains(t, c.OK("get_issue", object{"url": "o/r#6"}), `"comments":[],"comments_total":0`)
	servetest.Equal(t, len(fake.Requests("")), 1)
	servetest.Contains(t, c.OK("get_issue", object{"url": "o/r#4"}), "moved to o/new#9", "after the move", "ghost")
	c.Fail("get_issue", object{"url": "o/r#5"}, "deleted")
	c.Fail("get_issue", object{"url": "o/r#99"}, "o/r#99: not found", "GITHUB_TOKEN")
	c.Fail("get_pull_request", object{"url": "o/r#1"}, "get_issue")
	c.Fail("get_issue", object{"url": "https://github.com/o/r/issues/1"}, "GITHUB_API_URL")
	fake.Override("", webtest.Reply(http.StatusOK, ""))
	c.Fail("get_issue", object{"url": "o/r#1"}, "is not an issue")
}

func TestPullRequest(t *testing.T) {
	c, _ := start(t)
	got := servetest.Get[pullResult](c, "get_pull_request", object{"repo": "o/r", "number": 2, "include_diff": true})
	p := got.PullRequest
	servetest.Equal(t, []any{got.Truncated, p.BaseRef, p.HeadRef, p.Labels, p.CreatedAt, p.Comments[0].Body, p.Diff},
		[]any{false, "main", "fix", []string{"bug"}, "2026-01-05T10:00:00Z", "comment 0", rawDiff})
	servetest.Equal(t, p.Reviews, []review{{"CHANGES_REQUESTED", comment{Author: "c", text: text{Body: "Add a test"}}}})
	first, reply := p.ReviewComments[0], p.ReviewComments[1]
	servetest.Equal(t, []any{
		first.Path, first.Line, first.Outdated, reply.InReplyTo, reply.Line, reply.Outdated,
	}, []any{"f0.go", 12, false, "1", 10, true})
	servetest.Equal(t, p.Files, []changedFile{{Path: "f0.go", Status: "added", Additions: 1}})
	servetest.Equal(t, p.Checks[0], check{Name: "test", Result: "failure", Summary: "2 failed", URL: "https://ci/1"})
	servetest.Equal(t, p.RequestedReviewers, []string{"ada", "o/core"})
	servetest.Equal(t, p.ChecksSummary, "1 failure, 1 in_progress, 2 success")
}

func TestALargePullRequestCanBeReadWhole(t *testing.T) {
	for _, limit := range []string{"3000", "40000"} {
		c, fake := start(t, "MCP_MAX_OUTPUT="+limit)
		page := servetest.Get[pullResult](c, "get_pull_request", object{"url": "o/r#3", "include_diff": true})
		servetest.Contains(t, page.Note.String(), "patches of 301 of 301 files")
		whole := page.PullRequest
		for more := page.More; len(more) > 0; more = append(more[1:], page.More...) {
			page = servetest.Get[pullResult](c, "get_pull_request", object{"url": "o/r#3", "section": more[0].Section, "offset": more[0].NextOffset})
			p := page.PullRequest
			whole.Comments, whole.ReviewComments = append(whole.Comments, p.Comments...), append(whole.ReviewComments, p.ReviewComments...)
			whole.Files, whole.Diff = append(whole.Files, p.Files...), whole.Diff+p.Diff
		}
		servetest.Equal(t, []int{
			len(whole.Comments), len(whole.ReviewComments), len(whole.Files), strings.Count(whole.Diff, "diff --git"),
		}, []int{130, 120, 301, 301})
		servetest.Contains(t, whole.Diff, "--- /dev/null\n+++ b/f300.go\n@@ -0,0 +1 @@\n+new\n", "b/f1.go\n(added, +1 -0; no patch")
		asked := 0
		for _, r := range fake.Requests("") {
			asked += strings.Count(r.Header.Get("Accept"), "diff")
		}
		servetest.Equal(t, asked, 1)
	}
}

func TestARefusedSectionHidesNoOther(t *testing.T) {
	c, fake := start(t)
	refusal := webtest.Reply(http.StatusForbidden, `{"message":"Resource not accessible by personal access token"}`)
	fake.Override("/check-runs", refusal)
	fake.Override("/reviews", refusal)
	fake.Override("/files", refusal)
	text := c.OK("get_pull_request", object{"url": "o/r#2"})
	servetest.Contains(t, text, "Could not read the reviews, files", "Could not read the check runs", "fine-grained",
		`"cla"`, `"checks_summary":"incomplete;`, "comment 0", "inline 1")
	servetest.Lacks(t, text, `"reviews"`, `"files"`, `"diff"`)
	c.Fail("get_pull_request", object{"url": "o/r#2", "section": "reviews"}, "reviews of o/r#2")
	fake.Override("/status", refusal)
	servetest.Lacks(t, c.OK("get_pull_request", object{"url": "o/r#2"}), `"checks`)
	fake.Override("/comments", refusal)
	c.Fail("get_issue", object{"url": "o/r#1"}, "comments of o/r#1", "ééééé body")
}

func TestOnlyADiffPassesForOne(t *testing.T) {
	for _, reply := range []string{`{"number":2}`, "<html>Sign in</html>", ""} {
		c, fake := start(t)
		fake.Override("/pulls/2", func(w http.ResponseWriter, r *http.Request) {
			r.SetPathValue("kind", "pulls")
			r.SetPathValue("number", "2")
			r.SetPathValue("list", "files")
			switch {
			case strings.Contains(r.Header.Get("Accept"), "diff"):
				fmt.Fprint(w, reply)
			case strings.HasSuffix(r.URL.Path, "/files"):
				fakeList(w, r)
			default:
				fakeThreadPage(w, r)
			}
		})
		got := servetest.Get[pullResult](c, "get_pull_request", object{"url": "o/r#2", "section": "diff"})
		servetest.Equal(t, got.PullRequest.Diff, "diff --git a/f0.go b/f0.go\n--- /dev/null\n+++ b/f0.go\n@@ -0,0 +1 @@\n+new\n")
		servetest.Contains(t, got.Note.String(), "not a diff")
	}
}

func TestRateLimits(t *testing.T) {
	spent := []string{"X-RateLimit-Remaining", "0", "X-RateLimit-Reset", "4102444800"}
	c, fake := start(t, "GITHUB_TOKEN=")
	for _, status := range []int{http.StatusForbidden, http.StatusTooManyRequests} {
		fake.Override("", webtest.Reply(status, `{"message":"API rate limit exceeded"}`, spent...))
		c.Fail("get_issue", object{"url": "o/r#1"}, "rate limit", "2100-01-01T00:00:00Z", "GITHUB_TOKEN")
	}
	fake.Override("", webtest.Reply(http.StatusForbidden, `{"message":"You have exceeded a secondary rate limit"}`))
	c.Fail("get_issue", object{"url": "o/r#1"}, "rate limit reached", "Try again at")
	fake.Override("", webtest.Reply(http.StatusOK, `{"number":1,"comments":5}`, spent...))
	c.Fail("get_issue", object{"url": "o/r#1"}, "rate limit reached", "2100-01-01T00:00:00Z")
	servetest.Equal(t, len(fake.Requests("")), 4)
}

func TestSearch(t *testing.T) {
	c, fake := start(t)
	got := servetest.Get[searchResult](c, "search_issues", object{
		"query":  "crash & burn",
		"repo":   "o/r",
		"offset": 95,
		"limit":  10,
		"sort":   "updated",
	})
	servetest.Equal(t, []any{
		got.Issues[0].Repository, got.Issues[0].Number, got.Count, got.Total, got.NextOffset,
	}, []any{"o/r", 96, 10, 1500, 105})
	servetest.Equal(t, fake.Requests("")[0].Query.Encode(), "page=1&per_page=100&q=crash+%26+burn+repo%3Ao%2Fr&sort=updated")
	servetest.Contains(t, c.OK("search_issues", object{"query": "crash", "offset": 995}),
		`"count":5,"total":1500,"truncated":false`, "first 1000")
	servetest.Contains(t, c.OK("search_issues", object{"query": "calm", "owner": "o"}), `"issues":[]`, "Nothing matches")
	c.Fail("search_issues", object{"query": "x", "repo": "o/missing"}, "cannot be searched")
}

func TestSearchWithATokenThatNeedsAKind(t *testing.T) {
	c, fake := start(t)
	fake.Override("/search", func(w http.ResponseWriter, r *http.Request) {
		if q := r.FormValue("q"); !strings.Contains(q, "is:issue") && !strings.Contains(q, "is:pull-request") {
			refuse(w, http.StatusUnprocessableEntity, "Query must include 'is:issue' or 'is:pull-request'")
			return
		}
		fakeSearch(w, r)
	})
	servetest.Contains(t, c.OK("search_issues", object{"query": "crash"}), `"count":20`, "issues only; add is:pr")
	servetest.Lacks(t, c.OK("search_issues", object{"query": "crash is:pr"}), "issues only")
	servetest.Equal(t, fake.Requests("")[3].Query.Get("q"), "crash is:pr is:pull-request")
}

func TestGetFile(t *testing.T) {
	c, fake := start(t)
	servetest.Contains(t, c.OK("get_file", object{"repo": "o/r", "path": "./app/[...a] #?.js"}), `"content":"é\n"`)
	servetest.Contains(t, c.OK("get_file", object{"url": fake.URL + "/o/r/blob/fix/it/go.mod#L1"}), `"ref":"fix/it"`, "module fixed")
	servetest.Contains(t, c.OK("get_file", object{"url": fake.URL + "/o/r"}), `"entries":["app/","logo.png"]`)
	servetest.Contains(t, c.OK("get_file", object{
		"repo":   "o/r",
		"path":   "big.txt",
		"offset": 5,
	}), `"content":"line\n`, `"total":1500000,"truncated":true`)
	servetest.Contains(t, c.OK("get_file", object{"repo": "o/r", "path": "setup.ps1"}), `"content":"é\n"`)
	pointer := servetest.Get[fileResult](c, "get_file", object{"repo": "o/r", "path": "data.csv"})
	servetest.Equal(t, []any{pointer.Type, pointer.Content == nil}, []any{"lfs_pointer", true})
	servetest.Contains(t, pointer.Note, "52000 bytes")
	c.Fail("get_file", object{"repo": "o/r", "path": "logo.png"}, "binary")
	c.Fail("get_file", object{"repo": "o/r", "path": "nope", "ref": "v1"}, "o/r/nope@v1: not found")
	c.Fail("get_file", object{"repo": "o/r", "path": "../issues/1"}, "must not hold")
}

func TestToolsSettingAndDoctor(t *testing.T) {
	c, fake := start(t, "GITHUB_TOOLS=get_issue, get_file")
	servetest.Equal(t, c.Tools(), []string{"get_file", "get_issue"})
	out, _ := servetest.Run(t, server(), env(fake.URL), "doctor")
	servetest.Contains(t, out, "4999 of 5000")
}

func TestFaults(t *testing.T) {
	webtest.CheckFaults(t, server(), webtest.Faults{
		Env: env, TimeoutSetting: "GITHUB_TIMEOUT", Key: token, KeySetting: "GITHUB_TOKEN",
		Calls: map[string]object{
			"get_issue":        {"url": "o/r#1"},
			"get_pull_request": {"url": "o/r#2"},
			"search_issues":    {"query": "x"},
			"get_file":         {"repo": "o/r"},
			"get_ci_failures":  {"url": "o/r"},
			"get_commits":      {"url": "o/r"},
			"search_code":      {"query": "x"},
		},
	})
}

func TestLive(t *testing.T) {
	c := servetest.Start(t, server(), webtest.Live(t, "GITHUB_ACCEPTANCE", "GITHUB_TOKEN")...)
	for _, kind := range [][2]string{{"is:issue", "get_issue"}, {"is:pr", "get_pull_request"}} {
		found := servetest.Get[searchResult](c, "search_issues", object{"query": kind[0], "repo": "google/go-github", "limit": 1}).Issues[0]
		servetest.Contains(t, c.OK(kind[1], object{"url": found.URL}), found.URL)
	}
	servetest.Contains(t, c.OK("get_file", object{"repo": "google/go-github", "path": "go.mod"}), "module github.com/google/go-github")
	newest := servetest.Get[commitsResult](c, "get_commits", object{"url": "google/go-github"}).Commits[0].SHA
	servetest.Contains(t, c.OK("get_commits", object{"url": "google/go-github", "sha": newest}), "diff --git")
	servetest.Contains(t, c.OK("get_ci_failures", object{"url": "google/go-github"}), newest)
}
