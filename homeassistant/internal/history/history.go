// Package history reduces any number of recorded changes to a summary of bounded size.
package history

import (
	"math"
	"slices"
	"strconv"
	"time"
)

// maxStates bounds SecondsIn, for an entity whose every state is another text.
const maxStates = 12

// A Change is a state and when it began.
type Change struct {
	Time  time.Time `json:"time"`
	State string    `json:"state"`
}

// A Reading is a number and when it was first read.
type Reading struct {
	Value float64   `json:"value"`
	Time  time.Time `json:"time"`
}

// A Span is the range of the readings from Time until the next span.
type Span struct {
	Time time.Time `json:"time"`
	Min  float64   `json:"min"`
	Max  float64   `json:"max"`
}

// A Summary describes a period. Its figures cover every change, listed or not.
type Summary struct {
	Total     int            `json:"total"`
	Min       *Reading       `json:"min,omitempty"`
	Max       *Reading       `json:"max,omitempty"`
	Mean      *float64       `json:"mean,omitempty"` // weighted by time
	Last      string         `json:"last,omitempty"`
	SecondsIn map[string]int `json:"seconds_in,omitempty"` // each state that is not a number
	Changes   []Change       `json:"changes,omitempty"`
	Spans     []Span         `json:"spans,omitempty"`
	Truncated bool           `json:"truncated,omitempty"`
}

// A stretch is a time during which a reading held.
type stretch struct {
	Reading
	until time.Time
}

// Summarise describes changes, which are in order, in at most points rows: all of
// them if they fit, or else spans of numbers, or else the latest.
func Summarise(changes []Change, start, end time.Time, points int) Summary {
	s := Summary{Total: len(changes), SecondsIn: map[string]int{}}
	var numbers []stretch
	for i, c := range changes {
		until := end
		if i+1 < len(changes) {
			until = changes[i+1].Time
		}
		if value, err := strconv.ParseFloat(c.State, 64); err == nil && math.Abs(value) < 1e100 {
			numbers = append(numbers, stretch{Reading{value, c.Time}, until})
		} else {
			s.SecondsIn[c.State] += int(max(until.Sub(c.Time), 0).Seconds())
		}
		s.Last = c.State
	}
	if len(s.SecondsIn) > maxStates {
		s.SecondsIn = nil
	}
	s.Truncated = len(changes) > points
	if len(numbers) > 0 {
		s.measure(numbers)
	}
	if s.Truncated && len(numbers) > 0 {
		s.Spans = spans(numbers, start, end, points)
	} else {
		s.Changes = changes[max(len(changes)-points, 0):]
	}
	return s
}

func (s *Summary) measure(numbers []stretch) {
	low, high := numbers[0].Reading, numbers[0].Reading
	var sum, seconds float64
	for _, n := range numbers {
		if n.Value < low.Value {
			low = n.Reading
		}
		if n.Value > high.Value {
			high = n.Reading
		}
		held := max(n.until.Sub(n.Time), time.Millisecond).Seconds()
		sum += n.Value * held
		seconds += held
	}
	mean := math.Round(sum/seconds*1000) / 1000
	s.Min = &low
	s.Max = &high
	s.Mean = &mean
}

func spans(numbers []stretch, start, end time.Time, points int) []Span {
	width := max(end.Sub(start)/time.Duration(points), 1)
	slot := func(t time.Time) int { return min(max(int(t.Sub(start)/width), 0), points-1) }
	all := make([]Span, points)
	for i := range all {
		all[i] = Span{start.Add(time.Duration(i) * width).Truncate(time.Second), math.Inf(1), math.Inf(-1)}
	}
	for _, n := range numbers {
		for i := slot(n.Time); i <= max(slot(n.until.Add(-1)), slot(n.Time)); i++ {
			all[i].Min = min(all[i].Min, n.Value)
			all[i].Max = max(all[i].Max, n.Value)
		}
	}
	return slices.DeleteFunc(all, func(s Span) bool { return s.Min > s.Max })
}
