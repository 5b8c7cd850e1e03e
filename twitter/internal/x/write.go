package x

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/mcps/mcps/internal/httpclient"
)

// A Draft is a post to publish.
type Draft struct {
	Text, InReplyTo, Quotes string
	MediaIDs                []string
}

// Post publishes a draft, and returns its id and text. It is never sent twice.
func (c *Client) Post(ctx context.Context, d Draft) (Tweet, error) {
	body := map[string]any{}
	var rules []string
	if d.Text != "" {
		body["text"] = d.Text
	}
	if len(d.MediaIDs) > 0 {
		body["media"] = map[string]any{"media_ids": d.MediaIDs}
	}
	if d.InReplyTo != "" {
		body["reply"] = map[string]any{"in_reply_to_tweet_id": d.InReplyTo}
		rules = append(rules, "On a self-serve plan, X accepts a reply only if the author mentioned or quoted you")
	}
	if d.Quotes != "" {
		body["quote_tweet_id"] = d.Quotes
		rules = append(rules, "Quoting needs an Enterprise plan")
	}
	if strings.Contains(d.Text, "@") || strings.Count(d.Text, "$") > 1 {
		rules = append(rules, "Self-serve plans restrict @mentions and allow one $cashtag")
	}
	if n := Length(d.Text); n > MaxShortLength {
		rules = append(rules, fmt.Sprintf("The text counts as %d characters, and over %d needs X Premium", n, MaxShortLength))
	}
	var posted wireTweet
	request := httpclient.Request{Method: http.MethodPost, Path: httpclient.At("/2/tweets"), Body: httpclient.JSONBody(body)}
	if _, err := c.call(ctx, asUser, request, &posted); err != nil {
		return Tweet{}, underPlan(err, strings.Join(rules, ". "))
	}
	if posted.ID == "" {
		return Tweet{}, errors.New("the reply from X has no id. The post may still have been published, so check before you repeat it")
	}
	return c.tweet(posted, includes{}), nil
}

// A Relation is something that the caller can turn on or off towards a post or an account.
type Relation struct{ path, field, state, rule string }

// Like is the relation to a post that the caller likes.
func Like() Relation {
	return Relation{"likes", "tweet_id", "liked", "Liking is not part of X's self-serve plans; it needs Enterprise"}
}

// Retweet is the relation to a post that the caller has reposted.
func Retweet() Relation { return Relation{"retweets", "tweet_id", "retweeted", ""} }

// Follow is the relation to an account that the caller follows.
func Follow() Relation {
	return Relation{"following", "target_user_id", "following", "Following is not part of X's self-serve plans; it needs Enterprise"}
}

// Set turns a relation on or off. pending means that the account has yet to approve a follower.
func (c *Client) Set(ctx context.Context, r Relation, id string, on bool) (pending bool, err error) {
	me, err := c.UserID(ctx, Who{})
	if err != nil {
		return false, err
	}
	request := httpclient.Request{Method: http.MethodDelete, Path: httpclient.At("/2/users/{}/{}/{}", me, r.path, id)}
	if on {
		request = httpclient.Request{
			Method: http.MethodPost,
			Path:   httpclient.At("/2/users/{}/{}", me, r.path),
			Body:   httpclient.JSONBody(map[string]string{r.field: id}),
		}
	}
	var data map[string]any
	if _, err := c.call(ctx, asUser, request, &data); err != nil {
		return false, underPlan(err, r.rule)
	}
	pending = on && data["pending_follow"] == true
	if !pending && data[r.state] != on {
		return false, fmt.Errorf("the change was not confirmed: X answered %s=%v", r.state, data[r.state])
	}
	return pending, nil
}
