package document

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/mcps/mcps/internal/document/numfmt"
)

// chart gives the titles of a chart, and the figures that it was last drawn from.
func (d drawingReader) chart(ctx context.Context, part, description string) (string, error) {
	spaces, err := d.archive.all(ctx, part, "chartSpace")
	if err != nil || len(spaces) == 0 {
		return "", err
	}
	space := spaces[0]
	chart := space.child("chart")
	lines := []string{placeholder("chart", strings.TrimSpace(d.title(chart.child("title"))+" "+description))}
	for axis := range chart.below("catAx", "dateAx", "valAx", "serAx", "axis") {
		if title := d.title(axis.child("title")); title != "" {
			lines = append(lines, "Axis: "+title)
		}
	}
	for label := range chart.below("dLbl") {
		if text := d.title(label); text != "" {
			lines = append(lines, "Label: "+text)
		}
	}
	if space.child("userShapes") != nil {
		d.out.omit("shapes drawn on charts")
	}
	from1904 := space.child("date1904").isOn()
	var rows [][]string
	var lastX []string
	for series := range chart.below("ser") {
		// Each series may have x values of its own.
		x := d.points(series.firstBelow("cat", "xVal"), from1904)
		if rows == nil || x != nil && !slices.Equal(x, lastX) {
			lines = append(lines, d.out.tableLines(rows)...)
			lines = append(lines, "")
			rows = [][]string{append([]string{""}, x...)}
			lastX = x
		}
		name := series.child("tx").firstBelow("v").content()
		rows = append(rows, append([]string{name}, d.points(series.firstBelow("val", "yVal"), from1904)...))
		if sizes := series.child("bubbleSize"); sizes != nil {
			rows = append(rows, append([]string{name + " (size)"}, d.points(sizes, from1904)...))
		}
	}
	// The newer kinds, such as waterfalls, keep their figures apart from their series.
	for dimension := range space.child("chartData").below("strDim", "numDim") {
		rows = append(rows, append([]string{dimension.attr("type")}, d.points(dimension, from1904)...))
	}
	if space.firstBelow("pt") == nil {
		d.out.omit("the figures of charts that were saved without them")
		rows = nil
	}
	return d.out.repeat(strings.Join(append(lines, d.out.tableLines(rows)...), "\n")), nil
}

func (d drawingReader) title(e *element) string {
	return cmp.Or(d.paragraphs(e.child("tx")), e.child("tx").firstBelow("v").content())
}

// points returns the values of a series. Categories of several levels are joined.
func (d drawingReader) points(series *element, from1904 bool) (cells []string) {
	format := numfmt.Parse(series.firstBelow("formatCode").content())
	for point := range series.below("pt") {
		// A point without a value is not stored, so each says where it belongs.
		at := point.number("idx")
		if at < 0 || at >= maxElements || !d.out.spend(max(at-len(cells), 0)*len("| ")) {
			d.out.omit("points of charts")
			continue
		}
		cells = append(cells, make([]string, max(at+1-len(cells), 0))...)
		text := cmp.Or(point.child("v"), point).content()
		if number, err := strconv.ParseFloat(text, 64); err == nil && series.firstBelow("numCache", "numLit", "pt").name != "pt" {
			text = showPoint(number, format, from1904)
		}
		cells[at] = strings.TrimSpace(text + " " + cells[at])
	}
	return cells
}

func showPoint(number float64, format *numfmt.Format, from1904 bool) string {
	shown := format.Number(number, from1904)
	return cmp.Or(format.Stored(number, shown, from1904), shown)
}
