package main

import (
	"context"
	"time"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/plaintext"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/memory/internal/store"
)

type listArgs struct {
	filterArgs
	NewestFirst bool `json:"newest_first,omitempty" help:"Start with the newest"`
	tool.PageArgs
}

// A listEntry is a note without its content.
type listEntry struct {
	ID           string   `json:"id"`
	Name         string   `json:"name"`
	CreatedAt    string   `json:"created_at,omitempty"`
	Tags         []string `json:"tags,omitempty"`
	Author       string   `json:"author,omitempty"`
	SupersededBy string   `json:"superseded_by,omitempty"`
}

type listResult struct {
	Entries []listEntry `json:"entries"`
	// Names and IDs repeat the entries, for programs that were written before there were any.
	Names []string `json:"names"`
	IDs   []string `json:"ids"`
	tool.Page
	FilteredOut int    `json:"filtered_out,omitempty"`
	Note        string `json:"note,omitempty"`
}

// PlainText implements tool.PlainTexter. It shows each note once.
func (r listResult) PlainText() string {
	shown := struct {
		Entries     []listEntry `json:"entries"`
		FilteredOut int         `json:"filtered_out,omitempty"`
	}{r.Entries, r.FilteredOut}
	for i := len(r.Entries); i < len(r.IDs); i++ {
		shown.Entries = append(shown.Entries, listEntry{ID: r.IDs[i], Name: r.Names[i]})
	}
	return plaintext.Render(jsontree.From(shown))
}

func (h handlers) list(ctx context.Context, args listArgs) (listResult, error) {
	sel, period, err := args.selection(time.Now())
	if err != nil {
		return listResult{}, err
	}
	room := h.limit.Room() - tool.TextSize(period)
	sel.Offset = args.Offset
	sel.NewestFirst = args.NewestFirst
	sel.Limit = tool.MostItems(room)
	if args.Limit > 0 {
		sel.Limit = min(sel.Limit, args.Limit)
	}
	found, err := h.store.List(ctx, sel)
	if err != nil {
		return listResult{}, err
	}
	result := fill(found.Memories, room, true)
	result.Note = period
	// A program that asks for everything, and does not page, must get it whenever the names fit.
	wantsAll := args.Offset == 0 && args.Limit == 0 && !args.NewestFirst && period == ""
	if wantsAll && len(result.IDs) < found.Total {
		if bare := fill(found.Memories, room, false); len(bare.IDs) == found.Total {
			result = bare
			result.Note = `Only names and ids fit. For dates and tags, give "limit" or "newest_first".`
		}
	}
	result.FilteredOut = found.FilteredOut
	result.Page = tool.NewPage(args.Offset, len(result.IDs), found.Total)
	return result, nil
}

// fill lists as many memories as fit in room, and at least one.
func fill(memories []store.Memory, room int, withEntries bool) (result listResult) {
	for i, m := range memories {
		entry := listEntry{m.ID, m.Name, m.CreatedAt, m.Tags, m.Author, m.SupersededBy}
		room -= tool.TextSize(m.Name) + tool.TextSize(m.ID) + len(`"","",`)
		if withEntries {
			room -= tool.Size(entry) + len(",")
		}
		if room < 0 && i > 0 {
			break
		}
		result.Names = append(result.Names, m.Name)
		result.IDs = append(result.IDs, m.ID)
		if withEntries {
			result.Entries = append(result.Entries, entry)
		}
	}
	return result
}
