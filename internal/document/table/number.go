package table

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// A writtenNumber is a number in text, such as -€1.234,50, taken apart.
type writtenNumber struct {
	digits   string // with points, commas and any exponent
	unit     string
	negative bool
}

var (
	digitsPattern = regexp.MustCompile(`^[\d.,]*\d[.,]?(?:[eE][-+]?\d+)?$`)
	spacedPattern = regexp.MustCompile(`^\d{1,3}(?:[\p{Zs}'’]\d{3})+(?:[.,]\d*)?$`)
	// Groups are of three, or of two as in India.
	groupedPattern = regexp.MustCompile(`^[1-9]\d{0,2}(?:[.,]\d{2,3})*[.,]\d{3}$`)
)

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func splitNumber(text string) (n writtenNumber, ok bool) {
	text = width.Fold.String(text) // digits as they are typed in China and Japan
	first := strings.IndexFunc(text, isDigit)
	if first < 0 {
		return n, false
	}
	if first == 1 && strings.ContainsAny(text[:1], ".,") || first > 1 && (text[first-2:first] == "-." || text[first-2:first] == "$.") {
		first--
	}
	last := strings.LastIndexFunc(text, isDigit) + 1
	n.digits = text[first:last]
	if !digitsPattern.MatchString(n.digits) {
		if !spacedPattern.MatchString(n.digits) {
			return n, false
		}
		n.digits = strings.Join(strings.FieldsFunc(n.digits, func(r rune) bool { return !isDigit(r) && r != '.' && r != ',' }), "")
	}
	before, after := text[:first], text[last:]
	// 12,- is a whole amount, and 12- a negative one.
	after = strings.TrimPrefix(strings.TrimPrefix(after, ",-"), ".-")
	n.negative = strings.ContainsAny(before+after, "-−–") || strings.Contains(before, "(") && strings.Contains(after, ")")
	n.unit = strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(`-−–+()'="`, r) {
			return -1
		}
		return r
	}, before+after)
	const longestUnit = 8
	return n, len(n.unit) <= longestUnit && !strings.ContainsAny(n.unit, "#<>")
}

// value reads the number with a decimal mark, and reports whether it is well formed so.
func (n writtenNumber) value(mark byte) (float64, bool) {
	group := ","
	if mark == ',' {
		group = "."
	}
	digits, fraction, hasFraction := strings.Cut(n.digits, string(mark))
	if strings.Contains(digits, group) {
		if !groupedPattern.MatchString(digits) {
			return 0, false
		}
		digits = strings.ReplaceAll(digits, group, "")
	}
	if hasFraction {
		digits += "." + fraction
	}
	value, err := strconv.ParseFloat(digits, 64)
	if n.negative {
		value = -value
	}
	return value, err == nil
}

// marksIn returns an example of a text that can only have a decimal point, of one that can
// only have a decimal comma, and of one that could have either and would differ.
func marksIn(rows []Row, column int) (point, comma, either string) {
	for _, row := range rows {
		for _, cell := range row.Cells {
			if cell.Kind != Text || column != 0 && int(cell.Column) != column || !strings.ContainsAny(cell.Text, ".,") {
				continue
			}
			n, ok := splitNumber(cell.Text)
			if !ok {
				continue
			}
			withPoint, fitsPoint := n.value('.')
			withComma, fitsComma := n.value(',')
			switch {
			case fitsPoint && !fitsComma:
				point = cell.Text
			case fitsComma && !fitsPoint:
				comma = cell.Text
			case fitsPoint && withPoint != withComma:
				either = cell.Text
			}
		}
	}
	return point, comma, either
}

// decimalMark finds that of a column from its own numbers or, failing that, from the other columns.
func (q *question) decimalMark(column int) (byte, error) {
	if q.Decimal != "" {
		return q.Decimal[0], nil
	}
	point, comma, either := marksIn(q.rows, column)
	if point != "" && comma != "" {
		return 0, fmt.Errorf("%s has both a decimal point, in %.30q, and a decimal comma, in %.30q", q.name(column), point, comma)
	}
	if point == "" && comma == "" && either != "" {
		point, comma, _ = marksIn(q.rows, 0)
		// Where commas part the values, 1.234 is as programs write a fraction.
		isPlain := q.sheet.Delimiter == ',' && comma == "" && !strings.Contains(either, ",")
		if (point == "") == (comma == "") && !isPlain {
			const advice = `set "decimal" to "." or ","`
			return 0, fmt.Errorf("%.30q in %s may have a decimal mark or a thousands separator; %s", either, q.name(column), advice)
		}
	}
	if comma != "" {
		return ',', nil
	}
	return '.', nil
}

// numbers returns a column's value in each row, or NaN for none, and the unit that they are written with.
// A cell with digits that cannot be read is an error, since a result without it would be wrong.
func (q *question) numbers(column int) (values []float64, unit string, err error) {
	mark, err := q.decimalMark(column)
	if err != nil {
		return nil, "", err
	}
	values = make([]float64, len(q.rows))
	units := map[string]bool{}
	var skipped tally
	for i, row := range q.rows {
		values[i] = math.NaN()
		cell := row.cell(column)
		switch {
		case cell.Kind == Number || cell.Kind == Total:
			values[i] = cell.Value
			if strings.Contains(cell.Remark, "(struck out)") {
				q.notes.Addf("Numbers of %s that are struck out are included.", q.name(column))
			}
			units[""] = true
		case cell.Kind == Uncalculated:
			return nil, "", fmt.Errorf("%s%d is a formula that was saved without its result; save the file in a spreadsheet program",
				ColumnName(column), row.Number)
		case cell.Kind == Merged || cell.Text == "":
		case strings.HasPrefix(cell.Text, "#") || !strings.ContainsFunc(cell.Text, unicode.IsDigit):
			skipped.add(row.Number, cell.Text)
		default:
			n, isNumber := splitNumber(cell.Text)
			value, isSound := n.value(mark)
			if !isNumber || !isSound || cell.Kind == Date {
				return nil, "", fmt.Errorf(`%.30q in row %d of %s is not a number; "range" can leave rows out`, cell.Text, row.Number, q.name(column))
			}
			values[i] = value
			units[n.unit] = true
			unit = max(unit, n.unit)
		}
	}
	// A currency sign is often on only some of the amounts. Any other unit, such as k or %, changes the value.
	if strings.TrimFunc(unit, func(r rune) bool { return unicode.Is(unicode.Sc, r) }) == "" && unit != "" {
		delete(units, "")
	}
	switch {
	case len(units) > 1:
		return nil, "", fmt.Errorf(`only some numbers of %s are in %q; choose rows of one unit with "where"`, q.name(column), unit)
	case len(units) == 0 && skipped.count > 0:
		return nil, "", fmt.Errorf("%s has no numbers: row %d has %.30q", q.name(column), skipped.row, skipped.text)
	case skipped.count > 0:
		q.notes.Addf("Cells of %s that are not numbers, and were left out: %s.", q.name(column), skipped)
	}
	return values, unit, nil
}

// A tally counts rows and remembers the first.
type tally struct {
	count, row int
	text       string
}

func (t *tally) add(row int, text string) {
	if t.count == 0 {
		t.row = row
		t.text = text
	}
	t.count++
}

func (t tally) String() string {
	return fmt.Sprintf("%d, first %.30q in row %d", t.count, t.text, t.row)
}

// A sum adds without gathering rounding errors, by Neumaier's method.
type sum struct {
	count         int
	rough, lost   float64
	least, most   float64
	largestAmount float64
}

func (s *sum) add(value float64) {
	if math.IsNaN(value) {
		return
	}
	if s.count == 0 {
		s.least = value
		s.most = value
	}
	s.count++
	s.least = min(s.least, value)
	s.most = max(s.most, value)
	next := s.rough + value
	if math.Abs(s.rough) >= math.Abs(value) {
		s.lost += s.rough - next + value
	} else {
		s.lost += value - next + s.rough
	}
	s.rough = next
	s.largestAmount = max(s.largestAmount, math.Abs(next), math.Abs(value))
}

// value is rounded to the 15 digits that the largest amount had, so that 0.1 + 0.2 - 0.3 is 0.
func (s *sum) value() float64 {
	if s.largestAmount == 0 {
		return 0
	}
	decimals := max(14-int(math.Floor(math.Log10(s.largestAmount))), 0)
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(s.rough+s.lost, 'f', decimals, 64), 64)
	if rounded == 0 {
		return 0 // and not -0
	}
	return rounded
}

func showNumber(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

func showMean(s *sum) string {
	const digits = 10
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(s.value()/float64(s.count), 'e', digits-1, 64), 64)
	return showNumber(rounded)
}
