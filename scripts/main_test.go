package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/proctest"
	"github.com/mcps/mcps/internal/testing/servetest"
)

type args = servetest.Args

func write(t *testing.T, path, text string, mode os.FileMode) string {
	servetest.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	servetest.Must(t, os.WriteFile(path, []byte(text), mode))
	return path
}

// one starts a server whose only tool, "it", is the given entry.
func one(t *testing.T, entry args) *servetest.Client {
	entry["name"] = "it"
	entry["description"] = "A script."
	list, err := json.Marshal([]args{entry})
	servetest.Must(t, err)
	return servetest.Start(t, server(), "SCRIPTS="+string(list))
}

func TestCatalogue(t *testing.T) {
	const entry = `{"name": "hello", "description": "The entry above; each of yours is a tool like it.", "command": "echo hello"}`
	servetest.Catalogue(t, server(), "SCRIPTS=["+entry+"]")
}

func TestEveryKindOfEntry(t *testing.T) {
	servetest.Program(t, "python3")
	dir := t.TempDir()
	const show = `printf '%s|' "$@"`
	for _, entry := range []args{
		{"content": show},
		{"content": "#!/usr/bin/env -S bash -eu\n[[ $- = *u* ]] && " + show},
		{"content": "#! /usr/bin/env F=%s| sh\nprintf \"$F\" \"$@\""},
		{"content": "#!/bin/false\n" + show + "; cat; echo -n $SCRIPTS", "interpreter": "bash -e"},
		{"command": `printf "%s|"`},
		{"path": write(t, dir+"/plain.py", "import sys\r\nprint(*sys.argv[1:], sep='|', end='|')", 0o644)},
		{"path": filepath.Base(write(t, dir+"/a b", "#!/bin/sh\n"+show, 0o644)), "working_dir": dir},
	} {
		got := servetest.Get[entryResult](one(t, entry), "it", args{"args": []string{"a b", "", "$(id)"}})
		servetest.Equal(t, got.Stdout+got.Stderr, "a b||$(id)|")
	}
	servetest.Contains(t, one(t, args{"path": servetest.Program(t, "printf")}).OK("it", args{"args": `\377`, "base64": true}),
		`"stdout":"/w=="`)
}

func TestFailures(t *testing.T) {
	dir := t.TempDir()
	servetest.Contains(t, one(t, args{"content": "echo no >&2; exit 3"}).OK("it", nil), `"stderr":"no\n","exit_code":3`)
	one(t, args{"content": "#!/usr/bin/env no-such-program"}).Fail("it", nil, "cannot run no-such-program")
	one(t, args{"path": write(t, dir+"/crlf", "#!/bin/sh\r\necho\r\n", 0o755)}).Fail("it", nil, "Windows line ends")
	c := one(t, args{"path": dir + "/none"})
	c.Fail("it", nil, "no such file")
	servetest.Contains(t, c.Stderr(), "msg=it", "no such file")
	one(t, args{"content": "echo started; sleep 300 & echo $! > child; wait", "timeout": 1, "working_dir": dir}).
		Fail("it", nil, `"stdout":"started\n"`, "timed out after 1s")
	proctest.Ends(t, dir+"/child")
}

func TestABadEntryIsNamedAtStart(t *testing.T) {
	const named = `"name": "b", "command": "x", `
	for _, c := range []struct{ keys, want string }{
		{`"name": "b"`, "exactly one"},
		{named + `"path": "x"`, "exactly one"},
		{`"name": "a", "command": "x"`, "earlier entry"},
		{`"name": "b", "command": "'x"`, "quote"},
		{named + `"timeout": "x"`, "timeout"},
		{`"name": "b", "command": ["x"]`, "found a list in place of string"},
		{named + `"parameters": {"n": {"type": "text"}}`, `parameter "n": the type`},
		{named + `"parameters": {"n": {"type": "integer", "default": 0, "min": 1}}`, "does not fit"},
		{named + `"parameters": {"n": {"needed": true}}`, `unknown key "needed"`},
	} {
		setting := `SCRIPTS=[{"name": "a", "description": "d", "command": "true"}, {"description": "d", ` + c.keys + `}]`
		out, status := servetest.Run(t, server(), []string{setting}, "tools")
		servetest.Equal(t, status, 1)
		servetest.Contains(t, out, `SCRIPTS: entry 2 ("`, c.want)
	}
}

func TestParametersArriveAsData(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/show", `printf '%s|' "$who" "$times" "$loud" "$tags" "$VERSION"; cat`, 0o644)
	file := write(t, dir+"/scripts.yaml", strings.ReplaceAll("\uFEFF"+`scripts:
  - name: greet.v2
    description: Greets.
    path: show
    env: {VERSION: 1.10}
    parameters:
      who: {type: string, required: true, max: 12}
      times: {type: integer, default: 2, max: 9}
      loud: {type: boolean, default: true}
      tags: {type: array}
  - {name: raw, description: Bytes., command: printf '\377', parameters: [{name: mood, enum: [good, bad]}]}
`, "\n", "\r\n"), 0o644)
	c := servetest.Start(t, server(), "SCRIPTS_FILE="+file, "tags=inherited")
	servetest.Equal(t, servetest.Get[entryResult](c, "greet_v2", args{"who": `"; $(id) <`}).Stdout,
		`"; $(id) <|2|true||1.10|{"loud":true,"tags":null,"times":2,"who":"\"; $(id) <"}`+"\n")
	servetest.Contains(t, servetest.Get[entryResult](c, "greet.v2", args{"who": 7, "times": "0", "loud": false, "tags": "a"}).Stdout,
		`7|0|false|["a"]|`)
	c.Fail("greet_v2", nil, `"who" is required`)
	c.Fail("greet_v2", args{"who": "a", "times": 10}, "at most 9")
	c.Fail("greet_v2", args{"who": "a very long name"}, "at most 12 characters")
	c.Fail("greet_v2", args{"who": "a", "LD_PRELOAD": "x"}, "unknown argument")
	c.Fail("raw", args{"mood": "ugly"}, "one of good, bad")
	servetest.Contains(t, c.OK("raw", nil), `"binary":true,"stdout_base64":"/w=="`)
}

func TestCutOutputSaysHowToGoOn(t *testing.T) {
	servetest.Contains(t, one(t, args{"command": "seq"}).OK("it", args{"argv": "99999"}), `"truncated":true`, "MCP_MAX_OUTPUT")
}
