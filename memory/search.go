package main

import (
	"context"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/search/words"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/memory/internal/store"
)

type searchArgs struct {
	Query string `json:"query" help:"Words or a question"`
	filterArgs
	Superseded bool `json:"include_superseded,omitempty" help:"Also show replaced notes"`
	Limit      int  `json:"limit,omitempty" help:"Most notes to return" default:"10" min:"1"`
	Offset     int  `json:"offset,omitempty" help:"Notes to skip" min:"0"`
}

type hit struct {
	store.Memory
	// Excerpt means that Content is a part, from character Offset on.
	Excerpt bool `json:"excerpt,omitempty"`
	Offset  int  `json:"offset,omitempty"`
}

type searchResult struct {
	Query   string `json:"query"`
	Results []hit  `json:"results"`
	tool.Page
	FilteredOut int    `json:"filtered_out,omitempty"`
	Note        string `json:"note,omitempty"`
}

const (
	maxHits = 200
	// excerptRoom is for the fields that mark an excerpt.
	excerptRoom = len(`,"excerpt":true,"offset":1000000,`)
	// excerptsPerPage is how many excerpts share the room of one result.
	excerptsPerPage = 10
	// lead is the characters of an excerpt that come before the match.
	lead = 80
)

func (h handlers) search(ctx context.Context, args searchArgs) (searchResult, error) {
	sel, period, err := args.selection(time.Now())
	if err != nil {
		return searchResult{}, err
	}
	sel.Offset = args.Offset
	sel.Limit = min(args.Limit, maxHits)
	sel.Superseded = args.Superseded
	found, err := h.store.Search(ctx, args.Query, sel)
	if err != nil {
		return searchResult{}, err
	}
	switch {
	case found.Total == 0 && found.FilteredOut > 0:
		found.Notes = append(found.Notes, "The tags or dates ruled out every match. Search again with only the query.")
	case found.Total == 0 && len(found.Notes) == 0:
		found.Notes = []string{"No note matches. Try other words, or list_memory."}
	}
	note := strings.TrimSpace(period + " " + strings.Join(found.Notes, " "))
	result := searchResult{Query: args.Query, FilteredOut: found.FilteredOut, Note: note}
	room := h.limit.Room() - clip.Size(result.Query+result.Note) - clip.NoteRoom
	for _, m := range found.Memories {
		result.Results = append(result.Results, hit{Memory: m})
	}
	if len(result.Results) > 0 && tool.Size(result.Results) > room {
		// One long note must not crowd out the other matches.
		share := room/min(len(result.Results), excerptsPerPage) - excerptRoom
		shortened := shorten(result.Results, args.Query, share)
		if shortened {
			result.Note = strings.TrimSpace(result.Note + " Long notes are excerpts; get one by its id to read it all.")
		}
		result.Results = tool.Fit(result.Results, room)
	}
	result.Page = tool.NewPage(args.Offset, len(result.Results), found.Total)
	return result, nil
}

// shorten cuts each hit that is larger than share to the part round its first match.
func shorten(hits []hit, query string, share int) (cutAny bool) {
	for i := range hits {
		h := &hits[i]
		if whole := h.Content; tool.Size(h) > share {
			h.Offset = max(0, words.FirstMatch(whole, query)-lead)
			cut(&h.Memory, h.Offset, share)
			h.Excerpt = h.Content != whole
			cutAny = cutAny || h.Excerpt
		}
	}
	return cutAny
}
