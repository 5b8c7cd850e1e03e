package document

import (
	"cmp"
	"context"
	"strconv"
	"strings"
)

// A drawingReader reads the shapes that Word, Excel and PowerPoint have in common.
type drawingReader struct {
	archive *archive
	out     *output
	links   relations
}

// writeShapes writes all that are below an element.
func (d drawingReader) writeShapes(ctx context.Context, parent *element) error {
	for shape := range parent.below("sp", "cxnSp", "pic", "graphicFrame", "contentPart") {
		role := shape.firstBelow("ph").attr("type")
		described := shape.firstBelow("cNvPr")
		description := cmp.Or(described.attr("descr"), described.attr("title"))
		graphic := shape.firstBelow("chart", "relIds")
		if described.flag("hidden") && shape.firstBelow("t") != nil {
			d.out.block("[The next shape is hidden]")
		}
		switch {
		case role == "title" || role == "ctrTitle":
			if title := strings.Join(strings.Fields(d.paragraphs(shape)), " "); title != "" {
				d.out.block("# " + title)
			}
		case role == "sldNum" && shape.firstBelow("r") == nil:
		case shape.name == "sp" || shape.name == "cxnSp":
			d.out.block(d.out.link(d.paragraphs(shape), d.linkOf(described)))
		case shape.name == "pic":
			d.out.block(d.out.link(placeholder("picture", description), d.linkOf(described)))
		case shape.firstBelow("tbl") != nil:
			d.out.table(d.rows(shape))
		case graphic != nil:
			text, err := d.graphic(ctx, graphic, description)
			if err != nil {
				return err
			}
			d.out.block(text)
		default:
			d.out.omit("objects that are not text")
			d.out.block(placeholder("object", description))
		}
	}
	return nil
}

func (d drawingReader) linkOf(e *element) string {
	if link := d.links[e.child("hlinkClick").relationID()]; link.kind == "hyperlink" {
		return link.target
	}
	return ""
}

// graphic returns the text of the chart or the diagram that an element refers to.
func (d drawingReader) graphic(ctx context.Context, reference *element, description string) (string, error) {
	part := d.links[cmp.Or(reference.attr("dm"), reference.relationID())].target
	if !d.archive.has(part) {
		d.out.omit("charts or diagrams that are not in the file")
		return placeholder("chart", description), nil
	}
	if reference.name == "chart" {
		return d.chart(ctx, part, description)
	}
	lines := []string{placeholder("diagram", description)}
	points, err := d.archive.all(ctx, part, "pt")
	for _, point := range points {
		if text := d.paragraphs(point); text != "" {
			lines = append(lines, "- "+text)
		}
	}
	return strings.Join(lines, "\n"), err
}

func (d drawingReader) rows(table *element) (rows [][]string) {
	for row := range table.below("tr") {
		var cells []string
		for cell := range row.below("tc") {
			if cell.flag("vMerge") && !cell.flag("hMerge") {
				cells = append(cells, asAbove)
			} else {
				cells = append(cells, d.paragraphs(cell))
			}
		}
		rows = append(rows, cells)
	}
	return rows
}

func (d drawingReader) paragraphs(shape *element) string {
	var lines []string
	var counts [listLevels]int
	for p := range shape.below("p") {
		text := d.runs(p)
		if strings.TrimSpace(text) == "" {
			continue
		}
		depth := min(max(p.child("pPr").number("lvl"), 0), listLevels-1)
		clear(counts[depth+1:])
		if numbering := p.child("pPr", "buAutoNum"); numbering != nil {
			text = autoNumber(max(numbering.number("startAt"), 1)+counts[depth], numbering.attr("type")) + text
			counts[depth]++
		} else {
			counts[depth] = 0
		}
		lines = append(lines, strings.Repeat("  ", depth)+text)
	}
	return strings.Join(lines, "\n")
}

// autoNumber writes the number of an item in a scheme such as alphaLcParenR.
func autoNumber(n int, scheme string) string {
	number := strconv.Itoa(n)
	for start, format := range map[string]string{
		"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman",
	} {
		if strings.HasPrefix(scheme, start) {
			number = numeral(n, format)
		}
	}
	switch {
	case strings.HasSuffix(scheme, "ParenBoth"):
		return "(" + number + ") "
	case strings.HasSuffix(scheme, "ParenR"):
		return number + ") "
	}
	return number + ". "
}

func (d drawingReader) runs(p *element) string {
	var text spans
	for run := range p.below("r", "fld", "br", "oMath") {
		settings := run.child("rPr")
		switch run.name {
		case "br":
			text.add("\n", look{})
		case "oMath":
			text.add("$"+strings.TrimSpace(d.out.equation(run))+"$", look{})
		default:
			shift, _ := strconv.ParseFloat(strings.TrimSuffix(settings.attr("baseline"), "%"), 64)
			l := look{struck: strings.HasSuffix(settings.attr("strike"), "lStrike"), raised: shift > 0, lowered: shift < 0, link: d.linkOf(settings)}
			text.add(d.inFonts(run.child("t").content(), settings), l)
		}
	}
	return d.out.markdown(text)
}

// inFonts is needed because a run has one font for letters, and another for the codes from U+F000 on.
func (d drawingReader) inFonts(text string, settings *element) string {
	var shown strings.Builder
	for _, r := range text {
		font := settings.child("latin")
		if r>>8 == 0xF0 {
			font = cmp.Or(settings.child("sym"), font)
		}
		shown.WriteString(inFont(string(r), font.attr("typeface")))
	}
	return shown.String()
}
