package document

import (
	"cmp"
	"context"
	"encoding/xml"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcps/mcps/internal/document/numfmt"
	"github.com/mcps/mcps/internal/document/table"
)

// An openSheet is the sheet that is being read, and how far.
type openSheet struct {
	*sheetBuilder
	rows, columns int
}

// readSheets goes row by row, since all the sheets are in one part, which may be too large to hold.
func (r *openReader) readSheets(ctx context.Context) error {
	r.out.Kind = Workbook
	content, err := r.archive.open("content.xml")
	if err != nil {
		return err
	}
	defer content.Close()
	var sheet *openSheet
	var appendixErr error
	finish := func() {
		if sheet != nil {
			sheet.write()
			appendixErr = cmp.Or(appendixErr, r.writeAppendix(ctx))
		}
	}
	enter := func(start xml.StartElement) {
		if e := (&element{attrs: start.Attr}); start.Name.Local == "table" {
			finish()
			hidden := r.styles[e.attr("style-name")].child("table-properties").attr("display") == "false"
			sheet = &openSheet{sheetBuilder: r.out.newSheet(e.attr("name"), hidden)}
		}
	}
	names := []string{"style", "table-row", "table-column", "shapes"}
	err = eachElement(ctx, content, names, enter, func(e *element) error {
		switch {
		case r.takeStyle(e) || sheet == nil:
		case e.name == "shapes":
			r.notes = append(r.notes, r.blocks(e))
		case e.name == "table-row":
			return r.addRows(sheet, e)
		default:
			first := sheet.columns + 1
			sheet.columns += repeats(e, "number-columns-repeated")
			if isCollapsed(e) {
				sheet.hideColumns(first, sheet.columns)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	finish()
	return appendixErr
}

func repeats(e *element, attribute string) int { return min(max(e.number(attribute), 1), 1<<24) }

func isCollapsed(e *element) bool {
	return e.attr("visibility") != "" && e.attr("visibility") != "visible"
}

// addRows adds a row as often as it is repeated. Equal neighbours, and all the empty rest of a sheet, are stored once.
func (r *openReader) addRows(sheet *openSheet, e *element) error {
	first := sheet.rows + 1
	sheet.rows += repeats(e, "number-rows-repeated")
	var cells []table.Cell
	column := 1
	for stored := range e.below("table-cell", "covered-table-cell") {
		cell := r.cell(stored, column, first)
		right := column + repeats(stored, "number-columns-spanned") - 1
		bottom := first + repeats(stored, "number-rows-spanned") - 1
		if right > column || bottom > first {
			sheet.merged = append(sheet.merged, table.Area{Left: column, Top: first, Right: right, Bottom: bottom})
		}
		next := column + repeats(stored, "number-columns-repeated")
		for ; cell.Text+cell.Remark != "" && column < min(next, table.MaxColumns+1); column++ {
			cell.Column = int32(column)
			cells = append(cells, cell)
		}
		column = next
	}
	// A few bytes can ask for millions of cells, so each is counted at what it takes in memory.
	const cellSize = 48
	if !r.out.spend((sheet.rows - first) * len(cells) * cellSize) {
		return errTooMuchText
	}
	for number := first; number <= sheet.rows && len(cells) > 0; number++ {
		if err := sheet.addCells(table.Row{Number: number, Hidden: isCollapsed(e), Cells: slices.Clone(cells)}); err != nil {
			return err
		}
	}
	return nil
}

var openReference = regexp.MustCompile(`\[\.([^\]:]+)(?:(:)\.([^\]]+))?\]`)

func (r *openReader) cell(stored *element, column, row int) table.Cell {
	var lines []string
	for _, e := range stored.children {
		if e.name == "p" {
			lines = append(lines, r.inline(e))
			continue
		}
		if text := r.blocks(e); text != "" {
			start := map[bool]string{true: "Comment on ", false: "Drawn at "}[e.name == "annotation"]
			r.notes = append(r.notes, start+table.ColumnName(column)+strconv.Itoa(row)+": "+text)
		} else if e.name == "frame" {
			r.notes = append(r.notes, r.frame(e))
		}
	}
	cell := table.Cell{Text: strings.Join(lines, "\n")}
	_, formula, hasFormula := strings.Cut(stored.attr("formula"), "=")
	formula = openReference.ReplaceAllString(formula, "$1$2$3")
	if value, err := strconv.ParseFloat(stored.attr("value"), 64); err == nil && !strings.HasPrefix(cell.Text, "#") {
		cell.Kind = table.Number
		cell.Value = value
		if addsUpColumn(strings.ReplaceAll(formula, ";", ","), column) {
			cell.Kind = table.Total
		}
		if full := numfmt.Parse("").Stored(value, cell.Text, false); full != "" {
			cell.AddRemark("stored " + full)
		}
	}
	if date := isoDateCell(stored.attr("date-value"), isoFormat); date.Kind == table.Date {
		cell.Kind = table.Date
		cell.Value = date.Value
		if full := numfmt.ISO(date.Value); full != cell.Text {
			cell.AddRemark("stored " + full)
		}
	}
	if l, _ := r.styled(stored.attr("style-name"), look{}, ""); l.struck && cell.Text != "" {
		cell.AddRemark("struck out")
	}
	if hasFormula && r.options.Formulas {
		cell.AddRemark("=" + formula)
	}
	return cell
}

var isoFormat = numfmt.Parse("yyyy-mm-dd hh:mm:ss")
