package table

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcps/mcps/internal/document/numfmt"
)

// A group is the rows that have the same values in some columns.
type group struct {
	labels []string
	rows   int
	sums   []sum
}

// totals adds up the rows that fit, all together or by group.
func (q *question) totals(alternatives [][]condition) ([]string, error) {
	var summed, keys []int
	for _, name := range list(q.Sum, q.header) {
		summed = append(summed, q.columns[name])
	}
	for _, name := range list(q.GroupBy, q.header) {
		keys = append(keys, q.columns[name])
	}
	q.dropTotals(summed)
	if err := q.filter(alternatives); err != nil {
		return nil, err
	}
	values := make([][]float64, len(summed))
	names := make([]string, len(summed))
	for i, column := range summed {
		numbers, unit, err := q.numbers(column)
		if err != nil {
			return nil, err
		}
		values[i] = numbers
		names[i] = q.name(column)
		if unit != "" {
			names[i] += " (" + unit + ")"
		}
	}
	if slices.ContainsFunc(q.rows, func(r Row) bool { return r.Hidden }) {
		q.notes.Add("Hidden rows are included.")
	}
	groups := q.group(keys, values)
	if keys != nil {
		return q.showGroups(keys, names, groups), nil
	}
	lines := []string{Line([]string{"column", "sum", "count", "mean", "min", "max"}), Rule(6)}
	for i, name := range names {
		if len(groups) == 0 || groups[0].sums[i].count == 0 {
			lines = append(lines, Line([]string{name, "0", "0", "", "", ""}))
			continue
		}
		s := &groups[0].sums[i]
		cells := []string{name, showNumber(s.value()), strconv.Itoa(s.count), showMean(s)}
		lines = append(lines, Line(append(cells, showNumber(keptDigits(s.least)), showNumber(keptDigits(s.most)))))
	}
	return lines, nil
}

// group returns the groups with the largest first.
func (q *question) group(keys []int, values [][]float64) (groups []*group) {
	byKey := map[string]*group{}
	labels := make([]string, len(keys))
	var remarks tally
	for i, row := range q.rows {
		for j, column := range keys {
			labels[j] = label(row.cell(column))
		}
		// A footnote or a row of units is in no group, and has nothing to add.
		hasKey := slices.ContainsFunc(keys, func(column int) bool { return row.cell(column).Text != "" })
		hasValue := slices.ContainsFunc(values, func(column []float64) bool { return !math.IsNaN(column[i]) })
		if len(keys) > 0 && len(values) > 0 && !hasKey && !hasValue {
			remarks.add(row.Number, row.Cells[0].Text)
			continue
		}
		key := fold(strings.Join(labels, "\x00"))
		g := byKey[key]
		if g == nil {
			g = &group{labels: slices.Clone(labels), sums: make([]sum, len(values))}
			byKey[key] = g
			groups = append(groups, g)
		}
		if !slices.Equal(g.labels, labels) {
			q.notes.Add("Values that differ only in letter case or spacing are one group.")
		}
		g.rows++
		for j := range values {
			g.sums[j].add(values[j][i])
		}
	}
	if remarks.count > 0 {
		q.notes.Addf("Rows with neither a group nor a number, which were left out: %s.", remarks)
	}
	slices.SortStableFunc(groups, func(a, b *group) int {
		if len(values) > 0 {
			return cmp.Compare(b.sums[0].rough, a.sums[0].rough)
		}
		return b.rows - a.rows
	})
	return groups
}

// label is what a cell stores where its format hides a part of that, so that different values stay apart.
func label(cell Cell) string {
	isRounded := strings.HasPrefix(cell.Remark, " (stored ")
	switch {
	case isRounded && cell.Kind == Date:
		return numfmt.ISO(cell.Value)
	case isRounded && cell.Kind == Number:
		return showNumber(keptDigits(cell.Value))
	}
	return cmp.Or(cell.Text, "(empty)")
}

func (q *question) showGroups(keys []int, names []string, groups []*group) []string {
	var head []string
	for _, column := range keys {
		head = append(head, q.name(column))
	}
	head = append(head, "rows")
	for _, name := range names {
		head = append(head, "sum of "+name)
	}
	lines := []string{Line(head), Rule(len(head))}
	for _, g := range groups {
		cells := append(slices.Clone(g.labels), strconv.Itoa(g.rows))
		for i := range g.sums {
			cells = append(cells, showNumber(g.sums[i].value()))
		}
		lines = append(lines, Line(cells))
	}
	return lines
}

var totalPattern = regexp.MustCompile(`(?i)\b(sub-?)?totals?\b|^sum\b`)

// dropTotals leaves out the table's own totals, which would count everything twice.
func (q *question) dropTotals(summed []int) {
	isTotal := map[int]bool{}
	addsUp := func(c Cell) bool { return c.Kind == Total && (summed == nil || slices.Contains(summed, int(c.Column))) }
	for _, row := range q.rows {
		if slices.ContainsFunc(row.Cells, addsUp) {
			isTotal[row.Number] = true
		}
	}
	for _, column := range summed {
		q.findTypedTotals(column, isTotal)
	}
	var dropped tally
	q.rows = slices.DeleteFunc(q.rows, func(row Row) bool {
		if isTotal[row.Number] {
			dropped.add(row.Number, row.Cells[0].Text)
		}
		return isTotal[row.Number]
	})
	if dropped.count > 0 {
		q.notes.Addf("Rows that are totals themselves, and were left out: %s.", dropped)
	}
}

// findTypedTotals finds those that have no formula. Such a row equals the sum of those above it. Since
// any row may do so by chance, it must also say that it is a total, or be the last and have fewer cells.
func (q *question) findTypedTotals(column int, isTotal map[int]bool) {
	quiet := *q
	quiet.notes = nil
	values, _, err := quiet.numbers(column)
	if err != nil {
		return // it is reported later, if it is in a row that fits
	}
	last := len(values) - 1
	for last > 0 && math.IsNaN(values[last]) {
		last--
	}
	var all, section sum
	for i, row := range q.rows {
		equals := func(s *sum) bool { return s.count > 0 && math.Abs(s.rough-values[i]) <= 1e-9*math.Abs(values[i]) }
		isLabelled := func() bool {
			return slices.ContainsFunc(row.Cells, func(c Cell) bool { return totalPattern.MatchString(c.Text) })
		}
		isLast := i == last && all.count > 1
		switch {
		case isTotal[row.Number]:
		case (equals(&all) || equals(&section)) && isLabelled(), isLast && equals(&all) && len(row.Cells) < len(q.rows[i-1].Cells):
			isTotal[row.Number] = true
		case isLast && (equals(&all) || isLabelled()):
			q.notes.Addf(`Row %d is counted, but may be a total; "range" can leave it out.`, row.Number)
		}
		if isTotal[row.Number] {
			section = sum{}
			continue
		}
		all.add(values[i])
		section.add(values[i])
	}
}
