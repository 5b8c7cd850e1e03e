package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestTheSimpleSet(t *testing.T) {
	c := start(t, newFolder(t), "MCP_TOOLSET=simple")
	c.OK("add_memory", args{"name": "Gym locker", "content": "It is number 417."})
	servetest.Contains(t, c.OK("search_memory", args{"query": "locker"}), `"It is number 417."`)
	servetest.Contains(t, c.OK("search_memory", args{"query": "zebra"}), "417", "these are the newest")
	c.Fail("remove_memory", args{"name": "locker"}, "did you mean")
	c.OK("remove_memory", args{"name": "gym locker"})
	servetest.Equal(t, c.OK("list_memory", nil), "Nothing is saved yet.")
}
