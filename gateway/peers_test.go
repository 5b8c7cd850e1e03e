package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// installed returns the setting that puts the named servers on PATH.
func installed(t testing.TB, names ...string) string {
	t.Helper()
	return "PATH=" + servetest.BuildAll(t, names...) + string(filepath.ListSeparator) + os.Getenv("PATH")
}

// example returns the settings for example.yaml, working on a project with one file.
func example(t *testing.T) []string {
	t.Helper()
	modules := filepath.Join(servetest.NodeModule(t, "gateway", "@modelcontextprotocol/server-everything"), "..", "..")
	// This npx runs the installed copy, where the real one would fetch it.
	npx := servetest.Folder(t, servetest.Files{"npx": "#!/bin/sh\nexec node '" + modules + "'/\"$2\"/dist/index.js\n"})
	servetest.Must(t, os.Chmod(npx+"/npx", 0o755))
	return []string{
		"GATEWAY_CONFIG=example.yaml",
		"MEMORY_INDEX_PATH=" + t.TempDir() + "/memory",
		"GATEWAY_START_WAIT=60",
		"PROJECT=" + servetest.Folder(t, servetest.Files{"notes.txt": "hello\n"}),
		strings.Replace(installed(t, "filesystem", "memory", "scripts"), "=", "="+npx+":", 1),
	}
}

func TestTheExampleServesFourServersTogether(t *testing.T) {
	c := servetest.Start(t, server(), example(t)...)
	servetest.Contains(t, c.OK("filesystem_grep", args{"pattern": "hel+o"}), "notes.txt:1:hello")
	c.Fail("filesystem_delete", args{"path": "notes.txt"}, "unknown tool")
	servetest.Contains(t, c.OK("memory_search_memory", args{"query": "zyzzyva"}), `"count":0`)
	servetest.Contains(t, strings.Join(c.Tools(), " "), "scripts_days_between")
	servetest.Contains(t, c.OK("everything_get-sum", args{"a": 2, "b": 3}), "5")
	servetest.Equal(t, len(c.Call(t.Context(), "everything_get-tiny-image", nil).Result.Content), 3)
}

func TestConformance(t *testing.T) {
	suite := servetest.NodeModule(t, "gateway", "@modelcontextprotocol/conformance/dist/index.js")
	l := servetest.Listen(t, server(), configured(t, `servers: {fixture: {prefix: ""}}`, "MCP_HTTP_NO_AUTH=true")...)
	testdata, err := filepath.Abs("testdata")
	servetest.Must(t, err)
	cmd := exec.CommandContext(
		t.Context(),
		"node",
		"--import",
		testdata+"/node20.mjs",
		suite,
		"server",
		"--url",
		l.URL+"/mcp",
		"--expected-failures",
		testdata+"/not-relayed.yaml",
	)
	cmd.Dir, cmd.Env = t.TempDir(), servetest.Environ(t)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	servetest.Contains(t, string(out), "✓ dns-rebinding-protection", "✓ tools-call-with-progress",
		"✓ tools-call-elicitation", "✓ elicitation-sep1034-defaults", "✓ elicitation-sep1330-enums")
}
