package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/homeassistant/internal/home"
	"github.com/mcps/mcps/homeassistant/internal/match"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/near"
	"github.com/mcps/mcps/internal/text/note"
)

type entityFilter struct {
	Domain     string `json:"domain,omitempty"     is:"commas" help:"Such as light"`
	Class      string `json:"device_class,omitempty"           help:"Such as door or battery"`
	Area       string `json:"area,omitempty"                   help:"Area or floor" alias:"area_id"`
	Label      string `json:"label,omitempty"                  help:"Label name" alias:"label_id"`
	State      string `json:"state,omitempty"      is:"commas" help:"Such as on, open or <20"`
	Attributes bool   `json:"attributes,omitempty"             help:"Add them all"                      alias:"include_attributes"`
}

type listArgs struct {
	entityFilter
	tool.PageArgs
}

type keywordArgs struct {
	Keyword string `json:"keyword"          alias:"query" help:"Words, in any order"`
	Offset  int    `json:"offset,omitempty"               help:"To skip"        min:"0"`
	Limit   int    `json:"limit,omitempty"                help:"Most matches" min:"1" default:"10"`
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
	RawState   string         `json:"raw_state,omitempty"` // what automations compare, if that is another word
	Unit       string         `json:"unit,omitempty"`
	Area       string         `json:"area,omitempty"`
	Attributes map[string]any `json:"attributes,omitempty"`
}

type entityList struct {
	Entities []entity `json:"entities"`
	tool.Page
	FilteredOut int       `json:"filtered_out,omitempty"`
	Now         time.Time `json:"now,omitzero"`
	Note        string    `json:"note,omitempty"`
}

// A selection is the entities that pass a filter.
type selection struct {
	*view
	states   []ha.State
	registry ha.Registry
	note     string
}

func (h *handlers) listEntities(ctx context.Context, in listArgs) (entityList, error) {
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

func (h *handlers) searchEntities(ctx context.Context, in searchArgs) (entityList, error) {
	s, err := h.selectEntities(ctx, in.entityFilter)
	if err != nil {
		return entityList{}, err
	}
	result, better := s.Search(in.Keyword, s.registry, s.states)
	if better.ID != "" {
		s.note = note.Join(s.note, fmt.Sprintf("The filters left out the best match: %s, which is %s.",
			s.Label(better, s.registry.Entries[better.ID]), s.Word(better, better.State)), "Its id is "+better.ID+".")
	}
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

func (h *handlers) selectEntities(ctx context.Context, f entityFilter) (selection, error) {
	v, err := h.loadView(ctx)
	if err != nil {
		return selection{}, err
	}
	s := selection{view: v, states: v.Visible()}
	var unreadable error
	s.registry, unreadable = h.HA.Registry(ctx, false)
	if unreadable != nil {
		if f.Area != "" || f.Label != "" {
			return s, fmt.Errorf("cannot filter by area or label: %w. Put its name in the keyword of search_entities instead", unreadable)
		}
		s.note = "Areas could not be read; list_areas says why."
	}
	domains := tool.SplitCommas(strings.ToLower(f.Domain))
	hasState, err := v.StateFilter(f.State)
	if err != nil {
		return s, err
	}
	classes := home.ClassesMeant(f.Class)
	isOfClass := func(e ha.State) bool {
		return slices.ContainsFunc(classes, func(class string) bool { return home.IsOfClass(e, class) })
	}
	if f.Class != "" && !slices.ContainsFunc(s.states, isOfClass) {
		s.note = note.Join(s.note, "No entity has that device_class; search_entities also looks at names.")
	}
	if known := home.DomainsOf(s.states); len(domains) == 1 && !slices.Contains(known, domains[0]) {
		s.note = note.Join(s.note, "No entity has that domain"+home.DidYouMean(near.Names(domains[0], known, 1), "search_entities."))
	}
	s.states = slices.DeleteFunc(s.states, func(e ha.State) bool {
		return !home.Passes(domains, ha.Domain(e.ID)) || !isOfClass(e) || !hasState(e)
	})
	for _, filter := range []home.NamedTarget{{Key: ha.AreaKey, Name: f.Area}, {Key: ha.LabelKey, Name: f.Label}} {
		if filter.Name == "" {
			continue
		}
		target, err := v.FindTarget(s.registry, filter)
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

func (s selection) page(states []ha.State, args tool.PageArgs, attributes bool) entityList {
	rows := []entity{}
	room := s.room
	for i := args.Offset; i < len(states) && room > 0 && (args.Limit == 0 || len(rows) < args.Limit); i++ {
		row := s.newEntity(states[i], s.registry.Entries[states[i].ID])
		if attributes {
			row.Attributes = s.Attributes(states[i])
		}
		rows = append(rows, row)
		room -= tool.Size(row)
	}
	rows = tool.Fit(rows, s.room)
	return entityList{rows, tool.NewPage(args.Offset, len(rows), len(states)), len(s.All) - len(s.states), s.Now(), s.note}
}

func (v *view) newEntity(s ha.State, entry ha.Entry) entity {
	row := entity{ID: s.ID, Name: s.Name(), Domain: ha.Domain(s.ID), State: v.Word(s, s.State), Unit: s.Unit(), Aliases: entry.Aliases}
	if row.Domain == "binary_sensor" && row.State != s.State {
		row.RawState = s.State
	}
	if entry.Area != nil {
		row.Area = entry.Area.Name
	}
	return row
}
