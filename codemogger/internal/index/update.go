package index

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mcps/mcps/codemogger/internal/source"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/search/bleveindex"
	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/system/walk"
)

const (
	// MaxFiles is the most source files in one root.
	MaxFiles = 200_000
	// batchPostings bounds the memory that bleve needs for a batch.
	batchPostings = 200_000
	// entryEffort is what listing and opening a file costs, in bytes read.
	entryEffort = 4096
	// saveTime is how long a batch has to reach the disk. bleve tries for ever on a full one.
	saveTime = time.Minute
)

// A Report says what an update did.
type Report struct {
	Changed, Chunks, Unchanged, Removed int
	// Embedded is how many chunks have a vector, and Waiting how many are getting one in the background.
	Embedded, Waiting int

	LeftOut map[source.Reason]int
	Errors  walk.Tally
}

// An update brings the index into line with one root.
type update struct {
	*Index
	Report
	// known has the files below the root, as the index had them at the start.
	known   map[string]*file
	seen    map[string]bool
	effort  int
	pending change
	size    int // of pending, in postings
}

// Update indexes what has changed in a folder, given by its real path. If it is cancelled, what was done is kept.
func (x *Index) Update(ctx context.Context, root string) (Report, error) {
	turn, _ := x.turns.LoadOrStore(root, make(chan struct{}, 1))
	select {
	case turn.(chan struct{}) <- struct{}{}:
		defer func() { <-turn.(chan struct{}) }()
	case <-ctx.Done():
		return Report{}, context.Cause(ctx)
	}
	u := &update{Index: x, Report: Report{LeftOut: map[source.Reason]int{}}, known: map[string]*file{}, seen: map[string]bool{}}
	if err := u.begin(ctx, root); err != nil {
		return Report{}, err
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		u.pending.forgetRoot = true
	} else if err := u.walk(ctx, root); err != nil {
		return u.Report, err
	}
	for path, f := range u.known {
		// A folder that this root ignores may be a root itself.
		if !u.seen[path] && (u.pending.forgetRoot || len(f.Root) <= len(root) || !exists(path)) {
			u.pending.remove = append(u.pending.remove, f)
		}
	}
	u.Removed = len(u.pending.remove)
	u.pending.root = Root{Path: root, Finished: true, Effort: u.effort}
	if err := u.flush(ctx); err != nil {
		return u.Report, err
	}
	return u.Report, x.use(ctx, func(s *bleveindex.Session, _ *catalogue) error { return x.sync(ctx, s) })
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (u *update) begin(ctx context.Context, root string) error {
	if err := u.create(); err != nil {
		return err
	}
	u.pending.root = Root{Path: root}
	return u.use(ctx, func(_ *bleveindex.Session, c *catalogue) error {
		if at := slices.IndexFunc(c.Roots, func(r Root) bool { return r.Path == root }); at >= 0 {
			u.pending.root = c.Roots[at]
		}
		for _, f := range c.files {
			if f.Root == root || roots.Within(root, f.Path) {
				u.known[f.Path] = f
			}
		}
		return nil
	})
}

func (u *update) walk(ctx context.Context, root string) error {
	var clutter atomic.Int64
	walker := walk.Walker{Keep: func(e walk.Entry) bool {
		unwanted := source.IsClutter(e)
		if unwanted {
			clutter.Add(1)
		}
		return !unwanted
	}}
	start, err := roots.Anywhere(root)
	if err != nil {
		return err
	}
	entries, err := walker.Entries(ctx, start)
	if err != nil {
		return fmt.Errorf("directory %s cannot be listed: %w", root, source.Cause(err))
	}
	for outcomes := range walk.InParallel(entries, func() func([]walk.Entry) []outcome {
		w := worker{update: u, root: root}
		return func(batch []walk.Entry) (outcomes []outcome) {
			for _, entry := range batch {
				if ctx.Err() == nil {
					outcomes = append(outcomes, w.examine(entry))
				}
			}
			return outcomes
		}
	}) {
		for _, o := range outcomes {
			if err := u.record(ctx, o); err != nil {
				return err
			}
		}
	}
	u.LeftOut[source.Ignored] = walker.Ignored.Count + int(clutter.Load())
	for _, folder := range walker.Unreadable.First {
		u.Errors.Add(folder + " cannot be listed")
	}
	u.Errors.Count += walker.Unreadable.Count - len(walker.Unreadable.First)
	return context.Cause(ctx)
}

func (u *update) record(ctx context.Context, o outcome) error {
	u.effort += entryEffort + o.size
	switch {
	case o.err != nil:
		u.Errors.Add(fmt.Sprintf("%s: %v", o.path, source.Cause(o.err)))
		return nil //nolint:nilerr // it is in the report, and the other files go on
	case o.leftOut != "":
		u.LeftOut[o.leftOut]++
		return nil
	case len(u.seen) == MaxFiles:
		return fmt.Errorf("%s has more than %d source files; index the folders that you need one at a time", u.pending.root.Path, MaxFiles)
	}
	u.seen[o.path] = true
	if o.analysis.file == nil {
		u.Unchanged++
		return nil
	}
	u.Changed++
	u.Chunks += len(o.analysis.chunks)
	tool.Progress(ctx, float64(len(u.seen)), 0, "indexing files")
	u.pending.put = append(u.pending.put, o.analysis)
	u.size += o.analysis.postings
	if u.size < batchPostings {
		return nil
	}
	u.pending.root.Finished = false
	return u.flush(ctx)
}

func (u *update) flush(ctx context.Context) error {
	err := u.use(ctx, func(s *bleveindex.Session, c *catalogue) error {
		// Waiting for the batch before keeps memory flat, and bounds what a kill loses.
		if err := u.sync(ctx, s); err != nil {
			return err
		}
		return u.unusable(c.apply(s, u.pending))
	})
	u.pending.put = nil
	u.size = 0
	return err
}

func (x *Index) sync(ctx context.Context, s *bleveindex.Session) error {
	wait, cancel := context.WithTimeoutCause(ctx, saveTime, errors.New("nothing can be saved there; the disk may be full"))
	defer cancel()
	if err := s.Sync(wait); ctx.Err() == nil {
		return x.unusable(err)
	}
	return context.Cause(ctx)
}
