// Package survey answers the questions that take a reading of every source file: where a name is used, and what
// a folder's most used definitions are. It needs no index, so its answers are never out of date.
package survey

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"path/filepath"

	"github.com/mcps/mcps/codemogger/internal/chunk"
	"github.com/mcps/mcps/codemogger/internal/source"
	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/system/protect"
	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/system/walk"
)

// maxFiles is the most source files in a folder.
const maxFiles = 200_000

// A file is one that holds code.
type file struct {
	path, relative string
	language       *chunk.Language
	role           source.Role
}

// A reading is what became of one file.
type reading[T any] struct {
	file
	result  T
	leftOut source.Reason
	err     error
}

// unreadable counts what could not be opened or listed among the things that are left out.
const unreadable source.Reason = "unreadable"

// LeftOut counts the files that might have mattered, by the reason for which they were not read.
type LeftOut map[source.Reason]int

// A pass reads the code below a folder.
type pass[T any] struct {
	languages chunk.Languages
	protected *protect.List
	leftOut   LeftOut
	// wants and examine run on several goroutines, and collect on one, in the order of the files.
	wants   func(f file, text string) bool
	examine func(f file, text string) T
	collect func(file, T)
}

// entriesBelow walks a folder without its clutter. The walker counts what it could not read.
func entriesBelow(ctx context.Context, root string) (iter.Seq[walk.Entry], *walk.Walker, error) {
	start, err := roots.Anywhere(root)
	if err != nil {
		return nil, nil, err
	}
	walker := &walk.Walker{Keep: func(e walk.Entry) bool { return !source.IsClutter(e) }}
	entries, err := walker.Entries(ctx, start)
	if err != nil {
		return nil, nil, fmt.Errorf("directory %s cannot be listed: %w", root, source.Cause(err))
	}
	return entries, walker, nil
}

// Paths lists the files below a folder that are in a known language, without reading them.
func Paths(ctx context.Context, languages chunk.Languages, root string) (paths []string, err error) {
	entries, _, err := entriesBelow(ctx, root)
	if err != nil {
		return nil, err
	}
	for entry := range entries {
		if languages.Of(entry.Name()) != nil && entry.Type().IsRegular() {
			paths = append(paths, entry.Path)
		}
	}
	return paths, ctx.Err()
}

func (p pass[T]) run(ctx context.Context, root string) error {
	entries, walker, err := entriesBelow(ctx, root)
	if err != nil {
		return err
	}
	readBatch := func(batch []walk.Entry) (readings []reading[T]) {
		for _, entry := range batch {
			if language := p.languages.Of(entry.Name()); language != nil && !language.Prose && entry.Type().IsRegular() && ctx.Err() == nil {
				readings = append(readings, p.read(file{filepath.Join(root, entry.Path), entry.Path, language, source.RoleOf(entry.Path, false)}))
			}
		}
		return readings
	}
	files := 0
	for readings := range walk.InParallel(entries, func() func([]walk.Entry) []reading[T] { return readBatch }) {
		files += len(readings)
		if files > maxFiles {
			return fmt.Errorf("%s has more than %d source files; take the folders in it one at a time", root, maxFiles)
		}
		for _, r := range readings {
			switch {
			case errors.Is(r.err, source.ErrTooLarge):
				p.leftOut[source.TooLarge]++
			case r.err != nil:
				p.leftOut[unreadable]++
			case r.leftOut != "":
				p.leftOut[r.leftOut]++
			case r.language != nil:
				p.collect(r.file, r.result)
			}
		}
	}
	p.leftOut[unreadable] += walker.Unreadable.Count
	return context.Cause(ctx)
}

// read returns an empty reading for a file that is not wanted.
func (p pass[T]) read(f file) (r reading[T]) {
	defer background.Recover(slog.Default(), &r.err)
	content, err := source.ReadFile(f.path)
	if err != nil {
		return reading[T]{err: err}
	}
	if p.protected.Hides(f.path) || p.protected.HidesContent(f.path, content) {
		return reading[T]{leftOut: source.Protected}
	}
	text := source.Text(content)
	if text == "" || !p.wants(f, text) {
		return reading[T]{}
	}
	if reason := source.Judge(filepath.Base(f.path), content, false); reason != "" {
		return reading[T]{leftOut: reason}
	}
	return reading[T]{file: f, result: p.examine(f, text)}
}
