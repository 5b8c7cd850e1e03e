package main

import (
	"context"
	"errors"
	"fmt"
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
}

type searchResult struct {
	Answers    []string `json:"answers,omitempty"`
	Result     string   `json:"result"`
	Count      int      `json:"count"`
	Truncated  bool     `json:"truncated"`
	NextOffset int      `json:"next_offset,omitempty"`
	Note       string   `json:"note,omitempty"`
}

func (s *searcher) tool(limit int) tool.Tool {
	t := tool.New(tool.Spec{
		Name:        "search",
		Description: "Search the web. Returns titles, snippets and URLs.",
		Effect:      tool.Reads,
		OpenWorld:   true,
		Untrusted:   true,
	}, s.search)
	t.Input.Property("limit").Default = strconv.Itoa(min(limit, maxLimit))
	return t
}

func (s *searcher) search(ctx context.Context, args searchArgs) (searchResult, error) {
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
	found, err := s.gather(ctx, q, args.Offset+args.Limit)
	if err != nil && len(found.hits) <= args.Offset {
		return searchResult{}, err
	}
	return s.render(found, args), err
}

func (s *searcher) render(found findings, args searchArgs) (result searchResult) {
	var notes []string
	if args.Offset == 0 {
		result.Answers = tool.Fit(found.answers, clip.Aside.Of(s.room))
		if left := len(found.answers) - len(result.Answers); left > 0 {
			notes = append(notes, fmt.Sprintf("%d more answers did not fit the output limit.", left))
		}
	}
	hits := found.hits
	var blocks []string
	for _, h := range hits[min(args.Offset, len(hits)):min(args.Offset+args.Limit, len(hits))] {
		blocks = append(blocks, fmt.Sprintf("Title: %s\nDescription: %s\nURL: %s\n\n", h.title, h.snippet, h.url))
	}
	blocks = tool.Fit(blocks, s.room-tool.Size(result.Answers)-clip.Size(found.failed))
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

func (s *searcher) check(ctx context.Context) (string, error) {
	found, err := s.gather(ctx, query{text: "wikipedia", period: anyTime}, 1)
	summary := fmt.Sprintf("%d results for a trial query", len(found.hits))
	if found.failed != "" {
		summary += "; these engines failed: " + found.failed
	}
	return summary, err
}
