package main

import (
	"context"
	"fmt"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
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

func (h *handlers) listAreas(ctx context.Context, in tool.PageArgs) (areaList, error) {
	v, err := h.loadView(ctx)
	if err != nil {
		return areaList{}, err
	}
	registry, err := h.HA.Registry(ctx, false)
	if err != nil {
		return areaList{}, fmt.Errorf("cannot read the areas: %w. search_entities works without them", err)
	}
	counts := v.CountEntities(registry)
	var list areaList
	groupings := func(all []*ha.Target) (rows []groupingRow) {
		for _, t := range v.Shown(all, counts) {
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
	for _, a := range v.Shown(registry.Areas, counts) {
		row := areaRow{ID: a.ID, Name: a.Name, Entities: counts[a], Aliases: a.Aliases}
		if a.Floor != nil {
			row.Floor = a.Floor.Name
		}
		rows = append(rows, row)
	}
	list.Areas, list.Page = tool.Paginate(rows, in, h.room-tool.Size(list))
	return list, nil
}
