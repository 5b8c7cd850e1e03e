package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"github.com/gabriel-vasile/mimetype"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcps/mcps/filesystem/internal/text"
	"github.com/mcps/mcps/internal/document"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

// pagesAtOnce is how many pages of a PDF are converted unless more are asked for. It takes a few seconds.
const pagesAtOnce = 200

// A view is what read shows of a file.
type view struct {
	lines  io.ReaderAt
	tables []string // the size and header of each
	header string   // of the table that the page starts in
	// limit and room make a page shorter than it could be, unless they are 0.
	limit, room int
}

// view returns the text of a document, the answer to a question about a table, or else the file itself.
func (f *files) view(ctx context.Context, file io.ReaderAt, info fs.FileInfo, args readArgs, room int, said *note.List) (view, error) {
	converted, err := f.convert(ctx, file, info, args, said)
	if err != nil {
		return view{}, err
	}
	if args.Pages != "" && (converted == nil || converted.Pages == 0) {
		said.Add(`"pages" is only for a PDF or a presentation, and was ignored.`)
	}
	if args.Formulas && (converted == nil || converted.Kind != document.Workbook) {
		said.Add(`"formulas" is only for a workbook, and was ignored.`)
	}
	if converted == nil {
		return textView(ctx, file, info.Size(), args, room, said)
	}
	if args.Encoding != "" {
		said.Add(`"encoding" is only for a text file, and was ignored.`)
	}
	said.Add(converted.Notes...)
	switch {
	case converted.Kind == document.Workbook && args.isQuery():
		return answer(converted.Sheets, args, said)
	case converted.Kind == document.Workbook:
		return workbookView(converted, args, room, said), nil
	case args.isQuery():
		said.Add(`"sheet", "range", "where", "sum" and "group_by" are only for a workbook or CSV, and were ignored.`)
	}
	if converted.LastPage < converted.Pages {
		said.Addf("These lines end with page %d of %d; pages=%d- goes on from there.", converted.LastPage, converted.Pages, converted.LastPage+1)
	}
	return view{lines: strings.NewReader(converted.Markdown)}, nil
}

func startOf(file io.ReaderAt) []byte {
	start := make([]byte, document.SniffSize)
	n, _ := file.ReadAt(start, 0) // reading on will report a failure
	return start[:n]
}

// convert returns nil for a file that is to be shown as it is stored.
func (f *files) convert(ctx context.Context, file io.ReaderAt, info fs.FileInfo, args readArgs, said *note.List) (*document.Text, error) {
	start := startOf(file)
	options := document.Options{Formulas: args.Formulas, IsMail: extension(args.Path) == ".eml"}
	isText := !document.Likely(start)
	if args.Raw || isText && !isNotebook(args.Path) && !options.IsMail {
		return nil, nil
	}
	var err error
	if args.Pages != "" || document.IsPDF(start) {
		options.Pages, err = parsePages(args.Pages)
	}
	if err != nil {
		return nil, err
	}
	converted := &document.Text{}
	if isText && !options.IsMail {
		// A notebook is quick to convert, and edit can change it faster than its time of change shows.
		*converted, err = f.reader.Convert(ctx, file, info.Size(), options)
	} else {
		converted, err = f.documents.Text(ctx, file, info, options)
	}
	switch {
	case errors.Is(err, document.ErrUnknown):
		return nil, nil
	case errors.Is(err, document.ErrDamaged) && isText:
		said.Addf("This file is shown as it is stored, since %v.", err)
		return nil, nil
	case errors.Is(err, document.ErrScanned):
		return nil, fmt.Errorf("%w, or look at its pages with read_image", err)
	}
	return converted, err
}

func textView(ctx context.Context, file io.ReaderAt, size int64, args readArgs, room int, said *note.List) (v view, err error) {
	if args.Encoding != "" {
		file, err = decode(file, size, args.Encoding, said)
	}
	switch {
	case err != nil:
		return view{}, err
	case args.isQuery() && (isCSV(args.Path) || args.Where+args.Sum+args.GroupBy != ""):
		sheets, err := parseCSV(ctx, file, size)
		if err != nil {
			return view{}, err
		}
		return answer(sheets, args, said)
	case args.isQuery():
		said.Add(`"sheet" and "range" are only for a workbook or CSV, and were ignored.`)
	case isCSV(args.Path):
		return csvView(ctx, file, size, args, room, said), nil
	}
	return view{lines: file}, nil
}

// decode returns a file as UTF-8. A byte order mark counts for more than the name that was given.
func decode(file io.ReaderAt, size int64, name string, said *note.List) (io.ReaderAt, error) {
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return nil, fmt.Errorf(`"encoding" must be such as windows-1252, iso-8859-2, shift_jis, gbk or utf-16le, not %.40q`, name)
	}
	if encoding == unicode.UTF8 {
		return file, nil
	}
	if size > text.MaxSize {
		return nil, fmt.Errorf(`%w, the limit with "encoding"`, errTooLarge)
	}
	var decoded strings.Builder
	_, err = io.Copy(&decoded, transform.NewReader(io.NewSectionReader(file, 0, size), unicode.BOMOverride(encoding.NewDecoder())))
	said.Add(`The tools that change a file do not take "encoding".`)
	return strings.NewReader(decoded.String()), err
}

// nameBinary says what kind of file is not text.
func nameBinary(file io.ReaderAt, size int64) error {
	kind, err := mimetype.DetectReader(io.NewSectionReader(file, 0, size))
	switch {
	case err != nil || kind.Extension() == "" && kind.Parent() == nil:
		return fmt.Errorf(`%w, and is of no known kind (UTF-16 without a mark needs "encoding")`, text.ErrBinary)
	case strings.HasPrefix(kind.String(), "image/"):
		return fmt.Errorf("it is a binary file of the kind %s; use read_image", kind)
	}
	return fmt.Errorf("it is a binary file of the kind %s, with %d bytes", kind, size)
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
