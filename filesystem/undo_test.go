package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcps/mcps/filesystem/internal/change"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func modeOf(t *testing.T, path ...string) os.FileMode {
	t.Helper()
	info, err := os.Stat(filepath.Join(path...))
	servetest.Must(t, err)
	return info.Mode().Perm()
}

func TestEveryChangeCanBeUndoneAfterARestart(t *testing.T) {
	state := "XDG_STATE_HOME=" + t.TempDir()
	dir := servetest.Folder(t, servetest.Files{"a": "one\r\n", "b": "one\n", "blob": "\x00\xff", "d/e/run": "x", "d/\xe9": "y"})
	other := servetest.Folder(t, nil)
	servetest.Must(t, os.Chmod(filepath.Join(dir, "d/e/run"), 0o750))
	servetest.Must(t, os.Symlink("e/run", filepath.Join(dir, "d/link")))
	c := servetest.Start(t, server(), state, "FILESYSTEM_ROOTS="+dir+","+other)
	calls := []struct {
		tool string
		args args
	}{
		{"write", args{"path": "new/deep/c", "content": "c"}}, {"write", args{"path": "blob", "content": "text"}},
		{"write", args{"path": "a", "content": "two\n", "append": true}}, {"edit", args{"path": "a", "old": "two", "new": "2"}},
		{"replace", args{"pat": "one", "new": "1"}}, {"move", args{"source": "a", "destination": "b", "overwrite": true}},
		{"patch", args{"patch": "*** Update File: d/e/run\n*** Move to: p/run\n*** Delete File: b"}},
		{"move", args{"source": "p", "destination": filepath.Join(other, "far/p")}}, {"delete", args{"path": "d", "recursive": true}},
	}
	var trees []servetest.Files
	for _, call := range calls {
		trees = append(trees, treeOf(t, dir))
		servetest.Lacks(t, c.OK(call.tool, call.args), "cannot be undone")
	}
	last := treeOf(t, dir)
	c.Stop()
	c = servetest.Start(t, server(), state, "FILESYSTEM_ROOTS="+dir+","+other)
	for i, call := range slices.Backward(calls) {
		servetest.Equal(t, servetest.Get[undoResult](c, "undo", nil).Undone, call.tool)
		servetest.Equal(t, treeOf(t, dir), trees[i])
	}
	servetest.Equal(t, modeOf(t, dir, "d/e/run"), 0o750)
	servetest.Equal(t, treeOf(t, other), servetest.Files{})
	c.Fail("undo", nil, "nothing to undo")
	for i := range calls {
		servetest.Equal(t, treeOf(t, dir), trees[i])
		c.OK("undo", args{"redo": true})
	}
	servetest.Equal(t, treeOf(t, dir), last)
}

func TestUndoRefusesWhatHasChangedSince(t *testing.T) {
	for name, a := range map[string]args{
		"write": {"path": "b", "content": "x", "append": true}, "edit": {"path": "b", "old": "old", "new": "new"},
		"replace": {"pat": "old", "new": "new"}, "delete": {"path": "b"}, "move": {"source": "a", "destination": "b", "overwrite": true},
	} {
		c, dir := start(t, servetest.Files{"a": "old", "b": "old"})
		c.OK(name, a)
		servetest.Must(t, os.WriteFile(filepath.Join(dir, "b"), []byte("mine"), 0o644))
		tree := treeOf(t, dir)
		c.Fail("undo", nil, "has changed since the "+name)
		servetest.Equal(t, treeOf(t, dir), tree)
	}
}

func TestUndoGoesByPathOrElseByProject(t *testing.T) {
	state := "XDG_STATE_HOME=" + t.TempDir()
	c, dir := start(t, servetest.Files{"src/a": "old", "b": "old"}, state)
	other, otherDir := start(t, nil, state)
	c.OK("write", args{"path": "src/a", "content": "new"})
	c.OK("write", args{"path": "b", "content": "new"})
	other.OK("write", args{"path": "c", "content": "new"})
	servetest.Equal(t, servetest.Get[undoResult](c, "undo", args{"path": "src"}).Files, []string{"src/a"})
	servetest.Equal(t, servetest.Read(t, dir, "b"), "new")
	c.OK("undo", nil)
	c.Fail("undo", nil, "nothing to undo")
	servetest.Equal(t, servetest.Read(t, otherDir, "c"), "new")
}

func TestAChangeThatCannotBeKeptIsRefusedFirst(t *testing.T) {
	c, dir := start(t, servetest.Files{"d/large": "", "d/small": "x", "a": "old"})
	servetest.Must(t, os.Truncate(filepath.Join(dir, "d/large"), change.MaxKept+1))
	c.OK("write", args{"path": "a", "content": "new"})
	c.Fail("delete", args{"path": "d", "recursive": true}, `"permanent"`)
	c.Fail("move", args{"source": "a", "destination": "d/large", "overwrite": true}, `"permanent"`)
	servetest.Equal(t, servetest.Read(t, dir, "d/small"), "x")
	servetest.Contains(t, c.OK("delete", args{"path": "d", "recursive": true, "permanent": true}), "cannot be undone")
	for range 2 {
		c.Fail("undo", nil, "was permanent")
	}
	servetest.Equal(t, servetest.Read(t, dir, "a"), "new")
	c.OK("undo", args{"path": "a"})

	c, _ = start(t, nil, "XDG_STATE_HOME="+filepath.Join(dir, "a"))
	c.Fail("write", args{"path": "b", "content": "x"}, "the history cannot be saved")
	c.OK("write", args{"path": "b", "content": "x", "permanent": true})
}

func TestABareUndoLeavesARunningAgentsWork(t *testing.T) {
	state := "XDG_STATE_HOME=" + t.TempDir()
	first, dir := start(t, nil, state)
	second := servetest.Start(t, server(), state, "FILESYSTEM_ROOTS="+dir)
	first.OK("write", args{"path": "mine", "content": "a"})
	second.OK("write", args{"path": "theirs", "content": "b"})
	first.OK("undo", nil)
	first.Fail("undo", nil, "nothing to undo")
	servetest.Equal(t, treeOf(t, dir), servetest.Files{"theirs": "b"})
}

func TestNoToolReachesTheHistory(t *testing.T) {
	home := servetest.Folder(t, servetest.Files{"a": "secret"})
	c := servetest.Start(t, server(), "HOME="+home, "FILESYSTEM_ROOTS="+home)
	c.OK("write", args{"path": "a", "content": "x"})
	history := ".local/state/mcps/" + historyFolder
	servetest.Equal(t, modeOf(t, home, history), 0o700)
	servetest.Lacks(t, c.OK("list", args{"depth": 9}), historyFolder)
	c.Fail("grep", args{"pat": "secret", "path": history}, "private")
	c.Fail("write", args{"path": history + "/x", "content": "x"}, "private")
	c.Fail("move", args{"source": ".local", "destination": "open"}, "private")
	c.Fail("write", args{"path": ".cache/mcps/pdf-engine/x", "content": "x"}, "private")
}

func TestAKillHalfWayCanBeUndone(t *testing.T) {
	before := servetest.Files{}
	for i := range 400 {
		before[fmt.Sprintf("%03d", i)] = "old"
	}
	dir := servetest.Folder(t, before)
	state := "XDG_STATE_HOME=" + t.TempDir()
	c := spawn(t, dir, state)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		c.Call(t.Context(), "replace", args{"pat": "old", "new": "new"})
	}()
	for waiting := true; waiting && servetest.Read(t, dir, "005") == "old"; {
		select {
		case <-ended:
			waiting = false
		default:
		}
	}
	servetest.Must(t, c.Process.Kill())
	<-ended
	spawn(t, dir, state).OK("undo", nil)
	servetest.Equal(t, strings.Join(slices.Sorted(maps.Values(treeOf(t, dir))), ""), strings.Repeat("old", 400))
	servetest.Equal(t, len(treeOf(t, dir)), 400)
}

func TestAGuardCoversTheSameEffectOfAnotherTool(t *testing.T) {
	work := servetest.Folder(t, servetest.Files{"a": "x\n", "b": "y\n"})
	c := servetest.Start(t, server(), "FILESYSTEM_ROOTS="+work, "MCP_CONFIRM=delete")
	c.Fail("patch", servetest.Args{"input": "*** Begin Patch\n*** Delete File: a\n*** End Patch\n"}, "MCP_CONFIRM")
	c.Fail("move", servetest.Args{"source": "a", "destination": "b", "overwrite": "true"}, "MCP_CONFIRM")
	c.OK("move", servetest.Args{"source": "a", "destination": "c"})
}
