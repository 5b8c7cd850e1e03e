package task

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/system/jobs"
	"github.com/mcps/mcps/sub-agent/internal/chat"
	"github.com/mcps/mcps/sub-agent/internal/loop"
)

const (
	maxQueued = 100
	maxKept   = 500
)

// A Table is the shared table of jobs with a queue in front, so that only a few tasks talk to the model at once.
type Table struct {
	jobs   *jobs.Table[*Task]
	loop   *loop.Loop
	ttl    time.Duration
	log    *slog.Logger
	atOnce int
	slots  sync.Map // from a caller to a channel with a place for each task that may run
}

// NewTable returns a table that runs atOnce tasks for each caller, and forgets one ttl after its end.
func NewTable(l *loop.Loop, atOnce int, ttl time.Duration, log *slog.Logger) *Table {
	table := jobs.NewTable(jobs.Options[*Task]{
		MaxRunning: atOnce + maxQueued, MaxEnded: maxKept, Retention: ttl,
		Stop: func(t *Task) { t.Cancel() },
	})
	return &Table{jobs: table, loop: l, ttl: ttl, log: log, atOnce: atOnce}
}

// Start queues a request whose last message is the given one.
func (tb *Table) Start(ctx context.Context, message string, request chat.Request) (*Task, error) {
	t, err := tb.jobs.Start(ctx, func() (*Task, error) { return tb.launch(tool.Caller(ctx), message, request), nil })
	if errors.Is(err, jobs.ErrFull) {
		return nil, fmt.Errorf("%d tasks are running (SUB_AGENT_MAX_TASKS) and %d are queued; wait for some, or cancel them",
			tb.atOnce, maxQueued)
	}
	return t, err
}

func (tb *Table) launch(caller, message string, request chat.Request) *Task {
	// A task outlives its call, so it keeps nothing of the call's context but who made it.
	ctx, cancel := context.WithCancel(tool.WithCaller(context.Background(), caller))
	t := &Task{done: make(chan struct{}), cancel: cancel}
	t.state = State{ID: uuid.NewString(), Message: message, Status: Queued, Created: time.Now(), Work: loop.Work{Request: request}}
	background.Go(func() {
		defer close(t.done)
		defer cancel()
		err := tb.run(ctx, t, request)
		t.change(func(s *State) { s.end(err, ctx.Err() != nil) })
	})
	return t
}

func (tb *Table) run(ctx context.Context, t *Task, request chat.Request) (err error) {
	defer background.Recover(tb.log, &err)
	own, _ := tb.slots.LoadOrStore(tool.Caller(ctx), make(chan struct{}, tb.atOnce))
	slots := own.(chan struct{})
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	report := func(w loop.Work) {
		t.change(func(s *State) {
			s.Status = Running
			s.Work = w
		})
	}
	work, err := tb.loop.Run(ctx, request, report)
	report(work)
	return err
}

// List returns the caller's tasks, newest first.
func (tb *Table) List(ctx context.Context) []*Task { return tb.jobs.List(ctx) }

// Find returns the caller's task with an id.
func (tb *Table) Find(ctx context.Context, id string) (*Task, error) {
	if t, ok := tb.jobs.Find(ctx, id); ok {
		return t, nil
	}
	return nil, fmt.Errorf("task %.80q not found; results last %v (TTL) and do not survive a restart; sub_agent_list shows those there are",
		id, tb.ttl)
}

// AnyRunning implements serve.Jobs.
func (tb *Table) AnyRunning() bool { return tb.jobs.AnyRunning() }

// End implements serve.Jobs.
func (tb *Table) End(caller string) { tb.jobs.End(caller) }

// Close cancels every task.
func (tb *Table) Close() {
	for _, t := range tb.jobs.Close() {
		t.Cancel()
	}
}
