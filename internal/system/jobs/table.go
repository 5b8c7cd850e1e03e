// Package jobs keeps work that outlives the call that started it, apart for each caller and within limits.
package jobs

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/mcp/tool"
)

// Why a Table refuses to start a job.
var (
	ErrFull   = errors.New("too many jobs are running")
	ErrClosed = errors.New("the server is shutting down")
)

// A Job is a piece of background work.
type Job interface {
	ID() string
	// Ended returns when the job ended, or the zero time while it has not.
	Ended() time.Time
}

// Options say how many jobs a Table holds. The limits are for all callers together, since they guard the machine.
type Options[J Job] struct {
	MaxRunning int
	MaxEnded   int           // beyond these, the oldest are forgotten
	Retention  time.Duration // how long a job is kept after its end; 0 for no limit
	// Size, if set, returns the bytes that a job keeps. Those that have ended may keep MaxSize together.
	Size    func(J) int64
	MaxSize int64
	// Release, if set, frees what a forgotten job keeps.
	Release func(J)
}

// A Table holds the jobs of one server. A caller, as tool.Caller names it, sees only the jobs that it started.
type Table[J Job] struct {
	options Options[J]
	starts  sync.WaitGroup

	mu       sync.Mutex
	entries  []entry[J] // newest first
	starting int        // jobs that hold a place but are not entries yet
	closed   bool
}

type entry[J Job] struct {
	job    J
	caller string
}

// NewTable returns an empty table.
func NewTable[J Job](options Options[J]) *Table[J] { return &Table[J]{options: options} }

// Start adds the job that start returns, if there is room for one more.
// The table stays usable while start runs, which may take as long as a login.
func (t *Table[J]) Start(ctx context.Context, start func() (J, error)) (job J, err error) {
	if err := t.reserve(); err != nil {
		return job, err
	}
	defer t.starts.Done()
	started := false
	defer func() { // also if start panics
		t.mu.Lock()
		defer t.mu.Unlock()
		t.starting--
		if started {
			t.insert(ctx, job)
		}
	}()
	job, err = start()
	started = err == nil
	return job, err
}

func (t *Table[J]) reserve() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	running := t.starting
	for _, e := range t.entries {
		if e.job.Ended().IsZero() {
			running++
		}
	}
	switch {
	case t.closed:
		return ErrClosed
	case running >= t.options.MaxRunning:
		return ErrFull
	}
	t.starting++
	t.starts.Add(1)
	return nil
}

// Add adds a job that needs no place among the running ones, such as one that has ended.
func (t *Table[J]) Add(ctx context.Context, job J) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.insert(ctx, job)
}

func (t *Table[J]) insert(ctx context.Context, job J) {
	t.entries = slices.Insert(t.entries, 0, entry[J]{job, tool.Caller(ctx)})
	t.sweep()
}

// Find returns the caller's job with the given id.
func (t *Table[J]) Find(ctx context.Context, id string) (found J, ok bool) {
	for _, job := range t.List(ctx) {
		if job.ID() == id {
			return job, true
		}
	}
	return found, false
}

// List returns the caller's jobs, newest first.
func (t *Table[J]) List(ctx context.Context) []J {
	caller := tool.Caller(ctx)
	return t.collect(func(e entry[J]) bool { return e.caller == caller })
}

// All returns the jobs of every caller, newest first. It is for the server's own housekeeping, not for a result.
func (t *Table[J]) All() []J {
	return t.collect(func(entry[J]) bool { return true })
}

func (t *Table[J]) collect(wanted func(entry[J]) bool) []J {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sweep()
	var jobs []J
	for _, e := range t.entries {
		if wanted(e) {
			jobs = append(jobs, e.job)
		}
	}
	return jobs
}

// Forget removes the jobs with the given id, whoever started them.
func (t *Table[J]) Forget(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.remove(func(job J) bool { return job.ID() == id })
}

// Close refuses further starts, waits for those under way, and returns every job for its owner to end.
func (t *Table[J]) Close() []J {
	t.mu.Lock()
	t.closed = true
	t.mu.Unlock()
	t.starts.Wait()
	return t.All()
}

// sweep forgets the jobs that have expired, and the oldest of the ended ones that pass a limit.
func (t *Table[J]) sweep() {
	var kept int
	var keptSize int64
	t.remove(func(job J) bool {
		ended := job.Ended()
		if ended.IsZero() {
			return false
		}
		var size int64
		if t.options.Size != nil {
			size = t.options.Size(job)
		}
		expired := t.options.Retention > 0 && time.Since(ended) > t.options.Retention
		if expired || kept >= t.options.MaxEnded || keptSize+size > t.options.MaxSize {
			return true
		}
		kept++
		keptSize += size
		return false
	})
}

// remove asks about each job once, newest first.
func (t *Table[J]) remove(unwanted func(J) bool) {
	t.entries = slices.DeleteFunc(t.entries, func(e entry[J]) bool {
		if !unwanted(e.job) {
			return false
		}
		if t.options.Release != nil {
			t.options.Release(e.job)
		}
		return true
	})
}
