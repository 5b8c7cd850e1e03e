// Package numfmt shows a spreadsheet's values as their format codes say, such as
// #,##0.00 or d mmm yyyy. What a code leaves to the reader's language is given in
// English, with a decimal point, and a short date as 2025-01-31.
package numfmt

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// maxCode is the length at which Excel refuses a code.
const maxCode = 255

// A Format is a parsed code.
type Format struct {
	numbers []section // for positive numbers, negative ones and zero, unless they have conditions
	text    []token
}

// A section is one of the parts between a code's semicolons.
type section struct {
	tokens    []token
	condition func(float64) bool // nil if it has none
}

func (s section) has(kinds ...kind) bool {
	return slices.ContainsFunc(s.tokens, func(t token) bool { return slices.Contains(kinds, t.kind) })
}

// Parse takes any code. One that is empty or too long is taken as General.
func Parse(code string) *Format {
	if code == "" || len([]rune(code)) > maxCode {
		code = "General"
	}
	sections := scan(code)
	f := &Format{numbers: sections}
	if last := len(sections) - 1; sections[last].has(textValue) {
		f.text = sections[last].tokens
		f.numbers = sections[:last]
	}
	return f
}

// IsDate reports whether the format shows a date or a time.
func (f *Format) IsDate() bool { return len(f.numbers) > 0 && f.numbers[0].has(datePart, elapsed) }

// Text shows a cell that holds text.
func (f *Format) Text(value string) string {
	const longestCell = 4 * 32767 // in bytes; a code may repeat the text many times
	if f.text == nil || len(value) > longestCell {
		return value
	}
	var shown strings.Builder
	for _, t := range f.text {
		if t.kind == textValue {
			shown.WriteString(value)
		} else {
			shown.WriteString(t.text)
		}
	}
	return shown.String()
}

// Number shows a cell that holds a number. A date is a count of days from 1900 or, in some workbooks, from 1904.
func (f *Format) Number(value float64, from1904 bool) string {
	if len(f.numbers) == 0 || math.IsInf(value, 0) || math.IsNaN(value) {
		return general(value)
	}
	s, showsSign := f.choose(value)
	sign := ""
	if value < 0 && !showsSign {
		sign = "-"
	}
	size := math.Abs(value)
	var shown string
	switch {
	case s.has(datePart, elapsed):
		if size > lastDay || value < 0 && !s.has(elapsed) && !from1904 {
			return general(value) // where the sheet has only ####
		}
		shown = showDate(s.tokens, size, from1904)
	case s.has(slash) && s.has(digit):
		shown = showFraction(s.tokens, size)
	default:
		shown = showNumber(s.tokens, size)
	}
	if s.has(digit) && !strings.ContainsAny(shown, "123456789") {
		sign = "" // it was rounded to zero
	}
	return sign + strings.TrimSpace(shown)
}

// choose returns the section for a value, and whether that has its own way to show a negative one.
func (f *Format) choose(value float64) (s section, showsSign bool) {
	if slices.ContainsFunc(f.numbers, func(s section) bool { return s.condition != nil }) {
		for i, s := range f.numbers {
			switch {
			case s.condition != nil && s.condition(value):
				return s, !s.condition(0) && !s.condition(math.MaxFloat64)
			case s.condition == nil && i == len(f.numbers)-1:
				return s, false
			case s.condition == nil && value < 0:
				return s, true
			}
		}
		return section{tokens: []token{{kind: generalValue}}}, false
	}
	switch {
	case value < 0 && len(f.numbers) > 1:
		return f.numbers[1], true
	case value == 0 && len(f.numbers) > 2:
		return f.numbers[2], false
	}
	return f.numbers[0], false
}

// general shows the 15 digits that a spreadsheet keeps.
func general(value float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', 14, 64), 64)
	if size := math.Abs(rounded); size != 0 && (size < 1e-9 || size >= 1e15) {
		return strconv.FormatFloat(rounded, 'E', -1, 64)
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// builtIn holds the codes that a workbook names only by number.
var builtIn = map[int]string{
	1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??",
	5: "#,##0;(#,##0)", 6: "#,##0;(#,##0)", 7: "#,##0.00;(#,##0.00)", 8: "#,##0.00;(#,##0.00)", // in the reader's currency
	14: "yyyy-mm-dd", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 22: "yyyy-mm-dd h:mm",
	18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 32: "h:mm", 33: "h:mm:ss",
	37: "#,##0;(#,##0)", 38: "#,##0;(#,##0)", 39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;(#,##0.00)",
	41: `#,##0;(#,##0);"-"`, 42: `#,##0;(#,##0);"-"`, 43: `#,##0.00;(#,##0.00);"-"`, 44: `#,##0.00;(#,##0.00);"-"`,
	45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0", 49: "@",
}

// BuiltIn returns the code that a workbook means by a number which it does not define.
func BuiltIn(id int) string {
	if code, known := builtIn[id]; known {
		return code
	}
	// These are dates in Chinese, Japanese, Korean and Thai editions.
	if 27 <= id && id <= 36 || 50 <= id && id <= 58 || 71 <= id && id <= 81 {
		return builtIn[14]
	}
	return "General"
}
