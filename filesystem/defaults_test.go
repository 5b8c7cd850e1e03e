package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestNoRouteLeadsToACredential(t *testing.T) {
	const key = "-----BEGIN RSA PRIVATE KEY-----\nsesame\n"
	files := servetest.Files{".env": "A=sesame\n", ".aws/credentials": "sesame", "deploy": key, "h/pre-push": "x", ".git/HEAD": "x"}
	c, dir := start(t, files)
	servetest.Must(t, os.Symlink(".env", filepath.Join(dir, "link")))
	tree := treeOf(t, dir)
	for _, path := range []string{".env", "link", "deploy"} {
		c.Fail("read", args{"path": path}, "MCP_ALLOWED_FILES")
		c.Fail("grep", args{"path": path, "pat": "."}, "MCP_ALLOWED_FILES")
		c.Fail("edit", args{"path": path, "old": "sesam", "new": "x", "dry_run": true}, "MCP_ALLOWED_FILES")
	}
	found := c.OK("grep", args{"pat": "sesame", "include_ignored": true})
	servetest.Lacks(t, found, "sesame")
	servetest.Contains(t, found, "not searched (4;")
	for from, to := range map[string]string{".env": "open", ".aws": "open", "h": ".git/hooks", "h/pre-push": ".bashrc"} {
		c.Fail("move", args{"source": from, "destination": to}, "MCP_ALLOWED_FILES")
	}
	c.Fail("patch", args{"patch": "diff --git a/.env b/open\ncopy from .env\ncopy to open\n"}, "MCP_ALLOWED_FILES")
	c.Fail("write", args{"path": ".git/config", "content": "x"}, "run later")
	servetest.Equal(t, treeOf(t, dir), tree)
	c.OK("write", args{"path": "app/.env", "content": "A=1"})

	c, _ = start(t, files, "MCP_ALLOWED_FILES=.env")
	servetest.Contains(t, c.OK("read", args{"path": ".env"}), "sesame")
}

func TestAPartOfAFileDoesNotReplaceIt(t *testing.T) {
	var lines []string
	for i := range 300 {
		lines = append(lines, fmt.Sprintf("value%d = %d\n", i, i))
	}
	whole := strings.Join(lines, "")
	c, dir := start(t, servetest.Files{"a.py": whole, "My Notes/a": ""}, "MCP_MAX_OUTPUT=2000")
	page := servetest.Get[readResult](c, "read", args{"path": "a.py"}).Content
	for _, content := range []string{
		page, strings.Replace(strings.Join(lines[:70], ""), "= 3\n", "= 4\n", 1), "x = 1\n# ... existing code ...\n",
		"x = 1\n// Rest of the file remains the same\n", "<!-- ... -->\ny\n", "x\n[remaining sections unchanged]\n",
	} {
		c.Fail("write", args{"path": "a.py", "content": content}, "would be lost")
	}
	servetest.Equal(t, servetest.Read(t, dir, "a.py"), whole)
	for _, content := range []string{strings.Join(lines[100:], ""), "# Rest before the next request.\ndef f():\n    ...\n"} {
		c.OK("write", args{"path": "a.py", "content": content})
	}
	for _, path := range []string{"MyNotes/b", "My Notes /b", "My  Notes/c/d"} {
		c.Fail("write", args{"path": path, "content": "x"}, `there is "My Notes"`)
	}
}

func TestPatchRefusesWhatCannotHaveBeenMeant(t *testing.T) {
	c, dir := start(t, servetest.Files{"a": "1\n2\n3\n"})
	c.Fail("patch", args{"patch": "--- a/a\n+++ b/a\n@@ -1,3 +1,3 @@\n-1\n-2\n+on"}, "cut off")
	c.Fail("patch", args{"patch": "diff --git a/a b/a\ndeleted file mode 100644\nindex e69de29..0000000\n"}, "not empty")
	c.OK("patch", args{"patch": "--- a\n+++ a.new\n@@ -1 +1 @@\n-1\n+one"})
	servetest.Equal(t, treeOf(t, dir), servetest.Files{"a": "one\n2\n3\n"})
}

// A trial makes random changes, and remembers the tree as it was before each.
type trial struct {
	*testing.T
	random     *rand.Rand
	dir, state string
	client     *servetest.Client
	past       []version
}

type version struct {
	tree servetest.Files
	// outside is the file that the test itself then wrote, if no tool made the change.
	outside string
}

func (tr *trial) change(n int) (string, args) {
	path := func() string { return fmt.Sprintf("d%d/f%d", tr.random.IntN(3), tr.random.IntN(4)) }
	text := fmt.Sprintf("v%d\n", n)
	switch tr.random.IntN(7) {
	case 0:
		return "write", args{"path": path(), "content": text, "append": true}
	case 1:
		return "replace", args{"pat": "v", "new": "vv"}
	case 2:
		return "move", args{"source": path(), "destination": path(), "overwrite": true}
	case 3:
		return "delete", args{"path": filepath.Dir(path()), "recursive": true}
	case 4:
		return "patch", args{"patch": "*** Add File: " + path() + "\n+" + text + "*** Delete File: " + path() + "\n"}
	}
	return "write", args{"path": path(), "content": text}
}

// kill ends the server at some moment of a call, and starts another.
func (tr *trial) kill(name string, a args) {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		tr.client.Call(tr.Context(), name, a)
	}()
	time.Sleep(time.Duration(tr.random.IntN(4000)) * time.Microsecond)
	servetest.Must(tr, tr.client.Process.Kill())
	<-ended
	tr.client = spawn(tr.T, tr.dir, tr.state, "FILESYSTEM_ROOTS="+tr.dir)
}

// files leaves out folders, of which a kill may leave an empty one.
func (tr *trial) files() servetest.Files {
	tree := treeOf(tr.T, tr.dir)
	maps.DeleteFunc(tree, func(path, _ string) bool { return strings.HasSuffix(path, "/") })
	return tree
}

// back returns to the last version. A change that a kill prevented has a record too, which undo then only drops.
func (tr *trial) back() {
	want := tr.past[len(tr.past)-1]
	tr.past = tr.past[:len(tr.past)-1]
	if want.outside != "" {
		servetest.Must(tr, os.WriteFile(filepath.Join(tr.dir, want.outside), []byte(want.tree[want.outside]), 0o644))
	}
	for range 20 {
		if maps.Equal(tr.files(), want.tree) {
			return
		}
		tr.client.OK("undo", nil)
	}
	servetest.Equal(tr, tr.files(), want.tree)
}

func TestEveryVersionCanBeHadBack(t *testing.T) {
	for seed := range uint64(3) {
		tr := &trial{T: t, random: rand.New(rand.NewPCG(seed, 1)), dir: servetest.Folder(t, nil), state: "XDG_STATE_HOME=" + t.TempDir()}
		tr.client = spawn(t, tr.dir, tr.state, "FILESYSTEM_ROOTS="+tr.dir)
		for n := range 60 {
			tr.step(n)
		}
		for len(tr.past) > 0 {
			tr.back()
		}
		servetest.Equal(t, tr.files(), servetest.Files{})
	}
}

func (tr *trial) step(n int) {
	before := tr.files()
	name, a := tr.change(n)
	choice := tr.random.IntN(10)
	switch {
	case choice == 0 && len(before) > 0:
		path := slices.Sorted(maps.Keys(before))[tr.random.IntN(len(before))]
		servetest.Must(tr, os.WriteFile(filepath.Join(tr.dir, path), fmt.Appendf(nil, "v%d outside\n", n), 0o644))
		tr.past = append(tr.past, version{before, path})
		return
	case choice == 1:
		tr.kill(name, a)
	default:
		tr.client.Call(tr.Context(), name, a)
	}
	after := tr.files()
	if maps.Equal(before, after) {
		// The call failed or was too late, but may have left a record. The next undo would only drop it.
		if choice == 1 {
			tr.dropIdleRecord(before)
		}
		return
	}
	tr.past = append(tr.past, version{tree: before})
	switch choice {
	case 1:
		tr.back()
	case 2:
		tr.kill("undo", nil)
		tr.back()
		tr.dropIdleRecord(before)
	case 3:
		tr.client.OK("undo", nil)
		servetest.Equal(tr, tr.files(), before)
		tr.client.OK("undo", args{"redo": true})
		servetest.Equal(tr, tr.files(), after)
	}
}

// dropIdleRecord undoes once, and redoes if that turns out to have taken a real change.
func (tr *trial) dropIdleRecord(now servetest.Files) {
	tr.client.Call(tr.Context(), "undo", nil)
	if !maps.Equal(tr.files(), now) {
		tr.client.OK("undo", args{"redo": true})
	}
	servetest.Equal(tr, tr.files(), now)
}
