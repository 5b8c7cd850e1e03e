package walk

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func files(t *testing.T, w *Walker, folder string) []string {
	t.Helper()
	start, err := roots.Anywhere(folder)
	servetest.Must(t, err)
	entries, err := w.Entries(t.Context(), start)
	servetest.Must(t, err)
	var paths []string
	for entry := range entries {
		if !entry.IsDir() {
			paths = append(paths, entry.Path)
		}
	}
	return paths
}

func TestNestedIgnoreFiles(t *testing.T) {
	dir := servetest.Folder(t, servetest.Files{
		".git/info/exclude": "mine\n", ".gitignore": "\ufeff*.log\r\n/build/  \r\nsrc/gen/*\r\n",
		"a.log": "", "mine": "", "build/x": "", "src/build/y": "", "src/gen/z": "",
		"src/.gitignore": "!keep.log\n", "src/keep.log": "", "src/other.log": "",
		"vendor/.git": "gitdir: elsewhere", "vendor/own.log": "",
	})
	var w Walker
	servetest.Equal(t, files(t, &w, dir), []string{".gitignore", "src/.gitignore", "src/build/y", "src/keep.log", "vendor/own.log"})
	servetest.Equal(t, w.Ignored, Tally{5, []string{"a.log", "build/", "mine"}})
	servetest.Equal(t, files(t, &Walker{}, filepath.Join(dir, "src")), []string{".gitignore", "build/y", "keep.log"})
	servetest.Equal(t, len(files(t, &Walker{IncludeIgnored: true}, dir)), 10)
}

func TestOutsideARepositoryOnlyAProjectsIgnoreFilesAreInherited(t *testing.T) {
	dir := servetest.Folder(t, servetest.Files{".gitignore": "*.log", "src/a.log": "", "src/b": ""})
	servetest.Equal(t, files(t, &Walker{}, filepath.Join(dir, "src")), []string{"a.log", "b"})
	servetest.Equal(t, files(t, &Walker{Projects: []string{dir}}, filepath.Join(dir, "src")), []string{"b"})
}

func TestIgnoresWhatGitIgnores(t *testing.T) {
	git := servetest.Program(t, "git")
	tree := servetest.Files{}
	for _, folder := range []string{"", "a/", "a/b/", "b/", "b/a/", "a/b/a/"} {
		for _, name := range []string{"x", "x.go", "y.txt", "{x,y}", "7", "#n", "s p"} {
			tree[folder+name] = ""
		}
	}
	dir := servetest.Folder(t, tree)
	run := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), git, args...)
		cmd.Dir, cmd.Env = dir, servetest.Environ(t, "GIT_CONFIG_NOSYSTEM=1")
		out, err := cmd.Output()
		servetest.Must(t, err)
		return string(out)
	}
	run("init", "-q")
	segment := rapid.SampledFrom([]string{"a", "b", "x", "*", "**", "*.go", "?", "[a-x]", "[!a]", "{x,y}", "[[:digit:]]", `\#n`, "s p", "x*"})
	line := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "/", "!", "!/", "#"}).Draw(t, "start") +
			strings.Join(rapid.SliceOfN(segment, 1, 3).Draw(t, "segments"), "/") +
			rapid.SampledFrom([]string{"", "", "/", " ", "\r"}).Draw(t, "end")
	})
	servetest.Property(t, func(r *rapid.T) {
		for _, folder := range []string{".", "a"} {
			rules := strings.Join(rapid.SliceOfN(line, 0, 4).Draw(r, folder), "\n") + "\n"
			servetest.Must(t, os.WriteFile(filepath.Join(dir, folder, ".gitignore"), []byte(rules), 0o644))
		}
		want := strings.FieldsFunc(run("ls-files", "-z", "--others", "--exclude-standard"), func(r rune) bool { return r == 0 })
		got := files(t, &Walker{}, dir)
		slices.Sort(got)
		if !slices.Equal(got, want) {
			r.Fatalf("got  %q\nwant %q", got, want)
		}
	})
}

func TestTrackedFilesAndTheGlobalIgnoreFileCountAsInGit(t *testing.T) {
	git := servetest.Program(t, "git")
	for name, setup := range map[string][]string{
		"plain": {"init", "add"}, "index 4": {"init", "add", "update-index --index-version 4"},
		"split index": {"init", "add", "update-index --split-index"}, "sha256": {"init --object-format=sha256", "add"},
		"another file": {"init", "add", "config --global core.excludesFile ~/other"},
		"work tree":    {"init --separate-git-dir=../git", "add", "add -f -N new.log"},
	} {
		t.Run(name, func(t *testing.T) {
			home := servetest.Folder(t, servetest.Files{
				".config/git/ignore": "scratch/\n/top\n", "other": "*.txt\n", "r/.gitignore": "*.log\nbuild/\n",
				"r/kept.log": "", "r/new.log": "", "r/top": "", "r/src/top": "", "r/src/scratch/a.txt": "",
				"r/src/build/junk": "", "r/src/build/deep/junk": "", "r/src/build/deep/" + strings.Repeat("k", 200): "", "r/src/build/kept": "",
			})
			env := servetest.Environ(t, "GIT_CONFIG_NOSYSTEM=1", "HOME="+home)
			run := func(folder, command string) []string {
				if command == "add" {
					command = "add -f kept.log src/build/kept src/build/deep/k*"
				}
				cmd := exec.CommandContext(t.Context(), git, strings.Fields(command)...)
				cmd.Dir = filepath.Join(home, folder)
				cmd.Env = env
				out, err := cmd.Output()
				servetest.Must(t, err)
				return slices.Sorted(slices.Values(strings.Fields(string(out))))
			}
			for _, command := range setup {
				run("r", command)
			}
			for _, folder := range []string{"r", "r/src"} {
				got := files(t, &Walker{Environ: env}, filepath.Join(home, folder))
				slices.Sort(got)
				servetest.Equal(t, got, run(folder, "ls-files -co --exclude-standard"))
			}
		})
	}
}

func FuzzIndex(f *testing.F) {
	f.Add([]byte("DIRC\x00\x00\x00\x04\x00\x00\x00\x02" + strings.Repeat(strings.Repeat("\x00", 63)+"a\x00", 2)))
	f.Fuzz(func(t *testing.T, index []byte) {
		if paths := parseIndex(index, 20); len(paths) > len(index)/62 {
			t.Errorf("%d bytes gave %d paths", len(index), len(paths))
		}
	})
}

func FuzzRule(f *testing.F) {
	f.Add("!/a/**/[x-z]*.go \r\n", "a/b/y.go")
	f.Fuzz(func(t *testing.T, line, path string) {
		if r, ok := parseRule(line); ok && len(line) < 40 && r.foldersOnly && r.matches(path, filepath.Base(path), false) {
			t.Errorf("%q is for folders, but matched the file %q", line, path)
		}
	})
}

func TestInParallelKeepsTheOrderAndCanStop(t *testing.T) {
	tree := servetest.Files{}
	for i := range 500 {
		tree[fmt.Sprintf("%d/%03d", i%7*(i%2), i)] = ""
	}
	dir := servetest.Folder(t, tree)
	start, err := roots.Anywhere(dir)
	servetest.Must(t, err)
	for _, wanted := range []int{500, 40} {
		entries, err := new(Walker).Entries(t.Context(), start)
		servetest.Must(t, err)
		var got []string
		for batch := range InParallel(entries, func() func([]Entry) []Entry { return slices.Clone }) {
			for _, entry := range batch {
				got = append(got, entry.Path)
			}
			if len(got) >= wanted {
				break
			}
		}
		servetest.Equal(t, got[:wanted], files(t, &Walker{}, dir)[:wanted])
	}
}
