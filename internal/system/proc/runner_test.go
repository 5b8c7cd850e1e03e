//go:build unix

package proc

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/testing/proctest"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func script(t *testing.T, text string) (*Runner, Command, *strings.Builder) {
	t.Helper()
	t.Parallel()
	r, out := new(Runner), new(strings.Builder)
	c := Command{Args: []string{"sh", "-c", text}, Dir: t.TempDir(), Env: servetest.Environ(t), Stdout: out}
	t.Cleanup(func() { r.Close() })
	return r, c, out
}

func TestStopReachesEveryKindOfDescendant(t *testing.T) {
	r, c, out := script(t, `echo started
		sleep 300 & echo $! > plain
		sh -c 'trap "" TERM; echo $$ > deaf; sleep 300' &
		(setsid sh -c 'echo $$ > daemon; exec sleep 300' &)
		env -i setsid sh -c 'trap "" TERM; echo $$ > bare; sleep 300' &
		wait`)
	p, err := r.Start(t.Context(), c)
	servetest.Must(t, err)
	kinds := []string{"plain", "deaf", "daemon", "bare"}
	for _, kind := range kinds {
		proctest.PID(t, filepath.Join(c.Dir, kind))
	}
	exit := p.Stop()
	servetest.Equal(t, []any{exit.Code, exit.Stopped, out.String()}, []any{-1, ErrStopped, "started\n"})
	for _, kind := range kinds {
		proctest.Ends(t, filepath.Join(c.Dir, kind))
	}
}

func TestStopLetsACommandTidyUpAndKillDoesNot(t *testing.T) {
	for want, stop := range map[string]func(*Process) Exit{"tidied\n": (*Process).Stop, "": (*Process).Kill} {
		t.Run(want, func(t *testing.T) {
			r, c, out := script(t, `trap 'echo tidied; exit' TERM; sleep 300 & echo $! > pid; wait`)
			p, err := r.Start(t.Context(), c)
			servetest.Must(t, err)
			proctest.PID(t, filepath.Join(c.Dir, "pid"))
			stop(p)
			servetest.Equal(t, out.String(), want)
		})
	}
}

func TestTimeoutAndCancelAreTheReason(t *testing.T) {
	r, c, _ := script(t, "sleep 300")
	ctx, cancel := context.WithCancel(t.Context())
	p, err := r.Start(ctx, c)
	servetest.Must(t, err)
	cancel()
	servetest.Equal(t, p.Wait().Stopped, context.Canceled)
	c.Timeout = 50 * time.Millisecond
	exit, err := r.Run(t.Context(), c)
	servetest.Must(t, err)
	servetest.Equal(t, exit.Problem(), "timed out after 50ms")
}

func TestALeftoverMayWriteUntilTheRunnerCloses(t *testing.T) {
	r, c, out := script(t, `(until [ -e go ]; do sleep 0.02; done; seq 100000 && touch wrote; sleep 300) & echo $! > pid
		(setsid sh -c 'echo $$ > daemon; exec sleep 300' &); echo done`)
	_, err := r.Run(t.Context(), c)
	servetest.Must(t, err)
	servetest.Must(t, os.WriteFile(filepath.Join(c.Dir, "go"), nil, 0o600))
	proctest.Appears(t, filepath.Join(c.Dir, "wrote"))
	servetest.Equal(t, out.String(), "done\n")
	servetest.Equal(t, proctest.Alive(t, filepath.Join(c.Dir, "daemon")), true)
	servetest.Must(t, r.Close())
	proctest.Ends(t, filepath.Join(c.Dir, "pid"))
	proctest.Ends(t, filepath.Join(c.Dir, "daemon"))
	_, err = r.Run(t.Context(), c)
	servetest.Equal(t, errors.Is(err, ErrClosed), true)
}

func TestLeftoversCanBeStoppedOrFollowed(t *testing.T) {
	r, c, out := script(t, `sleep 300 & echo $! > pid; exit 4`)
	c.Leftovers = StopLeftovers
	exit, err := r.Run(t.Context(), c)
	servetest.Must(t, err)
	servetest.Equal(t, exit.Problem(), "exit status 4")
	proctest.Ends(t, filepath.Join(c.Dir, "pid"))

	c.Args[2] = `(until [ -e go ]; do sleep 0.02; done; echo late) &`
	c.Leftovers = FollowLeftovers
	p, err := r.Start(t.Context(), c)
	servetest.Must(t, err)
	servetest.Equal(t, p.Left(), true)
	servetest.Must(t, os.WriteFile(filepath.Join(c.Dir, "go"), nil, 0o600))
	<-p.Gone()
	servetest.Equal(t, out.String(), "late\n")
}

func TestStdinAndLogFiles(t *testing.T) {
	r, c, _ := script(t, `head -c 5; kill -s SEGV $$`)
	log, err := os.Create(filepath.Join(c.Dir, "log"))
	servetest.Must(t, err)
	defer log.Close()
	c.Stdin = strings.NewReader(strings.Repeat("prompt", 1<<20))
	c.Stdout = log
	exit, err := r.Run(t.Context(), c)
	servetest.Must(t, err)
	logged, _ := os.ReadFile(log.Name())
	servetest.Equal(t, []any{string(logged), exit.Code, exit.Problem()}, []any{"promp", 139, "killed by SIGSEGV"})
}

func TestSaysWhyACommandCannotStart(t *testing.T) {
	r, c, _ := script(t, "")
	servetest.Must(t, os.WriteFile(filepath.Join(c.Dir, "plain"), nil, 0o600))
	for want, bad := range map[string]Command{
		"install it":        {Args: []string{"no-such-program"}},
		"permission denied": {Args: []string{"./plain"}, Dir: c.Dir},
		"does not exist":    {Args: []string{"sh"}, Dir: filepath.Join(c.Dir, "gone")},
		"NUL":               {Args: []string{"sh", "\x00"}},
		"too long":          {Args: []string{"sh", strings.Repeat("x", 4<<20)}},
	} {
		if _, err := r.Run(t.Context(), bad); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
