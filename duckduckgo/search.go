package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

const (
	maxQueryLength = 499
	maxLimit       = 100
)

type searchArgs struct {
	Query     string `json:"query" alias:"q" help:"What to search for"`
	Region    string `json:"region,omitempty" help:"Country and language, as in us-en or de-de"`
	TimeRange string `json:"time_range,omitempty" enum:"any,day,week,month,year" default:"any" help:"How recent results must be"`
	Limit     int    `json:"limit,omitempty" alias:"count,max_results" min:"1" max:"100" help:"Most results to return"`
	Offset    int    `json:"offset,omitempty" min:"0" max:"1000" help:"Results to skip"`
	Passages  bool   `json:"passages,omitempty" help:"Also read the best pages, and return their parts that fit the query"`
}

type searchResult struct {
	Answers    []string  `json:"answers,omitempty"`
	Result     string    `json:"result"`
	Passages   []excerpt `json:"passages,omitempty"`
	Service    string    `json:"service"`
	Count      int       `json:"count"`
	Truncated  bool      `json:"truncated"`
	NextOffset int       `json:"next_offset,omitempty"`
	Note       string    `json:"note,omitempty"`
}

// A searchTool asks the services, and reads the pages that they find.
type searchTool struct {
	services services
	reader   *reader // nil if the settings leave fetch out
	room     int
}

func (s *searchTool) tool(limit int) tool.Tool {
	t := tool.New(tool.Spec{
		Name:        "search",
		Description: "Search the web. Returns titles, snippets and URLs.",
		Effect:      tool.Reads,
		OpenWorld:   true,
		Untrusted:   true,
		Overlaps:    []tool.Overlap{tool.LikeWhen("fetch", func(args searchArgs) bool { return args.Passages })},
	}, s.search)
	t.Input.Property("limit").Default = strconv.Itoa(min(limit, maxLimit))
	return t
}

func (s *searchTool) search(ctx context.Context, args searchArgs) (searchResult, error) {
	q := query{text: collapse(args.Query), period: args.TimeRange}
	if q.text == "" {
		return searchResult{}, errors.New(`"query" must not be blank`)
	}
	if n := utf8.RuneCountInString(q.text); n > maxQueryLength {
		return searchResult{}, fmt.Errorf(`"query" has %d characters and the limit is %d; use a few keywords`, n, maxQueryLength)
	}
	var err error
	q.region, err = parseRegion(args.Region)
	if err != nil {
		return searchResult{}, err
	}
	found, err := s.services.ask(ctx, q, args.Offset, args.Limit)
	if err != nil && len(found.hits) <= args.Offset {
		return searchResult{}, err
	}
	if !args.Passages {
		return render(found, args, s.room), err
	}
	result := render(found, args, clip.Half.Of(s.room))
	shown := found.hits[min(args.Offset, len(found.hits)):][:result.Count]
	var notes note.List
	notes.Add(result.Note)
	if s.reader == nil {
		notes.Add("There are no passages, since MCP_TOOLS does not allow pages to be fetched.")
	} else {
		result.Passages = s.reader.excerpts(ctx, shown, q.text, s.room-tool.Size(result), &notes)
	}
	result.Note = notes.String()
	return result, cmp.Or(err, ctx.Err())
}

func render(found answer, args searchArgs, room int) (result searchResult) {
	result.Service = found.service
	notes := append(slices.Clone(found.skipped), found.note)
	room -= tool.Size(notes)
	if args.Offset == 0 {
		result.Answers = tool.Fit(found.answers, clip.Aside.Of(room))
		if left := len(found.answers) - len(result.Answers); left > 0 {
			notes = append(notes, fmt.Sprintf("%d more answers did not fit the output limit.", left))
		}
	}
	hits := found.hits
	var blocks []string
	for _, h := range hits[min(args.Offset, len(hits)):min(args.Offset+args.Limit, len(hits))] {
		blocks = append(blocks, fmt.Sprintf("Title: %s\nDescription: %s\nURL: %s\n\n", h.title, h.snippet, h.url))
	}
	blocks = tool.Fit(blocks, room-tool.Size(result.Answers)-clip.Size(found.failed))
	result.Result = strings.Join(blocks, "")
	result.Count = len(blocks)
	switch next := args.Offset + len(blocks); {
	case len(hits) == 0 && len(result.Answers) > 0:
		result.Result = "No pages, only answers."
	case len(hits) == 0:
		result.Result = "No results."
		notes = append(notes, "Try fewer or other words, or no region and time_range.")
	case len(blocks) == 0:
		result.Result = "No more results."
		notes = append(notes, fmt.Sprintf("The search has %d.", len(hits)))
	case found.more || next < len(hits):
		result.Truncated = true
		result.NextOffset = next
	}
	if found.capped && !result.Truncated {
		notes = append(notes, fmt.Sprintf("Only %d pages of results are read; narrow the query to reach others.", maxPages))
	}
	if found.failed != "" {
		notes = append(notes, "These engines failed, so results may be missing: "+found.failed+".")
	}
	result.Note = note.Join(notes...)
	return result
}
