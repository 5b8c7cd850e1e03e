package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/search/lookup"
	"github.com/mcps/mcps/todo/internal/plan"
)

// mostCompared is how many items a title is compared with. In a longer list no fit is known to be the only one.
const mostCompared = 10_000

// mostTwins is how many open items of each status a new title is compared with.
const mostTwins = 200

var itemsByTitle = lookup.Kind[plan.Item]{
	Noun:  "item",
	Names: func(item plan.Item) []string { return []string{item.Title} },
	Label: func(item plan.Item) string { return fmt.Sprintf("%.80q (id %s)", item.Title, item.ID) },
}

// withTitles lets every tool take an item's title for its id. Those that delete or overwrite need all of the title.
func (h handlers) withTitles(tools []tool.Tool) []tool.Tool {
	for i, t := range tools {
		switch t.Name {
		case "remove_todo", "update_todo":
			tools[i] = t.Resolving("id", h.idOf(lookup.Same))
		case "add_todo_dependency", "remove_todo_dependency":
			tools[i] = t.Resolving("id", h.idOf(lookup.Around))
			if t.Name == "add_todo_dependency" { // one that is removed may name an item that is gone
				tools[i] = tools[i].Resolving("depends_on", h.idOf(lookup.Around))
			}
		case "list_todos", "get_todo_dependencies", "update_todo_status", "update_todo_assignee":
			tools[i] = t.Resolving("id", h.idOf(lookup.Around))
		case "add_todo", "add_discovered_todo":
			tools[i] = t.Resolving("title", h.noteTwin)
		}
	}
	return tools
}

func (h handlers) idOf(least lookup.Fit) tool.Resolver {
	return func(ctx context.Context, given string) (id, sentence string, err error) {
		_, unknown := h.plan.Get(ctx, given)
		if !errors.Is(unknown, plan.ErrUnknown) {
			return given, "", nil
		}
		all, err := h.plan.List(ctx, plan.Query{Limit: mostCompared})
		if err != nil || all.Total > mostCompared {
			return given, "", err
		}
		// A title that comes again, as a weekly chore's does, means the item that is still open.
		best, _ := itemsByTitle.Best(given, all.Items)
		if open := slices.DeleteFunc(best, isDone); len(open) == 1 {
			all.Items = open
		}
		item, sentence, err := itemsByTitle.One(given, all.Items, least)
		if err != nil {
			return "", "", fmt.Errorf("no item has the id %.100q, and %w", given, err)
		}
		return item.ID, sentence, nil
	}
}

func isDone(item plan.Item) bool { return item.Status == plan.Done }

// twinOf returns an open item that has the same title, if there is one.
func (h handlers) twinOf(ctx context.Context, title string) (twin plan.Item, found bool) {
	for _, status := range []string{plan.Pending, plan.InProgress} {
		// A long list is not searched whole, so that adding stays quick. If it cannot be read, the adding says why.
		open, _ := h.plan.List(ctx, plan.Query{Status: status, Limit: mostTwins})
		if best, fit := itemsByTitle.Best(title, open.Items); fit >= lookup.Same {
			return best[0], true
		}
	}
	return plan.Item{}, false
}

func (h handlers) noteTwin(ctx context.Context, title string) (_, sentence string, _ error) {
	if twin, found := h.twinOf(ctx, title); found {
		sentence = fmt.Sprintf("It repeats an open item, %s; remove one if that was not meant.", itemsByTitle.Label(twin))
	}
	return title, sentence, nil
}
