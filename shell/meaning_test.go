package main

import (
	"crypto/rand"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestAScriptDoesNotFindItselfAmongProcesses(t *testing.T) {
	servetest.Program(t, "pgrep")
	c, _ := start(t)
	script := "pgrep -f " + rand.Text() + ` || echo "stopped$MCPS_TEXT"; exit 3`
	for _, session := range []string{"", "s"} {
		got := servetest.Get[executeResult](c, "execute_command", args{"script": script, "session": session})
		servetest.Equal(t, []any{got.Stdout, got.ExitCode}, []any{"stopped\n", 3})
	}
}

func TestTheUsersEditorIsNotWaitedFor(t *testing.T) {
	servetest.Program(t, "git")
	c, _ := start(t, "EDITOR=sleep 300;:", "VISUAL=sleep 300;:", "GIT_EDITOR=sleep 300;:")
	run(c, "git init -q; git config user.name a; git config user.email a@example.com; git commit --allow-empty -m one")
	got := run(c, "git commit --amend --allow-empty")
	servetest.Equal(t, got.ExitCode, 1)
	servetest.Contains(t, got.Note.String(), "terminal=true")
	servetest.Equal(t, run(c, "EDITOR=true git commit --amend --allow-empty").ExitCode, 0)
}

func TestAnIndentedBlockIsPasted(t *testing.T) {
	servetest.Program(t, "bash")
	c, dir := start(t)
	id := onTerminal(c, "bash --norc").JobID
	// A tab that is typed would ask for a completion.
	c.OK("send_input", args{"job_id": id, "text": "cat > Makefile <<END; exit\nall:\n\techo hi\nEND\n"})
	c.OK("read_job", args{"job_id": id, "until_done": true})
	servetest.Equal(t, servetest.Read(t, dir, "Makefile"), "all:\n\techo hi\n")
}

// Since 3.13, Python's prompt indents each line that is typed.
func TestABlockKeepsItsIndentationInANewPython(t *testing.T) {
	python := servetest.Installed(t, "homeassistant", "bin/python")
	c, dir := start(t)
	id := onTerminal(c, python+" -q").JobID
	send(c, id, "def total(n):\n    s = 0\n    for i in range(n):\n        s += i\n    return s\n\n")
	send(c, id, "print(total(5), file=open('out', 'w'), flush=True); exit()\n")
	finish(c, id)
	servetest.Equal(t, servetest.Read(t, dir, "out"), "10\n")
}
