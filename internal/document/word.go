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
	w.lists = newWordLists(numbering)
	if err := a.each(ctx, main, w.writeBlock, "p", "tbl", "Fallback", "altChunk"); err != nil {
		return err
	}
	return w.writeMargins(ctx, related)
}

func (w *wordReader) writeBlock(e *element) error {
	switch e.name {
	case "p":
		w.writeParagraph(e)
	case "tbl":
		w.inList = false
		w.out.table(w.rows(e))
	case "altChunk":
		w.out.block(placeholder("embedded document", ""))
	}
	if w.out.full() {
		return errTooMuchText
	}
	return nil
}

func (w *wordReader) writeParagraph(p *element) {
	label, indent := w.label(p)
	text := strings.TrimSpace(w.inline(p))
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

// property finds a setting of a paragraph in the paragraph itself, its style, or a style on which that is based.
func (w *wordReader) property(p *element, path ...string) *element {
	const mostBases = 20 // styles can be based on each other in a ring
	if own := p.child("pPr").child(path...); own != nil {
		return own
	}
	style := w.styles[p.child("pPr", "pStyle").attr("val")]
	for i := 0; style != nil && i < mostBases; i++ {
		if inherited := style.child("pPr").child(path...); inherited != nil {
			return inherited
		}
		style = w.styles[style.child("basedOn").attr("val")]
	}
	return nil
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
	depth = min(max(w.property(p, "numPr", "ilvl").number("val"), 0), listLevels-1)
	return w.out.repeat(w.lists.next(w.property(p, "numPr", "numId").attr("val"), depth)), depth
}

func (w *wordReader) rows(table *element) (rows [][]string) {
	blanks := func(n int) []string { return make([]string, min(max(n, 0), maxColumnSpan)) }
	for row := range table.below("tr") {
		if row.child("trPr", "del") != nil {
			w.noteChanges()
			continue
		}
		cells := blanks(row.child("trPr", "gridBefore").number("val"))
		for cell := range row.below("tc") {
			cells = append(cells, w.paragraphs(cell))
			cells = append(cells, blanks(cell.child("tcPr", "gridSpan").number("val")-1)...)
		}
		rows = append(rows, cells)
	}
	return rows
}

// paragraphs returns the text of a cell, a text box or a note, with a line for each paragraph.
func (w *wordReader) paragraphs(container *element) string {
	var lines []string
	for p := range container.below("p") {
		label, _ := w.label(p)
		if text := strings.TrimSpace(w.inline(p)); text != "" {
			lines = append(lines, label+text)
		}
	}
	return strings.Join(lines, "\n")
}

// inline returns the text inside a paragraph, or inside a part of one.
func (w *wordReader) inline(parent *element) string {
	var text strings.Builder
	for _, e := range parent.children {
		switch e.name {
		case "pPr", "rPr", "rt": // settings, and the readings above Japanese words
		case "t":
			text.Write(e.text)
		case "tab", "ptab":
			text.WriteByte('\t')
		case "br", "cr":
			text.WriteByte('\n')
		case "noBreakHyphen":
			text.WriteByte('-')
		case "del", "moveFrom":
			w.noteChanges()
		case "ins", "moveTo":
			w.noteChanges()
			text.WriteString(w.inline(e))
		case "hyperlink":
			text.WriteString(w.out.link(w.inline(e), w.links[e.relationID()].target))
		case "footnoteReference", "endnoteReference", "commentReference":
			text.WriteString(noteMark(strings.TrimSuffix(e.name, "Reference"), e))
		case "drawing", "pict", "object":
			text.WriteString(w.drawing(e))
		case "oMath":
			w.out.Notes.Add("Equations are given as their characters, without their layout.")
			text.WriteString(w.inline(e))
		default:
			text.WriteString(w.inline(e))
		}
	}
	return text.String()
}

func (w *wordReader) noteChanges() {
	w.out.Notes.Add("Tracked changes are shown as if they had been accepted.")
}

func noteMark(kind string, note *element) string { return "[^" + kind + note.attr("id") + "]" }

func (w *wordReader) drawing(e *element) string {
	var boxes []string
	for box := range e.below("txbxContent") {
		boxes = append(boxes, w.paragraphs(box))
	}
	if len(boxes) > 0 {
		return "\n" + strings.Join(boxes, "\n") + "\n"
	}
	what := "picture"
	if e.firstBelow("chart") != nil {
		what = "chart"
	}
	described := e.firstBelow("docPr")
	return placeholder(what, cmp.Or(described.attr("descr"), described.attr("title")))
}

// writeMargins adds what stands outside the body: notes, comments, headers and footers.
func (w *wordReader) writeMargins(ctx context.Context, related relations) error {
	seen := map[string]bool{} // each section of a document may repeat a header
	write := func(e *element) error {
		text := w.paragraphs(e)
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
