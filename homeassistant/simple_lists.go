package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/homeassistant/internal/home"
	"github.com/mcps/mcps/internal/search/lookup"
)

type addArgs struct {
	List  string   `json:"list"  alias:"name,entity_id" help:"List"`
	Items []string `json:"items" alias:"item"           help:"Items"`
}

type completeArgs struct {
	Item string `json:"item" help:"Item"`
	List string `json:"list,omitempty" alias:"name,entity_id" is:"unlisted" help:"List"`
}

func (h *handlers) addToList(ctx context.Context, in addArgs) (string, error) {
	v, err := h.loadView(ctx)
	if err != nil {
		return "", err
	}
	list, err := v.EntityOf(ctx, in.List, "todo")
	// Where the home has one list, whatever it is called can only mean that.
	lists := slices.DeleteFunc(slices.Clone(v.All), func(s ha.State) bool { return !isList(s) })
	if errors.Is(err, home.ErrMissing) && len(lists) == 1 && v.Policy.Permits(lists[0].ID) {
		list, err = lists[0], nil
		v.Notes.Addf("No list is called %.100q, and this is the only one.", in.List)
	}
	if err != nil {
		return "", fmt.Errorf("nothing was added: %w", v.inSimpleWords(ctx, in.List, map[string]operation{"todo": {service: "add_item"}}, err))
	}
	var items []any
	var lines []string
	for _, item := range in.Items {
		items = append(items, item)
		lines = append(lines, fmt.Sprintf("Added %q to %q.", item, cmp.Or(list.Name(), list.ID)))
	}
	if err := v.changeList(ctx, list, "add_item", map[string]any{"item": items}); err != nil {
		return "", err
	}
	return v.answer(ctx, lines), nil
}

func (v *view) changeList(ctx context.Context, list ha.State, service string, data map[string]any) error {
	c, err := v.prepare(ctx, home.Found{States: []ha.State{list}}, operation{service: service, data: data})
	if err != nil {
		return fmt.Errorf("nothing was done: %w", err)
	}
	_, err = c.Send(ctx)
	return err
}

// completeItem looks in every list, since people seldom say which.
func (h *handlers) completeItem(ctx context.Context, in completeArgs) (string, error) {
	v, err := h.loadView(ctx)
	if err != nil {
		return "", err
	}
	lists := v.Visible()
	if in.List != "" {
		lists = v.Described(ctx, in.List)
	}
	type entry struct {
		home.Item
		list ha.State
	}
	var open []entry
	for _, list := range slices.DeleteFunc(lists, func(s ha.State) bool { return !isList(s) || !s.Available() }) {
		items, err := v.Items(ctx, list.ID)
		if err != nil {
			return "", err
		}
		for _, item := range slices.DeleteFunc(items, home.Item.IsDone) {
			open = append(open, entry{item, list})
		}
	}
	kind := lookup.Kind[entry]{
		Noun:  "open item",
		Names: func(e entry) []string { return []string{e.Summary} },
		Label: func(e entry) string { return fmt.Sprintf("%q on %q", e.Summary, cmp.Or(e.list.Name(), e.list.ID)) },
	}
	found, _, err := kind.One(in.Item, open, lookup.Part)
	if err != nil {
		return "", err
	}
	err = v.changeList(ctx, found.list, "update_item", map[string]any{"item": cmp.Or(found.UID, found.Summary), "status": "completed"})
	if err != nil {
		return "", err
	}
	return "Ticked off " + kind.Label(found) + ".", nil
}
