package document

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/document/table"
)

func readWorkbook(ctx context.Context, a *archive, main string, formulas bool, out *output) error {
	out.Kind = Workbook
	related, err := a.relations(ctx, main)
	if err != nil {
		return err
	}
	listed, err := a.all(ctx, main, "workbookPr", "sheet")
	if err != nil {
		return err
	}
	parts := []string{related.first("sharedStrings"), related.first("styles")}
	for _, e := range listed {
		parts = append(parts, related[e.relationID()].target)
	}
	if err := a.checkSize(parts...); err != nil {
		return err
	}
	cells, err := newCellReader(ctx, a, related, out)
	if err != nil {
		return err
	}
	cells.showFormulas = formulas
	for _, e := range listed {
		if e.name == "workbookPr" {
			cells.from1904 = cells.from1904 || e.flag("date1904")
			continue
		}
		state := e.attr("state")
		s := sheetReader{sheetBuilder: out.newSheet(e.attr("name"), state != "" && state != "visible"), archive: a, cells: cells}
		part := related[e.relationID()].target
		if !a.has(part) { // a module of macros is listed as a sheet with no part
			out.omit("sheets of macros, or that are not in the file")
			part = ""
		}
		if err := s.read(ctx, part); err != nil {
			return err
		}
	}
	return nil
}

// A sheetReader reads one sheet of an .xlsx file.
type sheetReader struct {
	*sheetBuilder
	archive *archive
	cells   *cellReader
	links   relations
	lastRow int
	margins []string
}

func (s *sheetReader) read(ctx context.Context, part string) (err error) {
	if part != "" {
		s.links, err = s.archive.relations(ctx, part)
	}
	if err != nil {
		return err
	}
	s.cells.sharedFormulas = map[string]sharedFormula{}
	if err := s.archive.each(ctx, part, s.add, "row", "col", "mergeCell", "hyperlink", "headerFooter"); err != nil {
		return err
	}
	s.write()
	for _, margin := range s.margins {
		s.out.block(margin)
	}
	for _, drawing := range s.links.targets("drawing") {
		if err := s.writeDrawing(ctx, drawing); err != nil {
			return err
		}
	}
	if err := s.writeControls(ctx); err != nil {
		return err
	}
	return s.writeComments(ctx)
}

func (s *sheetReader) add(e *element) error {
	if e.name == "row" {
		return s.addRow(e)
	}
	area, areaErr := table.ParseArea(e.attr("ref"))
	switch {
	case e.name == "col":
		if e.flag("hidden") {
			s.hideColumns(e.number("min"), e.number("max"))
		}
	case e.name == "headerFooter":
		for _, margin := range e.children {
			if text := marginText(margin.content()); text != "" {
				s.margins = append(s.margins, "Printed in the margin: "+text)
			}
		}
	case areaErr != nil:
		s.out.omitUnknown(e.name)
	case e.name == "mergeCell":
		s.merged = append(s.merged, area)
	default:
		address := strings.TrimSuffix(s.links[e.relationID()].target+"#"+e.attr("location"), "#")
		s.linked = append(s.linked, cellLink{area, address})
	}
	return nil
}

// addRow takes a row or cell that does not give its position to follow the last.
func (s *sheetReader) addRow(e *element) error {
	s.lastRow++
	if number := e.number("r"); number > 0 {
		s.lastRow = number
	}
	row := table.Row{Number: s.lastRow, Hidden: e.flag("hidden"), Cells: make([]table.Cell, 0, len(e.children))}
	column := 0
	for stored := range e.below("c") {
		column = cmp.Or(table.ColumnNumber(stored.attr("r")), column+1)
		if column > table.MaxColumns {
			return fmt.Errorf("row %d has a cell beyond the last column", s.lastRow)
		}
		cell := s.cells.read(stored, column, s.lastRow)
		cell.Column = int32(column)
		row.Cells = append(row.Cells, cell)
	}
	return s.addCells(row)
}

func (s *sheetReader) writeDrawing(ctx context.Context, part string) error {
	if !s.archive.has(part) {
		return nil // it is counted with the parts that were not read
	}
	links, err := s.archive.relations(ctx, part)
	if err != nil {
		return err
	}
	return s.archive.each(ctx, part, func(drawing *element) error {
		return drawingReader{s.archive, s.out, links}.writeShapes(ctx, drawing)
	}, "wsDr")
}

// writeControls gives the check boxes, option buttons and other controls, which Excel keeps in an older kind of drawing.
func (s *sheetReader) writeControls(ctx context.Context) error {
	for _, part := range s.links.targets("vmlDrawing") {
		err := s.archive.each(ctx, part, func(shape *element) error {
			data := shape.child("ClientData")
			label := strings.Join(strings.Fields(shape.child("textbox").allText()), " ")
			switch data.attr("ObjectType") {
			case "Note":
			case "Checkbox", "Radio":
				s.out.block(checkBox(strings.TrimSpace(data.child("Checked").content()) == "1") + " " + label)
			default:
				s.out.omit("form controls and pictures")
				s.out.block(label)
			}
			return nil
		}, "shape")
		// These parts are often not sound XML.
		if err != nil && ctx.Err() == nil {
			s.out.omit("form controls and pictures")
		}
	}
	for _, part := range s.links.targets("ctrlProp") {
		s.archive.read[strings.ToLower(part)] = true // it repeats the drawing
	}
	return ctx.Err()
}

func (s *sheetReader) writeComments(ctx context.Context) error {
	// A thread is also stored as a plain comment, for older programs.
	threaded := map[string]bool{}
	for _, part := range slices.Concat(s.links.targets("threadedComment"), s.links.targets("comments")) {
		err := s.archive.each(ctx, part, func(comment *element) error {
			place := comment.attr("ref")
			if comment.name == "threadedComment" {
				threaded[place] = true
				s.out.block("Comment on " + place + ": " + comment.child("text").content())
			} else if !threaded[place] {
				s.out.block("Comment on " + place + ": " + s.out.richText(comment.child("text")))
			}
			return nil
		}, "comment", "threadedComment")
		if err != nil {
			return err
		}
	}
	return nil
}
