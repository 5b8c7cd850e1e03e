package servetest

import (
	"net"
	"os/exec"
	"regexp"
	"strconv"
	"testing"
	"time"
)

// A Background is a program that runs beside a test.
type Background struct {
	tb     testing.TB
	cmd    *exec.Cmd
	output lockedBuffer
	ended  chan struct{}
	err    error // set before ended is closed
}

// Launch starts a program, and kills it when the test ends.
func Launch(tb testing.TB, cmd *exec.Cmd) *Background {
	tb.Helper()
	b := &Background{tb: tb, cmd: cmd, ended: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &b.output, &b.output
	cmd.WaitDelay = time.Second // its children may keep the pipe open
	Must(tb, cmd.Start())
	go func() {
		b.err = cmd.Wait()
		close(b.ended)
	}()
	tb.Cleanup(b.Kill)
	return b
}

// Output returns what the program has printed, on either stream.
func (b *Background) Output() string { return b.output.String() }

// Await waits until the output matches a pattern, and returns the pattern's last group, or else the match.
func (b *Background) Await(pattern string) string {
	b.tb.Helper()
	matcher := regexp.MustCompile(pattern)
	for deadline := time.After(2 * time.Minute); !matcher.MatchString(b.Output()); {
		select {
		case <-time.After(10 * time.Millisecond):
			continue
		case <-b.ended:
		case <-deadline:
		}
		if !matcher.MatchString(b.Output()) {
			b.tb.Fatalf("%s did not print %s:\n%s", b.cmd.Path, pattern, b.Output())
		}
	}
	groups := matcher.FindStringSubmatch(b.Output())
	return groups[len(groups)-1]
}

// Finish waits for the program to succeed, and returns its output.
func (b *Background) Finish() string {
	b.tb.Helper()
	select {
	case <-b.ended:
	case <-time.After(3 * time.Minute):
		b.Kill()
	}
	if b.err != nil {
		b.tb.Fatalf("%s: %v\n%s", b.cmd.Path, b.err, b.Output())
	}
	return b.Output()
}

// Kill ends the program without warning, and waits.
func (b *Background) Kill() {
	_ = b.cmd.Process.Kill() // it may have ended
	<-b.ended
}

// FreePort returns a port on loopback, for a program that must be told its port before it starts.
func FreePort(tb testing.TB) string {
	tb.Helper()
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	Must(tb, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}
