package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestAFileIsFoundByItsName(t *testing.T) {
	c, dir := start(t, servetest.Files{"notes/a.txt": "plum\n", "x/b.txt": "1", "y/b.txt": "2", "y/c.txt": "3"})
	for _, path := range []string{"a.txt", "A.TXT", "/made-up/folder/notes/a.txt", "home/user/a.txt"} {
		servetest.Contains(t, c.OK("read", args{"path": path}), "plum", "was taken as notes/a.txt")
	}
	servetest.Contains(t, c.OK("read", args{"path": "/made-up/y/b.txt"}), "| 2")
	c.Fail("read", args{"path": "b.txt"}, "any of: x/b.txt, y/b.txt")
	c.Fail("read", args{"path": "y/a.txt"}, "does not exist")
	c.Fail("read", args{"path": "y/missing"}, "y has: b.txt, c.txt")
	c.OK("edit", args{"path": "a.txt", "old": "plum", "new": "pear"})
	c.OK("write", args{"path": "a.txt", "content": "new"})
	servetest.Equal(t, servetest.Read(t, dir+"/notes/a.txt"), "pear\n")
}

func TestASearchThatFindsNothingSaysWhatALooserOneFinds(t *testing.T) {
	c, _ := start(t, servetest.Files{"a.txt": "Notice period: 45 days\n"})
	servetest.Contains(t, c.OK("grep", args{"pat": "notice period"}), `"matches":[]`, "In any letter case: a.txt:1:Notice")
	servetest.Contains(t, c.OK("grep", args{"pat": "the periods of notice"}), `"matches":[]`, "With any of period, notic: a.txt:1:")
}

func TestTheSimpleSet(t *testing.T) {
	dir := servetest.Folder(t, servetest.Files{"notes/shopping.txt": "tea\nrice", "old/keep.md": "kept"})
	c := servetest.Start(t, server(), "FILESYSTEM_ROOTS="+dir, "MCP_TOOLSET=simple", "MCP_CONFIRM=edit")
	servetest.Contains(t, c.OK("read_file", args{"path": "/path/to/shopping_list.txt"}), "1| tea", "was taken as notes/shopping.txt")
	servetest.Contains(t, c.OK("read_file", args{"path": "notes"}), "shopping.txt")
	servetest.Contains(t, c.OK("search_files", args{"query": "RICE"}), "notes/shopping.txt", "rice")
	servetest.Contains(t, c.OK("search_files", args{"query": "*.md"}), "old/keep.md")
	servetest.Contains(t, c.OK("search_files", args{"query": "zebra"}), "The files are: ", "old/keep.md")
	c.OK("append_to_file", args{"path": "shopping.txt", "content": "oil"})
	c.Fail("create_file", args{"path": "notes/shopping.txt", "content": "x"}, "exists already")
	c.Fail("edit_file", args{"path": "shopping.txt", "old_text": "tea", "new_text": "x"}, "MCP_CONFIRM")
	c.OK("move_file", args{"source": "shopping.txt", "destination": "list.txt"})
	c.OK("move_file", args{"source": "list.txt", "destination": "old"})
	servetest.Equal(t, servetest.Read(t, dir+"/old/list.txt"), "tea\nrice\noil\n")
	c.OK("create_file", args{"path": "/made-up/notes/new.txt", "content": "hello"})
	servetest.Equal(t, servetest.Read(t, dir+"/notes/new.txt"), "hello")
	c.Fail("read_file", args{"path": filepath.Join(servetest.Folder(t, servetest.Files{"keep.md": "outside"}), "keep.md")}, "outside")
}

func TestTheSimpleSetNamesTheFiles(t *testing.T) {
	files := servetest.Files{"notes/a.txt": "", ".hidden": ""}
	c, _ := start(t, files, "MCP_TOOLSET=simple")
	servetest.Contains(t, c.Description("read_file"), `["notes/","notes/a.txt"]`)
	for i := range 40 {
		files[fmt.Sprint("notes/", i)] = ""
	}
	c, _ = start(t, files, "MCP_TOOLSET=simple")
	servetest.Contains(t, c.Description("read_file"), `["notes/"]`)
}
