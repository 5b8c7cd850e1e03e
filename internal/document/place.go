package document

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcps/mcps/internal/document/table"
)

// A Part is a page, a slide, a sheet or a section.
type Part struct {
	// Line is that of its mark in the Markdown, from 1.
	Line int
	Name string
	// Sheet is set for a part of a workbook, and Columns are then those of its table.
	Sheet   *table.Sheet
	Columns []int
}

// PartAt returns the part that a line is in, or the zero Part.
func (t *Text) PartAt(line int) Part {
	next, _ := slices.BinarySearchFunc(t.Parts, line+1, func(p Part, line int) int { return p.Line - line })
	if next == 0 {
		return Part{}
	}
	return t.Parts[next-1]
}

// RowAt returns the row of a sheet that a line shows, if it shows one.
func (p Part) RowAt(line int) (table.Row, bool) {
	const linesAbove = 3 // the mark, the letters and the rule
	if at := line - p.Line - linesAbove; p.Sheet != nil && at >= 0 && at < len(p.Sheet.Rows) {
		return p.Sheet.Rows[at], true
	}
	return table.Row{}, false
}

// Place names where something is, as in Page 3 or Sales!B4, given its line and the text of that line up to it.
func (t *Text) Place(line int, before string) string {
	part := t.PartAt(line)
	row, isRow := part.RowAt(line)
	if !isRow {
		return part.Name
	}
	const barsBeforeCells = 2 // around the row's number
	at := strings.Count(before, "|") - strings.Count(before, `\|`) - barsBeforeCells
	column := part.Columns[min(max(at, 0), len(part.Columns)-1)]
	return part.Sheet.Name + "!" + table.ColumnName(column) + strconv.Itoa(row.Number)
}

// Size is about how many bytes of memory the text takes.
func (t *Text) Size() int {
	const perRow, perCell = 48, 64
	size := len(t.Markdown)
	for _, sheet := range t.Sheets {
		for _, row := range sheet.Rows {
			size += perRow + perCell*len(row.Cells)
		}
	}
	if t.Sheets != nil {
		size += len(t.Markdown) // the cells have their texts too
	}
	return size
}
