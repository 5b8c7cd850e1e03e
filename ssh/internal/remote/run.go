package remote

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/system/proc"
)

const (
	// stopTime covers the supervisor's second between TERM and KILL.
	stopTime = 3 * time.Second
	// closeTime is how long after a script's end its session closes, unless something holds it open.
	closeTime = 200 * time.Millisecond
)

var (
	errLost        = errors.New("the connection was lost; the script may have run in part or in full, and was not run again")
	errUnconfirmed = errors.New("the host did not confirm that the script has stopped")
)

// An Execution is a script on a host. Its methods mean what those of proc.Process do.
type Execution struct {
	// Notes are about the host keys that were trusted on the way.
	Notes []string

	pool    *Pool
	target  *Target
	session *Session
	script  Script
	mark    string // the variable by which its processes are known

	stopping   chan struct{}
	stop       func() // closes stopping
	done, gone chan struct{}

	mu   sync.Mutex
	exit proc.Exit
	left bool
}

// Start starts a script, once. ctx is only for the start.
func (p *Pool) Start(ctx context.Context, t *Target, script Script) (*Execution, error) {
	s, err := p.Open(ctx, t)
	if err != nil {
		return nil, err
	}
	e := &Execution{
		Notes: s.Notes, pool: p, target: t, session: s, script: script, mark: "SSH_TREE_" + rand.Text()[:12],
		stopping: make(chan struct{}), done: make(chan struct{}), gone: make(chan struct{}),
	}
	e.stop = sync.OnceFunc(func() { close(e.stopping) })
	if script.Terminal {
		err = e.startOnTerminal(ctx)
	} else {
		err = e.start(ctx)
	}
	if err != nil {
		s.abandon()
		return nil, err
	}
	return e, nil
}

// Run runs a script to its end, and stops it if ctx ends first.
func (p *Pool) Run(ctx context.Context, t *Target, script Script) (exit proc.Exit, notes []string, err error) {
	e, err := p.Start(ctx, t, script)
	if err != nil {
		return proc.Exit{Code: -1}, nil, err
	}
	defer context.AfterFunc(ctx, background.Safe(e.stop))()
	exit = e.Wait()
	return exit, e.Notes, causeOr(ctx, exit.Stopped)
}

func (e *Execution) start(ctx context.Context) error {
	s, script := e.session, e.script
	command, input := script.Text, script.Stdin
	var end []byte
	if script.Shell != nil {
		end = []byte(rand.Text())
		command = "exec sh"
		input = script.program(e.mark, string(end))
	} else if script.MergeStderr {
		script.Stderr = script.Stdout
	}
	if err := s.request(ctx, "exec", stringPayload(command)); err != nil {
		return fmt.Errorf("the script could not be started: %w", err)
	}
	background.Go(func() {
		_, _ = io.WriteString(s, input) // a session that has ended says why
		// The supervisor takes the end of its input as the order to stop.
		if script.Shell != nil {
			select {
			case <-e.stopping:
			case <-e.done:
			}
		}
		_ = s.CloseWrite()
	})
	stdout, stderr := follow(s, script.Stdout, end), follow(s.Stderr(), script.Stderr, end)
	background.Go(func() { e.supervise(stdout, stderr) })
	return nil
}

func (e *Execution) supervise(stdout, stderr *stream) {
	defer close(e.gone)
	s := e.session
	s.connection.count(1) // so that it is still there to be asked whether it was lost
	defer s.connection.count(-1)
	over := make(chan struct{})
	background.Go(func() {
		defer close(over)
		<-stdout.ended
		<-stderr.ended
		if _, marked := stdout.result(); !marked {
			<-s.closed
		}
	})
	var exit proc.Exit
	select {
	case <-over:
		exit = e.outcome(stdout)
	case <-e.stopping:
		exit = e.halt(e.script.Terminal)
	}
	_, marked := stdout.result()
	ranToEnd := marked && exit.Stopped == nil
	if ranToEnd {
		e.pool.track(s, leftover{e.target, e.mark})
	}
	left := ranToEnd && e.script.FindLeftovers && !s.closesWithin(closeTime)
	if left {
		e.record(exit, true)
		close(e.done)
		exit = e.followLeftovers(exit)
	}
	if s.isClosed() { // then the last output is on its way
		<-stdout.drained
		<-stderr.drained
	}
	stdout.detach()
	stderr.detach()
	e.record(exit, left)
	if !left {
		close(e.done)
	}
}

func (e *Execution) record(exit proc.Exit, left bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.exit = exit
	e.left = left
}

func (e *Execution) followLeftovers(exit proc.Exit) proc.Exit {
	select {
	case <-e.stopping:
		return e.halt(true)
	case <-e.session.closed:
	}
	if !e.session.connection.answers() {
		return proc.Exit{Code: -1, Stopped: errLost}
	}
	return exit
}

// outcome says how a script that was not stopped has ended.
func (e *Execution) outcome(stdout *stream) proc.Exit {
	s := e.session
	status, marked := stdout.result()
	switch {
	case marked && status == noFolder:
		problem := fmt.Errorf(`the host cannot enter the folder %s, so nothing was run; check "working_dir"`, e.script.Dir)
		return proc.Exit{Code: -1, Stopped: problem}
	case marked:
		return proc.Exit{Code: status}
	case s.signal != "":
		return proc.Exit{Code: -1, Signal: s.signal}
	case s.status == nil && e.script.Terminal && s.connection.answers():
		return proc.Exit{Code: -1, Stopped: errors.New("the host closed the session, and gave no exit status")}
	case s.status == nil:
		return proc.Exit{Code: -1, Stopped: errLost}
	case e.script.Shell == nil || e.script.Terminal:
		return proc.Exit{Code: int(*s.status)}
	}
	return proc.Exit{Code: -1, Stopped: fmt.Errorf("the host ended the session (status %d) without running the script through sh; "+
		"for a host that has no sh or forces a command, set SSH_SHELL_CMD=none", *s.status)}
}

// halt waits until the script has stopped. byMark is set when no supervisor is there to do that at the end of its input.
func (e *Execution) halt(byMark bool) proc.Exit {
	s := e.session
	defer s.abandon()
	switch {
	case e.script.Shell == nil:
		background.Go(func() { s.SendRequest("signal", false, stringPayload("KILL")) }) //nolint:errcheck // It has no answer.
	case byMark:
		e.pool.stopMarked(leftover{e.target, e.mark})
	}
	if e.script.Terminal {
		background.Go(func() { s.Close() }) // which hangs up on whatever is left, such as a command under sudo
	}
	// A session also closes when its connection is lost.
	if !s.closesWithin(stopTime) || !s.connection.answers() {
		return proc.Exit{Code: -1, Stopped: errUnconfirmed}
	}
	return proc.Exit{Code: -1, Stopped: proc.ErrStopped}
}

// Done is closed when the script has ended and its output has been written.
func (e *Execution) Done() <-chan struct{} { return e.done }

// Gone is closed when what it left behind has ended too.
func (e *Execution) Gone() <-chan struct{} { return e.gone }

// Wait waits until the script is done. Once it is gone, the Exit also tells of a connection that was lost in between.
func (e *Execution) Wait() proc.Exit {
	<-e.done
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.exit
}

// Left reports whether something still held the script's output when it was done.
func (e *Execution) Left() bool {
	<-e.done
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.left
}

// Stop ends the script and what it started.
func (e *Execution) Stop() proc.Exit {
	e.stop()
	<-e.gone
	return e.Wait()
}

// Input is the keyboard of its terminal.
func (e *Execution) Input() io.Writer { return e.session }

// Reading cannot be seen from here.
func (e *Execution) Reading() proc.Reading { return proc.MayBeReading }

// Programs asks the host, which can tell if it has Linux's /proc.
func (e *Execution) Programs() []string {
	if e.script.Shell == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), stopTime)
	defer cancel()
	stats := proc.NewCapture(1 << 20)
	list := `for file in $(grep -ls ` + e.mark + ` /proc/[0-9]*/environ); do cat "${file%/*}/stat"; done`
	_, _, _ = e.pool.Run(ctx, e.target, sh(list, stats, io.Discard)) // then nothing is known
	text, _ := stats.Bytes()
	return proc.ProgramsIn(string(text))
}
