package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/homeassistant/internal/history"
	"github.com/mcps/mcps/internal/text/note"
)

// addStatistics asks for long-term statistics where they add to the recorded changes: for
// the time that the recorder no longer holds, and for a meter, whose reading may be reset.
func (v *view) addStatistics(ctx context.Context, s ha.State, record *history.Record, row *series, start, end time.Time) {
	class := s.Text("state_class")
	isMeter := strings.HasPrefix(class, "total")
	isComplete := len(record.Changes) > 0 && !record.Changes[0].Time.After(start)
	if class == "" || isComplete && !isMeter {
		return
	}
	if class == "total_increasing" || isMeter && s.Text("last_reset") == "" {
		row.Increase = record.Increase(class == "total_increasing") // for a period that has no statistics yet
	}
	statistics, err := v.HA.Statistics(ctx, s.ID, start, end)
	if err != nil {
		row.Note = note.Join(row.Note, fmt.Sprintf("Long-term statistics could not be read: %v.", err))
		return
	}
	if statistics.Change != nil {
		row.Increase = new(history.Round(*statistics.Change))
	}
	for _, h := range statistics.Hours {
		from := time.UnixMilli(int64(h.Start)).In(start.Location())
		mean := cmp.Or(h.Mean, h.State)
		if mean == nil || from.Add(time.Hour).After(end) {
			continue
		}
		record.Hours = append(record.Hours, history.Hour{
			Start:    from,
			Min:      history.Round(*cmp.Or(h.Min, mean)),
			Max:      history.Round(*cmp.Or(h.Max, mean)),
			Mean:     *mean,
			Increase: h.Change,
		})
	}
}
