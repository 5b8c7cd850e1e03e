package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // the home's zone must load on a machine that has no zone files

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/homeassistant/internal/history"
	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/tool"
)

const maxPeriod = 366 * 24 * time.Hour

const condensedNote = "For more detail, raise points or shorten the period."

type historyArgs struct {
	Entities  string  `json:"entity_id" alias:"entity_ids" is:"commas" help:"Up to 10 entities, comma-separated"`
	Hours     float64 `json:"hours,omitempty" default:"24" min:"0" max:"8784" help:"How far to look back, if there is no start"`
	Start     string  `json:"start,omitempty" alias:"start_time" help:"Such as 2026-01-31T22:00, or 22:00 for the latest one"`
	End       string  `json:"end,omitempty" alias:"end_time" help:"In the same form; empty for now"`
	Attribute string  `json:"attribute,omitempty" help:"Follow this attribute, such as temperature, in place of the state"`
	Points    int     `json:"points,omitempty" alias:"limit" default:"8" min:"1" max:"1000" help:"Most rows for each entity"`
}

type series struct {
	ID   string `json:"entity_id"`
	Unit string `json:"unit,omitempty"`
	history.Summary
	Note string `json:"note,omitempty"`
}

type historyResult struct {
	Start   time.Time `json:"start,omitzero"`
	End     time.Time `json:"end,omitzero"`
	History []series  `json:"history"`
}

func (h *home) getHistory(ctx context.Context, in historyArgs) (historyResult, error) {
	names := tool.SplitCommas(in.Entities)
	if len(names) == 0 || len(names) > fewEntities {
		return historyResult{}, fmt.Errorf("entity_id must name 1 to %d entities", fewEntities)
	}
	v, err := h.newView(ctx)
	if err != nil {
		return historyResult{}, err
	}
	states, err := v.lookUp(ctx, names)
	if err != nil {
		return historyResult{}, err
	}
	start, end, err := in.period(time.Now().In(h.zone(ctx)))
	if err != nil {
		return historyResult{}, err
	}
	attributes := slices.ContainsFunc(states, func(s ha.State) bool { return in.attributeOf(s) != "" })
	past, err := h.ha.History(ctx, ids(states), start, end, attributes)
	if httpclient.Is(err, httpclient.NotFound) {
		err = errors.New("this Home Assistant keeps no history; the user must enable its history integration")
	}
	if err != nil {
		return historyResult{}, err
	}
	result := historyResult{Start: start, End: end}
	for _, s := range states {
		changes := v.changes(past[s.ID], in.attributeOf(s), start)
		row := v.describe(s, in.attributeOf(s), len(changes))
		// Each entity has an equal share of the room, and gets fewer rows until it fits.
		for points := in.Points; ; points = points * 2 / 3 {
			row.Summary = history.Summarise(changes, start, end, points)
			if points == 1 || tool.Size(row)+len(condensedNote) < h.room/len(states) {
				break
			}
		}
		if row.Truncated {
			row.Note = notes(row.Note, condensedNote)
		}
		result.History = append(result.History, row)
	}
	return result, nil
}

func (in historyArgs) attributeOf(s ha.State) string {
	switch {
	case in.Attribute == "state":
		return ""
	case in.Attribute == "" && ha.Domain(s.ID) == "weather": // its state is only a word such as "cloudy"
		return "temperature"
	}
	return in.Attribute
}

func (v *view) describe(s ha.State, attribute string, changes int) series {
	row := series{ID: s.ID, Unit: s.Unit()}
	if attribute != "" {
		row.Unit = s.Text(attribute + "_unit")
		row.Note = fmt.Sprintf("This is the attribute %s; attribute=state gives the state.", attribute)
	}
	if changes == 0 {
		row.Note = "Nothing was recorded in this period."
		if attribute != "" {
			row.Note += " Its attributes are: " + strings.Join(slices.Sorted(maps.Keys(v.attributes(s))), ", ")
		}
	}
	return row
}

func (v *view) changes(states []ha.State, attribute string, start time.Time) (changes []history.Change) {
	for _, s := range states {
		at := s.LastChanged
		state := withoutToken(s.State)
		if attribute != "" {
			value := v.attributes(s)[attribute]
			if value == nil && len(changes) == 0 {
				continue
			}
			at = cmp.Or(s.LastUpdated, at)
			state = "none"
			if value != nil {
				state = tool.Abbreviate(fmt.Sprint(value), 255)
			}
		}
		if at.Before(start) {
			at = start
		}
		if len(changes) == 0 || changes[len(changes)-1].State != state {
			changes = append(changes, history.Change{Time: at.In(start.Location()).Truncate(time.Second), State: state})
		}
	}
	return changes
}

// zone returns the home's time zone, or else UTC. Every time in a result shows which.
func (h *home) zone(ctx context.Context) *time.Location {
	config, _ := h.ha.Config(ctx)
	if zone, err := time.LoadLocation(config.TimeZone); err == nil {
		return zone
	}
	return time.UTC
}

func (in historyArgs) period(now time.Time) (start, end time.Time, err error) {
	now = now.Truncate(time.Second).Add(time.Second) // to take in a change of this very second
	end = now
	if in.End != "" && !strings.EqualFold(in.End, "now") {
		end, err = parseTime("end", in.End, now)
		if err != nil {
			return start, end, err
		}
	}
	start = end.Add(-time.Duration(in.Hours * float64(time.Hour))).Truncate(time.Second)
	if in.Start != "" {
		start, err = parseTime("start", in.Start, end)
		if err != nil {
			return start, end, err
		}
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
		return clock, fmt.Errorf("%s must be a time such as 2026-01-31T22:00 or 22:00; or give hours", name)
	}
	t := time.Date(before.Year(), before.Month(), before.Day(), clock.Hour(), clock.Minute(), clock.Second(), 0, before.Location())
	if !t.Before(before) {
		t = t.AddDate(0, 0, -1)
	}
	return t, nil
}
