package main

import (
	"net/http"
	"strconv"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
	"github.com/mcps/mcps/twitter/internal/x"
)

func TestTweetsAreWholeInEitherVocabulary(t *testing.T) {
	c, _ := start(t)
	got := servetest.Get[tweetsResult](c, "get_tweets", object{"username": "@ann", "max_results": 2})
	for i, id := range []string{"1230", "1229"} {
		servetest.Equal(t, got.Tweets[i], x.Tweet{
			ID: id, Text: "whole & long https://example.org", AuthorID: "2", AuthorUsername: "ann", AuthorName: "Name",
			Metrics: x.Metrics{"retweet_count": 3}, MediaURLs: []string{"https://m/photo", "https://m/best"},
		})
	}
	servetest.Contains(t, c.OK("get_user_relationships", object{"type": "following"}), `"tweet_count":7`, `"count":50`)
	servetest.Contains(t, c.OK("get_trends", object{"woeid": 1}), `{"name":"#Go","query":"#Go","tweet_volume":120}`, `"query":"\"Big Duck\""`)
}

func TestNoMoreIsFetchedThanAsked(t *testing.T) {
	c, fake := start(t, "TWITTER_MAX_TWEETS=20")
	for _, tc := range [][3]int{{1, 5, 1}, {7, 7, 7}, {0, 20, 20}, {500, 20, 20}} {
		got := servetest.Get[tweetsResult](c, "get_tweets", object{"username": "Ann", "max_results": tc[0]})
		requests := fake.Requests("/tweets")
		servetest.Equal(t, []any{requests[len(requests)-1].Query.Get("max_results"), got.Count}, []any{strconv.Itoa(tc[1]), tc[2]})
	}
	c.OK("get_timeline", object{"timeline_type": "home"})
	c.OK("get_timeline", object{"timeline_type": "mentions"})
	servetest.Equal(t, []int{len(fake.Requests("/by/username")), len(fake.Requests("/users/me"))}, []int{1, 1})
}

// readAll follows next_token to the end, and returns the ids.
func readAll(c *servetest.Client, name string, args object) (ids []string) {
	for {
		page := servetest.Get[tweetsResult](c, name, args)
		for _, tweet := range page.Tweets {
			ids = append(ids, tweet.ID)
		}
		args["pagination_token"] = page.NextToken
		if !page.Truncated {
			return ids
		}
	}
}

func everyNth(n int) (ids []string) {
	for id := 1230; id > 1000; id -= n {
		ids = append(ids, strconv.Itoa(id))
	}
	return ids
}

func TestPagingSkipsAndRepeatsNothing(t *testing.T) {
	c, _ := start(t, "MCP_MAX_OUTPUT=4000")
	for _, size := range []int{3, 50} {
		servetest.Equal(t, readAll(c, "search_tweets", object{"query": "x", "sort_order": "top", "max_results": size}), everyNth(1))
		servetest.Equal(t, readAll(c, "get_unanswered_mentions", object{"max_results": size}), everyNth(10))
	}
	c.Fail("search_tweets", object{"query": "x", "pagination_token": "a~b"}, "pagination_token")
}

func TestUnansweredNeedsTheReplies(t *testing.T) {
	c, fake := start(t)
	fake.Override("/1/tweets", webtest.Reply(http.StatusForbidden, "{}"))
	c.Fail("get_unanswered_mentions", object{}, "cannot tell which mentions have replies")
	servetest.Contains(t, c.OK("get_unanswered_mentions", object{"user_id": "4"}), `"tweets":[]`)
	servetest.Equal(t, len(fake.Requests("/4/tweets")), 0)
}

func TestUnansweredSaysWhenXLeavesOutTheReferences(t *testing.T) {
	c, fake := start(t)
	ownPost := func(fields string) {
		fake.Override("/1/tweets", webtest.Reply(http.StatusOK, `{"data":[{"id":"9","text":"Thanks"`+fields+`}],"meta":{}}`))
	}
	for _, fields := range []string{"", `,"created_at":"2026-01-01T00:00:00Z","in_reply_to_user_id":"2"`} {
		ownPost(fields)
		c.Fail("get_unanswered_mentions", object{}, "cannot tell which mentions have replies", "get_timeline")
	}
	ownPost(`,"created_at":"2026-01-01T00:00:00Z"`) // it is no reply
	servetest.Lacks(t, c.OK("get_unanswered_mentions", object{}), `"tweets":[]`)
}

func TestEmptyUnknownAndProtectedDiffer(t *testing.T) {
	c, fake := start(t)
	servetest.Equal(t, c.OK("get_tweets", object{"user_id": "4"}), `{"tweets":[],"count":0,"truncated":false}`)
	c.Fail("get_tweets", object{"user_id": "3"}, "not authorized", "protected")
	c.Fail("get_tweets", object{"username": "nobody"}, "not found", "Could not find user")
	c.Fail("get_tweets", object{"username": "../me"}, "username")
	c.Fail("get_tweets", object{}, `"username" or "user_id"`)
	c.Fail("get_timeline", object{"timeline_type": "home", "user_id": "2"}, "your own")
	c.Fail("get_user_relationships", object{"user_id": "2", "type": "friends"}, "followers, following")
	fake.Override("/lists", webtest.Reply(http.StatusOK, `{"data":[{"id":"1","text":"t"}],"errors":[{"detail":"An author is suspended"}]}`))
	servetest.Contains(t, c.OK("get_list_tweets", object{"list_id": "8"}), `"count":1`, "An author is suspended")
	fake.Override("/lists", webtest.Reply(http.StatusOK, `{}`))
	c.Fail("get_list_tweets", object{"list_id": "8"}, "has no data")
}
