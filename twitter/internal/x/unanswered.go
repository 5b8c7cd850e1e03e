package x

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"time"

	"github.com/mcps/mcps/internal/mcp/tool"
)

const (
	maxMentionPages = 20
	maxOwnPages     = 32 // X keeps 3,200 posts of a timeline
)

// Unanswered lists the mentions of an account since a time that it has not
// replied to, newest first. Its token is the id of the last mention looked at.
func (c *Client) Unanswered(ctx context.Context, userID string, since time.Time, want Want) (found Page[Tweet], err error) {
	start := since.UTC().Format(time.RFC3339)
	feed := Mentions(userID)
	feed.query.Set("start_time", start)
	if want.Token != "" {
		if !isID(want.Token) {
			return found, errToken
		}
		feed.query.Set("until_id", want.Token)
	}
	var answered map[string]bool
	var page Page[Tweet]
	for range maxMentionPages {
		page, err = c.Tweets(ctx, feed, Want{Count: max(want.Count-len(found.Items), feed.least), Room: math.MaxInt, Token: page.Next})
		if err == nil && answered == nil && len(page.Items) > 0 {
			answered, err = c.repliedTo(ctx, userID, start)
		}
		if err != nil {
			return Page[Tweet]{}, err
		}
		found.Warnings = cmp.Or(found.Warnings, page.Warnings)
		for _, mention := range page.Items {
			if !answered[mention.ID] && mention.AuthorID != userID {
				want.Room -= tool.Size(mention) + 1
				if len(found.Items) == want.Count || want.Room < 0 && len(found.Items) > 0 {
					return found, nil
				}
				found.Items = append(found.Items, mention)
			}
			found.Next = mention.ID
		}
		if page.Next == "" {
			found.Next = ""
		}
		if page.Next == "" || len(found.Items) == want.Count {
			break
		}
	}
	return found, nil
}

// repliedTo returns the ids of the posts that an account has replied to since start.
func (c *Client) repliedTo(ctx context.Context, userID, start string) (map[string]bool, error) {
	feed := PostsBy(userID)
	feed.query = url.Values{
		"start_time":   {start},
		"exclude":      {"retweets"},
		"tweet.fields": {"referenced_tweets,created_at,in_reply_to_user_id"},
	}
	ids := map[string]bool{}
	want := Want{Count: MaxPage, Room: math.MaxInt}
	for range maxOwnPages {
		page, err := c.Tweets(ctx, feed, want)
		if err != nil {
			return nil, fmt.Errorf("cannot tell which mentions have replies: %w", err)
		}
		if lackReferences(page.Items) {
			return nil, errors.New("cannot tell which mentions have replies: X left out what the account's posts reply to. " +
				"get_timeline with timeline_type mentions lists them all")
		}
		for _, post := range page.Items {
			ids[post.InReplyTo] = true
		}
		want.Token = page.Next
		if want.Token == "" {
			return ids, nil
		}
	}
	return nil, fmt.Errorf("cannot tell which mentions have replies: the account has over %d posts in that time", maxOwnPages*MaxPage)
}

// lackReferences reports whether X has ignored the request for referenced_tweets. A post that is no reply has none either,
// so the sign is a reply without them, or the lack of created_at, which every post has.
func lackReferences(posts []Tweet) bool {
	if slices.ContainsFunc(posts, func(t Tweet) bool { return t.InReplyTo != "" }) {
		return false
	}
	return slices.ContainsFunc(posts, func(t Tweet) bool { return t.isReply || t.CreatedAt == "" })
}
