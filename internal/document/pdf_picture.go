package document

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"io"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/requests"
)

// pictureSide is the longer side of a page's picture, in pixels. It gives A4 about 140 dots to the inch, at which small print can be read.
const pictureSide = 1600

// Picture draws a page of a PDF, counted from 1, as PNG. It also returns how many pages there are.
func (r *Reader) Picture(ctx context.Context, file io.ReaderAt, size int64, page int) (picture []byte, pages int, err error) {
	if size > MaxSize {
		return nil, 0, errTooLargeFile
	}
	var encoded bytes.Buffer
	err = r.pdf.with(ctx, io.NewSectionReader(file, 0, size), func(p openedPDF, _ func(done, total int)) error {
		pages = p.pages
		if page < 1 || page > pages {
			return fmt.Errorf("%w: the last is page %d", ErrNoSuchPage, pages)
		}
		drawn, err := p.engine.RenderPageInPixels(&requests.RenderPageInPixels{
			Page:  requests.Page{ByIndex: &requests.PageByIndex{Document: p.handle, Index: page - 1}},
			Width: pictureSide, Height: pictureSide, RenderFlags: enums.FPDF_RENDER_FLAG_ANNOT, RenderForm: p.hasForm,
		})
		if err != nil {
			return fmt.Errorf("page %d cannot be drawn", page)
		}
		defer drawn.Cleanup()
		// A page is paper, whatever it leaves unpainted.
		paper := image.NewRGBA(drawn.Result.RenderedImage.Bounds())
		draw.Draw(paper, paper.Rect, image.White, image.Point{}, draw.Src)
		draw.Draw(paper, paper.Rect, drawn.Result.RenderedImage, image.Point{}, draw.Over)
		return png.Encode(&encoded, paper)
	})
	switch {
	case ctx.Err() != nil:
		return nil, 0, context.Cause(ctx)
	case err != nil:
		return nil, 0, damaged(err)
	}
	return encoded.Bytes(), pages, nil
}
