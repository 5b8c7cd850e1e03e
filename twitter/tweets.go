package main

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/twitter/internal/x"
)

func (h handlers) tweetTools() []tool.Tool {
	tools := []tool.Tool{
		tool.New(spec(tool.Reads, "get_tweets", "Get a user's recent tweets. Give username or user_id."), h.getTweets),
		tool.New(spec(tool.Reads, "search_tweets", "Search the tweets of the last 7 days."), h.search),
		tool.New(spec(tool.Reads, "get_timeline", "Get your home timeline, or a user's tweets or mentions (yours by default)."), h.timeline),
		tool.New(spec(tool.Reads, "get_unanswered_mentions",
			"Get the last 24 hours' mentions that you, or the given user, have not replied to."), h.unanswered),
		tool.New(spec(tool.Reads, "get_list_tweets", "Get a list's recent tweets."), h.listTweets),
	}
	for _, t := range tools {
		t.Input.Property("max_results").Default = strconv.Itoa(h.maxTweets)
	}
	return tools
}

type tweetsResult struct {
	Tweets []x.Tweet `json:"tweets"`
	pageResult
}

func (h handlers) read(ctx context.Context, feed x.Feed, args pageArgs) (tweetsResult, error) {
	page, err := h.x.Tweets(ctx, feed, args.want(h.maxTweets, h.room))
	if err != nil {
		return tweetsResult{}, err
	}
	return tweetsResult{page.Items, describePage(page, args, h.maxTweets)}, nil
}

type userPageArgs struct {
	userArgs
	pageArgs
}

func (h handlers) getTweets(ctx context.Context, args userPageArgs) (tweetsResult, error) {
	if strings.TrimSpace(args.UserID+args.Username) == "" {
		return tweetsResult{}, errors.New(`give "username" or "user_id"`)
	}
	return h.timeline(ctx, timelineArgs{"user", args})
}

type timelineArgs struct {
	Type string `json:"timeline_type" alias:"type" enum:"home,user,mentions" help:"Which timeline"`
	userPageArgs
}

func (h handlers) timeline(ctx context.Context, args timelineArgs) (tweetsResult, error) {
	id, err := h.userID(ctx, args.userArgs)
	if err != nil {
		return tweetsResult{}, err
	}
	switch args.Type {
	case "user":
		return h.read(ctx, x.PostsBy(id), args.pageArgs)
	case "mentions":
		return h.read(ctx, x.Mentions(id), args.pageArgs)
	}
	if me, err := h.x.UserID(ctx, x.Who{}); err != nil {
		return tweetsResult{}, err
	} else if me != id {
		return tweetsResult{}, errors.New(`only your own home timeline can be read; leave out "user_id" and "username"`)
	}
	return h.read(ctx, x.Home(id), args.pageArgs)
}

func (h handlers) unanswered(ctx context.Context, args userPageArgs) (tweetsResult, error) {
	id, err := h.userID(ctx, args.userArgs)
	if err != nil {
		return tweetsResult{}, err
	}
	page, err := h.x.Unanswered(ctx, id, time.Now().Add(-24*time.Hour), args.want(h.maxTweets, h.room))
	if err != nil {
		return tweetsResult{}, err
	}
	return tweetsResult{page.Items, describePage(page, args.pageArgs, h.maxTweets)}, nil
}

type searchArgs struct {
	Query string `json:"query" alias:"q" help:"Words, #hashtags and operators such as from:NAME"`
	Order string `json:"sort_order,omitempty" enum:"recency,relevancy,latest,top" default:"recency" help:"latest means recency, and top relevancy"`
	pageArgs
}

func (h handlers) search(ctx context.Context, args searchArgs) (tweetsResult, error) {
	order := "recency"
	if args.Order == "relevancy" || args.Order == "top" {
		order = "relevancy"
	}
	return h.read(ctx, x.Search(args.Query, order), args.pageArgs)
}

type listArgs struct {
	ListID string `json:"list_id" help:"The list's id or URL"`
	pageArgs
}

func (h handlers) listTweets(ctx context.Context, args listArgs) (tweetsResult, error) {
	id, err := x.ParseID("list_id", args.ListID)
	if err != nil {
		return tweetsResult{}, err
	}
	return h.read(ctx, x.List(id), args.pageArgs)
}
