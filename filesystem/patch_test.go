package main

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func git(t *testing.T, dir string, arguments ...string) (string, error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), servetest.Program(t, "git"), append([]string{"-c", "safe.directory=*"}, arguments...)...)
	cmd.Dir = dir
	cmd.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	out, err := cmd.Output()
	return string(out), err
}

func mustGit(t *testing.T, dir string, arguments ...string) string {
	t.Helper()
	out, err := git(t, dir, arguments...)
	servetest.Must(t, err)
	return out
}

func TestPatchReplaysThisRepositoryAndUndoTakesItBack(t *testing.T) {
	const count = 50
	source := servetest.Root(t)
	listed, _ := git(t, source, "log", "--reverse", "--first-parent", "--format=%H")
	commits := strings.Fields(listed)
	if len(commits) < count {
		// Not servetest.Missing: no package that CI could install lifts this.
		t.Skip("this copy of the source has no history")
	}
	c, dir := start(t, nil)
	judge := t.TempDir()
	mustGit(t, judge, "init", "-q")
	// A listing has the mode, hash and name of each file. A diff holds no picture, so pictures are left out.
	listing := func(repository, tree string) string {
		lines := strings.Split(mustGit(t, repository, "ls-tree", "-r", tree), "\n")
		return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return strings.HasSuffix(line, ".png") }), "\n")
	}
	ours := func() string {
		mustGit(t, judge, "-c", "core.compression=0", "--work-tree", dir, "add", "-A", "-f")
		return listing(judge, strings.TrimSpace(mustGit(t, judge, "write-tree")))
	}
	var before []string
	now := ours()
	for _, commit := range commits[:count] {
		before = append(before, now)
		c.OK("patch", args{"patch": mustGit(t, source, "show", "-M", "--first-parent", commit, "--", ":!*.png")})
		now = ours()
		if now != listing(source, commit) {
			t.Fatalf("the tree differs after %s", commit)
		}
	}
	for i, want := range slices.Backward(before) {
		c.OK("undo", nil)
		if ours() != want {
			t.Fatalf("the tree differs after undoing %s", commits[i])
		}
	}
	servetest.Equal(t, treeOf(t, dir), servetest.Files{})
}

func TestPatchAddsChangesRenamesAndDeletesAllOrNone(t *testing.T) {
	before := servetest.Files{"a": "1\n2\n", "b": "b\n", "c": "c\n"}
	c, dir := start(t, before)
	servetest.Must(t, os.Chmod(filepath.Join(dir, "a"), 0o750))
	const good = "*** Begin Patch\n*** Add File: new/d\n+d\n\n+e\n*** Update File: a\n*** Move to: new/a\n@@\n-2\n+3\n*** Delete File: b\n"
	for want, ending := range map[string]string{
		"hunk 1 of 1 does not fit": "*** Update File: c\n-x\n", "c exists already": "*** Add File: c\n+x\n",
		"b does not exist": "*** Delete File: b\n", "no file was changed": "*** Add File: new/d/under\n+x\n",
	} {
		c.Fail("patch", args{"patch": good + ending + "*** End Patch"}, want)
		servetest.Equal(t, treeOf(t, dir), before)
	}
	c.Fail("patch", args{"patch": "--- a/a\n+++ /dev/null\n@@ -1 +0,0 @@\n-1\n"}, "lines besides")
	c.Fail("undo", nil, "nothing to undo")

	result := servetest.Get[patchResult](c, "patch", args{"patch": good + "*** End Patch"})
	servetest.Equal(t, result.Files, []string{"added new/d", "renamed a to new/a", "deleted b"})
	servetest.Equal(t, treeOf(t, dir), servetest.Files{"c": "c\n", "new/": "", "new/a": "1\n3\n", "new/d": "d\n\ne\n"})
	servetest.Equal(t, modeOf(t, dir, "new/a"), 0o750)

	c.OK("patch", args{"patch": "diff --git a/new/a b/new/a\nold mode 100755\nnew mode 100644\n"})
	servetest.Equal(t, modeOf(t, dir, "new/a"), 0o640)
	c.OK("undo", nil)
	servetest.Equal(t, modeOf(t, dir, "new/a"), 0o750)
}

func TestGitAppliesTheDiffOfAnEdit(t *testing.T) {
	forms := savedForms("eins\nzwei")
	maps.DeleteFunc(forms, func(name, _ string) bool { return strings.HasPrefix(name, "utf16") })
	c, dir := start(t, forms)
	for name := range forms {
		edit := args{"path": filepath.Join(dir, name), "old": "eins\nzwei", "new": "één\ntwee\ndrie", "dry_run": true}
		file := filepath.Join(t.TempDir(), "diff")
		servetest.Must(t, os.WriteFile(file, []byte(servetest.Get[editResult](c, "edit", edit).Diff), 0o644))
		mustGit(t, dir, "apply", file)
		servetest.Equal(t, servetest.Read(t, dir, name), savedForms("één\ntwee\ndrie")[name])
	}
}
