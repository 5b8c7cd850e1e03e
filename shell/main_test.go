package main

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/mcps/mcps/internal/command"
	"github.com/mcps/mcps/internal/testing/proctest"
	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/shell/internal/sandbox"
)

type args = servetest.Args

const withChild = "echo started; sleep 300 & echo $! > child; wait"

func TestMain(m *testing.M) {
	sandbox.EnterIfAsked()
	servetest.Main(m, server())
}

func start(t *testing.T, env ...string) (c *servetest.Client, dir string) {
	dir = t.TempDir()
	return servetest.Start(t, server(), append(env, "SHELL_WORKING_DIR="+dir)...), dir
}

func run(c *servetest.Client, script string) executeResult {
	return servetest.Get[executeResult](c, "execute_command", args{"script": script})
}

func TestCatalogue(t *testing.T) {
	servetest.Catalogue(t, server(), policyWith(t, "enabled: false", "scripts: {build: [make], test: [make, test]}"))
}

func TestAFailedCommandIsAnOrdinaryResult(t *testing.T) {
	c, _ := start(t)
	servetest.Equal(t, c.OK("execute_command", args{"script": "echo out; echo err >&2; exit 3"}),
		`{"script":"echo out; echo err >&2; exit 3","stdout":"out\n","stderr":"err\n","exit_code":3,"success":false,"error":"exit status 3"}`)
}

func TestFolderEnvironmentAndInput(t *testing.T) {
	c, dir := start(t, "MCP_LOG_LEVEL=error", "SHELL_INIT_SCRIPT=mkdir sub")
	got := servetest.Get[executeResult](c, "execute_command", args{
		"script": `echo "$PWD $N $Q $CI $TERM $MCP_LOG_LEVEL"; cat`, "working_dir": "sub", "env": `{"N": 1, "Q": "$(id)"}`, "stdin": "fed",
	})
	servetest.Equal(t, got.Stdout, dir+"/sub 1 $(id) true dumb \nfed")
	servetest.Equal(t, run(c, "cat").Stdout, "")
	c.Fail("execute_command", args{"script": "true", "working_dir": "none"}, "does not exist", `"exit_code":-1`)
	c.Fail("execute_command", args{"script": "true", "env": args{"A=B": "c"}}, "not the name of a variable")
	c.Fail("execute_command", args{"script": "a\x00b"}, "NUL")
}

func TestAFailedInitScriptEndsTheServer(t *testing.T) {
	out, status := servetest.Run(t, server(), []string{"SHELL_INIT_SCRIPT=echo no disk >&2; exit 4"}, "call", "list_jobs")
	servetest.Equal(t, status, 1)
	servetest.Contains(t, out, "SHELL_INIT_SCRIPT failed (exit status 4): no disk")
}

func TestALongScriptArrivesWhole(t *testing.T) {
	c, dir := start(t, "SHELL_CMD=bash -ec")
	text := strings.Repeat("it's \"$é\" \\ `x`\r\n", 40_000)
	run(c, "cat > copy <<'END'\n"+text+"END\n")
	copied, err := os.ReadFile(filepath.Join(dir, "copy"))
	servetest.Must(t, err)
	servetest.Equal(t, string(copied) == text, true)
}

func TestTimeoutAndCancelEndTheTree(t *testing.T) {
	c, dir := start(t)
	c.Fail("execute_command", args{"script": withChild, "timeout": 1}, `"stdout":"started\n"`, "timed out after 1s", "background=true")
	proctest.Ends(t, dir+"/child")

	c, dir = start(t)
	ctx, cancel := context.WithCancel(t.Context())
	go c.Call(ctx, "execute_command", args{"script": withChild})
	proctest.PID(t, dir+"/child")
	cancel()
	proctest.Ends(t, dir+"/child")
}

func TestTheTimeoutCanBeDisabled(t *testing.T) {
	c, _ := start(t, "SHELL_TIMEOUT=10ms", "SHELL_TIMEOUT_DISABLED=true")
	servetest.Equal(t, run(c, "sleep 0.2").Success, true)
}

func TestALeftoverLivesUntilTheServerEnds(t *testing.T) {
	c, dir := start(t)
	run(c, "(until [ -e go ]; do sleep 0.05; done; echo late; touch wrote; sleep 300) & echo $! > child")
	run(c, "touch go")
	proctest.Appears(t, dir+"/wrote")
	c.Stop()
	proctest.Ends(t, dir+"/child")
}

func TestAFloodTakesFlatMemoryAndAKilledServerLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	cmd := exec.Command(servetest.Build(t, "shell"))
	cmd.Env = servetest.Environ(t, "SHELL_WORKING_DIR="+dir, "SHELL_SPOOL_MIB=4")
	c := servetest.Spawn(t, cmd)
	got := run(c, "echo FIRST; yes | head -c 200000000; echo LAST")
	if peak := c.PeakMiB(); peak > 60 || !strings.HasPrefix(got.Stdout, "FIRST") || !strings.HasSuffix(got.Stdout, "LAST\n") {
		t.Errorf("%.0f MiB for %.20q", peak, got.Stdout)
	}
	page := servetest.Get[command.PageResult](c, "read_output", args{"job_id": got.JobID})
	servetest.Equal(t, page.Offset, page.Total-4<<20)
	servetest.Contains(t, page.Note.String(), "SHELL_SPOOL_MIB")

	c.OK("execute_command", args{"script": withChild, "background": true})
	proctest.PID(t, dir+"/child")
	servetest.Must(t, c.Process.Signal(syscall.SIGKILL))
	proctest.Ends(t, dir+"/child")
}

func TestACutResultCanBePaged(t *testing.T) {
	c, _ := start(t, "MCP_MAX_OUTPUT=9000")
	got := run(c, `seq 20000 | sed 's/$/é/' >&2`)
	servetest.Contains(t, got.Note.String(), "stream=stderr")
	var paged, want strings.Builder
	for page := (command.PageResult{Truncated: true}); page.Truncated; paged.WriteString(page.Output) {
		page = servetest.Get[command.PageResult](c, "read_output", args{"job_id": got.JobID, "stream": "stderr", "offset": page.NextOffset})
	}
	for i := range 20000 {
		fmt.Fprintf(&want, "%dé\n", i+1)
	}
	servetest.Equal(t, paged.String() == want.String(), true)
	c.Fail("read_output", args{"job_id": got.JobID, "offset": 1}, "past the end")
}

func TestBinaryOutput(t *testing.T) {
	c, _ := start(t)
	const script = `printf '\033[1mA\000\377'`
	servetest.Contains(t, run(c, script).Note.String(), "base64=true")
	got := servetest.Get[executeResult](c, "execute_command", args{"script": script, "base64": true})
	servetest.Equal(t, got.Stdout, base64.StdEncoding.EncodeToString([]byte("\x1b[1mA\x00\xff")))
}

func TestAJobIsReadPieceByPiece(t *testing.T) {
	c, _ := start(t, "SHELL_TIMEOUT=20")
	id := servetest.Get[executeResult](c, "execute_command", args{
		"script": `printf 'one\303'; until [ -e go ]; do sleep 0.05; done; printf '\251'; sleep 0.3; echo two >&2; exit 5`, "background": true,
	}).JobID
	first := servetest.Get[command.JobResult](c, "read_job", args{"job_id": id})
	servetest.Equal(t, []string{first.Status, first.Stdout}, []string{"running", "one"})
	servetest.Equal(t, servetest.Get[command.JobResult](c, "read_job", args{"job_id": id, "timeout": 0}).Stdout, "")
	run(c, "touch go")
	last := servetest.Get[command.JobResult](c, "read_job", args{"job_id": id, "until_done": true})
	servetest.Equal(t, []any{last.Status, *last.ExitCode, last.Stdout, last.Stderr}, []any{"failed", 5, "é", "two\n"})
	c.Fail("read_job", args{"job_id": 9}, "list_jobs")
}

func TestJobsAreListedStoppedAndLimited(t *testing.T) {
	c, dir := start(t)
	c.OK("execute_command", args{"script": withChild, "background": true})
	proctest.PID(t, dir+"/child")
	for range 31 {
		c.OK("execute_command", args{"script": "exec sleep 300", "background": true})
	}
	c.Fail("execute_command", args{"script": "true", "background": true}, "32 jobs", "stop_job")
	servetest.Contains(t, c.OK("stop_job", args{"job_id": 1}), `"status":"stopped"`, `"stdout":"started\n"`)
	servetest.Equal(t, proctest.Alive(t, dir+"/child"), false)
	listed := servetest.Get[command.ListResult](c, "list_jobs", nil).Jobs
	servetest.Equal(t, []string{listed[0].Status, listed[31].Status}, []string{"running", "stopped"})
}
