package table

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/mcps/mcps/internal/document/numfmt"
)

// A condition is such as Qty > 5.
type condition struct{ column, operator, value string }

const maxWhere = 2000

var (
	quotedPattern   = regexp.MustCompile("(?:^|\\B)(?:\"[^\"]*\"|'[^']*'|`[^`]*`)")
	joinerPattern   = regexp.MustCompile(`(?i)\s+(and|or|&&|\|\|)\s+`)
	operatorPattern = regexp.MustCompile(`(?i)<=|>=|!=|<>|==|=|<|>|\scontains\s`)
	isoDatePattern  = regexp.MustCompile(`^\d{4}-\d\d(?:-\d\d|$)`)
)

// parseWhere returns alternatives, each of conditions that must all hold.
func parseWhere(where string) ([][]condition, error) {
	if strings.TrimSpace(where) == "" {
		return nil, nil
	}
	if len(where) > maxWhere {
		return nil, fmt.Errorf(`"where" must have at most %d bytes`, maxWhere)
	}
	// What is in quotes is neither a joiner nor an operator.
	masked := quotedPattern.ReplaceAllStringFunc(where, func(quoted string) string { return strings.Repeat("_", len(quoted)) })
	alternatives := [][]condition{nil}
	start := 0
	for _, joiner := range append(joinerPattern.FindAllStringIndex(masked, -1), []int{len(where), len(where)}) {
		clause := where[start:joiner[0]]
		operators := operatorPattern.FindAllStringIndex(masked[start:joiner[0]], -1)
		if len(operators) != 1 || strings.Count(masked[start:joiner[0]], "(") != strings.Count(masked[start:joiner[0]], ")") {
			return nil, fmt.Errorf(`"where" cannot read %.60q; write it like Qty > 5 and City = "New York", `+
				`with = != < <= > >= contains, joined by and or or, without brackets`, clause)
		}
		at := operators[0]
		last := len(alternatives) - 1
		alternatives[last] = append(alternatives[last],
			condition{unquote(clause[:at[0]]), fold(clause[at[0]:at[1]]), unquote(clause[at[1]:])})
		if word := fold(where[joiner[0]:joiner[1]]); word == "or" || word == "||" {
			alternatives = append(alternatives, nil)
		}
		start = joiner[1]
	}
	return alternatives, nil
}

func unquote(text string) string {
	text = strings.TrimSpace(text)
	if len(text) >= 2 && text[0] == text[len(text)-1] && strings.ContainsAny(text[:1], "\"'`") {
		return text[1 : len(text)-1]
	}
	return text
}

// fold makes texts equal that differ only in letter case, spacing or the way that accents are stored.
func fold(text string) string { return strings.ToLower(norm.NFC.String(collapse(text))) }

// filter keeps the rows that fit.
func (q *question) filter(alternatives [][]condition) error {
	if alternatives == nil {
		return nil
	}
	fits := make([]bool, len(q.rows))
	for _, conditions := range alternatives {
		var tests []func(int) bool
		for _, c := range conditions {
			test, err := q.test(c)
			if err != nil {
				return err
			}
			tests = append(tests, test)
		}
		for i := range fits {
			fits[i] = fits[i] || !slices.ContainsFunc(tests, func(test func(int) bool) bool { return !test(i) })
		}
	}
	var kept []Row
	for i, row := range q.rows {
		if fits[i] {
			kept = append(kept, row)
		}
	}
	q.notes.Addf("%d of %d rows fit.", len(kept), len(q.rows))
	if len(kept) == 0 {
		for _, c := range slices.Concat(alternatives...) {
			q.noteValues(q.columns[c.column])
		}
	}
	q.rows = kept
	return nil
}

// noteValues shows what a column has, after a miss.
func (q *question) noteValues(column int) {
	const most = 8
	var values []string
	for _, row := range q.rows {
		if value := fmt.Sprintf("%.30q", row.cell(column).Text); !slices.Contains(values, value) {
			values = append(values, value)
		}
		if len(values) == most {
			break
		}
	}
	q.notes.Addf("%s has values such as %s.", q.name(column), strings.Join(values, ", "))
}

// test returns a function that tells whether the row at a place meets a condition.
func (q *question) test(c condition) (func(int) bool, error) {
	column := q.columns[c.column]
	want := fold(c.value)
	isEquality := slices.Contains([]string{"=", "==", "!=", "<>"}, c.operator)
	switch {
	case c.operator == "contains":
		return func(i int) bool { return strings.Contains(fold(q.rows[i].cell(column).Text), want) }, nil
	case isoDatePattern.MatchString(want):
		return q.testDate(column, c.operator, strings.Replace(want, "t", " ", 1))
	}
	number, isNumber := typedNumber(c.value)
	if isNumber {
		values, unit, err := q.numbers(column)
		if unit != "%" && strings.HasSuffix(want, "%") {
			number /= 100 // a workbook stores 5% as 0.05
		}
		// Codes such as 007 or A7 are equal only as text.
		isCode := isEquality && (len(want) > 15 || len(want) > 1 && want[0] == '0' && want[1] != '.')
		if err == nil && !isCode {
			return func(i int) bool {
				if math.IsNaN(values[i]) {
					return isEquality && holds(c.operator, 1)
				}
				return holds(c.operator, cmp.Compare(keptDigits(values[i]), keptDigits(number)))
			}, nil
		}
		if !isEquality {
			return nil, err
		}
	}
	if !isEquality {
		return nil, fmt.Errorf(`"where": %s needs a number such as 1234.5 or a date such as 2025-01-31, not %.40q`, c.operator, c.value)
	}
	return func(i int) bool { return holds(c.operator, strings.Compare(fold(q.rows[i].cell(column).Text), want)) }, nil
}

// keptDigits rounds to the 15 digits that a spreadsheet compares.
func keptDigits(value float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', 14, 64), 64)
	return rounded
}

// typedNumber reads the number in a condition, which has a decimal point and no separators.
func typedNumber(text string) (float64, bool) {
	number, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
	return number, err == nil && strings.ContainsFunc(text, isDigit)
}

// testDate compares as much of each date as was asked for, so that 2025-01 is equal to all of that month.
func (q *question) testDate(column int, operator, want string) (func(int) bool, error) {
	dates := make([]string, len(q.rows))
	for i, row := range q.rows {
		cell := row.cell(column)
		switch {
		case cell.Kind == Date:
			dates[i] = numfmt.ISO(cell.Value)
		case isoDatePattern.MatchString(cell.Text):
			dates[i] = strings.Replace(cell.Text, "T", " ", 1)
		case strings.ContainsFunc(cell.Text, isDigit):
			return nil, fmt.Errorf(`%.30q in row %d of %s is not a date written as 2025-01-31, so its order is not known; use "contains"`,
				cell.Text, row.Number, q.name(column))
		}
	}
	return func(i int) bool {
		if dates[i] == "" {
			return operator == "!=" || operator == "<>"
		}
		date := dates[i]
		if len(date) == len("2025-01-31") {
			date += " 00:00:00"
		}
		return holds(operator, strings.Compare(date[:min(len(date), len(want))], want))
	}, nil
}

func holds(operator string, order int) bool {
	switch {
	case order == 0:
		return strings.Contains(operator, "=") && operator != "!="
	case order < 0:
		return strings.ContainsAny(operator, "<!")
	}
	return strings.ContainsAny(operator, ">!")
}
