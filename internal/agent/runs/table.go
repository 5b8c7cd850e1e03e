package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/proc"
)

// maxListed bounds the runs in memory. Older ones are still found on disk.
const maxListed = 500

// Options are what a Table works with.
type Options struct {
	CLI       CLI
	Prefix    string // of the settings that errors name
	Package   string // the CLI on npm
	Binary    string
	UsualPath string // tried before PATH when Binary is empty
	Environ   settings.Environ
	WorkDir   string
	Folder    string // holds a folder per run
	Model     string
	MaxLive   int
	MaxAnswer int // characters that a Record keeps
	Retention time.Duration
	Log       *slog.Logger
}

// A Table holds the runs of one server.
type Table struct {
	Options
	runner proc.Runner
	turn   chan struct{} // starts go one at a time, which keeps the limit exact and git's locks free

	mu   sync.Mutex
	runs []*Run // newest first
}

// NewTable returns an empty table.
func NewTable(options Options) *Table {
	return &Table{Options: options, turn: make(chan struct{}, 1)}
}

// List returns this server's runs, newest first.
func (t *Table) List() (records []Record) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, run := range t.runs {
		records = append(records, run.Record())
	}
	return records
}

// Find returns the run with the given id.
func (t *Table) Find(id string) (*Run, bool) {
	id = strings.TrimSpace(id)
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, run := range t.runs {
		if filepath.Base(run.folder) == id {
			return run, true
		}
	}
	return t.load(id)
}

// Close ends every run, and returns when their records are saved.
func (t *Table) Close() error {
	err := t.runner.Close()
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, run := range t.runs {
		<-run.done
	}
	return err
}

// Start starts a run, which outlives ctx.
func (t *Table) Start(ctx context.Context, request Request) (*Run, error) {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	program, err := t.Program()
	if err != nil {
		return nil, err
	}
	place, err := t.settle(&request)
	if err != nil {
		return nil, err
	}
	if err := t.admit(request.Resume); err != nil {
		return nil, err
	}
	if !request.Worktree {
		return t.launch(ctx, program, request, place)
	}
	tree, err := t.addWorktree(ctx, place.Dir, request.ID)
	if err != nil {
		return nil, err
	}
	rebase(request.Files, place.Dir, tree)
	run, err := t.launch(ctx, program, request, tree)
	if err != nil {
		err = errors.Join(err, t.dropWorktree(context.WithoutCancel(ctx), place.Dir, tree))
	}
	return run, err
}

// settle fills in what a request leaves to an earlier run or to the settings.
func (t *Table) settle(request *Request) (place Place, err error) {
	request.ID = uuid.NewString()
	// An id that is not ours may be the CLI's own, and the CLI says if it is not.
	if run, ok := t.Find(request.Resume); ok {
		earlier := run.Record()
		if earlier.Conversation == "" && earlier.Status != Running {
			return place, fmt.Errorf("session %s ended before its conversation began; start again without session_id", earlier.ID)
		}
		if dir, _ := t.Directory(request.Dir); request.Dir != "" && dir != earlier.Dir && earlier.Worktree == "" {
			return place, fmt.Errorf("session %s continues in %s; leave directory out", earlier.ID, earlier.Dir)
		}
		place, request.Dir, request.Resume = earlier.Place, earlier.Dir, cmp.Or(earlier.Conversation, earlier.ID)
		request.Model = cmp.Or(request.Model, earlier.Model)
		request.Worktree = request.Worktree && earlier.Worktree == ""
	}
	if request.Worktree && (request.Resume != "" || request.Continue) {
		return place, errors.New("a conversation continues where it began, so it cannot move to a new worktree; leave worktree out")
	}
	request.Continue = request.Continue && request.Resume == ""
	request.Model = cmp.Or(request.Model, t.Model)
	if place.Dir, err = t.Directory(request.Dir); err != nil {
		return place, err
	}
	request.Files, err = t.locate(place.Dir, request.Files)
	return place, err
}

func (t *Table) admit(conversation string) error {
	live := slices.DeleteFunc(t.List(), func(r Record) bool { return r.Status != Running })
	for _, r := range live {
		if conversation != "" && (conversation == r.Conversation || conversation == r.ID) {
			return fmt.Errorf("session %s is still running this conversation; wait for it or stop it first", r.ID)
		}
	}
	if len(live) >= t.MaxLive {
		return fmt.Errorf("the maximum of %d running sessions is reached (%sMAX_SESSIONS); wait for one or stop one", t.MaxLive, t.Prefix)
	}
	return nil
}

func (t *Table) launch(ctx context.Context, program string, request Request, place Place) (_ *Run, err error) {
	request.Dir = place.Dir
	args, prompt, err := t.CLI.Invoke(request)
	if err != nil {
		return nil, err
	}
	run := &Run{folder: filepath.Join(t.Folder, request.ID), done: make(chan struct{}), record: Record{
		Version: version, ID: request.ID, Status: Running, Started: time.Now(), Place: place, Report: Report{Conversation: request.Resume},
		Title: Brief(request.Title), Preview: tool.Abbreviate(Brief(request.Message), 100), Model: request.Model,
	}}
	defer func() {
		if err != nil {
			run.closeLogs()
			os.RemoveAll(run.folder)
		}
	}()
	release, err := run.create(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot keep logs: %w; check %sSESSION_DIR", err, t.Prefix)
	}
	lines := &splitter{limit: maxLine, each: func(line []byte) { run.follow(t.CLI, line, t.MaxAnswer) }}
	run.process, err = t.runner.Start(context.WithoutCancel(ctx), proc.Command{
		Args: append([]string{program}, args...), Dir: place.Dir, Env: t.Environ, Timeout: request.Timeout, Leftovers: proc.StopLeftovers,
		Stdin: strings.NewReader(prompt), Stdout: io.MultiWriter(run.logs[Stdout], lines), Stderr: run.logs[Stderr],
	})
	if err != nil {
		release()
		return nil, err
	}
	run.mu.Lock()
	run.record.PID = run.process.PID()
	run.mu.Unlock()
	t.add(run)
	go func() {
		defer close(run.done)
		defer release()
		exit := run.process.Wait()
		lines.flush()
		if err := run.finish(t.CLI.Name, exit); err != nil {
			t.Log.Warn(fmt.Sprintf("session %s will not be known after a restart: %v", request.ID, err))
		}
	}()
	return run, nil
}

func (t *Table) add(run *Run) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.runs = slices.Insert(t.runs, 0, run)
	for i := len(t.runs) - 1; i >= maxListed; i-- {
		if t.runs[i].Record().Status != Running {
			t.runs = slices.Delete(t.runs, i, i+1)
		}
	}
}
