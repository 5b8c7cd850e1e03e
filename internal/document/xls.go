package document

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"unicode/utf16"

	"github.com/mcps/mcps/internal/document/numfmt"
	"github.com/mcps/mcps/internal/document/table"
)

// An oldWorkbook is an .xls file of Excel 97–2003. No Go library for those is kept up.
type oldWorkbook struct {
	*cellReader
	codes  map[int]*numfmt.Format
	fonts  []oldFont
	sheets []oldSheet
}

type oldFont struct {
	look
	name string
}

type oldSheet struct {
	*sheetBuilder
	start int // in the stream
	rows  map[int]*table.Row
	texts []string // comments, text boxes and margins
	// waiting takes the text of a formula's result, which comes in a record of its own.
	waiting func(text string)
}

func readOldWorkbook(ctx context.Context, stream []byte, options Options, out *output) error {
	out.Kind = Workbook
	out.stored = 4 * len(stream) // a number takes six bytes here, and more as text
	if options.Formulas {
		out.Notes.Add("The formulas of an .xls file cannot be shown; save it as .xlsx.")
	}
	book := &oldWorkbook{cellReader: &cellReader{out: out, general: numfmt.Parse(""), struck: map[int]bool{}}, codes: map[int]*numfmt.Format{}}
	if err := book.eachRecord(ctx, stream, book.readGlobal); err != nil {
		return err
	}
	for _, sheet := range book.sheets {
		if sheet.start < 0 || sheet.start >= len(stream) {
			return errCutShort
		}
		err := book.eachRecord(ctx, stream[sheet.start:], func(r *xlsRecord) error { return book.readInSheet(&sheet, r) })
		if err != nil {
			return err
		}
		for _, number := range slices.Sorted(maps.Keys(sheet.rows)) {
			if err := sheet.addCells(*sheet.rows[number]); err != nil {
				return err
			}
		}
		sheet.write()
		for _, text := range sheet.texts {
			out.block(text)
		}
	}
	return nil
}

// eachRecord visits those of the part that a stream starts with, but not those of the charts inside it.
func (b *oldWorkbook) eachRecord(ctx context.Context, stream []byte, visit func(*xlsRecord) error) error {
	for depth := 0; ctx.Err() == nil; {
		r, rest, err := nextRecord(stream)
		if err != nil {
			return err
		}
		// Many sheets could name the same part.
		if !b.out.spend(len(stream) - len(rest)) {
			return errTooMuchText
		}
		stream = rest
		switch {
		case r.kind == xlsBegin:
			const excel97, chart = 0x600, 0x20
			if r.number(2) != excel97 && len(b.sheets) == 0 {
				return errExcel95
			}
			depth++
			if r.number(2) == chart {
				b.out.omit("charts")
				if depth == 1 { // it is the whole sheet
					return nil
				}
			}
		case r.kind == xlsEnd:
			depth--
			if depth <= 0 {
				return nil
			}
		case depth == 1:
			if err := visit(r); err != nil {
				return err
			}
			if r.short {
				b.out.omit("damaged records")
			}
		}
	}
	return ctx.Err()
}

func (b *oldWorkbook) readGlobal(r *xlsRecord) error {
	switch r.kind {
	case xlsPassword:
		return ErrEncrypted
	case xlsMacros:
		b.out.omit("macro projects")
	case xlsDate1904:
		b.from1904 = r.number(2) == 1
	case xlsFormat:
		id := r.number(2)
		b.codes[id] = numfmt.Parse(r.text(r.number(2)))
	case xlsFont:
		r.skip(2)
		flags := r.number(2)
		r.skip(4)
		shift := r.number(2)
		r.skip(4)
		b.fonts = append(b.fonts, oldFont{look{struck: flags&8 != 0, raised: shift == 1, lowered: shift == 2}, r.text(r.number(1))})
		if len(b.fonts) == 4 { // there is no font 4
			b.fonts = append(b.fonts, oldFont{})
		}
	case xlsStyle:
		b.struck[len(b.formats)] = b.font(r.number(2)).struck
		id := r.number(2)
		if b.codes[id] == nil {
			b.codes[id] = numfmt.Parse(numfmt.BuiltIn(id))
		}
		b.formats = append(b.formats, b.codes[id])
	case xlsSheet:
		start := r.number(4)
		hidden := r.number(1)&3 != 0
		const module = 6
		if r.number(1) == module {
			b.out.omit("sheets of macros")
			return nil
		}
		b.sheets = append(b.sheets, oldSheet{sheetBuilder: b.out.newSheet(r.text(r.number(1)), hidden), start: start, rows: map[int]*table.Row{}})
	case xlsTexts:
		r.skip(8) // counts, which programs get wrong
		for len(r.data)+len(r.more) > 0 && !r.short {
			b.shared = append(b.shared, b.richText(r.richText(r.number(2))))
		}
	}
	return nil
}

func (b *oldWorkbook) font(number int) oldFont {
	if number < len(b.fonts) {
		return b.fonts[number]
	}
	return oldFont{}
}

func (b *oldWorkbook) richText(units []uint16, changes []fontChange) string {
	var text spans
	var font oldFont
	done := 0
	for _, change := range append(changes, fontChange{at: len(units)}) {
		end := min(max(change.at, done), len(units))
		text.add(inFont(string(utf16.Decode(units[done:end])), font.name), font.look)
		done = end
		font = b.font(change.font)
	}
	return b.out.markdown(text)
}

func (s *oldSheet) row(index int) *table.Row {
	if s.rows[index] == nil {
		s.rows[index] = &table.Row{Number: index + 1}
	}
	return s.rows[index]
}

func (b *oldWorkbook) readInSheet(s *oldSheet, r *xlsRecord) error {
	switch r.kind {
	case xlsNumber, xlsShort, xlsShortRun, xlsSharedLabel, xlsLabel, xlsRichLabel, xlsBoolean, xlsFormula:
		b.readCells(s, r)
	case xlsFormulaText:
		if s.waiting != nil {
			s.waiting(r.text(r.number(2)))
		}
		s.waiting = nil
	case xlsRow:
		row := s.row(r.number(2))
		r.skip(10)
		row.Hidden = r.number(1)&0x20 != 0
	case xlsColumns:
		first, last := r.number(2), r.number(2)
		r.skip(4)
		if r.number(1)&1 != 0 {
			s.hideColumns(first+1, last+1)
		}
	case xlsMerged:
		for count := r.number(2); count > 0 && !r.short; count-- {
			s.merged = append(s.merged, r.area())
		}
	case xlsLink:
		b.readLink(s, r)
	case xlsHeader, xlsFooter:
		if len(r.data) > 2 {
			if text := marginText(r.text(r.number(2))); text != "" {
				s.texts = append(s.texts, "Printed in the margin: "+text)
			}
		}
	case xlsTextBox:
		r.skip(10)
		if length := r.number(2); length > 0 {
			r.data = nil // the text starts in the next piece
			s.texts = append(s.texts, "Comment or text box: "+r.text(length))
		}
	case xlsObject:
		const chart, textBox, comment = 5, 6, 25
		r.skip(4)
		if kind := r.number(2); kind != chart && kind != textBox && kind != comment {
			b.out.omit("pictures, shapes and form controls")
		}
	}
	return nil
}

func (r *xlsRecord) area() table.Area {
	return table.Area{Top: r.number(2) + 1, Bottom: r.number(2) + 1, Left: r.number(2) + 1, Right: r.number(2) + 1}
}

func (b *oldWorkbook) readLink(s *oldSheet, r *xlsRecord) {
	const hasTarget, hasPlace, hasLabel, hasFrame, isText, webAddress = 0x1, 0x8, 0x10, 0x80, 0x100, 0x79EAC9E0
	link := cellLink{area: r.area()}
	r.skip(20)
	flags := r.number(4)
	for _, flag := range []int{hasLabel, hasFrame} {
		if flags&flag != 0 {
			r.wideText(r.number(4))
		}
	}
	switch {
	case flags&hasTarget == 0:
	case flags&isText != 0:
		link.address = r.wideText(r.number(4))
	case r.number(4) == webAddress:
		r.skip(12)
		link.address = r.wideText(r.number(4) / 2)
	default:
		b.out.omit("links to files")
		return
	}
	if flags&hasPlace != 0 {
		link.address += "#" + r.wideText(r.number(4))
	}
	s.linked = append(s.linked, link)
}

func (b *oldWorkbook) readCells(s *oldSheet, r *xlsRecord) {
	row := s.row(r.number(2))
	for column := r.number(2) + 1; column <= table.MaxColumns; column++ {
		style := r.number(2)
		format := b.general
		if style < len(b.formats) {
			format = b.formats[style]
		}
		add := func(cell table.Cell) {
			cell.Column = int32(column)
			if b.struck[style] && cell.Text != "" {
				cell.AddRemark("struck out")
			}
			row.Cells = append(row.Cells, cell)
		}
		switch r.kind {
		case xlsNumber:
			add(numberCell(math.Float64frombits(r.bits()), format, b.from1904))
		case xlsShort, xlsShortRun:
			add(numberCell(r.shortNumber(), format, b.from1904))
		case xlsSharedLabel:
			add(b.sharedCell(r.number(4), format))
		case xlsLabel, xlsRichLabel:
			add(textCell(r.text(r.number(2)), format))
		case xlsBoolean:
			add(booleanOrError(r.number(1), r.number(1) != 0))
		case xlsFormula:
			// A result that is no number is marked in the top bytes, with its kind in the lowest.
			const text, boolean, failure = 0, 1, 2
			switch bits := r.bits(); {
			case bits>>48 != 0xFFFF:
				add(numberCell(math.Float64frombits(bits), format, b.from1904))
			case bits&0xFF == text:
				s.waiting = func(result string) { add(textCell(result, format)) }
			case bits&0xFF == boolean, bits&0xFF == failure:
				add(booleanOrError(int(bits>>16&0xFF), bits&0xFF == failure))
			}
		}
		const styleAndNumber = 6
		if r.kind != xlsShortRun || len(r.data) < styleAndNumber {
			return
		}
	}
}

func booleanOrError(value int, isError bool) table.Cell {
	if !isError {
		return booleanCell(value != 0)
	}
	names := map[int]string{0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!"}
	return table.Cell{Text: cmp.Or(names[value], "#N/A")}
}
