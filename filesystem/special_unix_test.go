//go:build unix

package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestPipesAndLinkLoopsHangNothing(t *testing.T) {
	c, dir := start(t, servetest.Files{"a": "needle"})
	at := func(name string) string { return filepath.Join(dir, name) }
	servetest.Must(t, errors.Join(syscall.Mkfifo(at("pipe"), 0o644), syscall.Mkfifo(at(".gitignore"), 0o644),
		os.Symlink(".", at("here")), os.Symlink("loop", at("loop")), os.Symlink("a", at("link")), os.Symlink("gone", at("stale"))))
	servetest.Equal(t, servetest.Get[grepResult](c, "grep", args{"pat": "needle"}).Matches, []string{"a:1:needle", "link:1:needle"})
	servetest.Equal(t, servetest.Get[globResult](c, "glob", args{"pat": "**/a"}).Files, []string{"a"})
	servetest.Contains(t, c.OK("list", args{"depth": 9}), `{"path":"here","type":"link","target":"."}`, `"type":"pipe"`)
	c.Fail("read", args{"path": "pipe"}, "it is a pipe")
	c.Fail("write", args{"path": "pipe", "content": "x"}, "it is a pipe")
	c.Fail("read", args{"path": "loop"}, "probably a loop")
	c.Fail("read", args{"path": "stale"}, "a link that leads nowhere")
	servetest.Start(t, server()).Fail("read", args{"path": "/dev/zero"}, "it is a device")
}

func TestAWriteThatDoesNotFitLosesNothing(t *testing.T) {
	dir := servetest.Folder(t, servetest.Files{"plain": "old", "linked": "old"})
	servetest.Must(t, os.Link(filepath.Join(dir, "linked"), filepath.Join(dir, "twin")))
	// A limit on the size of files fails a write midway, as a full disk does.
	cmd := exec.CommandContext(t.Context(), "sh", "-c", "ulimit -f 8; exec mcp-filesystem")
	cmd.Dir = dir
	cmd.Env = servetest.Environ(t)
	c, large := servetest.Spawn(t, cmd), strings.Repeat("x", 100_000)
	for _, name := range []string{"plain", "linked"} {
		c.Fail("write", args{"path": name, "content": large}, "too large")
		c.Fail("write", args{"path": name, "content": large, "append": true}, "too large")
		c.Fail("edit", args{"path": name, "old": "old", "new": large}, "too large")
		servetest.Equal(t, servetest.Read(t, dir, name), "old")
	}
	servetest.Contains(t, c.OK("list", nil), `"total":3`)
	c.OK("edit", args{"path": "linked", "old": "old", "new": "new"})
	servetest.Equal(t, servetest.Read(t, dir, "twin"), "new")
}

func TestUnreadableFoldersAreNamedAndPassed(t *testing.T) {
	dir := servetest.Folder(t, servetest.Files{"locked/a": "needle", "private": "needle", "z": "needle"})
	servetest.Must(t, errors.Join(os.Chmod(filepath.Join(dir, "locked"), 0), os.Chmod(filepath.Join(dir, "private"), 0)))
	t.Cleanup(func() { _ = os.Chmod(filepath.Join(dir, "locked"), 0o755) })
	cmd := exec.CommandContext(t.Context(), "mcp-filesystem")
	if os.Getuid() == 0 {
		cmd = exec.CommandContext(t.Context(), servetest.Program(t, "setpriv"), "--bounding-set=-dac_override,-dac_read_search", "mcp-filesystem")
	}
	cmd.Dir = dir
	cmd.Env = servetest.Environ(t)
	servetest.Contains(t, servetest.Spawn(t, cmd).OK("grep", args{"pat": "needle"}), `["z:1:needle"]`, "read: locked/", "read: private")
}
