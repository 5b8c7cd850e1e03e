package main

import (
	"crypto/rand"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestAScriptMeansWhatItDoesInShell(t *testing.T) {
	t.Parallel()
	servetest.Program(t, "pgrep")
	d := startSSHD(t)
	c := d.client()
	got := run(c, "echo out/{a,b}")
	servetest.Equal(t, []string{got.Stdout, got.Shell}, []string{"out/a out/b\n", "bash"})
	servetest.Contains(t, run(d.client("SSH_SHELL_CMD=dash"), "echo {a,b}").Note.String(), "needs bash", "SSH_SHELL_CMD says so")
	servetest.Equal(t, run(c, "pgrep -f "+rand.Text()+" || echo stopped").Stdout, "stopped\n")
	c.Fail("execute_script", args{"script": "true &amp;&amp; true"}, "HTML entity")
	got = execute(c, args{"script": `echo "$file $PATH"`, "env": args{"file": "it's $(id)", "PATH": "/none"}})
	servetest.Equal(t, got.Stdout, "it's $(id) /none\n")
	c.Fail("execute_script", args{"script": "true", "env": args{"A;B": "c"}}, "not the name of a variable")
}

func TestTheLoginsEditorIsNotWaitedFor(t *testing.T) {
	t.Parallel()
	c := startSSHD(t).client()
	servetest.Equal(t, run(c, `echo "$EDITOR"`).Stdout, "false\n")
	servetest.Equal(t, execute(c, args{"script": `echo "$EDITOR"`, "env": args{"EDITOR": "ed"}}).Stdout, "ed\n")
}

func TestASessionKeepsItsFolderAndVariables(t *testing.T) {
	t.Parallel()
	d := startSSHD(t)
	d.write("app/sub/vars", "export B='two\nlines'; unset LOGNAME")
	c := d.client()
	first := execute(c, args{"script": "cd ~/app && source sub/vars; exit 2", "session": "s", "env": args{"A": "1"}})
	servetest.Equal(t, []any{first.ExitCode, first.WorkingDir}, []any{2, d.path("app")})
	const show = `echo "$PWD $A $B ${LOGNAME-gone}"`
	for _, more := range []args{{"working_dir": "sub"}, {"terminal": true}, {}} {
		more["script"], more["session"] = show, "s"
		servetest.Equal(t, execute(c, more).Stdout, d.path("app/sub")+" 1 two\nlines gone\n")
	}
	servetest.Equal(t, execute(c, args{"script": `echo "$A"`, "session": "other"}).Stdout, "\n")
	c.Fail("execute_script", args{"script": "true", "session": "s", "user": "another"}, "is on "+d.user)
}
