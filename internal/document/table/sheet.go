// Package table holds the sheets of a workbook or a CSV file, shows them as Markdown, and answers questions about them.
package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcps/mcps/internal/text/clip"
)

// MaxColumns is the width of a sheet in Excel.
const MaxColumns = 16384

// A Sheet holds only the cells that have something in them, so that one in a far corner costs nothing.
type Sheet struct {
	Number        int
	Name          string
	Hidden        bool
	Rows          []Row // in order
	HiddenColumns map[int]bool
	// Delimiter is that of a CSV file, and 0 in a workbook.
	Delimiter rune
}

// A Row has its cells in the order of their columns.
type Row struct {
	Number int
	Hidden bool
	Cells  []Cell
}

// A Kind is what a cell stores.
type Kind uint8

// The kinds.
const (
	Text         Kind = iota
	Number            // in Value
	Total             // a number that a formula adds up from the cell's own column
	Date              // in Value, as days from 1900
	Uncalculated      // a formula that was saved without its result
	Merged            // covered by the cell above, whose Text it has
)

// A Cell is one value.
type Cell struct {
	Text string // as its format shows it
	// Remark follows the text, with what else there is to know: a stored value, a formula or a link.
	Remark string
	Value  float64
	Column int32 // from 1
	Kind   Kind
}

// AddRemark puts a remark in brackets after any others.
func (c *Cell) AddRemark(remark string) { c.Remark += " (" + remark + ")" }

func (c Cell) shown() string {
	if c.Kind == Merged {
		return "(as above)"
	}
	return c.Text + c.Remark
}

// Find returns the place of a column's cell in the row, or where it would be.
func (r Row) Find(column int) (int, bool) {
	return slices.BinarySearchFunc(r.Cells, column, func(c Cell, column int) int { return int(c.Column) - column })
}

func (r Row) cell(column int) Cell {
	if i, found := r.Find(column); found {
		return r.Cells[i]
	}
	return Cell{}
}

// Columns returns those in use.
func (s *Sheet) Columns() (columns []int) {
	var used [MaxColumns + 1]bool
	for _, row := range s.Rows {
		for _, cell := range row.Cells {
			used[cell.Column] = true
		}
	}
	for column, isUsed := range used {
		if isUsed {
			columns = append(columns, column)
		}
	}
	return columns
}

// Lines yields a Markdown table. It has the sheet's own letters and numbers, since the first row may be a title and not a header.
func (s *Sheet) Lines(yield func(string) bool) {
	if len(s.Rows) == 0 {
		yield("It has no values.")
		return
	}
	columns := s.Columns()
	if !yield(s.letters(columns)) || !yield(Rule(len(columns)+1)) {
		return
	}
	for _, row := range s.Rows {
		if !yield(row.line(columns)) {
			return
		}
	}
}

func (s *Sheet) letters(columns []int) string {
	cells := []string{""}
	for _, column := range columns {
		cells = append(cells, markHidden(ColumnName(column), s.HiddenColumns[column]))
	}
	return Line(cells)
}

func (r Row) line(columns []int) string {
	cells := make([]string, 1, len(columns)+1)
	cells[0] = markHidden(strconv.Itoa(r.Number), r.Hidden)
	for _, column := range columns {
		cells = append(cells, r.cell(column).shown())
	}
	return Line(cells)
}

func markHidden(label string, hidden bool) string {
	if hidden {
		return label + " (hidden)"
	}
	return label
}

var inCell = strings.NewReplacer("|", `\|`, "\r\n", "<br>", "\n", "<br>", "\r", "<br>")

// Line returns one row of a Markdown table.
func Line(cells []string) string {
	var line strings.Builder
	for _, cell := range cells {
		line.WriteString("| ")
		cell = strings.TrimSpace(cell)
		if strings.ContainsAny(cell, "|\r\n") {
			cell = inCell.Replace(cell)
		}
		if cell != "" {
			line.WriteString(cell)
			line.WriteByte(' ')
		}
	}
	line.WriteByte('|')
	return line.String()
}

// Rule returns the line below the head of a Markdown table.
func Rule(width int) string { return strings.Repeat("|---", width) + "|" }

// Header returns the column letters and the row that names the columns, as two lines of the sheet's table.
func (s *Sheet) Header() string {
	if len(s.Rows) == 0 {
		return ""
	}
	columns := s.Columns()
	return s.letters(columns) + "\n" + s.Rows[s.HeaderIndex()].line(columns)
}

// Summary gives the sheet's size and header in one line.
func (s *Sheet) Summary() string {
	name := ""
	if s.Delimiter == 0 {
		name = markHidden(fmt.Sprintf("Sheet %d, %s", s.Number, s.Name), s.Hidden) + ": "
	}
	if len(s.Rows) == 0 {
		return name + "no values"
	}
	at := s.HeaderIndex()
	header := s.Rows[at]
	return fmt.Sprintf("%s%d columns, %d rows below row %d: %s", name, len(s.Columns()), len(s.Rows)-at-1, header.Number, header.names())
}

func (r Row) names() string {
	const mostNames, longestName = 60, 40
	var names []string
	for _, cell := range r.Cells[:min(len(r.Cells), mostNames)] {
		names = append(names, clip.Abbreviate(collapse(cell.Text), longestName))
	}
	if len(r.Cells) > mostNames {
		names = append(names, "…")
	}
	return strings.Join(names, " | ")
}

// headerSearch is how many rows at the top are looked at for the header.
const headerSearch = 50

// HeaderIndex returns the place in Rows of the likely header: the first row that is as full as most are. Titles are narrower.
func (s *Sheet) HeaderIndex() int {
	top := s.Rows[:min(len(s.Rows), headerSearch)]
	var widths []int
	for _, row := range top {
		widths = append(widths, len(row.Cells))
	}
	usual, _ := commonest(widths)
	at := slices.IndexFunc(top, func(r Row) bool { return len(r.Cells) >= usual })
	// A title can be as wide as a narrow table. Then a gap follows it, and then words above numbers.
	if at >= 0 && at+2 < len(top) && top[at+1].Number > top[at].Number+1 && len(top[at+1].Cells) >= usual {
		if !top[at+1].hasNumbers() && top[at+2].hasNumbers() {
			return at + 1
		}
	}
	// A header may have an empty corner, above the names of the rows.
	if at > 0 && len(top[at-1].Cells) == usual-1 && top[at-1].Cells[0].Column > top[at].Cells[0].Column {
		return at - 1
	}
	return max(at, 0)
}

// commonest returns the width over 1 that occurs most often, and how often. Of two, it takes the larger.
func commonest(widths []int) (width, count int) {
	counts := map[int]int{}
	for _, w := range widths {
		counts[w]++
		if w > 1 && (counts[w] > count || counts[w] == count && w > width) {
			width = w
			count = counts[w]
		}
	}
	return width, count
}

func collapse(text string) string { return strings.Join(strings.Fields(text), " ") }
