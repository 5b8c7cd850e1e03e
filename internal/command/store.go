package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"

	"github.com/mcps/mcps/internal/command/output"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/system/jobs"
	"github.com/mcps/mcps/internal/system/proc"
)

const (
	maxRunning = 32
	maxEnded   = 64
	// endedSpools is how many full streams the jobs that have ended may keep together.
	endedSpools = 4
)

// Options are a server's limits, and the names under which its user knows them.
type Options struct {
	output.Limits
	// Kind tells these jobs from those of another server with the same tools, as in "local".
	Kind         string
	KeptSetting  string
	QuotaSetting string
	// WaitTool is what a command's result calls read_job, if it is offered under another name.
	WaitTool string
	// CheckInput, if set, may refuse to let text be typed. It is given the whole of the line so far.
	CheckInput func(ctx context.Context, line string) error
}

// A Store runs the commands of one server, and keeps those that go on or whose output did not fit.
type Store struct {
	Options
	table *jobs.Table[*job]

	mu     sync.Mutex
	lastID map[string]int // by caller
}

// NewStore returns an empty Store.
func NewStore(options Options) *Store {
	options.WaitTool = cmp.Or(options.WaitTool, "read_job")
	table := jobs.NewTable(jobs.Options[*job]{
		MaxRunning: maxRunning,
		MaxEnded:   maxEnded,
		MaxSize:    endedSpools * options.Kept,
		Size:       func(j *job) int64 { return j.log.Size() },
		Stop:       func(j *job) { j.stop(proc.ErrStopped) },
		Release:    func(j *job) { j.log.Close() },
	})
	return &Store{Options: options, table: table, lastID: map[string]int{}}
}

// admit makes j one of the caller's running jobs, if there is room for it. start is nil for a job that has been started.
func (s *Store) admit(ctx context.Context, j *job, start func() error) error {
	_, err := s.table.Start(ctx, func() (*job, error) {
		if start != nil {
			if err := start(); err != nil {
				return nil, err
			}
		}
		j.id = s.nextID(ctx)
		j.listed = true
		return j, nil
	})
	if errors.Is(err, jobs.ErrFull) {
		return fmt.Errorf("%d jobs are running, which is the limit; end one with stop_job", maxRunning)
	}
	return err
}

// keep holds on to a command that has ended, so that its output can be read.
func (s *Store) keep(ctx context.Context, j *job) {
	j.id = s.nextID(ctx)
	s.table.Add(ctx, j)
}

// nextID counts for each caller, since small numbers are what a small model copies without a mistake.
func (s *Store) nextID(ctx context.Context) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID[tool.Caller(ctx)]++
	return strconv.Itoa(s.lastID[tool.Caller(ctx)])
}

func (s *Store) find(ctx context.Context, id string) (*job, error) {
	if j, ok := s.table.Find(ctx, id); ok {
		return j, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if n, err := strconv.Atoi(id); err == nil && n > 0 && n <= s.lastID[tool.Caller(ctx)] {
		return nil, fmt.Errorf("job %s has ended, and its output has made way for that of newer ones", id)
	}
	if s.lastID[tool.Caller(ctx)] == 0 {
		return nil, fmt.Errorf("there is no job %.40q, nor any other; run a command first", id)
	}
	return nil, fmt.Errorf("there is no job %.40q; list_jobs shows those that there are", id)
}

// Close stops every job and discards all output.
func (s *Store) Close() error {
	var stopping sync.WaitGroup
	for _, j := range s.table.Close() {
		stopping.Go(background.Safe(func() {
			j.stop(jobs.ErrClosed)
			j.log.Close()
		}))
	}
	stopping.Wait()
	return nil
}

// AnyRunning implements serve.Jobs.
func (s *Store) AnyRunning() bool { return s.table.AnyRunning() }

// End implements serve.Jobs.
func (s *Store) End(caller string) { s.table.End(caller) }
