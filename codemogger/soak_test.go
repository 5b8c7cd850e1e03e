package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestSoak(t *testing.T) {
	root := servetest.Folder(t, servetest.Files{
		"a.go":   "package a\n\n// Greet says two words.\nfunc Greet() {}\n",
		"b/c.py": "def long_name():\n    pass\n",
	})
	servetest.Soak(t, server(), servetest.Samples{
		Likely: servetest.Values{"directory": {root, root + "/b"}, "path": {root + "/a.go", root + "/b"}, "query": {"greet", "long name"}},
	}, "CODEMOGGER_DB="+t.TempDir())
}
