// Package jobs keeps background commands, and the output of commands that was too long for one result.
package jobs

import (
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/system/proc"
)

const (
	maxRunning = 32
	maxEnded   = 64
	// endedSpools is how many full spools the jobs that have ended may take together.
	endedSpools = 4
)

// A Table holds the jobs of one server.
type Table struct {
	spoolSize, quota int64

	mu   sync.Mutex
	jobs []*Job // oldest first
	last int
}

// NewTable returns a table that keeps spoolSize bytes of a stream, and accepts quota bytes of it unless that is 0.
func NewTable(spoolSize int64, quota int) *Table {
	return &Table{spoolSize: spoolSize, quota: int64(quota)}
}

// New returns a job that is ready for output, but not in the table yet.
func (t *Table) New(script string) *Job {
	j := &Job{Script: script, Started: time.Now(), arrivals: make(chan struct{}, 1)}
	j.Stdout = &Spool{size: t.spoolSize, quota: t.quota, written: j.announce}
	j.Stderr = &Spool{size: t.spoolSize, quota: t.quota, written: j.announce}
	return j
}

// Start adds a background job, if there is room for one. start also returns a function to call at the job's end.
func (t *Table) Start(j *Job, start func() (*proc.Process, func(), error)) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if running := slices.DeleteFunc(slices.Clone(t.jobs), (*Job).ended); len(running) >= maxRunning {
		return fmt.Errorf("%d jobs are running, which is the limit; end one with stop_job", maxRunning)
	}
	process, cleanUp, err := start()
	if err != nil {
		return err
	}
	go func() {
		<-process.Done()
		cleanUp()
	}()
	j.process, j.background = process, true
	t.add(j)
	return nil
}

// Keep adds a command that has ended, so that its output can be paged.
func (t *Table) Keep(j *Job, process *proc.Process) {
	t.mu.Lock()
	defer t.mu.Unlock()
	j.process = process
	t.add(j)
}

// add also forgets the oldest of the jobs that have ended.
func (t *Table) add(j *Job) {
	t.last++
	j.ID, t.jobs = strconv.Itoa(t.last), append(t.jobs, j)
	var count, size int64
	for i, old := range slices.Backward(t.jobs) {
		if !old.ended() {
			continue
		}
		kept := min(old.Stdout.length(), t.spoolSize) + min(old.Stderr.length(), t.spoolSize)
		if count >= maxEnded || size+kept > endedSpools*t.spoolSize {
			old.Close()
			t.jobs = slices.Delete(t.jobs, i, i+1)
			continue
		}
		count, size = count+1, size+kept
	}
}

// Find returns the job with the given id.
func (t *Table) Find(id string) (*Job, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := slices.IndexFunc(t.jobs, func(j *Job) bool { return j.ID == id }); i >= 0 {
		return t.jobs[i], nil
	}
	if n, err := strconv.Atoi(id); err == nil && n > 0 && n <= t.last {
		return nil, fmt.Errorf("job %s has ended, and its output has made way for that of newer ones", id)
	}
	return nil, fmt.Errorf("there is no job %.40q; list_jobs shows those that there are", id)
}

// Background returns the background jobs, newest first.
func (t *Table) Background() []*Job {
	t.mu.Lock()
	defer t.mu.Unlock()
	list := slices.DeleteFunc(slices.Clone(t.jobs), func(j *Job) bool { return !j.background })
	slices.Reverse(list)
	return list
}

// Close discards all output.
func (t *Table) Close() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, j := range t.jobs {
		j.Close()
	}
	return nil
}
