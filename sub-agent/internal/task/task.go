// Package task runs requests in the background, a few at a time, and keeps their results for a while.
package task

import (
	"context"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/sub-agent/internal/loop"
)

// The statuses of a task.
const (
	Queued     = "queued"
	Running    = "running"
	Completed  = "completed"
	Incomplete = "incomplete"
	Failed     = "error"
	Cancelled  = "cancelled"
)

// A State is a task at one moment.
type State struct {
	ID, Message, Status string
	Created, Ended      time.Time
	loop.Work
	Err error
}

// A Task is one request.
type Task struct {
	done   chan struct{}
	cancel context.CancelFunc

	mu    sync.Mutex
	state State
}

// ID returns the task's id.
func (t *Task) ID() string { return t.State().ID }

// Ended returns when the task ended, or the zero time while it has not.
func (t *Task) Ended() time.Time { return t.State().Ended }

// State returns where the task stands.
func (t *Task) State() State {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.state
}

func (t *Task) change(change func(*State)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.state)
}

// Wait returns when the task or ctx has ended, and meanwhile reports the task's progress.
func (t *Task) Wait(ctx context.Context) {
	for tick := time.Tick(time.Second); ; {
		select {
		case <-t.done:
			return
		case <-ctx.Done():
			return
		case <-tick:
			state := t.State()
			tool.Progress(ctx, float64(len(state.Steps)), 0, state.Activity)
		}
	}
}

// Cancel stops the task, if it has not ended, and waits for that.
func (t *Task) Cancel() {
	t.cancel()
	<-t.done
}

func (s *State) end(err error, cancelled bool) {
	s.Ended = time.Now()
	s.Activity = ""
	s.Request.Tools = nil
	switch {
	case err != nil && cancelled:
		s.Status = Cancelled
	case err != nil:
		s.Status = Failed
		s.Err = err
	case s.Shortfall != "":
		s.Status = Incomplete
	default:
		s.Status = Completed
	}
}
