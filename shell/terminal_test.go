package main

import (
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/command"
	"github.com/mcps/mcps/internal/testing/proctest"
	"github.com/mcps/mcps/internal/testing/servetest"
)

// catchInterrupts does what the server's main does. Without it, tests that a shell started
// in the background would pass their ignored SIGINT on to the programs that they run.
func catchInterrupts(t *testing.T) {
	_, stop := signal.NotifyContext(t.Context(), os.Interrupt)
	t.Cleanup(stop)
}

func onTerminal(c *servetest.Client, script string) executeResult {
	return servetest.Get[executeResult](c, "execute_command", args{"script": script, "terminal": true})
}

func send(c *servetest.Client, id, text string, keys ...string) command.JobResult {
	return servetest.Get[command.JobResult](c, "send_input", args{"job_id": id, "text": text, "keys": keys})
}

func finish(c *servetest.Client, id string) command.JobResult {
	return servetest.Get[command.JobResult](c, "read_job", args{"job_id": id, "until_done": true})
}

func TestACommandOnATerminalCanSimplyEnd(t *testing.T) {
	c, _ := start(t)
	long := strings.Repeat("x", 500)
	got := onTerminal(c, `test -t 0 && stty size; sleep 0.3; echo "$TERM $CI" >&2; printf '1%%\r100%%\n`+long+`'; exit 3`)
	servetest.Equal(t, []any{got.Stdout, got.ExitCode, got.JobID}, []any{"40 160\nxterm-256color \n100%\n" + long, 3, ""})
	c.Fail("execute_command", args{"script": "printf 'working: '; sleep 300", "terminal": true, "timeout": 1}, "timed out", "working: ")
	c.Fail("execute_command", args{"script": "cat", "terminal": true, "stdin": "x"}, "send_input")
}

func TestAPythonREPL(t *testing.T) {
	t.Parallel()
	servetest.Program(t, "python3")
	catchInterrupts(t)
	c, _ := start(t)
	first := onTerminal(c, "cd . && python3 -q; echo after")
	servetest.Equal(t, []any{first.Status, first.Waiting, strings.HasSuffix(first.Stdout, ">>> ")}, []any{"running", true, true})
	id := first.JobID

	got := send(c, id, "import time; time.sleep(0.8); print(6 * 7)\n")
	servetest.Contains(t, got.Stdout, "\n42\n>>> ")
	servetest.Equal(t, got.Waiting, true)
	servetest.Contains(t, send(c, id, "'é' * 2").Note.String(), "Enter was not pressed")
	servetest.Contains(t, send(c, id, "", "Enter").Stdout, "'éé'")
	servetest.Contains(t, send(c, id, "", "Up", "Backspace", "3", "Enter").Stdout, "'ééé'")
	servetest.Contains(t, c.OK("list_jobs", nil), `"waiting_for_input":true`)
	servetest.Contains(t, send(c, id, "half a line", "ctrl+c").Stdout, "KeyboardInterrupt")

	last := send(c, id, "", "ctrl+d")
	servetest.Contains(t, last.Stdout+finish(c, id).Stdout, "after\n")
	c.Fail("send_input", args{"job_id": id, "text": "1"}, "has ended")
}

func TestCtrlCEndsAScriptWhoseProgramDoesNotTakeIt(t *testing.T) {
	catchInterrupts(t)
	c, _ := start(t)
	id := onTerminal(c, "cat; echo went on").JobID
	c.Fail("send_input", args{"job_id": id, "text": strings.Repeat("x", 5000) + "\n"}, "only 4095 bytes")
	c.Fail("send_input", args{"job_id": id, "keys": "hello"}, "is no key")
	servetest.Lacks(t, send(c, id, "", "ctrl+c").Stdout, "went on")
	servetest.Equal(t, *finish(c, id).ExitCode, 130)

	c.OK("execute_command", args{"script": "sleep 300", "background": true})
	c.Fail("send_input", args{"job_id": 2, "text": "x"}, "terminal=true")
}

func TestAnInteractiveRebase(t *testing.T) {
	for editor, inputs := range map[string][]args{
		"vim -u NONE": {{"text": "jcwdrop", "keys": "Escape"}, {"text": ":wq\n"}},
		"nano":        {{"keys": "Down Delete Delete Delete Delete"}, {"text": "drop", "keys": "ctrl+o Enter"}, {"keys": "ctrl+x"}},
	} {
		t.Run(editor, func(t *testing.T) {
			t.Parallel()
			servetest.Program(t, strings.Fields(editor)[0])
			c, _ := start(t, "EDITOR="+editor)
			run(c, `git init -q; git config user.name test; git config user.email test@example.com
				for name in base first second; do touch $name; git add $name; git commit -qm $name; done`)
			got := onTerminal(c, "git rebase -i HEAD~2")
			servetest.Contains(t, got.Screen, "pick ", "first\n", "second\n")
			servetest.Lacks(t, got.Screen+got.Stdout, "\x1b")
			var screens string
			for _, input := range inputs {
				input["job_id"] = got.JobID
				screens += servetest.Get[command.JobResult](c, "send_input", input).Screen
			}
			servetest.Contains(t, screens, "\ndrop ")
			servetest.Equal(t, finish(c, got.JobID).Status, "completed")
			servetest.Equal(t, run(c, "git log --format=%s").Stdout, "first\nbase\n")
		})
	}
}

func TestAPasswordIsNeitherShownNorLogged(t *testing.T) {
	t.Parallel()
	log := filepath.Join(t.TempDir(), "audit")
	c, _ := start(t, "MCP_AUDIT_LOG="+log, policyWith(t, "blocked_commands: [shutdown]"))
	servetest.Program(t, "ssh-keygen")
	run(c, "ssh-keygen -q -t ed25519 -a 1 -f key -N $(echo terces-nepo | rev)")
	const script = "sleep 0.3; ssh-keygen -y -f key"
	servetest.Contains(t, run(c, script).Note.String(), "terminal=true")

	// It is typed at once, and so must wait for the prompt.
	id := servetest.Get[executeResult](c, "execute_command", args{"script": script, "terminal": true, "background": true}).JobID
	shown := send(c, id, "open-secret", "Enter").Stdout + finish(c, id).Stdout
	servetest.Contains(t, shown, "Enter passphrase", "ssh-ed25519 ")
	c.Stop()
	servetest.Contains(t, servetest.Read(t, log), "send_input")
	servetest.Lacks(t, shown+servetest.Read(t, log)+c.Stderr(), "open-secret")
}

func TestAProgramThatPollsForItsAnswers(t *testing.T) {
	t.Parallel()
	servetest.Program(t, "node")
	c, _ := start(t)
	got := onTerminal(c, `node -e 'const r = require("readline").createInterface(process.stdin, process.stdout)
		setTimeout(() => r.question("name: ", a => { console.log("hello " + a); r.close() }), 500)'`)
	servetest.Equal(t, []any{got.Stdout, got.Waiting}, []any{"name: ", true})
	servetest.Equal(t, send(c, got.JobID, "you\n").Stdout+finish(c, got.JobID).Stdout, "you\nhello you\n")
}

func TestAQuestionCutsAWaitShort(t *testing.T) {
	t.Parallel()
	c, _ := start(t)
	c.OK("execute_command", args{"script": `printf 'Go on? '; read a; echo ready`, "terminal": true, "background": true})
	got := servetest.Get[command.JobResult](c, "read_job", args{"job_id": 1, "until": "ready", "timeout": 3600})
	servetest.Equal(t, []any{got.Stdout, got.Waiting, got.Match}, []any{"Go on? ", true, ""})
	servetest.Contains(t, c.OK("read_job", args{"job_id": 1, "timeout": 3600}), `"waiting_for_input":true`)
	servetest.Contains(t, c.OK("stop_job", args{"job_id": 1}), `"status":"stopped"`)
}

func TestAnEditorWithoutATerminalDoesNotHangTheCall(t *testing.T) {
	t.Parallel()
	servetest.Program(t, "vim")
	c, _ := start(t, "SHELL_TIMEOUT_DISABLED=true")
	batch := make(chan servetest.Reply)
	go func() {
		batch <- c.Call(t.Context(), "execute_command", args{"script": "vim -u NONE -c 'wq made'; sleep 3.5; ls made"})
	}()
	// Some builds of Vim give up by themselves at the end of their input, so this one's never ends.
	c.Fail("execute_command", args{"script": "mkfifo keys; vim -u NONE file <> keys"}, "an editor was waiting", "terminal=true")
	servetest.Contains(t, (<-batch).Text, `"success":true`)
	servetest.Contains(t, run(c, `printf 'Go on? [y/N] '; read answer`).Note.String(), "terminal=true")
	servetest.Equal(t, run(c, "ls none").Note.String(), "")
}

func TestAFloodOnATerminalTakesFlatMemory(t *testing.T) {
	cmd := exec.Command(servetest.Build(t, "shell"))
	dir := t.TempDir()
	cmd.Env = servetest.Environ(t, "SHELL_WORKING_DIR="+dir, "SHELL_TIMEOUT=10m", "SHELL_SPOOL_MIB=4")
	c := servetest.Spawn(t, cmd)
	got := onTerminal(c, `echo FIRST; head -c 70000000 /dev/zero | tr '\0' x | fold -w 100000; seq 100000; echo LAST`)
	if peak := c.PeakMiB(); peak > 60 || !strings.HasPrefix(got.Stdout, "FIRST") || !strings.HasSuffix(got.Stdout, "100000\nLAST\n") {
		t.Errorf("%.0f MiB for %.20q", peak, got.Stdout)
	}
	onTerminal(c, "trap '' HUP; echo $$ > child; cat; sleep 300")
	servetest.Must(t, c.Process.Kill())
	proctest.Ends(t, dir+"/child")
}
