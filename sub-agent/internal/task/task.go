// Package task runs requests in the background, a few at a time, and keeps their results for a while.
package task

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/sub-agent/internal/chat"
	"github.com/mcps/mcps/sub-agent/internal/loop"
)

const (
	maxQueued = 100
	maxKept   = 500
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

// A Table holds the tasks.
type Table struct {
	loop  *loop.Loop
	ttl   time.Duration
	log   *slog.Logger
	slots chan struct{}

	mu     sync.Mutex
	tasks  []*Task // oldest first
	closed bool
}

// NewTable returns a table that runs atOnce tasks, and forgets one ttl after its end.
func NewTable(l *loop.Loop, atOnce int, ttl time.Duration, log *slog.Logger) *Table {
	return &Table{loop: l, ttl: ttl, log: log, slots: make(chan struct{}, atOnce)}
}

// Start queues a request whose last message is the given one.
func (tb *Table) Start(message string, request chat.Request) (*Task, error) {
	tb.mu.Lock()
	defer tb.mu.Unlock()
	switch {
	case tb.closed:
		return nil, errors.New("the server is shutting down")
	case tb.sweep() >= cap(tb.slots)+maxQueued:
		return nil, fmt.Errorf("%d tasks are running (SUB_AGENT_MAX_TASKS) and %d are queued; wait for some, or cancel them", cap(tb.slots), maxQueued)
	}
	ctx, cancel := context.WithCancel(context.Background())
	t := &Task{done: make(chan struct{}), cancel: cancel, state: State{ID: uuid.NewString(), Message: message, Status: Queued, Created: time.Now()}}
	t.state.Request = request
	tb.tasks = append(tb.tasks, t)
	go func() {
		defer close(t.done)
		defer cancel()
		err := tb.run(ctx, t, request)
		t.change(func(s *State) { s.end(err, ctx.Err() != nil) })
	}()
	return t, nil
}

func (tb *Table) run(ctx context.Context, t *Task, request chat.Request) (err error) {
	defer tool.Recover(tb.log, &err)
	select {
	case tb.slots <- struct{}{}:
		defer func() { <-tb.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	report := func(w loop.Work) { t.change(func(s *State) { s.Status, s.Work = Running, w }) }
	work, err := tb.loop.Run(ctx, request, report)
	report(work)
	return err
}

func (s *State) end(err error, cancelled bool) {
	s.Ended, s.Activity, s.Request.Tools = time.Now(), "", nil
	switch {
	case err != nil && cancelled:
		s.Status = Cancelled
	case err != nil:
		s.Status, s.Err = Failed, err
	case s.Shortfall != "":
		s.Status = Incomplete
	default:
		s.Status = Completed
	}
}

// sweep forgets the tasks that have expired, and the oldest beyond maxKept. It returns how many have not ended.
func (tb *Table) sweep() (live int) {
	excess := len(tb.tasks) - maxKept
	tb.tasks = slices.DeleteFunc(tb.tasks, func(t *Task) bool {
		ended := t.State().Ended
		if ended.IsZero() {
			live++
			return false
		}
		excess--
		return excess >= 0 || time.Since(ended) > tb.ttl
	})
	return live
}

// All returns the tasks, newest first.
func (tb *Table) All() []*Task {
	tb.mu.Lock()
	defer tb.mu.Unlock()
	tb.sweep()
	all := slices.Clone(tb.tasks)
	slices.Reverse(all)
	return all
}

// Find returns the task with an id.
func (tb *Table) Find(id string) (*Task, error) {
	for _, t := range tb.All() {
		if t.State().ID == id {
			return t, nil
		}
	}
	return nil, fmt.Errorf("task %.80q not found; results last %v (TTL) and do not survive a restart; sub_agent_list shows those there are", id, tb.ttl)
}

// Close cancels every task.
func (tb *Table) Close() {
	tb.mu.Lock()
	tb.closed = true
	tb.mu.Unlock()
	for _, t := range tb.All() {
		t.Cancel()
	}
}
