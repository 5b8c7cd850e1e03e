package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/command"
	"github.com/mcps/mcps/internal/testing/proctest"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func execute(c *servetest.Client, a args) executeResult {
	return servetest.Get[executeResult](c, "execute_script", a)
}

func send(c *servetest.Client, id, text string, keys ...string) command.JobResult {
	return servetest.Get[command.JobResult](c, "send_input", args{"job_id": id, "text": text, "keys": keys})
}

func finish(c *servetest.Client, id string) command.JobResult {
	return servetest.Get[command.JobResult](c, "read_job", args{"job_id": id, "until_done": true})
}

func TestFolderInputAndSearch(t *testing.T) {
	t.Parallel()
	d := startSSHD(t)
	d.write("it's $here/x", "")
	c := d.client()
	input := strings.Repeat("é\x001 \\c \\0 %s 'q'\n", 20_000)
	got := execute(c, args{"script": "cat > copy; pwd", "working_dir": "~/it's $here", "stdin": input})
	servetest.Equal(t, []any{got.Stdout, d.read("it's $here/copy") == input}, []any{d.path("it's $here") + "\n", true})
	servetest.Equal(t, execute(c, args{"script": "exit 4", "stdin": input}).ExitCode, 4)
	for _, mode := range []string{"merge", "background", "terminal"} {
		c.Fail("execute_script", args{"script": "touch ~/ran", "working_dir": "none", mode: true}, "cannot enter the folder none")
	}
	servetest.Equal(t, run(c, "ls ~/ran").Success, false)
	servetest.Equal(t, execute(c, args{"script": "echo a; echo b >&2; echo c", "merge": true}).Stdout, "a\nb\nc\n")

	id := run(c, "seq 100000; echo ERROR; seq 100000").JobID
	servetest.Contains(t, c.OK("read_output", args{"job_id": id, "pattern": "ERROR"}), `588895:ERROR\n`)
	servetest.Equal(t, execute(d.client("SSH_SHELL_CMD=none"), args{"script": "cat", "stdin": "fed"}).Stdout, "fed")
}

func TestAJobIsAwaitedAndStopped(t *testing.T) {
	t.Parallel()
	d := startSSHD(t)
	c := d.client("SSH_TIMEOUT=20")
	id := execute(c, args{"script": stubborn, "background": true}).JobID
	servetest.Contains(t, c.OK("read_job", args{"job_id": id, "until": "start"}), `"status":"running"`, `"match":"started"`)
	servetest.Contains(t, c.OK("list_jobs", nil), `"host":"127.0.0.1"`)
	proctest.PID(t, d.path("child"))
	servetest.Contains(t, c.OK("stop_job", args{"job_id": id}), `"status":"stopped"`)
	proctest.Ends(t, d.path("child"))
	proctest.Ends(t, d.path("stray"))

	last := finish(c, execute(c, args{"script": "(sleep 0.5; echo late) & exit 5", "background": true}).JobID)
	servetest.Equal(t, []any{last.Status, *last.ExitCode, last.Stdout}, []any{"failed", 5, "late\n"})

	got := run(c, "sleep 300 & echo $! > ~/left")
	servetest.Contains(t, got.Note.String(), "left a process running")
	servetest.Contains(t, c.OK("stop_job", args{"job_id": got.JobID}), `"status":"stopped"`)
	proctest.Ends(t, d.path("left"))

	execute(c, args{"script": "echo $$ > ~/last; sleep 300", "background": true})
	proctest.PID(t, d.path("last"))
	c.Stop()
	proctest.Ends(t, d.path("last"))
}

func TestAJobWhoseConnectionDiesSaysSoAndIsNotRunAgain(t *testing.T) {
	t.Parallel()
	d := startSSHD(t)
	r := startRelay(t, d)
	c := d.client(fmt.Sprint("SSH_PORT=", r.port))
	for i, a := range []args{
		{"script": "echo >> ~/runs; echo up; sleep 300"},
		{"script": "echo >> ~/runs; echo up; sleep 300", "terminal": true},
		{"script": "echo >> ~/runs; (sleep 0.5; echo up; while echo; do sleep 0.1; done) &"},
	} {
		a["background"] = true
		id := execute(c, a).JobID
		c.OK("read_job", args{"job_id": id, "until": "up"})
		(*r.current.Load()).Close()
		got := finish(c, id)
		servetest.Equal(t, got.Status, "failed")
		servetest.Contains(t, got.Error, "connection was lost", "not run again")
		servetest.Equal(t, run(c, "wc -l < ~/runs").Stdout, fmt.Sprintln(i+1))
	}
}

func TestAPromptOverSSH(t *testing.T) {
	t.Parallel()
	temp := t.TempDir()
	d := startSSHD(t, "SetEnv TMPDIR="+temp)
	d.keygen("locked", "-t", "ed25519", "-a", "1", "-N", "open sesame")
	c := d.client()
	got := execute(c, args{"script": "ssh-keygen -y -f locked; exit 3", "terminal": true, "working_dir": d.dir})
	servetest.Equal(t, []any{got.Status, got.Waiting}, []any{"running", true})
	servetest.Contains(t, got.Stdout, "Enter passphrase")
	last := send(c, got.JobID, "open sesame", "Enter")
	servetest.Contains(t, last.Stdout, "ssh-ed25519 ")
	servetest.Lacks(t, last.Stdout, "sesame")
	servetest.Equal(t, *finish(c, got.JobID).ExitCode, 3)

	long := execute(c, args{"script": "#" + strings.Repeat("x", 200_000) + "\nstty size", "terminal": true})
	servetest.Equal(t, []any{long.Stdout, long.Success}, []any{"40 160\n", true})

	id := execute(c, args{"script": "trap '' HUP; echo $$ > " + d.path("pid") + "; printf '? '; sleep 300", "terminal": true}).JobID
	servetest.Contains(t, c.OK("stop_job", args{"job_id": id}), `"status":"stopped"`)
	proctest.Ends(t, d.path("pid"))
	staged, err := os.ReadDir(temp)
	servetest.Must(t, err)
	servetest.Equal(t, len(staged), 0)
}

func TestADeviceGetsItsCommandsInALogin(t *testing.T) {
	t.Parallel()
	d := startSSHD(t, `ForceCommand while printf 'switch> ' && read line && [ "$line" != exit ]; do echo "ran $line"; done`)
	c := d.client("SSH_SHELL_CMD=none")
	got := execute(c, args{"script": "show version", "terminal": true})
	servetest.Equal(t, got.Stdout, "switch> show version\nran show version\nswitch> ")
	servetest.Contains(t, send(c, got.JobID, "enable\n").Stdout, "ran enable")
	send(c, got.JobID, "exit\n")
	servetest.Equal(t, finish(c, got.JobID).Status, "completed")
}

func TestWhereThereIsNoTerminal(t *testing.T) {
	t.Parallel()
	servetest.Program(t, "vim")
	c := startSSHD(t, "PermitTTY no").client()
	c.Fail("execute_script", args{"script": "true", "terminal": true}, "no terminal is available", "PermitTTY")
	c.Fail("execute_script", args{"script": "cd; mkfifo keys; vim -u NONE file <> keys", "timeout": 600}, "an editor was waiting")
}

func TestPlainTextHasNoEchoAndNoEmptyField(t *testing.T) {
	t.Parallel()
	c := startSSHD(t).client("MCP_RESULT_FORMAT=text")
	c.OK("execute_script", args{"script": "true"}) // the first call may have a note on the host's key
	servetest.Equal(t, c.OK("execute_script", args{"script": "echo a; echo b >&2; exit 2"}), "exit_code: 2\na\n[stderr]\nb")
}
