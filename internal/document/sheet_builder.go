package document

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/document/numfmt"
	"github.com/mcps/mcps/internal/document/table"
)

// asAbove stands in a cell that is merged with the one above it.
const asAbove = "(as above)"

// A sheetBuilder gathers one sheet of a workbook, in whichever format that is stored.
type sheetBuilder struct {
	sheet  *table.Sheet
	out    *output
	merged []table.Area
	linked []cellLink
	size   int // of the table that the cells make, at least
}

type cellLink struct {
	area    table.Area
	address string
}

func (o *output) newSheet(name string, hidden bool) *sheetBuilder {
	sheet := &table.Sheet{Number: len(o.Sheets) + 1, Name: name, Hidden: hidden, HiddenColumns: map[int]bool{}}
	o.Sheets = append(o.Sheets, sheet)
	return &sheetBuilder{sheet: sheet, out: o}
}

func (b *sheetBuilder) hideColumns(first, last int) {
	last = min(last, table.MaxColumns)
	if first < 1 || !b.out.spend(max(last-first, 0)) {
		return
	}
	for column := first; column <= last; column++ {
		b.sheet.HiddenColumns[column] = true
	}
}

// addCells adds those cells of a row that have something in them.
func (b *sheetBuilder) addCells(row table.Row) error {
	row.Cells = slices.DeleteFunc(row.Cells, func(c table.Cell) bool { return strings.TrimSpace(c.Text) == "" && c.Remark == "" })
	if len(row.Cells) == 0 {
		return nil
	}
	if cap(row.Cells) > 2*len(row.Cells) {
		row.Cells = slices.Clone(row.Cells)
	}
	slices.SortStableFunc(row.Cells, func(a, b table.Cell) int { return int(a.Column - b.Column) })
	for _, cell := range row.Cells {
		b.size += len("|  ") + len(cell.Text) + len(cell.Remark)
	}
	if b.out.text.Len()+b.size > b.out.limit() {
		return errTooMuchText
	}
	b.sheet.Rows = append(b.sheet.Rows, row)
	return nil
}

// numberCell shows a number in its format, and gives the stored value too where that differs.
func numberCell(value float64, format *numfmt.Format, from1904 bool) table.Cell {
	cell := table.Cell{Kind: table.Number, Value: value, Text: format.Number(value, from1904)}
	if stored := format.Stored(value, cell.Text, from1904); stored != "" {
		cell.AddRemark("stored " + stored)
	}
	if format.IsDate() && !format.IsDuration() {
		cell.Kind = table.Date
		cell.Value = numfmt.From1900(value, from1904)
	}
	return cell
}

func textCell(text string, format *numfmt.Format) table.Cell {
	cell := table.Cell{Text: format.Text(text)}
	if !strings.Contains(cell.Text, text) {
		cell.AddRemark("stored " + text)
	}
	return cell
}

// rowsIn returns those that an area reaches. What that costs is counted, since areas may overlap without end.
func (b *sheetBuilder) rowsIn(area table.Area) []table.Row {
	byNumber := func(r table.Row, number int) int { return r.Number - number }
	from, _ := slices.BinarySearchFunc(b.sheet.Rows, area.Top, byNumber)
	to, _ := slices.BinarySearchFunc(b.sheet.Rows, area.Bottom+1, byNumber)
	if to < from || !b.out.spend(to-from) {
		return nil
	}
	return b.sheet.Rows[from:to]
}

func (b *sheetBuilder) merge(area table.Area) {
	rows := b.rowsIn(area)
	if len(rows) == 0 || rows[0].Number != area.Top {
		return
	}
	at, found := rows[0].Find(area.Left)
	if !found {
		return
	}
	first := &rows[0].Cells[at]
	first.AddRemark("merged " + area.String())
	for i := 1; i < len(rows); i++ {
		if at, found := rows[i].Find(area.Left); !found && b.out.spend(len(asAbove)) {
			covered := table.Cell{Column: first.Column, Kind: table.Merged, Text: first.Text}
			rows[i].Cells = slices.Insert(rows[i].Cells, at, covered)
		}
	}
}

// link puts an address in the first cell of its area, and reports whether there is one.
func (b *sheetBuilder) link(link cellLink) bool {
	for _, row := range b.rowsIn(link.area) {
		if at, _ := row.Find(link.area.Left); at < len(row.Cells) && int(row.Cells[at].Column) <= link.area.Right {
			if link.address != row.Cells[at].Text && link.address != "" {
				row.Cells[at].AddRemark("link " + b.out.repeat(link.address))
			}
			return true
		}
	}
	return false
}

func (b *sheetBuilder) write() {
	slices.SortStableFunc(b.sheet.Rows, func(x, y table.Row) int { return x.Number - y.Number })
	for _, area := range b.merged {
		b.merge(area)
	}
	loose := slices.DeleteFunc(b.linked, b.link)
	hidden := ""
	if b.sheet.Hidden {
		hidden = ", hidden"
	}
	b.out.mark("Sheet %d%s: %s", b.sheet.Number, hidden, b.sheet.Name)
	part := &b.out.Parts[len(b.out.Parts)-1]
	part.Sheet = b.sheet
	part.Columns = b.sheet.Columns()
	for line := range b.sheet.Lines {
		if b.out.full() {
			return
		}
		b.out.line(line)
	}
	for _, link := range loose {
		b.out.block("Link on " + link.area.String() + ": " + link.address)
	}
}

var marginCodes = regexp.MustCompile(`&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|[A-Za-z])`)

// marginText returns the words of a sheet's header or footer, without the codes for its fonts and its page number.
func marginText(coded string) string {
	text := marginCodes.ReplaceAllString(strings.ReplaceAll(coded, "&&", "\x00"), " ")
	return strings.Join(strings.Fields(strings.ReplaceAll(text, "\x00", "&")), " ")
}
