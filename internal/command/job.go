package command

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/command/output"
	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/system/terminal"
)

// The statuses of a job.
const (
	running   = "running"
	completed = "completed"
	failed    = "failed"
	stopped   = "stopped"
)

// A job is a command with its output. It lasts until all that the command started has ended.
type job struct {
	id            string
	script, where string
	listed        bool // it has run in the background
	started       time.Time
	log           *output.Log
	terminal      *terminal.Terminal // nil without one
	process       Process
	ended         chan struct{}

	mu      sync.Mutex
	reason  error // why it was first asked to stop
	endTime time.Time

	typing sync.Mutex
	line   string // typed and not yet entered; guarded by typing
}

// start starts the script, which is stopped after lifetime unless that is 0.
func (j *job) start(ctx context.Context, r Request, lifetime time.Duration) (err error) {
	stdout := j.log.Writer(output.Stdout)
	if r.Terminal {
		j.terminal = terminal.New(stdout)
		stdout = j.terminal
	}
	j.process, err = r.Start(ctx, stdout, j.log.Writer(output.Stderr))
	if err != nil {
		if r.Terminal {
			j.terminal.Close()
		}
		return err
	}
	if r.Terminal {
		j.terminal.Connect(j.process.Input())
	}
	background.Go(func() { j.follow(lifetime) })
	return nil
}

func (j *job) follow(lifetime time.Duration) {
	if lifetime > 0 {
		timer := time.AfterFunc(lifetime-time.Since(j.started), background.Safe(func() { j.stop(proc.TimeoutError{After: lifetime}) }))
		defer timer.Stop()
	}
	<-j.process.Gone()
	if j.terminal != nil {
		j.terminal.Close()
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.endTime = time.Now()
	close(j.ended)
}

// ID is empty until the job is in the table.
func (j *job) ID() string { return j.id }

// Ended returns when the job ended, or the zero time while it runs.
func (j *job) Ended() time.Time {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.endTime
}

// stop ends the job's processes and waits for that.
func (j *job) stop(reason error) {
	j.mu.Lock()
	live := j.endTime.IsZero()
	if live && j.reason == nil {
		j.reason = reason
	}
	j.mu.Unlock()
	if live {
		j.process.Stop()
	}
	<-j.ended
}

// exit waits for the script, and puts the reason for a stop in place of the bare fact.
func (j *job) exit() proc.Exit {
	exit := j.process.Wait()
	left := j.process.Left()
	j.mu.Lock()
	defer j.mu.Unlock()
	switch {
	case j.reason == nil:
	case errors.Is(exit.Stopped, proc.ErrStopped), left && exit.Stopped == nil:
		exit = proc.Exit{Code: -1, Stopped: j.reason}
	case exit.Stopped != nil:
		// Only the text of the reason is kept, since what follows from it, that the script has stopped, may not be so.
		exit.Stopped = fmt.Errorf("%s; %w", j.reason.Error(), exit.Stopped)
	}
	return exit
}

// State is how a job stands, as results show it.
type State struct {
	JobID      string `json:"job_id"`
	Status     string `json:"status"`
	ExitCode   *int   `json:"exit_code,omitempty"`
	Error      string `json:"error,omitempty"`
	DurationMS int64  `json:"duration_ms"`
}

func (j *job) state() State {
	ended := j.Ended()
	if ended.IsZero() {
		return State{JobID: j.id, Status: running, DurationMS: time.Since(j.started).Milliseconds()}
	}
	exit := j.exit()
	state := State{JobID: j.id, ExitCode: &exit.Code, DurationMS: ended.Sub(j.started).Milliseconds()}
	switch {
	case errors.Is(exit.Stopped, proc.ErrStopped):
		state.Status = stopped
	case exit.Problem() != "":
		state.Status = failed
		state.Error = exit.Problem()
	default:
		state.Status = completed
	}
	return state
}

func (j *job) hasUnread() bool {
	status := j.log.Status()
	return status.ReadTo != status.Written || j.terminal != nil && j.terminal.Activity().Changed
}
