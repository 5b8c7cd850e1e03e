package document

import (
	"cmp"
	"slices"
	"strings"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/mcps/mcps/internal/document/layout"
)

// pageMarks are what a form or a reader has put on a page, and is no part of its own text.
type pageMarks struct {
	boxes    []layout.Word // check boxes and option buttons
	fields   []layout.Word // the others, with their values
	struck   []layout.Box
	comments []string
	// flattened says that the values of the fields were made part of the page, which shows once that is loaded again.
	flattened bool
}

func (p openedPDF) readMarks(page requests.Page, out *output) (marks pageMarks, err error) {
	count, err := p.engine.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})
	if err != nil {
		return marks, err
	}
	for i := range count.Count {
		got, err := p.engine.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: i})
		if err != nil {
			out.omit("damaged annotations")
			continue
		}
		if err := p.readMark(got.Annotation, &marks, out); err != nil {
			out.omit("damaged annotations")
		}
		if _, err := p.engine.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: got.Annotation}); err != nil {
			return marks, err
		}
	}
	if len(marks.fields) == 0 {
		return marks, nil
	}
	// Opening the form draws the fields that were saved with a value but no picture of it.
	if p.hasForm {
		if _, err := p.engine.GetForm(&requests.GetForm{Page: page}); err != nil {
			out.Notes.Add("The form is damaged, so some of its values may be missing.")
		}
	}
	marks.flattened = true
	_, err = p.engine.FPDFPage_Flatten(&requests.FPDFPage_Flatten{Page: page})
	return marks, err
}

func (p openedPDF) readMark(mark references.FPDF_ANNOTATION, marks *pageMarks, out *output) error {
	kind, err := p.engine.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: mark})
	if err != nil || kind.Subtype == enums.FPDF_ANNOT_SUBTYPE_LINK || kind.Subtype == enums.FPDF_ANNOT_SUBTYPE_POPUP {
		return err
	}
	place, err := p.engine.FPDFAnnot_GetRect(&requests.FPDFAnnot_GetRect{Annotation: mark})
	if err != nil {
		return err
	}
	box := boxOf(place.Rect)
	comment := p.entry(mark, "Contents")
	switch kind.Subtype {
	case enums.FPDF_ANNOT_SUBTYPE_WIDGET:
		return p.readField(mark, box, marks)
	case enums.FPDF_ANNOT_SUBTYPE_STRIKEOUT:
		marks.struck = append(marks.struck, p.lineBoxes(mark, box)...)
	case enums.FPDF_ANNOT_SUBTYPE_HIGHLIGHT, enums.FPDF_ANNOT_SUBTYPE_UNDERLINE, enums.FPDF_ANNOT_SUBTYPE_SQUIGGLY:
	case enums.FPDF_ANNOT_SUBTYPE_FREETEXT:
		// This is how people fill in a form that has no fields.
		marks.fields = append(marks.fields, layout.Word{Box: box, Text: comment})
		return nil
	case enums.FPDF_ANNOT_SUBTYPE_FILEATTACHMENT:
		out.omit("attachments")
	default:
		if comment == "" {
			out.omit("stamps and drawn marks")
		}
	}
	if comment != "" {
		marks.comments = append(marks.comments, "Comment by "+cmp.Or(p.entry(mark, "T"), "somebody")+": "+comment)
	}
	return nil
}

func (p openedPDF) readField(mark references.FPDF_ANNOTATION, box layout.Box, marks *pageMarks) error {
	flags, err := p.engine.FPDFAnnot_GetFlags(&requests.FPDFAnnot_GetFlags{Annotation: mark})
	if err != nil || flags.Flags&enums.FPDF_ANNOT_FLAG_HIDDEN != 0 {
		return err
	}
	// Only a box or an option button has a state. Its tick is a drawing, or a letter in a font of pictures.
	if state := p.entry(mark, "AS"); state != "" && p.entry(mark, "FT") != "Tx" {
		marks.boxes = append(marks.boxes, layout.Word{Box: box, Text: checkBox(state != "Off")})
		return nil
	}
	value := p.entry(mark, "V")
	const password = 1 << 13
	if kind, err := p.engine.FPDFAnnot_GetNumberValue(&requests.FPDFAnnot_GetNumberValue{Annotation: mark, Key: "Ff"}); err == nil {
		if int(kind.Value)&password != 0 {
			value = ""
		}
	}
	marks.fields = append(marks.fields, layout.Word{Box: box, Text: value})
	return nil
}

// entry returns a text in an annotation, or "" if it has none.
func (p openedPDF) entry(mark references.FPDF_ANNOTATION, key string) string {
	got, err := p.engine.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: mark, Key: key})
	if err != nil {
		return ""
	}
	return strings.Join(strings.Fields(got.Value), " ")
}

// lineBoxes returns the part of each line that a mark covers.
func (p openedPDF) lineBoxes(mark references.FPDF_ANNOTATION, whole layout.Box) (boxes []layout.Box) {
	for {
		got, err := p.engine.FPDFAnnot_GetAttachmentPoints(&requests.FPDFAnnot_GetAttachmentPoints{Annotation: mark, Index: uint64(len(boxes))})
		if err != nil { // there are no more
			break
		}
		q := got.QuadPoints
		boxes = append(boxes, layout.Box{
			Left: float64(min(q.X1, q.X2, q.X3, q.X4)), Right: float64(max(q.X1, q.X2, q.X3, q.X4)),
			Bottom: float64(min(q.Y1, q.Y2, q.Y3, q.Y4)), Top: float64(max(q.Y1, q.Y2, q.Y3, q.Y4)),
		})
	}
	if boxes == nil {
		return []layout.Box{whole}
	}
	return boxes
}

// apply puts the marks among the words, each where it stands on the page.
func (m pageMarks) apply(words []pdfWord) []pdfWord {
	words = slices.DeleteFunc(words, func(word pdfWord) bool {
		return len([]rune(word.Text)) == 1 && slices.ContainsFunc(m.boxes, func(box layout.Word) bool { return box.Holds(word.Box) })
	})
	for i, word := range words {
		if slices.ContainsFunc(m.struck, func(line layout.Box) bool { return line.Holds(word.Box) }) {
			words[i].Text = "~~" + word.Text + "~~"
		}
	}
	for _, field := range m.fields {
		// The line of dots or the label below a field is not its value.
		isDrawn := func(word pdfWord) bool { return field.Holds(word.Box) && strings.Trim(word.Text, "._…") != "" }
		if field.Text != "" && !slices.ContainsFunc(words, isDrawn) {
			words = append(words, pdfWord{Word: field})
		}
	}
	for _, box := range m.boxes {
		words = append(words, pdfWord{Word: box})
	}
	return words
}

// omitOtherParts counts what a PDF holds beside its pages.
func (p openedPDF) omitOtherParts(out *output) {
	if files, err := p.engine.FPDFDoc_GetAttachmentCount(&requests.FPDFDoc_GetAttachmentCount{Document: p.handle}); err == nil {
		for range files.AttachmentCount {
			out.omit("attachments")
		}
	}
	form, err := p.engine.FPDF_GetFormType(&requests.FPDF_GetFormType{Document: p.handle})
	if err == nil && form.FormType == enums.FPDF_FORMTYPE_XFA_FULL {
		out.omit("XFA forms")
	}
}
