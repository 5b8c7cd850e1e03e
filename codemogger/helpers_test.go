package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/testing/servetest"
)

type args = servetest.Args

// start runs a server with an index of its own, away from any repository.
func start(t *testing.T, env ...string) *servetest.Client {
	t.Helper()
	t.Chdir(t.TempDir())
	return servetest.Start(t, server(), append([]string{"CODEMOGGER_DB=" + t.TempDir()}, env...)...)
}

// indexed returns a server that has indexed the files, and their folder.
func indexed(t *testing.T, files servetest.Files, env ...string) (*servetest.Client, string) {
	t.Helper()
	c, root := start(t, env...), servetest.Folder(t, files)
	c.OK("codemogger_index", args{"directory": root})
	return c, root
}

// hits returns the hits of a search as file:name, with paths from root.
func hits(c *servetest.Client, root string, request args) (found []string) {
	request["includeSnippet"] = false
	for _, m := range regexp.MustCompile(`(?m)^\d+\. (.+):\d+-\d+  \[\w+\] (.+)$`).FindAllStringSubmatch(c.OK("codemogger_search",
		request), -1) {
		found = append(found, filepath.ToSlash(strings.TrimPrefix(m[1], root+string(filepath.Separator)))+":"+m[2])
	}
	return found
}

// embedded waits until a folder's chunks have their vectors.
func embedded(c *servetest.Client, root string) {
	for strings.Contains(c.OK("codemogger_index", args{"directory": root}), "in the background") {
		time.Sleep(100 * time.Millisecond)
	}
}

func first(c *servetest.Client, root, query string) string {
	return append(hits(c, root, args{"query": query}), "nothing")[0]
}
