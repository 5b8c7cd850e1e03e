// Package document gives PDF, Word, Excel and PowerPoint files and Jupyter
// notebooks as Markdown. It tells the kind of a file from its content.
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
	"github.com/mcps/mcps/internal/text/note"
)

const (
	// MaxSize is the largest file, in bytes.
	MaxSize = 256 << 20
	// maxText is the most bytes of text that one file may give.
	maxText = 32 << 20
	// SniffSize is how much of a file's start Likely needs.
	SniffSize = 1024
)

// The refusals. Each error of Read wraps one of them, unless the context ended. They read well after "cannot read FILE: ".
var (
	ErrUnknown     = errors.New("it is no PDF, Word, Excel, PowerPoint or notebook file")
	ErrUnsupported = errors.New("its format is not supported")
	ErrEncrypted   = errors.New("it is encrypted; save a copy without the password")
	ErrScanned     = errors.New("it is scanned, or holds only pictures, and has no text; run OCR on it first")
	ErrDamaged     = errors.New("it is damaged")
	ErrTooLarge    = errors.New("it is too large")
	ErrNoSuchPage  = errors.New("it has no such page")
)

// A Kind is a format, named as in a sentence.
type Kind string

// The kinds.
const (
	PDF          Kind = "PDF file"
	Word         Kind = "Word document"
	Workbook     Kind = "workbook"
	Presentation Kind = "presentation"
	Notebook     Kind = "notebook"
)

// A Text is what a document says.
type Text struct {
	Kind Kind
	// Markdown has a line such as [Page 3], [Sheet 1: Sales], [Slide 2] or [Cell 4: code] before each part.
	Markdown string
	// Pages is the length of a whole PDF, and LastPage the last that Markdown holds.
	Pages, LastPage int
	// Notes are whole sentences on what Markdown leaves out or shows differently.
	Notes note.List
}

// A Range selects pages of a PDF, counted from 1. A zero means from the first, or to the last.
type Range struct{ First, Last int }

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
	return isPDF(start) || bytes.HasPrefix(start, []byte(zipMark)) || bytes.HasPrefix(start, []byte(compoundMark))
}

func isPDF(start []byte) bool { return bytes.HasPrefix(trimStart(start), []byte("%PDF-")) }

// trimStart drops the mark and blank lines that some programs put first.
func trimStart(start []byte) []byte { return bytes.TrimLeft(start, "\ufeff \t\r\n\x00") }

// Read converts a whole document or, of a PDF, the given pages. For bytes in memory, pass a bytes.Reader.
func (r *Reader) Read(ctx context.Context, file io.ReaderAt, size int64, pages Range) (Text, error) {
	start, err := io.ReadAll(io.NewSectionReader(file, 0, min(size, SniffSize)))
	if err != nil {
		return Text{}, damaged(err)
	}
	isJSON := bytes.HasPrefix(trimStart(start), []byte("{"))
	if !Likely(start) && !isJSON {
		return Text{}, ErrUnknown
	}
	if size > MaxSize {
		return Text{}, fmt.Errorf("%w: the limit for a document is %d MiB", ErrTooLarge, MaxSize>>20)
	}
	whole := io.NewSectionReader(file, 0, size)
	out := &output{}
	switch {
	case isPDF(start):
		err = r.pdf.read(ctx, whole, pages, out)
	case isJSON:
		err = readNotebook(whole, out)
	case bytes.HasPrefix(start, []byte(zipMark)):
		err = readOffice(ctx, whole, out)
	default:
		err = refuseCompound(whole)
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

// refuseCompound names what is in the container of older Office files, by the streams that it lists.
func refuseCompound(file io.Reader) error {
	content, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	lists := func(stream string) bool {
		inUTF16 := strings.Join(strings.Split(stream, ""), "\x00")
		return bytes.Contains(content, []byte(inUTF16))
	}
	switch {
	case lists("EncryptedPackage"):
		return ErrEncrypted
	case lists("WordDocument"), lists("Workbook"), lists("PowerPoint Document"):
		return fmt.Errorf("%w: it is an Office 97–2003 file; save it as .docx, .xlsx or .pptx", ErrUnsupported)
	}
	return ErrUnknown
}
