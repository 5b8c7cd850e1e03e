package index

import (
	"bytes"
	"errors"
	"log/slog"
	"path/filepath"

	"github.com/mcps/mcps/codemogger/internal/source"
	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/system/walk"
)

// An outcome is what became of one file.
type outcome struct {
	path     string
	size     int
	leftOut  source.Reason
	err      error
	analysis analysis // without a file if nothing has changed
}

// A worker examines files, on one goroutine.
type worker struct {
	*update
	analyser
	root   string
	buffer bytes.Buffer
}

// examine compares contents, because a size and a time can stay the same through an edit.
func (w *worker) examine(entry walk.Entry) (o outcome) {
	defer background.Recover(slog.Default(), &o.err)
	language := w.Languages.Of(entry.Name())
	switch {
	case !entry.Type().IsRegular():
		return outcome{leftOut: source.Link}
	case language == nil:
		return outcome{leftOut: source.OtherType}
	}
	o.path = filepath.Join(w.root, entry.Path)
	if w.Protected.Hides(o.path) {
		return outcome{leftOut: source.Protected}
	}
	opened, err := entry.Open()
	if err == nil {
		err = source.ReadAll(&w.buffer, opened)
	}
	if errors.Is(err, source.ErrTooLarge) {
		return outcome{leftOut: source.TooLarge, size: source.MaxSize}
	}
	o.err = err
	if err != nil {
		return o
	}
	content := w.buffer.Bytes()
	if w.Protected.HidesContent(o.path, content) {
		return outcome{leftOut: source.Protected}
	}
	f := &file{Path: o.path, Root: w.root, Hash: hashOf(content)}
	o.size = len(content)
	if old := w.known[o.path]; old != nil {
		f.Root = old.Root
		if old.Hash == f.Hash {
			return o
		}
	}
	o.leftOut = source.Judge(entry.Name(), content, language.Prose)
	if o.leftOut == "" {
		o.analysis = w.analyse(f, language, source.Text(content))
	}
	return o
}
