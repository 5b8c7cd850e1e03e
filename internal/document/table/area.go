package table

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// An Area is a rectangle of cells, counted from 1, with its ends included.
type Area struct{ Left, Top, Right, Bottom int }

var areaPattern = regexp.MustCompile(`^([A-Z]{0,3})(\d{0,9})(?:[:-]([A-Z]{0,3})(\d{0,9}))?$`)

// ParseArea reads B2, A1:D20, A:C, 5:9 and A5:C.
func ParseArea(given string) (Area, error) {
	plain := strings.ToUpper(strings.ReplaceAll(strings.ReplaceAll(given, "$", ""), " ", ""))
	parts := areaPattern.FindStringSubmatch(plain)
	if parts != nil && parts[1]+parts[2] != "" {
		if !strings.ContainsAny(plain, ":-") {
			copy(parts[3:], parts[1:3])
		}
		top, _ := strconv.Atoi(parts[2]) // an end that is left open is 0
		bottom, _ := strconv.Atoi(parts[4])
		area := Area{
			Left: max(ColumnNumber(parts[1]), 1), Top: max(top, 1),
			Right: cmp.Or(ColumnNumber(parts[3]), MaxColumns), Bottom: cmp.Or(bottom, math.MaxInt32),
		}
		if area.Left <= area.Right && area.Top <= area.Bottom && area.Right <= MaxColumns {
			return area, nil
		}
	}
	return Area{}, fmt.Errorf(`"range" must be like A1:D20, A:C or 5:9, not %.40q`, given)
}

// ColumnNumber returns 28 for the cell AB7, and 0 for a reference that names no column.
func ColumnNumber(reference string) (number int) {
	for _, letter := range strings.ToUpper(reference) {
		if letter < 'A' || letter > 'Z' || number > MaxColumns {
			break
		}
		number = number*26 + int(letter-'A') + 1
	}
	return number
}

// ColumnName returns AB for 28.
func ColumnName(number int) string {
	if number <= 0 {
		return ""
	}
	return ColumnName((number-1)/26) + string(rune('A'+(number-1)%26))
}

func (a Area) String() string {
	return fmt.Sprintf("%s%d:%s%d", ColumnName(a.Left), a.Top, ColumnName(a.Right), a.Bottom)
}

func (s *Sheet) within(area Area) *Sheet {
	part := *s
	part.Rows = nil
	for _, row := range s.Rows {
		from, _ := row.Find(area.Left)
		to, _ := row.Find(area.Right + 1)
		if row.Number >= area.Top && row.Number <= area.Bottom && from < to {
			row.Cells = row.Cells[from:to]
			part.Rows = append(part.Rows, row)
		}
	}
	return &part
}
