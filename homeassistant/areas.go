package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/homeassistant/internal/match"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/fold"
	"github.com/mcps/mcps/internal/text/note"
)

type areaRow struct {
	ID       string   `json:"area_id"`
	Name     string   `json:"name"`
	Entities int      `json:"entities"`
	Floor    string   `json:"floor,omitempty"`
	Aliases  []string `json:"aliases,omitempty"`
}

// A groupingRow is a floor or a label.
type groupingRow struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Entities int      `json:"entities"`
	Aliases  []string `json:"aliases,omitempty"`
}

type areaList struct {
	Areas []areaRow `json:"areas"`
	tool.Page
	Floors []groupingRow `json:"floors,omitempty"`
	Labels []groupingRow `json:"labels,omitempty"`
	Note   string        `json:"note,omitempty"`
}

func (h *home) listAreas(ctx context.Context, in tool.PageArgs) (areaList, error) {
	v, err := h.loadView(ctx)
	if err != nil {
		return areaList{}, err
	}
	registry, err := h.ha.Registry(ctx, false)
	if err != nil {
		return areaList{}, fmt.Errorf("cannot read the areas: %w. search_entities works without them", err)
	}
	counts := v.countEntities(registry)
	var list areaList
	groupings := func(all []*ha.Target) (rows []groupingRow) {
		for _, t := range v.shown(all, counts) {
			rows = append(rows, groupingRow{t.ID, t.Name, counts[t], t.Aliases})
		}
		fitting := tool.Fit(rows, clip.Aside.Of(h.room))
		if len(fitting) < len(rows) {
			list.Note = note.Join(list.Note, fmt.Sprintf("%d floors or labels did not fit.", len(rows)-len(fitting)))
		}
		return fitting
	}
	if in.Offset == 0 {
		list.Floors = groupings(registry.Floors)
		list.Labels = groupings(registry.Labels)
	}
	var rows []areaRow
	for _, a := range v.shown(registry.Areas, counts) {
		row := areaRow{ID: a.ID, Name: a.Name, Entities: counts[a], Aliases: a.Aliases}
		if a.Floor != nil {
			row.Floor = a.Floor.Name
		}
		rows = append(rows, row)
	}
	list.Areas, list.Page = tool.Paginate(rows, in, h.room-tool.Size(list))
	return list, nil
}

// countEntities says how many visible entities each area, floor and label has.
func (v *view) countEntities(registry ha.Registry) map[*ha.Target]int {
	counts := map[*ha.Target]int{}
	for _, s := range v.visible() {
		for _, t := range registry.Entries[s.ID].Targets() {
			counts[t]++
		}
	}
	return counts
}

// shown leaves out the targets in which a policy permits nothing.
func (v *view) shown(all []*ha.Target, counts map[*ha.Target]int) []*ha.Target {
	return slices.DeleteFunc(slices.Clone(all), func(t *ha.Target) bool { return v.policy.Active() && counts[t] == 0 })
}

// A namedTarget is a target as a model gave it: a key such as area_id, and an id, a name or an alias.
type namedTarget struct{ key, name string }

func (n namedTarget) kind() string { return strings.TrimSuffix(n.key, "_id") }

// findTarget never guesses, since a call may act on its answer. A floor may be given in place of an area.
func (v *view) findTarget(registry ha.Registry, wanted namedTarget) (*ha.Target, error) {
	all := map[string][]*ha.Target{
		ha.AreaKey:  slices.Concat(registry.Areas, registry.Floors),
		ha.FloorKey: registry.Floors,
		ha.LabelKey: registry.Labels,
	}[wanted.key]
	// Hidden targets take part, so that a policy never makes a name mean another one.
	found := named(all, wanted.name)
	counts := v.countEntities(registry)
	shown := v.shown(found, counts)
	if len(found) == 1 && len(shown) == 1 {
		return found[0], nil
	}
	name := clip.Abbreviate(wanted.name, 100)
	if len(shown) > 0 {
		return nil, fmt.Errorf("%q is the name of more than one %s%s", name, wanted.kind(), didYouMean(suggest(shown), "list_areas"))
	}
	near := match.Search(wanted.name, v.shown(all, counts), func(t *ha.Target) match.Item { return match.Item{Names: t.Names()} })
	return nil, fmt.Errorf("there is no %s %q%s", wanted.kind(), name, didYouMean(suggest(near.Found), "list_areas"))
}

// named returns the targets that answer to a name in the most exact way that any does. An area comes before a floor.
func named(all []*ha.Target, name string) (found []*ha.Target) {
	loose := func(s string) string { return strings.ReplaceAll(fold.Text(s), " ", "") }
	isName := func(s string) bool { return loose(name) != "" && loose(s) == loose(name) }
	for _, fits := range []func(*ha.Target) bool{
		func(t *ha.Target) bool { return t.ID == name },
		func(t *ha.Target) bool { return strings.EqualFold(t.Name, name) },
		func(t *ha.Target) bool { return isName(t.Name) || isName(t.ID) },
		func(t *ha.Target) bool { return slices.ContainsFunc(t.Aliases, isName) },
	} {
		for _, t := range all {
			if fits(t) && (len(found) == 0 || found[0].Key == t.Key) {
				found = append(found, t)
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}

func suggest(targets []*ha.Target) (names []string) {
	for _, t := range targets[:min(len(targets), suggestions)] {
		if strings.Contains(t.Name, ",") { // call_service would read it as two
			names = append(names, t.ID)
		} else {
			names = append(names, t.Name)
		}
	}
	return names
}
