package main

import (
	"os"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func inSession(c *servetest.Client, script string) executeResult {
	return servetest.Get[executeResult](c, "execute_command", args{"script": script, "session": "work"})
}

func TestASessionOutlastsFailuresAndTimeouts(t *testing.T) {
	for _, shell := range []string{"", "bash -e"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			c, dir := start(t, "SHELL_CMD="+shell, "GONE=1")
			first := inSession(c, `mkdir -p "a b/c"; cd "a b"; export A="$(printf '1\n2')"; unset GONE; plain=1; exit 3`)
			servetest.Equal(t, []any{first.ExitCode, first.WorkingDir, first.Note.String()}, []any{3, dir + "/a b", `Session "work" is new.`})
			c.Fail("execute_command", args{"script": "cd c; export B=b; sleep 300", "session": "work", "timeout": 1}, "timed out")
			servetest.Equal(t, inSession(c, "trap 'echo own' EXIT; export C=c").Stdout, "own\n")
			servetest.Contains(t, inSession(c, "cd /; exec true").Note.String(), "as before this call")
			servetest.Contains(t, inSession(c, "\nnone").Stderr, "2: none")
			servetest.Contains(t, inSession(c, `export B="$(seq 30000)"`).Note.String(), "as before this call")
			const show = `echo "$PWD $A $B $C ${GONE-unset} ${plain-unset}"`
			want := dir + "/a b/c 1\n2 b c unset unset\n"
			servetest.Equal(t, inSession(c, show).Stdout, want)
			servetest.Equal(t, run(c, "echo $PWD $B").Stdout, dir+"\n")

			job := servetest.Get[executeResult](c, "execute_command", args{"script": show + "; cd /", "session": "work", "background": true})
			servetest.Equal(t, finish(c, job.JobID).Stdout, want)
			got := servetest.Get[executeResult](c, "execute_command", args{
				"script": "echo $TERM $B", "session": "work", "terminal": true, "working_dir": "..",
			})
			servetest.Equal(t, []string{got.Stdout, got.WorkingDir}, []string{"xterm-256color b\n", dir + "/a b"})

			servetest.Must(t, os.RemoveAll(dir+"/a b"))
			c.Fail("execute_command", args{"script": "rm -f *", "session": "work"}, "nothing was run")
			servetest.Equal(t, inSession(c, "echo $PWD $B $TERM").Stdout, dir+" b dumb\n")
		})
	}
}

func TestAVirtualEnvironmentStaysActive(t *testing.T) {
	t.Parallel()
	servetest.Program(t, "python3")
	c, dir := start(t)
	servetest.Equal(t, inSession(c, "python3 -m venv --without-pip env && source env/bin/activate").Shell, "bash")
	servetest.Equal(t, inSession(c, "command -v python").Stdout, dir+"/env/bin/python\n")
	inSession(c, "PATH=/nowhere")
	servetest.Equal(t, inSession(c, "echo $PATH").Stdout, "/nowhere\n")
}

func TestAScriptThatNeedsBashGetsItOrIsTold(t *testing.T) {
	const script = "mkdir -p s/{a,b}; ls s"
	c, _ := start(t)
	got := run(c, script)
	servetest.Equal(t, []string{got.Stdout, got.Shell}, []string{"a\nb\n", "bash"})
	got = run(c, "echo $0")
	servetest.Equal(t, []string{got.Stdout, got.Shell}, []string{"sh\n", ""})

	dash := servetest.Program(t, "dash")
	c, _ = start(t, "SHELL_CMD=dash")
	servetest.Contains(t, run(c, script).Note.String(), "needs bash", "dash", "SHELL_CMD")
	onlySh := t.TempDir()
	servetest.Must(t, os.Symlink(dash, onlySh+"/sh"))
	c, _ = start(t, "PATH="+onlySh)
	servetest.Contains(t, run(c, "echo {a,b}").Note.String(), "bash is not installed")
}
