package main

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
)

func fakeLog() string {
	passes := strings.Repeat("2026-01-05T10:00:06.0000000Z ok  \texample.com/other\t0.1s\n", 1000)
	return "\uFEFF2026-01-05T10:00:00.1000000Z ##[group]Run actions/checkout@v4\n" +
		"2026-01-05T10:00:05.1000000Z checked out\n" +
		"2026-01-05T10:00:05.2000000Z ##[group]Run go test ./...\n" + passes +
		"2026-01-05T10:00:06.0000000Z --- FAIL: TestKettle\n" +
		"2026-01-05T10:00:06.0000000Z     kettle_test.go:9: got 99, want 100\n" + passes +
		"2026-01-05T10:00:09.1000000Z ##[error]Process completed with exit code 1.\n" +
		"2026-01-05T10:00:09.2000000Z Post job cleanup.\n"
}

func fakeRun(id, workflow int, conclusion string) object {
	return object{
		"id": id, "workflow_id": workflow, "name": fmt.Sprint("W", workflow), "event": "push", "head_sha": headSHA,
		"status": "completed", "conclusion": conclusion, "html_url": fmt.Sprint("https://host/o/r/actions/runs/", id),
	}
}

func fakeJob(id int, name, conclusion string) object {
	step := func(name, conclusion string, from, to int) object {
		const at = "2026-01-05T10:00:%02dZ"
		return object{"name": name, "conclusion": conclusion, "started_at": fmt.Sprintf(at, from), "completed_at": fmt.Sprintf(at, to)}
	}
	return object{
		"id": id, "name": name, "workflow_name": "W1", "head_sha": headSHA, "status": "completed", "conclusion": conclusion,
		"html_url": fmt.Sprint("https://host/o/r/actions/runs/30/job/", id),
		"steps":    []object{step("Checkout", "success", 0, 5), step("Test", conclusion, 5, 9), step("Deploy", "skipped", 9, 9)},
	}
}

// addFakeActions keeps its logs on another host, which refuses a request with a token, as GitHub's storage does.
func addFakeActions(t *testing.T, mux *http.ServeMux) {
	storage := webtest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" || r.FormValue("sig") != "s" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		fmt.Fprint(w, fakeLog())
	}))
	serve := func(route string, reply any) {
		mux.HandleFunc("GET /repos/o/r/"+route, func(w http.ResponseWriter, _ *http.Request) { webtest.JSON(w, http.StatusOK, reply) })
	}
	mux.HandleFunc("GET /repos/o/r/actions/runs", func(w http.ResponseWriter, r *http.Request) {
		runs := []object{}
		if r.FormValue("head_sha") == headSHA {
			runs = []object{fakeRun(32, 2, "success"), fakeRun(31, 3, "startup_failure"), fakeRun(30, 1, "failure"), fakeRun(29, 2, "failure")}
		}
		webtest.JSON(w, http.StatusOK, object{"total_count": len(runs), "workflow_runs": runs})
	})
	serve("actions/runs/30", fakeRun(30, 1, "failure"))
	serve("actions/runs/30/attempts/1", fakeRun(30, 1, "cancelled"))
	serve("actions/runs/30/attempts/1/jobs", object{"jobs": []object{fakeJob(7, "mac", "cancelled")}})
	serve("actions/runs/30/jobs", object{"jobs": []object{
		fakeJob(6, "lint", "success"), fakeJob(7, "mac", "cancelled"), fakeJob(8, "linux", "failure"),
	}})
	serve("actions/runs/31/jobs", object{"jobs": []object{}})
	serve("actions/jobs/8", fakeJob(8, "linux", "failure"))
	serve("check-runs/8/annotations", []object{
		{"annotation_level": "warning", "message": "old"},
		{"annotation_level": "failure", "path": "kettle_test.go", "start_line": 9, "message": "got 99"},
	})
	mux.HandleFunc("GET /repos/o/r/actions/jobs/{id}/logs", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "" {
			refuse(w, http.StatusForbidden, "Must have admin rights to Repository.")
			return
		}
		http.Redirect(w, r, storage.URL+"/log?sig=s", http.StatusFound)
	})
}

func TestOneCallSaysWhyCIFailed(t *testing.T) {
	c, fake := start(t)
	for _, args := range []object{
		{"url": "o/r#2"}, {"url": fake.URL + "/o/r/pull/2/checks"}, {"owner": "o", "repo": "r", "number": 2}, {"url": "o/r"},
		{"url": "o/r", "ref": "fix/it"}, {"url": fake.URL + "/o/r/commit/abcdef0"},
		{"url": fake.URL + "/o/r/actions/runs/30"}, {"url": fake.URL + "/o/r/actions/runs/30/job/8?pr=2"},
	} {
		got := servetest.Get[ciResult](c, "get_ci_failures", args)
		job := got.FailedJobs[0]
		servetest.Equal(t, []any{got.Commit, job.Name, job.Steps}, []any{headSHA, "W1 / linux", []string{"Test"}})
		servetest.Contains(t, job.Log, "Run go test", "--- FAIL: TestKettle\n    kettle_test.go:9: got 99, want 100", "exit code 1")
		servetest.Lacks(t, job.Log, "checked out", "cleanup", "2026-")
	}
	got := servetest.Get[ciResult](c, "get_ci_failures", object{"url": "o/r#2"})
	servetest.Equal(t, got.Summary, "2 failure, 1 startup_failure, 1 in_progress, 3 success")
	servetest.Equal(t, []string{got.FailedJobs[1].Result, got.FailedJobs[1].Log}, []string{"cancelled", ""})
	servetest.Contains(t, got.Checks[2].Summary, "No job started")
	servetest.Contains(t, c.OK("get_ci_failures", object{"url": fake.URL + "/o/r/actions/runs/30/attempts/1"}), "1 cancelled", "Run go test")
	c.Fail("get_ci_failures", object{"url": "o/r", "ref": "../../issues"}, "not the name of a branch")
	c.Fail("get_ci_failures", object{"url": "o/r#2", "ref": "main"}, "leave one of them out")
	c.Fail("get_ci_failures", object{"url": fake.URL + "/o/r/actions/runs/x"}, "must lead to")
}

func TestWhatALogLeavesOutCanBeRead(t *testing.T) {
	c, fake := start(t, "MCP_MAX_OUTPUT=3000")
	args := object{"url": fake.URL + "/o/r/actions/runs/30/job/8"}
	first := servetest.Get[ciResult](c, "get_ci_failures", args)
	servetest.Contains(t, first.FailedJobs[0].Log, "got 99")
	offset, err := strconv.Atoi(regexp.MustCompile(`from offset (\d+)`).FindStringSubmatch(first.FailedJobs[0].Log)[1])
	servetest.Must(t, err)
	var rest strings.Builder
	for offset > 0 {
		args["offset"] = offset
		page := servetest.Get[ciResult](c, "get_ci_failures", args)
		rest.WriteString(page.FailedJobs[0].Log)
		offset = page.NextOffset
	}
	servetest.Equal(t, strings.Count(rest.String(), "example.com/other"), 2000)
}

func TestCIWithLessAccess(t *testing.T) {
	anonymous, _ := start(t, "GITHUB_TOKEN=")
	servetest.Contains(t, anonymous.OK("get_ci_failures", object{"url": "o/r#2"}),
		`"steps":["Test"]`, `"errors":["kettle_test.go:9: got 99"]`, "Logs need a GITHUB_TOKEN")

	c, fake := start(t)
	fake.Override("/check-runs", webtest.Reply(http.StatusForbidden, ""))
	servetest.Contains(t, c.OK("get_ci_failures", object{"url": "o/r#2"}), "got 99, want 100", `"summary":"incomplete;`)
	fake.Override("/logs", webtest.Reply(http.StatusGone, ""))
	servetest.Contains(t, c.OK("get_ci_failures", object{"url": "o/r#2"}), "expired")
	fake.Override("/logs", webtest.Reply(http.StatusOK, "<html>Sign in</html>"))
	servetest.Contains(t, c.OK("get_ci_failures", object{"url": "o/r#2"}), "not a job's log")
	fake.Override("/actions/runs", webtest.Reply(http.StatusForbidden, ""))
	servetest.Contains(t, c.OK("get_ci_failures", object{"url": "o/r#2"}), `"summary":"incomplete;`, "Could not read the workflow runs")
}
