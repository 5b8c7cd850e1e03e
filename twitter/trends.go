package main

import (
	"context"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/twitter/internal/x"
)

type trendsArgs struct {
	WOEID      int `json:"woeid,omitempty" default:"1" min:"1" help:"The place: 1 is the world, 23424977 the US"`
	MaxResults int `json:"max_results,omitempty" alias:"limit,count" default:"20" min:"1" max:"50" help:"Most to return"`
}

type trendsResult struct {
	Trends []x.Trend `json:"trends"`
	Count  int       `json:"count"`
}

func (h handlers) trendsTool() tool.Tool {
	return tool.New(spec(tool.Reads, "get_trends", "Get the trending topics of a place."), h.trends)
}

func (h handlers) trends(ctx context.Context, args trendsArgs) (trendsResult, error) {
	trends, err := h.x.Trends(ctx, args.WOEID, args.MaxResults)
	return trendsResult{trends, len(trends)}, err
}
