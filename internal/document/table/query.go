package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

// A Query chooses cells, and may add them up. Sum and GroupBy name columns, with commas between them.
type Query struct {
	Sheet, Range, Where, Sum, GroupBy string
	// Decimal is "." or ",", for numbers in text that do not show which it is.
	Decimal string
}

// An Answer is a Markdown table.
type Answer struct {
	Lines []string
	// Header is what a page that starts further down should repeat.
	Header string
	Notes  note.List
}

// A question is a query at work on one sheet.
type question struct {
	Query
	sheet   *Sheet
	header  Row
	rows    []Row          // below the header
	columns map[string]int // by the names that the query uses
	notes   note.List
}

// Ask answers a query.
func Ask(sheets []*Sheet, query Query) (Answer, error) {
	if at := strings.LastIndex(query.Range, "!"); at >= 0 {
		query.Sheet = unquote(query.Range[:at])
		query.Range = query.Range[at+1:]
	}
	alternatives, err := parseWhere(query.Where)
	if err != nil {
		return Answer{}, err
	}
	q := &question{Query: query}
	if err := q.chooseSheet(sheets, alternatives); err != nil {
		return Answer{}, err
	}
	part := q.sheet
	if q.Range != "" {
		area, err := ParseArea(q.Range)
		if err != nil {
			return Answer{}, err
		}
		part = q.sheet.within(area)
	}
	if alternatives == nil && q.Sum == "" && q.GroupBy == "" {
		return q.show(part)
	}
	if err := q.findRows(part, alternatives); err != nil {
		return Answer{}, err
	}
	if q.Sum != "" || q.GroupBy != "" {
		lines, err := q.totals(alternatives)
		if err != nil {
			return Answer{}, err
		}
		return Answer{Lines: lines, Header: lines[0], Notes: q.notes}, nil
	}
	if err := q.filter(alternatives); err != nil {
		return Answer{}, err
	}
	found := *part
	found.Rows = append([]Row{q.header}, q.rows...)
	columns := found.Columns()
	lines := []string{q.header.line(columns), Rule(len(columns) + 1)}
	lines, err = appendRows(lines, q.rows, columns)
	return Answer{Lines: lines, Header: lines[0], Notes: q.notes}, err
}

func (q *question) show(part *Sheet) (Answer, error) {
	if len(part.Rows) == 0 {
		return Answer{Lines: []string{"It has no values there. " + q.sheet.Summary()}, Notes: q.notes}, nil
	}
	columns := part.Columns()
	lines := []string{part.letters(columns), Rule(len(columns) + 1)}
	header := q.sheet.Rows[q.sheet.HeaderIndex()]
	if header.Number < part.Rows[0].Number {
		lines = append(lines, header.line(columns))
		q.notes.Addf("Row %d is shown as the header.", header.Number)
	}
	lines, err := appendRows(lines, part.Rows, columns)
	return Answer{Lines: lines, Header: lines[0] + "\n" + header.line(columns), Notes: q.notes}, err
}

// maxShown bounds the cells of an answer, empty ones included.
const maxShown = 20_000_000

func appendRows(lines []string, rows []Row, columns []int) ([]string, error) {
	if len(rows)*len(columns) > maxShown {
		return lines, fmt.Errorf(`that is over %d million cells; choose fewer with "range"`, maxShown/1_000_000)
	}
	for _, row := range rows {
		lines = append(lines, row.line(columns))
	}
	return lines, nil
}

// chooseSheet takes the one that is named, or else the only one that the query can be about.
func (q *question) chooseSheet(sheets []*Sheet, alternatives [][]condition) error {
	matching := func(fits func(*Sheet) bool) []*Sheet {
		return slices.DeleteFunc(slices.Clone(sheets), func(s *Sheet) bool { return !fits(s) })
	}
	var fitting []*Sheet
	switch {
	case len(sheets) == 1 && (q.Sheet == "" || sheets[0].Delimiter != 0):
		q.sheet = sheets[0]
		if q.Sheet != "" {
			q.notes.Add(`A CSV file has no sheets, so "sheet" was ignored.`)
		}
		return nil
	case q.Sheet != "":
		fitting = matching(func(s *Sheet) bool { return fold(s.Name) == fold(q.Sheet) })
		if len(fitting) == 0 {
			fitting = matching(func(s *Sheet) bool { return strconv.Itoa(s.Number) == q.Sheet })
		}
	default:
		fitting = matching(func(s *Sheet) bool { return len(s.Rows) > 0 })
		if len(fitting) > 1 {
			fitting = matching(func(s *Sheet) bool { return q.headerIn(s, alternatives, false) >= 0 })
		}
	}
	if len(fitting) != 1 {
		var summaries []string
		for _, s := range sheets {
			summaries = append(summaries, clip.Abbreviate(s.Summary(), 200))
		}
		return errors.New(`"sheet" must name one of these: ` + clip.Abbreviate(strings.Join(summaries, "; "), 3000))
	}
	q.sheet = fitting[0]
	if q.Sheet != q.sheet.Name {
		q.notes.Addf("This is sheet %d, %s.", q.sheet.Number, q.sheet.Name)
	}
	return nil
}

// list splits names at commas, unless all of it is the name of one column.
func list(names string, header Row) []string {
	if names == "" {
		return nil
	}
	if len(columnsCalled(header, unquote(names))) > 0 {
		return []string{unquote(names)}
	}
	parts := strings.Split(names, ",")
	for i, part := range parts {
		parts[i] = unquote(part)
	}
	return parts
}

func (q *question) namesUsed(header Row, alternatives [][]condition) []string {
	names := append(list(q.Sum, header), list(q.GroupBy, header)...)
	for _, c := range slices.Concat(alternatives...) {
		names = append(names, c.column)
	}
	return names
}

func columnsCalled(header Row, name string) (columns []int) {
	name = fold(name)
	for _, cell := range header.Cells {
		if fold(cell.Text) == name {
			columns = append(columns, int(cell.Column))
		}
	}
	return columns
}

// lettered returns the column that capitals such as C stand for, if the row reaches so far, or 0.
func lettered(header Row, name string) int {
	if column := ColumnNumber(name); ColumnName(column) == name && column <= int(header.Cells[len(header.Cells)-1].Column) {
		return column
	}
	return 0
}

// headerIn returns the place of the row that has all the names in the query, or -1. The likely header is tried first.
func (q *question) headerIn(s *Sheet, alternatives [][]condition, takeLetters bool) int {
	hasAll := func(row Row) bool {
		return !slices.ContainsFunc(q.namesUsed(row, alternatives), func(name string) bool {
			return len(columnsCalled(row, name)) == 0 && (!takeLetters || lettered(row, name) == 0)
		})
	}
	if len(s.Rows) > 0 && hasAll(s.Rows[s.HeaderIndex()]) {
		return s.HeaderIndex()
	}
	return slices.IndexFunc(s.Rows[:min(len(s.Rows), headerSearch)], hasAll)
}

// findRows finds the header, in the chosen part or above it, and takes the part's rows below that.
func (q *question) findRows(part *Sheet, alternatives [][]condition) error {
	if len(part.Rows) == 0 {
		return errors.New("it has no values there")
	}
	if at := q.headerIn(part, alternatives, false); at >= 0 {
		q.header = part.Rows[at]
	} else if at := q.headerIn(q.sheet, alternatives, true); at >= 0 {
		q.header = q.sheet.Rows[at]
	} else {
		q.header = q.sheet.Rows[q.sheet.HeaderIndex()]
	}
	q.columns = map[string]int{}
	anyNamed := false
	for _, name := range q.namesUsed(q.header, alternatives) {
		called := columnsCalled(q.header, name)
		switch {
		case len(called) > 1:
			return fmt.Errorf("columns %s and %s are both called %.40q; give the letter", ColumnName(called[0]), ColumnName(called[1]), name)
		case len(called) == 1:
			q.columns[name] = called[0]
			anyNamed = true
		case lettered(q.header, name) > 0:
			q.columns[name] = lettered(q.header, name)
		default:
			return fmt.Errorf("no column is called %.40q; row %d has: %s", name, q.header.Number, q.header.names())
		}
	}
	if !anyNamed && q.header.hasNumbers() {
		q.notes.Addf("Row %d has numbers, so it counts as data and not as a header.", q.header.Number)
		q.header = Row{Number: q.header.Number - 1}
	}
	return q.takeRows(part)
}

func (r Row) hasNumbers() bool {
	return slices.ContainsFunc(r.Cells, func(c Cell) bool {
		n, isNumber := splitNumber(c.Text)
		return c.Kind == Number || c.Kind == Date || isNumber && n.unit == ""
	})
}

func (q *question) takeRows(part *Sheet) error {
	repeats, beyond := 0, tally{}
	for _, row := range part.Rows {
		switch {
		case row.Number <= q.header.Number:
		case slices.EqualFunc(row.Cells, q.header.Cells, func(a, b Cell) bool { return a.Text == b.Text }):
			repeats++
		default:
			q.rows = append(q.rows, row)
			last := row.Cells[len(row.Cells)-1]
			if width := len(q.header.Cells); width > 0 && last.Column > q.header.Cells[width-1].Column {
				beyond.add(row.Number, last.Text)
			}
		}
	}
	if beyond.count > 0 && part.Delimiter != 0 {
		return fmt.Errorf(`line %d has more values than the header in line %d, so its columns may have shifted; `+
			`put values that hold %q in quotes, or choose the columns with "range"`, beyond.row, q.header.Number, part.Delimiter)
	}
	if repeats > 0 {
		q.notes.Addf("Rows that repeat the header, and were left out: %d.", repeats)
	}
	return nil
}

func (q *question) name(column int) string {
	return cmp.Or(clip.Abbreviate(collapse(q.header.cell(column).Text), 40), "column "+ColumnName(column))
}
