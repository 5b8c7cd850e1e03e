package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/agent/runs"
	"github.com/mcps/mcps/internal/testing/agenttest"
	"github.com/mcps/mcps/internal/testing/servetest"
)

type args = servetest.Args

const success = `{"type":"result","subtype":"success","result":"Done.","session_id":"s1"}`

func TestMain(m *testing.M) { servetest.Main(m, server()) }

func TestCatalogue(t *testing.T) { servetest.Catalogue(t, server()) }

// stub takes only the flags of the real CLI, and notes what it was given.
func stub(t *testing.T) string {
	return agenttest.Stub(t, `echo "$@" > args; env > env; cat > prompt; echo '`+success+`'`,
		"--print", "--output-format=stream-json", "--verbose", "--model=*", "--agent=*", "--effort=*", "--name=*", "--allowedTools=*",
		"--tools=*",
		"--resume=*", "--continue", "--session-id=*", "--thinking-display=summarized", "--dangerously-skip-permissions")
}

func TestSoak(t *testing.T) {
	servetest.Soak(t, server(), agenttest.Soak(), "CLAUDE_BINARY="+stub(t), "CLAUDE_SESSION_DIR="+t.TempDir())
}

func TestRealRuns(t *testing.T) {
	agenttest.CheckRealRuns(t, server(), "Bash", "CLAUDE_ALLOWED_TOOLS=Bash", "CLAUDE_VARIANT=minimal", "CLAUDE_MODEL=sonnet")
}

func TestTheRealCLIDeniesWhatIsNotAllowed(t *testing.T) {
	model := agenttest.NewModel(t, func(r agenttest.Request) agenttest.Reply {
		if len(r.Results) == 0 {
			return agenttest.Reply{Tool: "Write", Input: args{"file_path": "out.txt", "content": "x"}}
		}
		return agenttest.Reply{Text: "Done."}
	})
	c, dir := agenttest.Serve(t, server(), agenttest.Real(t, "claude"), append(model.Env(), "CLAUDE_TOOLS=Read, Write")...)
	denied := agenttest.Finish(c, args{"message": "write"})
	servetest.Equal(t, []any{denied.Denied, denied.Cost > 0, model.Last().Tools}, []any{[]string{"Write"}, true, []string{"Read", "Write"}})
	servetest.Contains(t, denied.Note, "denied")
	servetest.Equal(t, agenttest.Finish(c, args{"message": "write", "allowed_tools": "Write"}).Denied, nil)
	servetest.Equal(t, servetest.Read(t, dir, "out.txt"), "x")
	servetest.Contains(t, agenttest.Finish(c, args{"message": "go on", "session_id": "00000000-0000-4000-8000-000000000000"}).Error,
		"No conversation found")
}

func TestSettingsBecomeFlags(t *testing.T) {
	c, dir := agenttest.Serve(t, server(), stub(t), "CLAUDE_MODEL=opus", "CLAUDE_AGENT=a", "CLAUDE_VARIANT=High",
		"CLAUDE_ALLOWED_TOOLS=Read, Bash(git *)",
		"CLAUDE_DANGEROUSLY_SKIP_PERMISSIONS=true", "CLAUDE_ATTACH=sub/my note.txt", "CLAUDE_SHARE=true", "CLAUDE_PORT=80", "CLAUDECODE=1")
	first := agenttest.Finish(c, args{"message": "-x"})
	servetest.Contains(t, servetest.Read(t, dir, "args"),
		"--model=opus --agent=a --effort=high --allowedTools=Read,Bash(git *) --session-id="+first.SessionID+" --dangerously")
	servetest.Equal(t, servetest.Read(t, dir, "prompt"), "-x\n@\""+dir+"/sub/my note.txt\"")
	servetest.Lacks(t, servetest.Read(t, dir, "env"), "CLAUDECODE")
	agenttest.Finish(c, args{"message": "more", "continue": true})
	servetest.Contains(t, servetest.Read(t, dir, "args"), "--continue")
	servetest.Equal(t, servetest.Read(t, dir, "prompt"), "more")
}

func TestDoctorNamesWhatHasNoEffect(t *testing.T) {
	out, status := servetest.Run(t, server(),
		servetest.Environ(t, "CLAUDE_BINARY="+stub(t), "TMPDIR="+t.TempDir(), "CLAUDE_SHARE=true", "CLAUDE_PORT=80"), "doctor")
	servetest.Contains(t, out, "ok    claude", "CLAUDE_SHARE: has no effect", "CLAUDE_PORT: has no effect")
	servetest.Equal(t, status, 0)
}

func TestCredentialsNeverReplaceAFile(t *testing.T) {
	home := t.TempDir()
	for _, token := range []string{"first", "second"} {
		c, dir := agenttest.Serve(t, server(), stub(t), "HOME="+home, `CLAUDE_CREDENTIALS={"token":"`+token+`"}`)
		agenttest.Finish(c, args{"message": "go"})
		servetest.Equal(t, servetest.Read(t, home, ".claude", ".credentials.json"), `{"token":"first"}`)
		servetest.Lacks(t, servetest.Read(t, dir, "env"), "CLAUDE_CREDENTIALS")
	}
	info, err := os.Stat(filepath.Join(home, ".claude", ".credentials.json"))
	servetest.Must(t, err)
	servetest.Equal(t, info.Mode().Perm(), 0o600)
	c, _ := agenttest.Serve(t, server(), stub(t), "CLAUDE_CREDENTIALS=sk-123")
	c.Fail("start_session", args{"message": "go"}, "CLAUDE_CREDENTIALS is not a JSON object")
}

func TestACallCannotWidenPermissions(t *testing.T) {
	for _, c := range []struct{ allowed, tools, asked, want string }{
		{"", "", "Bash, Read", "Bash,Read"},
		{"Bash,Read", "", "Bash(git log *)", "Bash(git log *)"},
		{"Bash(git *)", "", "Bash", "beyond CLAUDE_ALLOWED_TOOLS"},
		{"Read", "", "Read Write", "beyond CLAUDE_ALLOWED_TOOLS"},
		{"Read", "", "Read(a(b),Write,c)", "is not a tool"},
		{"", "Read", "Bash", "beyond CLAUDE_TOOLS"},
		{"", "default", "Bash", "Bash"},
	} {
		got, err := config{AllowedTools: c.allowed, Tools: c.tools}.approve(c.asked)
		if err != nil {
			servetest.Contains(t, err.Error(), "allowed_tools", c.want)
			servetest.Lacks(t, c.want, "Bash")
		} else {
			servetest.Equal(t, got, c.want)
		}
	}
	servetest.Property(t, func(t *rapid.T) {
		asked := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"Read", "Read(", "Write", "(", ")", ",", " ", "*"})).Draw(t, "asked"), "")
		got, _ := config{AllowedTools: "Read"}.approve(asked)
		for _, rule := range splitRules(got) {
			if name, _, _ := strings.Cut(rule, "("); name != "Read" {
				t.Fatalf("%q was approved", rule)
			}
		}
	})
}

func TestAnErrorIsOneWhateverItsSubtype(t *testing.T) {
	for line, want := range map[string]string{
		`{"type":"result","subtype":"success","is_error":true,"result":"API Error: 500"}`: "API Error: 500",
		`{"type":"result","subtype":"error_max_turns"}`:                                   "Claude Code reported an error: error_max_turns",
		`{"type":"result","subtype":"error_during_execution","errors":["a","b"]}`:         "a; b",
		`{"type":"result","usage":"odd","result":"fine"}`:                                 "",
	} {
		var report runs.Report
		read([]byte(line), &report)
		servetest.Equal(t, []any{report.Finished, report.Error}, []any{true, want})
	}
}

func FuzzRead(f *testing.F) {
	f.Add(success)
	f.Add(`{"type":"user","message":{"content":[{"type":"tool_result","content":[]},{"type":"tool_use","name":"a\nb"}]}}`)
	f.Fuzz(func(t *testing.T, line string) {
		var report runs.Report
		read([]byte(line), &report)
		servetest.Lacks(t, report.Activity, "\n")
	})
}
