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

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/homeassistant/internal/history"
	"github.com/mcps/mcps/homeassistant/internal/home"
	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

const condensedNote = "For more detail, raise points or shorten the period."

type historyArgs struct {
	Entities string `json:"entity_id"           alias:"entity_ids" is:"commas" help:"Up to 10 names or ids, comma-separated"`
	periodArgs
	Attribute string `json:"attribute,omitempty"                                help:"Follow this in place of the state"`
	Points    int    `json:"points,omitempty"    alias:"limit"                  help:"Rows for each"                                         default:"8" min:"1" max:"1000"`
}

type series struct {
	ID       string   `json:"entity_id"`
	Increase *float64 `json:"increase,omitempty"` // of a meter; it comes first, since it is the answer
	Unit     string   `json:"unit,omitempty"`
	history.Summary
	Note string `json:"note,omitempty"`
}

type historyResult struct {
	Start   time.Time `json:"start,omitzero"`
	End     time.Time `json:"end,omitzero"`
	History []series  `json:"history"`
	Note    string    `json:"note,omitempty"`
}

func (h *handlers) getHistory(ctx context.Context, in historyArgs) (historyResult, error) {
	names := tool.SplitCommas(in.Entities)
	if len(names) == 0 || len(names) > home.FewEntities {
		return historyResult{}, fmt.Errorf("entity_id must name 1 to %d entities", home.FewEntities)
	}
	v, err := h.newView(ctx)
	if err != nil {
		return historyResult{}, err
	}
	states, err := v.LookUp(ctx, names)
	if err != nil {
		return historyResult{}, err
	}
	start, end, err := in.period(time.Now().In(v.Zone))
	if err != nil {
		return historyResult{}, err
	}
	attributes := slices.ContainsFunc(states, func(s ha.State) bool { return in.attributeOf(s) != "" })
	past, err := h.HA.History(ctx, home.IDs(states), start, end, attributes)
	if httpclient.Is(err, httpclient.NotFound) {
		err = errors.New("this Home Assistant keeps no history; the user must enable its history integration")
	}
	if err != nil {
		return historyResult{}, err
	}
	result := historyResult{Start: start, End: end, Note: v.Notes.String()}
	for _, s := range states {
		record := history.Record{Changes: v.changes(s, past[s.ID], in.attributeOf(s), start)}
		row := v.describe(s, in.attributeOf(s))
		if in.attributeOf(s) == "" {
			v.addStatistics(ctx, s, &record, &row, start, end)
		}
		row.Note = note.Join(row.Note, v.coverage(s, in.attributeOf(s), record, start))
		// Each entity has an equal share of the room, and gets fewer rows until it fits.
		for points := in.Points; ; points = points * 2 / 3 {
			row.Summary = history.Summarise(record, start, end, points)
			if points == 1 || tool.Size(row)+len(condensedNote) < h.room/len(states) {
				break
			}
		}
		if row.Increase != nil {
			row.Total = nil // a model would take that count for the meter's sum
		}
		if row.Truncated {
			row.Note = note.Join(row.Note, condensedNote)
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
	case in.Attribute == "brightness" && ha.Domain(s.ID) == "light":
		return "brightness_pct"
	}
	return in.Attribute
}

func (v *view) describe(s ha.State, attribute string) series {
	row := series{ID: s.ID, Unit: s.Unit()}
	if attribute != "" {
		row.Unit = s.Text(attribute + "_unit")
		row.Note = fmt.Sprintf("This is the attribute %s; attribute=state gives the state.", attribute)
	}
	return row
}

// coverage says where the figures come from, unless that is the recorded changes of the whole period.
func (v *view) coverage(s ha.State, attribute string, record history.Record, start time.Time) string {
	older := record.Older()
	switch {
	case len(older) > 0:
		source := "The figures are from hourly statistics."
		if len(record.Changes) > 0 {
			source = fmt.Sprintf("Before %s the figures are from hourly statistics.", record.Changes[0].Time.Format(time.RFC3339))
		}
		if older[0].Start.Sub(start) >= time.Hour {
			return note.Join(source, recordedSince(older[0].Start))
		}
		return source
	case len(record.Changes) == 0 && attribute != "":
		return "Nothing was recorded in this period. Its attributes are: " + strings.Join(slices.Sorted(maps.Keys(v.Attributes(s))), ", ")
	case len(record.Changes) == 0:
		return "Nothing was recorded in this period."
	case record.Changes[0].Time.After(start):
		return recordedSince(record.Changes[0].Time)
	}
	return ""
}

func recordedSince(first time.Time) string {
	return fmt.Sprintf("Nothing is kept from before %s, so this describes only the time since.", first.Format(time.RFC3339))
}

func (v *view) changes(present ha.State, states []ha.State, attribute string, start time.Time) (changes []history.Change) {
	for _, s := range states {
		at := s.LastChanged
		state := v.Word(present, s.State)
		if attribute != "" {
			s.ID = present.ID // only the first row has it
			value := v.Attributes(s)[attribute]
			if value == nil && len(changes) == 0 {
				continue
			}
			at = cmp.Or(s.LastUpdated, at)
			state = "none"
			if value != nil {
				state = clip.Abbreviate(fmt.Sprint(value), 255)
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
