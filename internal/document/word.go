package document

import (
	"cmp"
	"context"
	"fmt"
	"strings"
)

// maxColumnSpan is the most columns that a table in Word can have.
const maxColumnSpan = 63

type wordReader struct {
	archive *archive
	out     *output
	links   relations
	styles  map[string]*element
	lists   *wordLists
	inList  bool // the last paragraph was an item
	fields  []*wordField
	carried string // the text of paragraphs whose ends were deleted
	err     error  // the first failure to read a part that a paragraph refers to
}

func readWord(ctx context.Context, a *archive, main string, out *output) error {
	out.Kind = Word
	related, err := a.relations(ctx, main)
	if err != nil {
		return err
	}
	w := &wordReader{archive: a, out: out, links: related, styles: map[string]*element{}}
	styles, err := a.all(ctx, related.first("styles"), "style")
	if err != nil {
		return err
	}
	for _, style := range styles {
		w.styles[style.attr("styleId")] = style
	}
	numbering, err := a.all(ctx, related.first("numbering"), "abstractNum", "num")
	if err != nil {
		return err
	}
	w.lists = newWordLists(numbering, w.styles, out)
	if err := a.checkSize(append(related.targets("footnotes"), main)...); err != nil {
		return err
	}
	write := func(e *element) error { return w.writeBlock(ctx, e) }
	if err := a.each(ctx, main, write, "p", "tbl", "AlternateContent", "altChunk", "oMathPara", "sdtPr"); err != nil {
		return err
	}
	out.block(w.carried)
	return cmp.Or(w.writeMargins(ctx, related), w.err)
}

func (w *wordReader) writeBlock(ctx context.Context, e *element) error {
	switch e.name {
	case "p":
		w.writeParagraph(ctx, e)
	case "tbl":
		w.inList = false
		w.out.block(w.carried)
		w.carried = ""
		w.out.table(w.rows(ctx, e))
	case "altChunk":
		w.out.block(placeholder("embedded document", ""))
	case "oMathPara":
		w.out.block(w.inline(ctx, e))
	case "sdtPr":
		if e.child("showingPlcHdr").isOn() {
			w.out.block("[not filled in:]")
		}
	default:
		for block := range e.below("p", "tbl") {
			if err := w.writeBlock(ctx, block); err != nil {
				return err
			}
		}
	}
	if w.out.full() {
		return errTooMuchText
	}
	return w.err
}

// paragraph returns the label, the depth in its list and the text of a paragraph. One whose
// end was deleted is no longer a paragraph: it takes no number, and its text goes to the next.
func (w *wordReader) paragraph(ctx context.Context, p *element, carried *string) (label string, depth int, text string) {
	mark := p.child("pPr", "rPr")
	if mark.child("del") != nil || mark.child("moveFrom") != nil {
		w.out.noteChanges()
		*carried = w.out.repeat(*carried) + w.inline(ctx, p)
		return "", 0, ""
	}
	// A hidden paragraph takes no number either.
	if !mark.child("vanish").isOn() || mark.child("specVanish").isOn() {
		label, depth = w.label(p)
	}
	text = strings.TrimSpace(*carried + w.inline(ctx, p))
	*carried = ""
	// A field whose code never ends must not hide the rest of the document.
	for _, field := range w.fields {
		field.inResult = true
	}
	if text == "" && !strings.HasPrefix(label, "- ") {
		return "", depth, strings.TrimSpace(label)
	}
	return label, depth, text
}

func (w *wordReader) writeParagraph(ctx context.Context, p *element) {
	label, indent, text := w.paragraph(ctx, p, &w.carried)
	if text == "" {
		return
	}
	level := w.headingLevel(p)
	isItem := label != "" && level == 0
	switch {
	case level > 0:
		w.out.block(strings.Repeat("#", min(level, 6)) + " " + label + text)
	case isItem:
		if !w.inList {
			w.out.gap()
		}
		w.out.line(strings.Repeat("  ", indent) + label + text)
	default:
		w.out.block(text)
	}
	w.inList = isItem
}

// property finds a setting of a paragraph in the paragraph itself or its style.
func (w *wordReader) property(p *element, path ...string) *element {
	path = append([]string{"pPr"}, path...)
	return cmp.Or(p.child(path...), w.inherited(p.child("pPr", "pStyle").attr("val"), path...))
}

// headingLevel counts from 1, and is 0 for a paragraph that is no heading.
func (w *wordReader) headingLevel(p *element) int {
	const bodyText = 9
	if outline := w.property(p, "outlineLvl"); outline != nil && outline.number("val") < bodyText {
		return max(outline.number("val"), 0) + 1
	}
	// Built-in styles have these names in every language.
	name := strings.ToLower(w.styles[p.child("pPr", "pStyle").attr("val")].child("name").attr("val"))
	if name == "title" {
		return 1
	}
	var level int
	_, _ = fmt.Sscanf(name, "heading %d", &level) // any other name leaves 0
	return max(level, 0)
}

// label counts a paragraph that is in a list, and returns its bullet or number and its depth.
func (w *wordReader) label(p *element) (label string, depth int) {
	id := w.property(p, "numPr", "numId").attr("val")
	depth = w.property(p, "numPr", "ilvl").number("val")
	if p.child("pPr", "numPr", "ilvl") == nil {
		depth = w.lists.depthOfStyle(id, p.child("pPr", "pStyle").attr("val"), depth)
	}
	depth = min(max(depth, 0), listLevels-1)
	return w.out.repeat(w.lists.next(id, depth)), depth
}

func (w *wordReader) rows(ctx context.Context, table *element) (rows [][]string) {
	blanks := func(n int) []string { return make([]string, min(max(n, 0), maxColumnSpan)) }
	for row := range table.below("tr") {
		if row.child("trPr", "del") != nil {
			w.out.noteChanges()
			continue
		}
		cells := blanks(row.child("trPr", "gridBefore").number("val"))
		for cell := range row.below("tc") {
			text := asAbove
			if merge := cell.child("tcPr", "vMerge"); merge == nil || merge.attr("val") == "restart" || cell.firstBelow("t") != nil {
				text = w.paragraphs(ctx, cell)
			}
			cells = append(cells, text)
			cells = append(cells, blanks(cell.child("tcPr", "gridSpan").number("val")-1)...)
		}
		rows = append(rows, cells)
	}
	return rows
}

// paragraphs returns the text of a cell, a text box or a note, with a line for each paragraph and each row of a table.
func (w *wordReader) paragraphs(ctx context.Context, container *element) string {
	var lines []string
	carried := ""
	for e := range container.below("p", "tbl", "showingPlcHdr") {
		switch e.name {
		case "tbl":
			for _, row := range w.rows(ctx, e) {
				lines = append(lines, strings.Join(row, " ¦ "))
			}
		case "showingPlcHdr":
			carried += "[not filled in:] "
		default:
			if label, _, text := w.paragraph(ctx, e, &carried); text != "" {
				lines = append(lines, label+text)
			}
		}
	}
	return strings.TrimSpace(strings.Join(append(lines, carried), "\n"))
}

// writeMargins adds what stands outside the body: notes, comments, headers and footers.
func (w *wordReader) writeMargins(ctx context.Context, related relations) error {
	seen := map[string]bool{} // each section of a document may repeat a header
	write := func(e *element) error {
		w.fields = nil
		text := w.paragraphs(ctx, e)
		switch e.name {
		case "hdr", "ftr":
			if text != "" && !seen[text] {
				w.out.block(map[string]string{"hdr": "[Header]\n", "ftr": "[Footer]\n"}[e.name] + text)
			}
			seen[text] = true
		case "comment":
			w.out.block(noteMark(e.name, e) + ": " + cmp.Or(e.attr("author"), "Somebody") + " wrote: " + text)
		default:
			if text != "" { // the lines that set notes off from the page are empty notes
				w.out.block(noteMark(e.name, e) + ": " + text)
			}
		}
		return nil
	}
	for _, kind := range []string{"footnotes", "endnotes", "comments", "header", "footer"} {
		for _, part := range related.targets(kind) {
			links, err := w.archive.relations(ctx, part)
			if err != nil {
				return err
			}
			w.links = links
			if err := w.archive.each(ctx, part, write, "footnote", "endnote", "comment", "hdr", "ftr"); err != nil {
				return err
			}
		}
	}
	return nil
}
