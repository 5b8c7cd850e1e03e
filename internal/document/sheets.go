package document

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// maxColumns is the width of a sheet in Excel.
const maxColumns = 16384

func readWorkbook(ctx context.Context, a *archive, main string, out *output) error {
	out.Kind = Workbook
	related, err := a.relations(ctx, main)
	if err != nil {
		return err
	}
	listed, err := a.all(ctx, main, "workbookPr", "sheet")
	if err != nil {
		return err
	}
	cells, err := newCellReader(ctx, a, related, out)
	if err != nil {
		return err
	}
	number := 0
	for _, e := range listed {
		if e.name == "workbookPr" {
			cells.from1904 = cells.from1904 || e.flag("date1904")
			continue
		}
		number++
		hidden := ""
		if state := e.attr("state"); state != "" && state != "visible" {
			hidden = ", hidden"
		}
		out.mark("Sheet %d%s: %s", number, hidden, e.attr("name"))
		part := related[e.relationID()].target
		if part == "" {
			return fmt.Errorf("sheet %d is missing", number)
		}
		if err := writeSheet(ctx, a, part, cells, out); err != nil {
			return err
		}
	}
	return nil
}

// A sheet holds only the cells that show something, so that one in a far corner costs nothing.
type sheet struct {
	rows    []sheetRow
	columns map[int]bool // those in use, from 1
	hidden  [maxColumns + 1]bool
	lastRow int
	size    int // of the table that the cells make, at least
}

type sheetRow struct {
	label string
	cells []sheetCell
}

type sheetCell struct {
	column int
	text   string
}

func writeSheet(ctx context.Context, a *archive, part string, cells *cellReader, out *output) error {
	s := &sheet{columns: map[int]bool{}}
	err := a.each(ctx, part, func(e *element) error {
		switch e.name {
		case "row":
			return s.addRow(e, cells)
		case "drawing":
			out.Notes.Add("Charts and pictures are left out.")
		case "col":
			for column := max(e.number("min"), 1); e.flag("hidden") && column <= min(e.number("max"), maxColumns); column++ {
				s.hidden[column] = true
			}
		}
		return nil
	}, "row", "col", "drawing")
	if err != nil {
		return err
	}
	s.write(out)
	related, err := a.relations(ctx, part)
	if err != nil {
		return err
	}
	return a.each(ctx, related.first("comments"), func(comment *element) error {
		out.block("Comment on " + comment.attr("ref") + ": " + richText(comment))
		return nil
	}, "comment")
}

// addRow takes a row or cell that does not give its position to follow the last.
func (s *sheet) addRow(e *element, cells *cellReader) error {
	s.lastRow++
	if number := e.number("r"); number > 0 {
		s.lastRow = number
	}
	row := sheetRow{label: markHidden(strconv.Itoa(s.lastRow), e.flag("hidden"))}
	column := 0
	for cell := range e.below("c") {
		column++
		if named := columnNumber(cell.attr("r")); named > 0 {
			column = named
		}
		if column > maxColumns {
			return fmt.Errorf("row %d has a cell beyond the last column", s.lastRow)
		}
		text := cells.text(cell)
		if strings.TrimSpace(text) == "" {
			continue
		}
		row.cells = append(row.cells, sheetCell{column, text})
		s.columns[column] = true
		s.size += len("|  ") + len(text)
		if s.size > maxText {
			return errTooMuchText
		}
	}
	if len(row.cells) > 0 {
		s.rows = append(s.rows, row)
	}
	return nil
}

// write gives the table the sheet's own letters and numbers, since its first row may be a title and not a head.
func (s *sheet) write(out *output) {
	if len(s.rows) == 0 {
		out.line("It has no values.")
		return
	}
	head := []string{""}
	places := map[int]int{}
	for _, column := range slices.Sorted(maps.Keys(s.columns)) {
		places[column] = len(head)
		head = append(head, markHidden(columnName(column), s.hidden[column]))
	}
	out.tableHead(head)
	cells := make([]string, len(head))
	for _, row := range s.rows {
		if out.full() {
			return
		}
		clear(cells)
		cells[0] = row.label
		for _, cell := range row.cells {
			cells[places[cell.column]] = cell.text
		}
		out.tableRow(cells)
	}
}

func markHidden(label string, hidden bool) string {
	if hidden {
		return label + " (hidden)"
	}
	return label
}

// columnNumber returns 28 for the cell AB7, and 0 for a reference that names no column.
func columnNumber(reference string) (number int) {
	for _, letter := range strings.ToUpper(reference) {
		if letter < 'A' || letter > 'Z' || number > maxColumns {
			break
		}
		number = number*26 + int(letter-'A') + 1
	}
	return number
}

func columnName(number int) string {
	if number == 0 {
		return ""
	}
	return columnName((number-1)/26) + string(rune('A'+(number-1)%26))
}
