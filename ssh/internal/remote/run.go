package remote

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/mcps/mcps/internal/system/proc"
)

// stopTime covers the supervisor's second between TERM and KILL.
const stopTime = 3 * time.Second

//go:embed supervisor.sh
var supervisor string

// A Script is work for a host.
type Script struct {
	Text string
	// Shell runs it. If it is nil, the text goes to the host as a command, with no supervisor.
	Shell          *proc.Shell
	Stdout, Stderr io.Writer
}

// A leftover is a process of a finished script that still holds its output.
type leftover struct {
	target *Target
	mark   string
}

// program returns the supervisor, set up to run the script. It goes through
// the session's input, where no login shell can reinterpret it.
func (s Script) program(mark, end string) string {
	prepare := "file="
	run := s.Shell.Inline + " " + proc.Quote(s.Text)
	if proc.NeedsFile(s.Text) {
		prepare = `file=$(mktemp) || exit; printf %s ` + proc.Quote(s.Text) + ` >"$file" || { rm -f "$file"; exit 1; }`
		run = s.Shell.File + ` "$file"`
	}
	if !strings.Contains(s.Shell.Program(), "=") { // exec takes no assignments
		run = "exec " + run
	}
	// The end marker is in two halves, so that a host that echoes or traces this does not print it.
	return fmt.Sprintf("{ mark=%s end=%s''%s\n%s\nrun() {\n%s\n}\n%s\nsupervise; }\n", mark, end[:8], end[8:], prepare, run, supervisor)
}

// Run runs a script once, and stops it if ctx ends. The notes are those of Open.
func (p *Pool) Run(ctx context.Context, t *Target, script Script) (exit proc.Exit, notes []string, err error) {
	s, err := p.Open(ctx, t)
	if err != nil {
		return proc.Exit{Code: -1}, nil, err
	}
	mark := "SSH_TREE_" + rand.Text()[:12]
	command := script.Text
	var input string
	var end []byte
	if script.Shell != nil {
		end = []byte(rand.Text())
		command = "exec sh"
		input = script.program(mark, string(end))
	}
	stdout, stderr := follow(s, script.Stdout, end), follow(s.Stderr(), script.Stderr, end)
	defer stdout.detach()
	defer stderr.detach()

	ctx, finish := context.WithCancel(ctx)
	defer finish()
	ended := make(chan error, 1)
	go func() {
		if err := s.start("exec", command); err != nil {
			ended <- err
			return
		}
		go feed(ctx, s, input)
		<-stdout.ended
		<-stderr.ended
		if _, marked := stdout.detach(); !marked {
			<-s.closed
		}
		ended <- nil
	}()
	select {
	case err = <-ended:
	case <-ctx.Done():
		return proc.Exit{Code: -1}, s.Notes, stop(s, script, ended, context.Cause(ctx))
	}
	if err != nil {
		s.abandon()
		return proc.Exit{Code: -1}, s.Notes, fmt.Errorf("the script could not be started: %w", err)
	}
	if status, marked := stdout.detach(); marked {
		p.track(s, leftover{t, mark})
		return proc.Exit{Code: status}, s.Notes, nil
	}
	exit, err = s.outcome(script)
	return exit, s.Notes, err
}

// feed sends the supervisor, and ends the input when that is to stop the script.
func feed(ctx context.Context, s *Session, program string) {
	if program != "" && ctx.Err() == nil {
		_, _ = io.WriteString(s, program) // a session that has ended says why
		<-ctx.Done()
	}
	_ = s.CloseWrite()
}

// outcome interprets a session that has closed without a word from the supervisor.
func (s *Session) outcome(script Script) (proc.Exit, error) {
	switch {
	case s.signal != "":
		return proc.Exit{Code: -1, Signal: s.signal}, nil
	case s.status == nil:
		return proc.Exit{Code: -1}, errors.New("the connection was lost; the script may have run in part or in full, and was not run again")
	case script.Shell == nil:
		return proc.Exit{Code: int(*s.status)}, nil
	}
	return proc.Exit{Code: -1}, fmt.Errorf("the host ended the session (status %d) without running the script through sh; "+
		"for a host that has no sh or forces a command, set SSH_SHELL_CMD=none", *s.status)
}

// stop waits for the supervisor to end a script, which feed has asked of it.
func stop(s *Session, script Script, ended <-chan error, reason error) error {
	defer s.abandon()
	if script.Shell == nil {
		go s.SendRequest("signal", false, ssh.Marshal(struct{ Name string }{"KILL"})) //nolint:errcheck // It has no answer.
	}
	if !s.closesWithin(stopTime) {
		return fmt.Errorf("%w; the host did not confirm that the script has stopped", reason)
	}
	if err := <-ended; err != nil {
		return fmt.Errorf("%w, before the script had started", reason)
	}
	return fmt.Errorf("%w, and the script was stopped", reason)
}

// track remembers a session for as long as something holds it open.
func (p *Pool) track(s *Session, l leftover) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.leftovers[s] = l
	go func() {
		<-s.closed
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.leftovers, s)
	}()
}

func (p *Pool) stopLeftovers() {
	p.mu.Lock()
	leftovers := maps.Clone(p.leftovers)
	p.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), stopTime)
	defer cancel()
	var stopping sync.WaitGroup
	for held, l := range leftovers {
		stopping.Go(func() {
			if held.closesWithin(100 * time.Millisecond) { // as most are just about to
				return
			}
			s, err := p.Open(ctx, l.target)
			if err != nil {
				return
			}
			defer context.AfterFunc(ctx, func() { s.connection.client.Close() })()
			if s.start("exec", "exec sh") == nil {
				_, _ = fmt.Fprintf(s, "{ mark=%s file=\n%s\nstop; }\n", l.mark, supervisor) // there is nobody left to tell
				<-s.closed
			}
		})
	}
	stopping.Wait()
}
