package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestEverySavedFormSurvivesEditWriteAndAppend(t *testing.T) {
	forms := savedForms("eins\nzwei\n")
	c, dir := start(t, forms)
	for name := range forms {
		c.OK("edit", args{"path": name, "old": "eins\nzwei", "new": "één\ntwee\ndrie"})
		servetest.Equal(t, servetest.Read(t, dir, name), savedForms("één\ntwee\ndrie\n")[name])
		c.OK("write", args{"path": name, "content": "un\ndeux\n"})
		c.OK("write", args{"path": name, "content": "trois\n", "append": true})
		servetest.Equal(t, servetest.Read(t, dir, name), savedForms("un\ndeux\ntrois\n")[name])
		c.OK("write", args{"path": name, "content": "raw\n", "raw": true})
		servetest.Equal(t, servetest.Read(t, dir, name), "raw\n")
	}
}

func TestEdit(t *testing.T) {
	for name, e := range map[string]struct {
		before, after string
		args          args
	}{
		"mixed line ends":  {"a\r\nb\nc\r\n", "A\r\nB\nC\r\nD\r\n", args{"old": "a\nb\nc", "new": "A\nB\nC\nD"}},
		"foreign bytes":    {"caf\xe9 noir \xff", "caf\xe9 blanc \xff", args{"old": "caf\ufffd noir", "new": "caf\ufffd blanc"}},
		"line numbers":     {"a\n  b\n", "a\n  c\n", args{"old": "   1| a\n   2|   b", "new": "   1| a\n   2|   c"}},
		"spelled-out CRLF": {"a\r\nb\r\n", "a\nb\n", args{"old": "\r\n", "new": "\n", "all": true}},
		"CRLF in new only": {"a\r\n", "a\r\nb\r\n", args{"old": "a", "new": "a\r\nb"}},
		"deleting":         {"keep drop", "keep", args{"old": " drop", "new": ""}},
		"in order":         {"a", "c", args{"edits": `[{"old":"a","new":"b"},{"old":"b","new":"c"}]`, "old": "", "new": ""}},
		"filler edits":     {"a", "b", args{"old": "a", "new": "b", "edits": []args{{"old": "", "new": "", "all": false}}}},
	} {
		t.Run(name, func(t *testing.T) {
			c, dir := start(t, servetest.Files{"f": e.before})
			e.args["path"] = "f"
			c.OK("edit", e.args)
			servetest.Equal(t, servetest.Read(t, dir, "f"), e.after)
		})
	}
}

func TestARefusedEditChangesNothing(t *testing.T) {
	const content = "aaa\nb \xe9\nb\n"
	c, dir := start(t, servetest.Files{"f": content, "odd": "\xff\xfea\x00b"})
	for want, a := range map[string]args{
		"occurs 2 times, at lines 2, 3": {"old": "b", "new": "x"},
		"occurs 2 times, at lines 1, 1": {"old": "aa", "new": "x"},
		"must not be empty":             {"old": "", "new": "x", "all": true},
		`give "old" and "new"`:          {"old": "aaa"},
		"edit 2 of 2":                   {"edits": []args{{"old": "aaa", "new": "x"}, {"old": "zzz", "new": "y"}}},
		"not both":                      {"old": "aaa", "new": "x", "edits": []args{{"old": "aaa", "new": "y"}}},
		"stands for a byte":             {"old": "aaa", "new": "\ufffd"},
	} {
		a["path"] = "f"
		c.Fail("edit", a, want)
	}
	servetest.Equal(t, servetest.Read(t, dir, "f"), content)
	c.Fail("edit", args{"path": "odd", "old": "a", "new": "b"}, "not valid UTF-16")
}

func spawn(t *testing.T, dir string, env ...string) *servetest.Client {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "mcp-filesystem")
	cmd.Dir = dir
	cmd.Env = servetest.Environ(t, env...)
	return servetest.Spawn(t, cmd)
}

func TestEditsFromSeveralProcessesAllLand(t *testing.T) {
	var before, after strings.Builder
	for i := range 60 {
		fmt.Fprintf(&before, "<%d>\n", i)
		fmt.Fprintf(&after, "[%d]\n", i)
	}
	dir := servetest.Folder(t, servetest.Files{"f": before.String()})
	clients := []*servetest.Client{spawn(t, dir), spawn(t, dir), spawn(t, dir)}
	var editing sync.WaitGroup
	for i := range 60 {
		editing.Go(func() {
			clients[i%3].Call(t.Context(), "edit", args{"path": "f", "old": fmt.Sprintf("<%d>", i), "new": fmt.Sprintf("[%d]", i)})
		})
	}
	editing.Wait()
	servetest.Equal(t, servetest.Read(t, dir, "f"), after.String())
}

func TestAKillLeavesTheOldContentOrTheNew(t *testing.T) {
	pad := strings.Repeat("pad\n", 500_000)
	dir := servetest.Folder(t, servetest.Files{"f": pad + "a"})
	for delay := range 12 {
		c := spawn(t, dir)
		time.AfterFunc(time.Duration(delay)*7*time.Millisecond, func() { _ = c.Process.Kill() })
		for !c.Call(t.Context(), "edit", args{"path": "f", "edits": `[{"old":"\na","new":"\naa"}]`}).IsError {
			continue
		}
		servetest.Equal(t, strings.TrimRight(servetest.Read(t, dir, "f"), "a") == pad, true)
	}
}

func TestMoveBetweenRootsKeepsModesTimesAndLinks(t *testing.T) {
	from, to := servetest.Folder(t, servetest.Files{"tree/bin/run": "#!/bin/sh"}), t.TempDir()
	script, then := filepath.Join(from, "tree/bin/run"), time.Unix(1e9, 0)
	servetest.Must(t, errors.Join(os.Chmod(script, 0o750), os.Chtimes(script, then, then)))
	servetest.Must(t, os.Symlink("bin/run", filepath.Join(from, "tree/link")))
	c := servetest.Start(t, server(), "FILESYSTEM_ROOTS="+from+", "+to)
	c.Fail("move", args{"source": "tree/link", "destination": "tree/bin/run", "overwrite": true}, "the same file")
	c.OK("move", args{"source": "tree", "destination": filepath.Join(to, "deep/moved")})
	info, err := os.Stat(filepath.Join(to, "deep/moved/link"))
	servetest.Must(t, err)
	servetest.Equal(t, []any{info.Mode(), info.ModTime(), info.Size()}, []any{os.FileMode(0o750), then, int64(9)})
	servetest.Contains(t, c.OK("list", nil), `"total":0`)
}
