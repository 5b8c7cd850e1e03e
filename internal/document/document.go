// Package document gives PDF, Office and OpenDocument files, e-books, mail and Jupyter notebooks as Markdown.
// It tells the kind of a file from its content. Whatever it does not understand is counted in a note.
package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/document/notebook"
	"github.com/mcps/mcps/internal/document/table"
	"github.com/mcps/mcps/internal/text/note"
)

const (
	// MaxSize is the largest file, in bytes.
	MaxSize = 256 << 20
	// maxText is the most bytes of text that one file may give, beyond the size of its XML.
	maxText = 32 << 20
	// SniffSize is how much of a file's start Likely needs.
	SniffSize = 1024
)

// The refusals. Each error of Read wraps one of them, unless the context ended. They read well after "cannot read FILE: ".
var (
	ErrUnknown     = errors.New("it is no document of a known kind")
	ErrUnsupported = errors.New("its format is not supported")
	ErrEncrypted   = errors.New("it is encrypted; save a copy without the password")
	ErrScanned     = errors.New("it is scanned, or holds only pictures, and has no text; run OCR on it first")
	ErrDamaged     = errors.New("it is damaged")
	ErrTooLarge    = errors.New("it is too large")
	ErrNoSuchPage  = errors.New("it has no such page")
)

var errTooLargeFile = fmt.Errorf("%w: the limit for a document is %d MiB", ErrTooLarge, MaxSize>>20)

// A Kind is a format, named as in a sentence.
type Kind string

// The kinds.
const (
	PDF          Kind = "PDF file"
	Word         Kind = "Word document"
	Workbook     Kind = "workbook"
	Presentation Kind = "presentation"
	Notebook     Kind = "notebook"
	OpenText     Kind = "OpenDocument text"
	Book         Kind = "e-book"
	Mail         Kind = "mail"
	Zip          Kind = "zip file"
)

// A Text is what a document says.
type Text struct {
	Kind Kind
	// Markdown has a line such as [Page 3], [Sheet 1: Sales], [Slide 2] or [Cell 4: code] before each part.
	Markdown string
	// Pages is the length of a whole PDF or presentation, and LastPage the last that Markdown holds.
	Pages, LastPage int
	// Parts are in the order of their lines.
	Parts []Part
	// HasGaps says that there are pages without text, or attachments, in which a search would find nothing.
	HasGaps bool
	// Sheets are those of a workbook.
	Sheets []*table.Sheet
	// Notes are whole sentences on what Markdown leaves out or shows differently.
	Notes note.List
}

// A Range selects pages of a PDF or slides, counted from 1. A zero means from the first, or to the last.
type Range struct{ First, Last int }

// Options say how to convert a file.
type Options struct {
	Pages Range
	// Formulas shows those of a workbook beside their values.
	Formulas bool
	// IsMail says that the file is a message, which its content does not tell.
	IsMail bool
}

// A Reader can be shared by goroutines. It costs nothing until it is used.
type Reader struct {
	pdf *pdfReader
}

// NewReader returns a Reader that keeps its compiled PDF engine below cacheFolder, normally
// datadir.Cache, which saves each later process a few seconds. Given "", it keeps nothing.
func NewReader(cacheFolder string) *Reader { return &Reader{pdf: newPDFReader(cacheFolder)} }

const (
	zipMark      = "PK\x03\x04"
	compoundMark = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" // of older Office files, and of encrypted new ones
)

// Likely reports whether a file that starts so may be a document that is not itself text, as a notebook is.
func Likely(start []byte) bool {
	return IsPDF(start) || bytes.HasPrefix(start, []byte(zipMark)) || bytes.HasPrefix(start, []byte(compoundMark))
}

// IsPDF reports whether a file that starts so is a PDF.
func IsPDF(start []byte) bool { return bytes.HasPrefix(trimStart(start), []byte("%PDF-")) }

// trimStart drops the mark and blank lines that some programs put first.
func trimStart(start []byte) []byte { return bytes.TrimLeft(start, "\ufeff \t\r\n\x00") }

// Read converts a whole document or, of a PDF, the given pages. For bytes in memory, pass a bytes.Reader.
func (r *Reader) Read(ctx context.Context, file io.ReaderAt, size int64, pages Range) (Text, error) {
	return r.Convert(ctx, file, size, Options{Pages: pages})
}

// Convert is Read with more choices.
func (r *Reader) Convert(ctx context.Context, file io.ReaderAt, size int64, options Options) (Text, error) {
	start, err := io.ReadAll(io.NewSectionReader(file, 0, min(size, SniffSize)))
	if err != nil {
		return Text{}, damaged(err)
	}
	isJSON := bytes.HasPrefix(trimStart(start), []byte("{"))
	if !Likely(start) && !isJSON && !options.IsMail {
		return Text{}, ErrUnknown
	}
	if size > MaxSize {
		return Text{}, errTooLargeFile
	}
	whole := io.NewSectionReader(file, 0, size)
	out := &output{}
	switch {
	case IsPDF(start):
		err = r.pdf.read(ctx, whole, options.Pages, out)
	case isJSON:
		err = readNotebook(whole, out)
	case bytes.HasPrefix(start, []byte(zipMark)):
		err = readZip(ctx, whole, options, out)
	case bytes.HasPrefix(start, []byte(compoundMark)):
		err = readCompound(ctx, whole, options, out)
	default:
		err = readMail(ctx, whole, out)
	}
	switch {
	case ctx.Err() != nil:
		return Text{}, context.Cause(ctx)
	case out.full():
		return Text{}, errTooMuchText
	case err != nil:
		return Text{}, damaged(err)
	}
	out.Markdown = strings.TrimRight(out.text.String(), "\n") + "\n"
	out.omitUnknownCharacters()
	out.noteOmitted()
	return out.Text, nil
}

// damaged makes a refusal of an error that is not one yet.
func damaged(err error) error {
	refusals := []error{ErrUnknown, ErrUnsupported, ErrEncrypted, ErrScanned, ErrDamaged, ErrTooLarge, ErrNoSuchPage}
	if slices.ContainsFunc(refusals, func(refusal error) bool { return errors.Is(err, refusal) }) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrDamaged, err)
}

func readNotebook(file io.Reader, out *output) error {
	content, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	book, err := notebook.Parse(string(content))
	if errors.Is(err, notebook.ErrNotOne) {
		return ErrUnknown
	}
	if err != nil {
		return err
	}
	out.Kind = Notebook
	out.block(book.Text())
	return nil
}
