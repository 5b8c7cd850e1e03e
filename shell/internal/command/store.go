// Package command keeps background commands, and the output of commands that was too long for one result.
package command

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/jobs"
	"github.com/mcps/mcps/internal/system/proc"
)

const (
	maxRunning = 32
	maxEnded   = 64
	// endedSpools is how many full spools the jobs that have ended may take together.
	endedSpools = 4
)

// A Store holds the commands of one server.
type Store struct {
	spoolSize, quota int64
	table            *jobs.Table[*Job]

	mu     sync.Mutex
	lastID map[string]int // by caller
}

// NewStore returns a store that keeps spoolSize bytes of a stream, and accepts quota bytes of it unless that is 0.
func NewStore(spoolSize int64, quota int) *Store {
	table := jobs.NewTable(jobs.Options[*Job]{
		MaxRunning: maxRunning,
		MaxEnded:   maxEnded,
		MaxSize:    endedSpools * spoolSize,
		Size:       func(j *Job) int64 { return min(j.Stdout.length(), spoolSize) + min(j.Stderr.length(), spoolSize) },
		Release:    (*Job).Close,
	})
	return &Store{spoolSize: spoolSize, quota: int64(quota), table: table, lastID: map[string]int{}}
}

// New returns a job that is ready for output, but not in the store yet.
func (s *Store) New(script string) *Job {
	j := &Job{Script: script, Started: time.Now(), arrivals: make(chan struct{}, 1)}
	j.Stdout = &Spool{size: s.spoolSize, quota: s.quota, written: j.announce}
	j.Stderr = &Spool{size: s.spoolSize, quota: s.quota, written: j.announce}
	return j
}

// Start adds a background job, if there is room for one. start also returns a function to call at the job's end.
func (s *Store) Start(ctx context.Context, j *Job, start func() (*proc.Process, func(), error)) error {
	_, err := s.table.Start(ctx, func() (*Job, error) {
		process, cleanUp, err := start()
		if err != nil {
			return nil, err
		}
		go func() {
			<-process.Done()
			cleanUp()
		}()
		j.id = s.nextID(ctx)
		j.process = process
		j.background = true
		return j, nil
	})
	if errors.Is(err, jobs.ErrFull) {
		return fmt.Errorf("%d jobs are running, which is the limit; end one with stop_job", maxRunning)
	}
	return err
}

// Keep adds a command that has ended, so that its output can be paged.
func (s *Store) Keep(ctx context.Context, j *Job, process *proc.Process) {
	j.id = s.nextID(ctx)
	j.process = process
	s.table.Add(ctx, j)
}

// nextID counts for each caller, since small numbers are what a small model copies without a mistake.
func (s *Store) nextID(ctx context.Context) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID[tool.Caller(ctx)]++
	return strconv.Itoa(s.lastID[tool.Caller(ctx)])
}

// Find returns the caller's job with the given id.
func (s *Store) Find(ctx context.Context, id string) (*Job, error) {
	if job, ok := s.table.Find(ctx, id); ok {
		return job, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if n, err := strconv.Atoi(id); err == nil && n > 0 && n <= s.lastID[tool.Caller(ctx)] {
		return nil, fmt.Errorf("job %s has ended, and its output has made way for that of newer ones", id)
	}
	return nil, fmt.Errorf("there is no job %.40q; list_jobs shows those that there are", id)
}

// Background returns the caller's background jobs, newest first.
func (s *Store) Background(ctx context.Context) []*Job {
	return slices.DeleteFunc(s.table.List(ctx), func(j *Job) bool { return !j.background })
}

// Close discards all output.
func (s *Store) Close() error {
	for _, j := range s.table.Close() {
		j.Close()
	}
	return nil
}
