package markdown

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/mcps/mcps/internal/web/dom"
)

const (
	// maxCells is the most cells in a page's tables, once spans are filled in. Further tables come as plain lines.
	maxCells = 500_000
	// maxColumns is the widest table.
	maxColumns = 200
)

func (c *converter) table(table *html.Node) {
	rows := rowsOf(table)
	if c.oneLine || isLayout(table) {
		c.children(table)
		return
	}
	grid, width := c.layOut(rows)
	if width < 2 || len(grid) < 2 {
		c.plainRows(table, rows)
		return
	}
	c.captions(table)
	for i, row := range grid {
		c.separate(lineBreak)
		c.row(row, width)
		if i == 0 {
			c.verbatim("|" + strings.Repeat("---|", width))
		}
	}
}

func (c *converter) captions(table *html.Node) {
	for child := range table.ChildNodes() {
		if child.DataAtom == atom.Caption {
			c.node(child)
		}
	}
}

func rowsOf(table *html.Node) (rows []*html.Node) {
	for group := range table.ChildNodes() {
		for row := range group.ChildNodes() {
			if row.DataAtom == atom.Tr {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// isLayout is true of a table that arranges a page, whose cells hold what one line cannot.
func isLayout(table *html.Node) bool {
	return dom.Attr(table, "role") == "presentation" || dom.Find(table, func(n *html.Node) bool {
		switch n.DataAtom {
		case atom.Table, atom.Blockquote, atom.H1, atom.H2:
			return true
		case atom.Pre:
			return strings.Contains(dom.Text(n), "\n")
		}
		return false
	}) != nil
}

// layOut puts each cell in its column. A place that a span covers is nil. A table that is too large has no width.
func (c *converter) layOut(rows []*html.Node) (grid [][]*html.Node, width int) {
	var coveredUntil [maxColumns]int // by column, the first row that no cell from above reaches
	for y, row := range rows {
		var cells []*html.Node
		for cell := range row.ChildNodes() {
			if cell.DataAtom != atom.Td && cell.DataAtom != atom.Th {
				continue
			}
			for len(cells) < maxColumns && coveredUntil[len(cells)] > y {
				cells = append(cells, nil)
			}
			start := len(cells)
			across := span(cell, "colspan")
			if start+across > maxColumns {
				return nil, 0
			}
			cells = append(cells, make([]*html.Node, across)...)
			cells[start] = cell
			width = max(width, start+1)
			for x := start; x < len(cells); x++ {
				coveredUntil[x] = y + span(cell, "rowspan")
			}
		}
		if len(rows)*max(width, len(cells)) > c.cellsLeft {
			return nil, 0
		}
		if len(cells) > 0 {
			grid = append(grid, cells)
		}
	}
	c.cellsLeft -= len(grid) * width
	return grid, width
}

func span(cell *html.Node, attribute string) int {
	n, _ := strconv.ParseInt(dom.Attr(cell, attribute), 10, 16) // too large a number gives the largest
	return max(int(n), 1)
}

func (c *converter) row(cells []*html.Node, width int) {
	c.writeGap()
	c.out.WriteString("|")
	c.oneLine, c.inCell = true, true
	for x := range width {
		c.space()
		if x < len(cells) && cells[x] != nil {
			c.children(cells[x])
		}
		c.closeMarks()
		c.out.WriteString(" |")
	}
	c.oneLine, c.inCell = false, false
}

// plainRows writes a table that is no grid. Cells that hold only text share their row's line.
func (c *converter) plainRows(table *html.Node, rows []*html.Node) {
	c.captions(table)
	for _, row := range rows {
		c.separate(lineBreak)
		for cell := range row.ChildNodes() {
			c.space()
			c.children(cell)
		}
	}
}
