package main

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func described(about, options, body string) string {
	return "#!/bin/sh\nif [ \"$1\" = --help ]; then echo '" + about + "'; echo '" + options + "' >&2; exit; fi\n" + body
}

func state(t *testing.T, c *servetest.Client, uri string) string {
	result, err := c.Session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
	if err != nil {
		return err.Error()
	}
	return result.Contents[0].Text
}

func TestTheExamples(t *testing.T) {
	servetest.Program(t, "python3")
	c := servetest.Start(t, server(), "SCRIPTS_DIR=examples")
	servetest.Equal(t, c.OK("days_between", args{"start": "2024-02-01", "end": "2024-03-01"}), "29")
	c.Fail("days_between", args{"start": "soon"}, "exit status 2", "Invalid isoformat")
	servetest.Contains(t, c.OK("disk_usage", args{"folder": "examples"}), "./notes")
	servetest.Equal(t, c.OK("notes", args{"text": "milk"}), "Noted.")
	servetest.Equal(t, state(t, c, "mcpd://notes/state"), `{"notes":1}`)
}

func TestTheConventionOfMcpd(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/utils/calc.sh", described(`{"state": true, "version": "1"}`,
		`{"op": {"value_type": {"enum": ["add", "sub"]}, "default_value": "add"}, `+
			`"x": {"value_type": "float", "required": true}, "extra": {"default_value": 5, "new": 1}}`,
		`echo "DEBUG hush" >&2; echo "$1 $op $x $extra"; cat; [ "$op" != sub ] || { echo "ERROR no" >&2; exit 4; }`), 0o755)
	c := servetest.Start(t, server(), "MCPD_SCRIPT_ROOT_DIRECTORY="+dir)
	servetest.Equal(t, c.OK("utils/calc.sh", args{"x": 3}), " add 3 5\n"+`{"extra":5,"op":"add","x":3}`)
	servetest.Lacks(t, c.Fail("utils_calc_sh", args{"x": 0.5, "op": "sub", "extra": []int{1}}, "exit status 4\nERROR no", "sub 0.5 [1]"),
		"hush")
	listed, err := c.Session.ListTools(t.Context(), nil)
	servetest.Must(t, err)
	servetest.Contains(t, fmt.Sprint(listed.Tools[0].InputSchema), "extra:map[description:extra (default 5) (text or JSON) type:string]")
	servetest.Equal(t, state(t, c, "mcpd://utils/calc.sh/state"), `"--state"`)
}

func TestABrokenScriptIsLeftOutAndExplained(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for name, text := range map[string]string{
		"good": described("{}", "", "true"), "a.b": described("{}", "", ""), "a_b": described("{}", "", ""), "fails": "#!/bin/sh\nexit 1",
		"prose": described("Usage: prose", "", ""), "noisy": described("{}", "warning", ""), "hangs": "#!/bin/sh\nsleep 300", ".git/hook": "",
	} {
		write(t, dir+"/"+name, text, 0o755)
	}
	write(t, dir+"/data", "", 0o644)
	out, status := servetest.Run(t, server(), []string{"SCRIPTS_DIR=" + dir}, "doctor")
	servetest.Equal(t, status, 1)
	servetest.Contains(t, out, "tools: 2 offered", "a_b: left out: another script", "fails: left out: --help failed: exit status 1",
		"prose: left out: the stdout of --help: not valid JSON", "noisy: left out: the stderr", "hangs: left out: --help failed: timed out",
		"data: left out, as it is not executable")
	servetest.Lacks(t, out, "hook")
}

func TestAChangedFolderUpdatesTheLists(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir+"/old", described(`{"state": true}`, "", "echo 1"), 0o755)
	c := servetest.Start(t, server(), "SCRIPTS_DIR="+dir, `SCRIPTS=[{"name": "fixed", "description": "d", "command": "true"}]`)
	servetest.Equal(t, state(t, c, "mcpd://old/state"), "1")
	servetest.Must(t, os.Rename(dir+"/old", dir+"/new one"))
	servetest.Eventually(t, "the tool is renamed", func() bool { return slices.Equal(c.Tools(), []string{"fixed", "new_one"}) })
	servetest.Equal(t, state(t, c, "mcpd://new_one/state"), "1")
	resources, err := c.Session.ListResources(t.Context(), nil)
	servetest.Must(t, err)
	servetest.Equal(t, len(resources.Resources), 1)
	write(t, dir+"/new one", described("{}", `{"n": {"type": "integer"}}`, "echo $n"), 0o755)
	servetest.Eventually(t, "it takes n", func() bool { return c.Call(t.Context(), "new_one", args{"n": 2}).Text == "2" })
}
