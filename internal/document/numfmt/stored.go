package numfmt

import (
	"math"
	"strconv"
	"strings"
)

// daysFrom1900To1904 is the difference between the two ways to count dates.
const daysFrom1900To1904 = 1462

// From1900 returns a date as a count of days from 1900.
func From1900(days float64, from1904 bool) float64 {
	if from1904 {
		return days + daysFrom1900To1904
	}
	return days
}

// ISO shows a count of days from 1900 as 2025-01-31, with the time unless that is midnight.
func ISO(days float64) string {
	if days < 0 || days > lastDay {
		return general(days)
	}
	return strings.TrimSuffix(showDate(isoTokens, days, false), " 00:00:00")
}

var isoTokens = scan("yyyy-mm-dd hh:mm:ss")[0].tokens

// Stored returns the value in full if shown, which is what Number gave for it, rounds or hides some of it. Otherwise it returns "".
func (f *Format) Stored(value float64, shown string, from1904 bool) string {
	if f.IsDate() {
		return f.storedDate(value, shown, from1904)
	}
	full := general(value)
	if shown == full || value == 0 && strings.HasSuffix(shown, "-") {
		return ""
	}
	digits := strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' || r == '.' {
			return r
		}
		return -1
	}, shown)
	seen, err := strconv.ParseFloat(shown, 64) // which takes an exponent
	if err != nil {
		seen, err = strconv.ParseFloat(strings.TrimRight(digits, "."), 64)
	}
	if strings.Contains(shown, "%") {
		seen /= 100
	}
	hidesSign := value < 0 && !strings.ContainsAny(shown, "-−(")
	if err == nil && !hidesSign && general(math.Abs(seen)) == general(math.Abs(value)) {
		return ""
	}
	return full
}

// storedDate finds what a format hides by trying whether it shows other moments in the same way.
func (f *Format) storedDate(value float64, shown string, from1904 bool) string {
	// Earlier days stand for a time alone, or fall on days that Excel miscounts.
	const firstRealDay = 61
	// After 28 years, the days of the week fall on the same dates.
	const daysIn28Years = 10227
	if value < firstRealDay || f.IsDuration() {
		return ""
	}
	isSame := func(other float64) bool { return other != value && f.Number(other, from1904) == shown }
	if isSame(math.Floor(value)) || isSame(value+1) || isSame(value-1) || isSame(value+daysIn28Years) {
		return ISO(From1900(value, from1904))
	}
	return ""
}

// IsDuration reports whether the format shows a length of time, as [h]:mm does.
func (f *Format) IsDuration() bool { return len(f.numbers) > 0 && f.numbers[0].has(elapsed) }
