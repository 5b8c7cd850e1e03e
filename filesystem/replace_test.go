package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestReplaceRenamesOverATree(t *testing.T) {
	c, dir := start(t, servetest.Files{
		".gitignore": "gen/\n", "gen/a.go": "ld", "src/a.go": "ld(ld) // should\n", "b.go": "ld\n", "c.md": "ld", "d.go": "\x00ld",
	})
	before := treeOf(t, dir)
	rename := args{"pat": "ld", "new": "distance", "word": true, "glob": "*.go", "dry_run": true}
	planned := servetest.Get[replaceResult](c, "replace", rename)
	servetest.Equal(t, planned.Files, []fileCount{{"b.go", 1}, {"src/a.go", 2}})
	servetest.Contains(t, planned.Diff, "--- a/b.go\n", "+distance(distance) // should\n")
	servetest.Contains(t, planned.Note, "dry run", "gen/", "Binary")
	servetest.Equal(t, treeOf(t, dir), before)

	rename["dry_run"] = false
	servetest.Equal(t, servetest.Get[replaceResult](c, "replace", rename).Replacements, 3)
	before["b.go"] = "distance\n"
	before["src/a.go"] = "distance(distance) // should\n"
	servetest.Equal(t, treeOf(t, dir), before)

	servetest.Contains(t, c.OK("replace", args{"pat": "ld", "new": "x", "path": "src/a.go"}), `as in \"should\"`)
	c.Fail("replace", args{"pat": "absent", "new": "x"}, "matches nothing")
	c.Fail("replace", args{"pat": "distance", "new": "$1"}, "no such group")
}

func TestReplaceAndPatchKeepEverySavedForm(t *testing.T) {
	c, dir := start(t, savedForms("eins\nzwei\n"))
	c.OK("replace", args{"pat": "^(ei)ns$", "new": "${1}é\nneu"})
	servetest.Equal(t, treeOf(t, dir), savedForms("eié\nneu\nzwei\n"))
	for name := range savedForms("") {
		c.OK("patch", args{"patch": "--- a/" + name + "\n+++ b/" + name + "\n@@ -1,2 +1,3 @@\n-eié\n+un\n+deux\n neu\n"})
	}
	servetest.Equal(t, treeOf(t, dir), savedForms("un\ndeux\nneu\nzwei\n"))
}

func TestReplaceLeavesWhatALinkLeadsTo(t *testing.T) {
	c, dir := start(t, servetest.Files{"src/a": "old", "elsewhere": "old"})
	servetest.Must(t, os.Symlink("../elsewhere", filepath.Join(dir, "src/link")))
	servetest.Contains(t, c.OK("replace", args{"pat": "old", "new": "new", "path": "src"}), "Links not followed: link")
	servetest.Equal(t, servetest.Read(t, dir, "elsewhere"), "old")
}

func TestAChangeThatBreaksAFileGivesTheLine(t *testing.T) {
	c, _ := start(t, servetest.Files{
		"a.json": "{\n\"a\": 1,\n\"b\": 2\n}\n", "a.yaml": "a: 1\nb: 2\n", "a.go": "package a\n\nvar b = 2\n",
		"loose.json": "// note\n{\"b\": 2}",
	})
	said := c.OK("replace", args{"pat": "2", "new": "2: ]", "dry_run": true})
	servetest.Contains(t, said, "a.json is no longer valid JSON: line 3", "valid YAML: line 2", "valid Go: line 3")
	servetest.Lacks(t, said, "loose.json is")
	servetest.Lacks(t, c.OK("edit", args{"path": "a.json", "old": "1", "new": "5"}), "no longer")
	servetest.Contains(t, c.OK("write", args{"path": "a.json", "content": "x\n", "append": true}), "JSON: line 5")
	servetest.Contains(t, c.OK("write", args{"path": "a.yaml", "content": "a: 1\n\tb: 2\n"}), "YAML: line 2", `"replaced":true,"old_bytes":10`)
	servetest.Contains(t, c.OK("patch", args{"patch": "*** Update File: a.go\n-var b = 2\n+var b 2"}), "Go: line 3")
}
