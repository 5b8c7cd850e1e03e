package serve_test

import (
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestCommands(t *testing.T) {
	for _, c := range []struct {
		env, args string
		status    int
		want      string
	}{
		{"MCP_READ_ONLY=perhaps", "--help", 0, "SAMPLE_KEY"},
		{"", "--version", 0, "sample "},
		{"", "tools", 0, "echo: Say it back.\n  text  string, required"},
		{"", "call echo text=a=b", 0, `{"text":"a=b"}`},
		{"", `call echo {"text":5}`, 0, `{"text":"5"}`},
		{"MCP_RESULT_FORMAT=Text", "call sleep seconds=0", 0, "slept\n"},
		{"", "call echo", 1, `"text" is required`},
		{"", "call echo text", 2, "key=value"},
		{"", "call nothing", 1, "the tools are: echo, crash, sleep"},
		{"", "frobnicate", 2, "unknown command"},
		{"", "doctor", 0, "ok    key: none needed"},
		{"MCP_MAX_OUTPUT=lots", "doctor", 1, "FAIL  settings: MCP_MAX_OUTPUT"},
		{"MCP_MAX_OUTPUT=lots", "call echo text=a", 0, "using 40000"},
		{"SAMPLE_KEY=hunter22", "doctor", 1, "FAIL  key: [redacted secret] was refused"},
		{"SAMPLE_URL=nonsense", "call echo text=a", 1, "Error: SAMPLE_URL must be a URL"},
		{"MCP_READ_ONLY=perhaps", "", 1, "sample: MCP_READ_ONLY must be true or false"},
		{"MCP_TOOLS=ecko", "", 1, "the tools are: echo, crash, sleep"},
		{"SAMPLE_KEY=hunter22", "config claude-code", 0, "claude mcp add sample -e 'SAMPLE_KEY=<SAMPLE_KEY>' -- "},
		{"SAMPLE_STORE=/srv/s.json", "config claude-code --docker", 0, "-- docker run -i --rm --pull=never -v /srv:/srv -e SAMPLE_STORE mcps/"},
		{"", "config claude-code --docker", 0, "-- docker run -i --rm --pull=never -v mcps-data:/data mcps/sample:latest"},
		{"MCP_HTTP_ADDR=0.0.0.0:80", "config localai", 0, `"url": "http://localhost:80/mcp"`},
		{"", "config localai", 0, `"metadata": {"mcp_servers": "sample"}`},
		{"", "config localai", 0, `"MCP_TOOLSET": "simple"`},
		{"", "config lm-studio --docker", 0, `"MCP_TOOLSET": "simple"`},
		{"MCP_TOOLSET=full", "config localai", 0, `"MCP_TOOLSET": "full"`},
		{"", "config llama-cpp", 0, `"timeout_ms": 900000`},
		{"", "config open-webui", 2, "takes only a URL"},
		{"MCP_HTTP_ADDR=127.0.0.1:81", "config open-webui", 0, `"auth_type": "bearer"`},
		{"", "config codex", 0, `MCP_MAX_OUTPUT = "10000"`},
		{"MCP_MAX_OUTPUT=3000", "config codex", 0, `MCP_MAX_OUTPUT = "3000"`},
		{"", "describe", 0, `"name": "SAMPLE_KEY"`},
		{"", "config emacs", 2, "localai"},
	} {
		t.Run(c.env+" "+c.args, func(t *testing.T) {
			out, status := servetest.Run(t, sample(nil), []string{c.env}, strings.Fields(c.args)...)
			servetest.Equal(t, status, c.status)
			servetest.Contains(t, out, c.want)
		})
	}
}

func TestAContainersEntryWarnsOfLoopback(t *testing.T) {
	for setting, warns := range map[string]bool{
		"SAMPLE_URL=http://LocalHost:8123": true, "SAMPLE_URL=http://127.0.0.2/x": true, "SAMPLE_URL=http://[::1]:80": true,
		"SAMPLE_KEY=postgres://me:hunter22@localhost/db": true, "SAMPLE_KEY=me@localhost:22": true,
		"SAMPLE_URL=http://localhost.example/localhost": false, "SAMPLE_URL=http://192.168.1.2": false,
	} {
		out, _ := servetest.Run(t, sample(nil), []string{setting}, "config", "cursor", "--docker")
		servetest.Equal(t, []any{setting, strings.Contains(out, "points at localhost")}, []any{setting, warns})
		servetest.Equal(t, strings.Contains(out, "hunter22"), false)
	}
}

func TestSettingsChooseAndRenameTools(t *testing.T) {
	c := servetest.Start(t, sample(nil), "MCP_READ_ONLY=on", "MCP_TOOL_PREFIX=s_", "MCP_TOOLS=s_echo, Crash")
	servetest.Equal(t, c.Tools(), []string{"s_echo"})
	c.OK("s_echo", servetest.Args{"text": "a"})
	c.Fail("s_crash", nil, "unknown tool")
	c.Fail("sleep", nil, "unknown tool")
}

func TestPlainTextComesAlone(t *testing.T) {
	c := servetest.Start(t, sample(nil), "MCP_RESULT_FORMAT=text")
	list, err := c.Session.ListTools(t.Context(), nil)
	servetest.Must(t, err)
	reply := c.Call(t.Context(), "sleep", servetest.Args{"seconds": 0})
	servetest.Equal(t, []any{list.Tools[0].OutputSchema, reply.Result.StructuredContent, reply.Text}, []any{nil, nil, "text: slept"})
}
