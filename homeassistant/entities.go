package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/homeassistant/internal/match"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/near"
	"github.com/mcps/mcps/internal/text/note"
)

type entityFilter struct {
	Domain     string `json:"domain,omitempty"     is:"commas" help:"Only this kind, such as light or sensor"`
	Area       string `json:"area,omitempty"                   help:"Only this area or floor"                 alias:"area_id"`
	Label      string `json:"label,omitempty"                  help:"Only this label"                         alias:"label_id"`
	State      string `json:"state,omitempty"      is:"commas" help:"Only this state, such as on"`
	Attributes bool   `json:"attributes,omitempty"             help:"Add all attributes"                      alias:"include_attributes"`
}

type listArgs struct {
	entityFilter
	tool.PageArgs
}

type keywordArgs struct {
	Keyword string `json:"keyword"          alias:"query" help:"Words, in any order"`
	Offset  int    `json:"offset,omitempty"               help:"Matches to skip"        min:"0"`
	Limit   int    `json:"limit,omitempty"                help:"Most matches to return" min:"1" default:"10"`
}

func (a keywordArgs) page() tool.PageArgs { return tool.PageArgs{Offset: a.Offset, Limit: a.Limit} }

type searchArgs struct {
	keywordArgs
	entityFilter
}

type entity struct {
	ID         string         `json:"entity_id"`
	Name       string         `json:"friendly_name"`
	Aliases    []string       `json:"aliases,omitempty"`
	Domain     string         `json:"domain"`
	State      string         `json:"state"`
	Unit       string         `json:"unit,omitempty"`
	Area       string         `json:"area,omitempty"`
	Attributes map[string]any `json:"attributes,omitempty"`
}

type entityList struct {
	Entities []entity `json:"entities"`
	tool.Page
	FilteredOut int    `json:"filtered_out,omitempty"`
	Note        string `json:"note,omitempty"`
}

// A selection is the entities that pass a filter.
type selection struct {
	*view
	states   []ha.State
	registry ha.Registry
	note     string
}

func (h *home) listEntities(ctx context.Context, in listArgs) (entityList, error) {
	s, err := h.selectEntities(ctx, in.entityFilter)
	if err != nil {
		return entityList{}, err
	}
	list := s.page(s.states, in.PageArgs, true)
	if complete := !list.Truncated || list.Count == in.Limit; !complete && !in.Attributes {
		list = s.page(s.states, in.PageArgs, false)
		list.Note = note.Join(list.Note, "Attributes are left out to fit more entities; attributes=true or get_state gives them.")
	}
	return list, nil
}

func (h *home) searchEntities(ctx context.Context, in searchArgs) (entityList, error) {
	s, err := h.selectEntities(ctx, in.entityFilter)
	if err != nil {
		return entityList{}, err
	}
	result := match.Search(in.Keyword, s.states, func(e ha.State) match.Item { return searchItem(e, s.registry.Entries[e.ID]) })
	list := s.page(result.Found, in.page(), in.Attributes)
	list.Note = note.Join(matchNote(result), list.Note)
	if result.Equal > 1 {
		list.Note = note.Join(fmt.Sprintf("The first %d fit equally; if one is meant, ask which.", result.Equal), list.Note)
	}
	if list.Count > 0 {
		list.Note = note.Join(list.Note, readingHint(list.Entities[0].Domain))
	}
	return list, nil
}

func searchItem(s ha.State, entry ha.Entry) match.Item {
	domain, unnamed, _ := strings.Cut(s.ID, ".")
	item := match.Item{
		Names:    append([]string{cmp.Or(s.Name(), unnamed)}, entry.Aliases...),
		Kind:     domain,
		Class:    s.Text("device_class"),
		Indirect: domain == "automation" || domain == "script",
		ID:       s.ID,
		State:    s.State,
	}
	for _, t := range entry.Targets() {
		item.Places = append(item.Places, t.Names()...)
	}
	return item
}

func matchNote[T any](result match.Result[T]) string {
	var notes note.List
	switch {
	case len(result.Found) == 0:
		notes.Add("Nothing matches; try other words.")
	case result.Partial:
		notes.Add("Nothing has all the words; these have some.")
	}
	if result.Cut {
		notes.Addf("At most %d words of the keyword count.", match.MaxWords)
	}
	return notes.String()
}

// readingHint names the service that reads what a domain keeps outside its states.
func readingHint(domain string) string {
	switch domain {
	case "todo":
		return "For the items, call_service todo.get_items."
	case "camera":
		return "For the picture, use get_camera_image."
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
	var unreadable error
	s.registry, unreadable = h.ha.Registry(ctx, false)
	if unreadable != nil {
		if f.Area != "" || f.Label != "" {
			return s, fmt.Errorf("cannot filter by area or label: %w. Put its name in the keyword of search_entities instead", unreadable)
		}
		s.note = "Areas could not be read; list_areas says why."
	}
	domains := tool.SplitCommas(strings.ToLower(f.Domain))
	states := tool.SplitCommas(strings.ToLower(f.State))
	if known := domainsOf(s.states); len(domains) == 1 && !slices.Contains(known, domains[0]) {
		s.note = note.Join(s.note, "No entity has that domain"+didYouMean(near.Names(domains[0], known, suggestions), "search_entities."))
	}
	s.states = slices.DeleteFunc(s.states, func(e ha.State) bool {
		return !passes(domains, ha.Domain(e.ID)) || !passes(states, strings.ToLower(e.State))
	})
	for _, filter := range []namedTarget{{ha.AreaKey, f.Area}, {ha.LabelKey, f.Label}} {
		if filter.name == "" {
			continue
		}
		target, err := v.findTarget(s.registry, filter)
		if err != nil {
			return s, err
		}
		s.states = slices.DeleteFunc(
			s.states,
			func(e ha.State) bool { return !slices.Contains(s.registry.Entries[e.ID].Targets(), target) },
		)
	}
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
		row := newEntity(states[i], s.registry.Entries[states[i].ID])
		if attributes {
			row.Attributes = s.attributes(states[i])
		}
		rows = append(rows, row)
		room -= tool.Size(row)
	}
	rows = tool.Fit(rows, s.room)
	return entityList{rows, tool.NewPage(args.Offset, len(rows), len(states)), len(s.all) - len(s.states), s.note}
}

func newEntity(s ha.State, entry ha.Entry) entity {
	row := entity{ID: s.ID, Name: s.Name(), Domain: ha.Domain(s.ID), State: withoutToken(s.State), Unit: s.Unit(), Aliases: entry.Aliases}
	if entry.Area != nil {
		row.Area = entry.Area.Name
	}
	return row
}
