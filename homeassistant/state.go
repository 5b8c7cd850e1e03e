package main

import (
	"context"
	"fmt"
	"time"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/internal/text/note"
)

type stateArgs struct {
	ID string `json:"entity_id" help:"Name or id"`
}

type stateResult struct {
	entity
	Floor       string    `json:"floor,omitempty"`
	Labels      []string  `json:"labels,omitempty"`
	LastChanged time.Time `json:"last_changed,omitzero"`
	Now         time.Time `json:"now,omitzero"`
	Note        string    `json:"note,omitempty"`
}

func (h *handlers) getState(ctx context.Context, in stateArgs) (stateResult, error) {
	v, err := h.newView(ctx)
	if err != nil {
		return stateResult{}, err
	}
	s, err := v.EntityOf(ctx, in.ID)
	if err != nil {
		return stateResult{}, err
	}
	registry, _ := h.HA.Registry(ctx, false) // the state is worth having without its area
	entry := registry.Entries[s.ID]
	result := stateResult{entity: v.newEntity(s, entry), LastChanged: s.LastChanged.In(v.Zone).Truncate(time.Second), Now: v.Now()}
	result.Note = note.Join(v.Notes.String(), readingHint(ha.Domain(s.ID)))
	for _, t := range entry.Targets() {
		switch t.Key {
		case ha.FloorKey:
			result.Floor = t.Name
		case ha.LabelKey:
			result.Labels = append(result.Labels, t.Name)
		}
	}
	result.Attributes = v.Attributes(s)
	if hidden := len(s.Attributes) - len(result.Attributes); hidden > 0 {
		result.Note = note.Join(result.Note, fmt.Sprintf("Attributes left out for holding a token or naming a hidden entity: %d.", hidden))
	}
	return result, nil
}
