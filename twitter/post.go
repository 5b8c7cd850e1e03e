package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/twitter/internal/x"
)

func (h handlers) postTools() []tool.Tool {
	return []tool.Tool{
		tool.New(spec(tool.Adds, "post_tweet", "Publish a tweet, a reply or a quote."), h.post),
		tool.New(spec(tool.Adds, "create_thread", "Publish tweets as a thread, each replying to the one before."), h.thread),
	}
}

// draftArgs are those of a tweet, or of the first in a thread.
type draftArgs struct {
	MediaIDs  []string `json:"media_ids,omitempty" max:"4" help:"Ids from upload_media"`
	InReplyTo string   `json:"in_reply_to_tweet_id,omitempty" help:"The tweet to reply to"`
}

func (a draftArgs) draft() (d x.Draft, err error) {
	for _, text := range a.MediaIDs {
		id, err := x.ParseID("media_ids", text)
		if err != nil {
			return d, err
		}
		d.MediaIDs = append(d.MediaIDs, id)
	}
	if a.InReplyTo != "" {
		d.InReplyTo, err = x.ParseID("in_reply_to_tweet_id", a.InReplyTo)
	}
	return d, err
}

type postArgs struct {
	Text string `json:"text" is:"literal" help:"Up to 280 characters, or more with X Premium; may be empty with media"`
	draftArgs
	Quotes string `json:"quote_tweet_id,omitempty" help:"The tweet to quote"`
}

type postResult struct {
	TweetID string `json:"tweet_id"`
	Text    string `json:"text"`
	URL     string `json:"url"`
}

func linkTo(id string) string { return "https://x.com/i/status/" + id }

func (h handlers) post(ctx context.Context, args postArgs) (postResult, error) {
	draft, err := args.draft()
	if err == nil && args.Quotes != "" {
		draft.Quotes, err = x.ParseID("quote_tweet_id", args.Quotes)
	}
	if err != nil {
		return postResult{}, err
	}
	draft.Text = args.Text
	if strings.TrimSpace(draft.Text) == "" && len(draft.MediaIDs) == 0 {
		return postResult{}, errors.New(`"text" must not be empty unless there are "media_ids"`)
	}
	if n := x.Length(draft.Text); n > x.MaxLongLength {
		return postResult{}, fmt.Errorf(`"text" counts as %d characters, and no post may pass %d`, n, x.MaxLongLength)
	}
	posted, err := h.x.Post(ctx, draft)
	if err != nil {
		return postResult{}, err
	}
	return postResult{posted.ID, posted.Text, linkTo(posted.ID)}, nil
}

type threadArgs struct {
	Tweets []string `json:"tweets" max:"100" help:"The texts, in order"`
	draftArgs
	LongPosts bool `json:"long_posts,omitempty" help:"Allow texts over 280 characters, which need X Premium"`
}

type threadResult struct {
	TweetIDs []string `json:"tweet_ids"`
	Count    int      `json:"count"`
	URL      string   `json:"url,omitempty"`
}

// check finds what X would refuse only when the thread was half published.
func (a threadArgs) check() error {
	seen := map[string]int{}
	for i, text := range a.Tweets {
		text = strings.TrimSpace(text)
		switch n := x.Length(text); {
		case text == "":
			return fmt.Errorf("tweet %d is empty", i+1)
		case n > x.MaxLongLength:
			return fmt.Errorf("tweet %d counts as %d characters, and no post may pass %d", i+1, n, x.MaxLongLength)
		case n > x.MaxShortLength && !a.LongPosts:
			return fmt.Errorf(`tweet %d counts as %d characters; shorten it to %d or, with X Premium, set "long_posts"`, i+1, n, x.MaxShortLength)
		case seen[text] > 0:
			return fmt.Errorf("tweet %d repeats tweet %d, and X refuses duplicates", i+1, seen[text])
		}
		seen[text] = i + 1
	}
	return nil
}

func (h handlers) thread(ctx context.Context, args threadArgs) (result threadResult, err error) {
	draft, err := args.draft()
	if err == nil {
		err = args.check()
	}
	if err != nil {
		return result, fmt.Errorf("nothing was published: %w", err)
	}
	for i, text := range args.Tweets {
		draft.Text = text
		posted, err := h.x.Post(ctx, draft)
		if err != nil && i == 0 {
			return result, fmt.Errorf("tweet 1 failed, and the others were not sent: %w", err)
		}
		if err != nil {
			// A call that was cancelled gets no answer, so the log has the ids too.
			h.log.Warn("a thread was left unfinished", "published", result.TweetIDs)
			return result, fmt.Errorf(`tweet %d of %d failed: %w. Those in tweet_ids are published; `+
				`to go on, send only the rest, with "in_reply_to_tweet_id" %s`,
				i+1, len(args.Tweets), err, draft.InReplyTo)
		}
		result.TweetIDs = append(result.TweetIDs, posted.ID)
		result.Count = i + 1
		result.URL = linkTo(result.TweetIDs[0])
		draft = x.Draft{InReplyTo: posted.ID}
		tool.Progress(ctx, float64(i+1), float64(len(args.Tweets)), "published "+posted.ID)
	}
	return result, nil
}
