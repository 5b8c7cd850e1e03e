// Package walk lists a tree in a stable order, reading folders ahead in
// parallel. It ignores what git does, leaves out .git and follows no link.
package walk

import (
	"context"
	"io"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/system/roots"
)

const (
	// MaxDepth is the deepest level that is listed.
	MaxDepth = 256
	// readAhead is how many of a folder's subfolders are being listed at once.
	readAhead = 8
)

// An Entry is something found in a tree.
type Entry struct {
	fs.DirEntry
	Path   string // from the start of the walk, with slashes
	folder *folder
	// onlyTracked marks a folder that is ignored, and is listed only for the tracked files in it.
	onlyTracked bool
}

// Place returns where the entry is.
func (e Entry) Place() roots.Place { return e.folder.Child(e.Name()) }

// Info describes the entry, not what it links to.
func (e Entry) Info() (fs.FileInfo, error) { return e.Place().Stat() }

// Open opens a file for reading; it follows no link and never waits. It works
// while the entry is being yielded, or is in a worker's batch.
func (e Entry) Open() (io.ReadCloser, error) { return e.folder.openFile(e.Name()) }

// A Walker makes one walk. The zero value lists all that is not ignored.
type Walker struct {
	// IncludeIgnored switches ignore files off.
	IncludeIgnored bool
	// Depth is the number of levels to list, or 0 for MaxDepth.
	Depth int
	// Keep, if set, leaves out the entries that it refuses, and all below them,
	// without counting them as ignored. Several goroutines call it at once.
	Keep func(Entry) bool
	// Projects are real paths of folders above the start whose ignore files
	// count although they are in no repository.
	Projects []string
	// Environ leads to the user's git settings. Nil means that of the process.
	Environ settings.Environ

	// What was left out. Read these once the walk is over.
	Ignored, Unreadable Tally
}

// A Tally counts paths and remembers the first few.
type Tally struct {
	Count int
	First []string
}

// Add counts a path.
func (t *Tally) Add(path string) {
	t.Count++
	if len(t.First) < 3 {
		t.First = append(t.First, path)
	}
}

// A listing is the content of one folder.
type listing struct {
	folder  *folder
	entries []Entry
	ignored []string
	scope   scope
	err     error
}

// Entries yields what is below start, by name, each folder before its content.
// It can be used once, and ends early when ctx does.
// The error is for a start that cannot be listed.
func (w *Walker) Entries(ctx context.Context, start roots.Place) (iter.Seq[Entry], error) {
	if w.Environ == nil {
		w.Environ = os.Environ()
	}
	var inherited scope
	if !w.IncludeIgnored {
		inherited = w.scopeAbove(start)
	}
	file, err := start.OpenFile(os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	top := w.list(&folder{Place: start, file: file}, "", inherited)
	return func(yield func(Entry) bool) { w.descend(ctx, top, 1, yield) }, top.err
}

func (w *Walker) descend(ctx context.Context, l listing, depth int, yield func(Entry) bool) bool {
	defer l.folder.release()
	for _, name := range l.ignored {
		w.Ignored.Add(name)
	}
	below := subfolders{walker: w, scope: l.scope, rest: l.entries}
	defer below.discard()
	for _, entry := range l.entries {
		if ctx.Err() != nil || !yield(entry) {
			return false
		}
		if !entry.IsDir() || depth == w.Depth {
			continue
		}
		if depth == MaxDepth {
			w.Unreadable.Add(entry.Path + "/")
			continue
		}
		inner := below.next()
		if inner.err != nil {
			w.Unreadable.Add(entry.Path + "/")
		}
		if !w.descend(ctx, inner, depth+1, yield) {
			return false
		}
	}
	return true
}

// subfolders gives the listing of each subfolder in turn, reading ahead.
type subfolders struct {
	walker  *Walker
	scope   scope
	rest    []Entry
	pending []chan func() listing
}

func (s *subfolders) next() listing {
	for ; len(s.rest) > 0 && len(s.pending) < readAhead; s.rest = s.rest[1:] {
		if entry := &s.rest[0]; entry.IsDir() {
			done := make(chan func() listing, 1)
			enter := func() listing { return s.walker.enter(*entry, s.scope) }
			background.Go(func() { done <- background.Try(enter) })
			s.pending = append(s.pending, done)
		}
	}
	first := s.pending[0]
	s.pending = s.pending[1:]
	return (<-first)()
}

func (s *subfolders) discard() {
	for _, unused := range s.pending {
		(<-unused)().folder.release()
	}
}

func (w *Walker) enter(entry Entry, outer scope) listing {
	file, err := entry.folder.openFolder(entry.Name())
	inner := &folder{Place: entry.Place(), file: file}
	if err != nil {
		inner.hold()
		return listing{folder: inner, err: err}
	}
	outer.onlyTracked = entry.onlyTracked
	return w.list(inner, entry.Path+"/", outer)
}

func (w *Walker) list(f *folder, prefix string, in scope) listing {
	f.hold()
	found, err := f.file.ReadDir(-1)
	slices.SortFunc(found, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	if !w.IncludeIgnored {
		in = w.within(in, f.Place, position{strip: len(prefix)}, func(name string) bool {
			return slices.ContainsFunc(found, func(e fs.DirEntry) bool { return e.Name() == name })
		})
	}
	l := listing{folder: f, entries: make([]Entry, 0, len(found)), scope: in, err: err}
	for _, item := range found {
		entry := Entry{DirEntry: item, Path: prefix + item.Name(), folder: f}
		switch {
		case item.Name() == ".git", w.Keep != nil && !w.Keep(entry):
		case !in.onlyTracked && !in.rules.ignores(entry.Path, item.IsDir()):
			l.entries = append(l.entries, entry)
		case in.repository.tracks(entry.Path):
			entry.onlyTracked = true
			l.entries = append(l.entries, entry)
		case item.IsDir():
			l.ignored = append(l.ignored, entry.Path+"/")
		default:
			l.ignored = append(l.ignored, entry.Path)
		}
	}
	return l
}
