package main

import (
	"encoding/json"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestSlipsOfSmallModelsAreMendedOrNamed(t *testing.T) {
	const before = "a = 1\n\nb = 2\n"
	for name, s := range map[string]struct {
		tool        string
		args        args
		after, said string
	}{
		"numbers written back": {"write", args{"content": "   1| a = 1\n   2| \n   3| b = 5"}, "a = 1\n\nb = 5\n", "line numbers were taken out"},
		"numbers on a part":    {"write", args{"content": "   2| \n   3| b = 5"}, before, "only a part"},
		"numbers on most":      {"write", args{"content": "   1| a\n   2| b\nc\n"}, before, "line numbers"},
		"numbers wanted":       {"write", args{"content": "   1| a\n", "raw": true}, "   1| a\n", "success"},
		"a table":              {"write", args{"content": "1| Ann\n2| Bo\n"}, "1| Ann\n2| Bo\n", "success"},
		"numbers in new only":  {"edit", args{"old": "b = 2", "new": "   3| b = 2\n   4| c"}, before + "c\n", "line numbers were taken out"},
		"an edit escaped":      {"edit", args{"old": `1\n\nb`, "new": `\"\\n\"\nb`}, "a = \"\\n\"\nb = 2\n", "escaped twice"},
		"an escape in code":    {"edit", args{"old": "1", "new": `"\n"`}, "a = \"\\n\"\n\nb = 2\n", "success"},
		"content escaped":      {"write", args{"content": `a\nb\n`}, `a\nb\n`, "was stored so"},
		"a patch escaped":      {"patch", args{"patch": `--- a/f.py\n+++ b/f.py\n@@\n-b = 2\n`}, "a = 1\n\n", "escaped twice"},
		"a list for code":      {"write", args{"content": []string{"a"}}, before, "only for a JSON file"},
		"append forgotten":     {"write", args{"content": "c = 3"}, "c = 3", "call undo"},
		"old made up":          {"edit", args{"old": "import os", "new": "c"}, before, `which says:\n   1| a = 1\n   2| \n   3| b = 2"`},
		"words made up":        {"grep", args{"pat": "the total"}, before, "Use read"},
		"space around a path":  {"write", args{"path": " f.py\n", "content": "x"}, "x", "white space"},
	} {
		t.Run(name, func(t *testing.T) {
			c, dir := start(t, servetest.Files{"f.py": before})
			if s.args["path"] == nil && s.tool != "patch" {
				s.args["path"] = "f.py"
			}
			servetest.Contains(t, c.Call(t.Context(), s.tool, s.args).Text, s.said)
			servetest.Equal(t, treeOf(t, dir), servetest.Files{"f.py": s.after})
		})
	}
}

func TestAFileIsMovedIntoAFolderThatEndsInASlash(t *testing.T) {
	c, dir := start(t, servetest.Files{"a.txt": "a", "b.txt": "new", "docs/b.txt": "old"})
	c.Fail("move", args{"source": "a.txt", "destination": "docs"}, "docs/a.txt")
	c.Fail("move", args{"source": "b.txt", "destination": "docs/"}, "docs/b.txt exists")
	servetest.Contains(t, c.OK("move", args{"source": "a.txt", "destination": "docs/"}), "read as docs/a.txt")
	servetest.Equal(t, treeOf(t, dir), servetest.Files{"b.txt": "new", "docs/": "", "docs/a.txt": "a", "docs/b.txt": "old"})
}

func TestSlipsInAGlob(t *testing.T) {
	c, _ := start(t, servetest.Files{"src/a.py": "", "lib/lib/b.py": "", "lib/c.py": ""})
	repeated := servetest.Get[globResult](c, "glob", args{"pat": "src/*.py", "path": "src"})
	servetest.Equal(t, repeated.Files, []string{"src/a.py"})
	servetest.Contains(t, repeated.Note, "read as *.py")
	servetest.Equal(t, servetest.Get[globResult](c, "glob", args{"pat": "lib/*.py", "path": "lib"}).Files, []string{"lib/lib/b.py"})

	shallow := servetest.Get[globResult](c, "glob", args{"pat": "a.*"})
	servetest.Equal(t, len(shallow.Files), 0)
	servetest.Contains(t, shallow.Note, "That finds 1: src/a.py")
}

func TestAnObjectIsTheContentOfAJSONFile(t *testing.T) {
	c, dir := start(t, servetest.Files{".rc": "{\n\t\"a\": 1\n}\n"})
	content := json.RawMessage(`{"z":1234567890123456789,"a":[]}`)
	for name, want := range map[string]string{
		"new.json": "{\n  \"z\": 1234567890123456789,\n  \"a\": []\n}\n", ".rc": "{\n\t\"z\": 1234567890123456789,\n\t\"a\": []\n}\n",
		"log.jsonl": string(content) + "\n",
	} {
		c.OK("write", args{"path": name, "content": content})
		servetest.Equal(t, servetest.Read(t, dir, name), want)
	}
}

func TestANameIsFoundHoweverItsAccentsAreStored(t *testing.T) {
	const stored = "cafe\u0301/re\u0301sume\u0301.txt"
	const spaced = " spaced"
	c, dir := start(t, servetest.Files{stored: "old", spaced: "kept"})
	servetest.Contains(t, c.OK("read", args{"path": "café/résumé.txt"}), "old")
	servetest.Equal(t, servetest.Get[globResult](c, "glob", args{"pat": "café/ré*"}).Files, []string{stored})
	c.OK("write", args{"path": "café/résumé.txt", "content": "new"})
	servetest.Equal(t, servetest.Read(t, dir, stored), "new")
	servetest.Contains(t, c.OK("read", args{"path": spaced}), "kept")
}
