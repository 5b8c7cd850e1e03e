package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/homeassistant/internal/rank"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/near"
)

type entityFilter struct {
	Domain     string `json:"domain,omitempty" is:"commas" help:"Only this kind, such as light or sensor"`
	Area       string `json:"area,omitempty" alias:"area_id" help:"Only this area"`
	State      string `json:"state,omitempty" is:"commas" help:"Only this state, such as on"`
	Attributes bool   `json:"attributes,omitempty" alias:"include_attributes" help:"Add all attributes"`
}

type listArgs struct {
	entityFilter
	tool.PageArgs
}

type keywordArgs struct {
	Keyword string `json:"keyword" alias:"query" help:"Words, in any order"`
	Offset  int    `json:"offset,omitempty" min:"0" help:"Matches to skip"`
	Limit   int    `json:"limit,omitempty" default:"10" min:"1" help:"Most matches to return"`
}

func (a keywordArgs) page() tool.PageArgs { return tool.PageArgs{Offset: a.Offset, Limit: a.Limit} }

type searchArgs struct {
	keywordArgs
	entityFilter
}

type entity struct {
	ID         string         `json:"entity_id"`
	Name       string         `json:"friendly_name"`
	Domain     string         `json:"domain"`
	State      string         `json:"state"`
	Unit       string         `json:"unit,omitempty"`
	Area       string         `json:"area,omitempty"`
	Attributes map[string]any `json:"attributes,omitempty"`
}

type entityList struct {
	Entities []entity `json:"entities"`
	tool.Page
	LeftOut int    `json:"left_out,omitempty"` // by the filters and the policy
	Note    string `json:"note,omitempty"`
}

// A selection is the entities that pass a filter.
type selection struct {
	*view
	states []ha.State
	areaOf map[string]string
	note   string
}

func (h *home) listEntities(ctx context.Context, in listArgs) (entityList, error) {
	s, err := h.selectEntities(ctx, in.entityFilter)
	if err != nil {
		return entityList{}, err
	}
	list := s.page(s.states, in.PageArgs, true)
	if complete := !list.Truncated || list.Count == in.Limit; !complete && !in.Attributes {
		list = s.page(s.states, in.PageArgs, false)
		list.Note = notes(list.Note, "Attributes are left out to fit more entities; attributes=true or get_state gives them.")
	}
	return list, nil
}

func (h *home) searchEntities(ctx context.Context, in searchArgs) (entityList, error) {
	s, err := h.selectEntities(ctx, in.entityFilter)
	if err != nil {
		return entityList{}, err
	}
	found, fit := rank.Search(in.Keyword, s.states, func(e ha.State) []rank.Field { return searchFields(e, s.areaOf[e.ID]) })
	list := s.page(found, in.page(), in.Attributes)
	list.Note = notes(matchNote(len(found), fit), list.Note)
	if len(strings.Fields(in.Keyword)) > rank.MaxWords {
		list.Note = notes(list.Note, fmt.Sprintf("At most %d words of the keyword count.", rank.MaxWords))
	}
	if list.Count > 0 {
		list.Note = notes(list.Note, readingHint(list.Entities[0].Domain))
	}
	return list, nil
}

func searchFields(s ha.State, area string) []rank.Field {
	return []rank.Field{
		{Text: cmp.Or(s.Name(), s.ID), Weight: 1},
		{Text: ha.Domain(s.ID), Weight: 1.2}, // "kitchen light" means a light, before a sensor of light
		{Text: area, Weight: 1},
		{Text: s.ID, Weight: 0.8},
		{Text: s.Text("device_class"), Weight: 0.8},
		{Text: s.State, Weight: 0.5},
	}
}

func matchNote(found int, fit rank.Fit) string {
	switch {
	case found == 0:
		return "Nothing matches; try other words."
	case fit == rank.Outdoors:
		return "These are outdoors; name a room for others."
	case fit == rank.Partial:
		return "Nothing has all the words; these have some."
	}
	return ""
}

// readingHint names the service that reads what a domain keeps outside its states.
func readingHint(domain string) string {
	switch domain {
	case "todo":
		return "For the items, call_service todo.get_items."
	case "calendar":
		return "For the events, call_service calendar.get_events."
	case "weather":
		return `For a forecast, call_service weather.get_forecasts with data {"type":"daily"}.`
	}
	return ""
}

func (h *home) selectEntities(ctx context.Context, f entityFilter) (selection, error) {
	v, err := h.loadView(ctx)
	if err != nil {
		return selection{}, err
	}
	s := selection{view: v, states: v.visible()}
	areas, unreadable := v.areas(ctx)
	s.areaOf = areaNames(areas)
	if unreadable != nil {
		if f.Area != "" {
			return s, fmt.Errorf("cannot filter by area: %w. Put the area's name in the keyword of search_entities instead", unreadable)
		}
		s.note = "Areas could not be read."
	}
	domains := tool.SplitCommas(strings.ToLower(f.Domain))
	states := tool.SplitCommas(strings.ToLower(f.State))
	if known := domainsOf(s.states); len(domains) == 1 && !slices.Contains(known, domains[0]) {
		s.note = notes(s.note, "No entity has that domain"+didYouMean(near.Names(domains[0], known, suggestions), "search_entities."))
	}
	var area ha.Area
	if f.Area != "" {
		area, err = v.findArea(ctx, areas, f.Area)
		if err != nil {
			return s, err
		}
	}
	s.states = slices.DeleteFunc(s.states, func(e ha.State) bool {
		return !passes(domains, ha.Domain(e.ID)) || !passes(states, strings.ToLower(e.State)) || f.Area != "" && s.areaOf[e.ID] != area.Name
	})
	return s, nil
}

// passes reports whether a filter, which may be empty, lets value through.
func passes(filter []string, value string) bool {
	return len(filter) == 0 || slices.Contains(filter, value)
}

// domainsOf lists the domains of states that are in order of id.
func domainsOf(states []ha.State) (domains []string) {
	for _, s := range states {
		domains = append(domains, ha.Domain(s.ID))
	}
	return slices.Compact(domains)
}

func (s selection) page(states []ha.State, args tool.PageArgs, attributes bool) entityList {
	rows := []entity{}
	room := s.room
	for i := args.Offset; i < len(states) && room > 0 && (args.Limit == 0 || len(rows) < args.Limit); i++ {
		row := newEntity(states[i], s.areaOf)
		if attributes {
			row.Attributes = s.attributes(states[i])
		}
		rows = append(rows, row)
		room -= tool.Size(row)
	}
	rows = tool.Fit(rows, s.room)
	return entityList{rows, tool.NewPage(args.Offset, len(rows), len(states)), len(s.all) - len(s.states), s.note}
}

func newEntity(s ha.State, areaOf map[string]string) entity {
	return entity{ID: s.ID, Name: s.Name(), Domain: ha.Domain(s.ID), State: withoutToken(s.State), Unit: s.Unit(), Area: areaOf[s.ID]}
}

type stateArgs struct {
	ID string `json:"entity_id" help:"An id from search_entities"`
}

type stateResult struct {
	entity
	LastChanged time.Time `json:"last_changed,omitzero"`
	Note        string    `json:"note,omitempty"`
}

func (h *home) getState(ctx context.Context, in stateArgs) (stateResult, error) {
	v, err := h.newView(ctx)
	if err != nil {
		return stateResult{}, err
	}
	s, err := v.entity(ctx, in.ID)
	if err != nil {
		return stateResult{}, err
	}
	areas, _ := v.areas(ctx) // the state is worth having without its area
	row := newEntity(s, areaNames(areas))
	row.Attributes = v.attributes(s)
	note := readingHint(row.Domain)
	if hidden := len(s.Attributes) - len(row.Attributes); hidden > 0 {
		note = notes(note, fmt.Sprintf("Attributes left out for holding a token or naming a hidden entity: %d.", hidden))
	}
	return stateResult{row, s.LastChanged.Truncate(time.Second), note}, nil
}
