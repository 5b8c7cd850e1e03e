package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func spawn(t *testing.T, db string) *servetest.Client {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "mcp-codemogger", "--db", db)
	cmd.Dir = t.TempDir()
	return servetest.Spawn(t, cmd)
}

const treeFiles = 300

// tree returns a folder that takes several batches to index.
func tree(t *testing.T) string {
	t.Helper()
	files := servetest.Files{}
	for i := range treeFiles {
		code := fmt.Sprintf("package p\n\nfunc Only%d() {}\n", i)
		for j := range 50 {
			code += fmt.Sprintf("\nfunc f%d() { %s }\n", j, strings.Join(strings.Split("abcdefghijklmnopqrstuvwxyz", ""), "; "))
		}
		files[fmt.Sprintf("p%d/f%d.go", i/20, i)] = code
	}
	return servetest.Folder(t, files)
}

func checkWhole(t *testing.T, c *servetest.Client, root string) {
	t.Helper()
	servetest.Contains(t, c.OK("codemogger_reindex", args{"directory": root}), fmt.Sprintf(" 0 changed files, %d unchanged", treeFiles))
	for _, i := range []int{0, treeFiles / 2, treeFiles - 1} {
		name := fmt.Sprint("Only", i)
		servetest.Equal(t, strings.Count(c.OK("codemogger_search", args{"query": name}), "[function] "+name+"\n"), 1)
	}
}

func TestAnInterruptedIndexingGoesOn(t *testing.T) {
	root := tree(t)
	for _, how := range []string{"kill", "cancel"} {
		db := t.TempDir()
		c := spawn(t, db)
		ctx, cancel := context.WithCancel(t.Context())
		var call sync.WaitGroup
		call.Go(func() { c.Call(ctx, "codemogger_index", args{"directory": root}) })
		servetest.Eventually(t, "a batch on disk", func() bool {
			segments, _ := filepath.Glob(filepath.Join(db, "*", "v1", "*.zap"))
			return len(segments) > 0 && len(c.Progress("codemogger_index")) > 0
		})
		if how == "kill" {
			servetest.Must(t, c.Process.Kill())
		}
		cancel()
		call.Wait()
		next := spawn(t, db)
		next.OK("codemogger_index", args{"directory": root})
		checkWhole(t, next, root)
	}
}

func TestProcessesShareAnIndex(t *testing.T) {
	db, root := t.TempDir(), tree(t)
	a, b := spawn(t, db), spawn(t, db)
	var calls sync.WaitGroup
	for _, c := range []*servetest.Client{a, b} {
		calls.Go(func() {
			if reply := c.Call(t.Context(), "codemogger_index", args{"directory": root}); reply.IsError {
				t.Error(reply.Text)
			}
		})
	}
	calls.Wait()
	checkWhole(t, a, root)
	checkWhole(t, b, root)

	other := servetest.Folder(t, servetest.Files{"a.py": "def alpha(): pass\n"})
	a.OK("codemogger_index", args{"directory": other})
	servetest.Equal(t, first(b, other, "alpha"), "a.py:alpha")
}

func TestADamagedIndexIsMadeAgain(t *testing.T) {
	db, root := t.TempDir(), servetest.Folder(t, project())
	for _, pattern := range []string{"*.zap", "root.bolt"} {
		c := spawn(t, db)
		c.OK("codemogger_index", args{"directory": root})
		c.Stop()
		parts, _ := filepath.Glob(filepath.Join(db, "*", "v1", pattern))
		servetest.Equal(t, len(parts) > 0, true)
		for _, part := range parts {
			servetest.Must(t, os.WriteFile(part, []byte(strings.Repeat("damage", 2000)), 0o600))
		}
		c = spawn(t, db)
		servetest.Contains(t, c.OK("codemogger_index", args{"directory": root}), "Indexed 7 files")
		servetest.Equal(t, first(c, root, "ParseConfig"), "config/load.go:ParseConfig")
		c.Stop()
	}
}
