package main

import (
	"fmt"
	"strings"
	"time"
)

const maxPeriod = 366 * 24 * time.Hour

type periodArgs struct {
	Hours float64 `json:"hours,omitempty" default:"24" min:"0" max:"8784" help:"How far back"`
	Start string  `json:"start,omitempty"                                 help:"Such as 2026-01-31T22:00, 22:00 or yesterday" alias:"start_time"`
	End   string  `json:"end,omitempty"                                   help:"Empty for now"                               alias:"end_time"`
}

func (in periodArgs) period(now time.Time) (start, end time.Time, err error) {
	now = now.Truncate(time.Second).Add(time.Second) // to take in a change of this very second
	end = now
	if in.End != "" && !strings.EqualFold(in.End, "now") {
		end, err = parseTime("end", withDate(in.End, now), now)
		if err != nil {
			return start, end, err
		}
	}
	start = end.Add(-time.Duration(in.Hours * float64(time.Hour))).Truncate(time.Second)
	if in.Start != "" {
		start, err = parseTime("start", withDate(in.Start, now), end)
		if err != nil {
			return start, end, err
		}
	}
	if start.Equal(end) && isDate(withDate(in.End, now)) { // from yesterday to yesterday is that day
		end = end.AddDate(0, 0, 1)
	}
	if end.After(now) {
		end = now
	}
	switch {
	case !start.Before(end):
		err = fmt.Errorf("start must be in the past and before end; it is now %s", now.Format(time.RFC3339))
	case end.Sub(start) > maxPeriod:
		err = fmt.Errorf("the period must be at most 366 days; it is now %s", now.Format(time.RFC3339))
	}
	return start, end, err
}

// withDate puts the date in place of a leading yesterday, today or tomorrow.
func withDate(text string, now time.Time) string {
	text = strings.TrimSpace(text)
	for word, days := range map[string]int{"yesterday": -1, "today": 0, "tomorrow": 1} {
		if rest, found := strings.CutPrefix(strings.ToLower(text), word); found {
			clock := strings.TrimPrefix(strings.TrimLeft(rest, " t"), "at ")
			return strings.TrimSpace(now.AddDate(0, 0, days).Format(time.DateOnly) + " " + clock)
		}
	}
	return text
}

func isDate(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}

// parseTime reads a time in the zone of before. A time of day is the latest one that precedes it.
func parseTime(name, text string, before time.Time) (time.Time, error) {
	text = strings.Replace(strings.TrimSpace(text), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, text, before.Location()); err == nil {
			return t.In(before.Location()).Truncate(time.Second), nil
		}
	}
	if strings.Count(text, ":") == 1 {
		text += ":00"
	}
	clock, err := time.Parse(time.TimeOnly, text)
	if err != nil {
		return clock, fmt.Errorf("%s must be a time such as 2026-01-31T22:00, 22:00 or yesterday, or be left for hours", name)
	}
	t := time.Date(before.Year(), before.Month(), before.Day(), clock.Hour(), clock.Minute(), clock.Second(), 0, before.Location())
	if !t.Before(before) {
		t = t.AddDate(0, 0, -1)
	}
	return t, nil
}
