package patch

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/filesystem/internal/text"
	"github.com/mcps/mcps/internal/testing/servetest"
)

// applied returns what a patch of one file makes of its content.
func applied(ctx context.Context, content, patch string) (string, error) {
	files, err := Parse(patch)
	if err != nil {
		return "", err
	}
	document, err := text.Parse(content)
	if err != nil {
		return "", err
	}
	_, err = Apply(ctx, document, files[0].Hunks)
	return document.Content(), err
}

const names = "--- a/f\n+++ b/f\n"

func update(hunks string) string {
	return "*** Begin Patch\n*** Update File: f\n" + hunks + "*** End Patch"
}

func TestPatchesAsModelsWriteThem(t *testing.T) {
	const twice = "def a():\n  x\ndef b():\n  x\n"
	for name, c := range map[string]struct{ before, patch, after string }{
		"wrong numbers":      {"a\nb\nc\n", names + "@@ -40,9 +40,1 @@\n b\n-c\n+C\n", "a\nb\nC\n"},
		"counts too small":   {"a\nb\nc\n", names + "@@ -1,1 +1,1 @@\n-a\n+A\n\n", "A\nb\nc\n"},
		"more than counted":  {"a\n\nc\n", names + "@@ -1 +1 @@\n-a\n+A\n\n-c\n+C\n", "A\n\nC\n"},
		"no numbers":         {"a\nb\n", "```diff\n" + names + "@@ ... @@\n a\n+x\n```\nDone.", "a\nx\nb\n"},
		"spaces at the ends": {"a \n\t\nb\n", names + "@@\n a\n\n-b \n+c\n", "a \n\t\nc\n"},
		"out of order":       {"a\nb\n", names + "@@\n-b\n+B\n@@\n-a\n+A\n", "A\nB\n"},
		"numbers decide":     {twice, names + "@@ -4 +4 @@\n-  x\n+  y\n", "def a():\n  x\ndef b():\n  y\n"},
		"saved with CRLF":    {"a\n", strings.ReplaceAll(names+"@@ -1 +1 @@\n-a\n+b\n", "\n", "\r\n"), "b\n"},
		"file with CRLF":     {"\ufeffa\r\nb", names + "@@\n a\n b\n+c\n", "\ufeffa\r\nb\r\nc"},
		"unended, unmarked":  {"a\nb", names + "@@\n a\n-b\n", "a"},
		"a mail":             {"a\n", "Subject: x\n\n- why\n---\n" + names + "@@ -1 +1 @@\n-a\n+b\n-- \n2.39.5\n", "b\n"},
		"an anchor":          {twice, update("@@ def b():\n-  x\n+  y\n"), "def a():\n  x\ndef b():\n  y\n"},
		"in order":           {twice, update("-def b():\n+def c():\n@@\n-  x\n+  y\n"), "def a():\n  x\ndef c():\n  y\n"},
		"at the end":         {twice, update("@@\n   x\n+z\n*** End of File\n"), twice + "z\n"},
	} {
		got, err := applied(t.Context(), c.before, c.patch)
		if err != nil || got != c.after {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestWhatLeavesDoubtIsRefused(t *testing.T) {
	for want, patch := range map[string]string{
		"several places, such as lines 1, 3": names + "@@ -9 +9 @@\n-x\n+y\n",
		"fits in several":                    update("@@ nowhere\n-x\n+y\n"),
		"at line 2, is indented with tabs":   names + "@@\n-  total\n+y\n",
		`line 5, "x": each line of a hunk`:   names + "@@\n+y\nx\n+z\n",
		"two hunks change line 2":            names + "@@\n-\ttotal\n@@\n-\ttotal\n+y\n",
		"cut short":                          strings.TrimSuffix(update("+y\n"), "*** End Patch"),
		"names no file":                      "@@\n-x\n",
		"no hunk":                            names,
		"binary":                             "diff --git a/f b/f\nindex 1..2 100644\nBinary files a/f and b/f differ\n",
		"a link":                             "diff --git a/f b/f\nnew file mode 120000\n",
	} {
		_, err := applied(t.Context(), "x\n\ttotal\nx\n", patch)
		servetest.Contains(t, fmt.Sprint(err), want)
	}
}

func TestNames(t *testing.T) {
	for patch, want := range map[string][2]string{
		"diff --git a/a b b/a b\nnew file mode 100644\n":                        {"", "a b"},
		`diff --git "a/\303\251" "b/\303\251"` + "\ndeleted file mode 100644\n": {"é", ""},
		"diff --git a/x b/long name\nrename from x\nrename to long name\n":      {"x", "long name"},
		"--- a/x\t2025-01-01\n+++ a/x\t2025-01-02\n@@\n+x\n":                    {"a/x", "a/x"},
		"--- /dev/null\n+++ b/x\n@@\n+x\n":                                      {"", "x"},
		update("*** Move to: g\n"):                                              {"f", "g"},
	} {
		files, err := Parse(patch)
		servetest.Must(t, err)
		servetest.Equal(t, [2]string{files[0].From, files[0].To}, want)
	}
}

func TestWeTakeGitsDiffsAndGitTakesOurs(t *testing.T) {
	git := servetest.Program(t, "git")
	dir := t.TempDir()
	env := servetest.Environ(t, "GIT_CONFIG_NOSYSTEM=1")
	run := func(input string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), git, args...)
		cmd.Dir = dir
		cmd.Env = env
		cmd.Stdin = strings.NewReader(input)
		out, _ := cmd.CombinedOutput() // diff fails when it finds a difference
		return string(out)
	}
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "\n", "c\r\n", "-- x\n", "++ y\n", "z", "1\n2\n3\n4\n5\n"}), 0, 10)
	servetest.Property(t, func(r *rapid.T) {
		before := strings.Join(pieces.Draw(r, "before"), "")
		after := strings.Join(pieces.Draw(r, "after"), "")
		if before == after {
			return
		}
		servetest.Must(t, os.WriteFile(filepath.Join(dir, "a f"), []byte(before), 0o644))
		servetest.Must(t, os.WriteFile(filepath.Join(dir, "after"), []byte(after), 0o644))
		ours, _ := text.Diff("a f", before, after, 10_000)
		for _, patch := range []string{ours, run("", "diff", "--no-index", "a f", "after")} {
			// Without a \r in the patch, a new line takes the end of its neighbours.
			keepsEnds := strings.Contains(before, "\r") && !strings.Contains(patch, "\r")
			if got, err := applied(t.Context(), before, patch); err != nil || got != after && !keepsEnds {
				r.Fatalf("%q gave %q, %v", patch, got, err)
			}
		}
		if said := run(ours, "apply"); servetest.Read(t, dir, "a f") != after {
			r.Fatalf("git did not take %q: %s", ours, said)
		}
	})
}

func TestADiffOfManyChangesInALargeTextApplies(t *testing.T) {
	var before, after strings.Builder
	for i := range 40_000 {
		fmt.Fprintf(&before, "line %d\n", i)
		if i%97 != 0 {
			fmt.Fprintf(&after, "line %d\n", i)
		}
	}
	diff, cut := text.Diff("f", before.String(), after.String(), 100_000)
	got, err := applied(t.Context(), before.String(), diff)
	servetest.Equal(t, []any{cut, err, got == after.String()}, []any{false, nil, true})
}

func FuzzApply(f *testing.F) {
	f.Add("a\nb", names+"@@ -1,2 +1,2 @@\n a\n-b\n\\ No newline at end of file\n+c\n")
	f.Add("a\r\nb\r\n", update("@@ a\n-b\n+c\n"))
	f.Fuzz(func(t *testing.T, content, patch string) {
		if got, err := applied(t.Context(), content, patch); err != nil && got != "" && got != content {
			t.Errorf("a refused patch made %q", got)
		}
	})
}
