package agenttest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/agent/runs"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/testing/proctest"
	"github.com/mcps/mcps/internal/testing/servetest"
)

// A Status is the result of start_session and get_session_status.
type Status struct {
	SessionID string `json:"session_id"`
	Status    string
	ExitCode  string `json:"exit_code"`
	Note      string
	Truncated bool
	runs.Report
	runs.Place
}

// Start starts a session.
func Start(c *servetest.Client, args servetest.Args) Status {
	return servetest.Get[Status](c, "start_session", args)
}

// Finish starts a session and waits for its end.
func Finish(c *servetest.Client, args servetest.Args) Status {
	return servetest.Get[Status](c, "get_session_status", servetest.Args{"session_id": Start(c, args).SessionID, "wait": 180})
}

// Serve starts a server for the CLI at binary, with a working directory of its own.
func Serve[Config any](t *testing.T, s serve.Server[Config], binary string, env ...string) (c *servetest.Client, dir string) {
	t.Helper()
	prefix := strings.ToUpper(s.Name)
	dir = servetest.Folder(t, servetest.Files{"sub/my note.txt": "a note about walruses"})
	own := []string{prefix + "_BINARY=" + binary, prefix + "_WORK_DIR=" + dir, prefix + "_SESSION_DIR=" + t.TempDir(), "PWD=/",
		"TMPDIR=" + t.TempDir()}
	return servetest.Start(t, s, append(own, env...)...), dir
}

// CheckRealRuns finishes, continues, fails and stops runs of a server's real CLI, whose shell tool has the given name.
func CheckRealRuns[Config any](t *testing.T, s serve.Server[Config], shell string, env ...string) {
	t.Helper()
	model := NewModel(t, func(r Request) Reply {
		said := strings.Join(r.Texts, "\n")
		switch {
		case strings.Contains(said, "please fail"):
			return Reply{Status: 400, Text: "the model is out of order"}
		case strings.Contains(said, "please hang"):
			return Reply{Tool: shell, Input: object{"command": "sh hang.sh", "description": "wait"}}
		case len(r.Results) == 0:
			return Reply{Tool: shell, Input: object{"command": "pwd", "description": "where"}}
		}
		return Reply{Text: "All done."}
	})
	c, dir := Serve(t, s, Real(t, s.Name), append(model.Env(), env...)...)

	prompt := `/help --with "quotes" ` + strings.Repeat("é ", 50_000) + "end"
	first := Finish(c, object{"message": prompt, "title": "-t", "directory": "sub", "files": "my note.txt", "thinking": true})
	servetest.Equal(t, []any{first.Status, first.Error, first.Answer, first.Turns, first.Tokens},
		[]any{"completed", "", "All done.", 2, runs.Tokens{Input: 20, Output: 10}})
	servetest.Contains(t, strings.Join(slices.Concat(model.Last().Texts, model.Last().Results), "\n"), prompt, "a note about walruses")
	servetest.Contains(t, c.OK("get_session_logs", object{"session_id": first.SessionID, "format": "readable"}), "[tool] "+shell,
		"[tool result] "+filepath.Join(dir, "sub"), "All done.")

	failed := Finish(c, object{"message": "please fail", "title": "t", "directory": "sub"})
	servetest.Equal(t, failed.Status, "failed")
	servetest.Contains(t, failed.Error, "out of order")

	second := Finish(c, object{"message": "and again", "session_id": first.SessionID})
	servetest.Equal(t, []any{second.Status, second.Conversation, second.Dir}, []any{"completed", first.Conversation, first.Dir})
	servetest.Contains(t, strings.Join(model.Last().Texts, "\n"), prompt, "All done.", "and again")

	servetest.Must(t, os.WriteFile(filepath.Join(dir, "hang.sh"), []byte("echo $$ > pid; exec sleep 300"), 0o600))
	hung := Start(c, object{"message": "please hang", "title": "t"})
	proctest.PID(t, filepath.Join(dir, "pid"))
	servetest.Contains(t, c.OK("stop_session", object{"session_id": hung.SessionID}), `"status":"stopped"`)
	proctest.Ends(t, filepath.Join(dir, "pid"))
}
