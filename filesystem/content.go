package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcps/mcps/filesystem/internal/change"
	"github.com/mcps/mcps/filesystem/internal/syntax"
	"github.com/mcps/mcps/filesystem/internal/text"
	"github.com/mcps/mcps/internal/document"
	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

const (
	// diffRoom is how many characters of diff confirm a change. A dry run may fill the result.
	diffRoom = 2000
	// maxFiles bounds one change, whose folders are all open and whose content is all in memory.
	maxFiles = 2000
)

var errTooLarge = fmt.Errorf("it is larger than %d MiB", text.MaxSize>>20)

// readWhole returns the bytes of a file.
func readWhole(place roots.Place) (string, error) {
	file, info, err := place.OpenRegular(os.O_RDONLY)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info.Size() > text.MaxSize {
		return "", errTooLarge
	}
	var content strings.Builder
	content.Grow(int(info.Size()))
	_, err = io.Copy(&content, io.NewSectionReader(file, 0, text.MaxSize+1))
	if content.Len() > text.MaxSize {
		return "", errTooLarge
	}
	return content.String(), err
}

// A documentError refuses to change a PDF or an Office file as text.
type documentError struct{ kind string }

func (e documentError) Error() string {
	return "it is " + e.kind + ", which can be read but not changed as text"
}

// documentKinds name files by their extension, where opening each would cost too much.
var documentKinds = map[string]string{
	".pdf": "a PDF file", ".docx": "a Word document", ".docm": "a Word document",
	".xlsx": "an Excel workbook", ".xlsm": "an Excel workbook", ".pptx": "a PowerPoint presentation", ".pptm": "a PowerPoint presentation",
	".xls": "an Excel workbook", ".doc": "a Word document", ".ppt": "a PowerPoint presentation", ".epub": "an e-book",
	".odt": "an OpenDocument text", ".ods": "an OpenDocument spreadsheet", ".odp": "an OpenDocument presentation",
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func isNotebook(path string) bool { return extension(path) == ".ipynb" }

// parse takes the content of a file as text that can be changed.
func parse(place roots.Place, content string) (*text.Document, error) {
	if document.Likely([]byte(content[:min(len(content), document.SniffSize)])) {
		if kind, known := documentKinds[extension(place.Path)]; known {
			return nil, documentError{kind}
		}
		if strings.HasPrefix(content, "%PDF-") {
			return nil, documentError{documentKinds[".pdf"]}
		}
	}
	return text.Parse(content)
}

// load reads a whole text file.
func load(place roots.Place) (*text.Document, error) {
	content, err := readWhole(place)
	if err != nil {
		return nil, err
	}
	return parse(place, content)
}

// A revision is a text file before and after a change.
type revision struct {
	place         roots.Place
	before, after *text.Document
}

func (r revision) changed() bool { return *r.before != *r.after }

// save writes the revisions, all or none, unless it is a dry run.
func (f *files) save(ctx context.Context, c *change.Changer, action string, revisions []revision, dryRun bool, said *note.List) error {
	var changed []change.File
	for _, r := range revisions {
		if r.changed() {
			changed = append(changed, change.File{Place: r.place, Content: r.after.Content(), Base: new(r.before.Content())})
		}
	}
	switch {
	case len(changed) == 0:
		said.Add("The new text is the same as the old, so nothing changed.")
	case dryRun:
		said.Add("This was a dry run: nothing changed.")
	default:
		warning, err := c.Write(ctx, action, changed...)
		if err != nil {
			return err
		}
		said.Add(warning)
	}
	f.checkSyntax(revisions, said)
	return nil
}

func (f *files) checkSyntax(revisions []revision, said *note.List) {
	const mostNamed = 3
	broken := 0
	for _, r := range revisions {
		fault := syntax.Broken(f.shortName(r.place.Path), r.before.Shown(), r.after.Shown())
		if fault == "" {
			continue
		}
		broken++
		if broken <= mostNamed {
			said.Add(fault)
		}
	}
	if broken > mostNamed {
		said.Addf("%d more files no longer parse.", broken-mostNamed)
	}
}

// diff returns a unified diff of the revisions in at most room characters, and whether that left something out.
func (f *files) diff(revisions []revision, room int, said *note.List) (diff string, cut bool) {
	var all strings.Builder
	exact := true
	for _, r := range revisions {
		before, beforeExact := r.before.ForDiff()
		after, afterExact := r.after.ForDiff()
		if !beforeExact || !afterExact {
			exact = false
			before, after = r.before.Shown(), r.after.Shown()
		}
		var one string
		one, cut = text.Diff(strings.TrimPrefix(f.shortName(r.place.Path), "/"), before, after, room)
		room -= clip.Size(one)
		// A preview is no diff that can be applied, so it is given only where there would be nothing else.
		if cut && all.Len() > 0 || room < 0 {
			break
		}
		all.WriteString(one)
		if cut {
			break
		}
	}
	if !exact {
		said.Add("The diff is in UTF-8 and the file is not, so git cannot apply it.")
	}
	if cut {
		said.Add("The diff shows only the first changes.")
	}
	return all.String(), cut
}

// unchanged words the failure of a change to several files.
func unchanged(err error) error {
	if errors.Is(err, change.ErrPartial) {
		return err
	}
	return fmt.Errorf("no file was changed: %w", err)
}
