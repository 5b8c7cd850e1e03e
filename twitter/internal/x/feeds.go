package x

import (
	"context"
	"net/url"
	"strconv"
	"strings"

	"github.com/mcps/mcps/internal/httpclient"
)

func tweetFeed(path httpclient.Path, least int) Feed {
	return Feed{path: path, least: least, query: url.Values{
		"tweet.fields": {"created_at,author_id,public_metrics,referenced_tweets,attachments,entities,note_tweet"},
		"expansions":   {"author_id,attachments.media_keys"},
		"user.fields":  {"username,name"},
		"media.fields": {"type,url,preview_image_url,variants,alt_text"},
	}}
}

// PostsBy is what an account has posted.
func PostsBy(userID string) Feed { return tweetFeed(httpclient.At("/2/users/{}/tweets", userID), 5) }

// Mentions is the posts that mention an account.
func Mentions(userID string) Feed { return tweetFeed(httpclient.At("/2/users/{}/mentions", userID), 5) }

// List is the posts of a list's members.
func List(listID string) Feed { return tweetFeed(httpclient.At("/2/lists/{}/tweets", listID), 1) }

// Home is the caller's home timeline.
func Home(ownID string) Feed {
	feed := tweetFeed(httpclient.At("/2/users/{}/timelines/reverse_chronological", ownID), 1)
	feed.need = asUser
	return feed
}

// Search is the matching posts of the last seven days, by "recency" or "relevancy".
func Search(query, order string) Feed {
	feed := tweetFeed(httpclient.At("/2/tweets/search/recent"), 10)
	feed.query.Set("query", query)
	feed.query.Set("sort_order", order)
	return feed
}

// Tweets reads a page of a feed.
func (c *Client) Tweets(ctx context.Context, feed Feed, want Want) (Page[Tweet], error) {
	return read(ctx, c, feed, want, c.tweet)
}

// A Trend is a topic that many are posting about.
type Trend struct {
	Name   string `json:"name"`
	Query  string `json:"query"`
	Volume int    `json:"tweet_volume,omitempty"`
}

// Trends lists the trends of a place.
func (c *Client) Trends(ctx context.Context, woeid, count int) (trends []Trend, err error) {
	var data []struct {
		Name   string `json:"trend_name"`
		Tweets int    `json:"tweet_count"`
		Posts  int    `json:"post_count"`
	}
	query := url.Values{"max_trends": {strconv.Itoa(count)}, "trend.fields": {"trend_name,tweet_count"}}
	_, err = c.call(ctx, asApp, httpclient.Request{Path: httpclient.At("/2/trends/by/woeid/{}", strconv.Itoa(woeid)), Query: query}, &data)
	for _, t := range data[:min(count, len(data))] {
		trend := Trend{t.Name, t.Name, max(t.Tweets, t.Posts)}
		if strings.Contains(t.Name, " ") {
			trend.Query = `"` + t.Name + `"`
		}
		trends = append(trends, trend)
	}
	return trends, err
}
