package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func project() servetest.Files {
	return servetest.Files{
		"config/load.go": "package config\n\n// ParseConfig reads the settings file.\nfunc ParseConfig(path string) error {\n\treturn " +
			"nil\n}\n",
		"config/load_test.go": "package config\n\n// ParseConfig reads the settings file.\nfunc TestParseConfig() " +
			"{\n\tParseConfig(\"settings file\")\n}\n",
		"cmd/main.go": "package main\n\nfunc parseConfigTwice() {\n\tParseConfig(a)\n\tParseConfig(b)\n\tParseConfig(c)\n}\n",
		"web/session.py": "class Session:\n    def close(self):\n        pass\n\n    def del_tmp_dir(self):\n        pass\n\nclass " +
			"Pool:\n    def close(self):\n        self.session.close()\n",
		"web/[id]/page.ts": "export function renderInvoice() {}\n\n// 计算订单总额\nexport function total() {}\n",
		"web/broken.rs":    "fn ((( {\n let zeppelin = ;\n",
		"README.md":        "# Deploying\n\nCopy the binary to the lighthouse.\n",
	}
}

func TestAHitHasTheContractsFormat(t *testing.T) {
	c, root := indexed(t, project())
	heading := "1. config/load.go:3-6  [function] ParseConfig\n"
	more := "\n\nPaths start at " + root + ".\nThere are more hits; call again with offset=1."
	servetest.Equal(t, c.OK("codemogger_search", args{"query": "ParseConfig", "limit": 1, "includeSnippet": false}),
		heading+"   func ParseConfig(path string) error {"+more)
	servetest.Equal(t, c.OK("codemogger_search", args{"query": "ParseConfig", "limit": 1, "mode": "keyword"}), heading+
		"```\n   3| // ParseConfig reads the settings file.\n   4| func ParseConfig(path string) error {\n   5| \treturn nil\n   6| }\n```"+more)
	servetest.Contains(t, c.OK("codemogger_search", args{"query": "xylophone"}), `"xylophone"`, "semantic", root)
}

func TestWhatComesFirst(t *testing.T) {
	c, root := indexed(t, project())
	for query, want := range map[string]string{
		"parse_config":               "config/load.go:ParseConfig",
		"config.ParseConfig()":       "config/load.go:ParseConfig",
		"where is ParseConfig?":      "config/load.go:ParseConfig",
		"reading settings files":     "config/load.go:ParseConfig",
		"tests of the settings file": "config/load_test.go:TestParseConfig",
		"Session.close":              "web/session.py:Session.close",
		"Pool::close":                "web/session.py:Pool.close",
		"class Session":              "web/session.py:Session",
		"remove temporary directory": "web/session.py:Session.del_tmp_dir",
		"renderInv":                  "web/[id]/page.ts:renderInvoice",
		"invoices":                   "web/[id]/page.ts:renderInvoice",
		"订单":                         "web/[id]/page.ts:total",
		"lighthouse":                 "README.md:Deploying",
		`"(* ]`:                      "nothing",
	} {
		servetest.Equal(t, query+" → "+first(c, root, query), query+" → "+want)
	}
	servetest.Contains(t, first(c, root, "zeppelin"), "web/broken.rs:")
	servetest.Equal(t, hits(c, root, args{"query": "temporary directory", "mode": "keyword"}), nil)
}

func TestFilters(t *testing.T) {
	c, root := indexed(t, servetest.Files{
		"a/[id]/x.go": "package a\nfunc Open() {}",
		"ab/x.py":     "def open(): pass",
		"b/a/x.tsx":   "function open() {}",
	})
	for _, test := range [][3]string{
		{"path", "a", "a/[id]/x.go:Open b/a/x.tsx:open"},
		{"path", filepath.Join(root, "a"), "a/[id]/x.go:Open"}, {"path", "./ab/", "ab/x.py:open"},
		{"path", "*.py", "ab/x.py:open"}, {"path", "a/[id]", "a/[id]/x.go:Open"}, {"path", "nowhere", ""},
		{"language", "Go", "a/[id]/x.go:Open"}, {"language", "py", "ab/x.py:open"}, {"language", "typescript", "b/a/x.tsx:open"},
	} {
		servetest.Equal(t, strings.Join(hits(c, root, args{"query": "Open", test[0]: test[1]}), " "), test[2])
	}
	servetest.Contains(t, c.OK("codemogger_search", args{"query": "open", "language": "go"}), "left out by path or language: 2")
	c.Fail("codemogger_search", args{"query": "open", "language": "cobol"}, "cobol", "python")
	c.Fail("codemogger_search", args{"query": " "}, "query")
	c.Fail("codemogger_search", args{"query": strings.Repeat("a", maxQuery+1)}, "4000")
}

func TestRepliesFitTheLimit(t *testing.T) {
	var code strings.Builder
	for i := range 60 {
		fmt.Fprintf(&code, "def widget_%d():\n%s\n", i, strings.Repeat("    print('``` é')\n", 200))
	}
	for _, limit := range []int{1000, 4000, 40000} {
		c, root := indexed(t, servetest.Files{"w.py": code.String()}, fmt.Sprint("MCP_MAX_OUTPUT=", limit))
		for _, count := range []int{2, 50} {
			text := c.OK("codemogger_search", args{"query": "widget", "limit": count})
			if utf8.RuneCountInString(text) > limit || strings.Count(text, "\n```\n")%2 != 0 {
				t.Errorf("over %d characters, or a fence is left open:\n%s", limit, text)
			}
			servetest.Contains(t, text, "There are more hits")
		}
		if text := c.OK("codemogger_outline", args{"path": filepath.Join(root, "w.py")}); limit == 1000 {
			servetest.Contains(t, text, "60 definitions", "offset=")
			servetest.Contains(t, c.OK("codemogger_outline", args{"path": "w.py", "offset": 59}), "widget_59")
		}
	}
}

func TestOutline(t *testing.T) {
	c, root := indexed(t, servetest.Files{
		"a.py":  "import os\n\nclass A:\n    def b(self):\n        pass\n",
		"a.txt": "text",
		"b.c":   "\x00\x01",
	})
	servetest.Equal(t, c.OK("codemogger_outline", args{"path": "a.py"}),
		filepath.Join(root, "a.py")+": 2 definitions\n3-5 class A:\n  4-5 def b(self):")
	for path, want := range map[string]string{"a.txt": "known languages", "b.c": "binary", "c.py": "does not exist"} {
		c.Fail("codemogger_outline", args{"path": path}, want)
	}
}

func TestTheFirstSearchIndexesAnyFolderButHome(t *testing.T) {
	root := servetest.Folder(t, project())
	t.Chdir(root)
	atHome := servetest.Start(t, server(), "CODEMOGGER_DB="+t.TempDir(), "HOME="+root)
	servetest.Contains(t, atHome.OK("codemogger_search", args{"query": "ParseConfig"}), "codemogger_index")

	c := servetest.Start(t, server(), "CODEMOGGER_DB="+t.TempDir())
	servetest.Contains(t, c.OK("codemogger_search", args{"query": "ParseConfig"}), "[function] ParseConfig", "Indexed "+root)
	servetest.Lacks(t, c.OK("codemogger_search", args{"query": "ParseConfig"}), "Indexed")
}
