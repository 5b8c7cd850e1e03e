package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/homeassistant/internal/rank"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/fold"
)

type areaRow struct {
	ID       string `json:"area_id"`
	Name     string `json:"name"`
	Entities int    `json:"entities"`
}

type areaList struct {
	Areas []areaRow `json:"areas"`
	tool.Page
}

func (h *home) listAreas(ctx context.Context, in tool.PageArgs) (areaList, error) {
	v, err := h.loadView(ctx)
	if err != nil {
		return areaList{}, err
	}
	areas, err := v.areas(ctx)
	if err != nil {
		return areaList{}, fmt.Errorf("cannot read the areas: %w. search_entities works without them", err)
	}
	rows := make([]areaRow, len(areas))
	for i, a := range areas {
		rows[i] = areaRow{ID: a.ID, Name: a.Name}
		for _, id := range a.Entities {
			if _, exists := v.byID[id]; exists && !v.hides(id) {
				rows[i].Entities++
			}
		}
	}
	rows, page := tool.Paginate(rows, in, h.room)
	return areaList{rows, page}, nil
}

// areas returns the areas by name, without those in which a policy permits nothing.
func (v *view) areas(ctx context.Context) ([]ha.Area, error) {
	areas, err := v.ha.Areas(ctx)
	areas = slices.DeleteFunc(slices.Clone(areas), func(a ha.Area) bool {
		return v.policy.Active() && !slices.ContainsFunc(a.Entities, v.policy.Permits)
	})
	slices.SortFunc(areas, func(a, b ha.Area) int { return strings.Compare(a.Name, b.Name) })
	return areas, err
}

// areaNames maps each entity to the name of its area.
func areaNames(areas []ha.Area) map[string]string {
	names := map[string]string{}
	for _, a := range areas {
		for _, id := range a.Entities {
			names[id] = a.Name
		}
	}
	return names
}

// findArea takes an id, a name or an alias. It never guesses, since a call may act on its answer.
func (v *view) findArea(ctx context.Context, areas []ha.Area, name string) (ha.Area, error) {
	loose := func(s string) string { return strings.ReplaceAll(fold.Text(s), " ", "") }
	for _, fits := range []func(ha.Area) bool{
		func(a ha.Area) bool { return a.ID == name },
		func(a ha.Area) bool { return strings.EqualFold(a.Name, name) },
		func(a ha.Area) bool {
			return loose(name) != "" && (loose(a.Name) == loose(name) || loose(a.ID) == loose(name))
		},
	} {
		if i := slices.IndexFunc(areas, fits); i >= 0 {
			return areas[i], nil
		}
	}
	if !strings.Contains(name, ".") { // Home Assistant would answer an entity's id with its area
		id, _ := v.ha.AreaID(ctx, name) // without it, the name is unknown all the same
		if i := slices.IndexFunc(areas, func(a ha.Area) bool { return a.ID == id }); i >= 0 {
			return areas[i], nil
		}
	}
	found, _ := rank.Search(name, areas, func(a ha.Area) []rank.Field { return []rank.Field{{Text: a.Name, Weight: 1}} })
	var names []string
	for _, a := range found[:min(len(found), suggestions)] {
		if strings.Contains(a.Name, ",") { // call_service would read it as two areas
			a.Name = a.ID
		}
		names = append(names, a.Name)
	}
	return ha.Area{}, fmt.Errorf("there is no area %q%s", tool.Abbreviate(name, 100), didYouMean(names, "list_areas"))
}
