package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/store/field"
	"github.com/mcps/mcps/internal/store/jsonfile"
)

// shownDependents is how many of the items that keep another from being removed are named.
const shownDependents = 20

// Add makes all the items pending, or none. They may depend on each other, in any order.
func (p *Plan) Add(ctx context.Context, author string, items []Item) error {
	fresh := make(map[string]Item, len(items))
	for i := range items {
		item := &items[i]
		item.Status = Pending
		item.CreatedBy = author
		item.Assignee = strings.TrimSpace(item.Assignee)
		item.DependsOn = field.Distinct(item.DependsOn)
		if err := item.checkNew(); err != nil {
			return fmt.Errorf("item %.200q: %w", item.ID, err)
		}
		if _, twice := fresh[item.ID]; twice {
			return fmt.Errorf("the id %q is given twice", item.ID)
		}
		fresh[item.ID] = *item
	}
	return p.transact(ctx, changing, func(ctx context.Context, t tx) error {
		stored, err := t.get(ctx, append(idsOf(items), dependenciesOf(items)...)...)
		if err != nil {
			return err
		}
		for _, item := range items {
			if _, taken := stored[item.ID]; taken {
				return fmt.Errorf("an item with the id %q already exists; choose another id", item.ID)
			}
			for _, id := range item.DependsOn {
				if stored[id].ID == "" && fresh[id].ID == "" {
					return fmt.Errorf("item %q depends on %.200q, which does not exist; add that first", item.ID, id)
				}
			}
		}
		if err := refuseCycle(idsOf(items), fresh); err != nil {
			return err
		}
		for i := range items {
			items[i].CreatedAt = stamp(t.now())
		}
		return t.add(ctx, items)
	})
}

// Import adds the items of a file as they are, all or none, except those whose id is taken.
func (p *Plan) Import(ctx context.Context, path string) (added, skipped int, err error) {
	items, err := jsonfile.Read[Item](ctx, path, listName)
	if err != nil {
		return 0, 0, err
	}
	if len(byID(items)) < len(items) {
		return 0, 0, fmt.Errorf("two items in %s have the same id; rename one", path)
	}
	err = p.transact(ctx, changing, func(ctx context.Context, t tx) error {
		stored, err := t.get(ctx, idsOf(items)...)
		if err != nil {
			return err
		}
		skipped = len(stored)
		return t.add(ctx, slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return stored[item.ID].ID != "" }))
	})
	return len(items) - skipped, skipped, err
}

// Remove deletes an item that nothing depends on.
func (p *Plan) Remove(ctx context.Context, id string) error {
	return p.transact(ctx, changing, func(ctx context.Context, t tx) error {
		if _, err := one(ctx, t, id); err != nil {
			return err
		}
		waiting, err := t.dependents(ctx, id, shownDependents+1)
		if err != nil {
			return err
		}
		if len(waiting) > shownDependents {
			waiting[shownDependents] = "and more"
		}
		if len(waiting) > 0 {
			return fmt.Errorf("%q cannot be removed while other items depend on it: %s; remove those items or dependencies first",
				id, strings.Join(waiting, ", "))
		}
		return t.remove(ctx, id)
	})
}

func (p *Plan) edit(ctx context.Context, id string, change func(context.Context, tx, *Item) error) error {
	return p.transact(ctx, changing, func(ctx context.Context, t tx) error {
		item, err := one(ctx, t, id)
		if err != nil {
			return err
		}
		item.DependsOn = slices.Clone(item.DependsOn) // the file store keeps the original for its next reading
		if err := change(ctx, t, &item); err != nil {
			return err
		}
		return t.put(ctx, item)
	})
}

// Revise changes those of an item's title, description and priority that are given.
func (p *Plan) Revise(ctx context.Context, id, title, description string, priority *int) error {
	return p.edit(ctx, id, func(_ context.Context, _ tx, item *Item) error {
		item.Title = cmp.Or(title, item.Title)
		item.Description = cmp.Or(description, item.Description)
		if priority != nil {
			item.Priority = *priority
		}
		return cmp.Or(field.Optional("title", title, maxTitle), field.Optional("description", description, maxText))
	})
}

// Assign gives an item to an agent, or to nobody, and returns its status. That ends a claim on it.
func (p *Plan) Assign(ctx context.Context, id, assignee string) (status string, err error) {
	err = p.edit(ctx, id, func(_ context.Context, t tx, item *Item) error {
		if assignee != item.Assignee {
			item.lease(t.now(), 0)
		}
		item.Assignee = assignee
		item.Claimed = false
		item.forgive(assignee)
		status = item.Status
		return field.Optional("assignee", assignee, field.MaxName)
	})
	return status, err
}

// Depend makes an item wait for another.
func (p *Plan) Depend(ctx context.Context, id, needed string) error {
	return p.edit(ctx, id, func(ctx context.Context, t tx, item *Item) error {
		if _, err := one(ctx, t, needed); err != nil || slices.Contains(item.DependsOn, needed) {
			return err
		}
		_, known, err := reach(ctx, t, []string{needed})
		if err != nil {
			return err
		}
		item.DependsOn = append(item.DependsOn, needed)
		known[id] = Item{DependsOn: []string{needed}} // only the new dependency can close a cycle
		return cmp.Or(item.checkDependencies(), refuseCycle([]string{id}, known))
	})
}

// Undepend is the reverse of Depend.
func (p *Plan) Undepend(ctx context.Context, id, needed string) error {
	return p.edit(ctx, id, func(_ context.Context, _ tx, item *Item) error {
		if !slices.Contains(item.DependsOn, needed) {
			return fmt.Errorf("%q does not depend on %.200q; its dependencies are %q", id, needed, item.DependsOn)
		}
		item.DependsOn = slices.DeleteFunc(item.DependsOn, func(other string) bool { return other == needed })
		return nil
	})
}
