package main

import (
	"context"
	"time"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/plaintext"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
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
	// Names is all that mudler/MCPs returns.
	Names []string `json:"names"`
	tool.Page
	FilteredOut int    `json:"filtered_out,omitempty"`
	Note        string `json:"note,omitempty"`
}

// PlainText implements tool.PlainTexter. It shows each note once.
func (r listResult) PlainText() string {
	shown := struct {
		Entries     []listEntry `json:"entries"`
		Names       []string    `json:"names"`
		FilteredOut int         `json:"filtered_out,omitempty"`
	}{Entries: r.Entries, FilteredOut: r.FilteredOut}
	if len(r.Entries) == 0 {
		shown.Names = r.Names
	}
	return plaintext.Render(jsontree.From(shown))
}

func (h handlers) list(ctx context.Context, args listArgs) (listResult, error) {
	sel, period, err := args.selection(time.Now())
	if err != nil {
		return listResult{}, err
	}
	room := h.limit.Room() - clip.Size(period)
	sel.Offset = args.Offset
	sel.NewestFirst = args.NewestFirst
	sel.Limit = clip.MostItems(room)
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
	if wantsAll && len(result.Names) < found.Total {
		if bare := fill(found.Memories, room, false); len(bare.Names) == found.Total {
			result = bare
			result.Note = `Only the names fit. For ids, dates and tags, give "limit" or "newest_first".`
		}
	}
	result.FilteredOut = found.FilteredOut
	result.Page = tool.NewPage(args.Offset, len(result.Names), found.Total)
	return result, nil
}

// fill lists as many memories as fit in room, and at least one.
func fill(memories []store.Memory, room int, withEntries bool) (result listResult) {
	for i, m := range memories {
		entry := listEntry{m.ID, m.Name, m.CreatedAt, m.Tags, m.Author, m.SupersededBy}
		room -= clip.Size(m.Name) + len(`"",`)
		if withEntries {
			room -= tool.Size(entry) + len(",")
		}
		if room < 0 && i > 0 {
			break
		}
		result.Names = append(result.Names, m.Name)
		if withEntries {
			result.Entries = append(result.Entries, entry)
		}
	}
	return result
}
