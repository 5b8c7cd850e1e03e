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
	Time     time.Time `json:"time"`
	Min      float64   `json:"min"`
	Max      float64   `json:"max"`
	Increase *float64  `json:"increase,omitempty"` // of a meter, in the hours that begin in the span
}

// An Hour is a row of long-term statistics, which outlive the changes that they were made from.
type Hour struct {
	Start          time.Time
	Min, Max, Mean float64
	Increase       *float64 // of a meter
}

// A Record is what is known of one entity in a period. Both lists are in order.
type Record struct {
	Changes []Change
	Hours   []Hour
}

// Older returns the hours from before the first change.
func (r Record) Older() []Hour {
	if len(r.Changes) == 0 {
		return r.Hours
	}
	n, _ := slices.BinarySearchFunc(r.Hours, r.Changes[0].Time, func(h Hour, t time.Time) int { return h.Start.Compare(t) })
	return r.Hours[:n]
}

// A Summary describes a period. Its figures cover every change, listed or not.
type Summary struct {
	Total     *int           `json:"total,omitempty"` // of the changes
	Min       *Reading       `json:"min,omitempty"`
	Max       *Reading       `json:"max,omitempty"`
	Mean      *float64       `json:"mean,omitempty"` // weighted by time
	Last      string         `json:"last,omitempty"`
	SecondsIn map[string]int `json:"seconds_in,omitempty"` // each state that is not a number
	Changes   []Change       `json:"changes,omitempty"`
	Spans     []Span         `json:"spans,omitempty"`
	Truncated bool           `json:"truncated,omitempty"`
}

// A stretch is a time during which a reading held, or an hour of statistics.
type stretch struct {
	from, until    time.Time
	min, max, mean float64
}

// Summarise describes a record in at most points rows: all its changes if they fit, or else
// spans of numbers, or else the latest. Statistics stand in for the time before the first change.
func Summarise(r Record, start, end time.Time, points int) Summary {
	changes := r.Changes
	s := Summary{Total: new(len(changes)), SecondsIn: map[string]int{}}
	var numbers []stretch
	for _, h := range r.Older() {
		until := h.Start.Add(time.Hour)
		if len(changes) > 0 && changes[0].Time.Before(until) {
			until = changes[0].Time
		}
		numbers = append(numbers, stretch{h.Start, until, h.Min, h.Max, h.Mean})
	}
	hasOlder := len(numbers) > 0
	for i, c := range changes {
		until := end
		if i+1 < len(changes) {
			until = changes[i+1].Time
		}
		if value, err := strconv.ParseFloat(c.State, 64); err == nil && math.Abs(value) < 1e100 {
			numbers = append(numbers, stretch{c.Time, until, value, value, value})
		} else {
			s.SecondsIn[c.State] += int(max(until.Sub(c.Time), 0).Seconds())
		}
		s.Last = c.State
	}
	if len(s.SecondsIn) > maxStates {
		s.SecondsIn = nil
	}
	s.Truncated = len(changes)+len(r.Older()) > points
	if len(numbers) > 0 {
		s.measure(numbers)
	}
	if hasOlder || s.Truncated && len(numbers) > 0 {
		s.Spans = spans(numbers, r.Hours, start, end, points)
	} else {
		s.Changes = changes[max(len(changes)-points, 0):]
	}
	return s
}

func (s *Summary) measure(numbers []stretch) {
	low := Reading{Value: math.Inf(1)}
	high := Reading{Value: math.Inf(-1)}
	var sum, seconds float64
	for _, n := range numbers {
		if n.min < low.Value {
			low = Reading{n.min, n.from}
		}
		if n.max > high.Value {
			high = Reading{n.max, n.from}
		}
		held := max(n.until.Sub(n.from), time.Millisecond).Seconds()
		sum += n.mean * held
		seconds += held
	}
	mean := Round(sum / seconds)
	s.Min = &low
	s.Max = &high
	s.Mean = &mean
}

// Round takes off the noise that sums of floating-point numbers gather.
func Round(value float64) float64 { return math.Round(value*1000) / 1000 }

func spans(numbers []stretch, hours []Hour, start, end time.Time, points int) []Span {
	width := max(end.Sub(start)/time.Duration(points), 1)
	slot := func(t time.Time) int { return min(max(int(t.Sub(start)/width), 0), points-1) }
	all := make([]Span, points)
	for i := range all {
		all[i] = Span{Time: start.Add(time.Duration(i) * width).Truncate(time.Second), Min: math.Inf(1), Max: math.Inf(-1)}
	}
	for _, n := range numbers {
		for i := slot(n.from); i <= max(slot(n.until.Add(-1)), slot(n.from)); i++ {
			all[i].Min = min(all[i].Min, n.min)
			all[i].Max = max(all[i].Max, n.max)
		}
	}
	increases := map[int]float64{}
	for _, h := range hours {
		if h.Increase != nil && width >= time.Hour { // a shorter span would get a whole hour's
			increases[slot(h.Start)] += *h.Increase
		}
	}
	for i, increase := range increases {
		all[i].Increase = new(Round(increase))
	}
	return slices.DeleteFunc(all, func(s Span) bool { return s.Min > s.Max })
}

// Increase returns how far a meter went in the recorded changes, or nil if they hold no reading.
// With resets, a fall of more than a tenth is a new start from zero, as it is for Home Assistant.
func (r Record) Increase(resets bool) *float64 {
	var sum, last float64
	isRead := false
	for _, c := range r.Changes {
		value, err := strconv.ParseFloat(c.State, 64)
		if err != nil || !(math.Abs(value) < 1e100) {
			continue
		}
		if resets && value < 0.9*last {
			last = 0
		}
		if isRead {
			sum += value - last
		}
		last = value
		isRead = true
	}
	if !isRead {
		return nil
	}
	return new(Round(sum))
}
