package main

import (
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/document"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func sampleDocuments(t *testing.T) servetest.Files {
	files := servetest.Files{}
	for _, name := range []string{"manual.pdf", "manual.docx", "plan.pptx", "sales.xlsx", "locked.xlsx"} {
		files[name] = servetest.Read(t, "..", "internal", "document", "testdata", name)
	}
	return files
}

func TestDocumentsAreReadButNotChanged(t *testing.T) {
	files := sampleDocuments(t)
	files["cut.docx"] = files["manual.docx"][:999]
	c, dir := start(t, files)
	for name, want := range map[string]string{
		"manual.pdf": "[Page 1]", "manual.docx": "| Part | Watts |", "plan.pptx": "[Slide 2]", "sales.xlsx": "| 1,203.50 |",
	} {
		servetest.Contains(t, c.OK("read", args{"path": name}), want)
		c.Fail("edit", args{"path": name, "old": "a", "new": "b"}, documentKinds[extension(name)])
		c.Fail("write", args{"path": name, "content": "a"}, documentKinds[extension(name)])
		c.Fail("write", args{"path": name, "content": "a", "append": true}, documentKinds[extension(name)])
	}
	page := servetest.Get[readResult](c, "read", args{"path": "manual.docx", "offset": 4, "limit": 1})
	servetest.Equal(t, []any{page.Content, page.NextOffset}, []any{"   5| ## Steps", 5})
	c.Fail("read", args{"path": "manual.pdf", "pages": 2}, "the last is page 1")
	c.Fail("read", args{"path": "locked.xlsx"}, "encrypted")
	c.Fail("read", args{"path": "cut.docx"}, "damaged")
	c.Fail("replace", args{"pat": "Kettle", "new": "x"}, "cannot be changed as text (6)")
	servetest.Equal(t, treeOf(t, dir), files)
}

func TestPages(t *testing.T) {
	for given, want := range map[string]document.Range{
		"": {First: 1, Last: pagesAtOnce}, "3": {First: 3, Last: 3}, "3 - 500": {First: 3, Last: 500}, "2-": {First: 2, Last: pagesAtOnce + 1},
	} {
		got, err := parsePages(given)
		servetest.Equal(t, []any{got, err}, []any{want, nil})
	}
	for _, given := range []string{"0", "5-3", "1,2", "-4"} {
		_, err := parsePages(given)
		servetest.Equal(t, err != nil, true)
	}
}

func TestEditWorksOnANotebooksCells(t *testing.T) {
	const saved = `{
 "cells": [
  {"cell_type": "code", "outputs": [{"text": "x = 1"}], "source": [
    "x = 1\n",
    "print(\"x\")"
  ]},
  {"cell_type": "markdown", "source": "x = 1"}
 ],
 "nbformat": 4
}
`
	c, dir := start(t, servetest.Files{"n.ipynb": saved})
	servetest.Contains(t, c.OK("read", args{"path": "n.ipynb"}), `[Cell 1: code]\n   2| x = 1\n   3| print(\"x\")`)
	c.Fail("edit", args{"path": "n.ipynb", "old": "x = 1", "new": "y"}, "cells 1, 2")
	c.Fail("edit", args{"path": "n.ipynb", "old": `"nbformat": 4`, "new": `"nbformat": 4,`}, "would break the notebook")
	c.Fail("replace", args{"pat": "print", "new": `"`}, "would break the notebook")
	c.Fail("write", args{"path": "n.ipynb", "content": "[Cell 1: code]\nx\n"}, "stored as JSON")
	c.OK("edit", args{"path": "n.ipynb", "old": "1\nprint(\"x\")", "new": "1\nprint(\"\\\")"})
	servetest.Equal(t, servetest.Read(t, dir, "n.ipynb"), strings.Replace(saved, `\"x\"`, `\"\\\"`, 1))
	servetest.Equal(t, servetest.Get[editResult](c, "edit", args{"path": "n.ipynb", "old": "x =", "new": "y =", "all": true}).Replacements, 2)
	servetest.Contains(t, c.OK("read", args{"path": "n.ipynb", "raw": true}), `\"text\": \"x = 1\"`)
}
