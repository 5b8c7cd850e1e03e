package proc

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/system/background"
)

const (
	// killTime bounds the wait for a process that even KILL does not end, such as another user's.
	killTime = time.Second
	// stopPoll and leftoverPoll are how often a tree is looked at while it is stopped, and while it is left running.
	stopPoll     = 20 * time.Millisecond
	leftoverPoll = 200 * time.Millisecond
)

// ErrStopped is why a Process ended after Stop or Kill.
var ErrStopped = errors.New("stopped on request")

// A TimeoutError is why a command that ran for too long was stopped.
type TimeoutError struct{ After time.Duration }

func (e TimeoutError) Error() string { return fmt.Sprintf("timed out after %v", e.After) }

// An Exit says how a command ended.
type Exit struct {
	Code     int    // 128 plus the number of a fatal signal; -1 if it was stopped
	Signal   string // the fatal signal, such as "SIGSEGV"
	Stopped  error  // a TimeoutError, ErrStopped, ErrClosed or the context's cause; nil if it ended by itself
	Duration time.Duration
}

// Problem says in a few words why the command did not succeed, or is empty.
func (e Exit) Problem() string {
	switch {
	case e.Stopped != nil:
		return e.Stopped.Error()
	case e.Signal != "":
		return "killed by " + e.Signal
	case e.Code != 0:
		return fmt.Sprintf("exit status %d", e.Code)
	}
	return ""
}

// A Process is a command that has started, with all that descends from it.
type Process struct {
	cmd     *exec.Cmd
	tree    *tree
	pipes   pipes
	started time.Time

	stops  chan error    // the first reason to stop
	forced chan struct{} // closed to cut the grace short
	force  func()
	done   chan struct{}
	gone   chan struct{} // closed when no leftover remains either
	exit   Exit
	left   bool
}

func start(cmd *exec.Cmd, c Command, marker string, number int) (*Process, error) {
	p := &Process{
		cmd: cmd, started: time.Now(),
		stops: make(chan error, 1), forced: make(chan struct{}), done: make(chan struct{}), gone: make(chan struct{}),
	}
	p.force = sync.OnceFunc(func() { close(p.forced) })
	entry := fmt.Sprintf("%s=%d", marker, number)
	cmd.Env = append(cmd.Env, entry)
	err := p.pipes.connect(cmd, c)
	if err == nil {
		p.tree, err = startTree(cmd, c, entry)
	}
	p.pipes.closeChildEnds()
	if err != nil {
		p.pipes.releaseTerminal()
		return nil, startError(c.Args[0], err)
	}
	return p, nil
}

// PID returns the id of the command's own process.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Done is closed when the command has ended and its output has been written.
func (p *Process) Done() <-chan struct{} { return p.done }

// Gone is closed when nothing remains of what the command left behind, either.
func (p *Process) Gone() <-chan struct{} { return p.gone }

// Left waits until the Process is done, and reports whether leftovers that it follows were running then.
func (p *Process) Left() bool {
	<-p.done
	return p.left
}

// Wait waits until the Process is done. Any number of goroutines may call it.
func (p *Process) Wait() Exit {
	<-p.done
	return p.exit
}

// Stop ends the whole tree, with TERM and after Grace with KILL, and waits for that.
func (p *Process) Stop() Exit {
	p.stop(ErrStopped)
	<-p.gone
	return p.exit
}

// Kill is Stop without the grace. It also hurries a Stop that is under way.
func (p *Process) Kill() Exit {
	p.force()
	return p.Stop()
}

func (p *Process) stop(reason error) {
	select {
	case p.stops <- reason:
	default:
	}
}

func (p *Process) supervise(ctx context.Context, c Command) {
	defer close(p.gone)
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, c.Timeout, TimeoutError{c.Timeout})
		defer cancel()
	}
	exited := make(chan struct{})
	background.Go(func() {
		_ = p.cmd.Wait() // ProcessState says the same
		close(exited)
	})
	var stopped error
	select {
	case <-exited:
	case stopped = <-p.stops:
	case <-ctx.Done():
		stopped = context.Cause(ctx)
	}
	if stopped != nil || c.Leftovers == StopLeftovers {
		end(p.tree, p.forced)
	}

	p.exit = Exit{Code: -1, Stopped: stopped, Duration: time.Since(p.started)}
	if stopped == nil {
		p.exit.Code, p.exit.Signal = exitStatus(p.cmd.ProcessState)
	}
	p.pipes.releaseTerminal()
	held := p.pipes.settle()
	remains := p.tree.lingers
	if stopped == nil && (c.Leftovers == FollowLeftovers || c.Leftovers == FindLeftovers) {
		remains = p.remains
		p.left = (c.Leftovers == FindLeftovers || held || p.tree.lingers()) && p.remains()
	}
	if !p.left {
		p.pipes.discard()
	}
	close(p.done)

	if p.left || stopped == nil && c.Leftovers == KeepLeftovers {
		p.await(remains)
		p.pipes.finish()
	}
	select {
	case <-exited:
		p.tree.release()
	case <-time.After(killTime):
	}
}

// await returns nil when nothing remains of the tree, or else a reason to stop it.
func (p *Process) remains() bool {
	p.tree.reap()
	return p.tree.alive()
}

// await returns when nothing remains of the tree. The call is over, so only Stop or the Runner's Close hastens that.
func (p *Process) await(remains func() bool) {
	for remains() {
		select {
		case <-time.After(leftoverPoll):
		case <-p.stops: //nolint:errcheck // The reason would be for the command, which has ended.
			end(p.tree, p.forced)
			return
		}
	}
}

// end sends a tree TERM and then KILL, and returns when it is empty.
func end(t *tree, forced <-chan struct{}) {
	select {
	case <-forced:
	default:
		if !t.terminate() {
			return
		}
	}
	grace := time.After(Grace)
	for waiting := true; waiting && t.alive(); {
		select {
		case <-time.After(stopPoll):
		case <-grace:
			waiting = false
		case <-forced:
			waiting = false
		}
	}
	// Again and again, for whatever was forked in between.
	for deadline := time.Now().Add(killTime); t.kill() && time.Now().Before(deadline); {
		time.Sleep(stopPoll)
	}
}
