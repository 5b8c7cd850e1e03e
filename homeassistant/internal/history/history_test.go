package history

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestTheMeanIsWeightedByTimeAndSkipsGaps(t *testing.T) {
	hour := func(n int64) time.Time { return time.Unix(n*3600, 0) }
	s := Summarise(Record{Changes: []Change{{hour(0), "10"}, {hour(3), "NaN"}, {hour(5), "2"}}}, hour(0), hour(6), 5)
	servetest.Equal(t, *s.Mean, 8)
	servetest.Equal(t, s.SecondsIn, map[string]int{"NaN": 7200})
}

func TestNoExtremeIsLost(t *testing.T) {
	servetest.Property(t, func(t *rapid.T) {
		values, points := rapid.SliceOfN(rapid.IntRange(-50, 50), 11, 200).Draw(t, "values"), rapid.IntRange(1, 10).Draw(t, "points")
		var changes []Change
		for i, v := range values {
			changes = append(changes, Change{time.Unix(int64(i), 0), fmt.Sprint(v)})
		}
		s := Summarise(Record{Changes: changes}, time.Unix(0, 0), time.Unix(int64(len(values)), 0), points)
		low, high := float64(slices.Min(values)), float64(slices.Max(values))
		if len(s.Spans) != points || s.Min.Value != low || s.Max.Value != high ||
			!slices.ContainsFunc(s.Spans, func(s Span) bool { return s.Min == low }) {
			t.Fatalf("%+v", s)
		}
	})
}

func TestStatisticsStandInOnlyBeforeTheFirstChange(t *testing.T) {
	hour := func(n int64) time.Time { return time.Unix(n*3600, 0) }
	s := Summarise(Record{
		Hours:   []Hour{{Start: hour(0), Min: -5, Max: 5, Mean: 2}, {Start: hour(1), Min: -99, Max: 99}},
		Changes: []Change{{hour(1), "10"}},
	}, hour(0), hour(2), 2)
	servetest.Equal(t, s.Spans, []Span{{Time: hour(0), Min: -5, Max: 5}, {Time: hour(1), Min: 10, Max: 10}})
	servetest.Equal(t, *s.Mean, 6)
}
