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
	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

// maxMessage is how many characters of a logbook's message are shown.
const maxMessage = 500

type logbookArgs struct {
	Entities string `json:"entity_id,omitempty" alias:"entity_ids" is:"commas" help:"Only these, comma-separated"`
	periodArgs
	Offset int `json:"offset,omitempty"                                   help:"Items to skip"               min:"0"`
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

func (h *home) getLogbook(ctx context.Context, in logbookArgs) (logbookResult, error) {
	v, err := h.loadView(ctx)
	if err != nil {
		return logbookResult{}, err
	}
	names := tool.SplitCommas(in.Entities)
	if len(names) > fewEntities {
		return logbookResult{}, fmt.Errorf("entity_id may name at most %d entities; leave it out for all", fewEntities)
	}
	states, err := v.lookUp(ctx, names)
	if err != nil {
		return logbookResult{}, err
	}
	start, end, err := in.period(time.Now().In(h.zone(ctx)))
	if err != nil {
		return logbookResult{}, err
	}
	events, err := h.ha.Logbook(ctx, ids(states), start, end)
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
	return result, nil
}

// usualRetention is the default of the recorder's purge_keep_days. No API tells the real one.
const usualRetention = 10 * 24 * time.Hour

// events returns what the policy permits, newest first.
func (v *view) events(all []ha.Event, zone *time.Location) (rows []event) {
	people := map[string]string{}
	for _, s := range v.visible() {
		if ha.Domain(s.ID) == "person" {
			people[s.Text("user_id")] = s.Name()
		}
	}
	for _, e := range slices.Backward(all) {
		// An event without an entity may be about any, by its name.
		if v.policy.Active() && (e.ID == "" || !v.policy.Permits(e.ID)) {
			continue
		}
		rows = append(rows, event{
			Time:    e.When.In(zone).Truncate(time.Second),
			ID:      e.ID,
			Name:    e.Name,
			State:   withoutToken(e.State),
			Message: v.sentence(e.Message),
			Cause:   v.cause(e, people),
		})
	}
	return rows
}

const withheld = "(withheld)"

// sentence returns a text of Home Assistant's, unless it names a hidden entity.
func (v *view) sentence(text string) string {
	if v.withholds(text) {
		return withheld
	}
	return clip.Abbreviate(withoutToken(text), maxMessage)
}

// cause is empty if Home Assistant knows none, as when someone pressed the device's own switch.
func (v *view) cause(e ha.Event, people map[string]string) string {
	var parts []string
	switch {
	case e.CauseEntity != "" && !v.policy.Permits(e.CauseEntity):
		parts = append(parts, withheld)
	case e.CauseEntity != "":
		parts = append(parts, e.CauseEntity)
		if e.CauseState != "" {
			parts = append(parts, "became "+withoutToken(e.CauseState))
		}
		parts = append(parts, v.sentence(e.CauseMessage))
	case e.CauseService != "":
		parts = append(parts, "the service "+v.sentence(e.CauseDomain+"."+e.CauseService))
	case v.policy.Active():
		parts = append(parts, e.CauseDomain)
	default:
		parts = append(parts, cmp.Or(e.CauseName, e.CauseDomain), v.sentence(e.CauseMessage))
	}
	if e.CauseUser != "" {
		parts = append(parts, "by "+cmp.Or(people[e.CauseUser], "a user"))
	}
	return strings.TrimSpace(note.Join(parts...))
}
