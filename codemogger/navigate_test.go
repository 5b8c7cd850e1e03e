package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestAReplyIsShortAndShowsTheMatch(t *testing.T) {
	var code strings.Builder
	filler := strings.Repeat("    total = total + 1\n", 100)
	for i := range 12 {
		fmt.Fprintf(&code, "def job_%d():\n%s    launch(rocket)\n%s", i, filler, filler)
	}
	c, root := indexed(t, servetest.Files{"a.py": code.String()})
	text := c.OK("codemogger_search", args{"query": "launch rocket"})
	servetest.Contains(t, text, "   1| def job_0():\n   …\n", " 102|     launch(rocket)", "\n10. ", "offset=10")
	servetest.Equal(t, strings.Count(text, "def job_0()"), 1)
	servetest.Equal(t, strings.Count(text, "launch(rocket)"), hitsWithCode)
	if len(text) > 5000 {
		t.Errorf("%d characters", len(text))
	}
	servetest.Equal(t, hits(c, root, args{"query": "launch rocket", "offset": 10}), []string{"a.py:job_10", "a.py:job_11"})
	servetest.Contains(t, c.OK("codemogger_search", args{"query": "launch rocket", "offset": 12}), "only 12 hits")
}

func TestANameThatIsDefinedNowhere(t *testing.T) {
	c, root := indexed(t, servetest.Files{"a.py": "def parse_file():\n    return os.getenv('MAX_DEPTH')\n\ndef max_of():\n    pass\n"})
	servetest.Contains(t, c.OK("codemogger_search", args{"query": "parseInvoice"}), "parseInvoice is not defined", "parse_file")
	servetest.Equal(t, hits(c, root, args{"query": "parseInvoice"}), nil)
	servetest.Contains(t, c.OK("codemogger_search", args{"query": "MAX_DEPTH"}), "No definition is named MAX_DEPTH")
	servetest.Equal(t, hits(c, root, args{"query": "MAX_DEPTH"}), []string{"a.py:parse_file"})
}

func TestReferencesAreInCodeOnly(t *testing.T) {
	// In each file, the lines that use the name are those that have USE.
	files := servetest.Files{
		"a.go":  "package a\n// load it\nfunc load() {}\nfunc run() {\n\tload() // USE\n\treload(\"load\", `\nload`)\n}\n",
		"a.py":  "def load():\n    '''load'''\n    load()  # USE\n    print(f'{load()}')  # USE\n    load_all('load')  # load\n",
		"a.ts":  "function load() {}\nconst a = `load ${load()}` // USE\n/* load */\nconst b = { load } // USE\nloader('load')\n",
		"a.c":   "void load(void) {}\n#define GO() load() /* USE */\nvoid run(void) {\n  puts(\"load\");\n  s->load(); // USE\n}\n",
		"a.rs":  "fn load() {}\n/// load\nfn run() {\n    assert!(load()); // USE\n    unload(\"load\");\n}\n",
		"a.rb":  "def load\nend\ndef run\n  puts \"#{load}\" # USE\n  load? 'load'\nend\n",
		"a.php": "<?php\nfunction load() {}\nfunction run() {\n  load(); // USE\n  echo 'load';\n}\n",
		"a.cs":  "class A {\n  void load() {\n  }\n  void Run() {\n    Log($\"{load()}\"); // USE\n    Log(\"{load}\"); // load\n  }\n}\n",
		"a.ex":  "defmodule A do\n  def load do\n  end\n  def run do\n    load() # USE\n    load!(\"load\")\n  end\nend\n",
	}
	c, _ := indexed(t, files)
	for name, code := range files {
		text := c.OK("codemogger_references", args{"name": "load()", "path": name})
		listed := regexp.MustCompile(`(?m)^ *\d+\| .*`).FindAllString(text, -1)
		if want := strings.Count(code, "USE"); len(listed) != want || strings.Count(text, "USE") != want {
			t.Errorf("%s:\n%s", name, text)
		}
		servetest.Contains(t, text, "Defined at")
	}
	servetest.Contains(t, c.OK("codemogger_references", args{"name": "load"}), "\na.go\nin run, 4-8\n    5| load")
	servetest.Contains(t, c.OK("codemogger_references", args{"name": "absent"}), ": 0\nNo definition")
	c.Fail("codemogger_references", args{"name": "two words"}, "one name")
}

func TestReferencesPage(t *testing.T) {
	c, _ := indexed(t, servetest.Files{"a.py": "def run():\n" + strings.Repeat("    step()\n", 100)}, "MCP_MAX_OUTPUT=1500")
	listed := 0
	for more := true; more; {
		text := c.OK("codemogger_references", args{"name": "step", "offset": listed})
		listed += strings.Count(text, "| step()")
		more = strings.Contains(text, fmt.Sprintf("offset=%d.", listed))
	}
	servetest.Equal(t, listed, 100)
}

func TestAFolderIsMappedByUse(t *testing.T) {
	root := servetest.Folder(t, servetest.Files{
		"lib/lib.go":      "package lib\nfunc Unused() {}\nfunc Once() {}\nfunc Twice() {}\n",
		"lib/lib_test.go": "package lib\nfunc TestIt() {}\n",
		"app/a.go":        "package app\nfunc a() { lib.Once(); lib.Twice(); other.Unused() } // lib.Unused\n",
		"app/b.go":        "package app\nfunc b() { lib.Twice() }\n",
	})
	text := start(t).OK("codemogger_outline", args{"path": root})
	servetest.Contains(t, text, "4 source files, 6 definitions",
		"app/ 2, lib/ 2\nlib/lib.go:4-4 func Twice() {}\nlib/lib.go:3-3 func Once")
	servetest.Equal(t, strings.HasSuffix(text, "func TestIt() {}"), true)
}

func TestTheToolListIsSmall(t *testing.T) {
	list, err := start(t).Session.ListTools(t.Context(), nil)
	servetest.Must(t, err)
	size := tool.Size(list.Tools)
	t.Logf("%d characters, annotations included", size)
	if size >= 2500 {
		t.Error("that is too long")
	}
}
