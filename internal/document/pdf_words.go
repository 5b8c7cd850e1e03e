package document

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"

	"github.com/mcps/mcps/internal/document/layout"
)

func (p openedPDF) pageText(index int, out *output) (string, error) {
	var marks pageMarks
	var words []pdfWord
	err := p.withPage(index, func(page requests.Page) (err error) {
		marks, err = p.readMarks(page, out)
		if err == nil && !marks.flattened {
			words, err = p.words(page)
		}
		return err
	})
	if err == nil && marks.flattened {
		err = p.withPage(index, func(page requests.Page) (err error) {
			words, err = p.words(page)
			return err
		})
	}
	if err != nil {
		return "", err
	}
	text := append(arrange(marks.apply(words)), marks.comments...)
	return strings.TrimSpace(strings.Join(text, "\n")), nil
}

// A direction is that in which a word runs on the page.
type direction int

const (
	undecided direction = iota // a single character
	across
	upwards
	downwards
	upsideDown
)

type pdfWord struct {
	layout.Word
	direction direction
}

// arrange lays out the words of each direction apart, starting with the commonest.
func arrange(words []pdfWord) (texts []string) {
	counts := map[direction]int{}
	for _, word := range words {
		counts[word.direction]++
	}
	directions := []direction{across, upwards, downwards, upsideDown}
	slices.SortStableFunc(directions, func(a, b direction) int { return counts[b] - counts[a] })
	for _, d := range directions {
		var turned []layout.Word
		for _, word := range words {
			if cmp.Or(word.direction, directions[0]) == d {
				turned = append(turned, layout.Word{Box: d.turn(word.Box), Text: word.Text})
			}
		}
		if len(turned) > 0 {
			texts = append(texts, layout.Text(turned))
		}
	}
	return texts
}

// turn returns where a box is once the page has been turned so that the text runs across.
func (d direction) turn(b layout.Box) layout.Box {
	switch d {
	case upwards:
		return layout.Box{Left: b.Bottom, Right: b.Top, Bottom: -b.Right, Top: -b.Left}
	case downwards:
		return layout.Box{Left: -b.Top, Right: -b.Bottom, Bottom: b.Left, Top: b.Right}
	case upsideDown:
		return layout.Box{Left: -b.Right, Right: -b.Left, Bottom: -b.Top, Top: -b.Bottom}
	}
	return b
}

func boxOf(r structs.FPDF_FS_RECTF) layout.Box {
	return layout.Box{
		Left: float64(min(r.Left, r.Right)), Right: float64(max(r.Left, r.Right)),
		Bottom: float64(min(r.Bottom, r.Top)), Top: float64(max(r.Bottom, r.Top)),
	}
}

// A textPage asks the engine about the characters of a page, and keeps its first error.
type textPage struct {
	engine pdfium.Pdfium
	handle references.FPDF_TEXTPAGE
	chars  []rune
	err    error
}

func (p openedPDF) words(page requests.Page) (words []pdfWord, err error) {
	loaded, err := p.engine.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return nil, err
	}
	t := &textPage{engine: p.engine, handle: loaded.TextPage}
	if err := t.readChars(); err != nil {
		return nil, err
	}
	start := 0
	for i, r := range append(t.chars, ' ') {
		// These are how PDFium marks a hyphen at the end of a line.
		isHyphen := r == 2 || r == 0xFFFE
		if !isHyphen && r != 0 && !unicode.IsSpace(r) {
			continue
		}
		if i > start {
			words = t.appendWords(words, start, i)
			if isHyphen {
				words[len(words)-1].Text += layout.SoftHyphen
			}
		}
		start = i + 1
	}
	_, err = p.engine.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: t.handle})
	return words, cmp.Or(t.err, err)
}

func (t *textPage) readChars() error {
	count, err := t.engine.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: t.handle})
	if err != nil || count.Count <= 0 {
		return err
	}
	whole, err := t.engine.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: t.handle, Count: count.Count})
	if err != nil {
		return err
	}
	t.chars = []rune(whole.Text)
	if len(t.chars) == count.Count {
		return nil
	}
	// The text lacks some characters that have a place, so each has to be asked for, which is slower.
	t.chars = make([]rune, count.Count)
	for i := range t.chars {
		one, err := t.engine.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: t.handle, Index: i})
		if err != nil {
			return err
		}
		t.chars[i] = rune(one.Unicode)
	}
	return nil
}

func (t *textPage) box(index int) layout.Box {
	got, err := t.engine.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: t.handle, Index: index})
	if err != nil {
		t.err = cmp.Or(t.err, err)
		return layout.Box{}
	}
	return boxOf(got.Rect)
}

func (t *textPage) text(start, end int) string {
	var units []uint16
	for i, r := range t.chars[start:end] {
		switch {
		case r>>8 == 0xF0:
			units = append(units, utf16.Encode([]rune(inFont(string(r), t.symbolFont(start+i))))...)
		case utf16.IsSurrogate(r):
			units = append(units, uint16(r))
		case unicode.IsControl(r): // the file does not say which character it draws
			units = append(units, unicode.ReplacementChar)
		default:
			units = utf16.AppendRune(units, r)
		}
	}
	return string(utf16.Decode(units))
}

// symbolFont returns the name of a character's font if that is one whose codes are known.
func (t *textPage) symbolFont(index int) string {
	info, err := t.engine.FPDFText_GetFontInfo(&requests.FPDFText_GetFontInfo{TextPage: t.handle, Index: index})
	if err != nil {
		return ""
	}
	// A name is such as ABCDEF+Wingdings2-Regular.
	for _, font := range []string{"wingdings 2", "wingdings 3", "wingdings", "webdings", "symbol"} {
		if strings.Contains(strings.ToLower(strings.ReplaceAll(info.FontName, " ", "")), strings.ReplaceAll(font, " ", "")) {
			return font
		}
	}
	return ""
}

// appendWords adds the characters from start to end. A call to the engine is slow, so as a rule only the ends are looked at.
func (t *textPage) appendWords(words []pdfWord, start, end int) []pdfWord {
	first := t.box(start)
	if end-start == 1 {
		return t.appendWord(words, pdfWord{Word: layout.Word{Box: first, Text: t.text(start, end)}})
	}
	last := t.box(end - 1)
	word := pdfWord{layout.Word{Box: first.Union(last), Text: t.text(start, end)}, across}
	right, up := last.Left-first.Left, last.Bottom-first.Bottom
	isLevel := math.Abs(up) < first.Height()/10
	switch {
	case first == last: // a ligature
		word.direction = undecided
	case math.Abs(right) < math.Abs(up)/10 && up > 0:
		word.direction = upwards
	case math.Abs(right) < math.Abs(up)/10:
		word.direction = downwards
	case isLevel && right < 0 && !strings.ContainsFunc(word.Text, func(r rune) bool { return r >= 0x590 }):
		word.direction = upsideDown // Hebrew and Arabic, which run leftwards anyway, start at U+0590
	case !isLevel || hasDigitInside(t.chars[start:end]):
		return t.appendShifted(words, start, end)
	}
	return t.appendWord(words, word)
}

// hasDigitInside is true of a word such as H2O or "106,", whose ends do not show that a digit is raised or lowered.
func hasDigitInside(chars []rune) bool {
	return !unicode.IsDigit(chars[len(chars)-1]) && slices.ContainsFunc(chars[1:], unicode.IsDigit)
}

// appendShifted looks at each character, to mark those that are raised or lowered, and to divide a word that is on two lines.
func (t *textPage) appendShifted(words []pdfWord, start, end int) []pdfWord {
	base := t.box(start)
	var text spans
	finish := func() {
		words = t.appendWord(words, pdfWord{layout.Word{Box: base, Text: (&output{}).markdown(text)}, across})
		text = nil
	}
	for i := start; i < end; i++ {
		size := 1
		if utf16.IsSurrogate(t.chars[i]) && i+1 < end {
			size = 2
		}
		box := t.box(i)
		if box.Bottom > base.Top || box.Top < base.Bottom+base.Height()/5 {
			finish()
			base = box
		}
		// A word may start with what is raised, as a footnote does with its number.
		if l := shiftOf(base, box); len(text) == 1 && text[0].look == (look{}) && l != (look{}) {
			text[0].look = l
			base.Bottom = box.Bottom
			base.Top = box.Top
		}
		text.add(t.text(i, i+size), shiftOf(box, base))
		base.Left = min(base.Left, box.Left)
		base.Right = max(base.Right, box.Right)
		i += size - 1
	}
	finish()
	return words
}

// shiftOf tells whether a box is smaller than that of the ordinary text, and above or below its line.
func shiftOf(box, base layout.Box) look {
	isSmall := box.Height() < 0.85*base.Height() && box.Height() > 0.4*base.Height()
	up := (box.Bottom - base.Bottom) / base.Height()
	return look{raised: isSmall && up > 0.25, lowered: isSmall && up < -0.02}
}

// appendWord joins a number to the word before it if it is that word's exponent, which PDFium may have set apart.
func (t *textPage) appendWord(words []pdfWord, word pdfWord) []pdfWord {
	if len(words) == 0 || strings.Trim(word.Text, "0123456789-−+") != "" {
		return append(words, word)
	}
	before := &words[len(words)-1]
	l := shiftOf(word.Box, before.Box)
	touches := math.Abs(word.Left-before.Right) < before.Height()/6 && word.Bottom < before.Top && word.Top > before.Bottom
	if !touches || l == (look{}) {
		return append(words, word)
	}
	before.Text += span{l, []byte(word.Text)}.marked()
	before.Right = word.Right
	return words
}
