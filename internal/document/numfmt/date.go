package numfmt

import (
	"fmt"
	"math"
	"strings"
	"time"
)

const (
	lastDay       = 2958466 // the end of the year 9999
	secondsPerDay = 24 * 60 * 60
	// unixDay is 1 January 1970 as a count of days, and daysTo1904 the start of the other count.
	unixDay    = 25569
	daysTo1904 = 1462
	// firstTrueDay is 1 March 1900. Spreadsheets count a 29 February before it that never was.
	firstTrueDay = 61
)

// Serial returns a time as a count of days from 1900.
func Serial(at time.Time) float64 { return float64(at.UnixMilli())/1000/secondsPerDay + unixDay }

func showDate(tokens []token, days float64, from1904 bool) string {
	// A sheet rounds to the second, or to the part of one that it shows, and cuts off the rest.
	places := min(count(tokens, digit), 3)
	unit := math.Pow10(3 - places)
	sinceStart := int64(math.Round(days*secondsPerDay*1000/unit) * unit) // in milliseconds
	startDay := int64(-unixDay)
	if from1904 {
		startDay += daysTo1904
	} else if days < firstTrueDay {
		startDay++
	}
	at := time.UnixMilli(sinceStart + startDay*secondsPerDay*1000).UTC()
	subsecond := fmt.Sprintf("%03d", sinceStart%1000)
	var shown strings.Builder
	for i, t := range tokens {
		switch {
		case t.kind == elapsed:
			perUnit := map[byte]int64{'h': 3_600_000, 'm': 60_000, 's': 1000}[t.text[0]]
			fmt.Fprintf(&shown, "%0*d", len(t.text), sinceStart/perUnit)
		case t.kind == halfDay:
			shown.WriteString(strings.Split(t.text, "/")[at.Hour()/12])
		case t.kind == datePart:
			shown.WriteString(showPart(tokens, i, at))
		case t.kind == digit && subsecond != "":
			shown.WriteString(subsecond[:1])
			subsecond = subsecond[1:]
		default:
			shown.WriteString(t.text)
		}
	}
	return shown.String()
}

func showPart(tokens []token, i int, at time.Time) string {
	letter, length := tokens[i].text[0], len(tokens[i].text)
	number := func(n int) string { return fmt.Sprintf("%0*d", min(length, 2), n) }
	// A name is short for three letters, and whole for more.
	name := func(whole string) string {
		if length == 3 {
			return whole[:3]
		}
		return whole
	}
	switch {
	case letter == 'y' && length <= 2:
		return at.Format("06")
	case letter == 'y', letter == 'e': // e is the year of an era, which is given as the common one
		return at.Format("2006")
	case letter == 'b':
		const buddhistEra = 543
		return fmt.Sprint(at.Year() + buddhistEra)
	case letter == 'm' && length <= 2 && meansMinutes(tokens, i):
		return number(at.Minute())
	case letter == 'm' && length <= 2:
		return number(int(at.Month()))
	case letter == 'm' && length == 5:
		return at.Month().String()[:1]
	case letter == 'm':
		return name(at.Month().String())
	case letter == 'd' && length <= 2:
		return number(at.Day())
	case letter == 'd', letter == 'a':
		return name(at.Weekday().String())
	case letter == 'h' && index(tokens, halfDay) >= 0:
		return number((at.Hour()+11)%12 + 1)
	case letter == 'h':
		return number(at.Hour())
	case letter == 's':
		return number(at.Second())
	}
	return "" // the name of an era
}

// meansMinutes reports whether an m comes after hours or before seconds. Any other is a month.
func meansMinutes(tokens []token, i int) bool {
	neighbour := func(step int) byte {
		for j := i + step; j >= 0 && j < len(tokens); j += step {
			if tokens[j].kind == datePart || tokens[j].kind == elapsed {
				return tokens[j].text[0]
			}
		}
		return 0
	}
	return neighbour(-1) == 'h' || neighbour(+1) == 's'
}
