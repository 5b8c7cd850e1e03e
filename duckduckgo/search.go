package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/mcp/tool"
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
	Result     string `json:"result"`
	Count      int    `json:"count"`
	Truncated  bool   `json:"truncated"`
	NextOffset int    `json:"next_offset,omitempty"`
	Note       string `json:"note,omitempty"`
}

func (s *searcher) tool(limit int) tool.Tool {
	t := tool.New(tool.Spec{
		Name:        "search",
		Description: "Search the web. Returns titles, snippets and URLs.",
		Effect:      tool.Reads,
		OpenWorld:   true,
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
	hits, more, err := s.gather(ctx, q, args.Offset+args.Limit)
	var blocks []string
	for _, h := range hits[min(args.Offset, len(hits)):min(args.Offset+args.Limit, len(hits))] {
		blocks = append(blocks, fmt.Sprintf("Title: %s\nDescription: %s\nURL: %s\n\n", h.title, h.snippet, h.url))
	}
	blocks = tool.Fit(blocks, s.room)
	switch {
	case len(blocks) == 0 && err != nil:
		return searchResult{}, err
	case len(hits) == 0:
		return searchResult{Result: "No results.", Note: "Try fewer or other words, or no region and time_range."}, nil
	case len(blocks) == 0:
		return searchResult{Result: "No more results.", Note: fmt.Sprintf("The search has %d.", len(hits))}, nil
	}
	result := searchResult{Result: strings.Join(blocks, ""), Count: len(blocks)}
	if next := args.Offset + len(blocks); more || next < len(hits) {
		result.Truncated = true
		result.NextOffset = next
	}
	return result, err
}

func (s *searcher) check(ctx context.Context) (string, error) {
	hits, _, err := s.gather(ctx, query{text: "wikipedia", period: anyTime}, 1)
	return fmt.Sprintf("%d results for a trial query", len(hits)), err
}
