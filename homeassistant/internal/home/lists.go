package home

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/search/lookup"
)

// maxItems is how many items one call adds to a list.
const maxItems = 50

// An Item is a line of a to-do list.
type Item struct{ UID, Summary, Status string }

// IsDone reports whether it has been ticked off.
func (i Item) IsDone() bool { return i.Status == "completed" }

// ItemKind is how items are named.
func ItemKind() lookup.Kind[Item] {
	return lookup.Kind[Item]{
		Noun:  "item",
		Names: func(i Item) []string { return []string{i.Summary} },
		Label: func(i Item) string { return strconv.Quote(i.Summary) },
	}
}

// Items returns those of a visible list.
func (v *View) Items(ctx context.Context, list string) ([]Item, error) {
	service, err := v.Service(ctx, "todo.get_items")
	if err != nil {
		return nil, err
	}
	outcome, err := v.HA.Call(ctx, service, map[string]any{"entity_id": list})
	if err != nil {
		return nil, err
	}
	var lists map[string]struct{ Items []Item }
	err = json.Unmarshal(jsontree.Encode(v.Clean(outcome.Response)), &lists)
	return lists[list].Items, err
}

// addItems takes a list of items too, which Home Assistant does not.
func (c *Call) addItems(ctx context.Context) (outcome ha.Outcome, err error) {
	items, isList := c.data["item"].([]any)
	if !isList {
		return c.send(ctx)
	}
	if len(items) == 0 || len(items) > maxItems {
		return outcome, fmt.Errorf("nothing was done: item must hold 1 to %d items", maxItems)
	}
	for i, item := range items {
		c.data["item"] = item
		outcome, err = c.send(ctx)
		if err != nil {
			return outcome, fmt.Errorf("the first %d of %d items were added, and then: %w", i, len(items), err)
		}
	}
	return outcome, nil
}

// nameItems puts the list's own ids in place of the items' names, which Home Assistant takes only letter for letter.
func (c *Call) nameItems(ctx context.Context) error {
	lists := c.Entities()
	names := ha.Strings(c.data["item"])
	if len(lists) != 1 || len(names) == 0 || c.Policy.Denies("todo.get_items") {
		return nil
	}
	items, err := c.Items(ctx, lists[0])
	if err != nil {
		return err
	}
	var ids []any
	for _, name := range names {
		item, err := c.findItem(name, items)
		if err != nil {
			return err
		}
		ids = append(ids, cmp.Or(item.UID, item.Summary))
	}
	c.data["item"] = ids
	if len(ids) == 1 {
		c.data["item"] = ids[0]
	}
	return nil
}

func (c *Call) findItem(name string, items []Item) (Item, error) {
	if i := slices.IndexFunc(items, func(item Item) bool { return item.UID == name }); i >= 0 {
		return items[i], nil
	}
	// A tick can be taken back. Any other change loses what was there.
	least := lookup.Same
	if status := c.data["status"]; status != nil && len(c.data) == 2 {
		least = lookup.Part
		best, _ := ItemKind().Best(name, items)
		if pending := slices.DeleteFunc(best, func(item Item) bool { return item.Status == status }); len(pending) > 0 {
			items = pending // last week's milk is ticked off already
		}
	}
	// Of items with just that text, Home Assistant would take the first too.
	if i := slices.IndexFunc(items, func(item Item) bool { return item.Summary == name }); i >= 0 {
		return items[i], nil
	}
	item, sentence, err := ItemKind().One(name, items, least)
	c.Notes.Add(sentence)
	return item, err
}
