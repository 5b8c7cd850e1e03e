package main

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/command"
	"github.com/mcps/mcps/internal/testing/proctest"
	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/shell/internal/sandbox"
)

func policyWith(t *testing.T, lines ...string) (setting string) {
	path := filepath.Join(t.TempDir(), "policy.yaml")
	servetest.Must(t, os.WriteFile(path, []byte("security:\n  "+strings.Join(lines, "\n  ")), 0o644))
	return "SHELL_POLICY_FILE=" + path
}

func TestArgumentsCannotLoosenAPolicy(t *testing.T) {
	dir := t.TempDir()
	servetest.Must(t, os.Symlink(t.TempDir(), dir+"/out"))
	c, _ := start(t, "TOKEN=hush", policyWith(t, "blocked_commands: [touch]", "max_execution_time: 1s", "max_output_size: 100",
		"working_directory: "+dir))
	c.Fail("execute_command", args{"script": "sleep 300", "timeout": 600}, "max_execution_time")
	c.Fail("execute_command", args{"script": "$X made", "env": args{"X": "touch"}}, "refused by the policy")
	c.Fail("execute_command", args{"script": "sh", "stdin": "touch made"}, "blocked_commands")
	c.Fail("execute_command", args{"script": "pwd", "working_dir": "out"}, "must be inside")
	servetest.Equal(t, run(c, "echo $TOKEN").Stdout, "\n")

	cut := run(c, "seq 9999")
	servetest.Equal(t, []any{cut.Truncated, cut.JobID, len(cut.Stdout) < 140}, []any{true, "", true})
	c.OK("execute_command", args{"script": "seq 9999; sleep 300", "background": true})
	job := servetest.Get[command.JobResult](c, "read_job", args{"job_id": 1, "until_done": true})
	servetest.Equal(t, []any{len(job.Stdout), job.Truncated, job.Error}, []any{100, true, "timed out after 1s"})

	run(c, "sleep 300 & echo $! > child")
	proctest.Ends(t, dir+"/child")
	servetest.Contains(t, c.Stderr(), `msg=audit script=sh allowed=false`, `script="seq 9999" allowed=true`)
}

func TestAPolicyWithoutCommandsAllowsOnlyItsScripts(t *testing.T) {
	c, _ := start(t, policyWith(t, "writes_enabled: false", `scripts: {greet: [echo, "$HOME; hi"]}`))
	servetest.Equal(t, servetest.Get[executeResult](c, "run_script", args{"name": "greet"}).Stdout, "$HOME; hi\n")
	c.Fail("run_script", args{"name": "id"}, "one of greet")
	c.Fail("execute_command", args{"script": "echo hi"}, "Only these named scripts may run: greet")
	c.Fail("execute_command", args{"script": "greet", "stdin": "x"}, "takes no")
}

func TestRunsAsAnotherUser(t *testing.T) {
	setting := policyWith(t, "allowed_commands: [id]", "run_as_user: nobody", "working_directory: /")
	out, status := servetest.Run(t, server(), []string{setting}, "call", "execute_command", "script=id -un")
	if os.Geteuid() == 0 {
		servetest.Contains(t, out, `nobody\n`)
	} else {
		servetest.Equal(t, status, 1)
		servetest.Contains(t, out, "only root")
	}
}

func TestTheSandboxDeniesAWriteAndAConnection(t *testing.T) {
	if _, err := sandbox.New(nil, false, nil); err != nil {
		servetest.Missing(t, "Landlock 4 (Linux 6.7)")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	servetest.Must(t, err)
	defer listener.Close()
	connect := fmt.Sprintf("exec 3<>/dev/tcp/127.0.0.1/%d", listener.Addr().(*net.TCPAddr).Port)
	outside := t.TempDir()
	servetest.Must(t, os.WriteFile(outside+"/kept", []byte("kept"), 0o644))
	env := []string{"SHELL_CMD=" + servetest.Program(t, "bash"), "SHELL_SANDBOX=workspace", "TMPDIR=" + t.TempDir()}

	c, _ := start(t, append(env, "OUT="+outside)...)
	servetest.Equal(t, run(c, `mkdir a && echo 1 > a/f && mv a/f $TMPDIR && echo 2 >/dev/null && cat $OUT/kept > /dev/stdout`).Stdout, "kept")
	for _, script := range []string{"touch $OUT/new", ": > $OUT/kept", "rm $OUT/kept", "ln -s $OUT link; touch link/new", connect} {
		servetest.Contains(t, run(c, script).Stderr, "Permission denied")
	}
	servetest.Contains(t, c.OK("execute_command", args{"script": "touch new", "working_dir": outside, "env": args{"TMPDIR": outside}}),
		"Permission denied")
	c.OK("execute_command", args{"script": "touch $OUT/new", "background": true})
	servetest.Contains(t, c.OK("read_job", args{"job_id": 1, "until_done": true}), "Permission denied")

	typed := onTerminal(c, "echo on > /dev/tty; echo own > /dev/stdout; read -r line; $line")
	servetest.Equal(t, typed.Stdout, "on\nown\n")
	servetest.Contains(t, send(c, typed.JobID, "touch "+outside+"/new\n").Stdout, "Permission denied")
	servetest.Equal(t, inSession(c, "cd $OUT").WorkingDir, outside)
	servetest.Contains(t, inSession(c, "touch new").Stderr, "Permission denied")

	c, _ = start(t, append(env, "SHELL_SANDBOX_TCP=true")...)
	servetest.Equal(t, run(c, connect).Success, true)
}

func TestAnAllowListCoversTerminalsSessionsAndBash(t *testing.T) {
	dir := t.TempDir()
	c, _ := start(t, policyWith(t, "allowed_commands: [cd, mkdir, echo, cat, timeout 60]", "working_directory: "+dir))
	c.Fail("execute_command", args{"script": "timeout 60 touch made"}, "not allowed")
	c.Fail("execute_command", args{"script": "cat", "terminal": true}, "refused by the policy")
	c.OK("execute_command", args{"script": "cat", "background": true})
	c.Fail("send_input", args{"job_id": 1, "text": "x"}, "refused by the policy")
	c.Fail("execute_command", args{"script": "export PATH=.", "session": "work"}, "refused by the policy")
	c.Fail("execute_command", args{"script": "cat <(touch made)"}, "not allowed")

	servetest.Equal(t, inSession(c, "mkdir {a,b}; cd b; LANG=changed").WorkingDir, dir+"/b")
	servetest.Contains(t, inSession(c, "cd /").Note.String(), "the policy keeps it inside")
	got := inSession(c, "cat <<< $PWD$LANG")
	servetest.Contains(t, got.Stdout, dir+"/b")
	servetest.Lacks(t, got.Stdout, "changed")
}

func TestABlockListCoversWhatIsTyped(t *testing.T) {
	c, _ := start(t, policyWith(t, "blocked_commands: [touch]"))
	id := onTerminal(c, "sh").JobID
	c.Fail("send_input", args{"job_id": id, "text": "tou''ch made\n"}, "blocked_commands")
	send(c, id, "tou")
	c.Fail("send_input", args{"job_id": id, "keys": "c h"}, "blocked_commands")
	for _, editing := range []args{{"keys": "Backspace"}, {"keys": "Up"}, {"keys": "ctrl+u"}, {"text": "c\t"}, {"text": "x\x7f"}} {
		editing["job_id"] = id
		c.Fail("send_input", editing, "edits the line")
	}
	send(c, id, "\\\n")
	c.Fail("send_input", args{"job_id": id, "text": "ch made\n"}, "blocked_commands")
	send(c, id, "", "ctrl+c")
	c.Fail("send_input", args{"job_id": id, "text": "if true; then tou''ch made\n"}, "blocked_commands")
	send(c, id, "ch\n")
}

func TestCredentialsCanBeUsedButNotSeen(t *testing.T) {
	c, _ := start(t, "SERVICE_TOKEN=made-up-value")
	servetest.Equal(t, run(c, `echo ${#SERVICE_TOKEN}`).Stdout, "13\n")
	servetest.Lacks(t, run(c, "env").Stdout, "made-up-value")

	if _, err := sandbox.New(nil, false, nil); err != nil {
		servetest.Missing(t, "Landlock 4 (Linux 6.7)")
	}
	home := servetest.Folder(t, servetest.Files{".ssh/work": "sesame", ".ssh/work.pub": "a", ".aws/credentials": "sesame", "notes": "b"})
	servetest.Must(t, os.Symlink(".ssh/work", home+"/link"))
	c, _ = start(t, "HOME="+home, "SHELL_SANDBOX=workspace")
	servetest.Equal(t, run(c, "cat ~/.ssh/* ~/.aws/* ~/link ~/notes; echo c > new; cat new").Stdout, "abc\n")
}
