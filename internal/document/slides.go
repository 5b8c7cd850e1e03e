package document

import (
	"context"
	"fmt"
	"strings"
)

func readPresentation(ctx context.Context, a *archive, main string, out *output) error {
	out.Kind = Presentation
	related, err := a.relations(ctx, main)
	if err != nil {
		return err
	}
	lists, err := a.all(ctx, main, "sldIdLst")
	if err != nil || len(lists) == 0 {
		return err
	}
	slides := lists[0].children // any later list belongs to a section, and repeats them
	if len(slides) > maxPages {
		return fmt.Errorf("%w: it has %d slides, and the limit is %d", ErrTooLarge, len(slides), maxPages)
	}
	for i, listed := range slides {
		part := related[listed.relationID()].target
		links, err := a.relations(ctx, part)
		if err != nil {
			return err
		}
		s := slideWriter{archive: a, out: out, links: links}
		if err := s.write(ctx, i+1, part); err != nil {
			return err
		}
	}
	return nil
}

type slideWriter struct {
	archive *archive
	out     *output
	links   relations
}

func (s slideWriter) write(ctx context.Context, number int, part string) error {
	slides, err := s.archive.all(ctx, part, "sld")
	if err != nil {
		return err
	}
	if len(slides) == 0 {
		return fmt.Errorf("slide %d is missing", number)
	}
	if shown := slides[0].attr("show"); shown == "0" || shown == "false" {
		s.out.mark("Slide %d, hidden", number)
	} else {
		s.out.mark("Slide %d", number)
	}
	for shape := range slides[0].below("sp", "pic", "graphicFrame") {
		if err := s.writeShape(ctx, shape); err != nil {
			return err
		}
	}
	notes, err := s.archive.all(ctx, s.links.first("notesSlide"), "sp")
	for _, shape := range notes {
		if text := s.paragraphs(shape); text != "" && shape.firstBelow("ph").attr("type") == "body" {
			s.out.block("Notes: " + text)
		}
	}
	if s.links.first("comments") != "" {
		s.out.Notes.Add("Comments on the slides are left out.")
	}
	return err
}

func (s slideWriter) writeShape(ctx context.Context, shape *element) error {
	role := shape.firstBelow("ph").attr("type")
	description := shape.firstBelow("cNvPr").attr("descr")
	switch {
	case role == "title" || role == "ctrTitle":
		if title := strings.Join(strings.Fields(s.paragraphs(shape)), " "); title != "" {
			s.out.block("# " + title)
		}
	case role == "sldNum":
	case shape.name == "sp":
		s.out.block(s.paragraphs(shape))
	case shape.name == "pic":
		s.out.block(placeholder("picture", description))
	case shape.firstBelow("tbl") != nil:
		s.out.table(s.rows(shape))
	case shape.firstBelow("chart") != nil:
		s.out.block(placeholder("chart", description))
		series, err := s.archive.all(ctx, s.links[shape.firstBelow("chart").relationID()].target, "ser")
		s.out.table(chartRows(series))
		return err
	default:
		s.out.block(placeholder("diagram", description))
		points, err := s.archive.all(ctx, s.links[shape.firstBelow("relIds").attr("dm")].target, "pt")
		for _, point := range points {
			s.out.block(s.paragraphs(point))
		}
		return err
	}
	return nil
}

func (s slideWriter) rows(table *element) (rows [][]string) {
	for row := range table.below("tr") {
		var cells []string
		for cell := range row.below("tc") {
			cells = append(cells, s.paragraphs(cell))
		}
		rows = append(rows, cells)
	}
	return rows
}

func (s slideWriter) paragraphs(shape *element) string {
	var lines []string
	for p := range shape.below("p") {
		var text strings.Builder
		for run := range p.below("r", "fld", "br") {
			if run.name == "br" {
				text.WriteByte('\n')
			}
			text.WriteString(s.out.link(run.child("t").content(), s.links[run.firstBelow("hlinkClick").relationID()].target))
		}
		if strings.TrimSpace(text.String()) != "" {
			depth := min(max(p.child("pPr").number("lvl"), 0), listLevels)
			lines = append(lines, strings.Repeat("  ", depth)+text.String())
		}
	}
	return strings.Join(lines, "\n")
}

// chartRows gives the figures that a chart was last drawn from: its categories, and a row for each series.
func chartRows(series []*element) (rows [][]string) {
	row := func(name string, points *element) []string {
		cells := []string{name}
		for point := range points.below("pt") {
			// A point without a value is not stored. The bound keeps a wild index from making a wide table.
			gap := min(max(point.number("idx")+1-len(cells), 0), maxColumnSpan)
			cells = append(cells, make([]string, gap)...)
			cells = append(cells, point.child("v").content())
		}
		return cells
	}
	for i, one := range series {
		if i == 0 {
			rows = append(rows, row("", one.firstBelow("cat", "xVal")))
		}
		rows = append(rows, row(one.child("tx").firstBelow("v").content(), one.firstBelow("val", "yVal")))
	}
	return rows
}
