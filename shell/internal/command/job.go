package command

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/proc"
)

// Running is the status of a job that has not ended.
const Running = "running"

// gatherTime lets the rest of a burst of output, or the exit that follows it, into the same reply.
const gatherTime = 100 * time.Millisecond

// A Job is a command and its output.
type Job struct {
	Script         string
	Started        time.Time
	Stdout, Stderr *Spool

	id         string
	process    *proc.Process
	background bool

	mu       sync.Mutex
	readTo   [2]int64 // of stdout and stderr
	arrivals chan struct{}
}

// State is how a job stands, as results show it.
type State struct {
	JobID      string `json:"job_id"`
	Status     string `json:"status"`
	ExitCode   *int   `json:"exit_code,omitempty"`
	Error      string `json:"error,omitempty"`
	DurationMS int64  `json:"duration_ms"`
}

// State returns how the job stands now.
func (j *Job) State() State {
	if j.Ended().IsZero() {
		return State{JobID: j.id, Status: Running, DurationMS: time.Since(j.Started).Milliseconds()}
	}
	exit := j.process.Wait()
	state := State{JobID: j.id, Status: "completed", ExitCode: &exit.Code, Error: exit.Problem(), DurationMS: exit.Duration.Milliseconds()}
	switch {
	case errors.Is(exit.Stopped, proc.ErrStopped):
		state.Status = "stopped"
		state.Error = ""
	case state.Error != "":
		state.Status = "failed"
	}
	return state
}

// ID returns the id that the store has given the job.
func (j *Job) ID() string { return j.id }

// Ended returns when the job ended, or the zero time while it runs.
func (j *Job) Ended() time.Time {
	select {
	case <-j.process.Done():
		return j.Started.Add(j.process.Wait().Duration)
	default:
		return time.Time{}
	}
}

// Stop ends the job's processes.
func (j *Job) Stop() { j.process.Stop() }

// Close discards the job's output.
func (j *Job) Close() {
	j.Stdout.close()
	j.Stderr.close()
}

func (j *Job) announce() {
	select {
	case j.arrivals <- struct{}{}:
	default:
	}
}

// Wait returns when the job has ended, the time is up or, unless untilDone is set, there is unread output.
func (j *Job) Wait(ctx context.Context, timeout time.Duration, untilDone bool) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var gathered <-chan time.Time
	for {
		if !untilDone && gathered == nil && j.hasUnread() {
			gathered = time.After(gatherTime)
		}
		select {
		case <-j.arrivals:
		case <-gathered:
			return
		case <-j.process.Done():
			return
		case <-ctx.Done():
			return
		}
	}
}

func (j *Job) hasUnread() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.readTo != [2]int64{j.Stdout.length(), j.Stderr.length()}
}

// Unread returns the output that has come since the last call. lost is set if a part of it was not kept.
// Unless final is set, half a character is left for the next call.
func (j *Job) Unread(limit tool.Limit, asBase64, final bool) (o proc.Output, lost bool, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	var captures [2]*proc.Capture
	var starts [2]int64
	readTo := j.readTo
	for i, spool := range []*Spool{j.Stdout, j.Stderr} {
		captures[i] = proc.NewCapture(proc.CaptureSize(limit))
		starts[i] = readTo[i]
		for end, more := spool.length(), true; more; {
			page, err := spool.Page(readTo[i], 1<<20)
			if err != nil {
				return o, false, err
			}
			if page.Offset > readTo[i] {
				captures[i] = proc.NewCapture(proc.CaptureSize(limit))
				starts[i] = page.Offset
				lost = true
			}
			more = page.Offset+int64(len(page.Data)) < end
			if !more && !final && !asBase64 {
				page.Data = proc.Whole(page.Data)
			}
			_, _ = captures[i].Write(page.Data) // it cannot fail
			readTo[i] = page.Offset + int64(len(page.Data))
			lost = lost || page.Capped
		}
	}
	j.readTo = readTo
	o = proc.Render(captures[0], captures[1], limit.Room(), asBase64)
	o.StdoutOffset += starts[0]
	o.StderrOffset += starts[1]
	return o, lost, nil
}
