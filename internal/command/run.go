package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mcps/mcps/internal/command/output"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/text/clip"
)

// fullScreenTime is how long a call waits for a full-screen program that never settles, such as a monitor.
const fullScreenTime = 2 * time.Second

// Refused returns the result for a script that was not started.
func (s *Store) Refused(script string) Result {
	echo, _ := proc.Echo(script, s.Result)
	return Result{Script: echo, ExitCode: -1}
}

// Run runs a script. Unless it is to run in the background, Run waits until it ends or asks for input.
// The Status of the result is empty if the script has ended.
func (s *Store) Run(ctx context.Context, r Request) (Result, error) {
	result := s.Refused(r.Script)
	if err := r.check(); err != nil {
		return result, err
	}
	j := &job{script: r.Script, where: r.Where, started: time.Now(), log: output.New(s.Limits), ended: make(chan struct{})}
	timeout := r.capped(cmp.Or(r.given(), r.DefaultTimeout))
	defer tool.Heartbeat(ctx, timeout, "running")()
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, proc.TimeoutError{After: timeout})
		defer cancel()
	}
	start := func() error {
		starting := ctx
		if patience := r.patience(); patience > 0 {
			var cancel context.CancelFunc
			starting, cancel = context.WithTimeoutCause(ctx, patience, proc.TimeoutError{After: patience})
			defer cancel()
		}
		if err := j.start(starting, r, r.lifetime()); err != nil {
			return adviseOnStart(err)
		}
		if r.FirstInput != "" {
			j.awaitNeed(ctx, readyTime)
			_ = j.terminal.Send(r.FirstInput, nil) // nothing has been typed yet, so there is no backlog
		}
		return nil
	}
	if r.Background {
		if err := s.admit(ctx, j, start); err != nil {
			return result, err
		}
		result.setRunning(j)
		result.Note.Add("Started. read_job waits for its output and exit code.")
		return result, nil
	}
	j.log.Expect(r.Base64)
	if err := start(); err != nil {
		return result, err
	}
	err := s.attend(ctx, j, r, &result)
	if j.id == "" {
		j.log.Close()
	}
	return result, err
}

func (r Request) check() error {
	switch {
	case r.Terminal && r.Stdin != "":
		return errors.New(`a terminal takes no "stdin"; leave it out, and type with send_input`)
	case r.Terminal && r.Base64:
		return errors.New(`a terminal changes the bytes that pass through it; leave "terminal" out for "base64"`)
	}
	return cmp.Or(proc.CheckScript(r.Script), checkEntities(r.Script))
}

// patience is 0 if the caller or the user has set a timeout, which then decides.
func (r Request) patience() time.Duration {
	if r.Timeout > 0 || r.DefaultTimeout > 0 || r.Patience == 0 {
		return 0
	}
	const toStart = 2 * time.Second
	return max(r.Patience-r.Waited, min(r.Patience, toStart))
}

func (r Request) given() time.Duration { return time.Duration(r.Timeout) * time.Second }

func (r Request) capped(timeout time.Duration) time.Duration {
	if r.MaxTime > 0 && (timeout == 0 || timeout > r.MaxTime) {
		return r.MaxTime
	}
	return timeout
}

// lifetime is how long the command may go on as a job. A plain call's timeout is not for what it leaves behind.
func (r Request) lifetime() time.Duration {
	if r.Background || r.Terminal {
		return r.capped(r.given())
	}
	return r.MaxTime
}

func (r *Result) setRunning(j *job) {
	r.Success = true
	r.JobID = j.id
	r.Status = running
}

// attend waits for a command in the foreground, and fills in the result.
func (s *Store) attend(ctx context.Context, j *job, r Request, result *Result) error {
	room := s.Result.Room() - clip.Size(result.Script)
	seen, goesOn := j.awaitForeground(ctx, r.patience())
	if goesOn {
		err := s.admit(ctx, j, nil)
		if err == nil {
			return s.handOver(j, r, reading{room: room, base64: r.Base64, need: seen}, result)
		}
		j.stop(fmt.Errorf("it could not go on as a job and was stopped, because %w", err))
	}

	exit := j.exit()
	result.ExitCode = exit.Code
	result.Error = exit.Problem()
	result.Success = exit.Problem() == ""
	left := exit.Stopped == nil && j.process.Left()
	if !left {
		<-j.ended
	}
	var leftNote string
	keep := func() { s.keep(ctx, j) }
	if left {
		leftNote = s.adoptLeftovers(ctx, j)
		keep = nil
	}
	var err error
	result.Output, result.Note, err = s.unread(j, reading{room: room, base64: r.Base64, final: true, keep: keep})
	result.Note.Add(leftNote)
	result.JobID = j.id
	explained := errors.Is(exit.Stopped, errEditor)
	if !r.Terminal && !result.Success && !explained && wantsTerminal(result.Output.Output, r.Stdin != "") {
		result.Note.Add("It seems to want a terminal: run it with terminal=true, and answer with send_input.")
	}
	if _, timedOut := errors.AsType[proc.TimeoutError](exit.Stopped); timedOut {
		result.Note.Add(j.bufferHint())
	}
	return cmp.Or(r.adviseOnStop(exit.Stopped), err)
}

// handOver fills in the result for a command that goes on as a job.
func (s *Store) handOver(j *job, r Request, shown reading, result *Result) (err error) {
	result.setRunning(j)
	result.Output, result.Note, err = s.unread(j, shown)
	if shown.need == noInput && result.Screen == "" {
		result.Success = false // the caller asked for its outcome, which is not known yet
		result.Note.Addf("It has not finished, and goes on as job %s: %s waits for the rest, and stop_job ends it.", j.id, s.WaitTool)
		result.Note.Add(j.bufferHint())
	}
	if lifetime := r.lifetime(); lifetime > 0 {
		result.Note.Addf("It is stopped %v after its start.", lifetime)
	}
	return err
}

// awaitForeground returns when the script is done, if need be by stopping it, or when it should go on as a job.
func (j *job) awaitForeground(ctx context.Context, patience time.Duration) (seen need, goesOn bool) {
	editors := editorWatch{job: j}
	stuck := false
	await(ctx, j.process.Done(), func(waited time.Duration) bool {
		overdue := patience > 0 && time.Since(j.started) >= patience
		if j.terminal == nil {
			stuck = editors.stuck(ctx)
			goesOn = overdue && !stuck
			return stuck || goesOn
		}
		seen = j.need()
		goesOn = overdue || seen != noInput || waited >= fullScreenTime && j.terminal.Activity().FullScreen
		return goesOn
	})
	select {
	case <-j.process.Done():
		return noInput, false
	default:
	}
	switch {
	case ctx.Err() != nil:
		j.stop(context.Cause(ctx))
		return noInput, false
	case stuck:
		j.stop(errEditor)
	}
	return seen, goesOn
}

// adoptLeftovers makes a job of what a script has left running, so that it can be read and stopped.
func (s *Store) adoptLeftovers(ctx context.Context, j *job) (note string) {
	if err := s.admit(ctx, j, nil); err != nil {
		return fmt.Sprintf("It left a process running, which cannot be read or stopped as a job, because %v.", err)
	}
	return fmt.Sprintf("It left a process running, as job %s: %s gives its output, and stop_job ends it.", j.id, s.WaitTool)
}

func adviseOnStart(err error) error {
	if errors.Is(err, proc.ErrNoTerminal) {
		return fmt.Errorf(`%w; leave "terminal" out, and give any input in "stdin"`, err)
	}
	if _, ok := errors.AsType[proc.TimeoutError](err); ok {
		return fmt.Errorf(`%w; a larger "timeout" allows more`, err)
	}
	return err
}

func (r Request) adviseOnStop(reason error) error {
	timeout, ok := errors.AsType[proc.TimeoutError](reason)
	switch {
	case !ok:
		return reason
	case timeout.After == r.MaxTime:
		return fmt.Errorf("%w, which is %s, and was stopped", reason, r.MaxTimeSetting)
	}
	return fmt.Errorf(`%w and was stopped; give a larger "timeout", or use background=true`, reason)
}
