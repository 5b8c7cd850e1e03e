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
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/system/jobs"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/system/protect"
	"github.com/mcps/mcps/internal/text/clip"
)

// maxListed bounds the runs in memory. Older ones are still found on disk.
const maxListed = 500

// Options are what a Manager works with.
type Options struct {
	Protected *protect.List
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

// A Manager holds the runs of one server.
type Manager struct {
	Options
	runner proc.Runner
	table  *jobs.Table[*Run]
	turn   chan struct{} // starts go one at a time, which keeps git's locks free and a conversation to one run
}

// NewManager returns one that has no runs yet.
func NewManager(options Options) *Manager {
	table := jobs.NewTable(jobs.Options[*Run]{
		MaxRunning: options.MaxLive, MaxEnded: maxListed, Retention: options.Retention,
		Stop: func(run *Run) { run.Stop(false) },
	})
	return &Manager{Options: options, table: table, turn: make(chan struct{}, 1)}
}

// AnyRunning implements serve.Jobs.
func (m *Manager) AnyRunning() bool { return m.table.AnyRunning() }

// End implements serve.Jobs.
func (m *Manager) End(caller string) { m.table.End(caller) }

// List returns the caller's runs on this server, newest first.
func (m *Manager) List(ctx context.Context) (records []Record) {
	for _, run := range m.table.List(ctx) {
		records = append(records, run.Record())
	}
	return records
}

// Find returns the caller's run with the given id.
func (m *Manager) Find(ctx context.Context, id string) (*Run, bool) {
	id = strings.TrimSpace(id)
	if run, ok := m.table.Find(ctx, id); ok {
		return run, true
	}
	run, ok := m.load(id)
	if !ok || !run.record.belongsTo(tool.Caller(ctx)) {
		return nil, false
	}
	return run, true
}

// Close ends every run, and returns when their records are saved.
func (m *Manager) Close() error {
	err := m.runner.Close()
	for _, run := range m.table.Close() {
		<-run.done
	}
	return err
}

// Start starts a run, which outlives ctx.
func (m *Manager) Start(ctx context.Context, request Request) (*Run, error) {
	select {
	case m.turn <- struct{}{}:
		defer func() { <-m.turn }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	program, err := m.Program()
	if err != nil {
		return nil, err
	}
	place, err := m.complete(ctx, &request)
	if err != nil {
		return nil, err
	}
	if err := m.checkConversation(ctx, request.Resume); err != nil {
		return nil, err
	}
	run, err := m.table.Start(ctx, func() (*Run, error) { return m.launchIn(ctx, program, request, place) })
	if errors.Is(err, jobs.ErrFull) {
		return nil, fmt.Errorf("the maximum of %d running sessions is reached (%sMAX_SESSIONS); wait for one or stop one", m.MaxLive, m.Prefix)
	}
	return run, err
}

// launchIn starts a run in place, or in a new worktree of it if the request asks for one.
func (m *Manager) launchIn(ctx context.Context, program string, request Request, place Place) (*Run, error) {
	if !request.Worktree {
		return m.launch(ctx, program, request, place)
	}
	tree, err := m.addWorktree(ctx, place.Dir, request.ID)
	if err != nil {
		return nil, err
	}
	redirectFiles(request.Files, place.Dir, tree)
	run, err := m.launch(ctx, program, request, tree)
	if err != nil {
		err = errors.Join(err, m.dropWorktree(context.WithoutCancel(ctx), place.Dir, tree))
	}
	return run, err
}

// complete fills in what a request leaves to an earlier run or to the settings.
func (m *Manager) complete(ctx context.Context, request *Request) (place Place, err error) {
	request.ID = uuid.NewString()
	// An id that is not ours may be the CLI's own, and the CLI says if it is not.
	if run, ok := m.Find(ctx, request.Resume); ok {
		earlier := run.Record()
		if earlier.Conversation == "" && earlier.Status != Running {
			return place, fmt.Errorf("session %s ended before its conversation began; start again without session_id", earlier.ID)
		}
		if dir, _ := m.Directory(request.Dir); request.Dir != "" && dir != earlier.Dir && earlier.Worktree == "" {
			return place, fmt.Errorf("session %s continues in %s; leave directory out", earlier.ID, earlier.Dir)
		}
		place = earlier.Place
		request.Dir = earlier.Dir
		request.Resume = cmp.Or(earlier.Conversation, earlier.ID)
		request.Model = cmp.Or(request.Model, earlier.Model)
		request.Worktree = request.Worktree && earlier.Worktree == ""
	}
	if request.Worktree && (request.Resume != "" || request.Continue) {
		return place, errors.New("a conversation continues where it began, so it cannot move to a new worktree; leave worktree out")
	}
	request.Continue = request.Continue && request.Resume == ""
	request.Model = cmp.Or(request.Model, m.Model)
	place.Dir, err = m.Directory(request.Dir)
	if err != nil {
		return place, err
	}
	request.Files, err = m.locate(place.Dir, request.Files)
	return place, err
}

// checkConversation refuses to continue a conversation that is under way, or that is another caller's.
func (m *Manager) checkConversation(ctx context.Context, conversation string) error {
	if conversation == "" {
		return nil
	}
	known := m.table.All()
	if run, ok := m.load(conversation); ok {
		known = append(known, run)
	}
	for _, run := range known {
		switch r := run.Record(); {
		case conversation != r.Conversation && conversation != r.ID:
		case !r.belongsTo(tool.Caller(ctx)):
			return fmt.Errorf("session %q not found among yours; start again without session_id", conversation)
		case r.Status == Running:
			return fmt.Errorf("session %s is still running this conversation; wait for it or stop it first", r.ID)
		}
	}
	return nil
}

func (m *Manager) launch(ctx context.Context, program string, request Request, place Place) (_ *Run, err error) {
	request.Dir = place.Dir
	args, prompt, err := m.CLI.Invoke(request)
	if err != nil {
		return nil, err
	}
	run := &Run{folder: filepath.Join(m.Folder, request.ID), done: make(chan struct{})}
	run.record = Record{
		Version: version, ID: request.ID, Caller: new(tool.Caller(ctx)), Status: Running, Started: time.Now(), Place: place,
		Title: Brief(request.Title), Preview: clip.Abbreviate(Brief(request.Message), 100), Model: request.Model,
		Report: Report{Conversation: request.Resume},
	}
	defer func() {
		if err != nil {
			run.closeLogs()
			os.RemoveAll(run.folder)
		}
	}()
	release, err := run.create(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot keep logs: %w; check %sSESSION_DIR", err, m.Prefix)
	}
	lines := &splitter{limit: maxLine, each: func(line []byte) { run.follow(m.CLI, line, m.MaxAnswer) }}
	run.process, err = m.runner.Start(context.WithoutCancel(ctx), proc.Command{
		Args: append([]string{program}, args...), Dir: place.Dir, Env: m.Environ, Timeout: request.Timeout, Leftovers: proc.StopLeftovers,
		Stdin: strings.NewReader(prompt), Stdout: io.MultiWriter(run.logs[Stdout], lines), Stderr: run.logs[Stderr],
	})
	if err != nil {
		release()
		return nil, err
	}
	run.mu.Lock()
	run.record.PID = run.process.PID()
	run.mu.Unlock()
	background.Go(func() {
		defer close(run.done)
		defer release()
		exit := run.process.Wait()
		lines.flush()
		if err := run.finish(m.CLI.Name, exit); err != nil {
			m.Log.Warn(fmt.Sprintf("session %s will not be known after a restart: %v", request.ID, err))
		}
	})
	return run, nil
}
