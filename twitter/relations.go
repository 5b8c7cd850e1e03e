package main

import (
	"context"
	"errors"
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/twitter/internal/x"
)

func (h handlers) relationTools() []tool.Tool {
	tools := []tool.Tool{
		tool.New(spec(tool.Changes, "like_tweet", "Like or unlike a tweet."), h.like),
		tool.New(spec(tool.Changes, "retweet", "Retweet a tweet, or undo that."), h.retweet),
		tool.New(spec(tool.Changes, "follow_user", "Follow or unfollow a user."), h.follow),
	}
	for i := range tools {
		tools[i].Idempotent = true
	}
	return tools
}

type relationResult struct {
	Success bool   `json:"success"`
	Message string `json:"message"`
	Pending bool   `json:"pending,omitempty"`
}

type likeArgs struct {
	TweetID string `json:"tweet_id" help:"The tweet's id or URL"`
	Like    bool   `json:"like" help:"true to like, false to unlike"`
}

func (h handlers) like(ctx context.Context, args likeArgs) (relationResult, error) {
	id, err := x.ParseID("tweet_id", args.TweetID)
	if err != nil {
		return relationResult{}, err
	}
	return h.set(ctx, x.Like(), id, args.Like, "Liked tweet ", "Unliked tweet ")
}

type retweetArgs struct {
	TweetID string `json:"tweet_id" help:"The original tweet's id or URL"`
	Retweet bool   `json:"retweet" help:"true to retweet, false to undo"`
}

func (h handlers) retweet(ctx context.Context, args retweetArgs) (relationResult, error) {
	id, err := x.ParseID("tweet_id", args.TweetID)
	if err != nil {
		return relationResult{}, err
	}
	return h.set(ctx, x.Retweet(), id, args.Retweet, "Retweeted tweet ", "Undid the retweet of ")
}

type followArgs struct {
	Target string `json:"target_user_id" alias:"user_id,username" help:"The user's id or @name"`
	Follow bool   `json:"follow" help:"true to follow, false to unfollow"`
}

func (h handlers) follow(ctx context.Context, args followArgs) (relationResult, error) {
	if strings.TrimSpace(args.Target) == "" {
		return relationResult{}, errors.New(`"target_user_id" must not be blank`)
	}
	id, err := h.userID(ctx, userArgs{UserID: args.Target})
	if err != nil {
		return relationResult{}, err
	}
	return h.set(ctx, x.Follow(), id, args.Follow, "Followed user ", "Unfollowed user ")
}

func (h handlers) set(ctx context.Context, relation x.Relation, id string, on bool, done, undone string) (relationResult, error) {
	switch pending, err := h.x.Set(ctx, relation, id, on); {
	case err != nil:
		return relationResult{}, err
	case pending:
		return relationResult{true, "Asked to follow user " + id + ", who has yet to approve it", true}, nil
	case on:
		return relationResult{Success: true, Message: done + id}, nil
	default:
		return relationResult{Success: true, Message: undone + id}, nil
	}
}
