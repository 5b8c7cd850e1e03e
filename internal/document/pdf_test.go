package document

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// pdfOf numbers the objects from 1, which is the catalogue.
func pdfOf(objects ...string) string {
	file := "%PDF-1.4\n"
	index := fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		index += fmt.Sprintf("%010d 00000 n \n", len(file))
		file += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return file + index + fmt.Sprintf("trailer\n<</Root 1 0 R/Size %d>>\nstartxref\n%d\n%%%%EOF\n", len(objects)+1, len(file))
}

const (
	catalogue = "<</Type/Catalog/Pages 2 0 R>>"
	pageStart = "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]"
	withFont  = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
)

func stream(entries, content string) string {
	return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", entries, len(content), content)
}

func says(text string) string { return "BT /F 12 Tf 5 5 Td (" + text + ") Tj ET" }

func pdfWithPages(contents ...string) string {
	objects := []string{catalogue, ""}
	var kids strings.Builder
	for _, content := range contents {
		fmt.Fprintf(&kids, "%d 0 R ", len(objects)+1)
		objects = append(objects, fmt.Sprintf("%s%s/Contents %d 0 R>>", pageStart, withFont, len(objects)+2), stream("", content))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(contents), kids.String())
	return pdfOf(objects...)
}

const onlyAPicture = "600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"

func TestAPDFSavedByLibreOffice(t *testing.T) {
	servetest.Contains(t, mustRead(t, sample(t, "manual.pdf")).Markdown, "[Page 1]\n", "Fill it halfway. Grüße, 東京.\n",
		"• Mind the steam", "| Sum | | 12.50 |")
}

func TestPagesAreMarkedAndCanBeChosen(t *testing.T) {
	file := pdfWithPages(says("one"), onlyAPicture, says("three"), says("four"))
	text, err := read(t, file, Range{First: 2, Last: 3})
	servetest.Must(t, err)
	servetest.Equal(t, text, Text{
		Kind: PDF, Markdown: "[Page 2: no text]\n\n[Page 3]\nthree\n", Pages: 4, LastPage: 3, HasGaps: true,
		Parts: []Part{{Line: 1, Name: "Page 2: no text"}, {Line: 3, Name: "Page 3"}},
		Notes: []string{"Pages with no text are blank, scanned or only pictures."},
	})
	_, err = read(t, file, Range{First: 5})
	servetest.Equal(t, errors.Is(err, ErrNoSuchPage), true)
}

func TestWhatWasTypedIntoAFormIsRead(t *testing.T) {
	file := pdfOf("<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[5 0 R]>>>>", "<</Type/Pages/Count 1/Kids[3 0 R]>>",
		pageStart+withFont+"/Contents 4 0 R/Annots[5 0 R]>>", stream("", says("Name:")),
		"<</Type/Annot/Subtype/Widget/FT/Tx/T(name)/V(Ann)/F 4/Rect[100 0 200 20]/AP<</N 6 0 R>>>>",
		stream("/Subtype/Form/BBox[0 0 100 20]"+withFont, says("Ann")))
	servetest.Contains(t, mustRead(t, file).Markdown, "Name:", "Ann")
}

func TestPDFRefusalsAreNamed(t *testing.T) {
	for want, content := range map[error]string{
		ErrScanned:   pdfWithPages(onlyAPicture, onlyAPicture),
		ErrEncrypted: sample(t, "locked.pdf"),
		ErrDamaged:   sample(t, "manual.pdf")[:500],
		ErrTooLarge:  pdfOf(catalogue, "<</Type/Pages/Count 900000/Kids[3 0 R]>>", pageStart+">>"),
	} {
		if _, err := read(t, content, Range{}); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

// endlessPage draws a form that draws the next one ten times, and so on, twelve deep.
func endlessPage() string {
	uses := func(object int) string { return fmt.Sprintf("/Resources<</XObject<</X %d 0 R>>>>", object) }
	objects := []string{catalogue, "<</Type/Pages/Count 1/Kids[3 0 R]>>", pageStart + uses(5) + "/Contents 4 0 R>>", stream("", "/X Do")}
	for range 12 {
		objects = append(objects, stream("/Subtype/Form/BBox[0 0 9 9]"+uses(len(objects)+2), strings.Repeat("/X Do ", 10)))
	}
	return pdfOf(append(objects, stream("/Subtype/Form/BBox[0 0 9 9]"+withFont, says("x")))...)
}

func TestAnEndlessPageIsStopped(t *testing.T) {
	file := endlessPage()
	impatient := *shared().pdf
	impatient.pageTime = 200 * time.Millisecond
	_, err := (&Reader{pdf: &impatient}).Read(t.Context(), strings.NewReader(file), int64(len(file)), Range{})
	servetest.Equal(t, errors.Is(err, ErrTooLarge), true)

	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	_, err = shared().Read(ctx, strings.NewReader(file), int64(len(file)), Range{})
	servetest.Equal(t, err, context.DeadlineExceeded)
}
