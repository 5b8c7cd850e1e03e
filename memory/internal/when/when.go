// Package when reads dates as people write them.
package when

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Start returns the moment at which the time that a text names begins: midnight for a day, the first for a month.
// A text with no zone is in that of now.
func Start(text string, now time.Time) (time.Time, error) {
	plain := strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(text, ",", " ")), " "))
	if at, ok := relative(plain, now); ok {
		return at, nil
	}
	if parts := yearLast.FindStringSubmatch(plain); parts != nil {
		iso, ok := yearFirst(parts)
		if !ok {
			return time.Time{}, fmt.Errorf("%q could have the day or the month first; write it year first, as in 2025-01-31", text)
		}
		plain = iso
	}
	if at, ok := absolute(plain, now); ok {
		return at, nil
	}
	const examples = `2025-01-31, 2025-01-31 09:30, "yesterday" or "3 days ago"`
	return time.Time{}, fmt.Errorf("%.60q is not a date that can be read; write %s", text, examples)
}

var (
	yearLast = regexp.MustCompile(`^(\d\d?)([./-]) ?(\d\d?)[./-] ?(\d{4})( .*)?$`)
	ordinal  = regexp.MustCompile(`(\d)(?:st|nd|rd|th)(?: of)?\b`)
	// filler is what a written date may have that says nothing more.
	filler = regexp.MustCompile(`^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]* | at\b`)
)

// yearFirst rewrites a date such as 31/01/2025, unless it has two meanings. With full stops, the day always comes first.
func yearFirst(parts []string) (string, bool) {
	day, _ := strconv.Atoi(parts[1]) // the pattern lets only digits through
	month, _ := strconv.Atoi(parts[3])
	switch {
	case parts[2] == "." || day > 12 || day == month:
	case month > 12:
		day, month = month, day
	default:
		return "", false
	}
	return fmt.Sprintf("%s-%d-%d%s", parts[4], month, day, parts[5]), true
}

func absolute(plain string, now time.Time) (time.Time, bool) {
	// Go reads the names of months in any case, but T, Z and PM only in capitals.
	text := strings.ToUpper(filler.ReplaceAllString(ordinal.ReplaceAllString(plain, "$1"), ""))
	text = strings.NewReplacer(" UTC", "Z", " GMT", "Z", "SEPT ", "SEP ", ". ", " ").Replace(text)
	days := []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2006年1月2日",
		"2 January 2006", "2 Jan 2006", "January 2 2006", "Jan 2 2006", "2-Jan-2006",
	}
	layouts := []string{"2006", "2006-1", "2006/1", "January 2006", "Jan 2006"}
	for _, day := range days {
		layouts = append(layouts, day)
		for _, clock := range []string{"T15:04:05", "T15:04", " 15:04:05", " 15:04", " 3:04 PM", " 3:04PM", " 3 PM", " 3PM"} {
			for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700"} {
				layouts = append(layouts, day+clock+zone)
			}
		}
	}
	for _, layout := range layouts {
		if at, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return at, true
		}
	}
	// With no year, it is the latest such date that has come. Eight years reach any 29 February.
	for _, layout := range []string{"January", "Jan", "January 2", "Jan 2", "2 January", "2 Jan"} {
		for year := now.Year(); year >= now.Year()-8; year-- {
			at, err := time.ParseInLocation("2006 "+layout, fmt.Sprint(year, " ", text), now.Location())
			if err == nil && !at.After(now) {
				return at, true
			}
		}
	}
	return time.Time{}, false
}
