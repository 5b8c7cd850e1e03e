package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestSmallDefinitionsAreKnown(t *testing.T) {
	// Every name that starts with my or My is defined.
	files := servetest.Files{
		"a.cs": "namespace N;\npublic delegate void MyHandler(int a);\npublic record R(int MyId, List<int> MyIds = null);\n" +
			"class A\n{\n  const string MyPath = @\"c:\\\",\n    MyOther = \"\";\n  public (int, int) MyPair => (1, 2);\n" +
			"  public event Action MyEvent;\n  [Key] public Dictionary<int, List<int>> MyMap { get; } = new();\n" +
			"  Func<int, T> MyMaker<T>(Func<T, int> f, int n) => null;\n  enum E { [X] MyRed = 1 << 2, MyGreen }\n}\n",
		"a.kt": "class A\n@Inject\nconstructor(val myHost: String) {\n  val myPort = 1\n" +
			"  companion object {\n    const val MY_MAX = 2\n  }\n}\n" +
			"enum class E { MY_ON, MY_OFF }\n@Target(CLASS) annotation class MyMark\n",
		"a.swift": "enum E {\n  case myNorth(Int, Int), mySouth\n}\nstruct S {\n  let myX: Int\n  var myY: Int { 1 }\n}\n",
		"a.scala": "case class P(myAge: Int, myName: String)\nobject O {\n  lazy val myZero = 0\n}\nenum E {\n  case MyA, MyB\n}\n",
		"a.dart": "const myLimit = 3;\nenum E { myUp, myDown }\nclass C {\n  final int myCount;\n  int get myDouble => 2;\n" +
			"  C.myEmpty() : myCount = 0;\n}\n",
		"a.zig":  "const P = struct {\n    my_len: usize,\n};\nconst E = enum { my_a, my_b };\n",
		"a.lua":  "local s = [[\nend\n]]\nM.my_limit = 3\nfunction M.f()\n  local function my_inner() end\nend\n",
		"a.sh":   "export MY_HOME=/\nalias my_ls=ls\n",
		"a.hs":   "data T = MyLeaf | MyNode { mySize :: Int }\nclass C a where\n  myShow :: a -> String\n",
		"a.ex":   "defmodule A do\n  @callback my_init(term) :: term\n  @type my_id :: integer\nend\n",
		"a.go":   "package a\ntype S struct{ MyLeft, MyRight int }\ntype I interface{ MyRun() }\n",
		"a.java": "class A {\n  static final int MY_SIZE = 1, MY_STEP = 2;\n  enum E { MY_LRU }\n}\n",
		"a.py":   "class A:\n    my_kind = 1\n    def __init__(self):\n        self.my_cache = {}\n        def my_nested():\n            pass\n",
		"a.ts":   "interface I { myTtl: number; myLoad(): void }\nenum E { MyFresh, MyStale = 2 }\nclass C {\n  private myClock = 1;\n}\n",
		"a.c":    "static int my_total;\nenum { MY_FIRST };\nstruct s { int *my_next; };\n",
		"a.rs":   "struct S { my_rest: u8 }\nenum E { MyNone }\n",
		"a.rb":   "class A\n  MY_RATE = 1\n  attr_reader :my_sum, :my_tax\nend\n",
		"a.php":  "<?php\nclass A {\n  const MY_PORT = 1;\n  private $myDsn;\n}\n",
	}
	c, root := indexed(t, files)
	for file, code := range files {
		outline := c.OK("codemogger_outline", args{"path": filepath.Join(root, file)})
		for _, name := range strings.FieldsFunc(code, func(r rune) bool { return r != '_' && (r|0x20 < 'a' || r|0x20 > 'z') }) {
			if strings.HasPrefix(strings.ToLower(name), "my") {
				servetest.Contains(t, outline, name)
				found := c.OK("codemogger_search", args{"query": name})
				servetest.Equal(t, name+": "+found[:len(file)+3], name+": 1. "+file)
				servetest.Contains(t, c.OK("codemogger_references", args{"name": name}), "Defined at "+file)
			}
		}
	}
}

func TestNothingIsDeniedOfAFileThatWasNotParsed(t *testing.T) {
	c, _ := indexed(t, servetest.Files{"a.go": "package a\nfunc f() {\n\tlostName(\n", "b.lua": "other_name()\n", "c.go": "package a\n"})
	for _, name := range []string{"lostName", "other_name"} {
		servetest.Contains(t, c.OK("codemogger_search", args{"query": name}), "one may define it")
		servetest.Contains(t, c.OK("codemogger_references", args{"name": name}), "not parsed whole: 1")
	}
	servetest.Contains(t, c.OK("codemogger_outline", args{"path": "a.go"}), "did not parse")
	servetest.Contains(t, c.OK("codemogger_outline", args{"path": "b.lua"}), "without a parser")
	servetest.Lacks(t, c.OK("codemogger_outline", args{"path": "c.go"}), "may be others")
}

func TestANameGivesItsWholeDefinition(t *testing.T) {
	function := func(name string, lines int) string {
		return fmt.Sprintf("def %s():\n%s    return %q\n", name, strings.Repeat("    total = total + 1\n", lines), strings.Repeat("x", 300)+name)
	}
	c, _ := indexed(t, servetest.Files{"a.py": function("long_one", 300) + function("huge_one", 3000) + "def user():\n    long_one()\n"})
	text := c.OK("codemogger_search", args{"query": "long_one"})
	servetest.Contains(t, text, "xlong_one", "[function] user")
	servetest.Equal(t, strings.Count(text, "total + 1"), 300)
	servetest.Equal(t, strings.Count(text, "```"), 2)
	servetest.Contains(t, c.OK("codemogger_search", args{"query": "huge_one"}), "too long to show whole")
}

func TestPathsAreWholeWhenHitsAreInSeveralFolders(t *testing.T) {
	c, one := indexed(t, servetest.Files{"a.py": "def load(): pass\n"})
	other := servetest.Folder(t, servetest.Files{"a.py": "def load(): pass\n"})
	c.OK("codemogger_index", args{"directory": other})
	for tool, request := range map[string]args{"codemogger_search": {"query": "load"}, "codemogger_references": {"name": "load"}} {
		servetest.Contains(t, c.OK(tool, request), filepath.Join(one, "a.py"), filepath.Join(other, "a.py"))
	}
}

func TestAMapPutsWhatIsLocalLast(t *testing.T) {
	root := servetest.Folder(t, servetest.Files{
		"a.lua":     "local later\nlocal function gsub() end\nfunction later() end\n",
		"text.lua":  "local M = {}\nfunction M.unused() end\nfunction M.trim() end\n",
		"user.lua":  "local t = require 'lib.text'\nt.trim(gsub(later()))\n",
		"other.lua": "other.unused(gsub(later()))\n",
	})
	servetest.Contains(t, start(t).OK("codemogger_outline", args{"path": root}),
		"4\ntext.lua:3-3 function M.trim() end\ntext.lua:2-2 function M.unused() end\n")
}
