package agent

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/agent/runs"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/testing/agenttest"
	"github.com/mcps/mcps/internal/testing/proctest"
	"github.com/mcps/mcps/internal/testing/servetest"
)

type args = servetest.Args

type config struct {
	Settings `prefix:"SH_"`
}

const hang = "echo working; sleep 300 & echo $! > pid; wait"

// server has sh for its CLI, so each message is a script. A line that starts with "=" is the answer.
func server() serve.Server[config] {
	return serve.Server[config]{Name: "sh", Setup: func(c config, env serve.Env) (serve.App, error) {
		return App(Program{CLI: runs.CLI{
			Name: "sh",
			Invoke: func(r runs.Request) ([]string, string, error) {
				return append([]string{"-s", r.Resume}, r.Files...), r.Message, nil
			},
			Read: func(line []byte, report *runs.Report) string {
				report.Conversation = "talk"
				report.Answer, report.Finished = strings.CutPrefix(string(line), "=")
				return report.Doing("read " + string(line))
			},
		}}, c.Settings, env)
	}}
}

func start(t *testing.T, env ...string) (*servetest.Client, string) {
	return agenttest.Serve(t, server(), "sh", env...)
}

func TestHowARunEnds(t *testing.T) {
	c, _ := start(t, "SH_MAX_SESSIONS=1", "SOME_API_KEY=0123456789abcdef")
	for script, want := range map[string][]string{
		"printf =yes":                      {"completed", "0", "yes", ""},
		"echo =$SOME_API_KEY":              {"completed", "0", "[redacted secret]", ""},
		"true":                             {"failed", "0", "", "sh: ended without a final answer"},
		"echo =no; echo broke >&2; exit 7": {"failed", "7", "no", "sh: exit status 7: broke"},
	} {
		got := agenttest.Start(c, args{"message": script, "wait": 60})
		servetest.Equal(t, []string{got.Status, got.ExitCode, got.Answer, got.Error}, want)
	}
	got := agenttest.Finish(c, args{"message": "sleep 300", "timeout": 0.05})
	servetest.Equal(t, []string{got.Status, got.Error}, []string{"failed", "timed out after 50ms"})
	servetest.Contains(t, c.OK("list_sessions", args{"status_filter": "completed"}), `"count":2`, `"filtered_out":3`)
	got = agenttest.Finish(c, args{"message": "printf =%060000d 1"})
	servetest.Equal(t, []bool{got.Truncated, len(got.Answer) > 30000}, []bool{true, true})
}

func TestALiveRunHoldsItsSlotAndConversationUntilStopped(t *testing.T) {
	for _, force := range []bool{false, true} {
		c, dir := start(t, "SH_MAX_SESSIONS=1")
		id := args{"session_id": agenttest.Start(c, args{"message": "trap 'touch tidied; exit' TERM; " + hang}).SessionID}
		proctest.PID(t, filepath.Join(dir, "pid"))
		servetest.Eventually(t, "the activity", func() bool {
			return strings.Contains(c.OK("get_session_status", id), `"activity":"read working"`)
		})
		c.Fail("start_session", args{"message": "true"}, "SH_MAX_SESSIONS")
		c.Fail("start_session", args{"message": "true", "session_id": id["session_id"]}, "still running")
		id["force"] = force
		servetest.Contains(t, c.OK("stop_session", id), "Session stopped")
		proctest.Ends(t, filepath.Join(dir, "pid"))
		_, err := os.Stat(filepath.Join(dir, "tidied"))
		servetest.Equal(t, err != nil, force)
		servetest.Contains(t, c.OK("stop_session", id), `"stopped"`, "already ended")
	}
}

func TestARunEndsWithTheServerAndContinuesAfterARestart(t *testing.T) {
	logs := "SH_SESSION_DIR=" + t.TempDir()
	c, dir := start(t, logs)
	id := agenttest.Start(c, args{"message": hang, "directory": "sub"}).SessionID
	proctest.PID(t, filepath.Join(dir, "sub", "pid"))
	c.Stop()
	proctest.Ends(t, filepath.Join(dir, "sub", "pid"))

	c, _ = start(t, logs, "SH_WORK_DIR="+dir)
	servetest.Contains(t, c.OK("get_session_logs", args{"session_id": id}), `"stopped"`, "working")
	servetest.Equal(t, agenttest.Finish(c, args{"message": "echo =$1 $PWD", "session_id": id}).Answer, "talk "+dir+"/sub")
	c, _ = start(t, logs)
	c.Fail("start_session", args{"message": "true", "session_id": id}, "outside")
}

func TestBadRequestsStartNothing(t *testing.T) {
	c, dir := start(t)
	servetest.Must(t, os.Symlink(t.TempDir(), filepath.Join(dir, "link")))
	for want, bad := range map[string]args{
		"SH_WORK_DIR": {"directory": ".."}, "outside": {"directory": "link"}, "does not exist": {"directory": "gone"},
		"cannot attach": {"files": "gone"}, "git repository": {"worktree": true}, "leave worktree out": {"worktree": true, "continue": true},
	} {
		bad["message"] = "true"
		c.Fail("start_session", bad, want)
	}
	c.Fail("get_session_status", args{"session_id": "../x"}, "not found")
	servetest.Contains(t, c.OK("list_sessions", nil), `"sessions":[]`)
}

func TestTheServersOwnBinaryIsNotTheCLI(t *testing.T) {
	self, err := os.Executable()
	servetest.Must(t, err)
	shadow := t.TempDir()
	servetest.Must(t, os.Symlink(self, filepath.Join(shadow, "sh")))
	c, _ := start(t, "PATH="+shadow)
	c.Fail("start_session", args{"message": "true"}, "this MCP server itself", "SH_BINARY")
	c, _ = start(t, "PATH="+shadow+":"+os.Getenv("PATH"))
	servetest.Equal(t, agenttest.Finish(c, args{"message": "echo =real"}).Answer, "real")
}

func TestWorktreesKeepRunsApart(t *testing.T) {
	c, dir := start(t)
	git := func(words ...string) string {
		identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.com"}
		cmd := exec.CommandContext(t.Context(), servetest.Program(t, "git"), append(identity, words...)...)
		cmd.Dir = dir
		cmd.Env = servetest.Environ(t)
		out, err := cmd.CombinedOutput()
		servetest.Must(t, err)
		return string(out)
	}
	git("init")
	git("add", ".")
	git("commit", "-m", "first")
	for _, word := range []string{"one", "two"} {
		got := agenttest.Finish(c, args{"message": `echo ` + word + ` > "$2"; echo =`, "worktree": true, "directory": "sub",
			"files": "my note.txt"})
		servetest.Equal(t, servetest.Read(t, got.Worktree, "sub", "my note.txt"), word+"\n")
		servetest.Contains(t, git("branch"), got.Branch)
		again := agenttest.Finish(c, args{"message": "echo =$(cat *.txt)", "session_id": got.SessionID, "worktree": true})
		servetest.Equal(t, []any{again.Answer, again.Place}, []any{word, got.Place})
	}
	servetest.Equal(t, git("status", "--porcelain"), "")
}

func TestLogsAreTailedAndPaged(t *testing.T) {
	c, _ := start(t, "MCP_MAX_OUTPUT=2000")
	id := agenttest.Finish(c, args{"message": "printf '%05000d\\n' 0; seq 1000; echo oops >&2"}).SessionID
	tail := servetest.Get[logsResult](c, "get_session_logs", args{"session_id": id, "lines": 2})
	servetest.Equal(t, []any{tail.Stdout, tail.Stderr, tail.LineCount, tail.TotalLines, tail.Truncated},
		[]any{"999\n1000\n", "oops\n", 2, 1001, true})
	servetest.Contains(t, c.OK("get_session_logs", args{"session_id": id, "format": "readable"}), "read 1000")
	servetest.Contains(t, c.OK("get_session_logs", args{"session_id": id, "format": "stderr", "offset": 2}), `"stderr":"ps\n"`)
	var whole strings.Builder
	for page := (logsResult{Truncated: true}); page.Truncated; whole.WriteString(page.Stdout) {
		page = servetest.Get[logsResult](c, "get_session_logs", args{"session_id": id, "offset": page.NextOffset})
	}
	servetest.Equal(t, []int{whole.Len(), strings.Count(whole.String(), "\n")}, []int{5001 + 3893, 1001})
	c.Fail("get_session_logs", args{"session_id": id, "offset": 1e6}, "past the end")
}

func TestLogsArePrivateAndExpire(t *testing.T) {
	const old, foreign = "00000000-0000-4000-8000-000000000000", "00000000-0000-4000-8000-000000000001"
	logs := servetest.Folder(t, servetest.Files{old + "/stdout.log": "", foreign + "/thesis.txt": "", "mine/stdout.log": ""})
	servetest.Must(t, os.Chtimes(filepath.Join(logs, old, "stdout.log"), time.Time{}, time.Now().Add(-25*time.Hour)))
	gone := func(name string) bool {
		_, err := os.Stat(filepath.Join(logs, name))
		return err != nil
	}
	c, _ := start(t, "SH_SESSION_DIR="+logs)
	servetest.Eventually(t, "the sweep at start", func() bool { return gone(old) })
	live := agenttest.Start(c, args{"message": hang}).SessionID
	ended := agenttest.Finish(c, args{"message": "true"}).SessionID
	for name, want := range map[string]os.FileMode{"": 0o700, "stdout.log": 0o600, "session.json": 0o600} {
		info, err := os.Stat(filepath.Join(logs, ended, name))
		servetest.Must(t, err)
		servetest.Equal(t, info.Mode().Perm(), want)
	}
	other, _ := start(t, "SH_SESSION_DIR="+logs, "SH_LOG_RETENTION_HOURS=0.0001")
	last := agenttest.Start(other, args{"message": "true"}).SessionID
	servetest.Eventually(t, "the expiry", func() bool { return gone(ended) && gone(last) })
	other.Fail("get_session_status", args{"session_id": last}, "expired")
	servetest.Equal(t, []bool{gone(live), gone(foreign), gone("mine")}, []bool{false, false, false})
}
