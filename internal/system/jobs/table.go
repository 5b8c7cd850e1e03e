// Package jobs keeps work that outlives the call that started it, apart for each caller and within limits.
package jobs

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/background"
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

// Options say how many jobs a Table holds. The limits are for each caller, so that none can use up another's.
type Options[J Job] struct {
	MaxRunning int
	MaxEnded   int           // beyond these, the oldest are forgotten
	Retention  time.Duration // how long a job is kept after its end; 0 for no limit
	// Size, if set, returns the bytes that a job keeps. Those that have ended may keep MaxSize together.
	Size    func(J) int64
	MaxSize int64
	// Stop ends a job, for End.
	Stop func(J)
	// Release, if set, frees what a forgotten job keeps.
	Release func(J)
}

// A Table holds the jobs of one server. A caller, as tool.Caller names it, sees only the jobs that it started.
type Table[J Job] struct {
	options Options[J]
	starts  sync.WaitGroup

	mu       sync.Mutex
	entries  []entry[J]     // newest first
	starting map[string]int // by caller, the jobs that hold a place but are not entries yet
	closed   bool
}

type entry[J Job] struct {
	job    J
	caller string
}

// NewTable returns an empty table.
func NewTable[J Job](options Options[J]) *Table[J] {
	return &Table[J]{options: options, starting: map[string]int{}}
}

// Start adds the job that start returns, if there is room for one more.
// The table stays usable while start runs, which may take as long as a login.
func (t *Table[J]) Start(ctx context.Context, start func() (J, error)) (job J, err error) {
	caller := tool.Caller(ctx)
	if err := t.reserve(caller); err != nil {
		return job, err
	}
	defer t.starts.Done()
	started := false
	defer func() { // also if start panics
		t.mu.Lock()
		defer t.mu.Unlock()
		t.starting[caller]--
		if started {
			t.insert(ctx, job)
		}
	}()
	job, err = start()
	started = err == nil
	return job, err
}

func (t *Table[J]) reserve(caller string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	running := t.starting[caller]
	for _, e := range t.entries {
		if e.caller == caller && e.job.Ended().IsZero() {
			running++
		}
	}
	switch {
	case t.closed:
		return ErrClosed
	case running >= t.options.MaxRunning:
		return ErrFull
	}
	t.starting[caller]++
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
	t.remove(func(e entry[J]) bool { return e.job.ID() == id })
}

// AnyRunning reports whether any caller has a job that has not ended.
func (t *Table[J]) AnyRunning() bool {
	return len(t.collect(func(e entry[J]) bool { return e.job.Ended().IsZero() })) > 0
}

// End stops and forgets the jobs of a caller.
func (t *Table[J]) End(caller string) {
	isOwn := func(e entry[J]) bool { return e.caller == caller }
	var stopping background.Workers
	for _, job := range t.collect(isOwn) {
		stopping.Go(func() { t.options.Stop(job) })
	}
	stopping.Wait()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.remove(func(e entry[J]) bool { return isOwn(e) && !e.job.Ended().IsZero() })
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
	kept := map[string]int{}
	keptSize := map[string]int64{}
	t.remove(func(e entry[J]) bool {
		ended := e.job.Ended()
		if ended.IsZero() {
			return false
		}
		var size int64
		if t.options.Size != nil {
			size = t.options.Size(e.job)
		}
		expired := t.options.Retention > 0 && time.Since(ended) > t.options.Retention
		if expired || kept[e.caller] >= t.options.MaxEnded || keptSize[e.caller]+size > t.options.MaxSize {
			return true
		}
		kept[e.caller]++
		keptSize[e.caller] += size
		return false
	})
}

// remove asks about each job once, newest first.
func (t *Table[J]) remove(unwanted func(entry[J]) bool) {
	t.entries = slices.DeleteFunc(t.entries, func(e entry[J]) bool {
		if !unwanted(e) {
			return false
		}
		if t.options.Release != nil {
			t.options.Release(e.job)
		}
		return true
	})
}
