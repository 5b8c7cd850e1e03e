package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestTheSimpleSetNeedsNoIndexAndTakesAFilesName(t *testing.T) {
	t.Chdir(servetest.Folder(t, servetest.Files{
		"shop/cart.py": "def total(): pass\n", "shop/util.py": "from cart import total\ntotal()\n", "web/util.py": "x = 1\n",
	}))
	c := servetest.Start(t, server(), "CODEMOGGER_DB="+t.TempDir(), "MCP_TOOLSET=simple")
	servetest.Contains(t, c.OK("search_code", args{"query": "total"}), "cart.py")
	for _, name := range []string{"total", "the total function", "method total"} {
		servetest.Contains(t, c.OK("find_callers", args{"name": name}), "util.py")
	}
	for _, path := range []string{"cart.py", "/path/to/cart.py"} {
		servetest.Contains(t, c.OK("list_functions", args{"path": path}), "was taken as shop/cart.py", "total")
	}
	c.Fail("list_functions", args{"path": "util.py"}, "any of: shop/util.py, web/util.py")
	c.Fail("list_functions", args{"path": "other.go"}, "there are: shop/cart.py")
}
