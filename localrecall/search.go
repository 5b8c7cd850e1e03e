package main

import (
	"context"
	"errors"
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/localrecall/internal/recall"
)

type searchArgs struct {
	collectionArg
	Query      string `json:"query" help:"What to look for"`
	MaxResults int    `json:"max_results,omitempty" alias:"limit" default:"5" min:"1" max:"1000" help:"Most passages to find"`
	Offset     int    `json:"offset,omitempty" min:"0" help:"Passages to skip, of those found"`
}

type searchResult struct {
	Collection string       `json:"collection"`
	Query      string       `json:"query"`
	MaxResults int          `json:"max_results"`
	Results    []recall.Hit `json:"results"`
	tool.Page
	Note string `json:"note,omitempty"`
}

func (k *knowledge) search(ctx context.Context, in searchArgs) (searchResult, error) {
	collection, err := k.collection(in.Collection)
	if err != nil {
		return searchResult{}, err
	}
	if strings.TrimSpace(in.Query) == "" {
		return searchResult{}, errors.New("query must not be blank; list_files shows what a collection holds")
	}
	hits, err := k.recall.Search(ctx, collection, in.Query, in.MaxResults)
	if err != nil {
		return searchResult{}, k.explain(ctx, collection, err)
	}
	result := searchResult{Collection: collection, Query: in.Query, MaxResults: in.MaxResults}
	result.Results, result.Page = tool.Paginate(hits, tool.PageArgs{Offset: in.Offset}, k.room-clip.Size(in.Query))
	if len(hits) == 0 {
		result.Note = "Nothing was found. The collection may have no searchable file yet."
	}
	return result, nil
}
