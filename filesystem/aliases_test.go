package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestOtherAgentsArgumentNamesGiveTheSameResults(t *testing.T) {
	c, _ := start(t, servetest.Files{"src/a.go": "one\nTwo(\nthree\n", "src/b.md": "two(\n", "c.go": "two(\n"})
	for _, call := range []struct {
		tool         string
		theirs, ours args
	}{
		{"read", args{"filePath": "src/a.go", "head": 1}, args{"path": "src/a.go", "limit": 1}},
		{"read", args{"path": "src/a.go", "start_line": 2, "end_line": 2}, args{"path": "src/a.go", "offset": 1, "limit": 1}},
		{"read", args{"path": "src/a.go", "tail": 2}, args{"path": "src/a.go", "offset": -2}},
		{"grep", args{"pat": "Two", "-A": 1, "-B": 1}, args{"pat": "Two", "context": 1}},
		{
			"grep", args{"pat": "TWO", "case_sensitive": false, "output_mode": "files_with_matches"},
			args{"pat": "TWO", "ignore_case": true, "files_only": true},
		},
		{"list", args{"dir_path": "src"}, args{"path": "src"}},
		{"glob", args{"glob_pattern": "*.go", "target_directory": "src"}, args{"pat": "*.go", "path": "src"}},
		{
			"grep", args{"pattern": "TWO", "-i": true, "-C": 1, "head_limit": 2},
			args{"pat": "TWO", "ignore_case": true, "context": 1, "limit": 2},
		},
		{
			"grep", args{"regex": "o(", "fixed_strings": true, "dir_path": "src", "file_pattern": "*.go", "names_only": true},
			args{"pat": "o(", "literal": true, "path": "src", "glob": "*.go", "files_only": true},
		},
		{
			"edit", args{"filePath": "src/a.go", "oldString": "e", "newString": "E", "replaceAll": true, "dryRun": true},
			args{"path": "src/a.go", "old": "e", "new": "E", "all": true, "dry_run": true},
		},
	} {
		servetest.Equal(t, c.OK(call.tool, call.theirs), c.OK(call.tool, call.ours))
	}
}
