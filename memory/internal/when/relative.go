package when

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// amount matches "3 days ago", "the last two weeks", "an hour ago" and "7d".
var amount = regexp.MustCompile(`^(?:the )?(?:last |past |-)?(\d{1,5} ?|[a-z]+ )([a-z]+)(?: ago)?$`)

// relative reads a text that counts from now.
func relative(plain string, now time.Time) (time.Time, bool) {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	switch plain {
	case "now":
		return now, true
	case "today":
		return today, true
	case "yesterday":
		return today.AddDate(0, 0, -1), true
	case "tomorrow":
		return today.AddDate(0, 0, 1), true
	}
	if at, ok := calendar(plain, today); ok {
		return at, true
	}
	parts := amount.FindStringSubmatch(plain)
	if parts == nil {
		return time.Time{}, false
	}
	n, ok := number(strings.TrimSpace(parts[1]))
	if !ok {
		return time.Time{}, false
	}
	return back(now, n, parts[2])
}

// calendar reads "this month", "last week" and "monday". A week begins on Monday.
func calendar(plain string, today time.Time) (time.Time, bool) {
	name, last := strings.CutPrefix(plain, "last ")
	name, this := strings.CutPrefix(name, "this ")
	n := 0
	if last {
		n = 1
	}
	for days := n; days < n+7; days++ {
		if day := today.AddDate(0, 0, -days); strings.EqualFold(day.Weekday().String(), name) {
			return day, true
		}
	}
	start, ok := map[string]time.Time{
		"week":  today.AddDate(0, 0, -(int(today.Weekday())+6)%7),
		"month": today.AddDate(0, 0, 1-today.Day()),
		"year":  today.AddDate(0, 0, 1-today.YearDay()),
	}[name]
	if !ok || last == this {
		return time.Time{}, false
	}
	return back(start, n, name)
}

func number(word string) (int, bool) {
	if n, err := strconv.Atoi(word); err == nil {
		return n, true
	}
	if slices.Contains([]string{"a", "an", "last", "past"}, word) {
		return 1, true
	}
	n := 1 + slices.Index(strings.Fields("one two three four five six seven eight nine ten eleven twelve"), word)
	return n, n > 0
}

// back goes back n of a unit. A bare m could be a minute or a month, so it is neither.
func back(from time.Time, n int, unit string) (time.Time, bool) {
	switch strings.TrimSuffix(unit, "s") {
	case "second", "sec":
		return from.Add(-time.Duration(n) * time.Second), true
	case "minute", "min":
		return from.Add(-time.Duration(n) * time.Minute), true
	case "hour", "hr", "h":
		return from.Add(-time.Duration(n) * time.Hour), true
	case "day", "d":
		return from.AddDate(0, 0, -n), true
	case "week", "w":
		return from.AddDate(0, 0, -7*n), true
	case "month", "mo":
		return monthsBack(from, n), true
	case "year", "y":
		return monthsBack(from, 12*n), true
	}
	return time.Time{}, false
}

// monthsBack ends on the last day of a month that is too short, where AddDate would run on into the next.
func monthsBack(from time.Time, n int) time.Time {
	at := from.AddDate(0, -n, 0)
	if at.Day() != from.Day() {
		return at.AddDate(0, 0, -at.Day())
	}
	return at
}
