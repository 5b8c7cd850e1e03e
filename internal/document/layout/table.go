package layout

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/document/table"
)

// maxColumns is far more than a printed table has. More pieces in a row are a drawing.
const maxColumns = 100

var itemMark = regexp.MustCompile(`^(?:[^\pL\pN☐☒\p{Sc}]|[(\[]?(?:\d{1,3}|[a-zA-Z]|[ivx]+)[.)\]])$`)

// write returns rows as lines, and as tables where several have cells.
func write(rows []row) (lines []string) {
	for i, r := range rows {
		rows[i] = r.joined()
	}
	for len(rows) > 0 {
		count := tableLength(rows)
		if count < 2 {
			lines = append(lines, rows[0].text())
			rows = rows[1:]
			continue
		}
		lines = append(lines, "")
		lines = append(lines, tableLines(rows[:count])...)
		lines = append(lines, "")
		rows = rows[count:]
	}
	return lines
}

// joined puts together neighbours that were drawn apart, and a list's mark with its item.
func (r row) joined() (cells row) {
	for _, p := range r {
		last := len(cells) - 1
		isItem := last == 0 && len(r) == 2 && itemMark.MatchString(cells[0].Text) && letterBytes(p.Text) > 0
		if last < 0 || !isItem && !follows(cells[last].Box, p.Box) || len(cells[last].Text) > 1<<12 {
			cells = append(cells, p)
			continue
		}
		cells[last].Text += " " + p.Text
		cells[last].words = append(cells[last].words, p.words...)
		cells[last].Box = cells[last].Union(p.Box)
	}
	return cells
}

func (r row) text() string {
	texts := make([]string, len(r))
	for i, p := range r {
		texts[i] = p.Text
	}
	return strings.Join(texts, "\t")
}

// tableLength returns how many rows at the start are one table. A row with one cell may be a part of it, as where a cell wraps.
func tableLength(rows []row) (count int) {
	const mostSingles, widestGap = 3, 4
	if len(rows[0]) < 2 {
		return 0
	}
	above := rows[0] // the last with several cells
	for i, r := range rows {
		if i-count > mostSingles || len(r) > maxColumns || i > 0 && rows[i-1][0].Bottom-r[0].Top > widestGap*r[0].Height() {
			break
		}
		switch {
		case len(r) > 1:
			above = r
			count = i + 1
		case r[0].Left < above[0].Right && r[0].Right > above[1].Left:
			return count // it is a line of text
		case r[0].Left > above[0].Right && count == i:
			count = i + 1
		}
	}
	return count
}

func overlaps(a, b Box) bool { return a.Left < b.Right && b.Left < a.Right }

// columnsOf starts from the fullest rows, so that a heading over two columns cannot join them.
func columnsOf(rows []row) (columns []Box) {
	fullest := slices.Clone(rows)
	slices.SortStableFunc(fullest, func(a, b row) int { return len(b) - len(a) })
	for _, r := range fullest {
		for _, p := range r {
			at := slices.IndexFunc(columns, func(c Box) bool { return overlaps(c, p.Box) })
			switch {
			case at < 0 && len(columns) < maxColumns:
				columns = append(columns, p.Box)
			case at >= 0 && !slices.ContainsFunc(columns[at+1:], func(c Box) bool { return overlaps(c, p.Box) }):
				columns[at] = columns[at].Union(p.Box)
			}
		}
	}
	slices.SortFunc(columns, func(a, b Box) int { return cmp.Compare(a.Left, b.Left) })
	return columns
}

// place puts a phrase in the first cell that it reaches. In a tight table it may be two cells, with
// little more than a space between them, while a heading over two columns has only ordinary spaces.
func (p phrase) place(columns []Box, cells []string) {
	const widestSpace = 0.4
	at := 0
	for i, word := range p.words {
		if i == 0 || word.Left-p.words[i-1].Right > widestSpace*word.Height() {
			for at < len(columns)-1 && columns[at].Right <= word.Left {
				at++
			}
		}
		cells[at] = strings.TrimSpace(cells[at] + " " + word.Text)
	}
}

func tableLines(rows []row) []string {
	columns := columnsOf(rows)
	grid := make([][]string, len(rows))
	for i, r := range rows {
		grid[i] = make([]string, len(columns))
		for _, p := range r {
			p.place(columns, grid[i])
		}
	}
	// A heading on the left of its column need not reach the short numbers on the right.
	for at := len(columns) - 2; at >= 0; at-- {
		isBare := !slices.ContainsFunc(grid[1:], func(cells []string) bool { return cells[at] != "" })
		if isBare && grid[0][at+1] == "" {
			for i, cells := range grid {
				cells[at] += cells[at+1]
				grid[i] = slices.Delete(cells, at+1, at+2)
			}
		}
	}
	lines := []string{table.Line(grid[0]), table.Rule(len(grid[0]))}
	for _, cells := range grid[1:] {
		lines = append(lines, table.Line(cells))
	}
	return lines
}
