package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/mcps/mcps/internal/mcp/simple"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/search/lookup"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/memory/internal/store"
)

// shownMatches is how many notes a search gives.
const shownMatches = 8

type saveArgs struct {
	Name    string `json:"name" alias:"title" help:"A short title"`
	Content string `json:"content" alias:"text" help:"The whole fact"`
}

type queryArgs struct {
	Query string `json:"query" help:"Words or a question"`
}

type titleArgs struct {
	Name string `json:"name" alias:"id,title" help:"Its title"`
}

var notesByName = lookup.Kind[store.Memory]{
	Noun:  "note",
	Names: func(m store.Memory) []string { return []string{m.Name, m.ID} },
	Label: func(m store.Memory) string { return fmt.Sprintf("%.80q (id %s)", m.Name, m.ID) },
}

// simpleTools keeps the full tools' names. Under "remember" and "recall", a small model stores the answers that it makes up.
func (h handlers) simpleTools(full []tool.Tool) []tool.Tool {
	set := &simple.Set{Full: full}
	simple.AddText(set, simple.Spec{
		Name: "search_memory", Full: "search_memory", Description: "Look up what the user has told you before. Use it for any question.",
	}, h.searchNotes)
	simple.AddText(set, simple.Spec{Name: "list_memory", Full: "list_memory", Description: "Show all that is saved."}, h.listNotes)
	simple.Add(set, simple.Spec{
		Name: "add_memory", Full: "add_memory", Description: "Save a new or changed fact that the user has just stated.",
	}, func(_ context.Context, args saveArgs) (simple.Args, error) {
		return simple.Args{"name": args.Name, "content": args.Content}, nil
	})
	simple.Add(set, simple.Spec{Name: "remove_memory", Full: "remove_memory", Description: "Delete a saved note."},
		h.noteToRemove)
	return set.Tools
}

func (h handlers) searchNotes(ctx context.Context, args queryArgs) (string, error) {
	found, err := h.search(ctx, searchArgs{Query: args.Query, Limit: shownMatches})
	if err != nil {
		return "", err
	}
	if found.Count == 0 {
		simple.Notes(ctx).Add("No note has those words; these are the newest.")
		return h.listNotes(ctx, struct{}{})
	}
	simple.Notes(ctx).Add(found.Note)
	var lines []string
	for _, hit := range found.Results {
		lines = append(lines, noteLine(hit.Memory))
	}
	return strings.Join(lines, "\n"), nil
}

func noteLine(m store.Memory) string {
	return fmt.Sprintf("- %q: %q (saved %s)", m.Name, m.Content, m.CreatedAt)
}

func (h handlers) listNotes(ctx context.Context, _ struct{}) (string, error) {
	const most, longest = 30, 400
	found, err := h.store.List(ctx, store.Selection{Limit: most, NewestFirst: true})
	if err != nil {
		return "", err
	}
	var lines []string
	for _, listed := range found.Memories {
		m, _, err := h.store.Get(ctx, listed.ID)
		if err == nil && m.SupersededBy == "" { // it may have been removed meanwhile
			m.Content = clip.Abbreviate(m.Content, longest)
			lines = append(lines, noteLine(m))
		}
	}
	lines = tool.Fit(lines, h.limit.Room())
	if len(lines) < found.Total {
		simple.Notes(ctx).Addf("These are the newest %d of %d; search_memory finds the others.", len(lines), found.Total)
	}
	return cmp.Or(strings.Join(lines, "\n"), "Nothing is saved yet."), nil
}

func (h handlers) noteToRemove(ctx context.Context, args titleArgs) (simple.Args, error) {
	all, err := h.store.List(ctx, store.Selection{Limit: math.MaxInt32, NewestFirst: true})
	if err != nil {
		return nil, err
	}
	m, sentence, err := notesByName.One(args.Name, all.Memories, lookup.Same)
	simple.Notes(ctx).Add(sentence)
	return simple.Args{"id": m.ID}, err
}
