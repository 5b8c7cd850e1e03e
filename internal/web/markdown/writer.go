package markdown

import (
	"slices"
	"strings"
)

// A gap is what separates two words.
type gap int

const (
	noGap gap = iota
	spaceGap
	lineBreak
	paragraphBreak
)

// An indent starts each line of a list item, a quote or a heading.
type indent struct {
	first, rest string
	used        bool
}

// A mark encloses text, as emphasis or a link does.
type mark struct {
	opening, closing string
	written          bool // the opening, on this line
	spent            bool
}

// A writer holds back gaps, indents and marks until a word follows, so that an empty element leaves no trace.
type writer struct {
	out       strings.Builder
	gap       gap
	indents   []indent
	marks     []mark
	oneLine   bool // in a heading or a cell
	inCell    bool
	afterItem bool // the last line is part of a list item
}

func (w *writer) space() { w.gap = max(w.gap, spaceGap) }

func (w *writer) separate(g gap) {
	if w.oneLine {
		g = spaceGap
	}
	w.gap = max(w.gap, g)
}

// text writes words with their white space collapsed.
func (w *writer) text(text string) {
	if strings.TrimLeft(text, whiteSpace) != text {
		w.space()
	}
	first := true
	for word := range strings.FieldsSeq(text) {
		if !first {
			w.space()
		}
		first = false
		startsLine := !w.oneLine && (w.gap >= lineBreak || w.out.Len() == 0)
		if startsLine && len(w.marks) == 0 && (strings.Trim(word, "#") == "" || strings.HasPrefix(word, "```")) {
			word = `\` + word
		}
		w.word(word)
	}
	if strings.TrimRight(text, whiteSpace) != text {
		w.space()
	}
}

const whiteSpace = " \t\r\n\f\u00a0\u2002\u2003\u2009\u202f\u3000"

func (w *writer) word(word string) {
	w.writeGap()
	for i := range w.marks {
		if m := &w.marks[i]; !m.written && !m.spent {
			w.out.WriteString(m.opening)
			m.written = true
		}
	}
	if w.inCell {
		word = strings.ReplaceAll(word, "|", `\|`)
	}
	w.out.WriteString(word)
}

// verbatim writes whole lines.
func (w *writer) verbatim(lines string) {
	for line := range strings.SplitSeq(lines, "\n") {
		if w.out.Len() > MaxSize {
			return
		}
		w.separate(lineBreak)
		w.writeGap()
		w.out.WriteString(line)
	}
}

func (w *writer) writeGap() {
	switch {
	case w.out.Len() == 0:
		w.writeIndents()
	case w.gap == spaceGap:
		w.out.WriteByte(' ')
	case w.gap >= lineBreak:
		w.closeMarks()
		// The first block in a list item needs no empty line before the item's marker.
		startsItem := slices.ContainsFunc(w.indents, indent.isNewItem)
		if w.gap == paragraphBreak && (!startsItem || !w.afterItem) {
			w.writeEmptyLine()
		}
		w.out.WriteByte('\n')
		w.writeIndents()
	}
	w.gap = noGap
}

func (i indent) isItem() bool    { return strings.HasPrefix(i.rest, " ") }
func (i indent) isNewItem() bool { return i.isItem() && !i.used }

func (w *writer) writeEmptyLine() {
	var line strings.Builder
	for _, i := range w.indents {
		if i.used {
			line.WriteString(i.rest)
		}
	}
	w.out.WriteString("\n" + strings.TrimRight(line.String(), " "))
}

func (w *writer) writeIndents() {
	for i := range w.indents {
		if in := &w.indents[i]; in.used {
			w.out.WriteString(in.rest)
		} else {
			w.out.WriteString(in.first)
			in.used = true
		}
	}
	w.afterItem = slices.ContainsFunc(w.indents, indent.isItem)
}

// closeMarks ends the marks at the end of a line. Emphasis starts again on the next, but a link
// around many lines, as around a product's card, gives its address once.
func (w *writer) closeMarks() {
	for i := range slices.Backward(w.marks) {
		if m := &w.marks[i]; m.written {
			w.out.WriteString(m.closing)
			m.written = false
			m.spent = m.opening != m.closing
		}
	}
}

// marked encloses whatever content writes.
func (w *writer) marked(opening, closing string, content func()) {
	if len(w.marks) == maxIndent {
		content()
		return
	}
	w.marks = append(w.marks, mark{opening: opening, closing: closing})
	content()
	if w.marks[len(w.marks)-1].written {
		w.out.WriteString(closing)
	}
	w.marks = w.marks[:len(w.marks)-1]
}

func (w *writer) isOpen(opening string) bool {
	return slices.ContainsFunc(w.marks, func(m mark) bool { return m.opening == opening })
}
