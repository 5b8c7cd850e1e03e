// Package proc runs child processes so that none can hang a call, flood its
// memory or outlive the server.
//
// A Runner starts each Command at the root of a tree of its own, and stops the
// tree as a whole. A Capture keeps the two ends of a stream, and Render fits a
// pair of them into a result.
package proc

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/system/background"
)

// Grace is how long a tree has between TERM and KILL. It is short because
// clients kill a server a few seconds after they ask it to end.
const Grace = time.Second

// MarkerPrefix starts the name of the variable by which a Runner knows its descendants.
const MarkerPrefix = "PROC_TREE_"

// ErrClosed is why a Runner that has been closed stops or refuses a command.
var ErrClosed = errors.New("the server is shutting down")

// A Command is a program to run.
type Command struct {
	Args []string // the program, looked for on the PATH of Env, and its arguments
	Path string   // where that program is, if the caller knows already
	Dir  string   // the current folder if empty; PWD is set to match
	Env  []string // the whole environment; a later entry wins
	// Stdin is empty if nil. The child need not read all of it.
	Stdin io.Reader
	// Stdout and Stderr are discarded if nil. An *os.File goes straight to the
	// child. Any other writer is not used after the Process is done (if leftovers are followed, gone), and its
	// errors are ignored.
	Stdout, Stderr io.Writer
	// MergeStderr gives the child one pipe for both, to Stdout, which alone keeps the exact order of its writes.
	MergeStderr bool
	// Terminal, if set, is the size of a pseudo-terminal that takes the place of all three streams. Its output goes to Stdout.
	Terminal   *Size
	ExtraFiles []*os.File    // descriptors 3 and up, except on Windows
	Timeout    time.Duration // none if 0
	User       *User         // the server's own if nil
	Leftovers  Leftovers
}

// Leftovers says what becomes of the processes that a command leaves behind when it exits.
type Leftovers int

// The ways to treat leftovers.
const (
	KeepLeftovers Leftovers = iota // they run until the Runner closes, and their output is discarded
	StopLeftovers                  // they are stopped before the Process is done
	// FollowLeftovers lets them run too, but reports them in Left and passes their output on until they are Gone.
	// It notices those that stay in the process group or hold the output.
	FollowLeftovers
	// FindLeftovers is FollowLeftovers with a search of the machine's processes, which takes some milliseconds.
	FindLeftovers
)

// A Runner starts commands and answers for their end. The zero value is ready to use.
type Runner struct {
	mu       sync.Mutex
	marker   string // the variable by which its descendants are known
	started  int
	live     map[*Process]bool
	watchdog watchdog
	closed   bool
}

// Run runs a command to its end. The error is for one that could not start.
func (r *Runner) Run(ctx context.Context, c Command) (Exit, error) {
	p, err := r.Start(ctx, c)
	if err != nil {
		return Exit{Code: -1}, err
	}
	return p.Wait(), nil
}

// Start starts a command, which is stopped if ctx ends first. One that is to
// outlive a call gets context.WithoutCancel.
func (r *Runner) Start(ctx context.Context, c Command) (*Process, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	cmd, err := c.prepare()
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil, ErrClosed
	}
	if r.live == nil {
		// The name is unique, so that a server under this one adds its marker to ours.
		r.marker = MarkerPrefix + rand.Text()[:10]
		r.live = map[*Process]bool{}
	}
	r.started++
	p, err := start(cmd, c, r.marker, r.started)
	if err != nil {
		return nil, err
	}
	r.live[p] = true
	r.watchdog.guard(r.live, r.marker)
	background.Go(func() {
		p.supervise(ctx, c)
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.live, p)
		r.watchdog.guard(r.live, r.marker)
	})
	return p, nil
}

// Close stops everything that the Runner started, and returns when it has ended.
func (r *Runner) Close() error {
	r.mu.Lock()
	r.closed = true
	live := slices.Collect(maps.Keys(r.live))
	marker := r.marker
	r.mu.Unlock()
	if marker == "" {
		return nil
	}
	for _, p := range live {
		p.stop(ErrClosed)
	}
	// A daemon that has left its session is known only by the marker.
	end(strays(marker), nil)
	for _, p := range live {
		<-p.gone
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	clear(r.live)
	r.watchdog.dismiss()
	return nil
}
