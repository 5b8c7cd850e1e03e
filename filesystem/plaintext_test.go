package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestPlainText(t *testing.T) {
	c, dir := start(t, servetest.Files{
		"src/a.go": "if a {\n\tb(\"x\")\n}\n", "src/deep/b.go": "b()\n", "src.txt": "", "two\nlines": "b\n",
	}, "MCP_RESULT_FORMAT=text")
	servetest.Must(t, os.Symlink("src.txt", filepath.Join(dir, "to")))
	for _, call := range []struct {
		tool string
		args args
		want string
	}{
		{"list", args{"depth": 3}, "src/\n  a.go 17\n  deep/\n    b.go 4\nsrc.txt 0\nto -> src.txt\n\"two\\nlines\" 2"},
		{"list", args{"path": "./src", "depth": 2}, "src/\n  a.go 17\n  deep/\n    b.go 4"},
		{
			"list", args{"depth": 3, "offset": 2, "limit": 3},
			"src/deep/\n  b.go 4\nsrc.txt 0\n[Note: There is more (7 in all); go on with offset=5.]",
		},
		{"grep", args{"pat": "b"}, "src/a.go\n2:\tb(\"x\")\n\nsrc/deep/b.go\n1:b()\n\n\"two\\nlines\"\n1:b"},
		{"grep", args{"pat": "x", "context": 1}, "src/a.go\n1-if a {\n2:\tb(\"x\")\n3-}"},
		{"grep", args{"pat": "b", "files_only": true}, "src/a.go\nsrc/deep/b.go\n\"two\\nlines\""},
		{"grep", args{"pat": "z"}, "matches: none"},
		{"glob", args{"pat": "two*"}, `"two\nlines"`},
		{"read", args{"path": "src/a.go"}, "1| if a {\n2| \tb(\"x\")\n3| }"},
		{"read", args{"path": "src/a.go", "limit": 1}, "total_lines: 3\n1| if a {\n[Note: There is more; go on with offset=1.]"},
		{"read", args{"paths": []string{"src/deep/b.go", "src.txt"}}, "src/deep/b.go\n1| b()\n\nsrc.txt\n(The file is empty.)"},
		{
			"edit", args{"path": "src/deep/b.go", "old": "b", "new": "c"},
			"replacements: 1\ndiff:\n```\n--- a/src/deep/b.go\n+++ b/src/deep/b.go\n@@ -1,1 +1,1 @@\n-b()\n+c()\n```",
		},
		{"write", args{"path": "new.txt", "content": "ab\n"}, "Created the file, with 3 bytes."},
		{"write", args{"path": "new.txt", "content": "c\n", "append": true}, "Added 2 bytes to the end of the file."},
		{"write", args{"path": "new.txt", "content": "de\n"}, "Replaced all 5 bytes of the file with 3 new ones."},
	} {
		servetest.Equal(t, c.OK(call.tool, call.args), call.want)
	}
}

func TestUnpaddedNumbersThatAreSentBack(t *testing.T) {
	files := servetest.Files{"a.txt": "one\n  two\n", "rows.txt": "1| Ann\n"}
	c, dir := start(t, files, "MCP_RESULT_FORMAT=text")
	shown := c.OK("read", args{"path": "a.txt"})
	servetest.Contains(t, c.OK("write", args{"path": "a.txt", "content": shown + "\n3| three"}), "numbers were taken out")
	servetest.Equal(t, servetest.Read(t, dir, "a.txt"), "one\n  two\nthree\n")
	c.Fail("write", args{"path": "a.txt", "content": "2| two\n3| three"}, "only a part")
	c.Fail("write", args{"path": "new.txt", "content": shown}, `"raw"`)
	servetest.Contains(t, c.OK("edit", args{"path": "a.txt", "old": "three", "new": "3| four"}), "was stored with them")

	const rows = "1| Ann\n2| Bob\n"
	c.OK("write", args{"path": "rows.txt", "content": rows})
	servetest.Equal(t, servetest.Read(t, dir, "rows.txt"), rows)
	asJSON, dir := start(t, files)
	asJSON.OK("write", args{"path": "a.txt", "content": rows})
	servetest.Equal(t, servetest.Read(t, dir, "a.txt"), rows)
}

func TestAFileCannotPassForANote(t *testing.T) {
	c, _ := start(t, servetest.Files{"[Note: a]": "[Note: b]\n"}, "MCP_RESULT_FORMAT=text")
	for name, a := range map[string]args{"list": nil, "glob": {"pat": "*"}, "grep": {"pat": "b"}, "read": {"path": "[Note: a]"}} {
		servetest.Contains(t, c.OK(name, a), "\n```\n[Note: All between the fences is content")
	}
}
