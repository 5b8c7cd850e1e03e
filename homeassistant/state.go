package main

import (
	"context"
	"fmt"
	"time"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/internal/text/note"
)

type stateArgs struct {
	ID string `json:"entity_id" help:"An id from search_entities"`
}

type stateResult struct {
	entity
	Floor       string    `json:"floor,omitempty"`
	Labels      []string  `json:"labels,omitempty"`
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
	registry, _ := h.ha.Registry(ctx, false) // the state is worth having without its area
	entry := registry.Entries[s.ID]
	result := stateResult{entity: newEntity(s, entry), LastChanged: s.LastChanged.Truncate(time.Second), Note: readingHint(ha.Domain(s.ID))}
	for _, t := range entry.Targets() {
		switch t.Key {
		case ha.FloorKey:
			result.Floor = t.Name
		case ha.LabelKey:
			result.Labels = append(result.Labels, t.Name)
		}
	}
	result.Attributes = v.attributes(s)
	if hidden := len(s.Attributes) - len(result.Attributes); hidden > 0 {
		result.Note = note.Join(result.Note, fmt.Sprintf("Attributes left out for holding a token or naming a hidden entity: %d.", hidden))
	}
	return result, nil
}
