package document

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/tetratelabs/wazero"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/background"
)

const (
	maxPages = 20_000
	// pageTime is for one page, and pdfTime for all that one call reads. An ordinary page takes 10 ms.
	pageTime = 10 * time.Second
	pdfTime  = 45 * time.Second
	// engineMemory is the most that PDFium may use, in WebAssembly's pages of 64 KiB.
	engineMemory = 512 << 20 / (64 << 10)
	maxEngines   = 2
)

// A pdfReader runs PDFium as WebAssembly. Each file gets an engine of its own, which
// sees no other file, has bounded memory and can be stopped at any moment.
type pdfReader struct {
	compiled func() wazero.CompilationCache
	engines  chan struct{} // holds a value for each that runs
	pageTime time.Duration
}

func newPDFReader(cacheFolder string) *pdfReader {
	compiled := sync.OnceValue(func() wazero.CompilationCache { return openEngineCache(shippedFolder(), cacheFolder) })
	return &pdfReader{compiled: compiled, engines: make(chan struct{}, maxEngines), pageTime: pageTime}
}

func (r *pdfReader) read(ctx context.Context, file *io.SectionReader, pages Range, out *output) error {
	return r.with(ctx, file, func(p openedPDF, progress func(done, total int)) error { return p.write(pages, out, progress) })
}

// with opens a file in an engine of its own. use has pageTime, and as much again after each call of progress.
func (r *pdfReader) with(ctx context.Context, file *io.SectionReader, use func(p openedPDF, progress func(done, total int)) error) error {
	select {
	case r.engines <- struct{}{}:
		defer func() { <-r.engines }()
	case <-ctx.Done():
		return ctx.Err()
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	pool, err := startEngineDespiteCache(ctx, r.compiled())
	if err != nil {
		return fmt.Errorf("%w here, because the PDF engine did not start: %w", ErrUnsupported, err)
	}
	defer pool.Close()
	engine, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return err
	}
	defer engine.Close()

	watchdog := time.AfterFunc(r.pageTime, background.Safe(func() {
		stop(fmt.Errorf("%w: one of its pages was not read in %v", ErrTooLarge, r.pageTime))
	}))
	defer watchdog.Stop()
	pdf, err := openPDF(engine, file)
	if err == nil {
		err = use(pdf, func(done, total int) {
			watchdog.Reset(r.pageTime)
			tool.Progress(ctx, float64(done), float64(total), "reading pages")
		})
	}
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

type openedPDF struct {
	engine  pdfium.Pdfium
	handle  references.FPDF_DOCUMENT
	pages   int
	hasForm bool
}

func openPDF(engine pdfium.Pdfium, file *io.SectionReader) (openedPDF, error) {
	opened, err := engine.OpenDocument(&requests.OpenDocument{FileReader: file, FileReaderSize: file.Size()})
	if errors.Is(err, pdfiumerrors.ErrPassword) || errors.Is(err, pdfiumerrors.ErrSecurity) {
		return openedPDF{}, ErrEncrypted
	}
	if err != nil {
		return openedPDF{}, errors.New("it starts as a PDF, but its pages cannot be found")
	}
	count, err := engine.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil || count.PageCount == 0 {
		return openedPDF{}, errors.New("it has no pages")
	}
	if count.PageCount > maxPages {
		return openedPDF{}, fmt.Errorf("%w: it has %d pages, and the limit is %d", ErrTooLarge, count.PageCount, maxPages)
	}
	form, err := engine.FPDF_GetFormType(&requests.FPDF_GetFormType{Document: opened.Document})
	hasForm := err == nil && form.FormType != enums.FPDF_FORMTYPE_NONE
	return openedPDF{engine: engine, handle: opened.Document, pages: count.PageCount, hasForm: hasForm}, nil
}

func (p openedPDF) write(pages Range, out *output, progress func(done, total int)) error {
	first := max(pages.First, 1)
	last := min(cmp.Or(pages.Last, p.pages), p.pages)
	if first > last {
		return fmt.Errorf("%w: the last is page %d", ErrNoSuchPage, p.pages)
	}
	out.Kind = PDF
	out.Pages = p.pages
	p.omitOtherParts(out)
	deadline := time.Now().Add(pdfTime)
	var anyText, anyDamage bool
	for number := first; number <= last && !out.full(); number++ {
		if time.Now().After(deadline) {
			out.Notes.Add(fmt.Sprintf("Reading stopped after %v, at page %d of %d.", pdfTime, out.LastPage, p.pages))
			break
		}
		progress(number-first, last-first+1)
		text, err := p.pageText(number-1, out)
		switch {
		case errors.Is(err, errDamagedPage):
			anyDamage = true
			out.HasGaps = true
			out.mark("Page %d: damaged", number)
			out.Notes.Add("Some pages are damaged.")
		case err != nil:
			// The engine ends in the same way whatever the cause.
			return fmt.Errorf("page %d cannot be read, or needs more than 512 MiB", number)
		case text == "":
			out.HasGaps = true
			out.mark("Page %d: no text", number)
			out.Notes.Add("Pages with no text are blank, scanned or only pictures.")
		default:
			anyText = true
			out.mark("Page %d", number)
			out.line(text)
		}
		out.LastPage = number
	}
	switch {
	case anyText || first > 1 || out.LastPage < p.pages:
		return nil
	case anyDamage:
		return errors.New("its pages cannot be read")
	}
	return ErrScanned
}

var errDamagedPage = errors.New("the page cannot be loaded")

func (p openedPDF) withPage(index int, use func(requests.Page) error) error {
	loaded, err := p.engine.FPDF_LoadPage(&requests.FPDF_LoadPage{Document: p.handle, Index: index})
	if errors.Is(err, pdfiumerrors.ErrPage) {
		return errDamagedPage
	}
	if err != nil {
		return err
	}
	if err := use(requests.Page{ByReference: &loaded.Page}); err != nil {
		return err
	}
	_, err = p.engine.FPDF_ClosePage(&requests.FPDF_ClosePage{Page: loaded.Page})
	return err
}
