package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/homeassistant/internal/home"
	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/note"
)

type logbookArgs struct {
	Entities string `json:"entity_id,omitempty" alias:"entity_ids" is:"commas" help:"Only these, comma-separated"`
	periodArgs
	Offset int `json:"offset,omitempty"                                   help:"To skip"               min:"0"`
	Limit  int `json:"limit,omitempty"                                    help:"Most items"                  min:"1" default:"20"`
}

type event struct {
	Time    time.Time `json:"time"`
	ID      string    `json:"entity_id,omitempty"`
	Name    string    `json:"name,omitempty"`
	State   string    `json:"state,omitempty"`
	Message string    `json:"message,omitempty"`
	Cause   string    `json:"cause,omitempty"`
}

type logbookResult struct {
	Start  time.Time `json:"start,omitzero"`
	End    time.Time `json:"end,omitzero"`
	Events []event   `json:"events"`
	tool.Page
	FilteredOut int    `json:"filtered_out,omitempty"` // by the policy
	Note        string `json:"note,omitempty"`
}

func (h *handlers) getLogbook(ctx context.Context, in logbookArgs) (logbookResult, error) {
	v, err := h.loadView(ctx)
	if err != nil {
		return logbookResult{}, err
	}
	names := tool.SplitCommas(in.Entities)
	if len(names) > home.FewEntities {
		return logbookResult{}, fmt.Errorf("entity_id may name at most %d entities; leave it out for all", home.FewEntities)
	}
	states, err := v.LookUp(ctx, names)
	if err != nil {
		return logbookResult{}, err
	}
	start, end, err := in.period(time.Now().In(v.Zone))
	if err != nil {
		return logbookResult{}, err
	}
	events, err := h.HA.Logbook(ctx, home.IDs(states), start, end)
	if httpclient.Is(err, httpclient.NotFound) {
		err = errors.New("this Home Assistant keeps no logbook; the user must enable its logbook integration")
	}
	if err != nil {
		return logbookResult{}, err
	}
	result := logbookResult{Start: start, End: end}
	rows := v.events(events, start.Location())
	result.FilteredOut = len(events) - len(rows)
	result.Events, result.Page = tool.Paginate(rows, tool.PageArgs{Offset: in.Offset, Limit: in.Limit}, h.room)
	if len(events) == 0 {
		result.Note = "Nothing is logged in this period. Sensors that measure are never logged; get_history has them."
	}
	if time.Since(start) > usualRetention {
		result.Note = note.Join(result.Note, "Home Assistant keeps 10 days of the logbook unless it is set otherwise.")
	}
	result.Note = note.Join(v.Notes.String(), result.Note)
	return result, nil
}

func (v *view) word(id, state string) string {
	s, _ := v.Get(id)
	return v.Word(s, state)
}

// usualRetention is the default of the recorder's purge_keep_days. No API tells the real one.
const usualRetention = 10 * 24 * time.Hour

// events returns what the policy permits, newest first.
func (v *view) events(all []ha.Event, zone *time.Location) (rows []event) {
	people := map[string]string{}
	for _, s := range v.Visible() {
		if ha.Domain(s.ID) == "person" {
			people[s.Text("user_id")] = s.Name()
		}
	}
	for _, e := range slices.Backward(all) {
		// An event without an entity may be about any, by its name.
		if v.Policy.Active() && (e.ID == "" || !v.Policy.Permits(e.ID)) {
			continue
		}
		rows = append(rows, event{
			Time:    e.When.In(zone).Truncate(time.Second),
			ID:      e.ID,
			Name:    e.Name,
			State:   v.word(e.ID, e.State),
			Message: v.Sentence(e.Message),
			Cause:   v.cause(e, people),
		})
	}
	return rows
}

// cause is empty if Home Assistant knows none, as when someone pressed the device's own switch.
func (v *view) cause(e ha.Event, people map[string]string) string {
	var parts []string
	switch {
	case e.CauseEntity != "" && !v.Policy.Permits(e.CauseEntity):
		parts = append(parts, home.Withheld)
	case e.CauseEntity != "":
		parts = append(parts, e.CauseEntity)
		if e.CauseState != "" {
			parts = append(parts, "became "+v.word(e.CauseEntity, e.CauseState))
		}
		parts = append(parts, v.Sentence(e.CauseMessage))
	case e.CauseService != "":
		parts = append(parts, "the service "+v.Sentence(e.CauseDomain+"."+e.CauseService))
	case v.Policy.Active():
		parts = append(parts, e.CauseDomain)
	default:
		parts = append(parts, cmp.Or(e.CauseName, e.CauseDomain), v.Sentence(e.CauseMessage))
	}
	if e.CauseUser != "" {
		parts = append(parts, "by "+cmp.Or(people[e.CauseUser], "a user"))
	}
	return strings.TrimSpace(note.Join(parts...))
}
