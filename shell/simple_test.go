package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestAScriptInTheFolderIsFoundWithoutItsDot(t *testing.T) {
	dir := t.TempDir()
	servetest.Must(t, os.WriteFile(filepath.Join(dir, "status.sh"), []byte("#!/bin/sh\necho fine $1\n"), 0o700))
	full := servetest.Start(t, server(), "SHELL_WORKING_DIR="+dir)
	servetest.Contains(t, full.OK("execute_command", args{"script": "status.sh"}), "run it as ./status.sh")
	c := servetest.Start(t, server(), "SHELL_WORKING_DIR="+dir, "MCP_TOOLSET=simple")
	servetest.Contains(t, c.OK("run_command", args{"command": "status.sh now"}), "fine now", "was run as ./status.sh")
}

func TestTheSimpleSetNamesTheFolderIfThePolicyAllows(t *testing.T) {
	dir := servetest.Folder(t, servetest.Files{"a.txt": "", "cache/b": "", ".policy": "security: {enabled: true, allowed_commands: [date]}"})
	c := servetest.Start(t, server(), "SHELL_WORKING_DIR="+dir, "MCP_TOOLSET=simple")
	servetest.Contains(t, c.Description("run_command"), `["a.txt","cache/"]`)
	c.Fail("wait_for_job", args{"job_id": "a.txt"}, "run a command first")
	c = servetest.Start(t, server(), "SHELL_WORKING_DIR="+dir, "MCP_TOOLSET=simple", "SHELL_POLICY_FILE="+dir+"/.policy")
	servetest.Lacks(t, c.Description("run_command"), "a.txt")
}

func TestAResultNamesTheSimpleToolForItsJob(t *testing.T) {
	c := servetest.Start(t, server(), "MCP_TOOLSET=simple")
	servetest.Contains(t, c.OK("run_command", args{"command": "sleep 600 &"}), "as job 1: wait_for_job")
	c.OK("stop_job", args{"job_id": "1"})
}
