package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/mcps/mcps/internal/document"
	"github.com/mcps/mcps/internal/store/safefile"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

// pagesAtOnce is how many pages of a PDF are converted unless more are asked for. It takes about two seconds.
const pagesAtOnce = 200

// documents converts documents, and keeps the last so that paging through it costs one conversion.
type documents struct {
	reader *document.Reader
	last   atomic.Pointer[converted]
}

type converted struct {
	file  fs.FileInfo
	pages document.Range
	text  document.Text
}

// shown returns what read shows of a file: the text of a document, or else the file itself.
func (d *documents) shown(ctx context.Context, file *os.File, info fs.FileInfo, args readArgs, said *note.List) (io.ReaderAt, error) {
	start := make([]byte, document.SniffSize)
	n, _ := file.ReadAt(start, 0) // reading it as text will report a failure
	if args.Raw || !document.Likely(start[:n]) && !isNotebook(args.Path) {
		notePagesIgnored(args, said)
		return file, nil
	}
	pages, err := parsePages(args.Pages)
	if err != nil {
		return nil, err
	}
	text, err := d.convert(ctx, file, info, pages)
	switch {
	case errors.Is(err, document.ErrUnknown):
		return file, nil
	case errors.Is(err, document.ErrDamaged) && !document.Likely(start[:n]):
		said.Addf("This notebook is shown as it is stored, since %v.", err)
		return file, nil
	case err != nil:
		return nil, err
	}
	*said = append(*said, text.Notes...)
	if text.Kind != document.PDF {
		notePagesIgnored(args, said)
	} else if text.LastPage < text.Pages {
		said.Addf("These lines end with page %d of %d; pages=%d- goes on from there.", text.LastPage, text.Pages, text.LastPage+1)
	}
	return strings.NewReader(text.Markdown), nil
}

func notePagesIgnored(args readArgs, said *note.List) {
	if args.Pages != "" {
		said.Add(`"pages" is only for a PDF, and was ignored.`)
	}
}

func (d *documents) convert(ctx context.Context, file *os.File, info fs.FileInfo, pages document.Range) (document.Text, error) {
	if last := d.last.Load(); last != nil && last.pages == pages && safefile.Unchanged(last.file, info) {
		return last.text, nil
	}
	text, err := d.reader.Read(ctx, file, info.Size(), pages)
	// A notebook is quick to convert, and edit can change it faster than its time of change shows.
	if err == nil && text.Kind != document.Notebook {
		d.last.Store(&converted{file: info, pages: pages, text: text})
	}
	return text, err
}

// parsePages reads "3", "3-5" and "3-".
func parsePages(given string) (document.Range, error) {
	if given == "" {
		given = "1-"
	}
	first, last, isRange := strings.Cut(strings.ReplaceAll(given, " ", ""), "-")
	var pages document.Range
	pages.First, _ = strconv.Atoi(first)
	switch {
	case !isRange:
		pages.Last = pages.First
	case last == "":
		pages.Last = pages.First + pagesAtOnce - 1
	default:
		pages.Last, _ = strconv.Atoi(last)
	}
	if pages.First < 1 || pages.Last < pages.First {
		return pages, fmt.Errorf(`"pages" must be like 3, 3-5 or 3-, not %q`, clip.Abbreviate(given, 40))
	}
	return pages, nil
}
