package main

import (
	"context"

	"github.com/mcps/mcps/internal/mcp/simple"
	"github.com/mcps/mcps/internal/mcp/tool"
)

type webSearchArgs struct {
	Query string `json:"query" alias:"q" help:"What to search for"`
}

type openPageArgs struct {
	URL    string `json:"url" help:"The page's address"`
	Offset int    `json:"offset,omitempty" is:"unlisted" help:"Characters to skip"`
}

// simplePage is how many characters of a page a small model is given at once: about a quarter of a context of 8,192 tokens.
const simplePage = 8000

const simpleFetch = "fetch_url"

func simpleTools(full []tool.Tool, withPassages bool) []tool.Tool {
	set := &simple.Set{Full: full}
	simple.Add(set, simple.Spec{Name: "web_search", Full: "search", Description: "Search the web, when no address is known."},
		func(_ context.Context, args webSearchArgs) (simple.Args, error) {
			return simple.Args{"query": args.Query, "passages": withPassages}, nil
		})
	if withPassages && len(set.Tools) > 0 {
		set.Tools[0].Overlaps = append(set.Tools[0].Overlaps, tool.Like("fetch", simpleFetch))
	}
	simple.Add(set, simple.Spec{Name: simpleFetch, Full: "fetch", Description: "Read the web page at an address."},
		func(_ context.Context, args openPageArgs) (simple.Args, error) {
			return simple.Args{"url": args.URL, "offset": args.Offset, "limit": simplePage}, nil
		})
	return set.Tools
}
