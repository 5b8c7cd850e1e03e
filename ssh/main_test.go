package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mcps/mcps/internal/testing/proctest"
	"github.com/mcps/mcps/internal/testing/servetest"
)

type args = servetest.Args

// stubborn leaves one child that ignores TERM and one in a session of its own.
const stubborn = `cd; echo started; setsid sleep 300 & echo $! > stray; (trap '' TERM; sleep 300) & echo $! > child; wait`

func run(c *servetest.Client, script string) executeResult {
	return servetest.Get[executeResult](c, "execute_script", args{"script": script})
}

func TestCatalogue(t *testing.T) { servetest.Catalogue(t, server(), "SSH_ROOTS="+t.TempDir()) }

func TestRunsScriptsOverOneConnection(t *testing.T) {
	t.Parallel()
	d := startSSHD(t)
	c := d.client()
	servetest.Contains(t, run(c, "true").Note.String(), "First connection", d.fingerprint("host_ed25519"))
	servetest.Equal(t, c.OK("remote_ssh", args{"script": "cat; printf out; echo err >&2; exit 3"}),
		`{"host":"127.0.0.1","script":"cat; printf out; echo err >&2; exit 3",`+
			`"stdout":"out","stderr":"err\n","exit_code":3,"success":false,"error":"exit status 3"}`)
	servetest.Equal(t, run(c, "trap 'trap - TERM; kill 0' EXIT; echo tidy").Stdout, "tidy\n")
	servetest.Equal(t, servetest.Get[executeResult](c, "execute_script", args{"script": `printf '\000\377'`, "base64": true}).Stdout, "AP8=")
	for _, lines := range []int{1, 40_000} {
		text := strings.Repeat("it's \"$é\" \\n ! `x` }\r\n", lines)
		run(c, "cat > ~/copy <<'END'\n"+text+"END")
		servetest.Equal(t, d.read("copy") == text, true)
	}
	servetest.Equal(t, d.logins(), 1)
	servetest.Equal(t, run(d.client("SSH_SHELL_CMD=bash --norc -x"), "echo hi").Stderr, "+ echo hi\n")
}

func TestATimeoutOrACancelEndsTheRemoteTree(t *testing.T) {
	t.Parallel()
	d := startSSHD(t, "MaxSessions 1")
	c := d.client()
	run(c, "true")
	c.Fail("execute_script", args{"script": stubborn, "timeout": 2}, `"stdout":"started\n"`, "timed out after 2s")
	proctest.Ends(t, d.path("child"))
	proctest.Ends(t, d.path("stray"))

	ctx, cancel := context.WithCancel(t.Context())
	go c.Call(ctx, "execute_script", args{"script": "sleep 300 & echo $! > ~/second; wait"})
	proctest.PID(t, d.path("second"))
	cancel()
	proctest.Ends(t, d.path("second"))
}

func TestTheHostsShMayBeAnyOfTheUsualOnes(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "busybox"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			home := t.TempDir()
			servetest.Must(t, os.Symlink(servetest.Program(t, shell), home+"/sh"))
			c := startSSHD(t, fmt.Sprintf("SetEnv HOME=%s PATH=%[1]s:/usr/bin:/bin", home)).client("SSH_SHELL_CMD=WHO=me sh")
			got := run(c, "command -v sh; echo $WHO >&2; exit 7")
			servetest.Equal(t, []any{got.Stdout, got.Stderr, got.ExitCode}, []any{home + "/sh\n", "me\n", 7})
			c.Fail("execute_script", args{"script": stubborn, "timeout": 2}, `"stdout":"started\n"`, "timed out")
			proctest.Ends(t, home+"/child")
			proctest.Ends(t, home+"/stray")
		})
	}
}

func TestAFloodTakesFlatMemoryAndAKilledServerLeavesNothing(t *testing.T) {
	t.Parallel()
	d := startSSHD(t)
	cmd := exec.Command(servetest.Build(t, "ssh"))
	cmd.Env = servetest.Environ(t, d.env()...)
	c := servetest.Spawn(t, cmd)
	got := run(c, "echo FIRST; yes | head -c 100000000; echo LAST")
	hasBothEnds := strings.HasPrefix(got.Stdout, "FIRST") && strings.HasSuffix(got.Stdout, "LAST\n")
	if peak := c.PeakMiB(); peak > 60 || !hasBothEnds || !got.Truncated {
		t.Errorf("%.0f MiB for %.20q", peak, got.Stdout)
	}
	go c.Call(t.Context(), "execute_script", args{"script": stubborn})
	proctest.PID(t, d.path("child"))
	servetest.Must(t, c.Process.Kill())
	proctest.Ends(t, d.path("child"))
	proctest.Ends(t, d.path("stray"))
}

func TestALeftoverLivesUntilTheServerEnds(t *testing.T) {
	t.Parallel()
	d := startSSHD(t)
	c := d.client()
	got := run(c, "cd; (until [ -e go ]; do sleep 0.05; done; echo late; echo late >&2; touch wrote; sleep 300) & echo $! | tee child")
	servetest.Equal(t, got.Stdout, d.read("child"))
	run(c, "touch ~/go")
	proctest.Appears(t, d.path("wrote"))
	run(c, "cd; nohup sh -c 'for i in $(seq 600); do [ -e after ] && exec touch survived; sleep 0.1; done' >/dev/null 2>&1 &")
	c.Stop()
	proctest.Ends(t, d.path("child"))
	d.write("after", "")
	proctest.Appears(t, d.path("survived"))
}

func TestMoreCallsAtOnceThanTheDaemonHasChannels(t *testing.T) {
	t.Parallel()
	d := startSSHD(t, "MaxSessions 3")
	c := d.client()
	var calls sync.WaitGroup
	for i := range 12 {
		calls.Go(func() {
			script := fmt.Sprintf("echo >> ~/runs; until [ $(wc -l < ~/runs) -ge 12 ]; do sleep 0.1; done; echo %d", i)
			servetest.Contains(t, c.Call(t.Context(), "execute_script", args{"script": script}).Text, fmt.Sprintf(`"stdout":"%d\n"`, i))
		})
	}
	calls.Wait()
	servetest.Equal(t, []int{len(d.read("runs")), d.logins()}, []int{12, 4})
}

// A relay forwards connections to an sshd, and can break those that it has.
type relay struct {
	port    int
	current atomic.Pointer[net.Conn]
	frozen  sync.Map
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func listen(t *testing.T, serve func(net.Conn)) (port int) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	servetest.Must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

func startRelay(t *testing.T, d *sshd) *relay {
	r := &relay{}
	r.port = listen(t, func(near net.Conn) {
		far, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", d.port))
		if err != nil {
			return
		}
		defer far.Close()
		r.current.Store(&near)
		go func() { _, _ = io.Copy(near, far) }()
		_, _ = io.Copy(writerFunc(func(p []byte) (int, error) {
			if _, frozen := r.frozen.Load(near); frozen {
				return len(p), nil
			}
			return far.Write(p)
		}), near)
	})
	return r
}

func TestADeadConnectionIsRemadeButAScriptIsNeverRepeated(t *testing.T) {
	t.Parallel()
	d := startSSHD(t)
	r := startRelay(t, d)
	c := d.client(fmt.Sprint("SSH_PORT=", r.port))
	run(c, "true")
	(*r.current.Load()).Close()
	servetest.Equal(t, run(c, "echo closed").Stdout, "closed\n")
	r.frozen.Store(*r.current.Load(), true)
	servetest.Equal(t, run(c, "echo silent").Stdout, "silent\n")

	replies := make(chan servetest.Reply)
	go func() {
		replies <- c.Call(t.Context(), "execute_script", args{"script": "echo $$ >> ~/runs; sleep 300"})
	}()
	proctest.PID(t, d.path("runs"))
	(*r.current.Load()).Close()
	servetest.Contains(t, (<-replies).Text, "connection was lost", `"success":false`)
	proctest.Ends(t, d.path("runs"))
	servetest.Equal(t, strings.Count(d.read("runs"), "\n"), 1)
}

func TestTheTimeoutCoversTheHandshake(t *testing.T) {
	t.Parallel()
	port := listen(t, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })
	servetest.Start(t, server()).Fail("execute_script", args{"host": "127.0.0.1", "port": port, "script": "true", "timeout": 1},
		"timed out after 1s", "before the login")
}

func TestAForcedCommandIsNoSuccess(t *testing.T) {
	t.Parallel()
	d := startSSHD(t, `ForceCommand echo "asked: $SSH_ORIGINAL_COMMAND"`)
	d.client().Fail("execute_script", args{"script": "show version"}, "SSH_SHELL_CMD=none")
	got := run(d.client("SSH_SHELL_CMD=none"), "show version")
	servetest.Equal(t, []any{got.Stdout, got.Success}, []any{"asked: show version\n", true})
}
