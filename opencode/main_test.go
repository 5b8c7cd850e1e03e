package main

import (
	"path/filepath"
	"testing"

	"github.com/mcps/mcps/internal/agent/runs"
	"github.com/mcps/mcps/internal/testing/agenttest"
	"github.com/mcps/mcps/internal/testing/servetest"
)

const lastStep = `{"type":"step_finish","sessionID":"ses_1",` +
	`"part":{"reason":"stop","cost":0.25,"tokens":{"input":1,"output":2,"reasoning":3}}}`

func TestMain(m *testing.M) { servetest.Main(m, server()) }

func TestCatalogue(t *testing.T) { servetest.Catalogue(t, server()) }

func stub(t *testing.T, events string) string {
	return agenttest.Stub(t, `echo "$@" $OPENCODE_CONFIG > args; cat > /dev/null; echo '`+events+`'`,
		"run", "--format=json", "--dir=/*", "--model=*", "--agent=*", "--variant=*", "--title=*", "--session=*", "--attach=*", "--port=*",
		"--continue", "--thinking", "--file=/*")
}

func TestSoak(t *testing.T) {
	servetest.Soak(t, server(), agenttest.Soak(), "OPENCODE_BINARY="+stub(t, lastStep), "OPENCODE_SESSION_DIR="+t.TempDir())
}

func TestRealRuns(t *testing.T) {
	agenttest.CheckRealRuns(t, server(), "bash", "OPENCODE_VARIANT=high", "OPENCODE_AGENT=build")
}

func TestTheRealCLIReportsADenial(t *testing.T) {
	model := agenttest.NewModel(t, func(r agenttest.Request) agenttest.Reply {
		command := map[int]string{0: "touch denied", 1: "touch asked"}[len(r.Results)]
		if command == "" {
			return agenttest.Reply{Text: "I gave up."}
		}
		return agenttest.Reply{Tool: "bash", Input: servetest.Args{"command": command, "description": "touch"}}
	})
	c, _ := agenttest.Serve(t, server(), agenttest.Real(t, "opencode"),
		append(model.Env(), `OPENCODE_PERMISSION={"bash":{"*":"ask","touch denied":"deny"}}`)...)
	got := agenttest.Finish(c, servetest.Args{"message": "touch it", "title": "t", "model": "mock/other"})
	servetest.Equal(t, []any{got.Status, got.Denied, model.Last().Model}, []any{"failed", []string{"bash"}, "other"})
	servetest.Lacks(t, c.OK("get_session_logs", servetest.Args{"session_id": got.SessionID, "format": "readable"}), "[tool error]",
		"[tool result]")
}

func TestSettingsBecomeFlags(t *testing.T) {
	c, dir := agenttest.Serve(t, server(), stub(t, lastStep+"\n"+lastStep), "OPENCODE_MODEL=p/m", "OPENCODE_ATTACH=url", "OPENCODE_PORT=7",
		"OPENCODE_SHARE=true", "OPENCODE_CONFIG=c.json")
	first := agenttest.Finish(c, servetest.Args{"message": "go"})
	servetest.Equal(t, []any{first.Cost, first.Turns, first.Tokens}, []any{0.5, 2, runs.Tokens{Input: 2, Output: 10}})
	agenttest.Finish(c, servetest.Args{"message": "on", "session_id": first.SessionID, "continue": true})
	servetest.Contains(t, servetest.Read(t, dir, "args"),
		"--dir="+dir+" --model=p/m --session=ses_1 --attach=url --port=7 "+filepath.Join(dir, "c.json"))
}

func TestAnErrorEventFailsTheRunDespiteItsExitCode(t *testing.T) {
	c, _ := agenttest.Serve(t, server(), stub(t, `{"type":"error","error":{"name":"AuthError"}}`+"\n"+lastStep))
	got := agenttest.Finish(c, servetest.Args{"message": "go"})
	servetest.Equal(t, []string{got.Status, got.ExitCode, got.Error}, []string{"failed", "0", "AuthError"})
}

func TestMalformedPermissionsEndTheStart(t *testing.T) {
	out, status := servetest.Run(t, server(), servetest.Environ(t, "OPENCODE_PERMISSION={bash:deny}"), "call", "list_sessions")
	servetest.Contains(t, out, "OPENCODE_PERMISSION")
	servetest.Equal(t, status, 1)
}

func FuzzRead(f *testing.F) {
	f.Add(lastStep)
	f.Add(`{"type":"tool_use","part":{"tool":"a\nb","state":{"status":"error","error":"rejected permission"}}}`)
	f.Fuzz(func(t *testing.T, line string) {
		var report runs.Report
		read([]byte(line), &report)
		servetest.Lacks(t, report.Activity, "\n")
	})
}
