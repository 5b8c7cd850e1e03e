package main

import (
	"encoding/base64"
	"net/http"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
)

const png, gif = "\x89PNG\r\n\x1a\n", "GIF89a"

func encoded(magic string, padding int) string {
	return base64.StdEncoding.EncodeToString(append([]byte(magic), make([]byte, padding)...))
}

func TestPost(t *testing.T) {
	c, fake := start(t)
	servetest.Contains(t, c.OK("post_tweet", object{
		"text":                 "hi",
		"media_ids":            "70",
		"in_reply_to_tweet_id": "https://x.com/ann/status/5",
	}), `"tweet_id":"9001","text":"hi"`)
	servetest.Equal(t, fake.Requests("POST")[0].Body, `{"media":{"media_ids":["70"]},"reply":{"in_reply_to_tweet_id":"5"},"text":"hi"}`)
	c.OK("post_tweet", object{"text": "", "media_ids": []string{"70"}})
	c.Fail("post_tweet", object{"text": " "}, "must not be empty")
	c.Fail("post_tweet", object{"text": "hi"}, "already been posted")
	c.Fail("post_tweet", object{"text": "q", "quote_tweet_id": "5"}, "Enterprise")
	c.Fail("post_tweet", object{"text": "r", "in_reply_to_tweet_id": "666"}, "mentioned or quoted you")
	c.Fail("post_tweet", object{"text": strings.Repeat("日", 141)}, "282 characters", "Premium")
}

func TestAWriteIsNeverRetried(t *testing.T) {
	for _, handler := range []http.HandlerFunc{
		webtest.HangUp, webtest.Reply(http.StatusBadGateway, ""), webtest.Reply(http.StatusCreated, "{}"),
	} {
		c, fake := start(t)
		fake.Override("POST", handler)
		fake.Override("DELETE", handler)
		c.Fail("like_tweet", object{"tweet_id": "5", "like": false}, "may still have been", `"success":false`)
		c.Fail("post_tweet", object{"text": "hi"}, "may still have been")
		servetest.Equal(t, len(fake.Requests("POST"))+len(fake.Requests("DELETE")), 2)
	}
}

func TestAThreadIsCheckedFirst(t *testing.T) {
	c, fake := start(t)
	for last, want := range map[string]string{" ": "empty", "one": "repeats tweet 1", strings.Repeat("a", 281): "long_posts"} {
		c.Fail("create_thread", object{"tweets": []string{"one", "two", last}}, "nothing was published", "tweet 3", want)
	}
	servetest.Equal(t, len(fake.Requests("")), 0)
}

func TestABrokenThreadCanBeResumed(t *testing.T) {
	c, fake := start(t)
	c.Fail("create_thread", object{
		"tweets":     []string{"one", "two", strings.Repeat("a", 281), "four"},
		"long_posts": true,
		"media_ids":  []string{"70"},
	},
		`"tweet_ids":["9001","9002"]`, "tweet 3 of 4 failed")
	servetest.Contains(t, c.OK("create_thread", object{
		"tweets":               []string{"three"},
		"in_reply_to_tweet_id": "9002",
	}), `"tweet_ids":["9003"],"count":1`)
	sent := fake.Requests("POST")
	servetest.Equal(t, []string{sent[1].Body, sent[3].Body},
		[]string{`{"reply":{"in_reply_to_tweet_id":"9001"},"text":"two"}`, `{"reply":{"in_reply_to_tweet_id":"9002"},"text":"three"}`})
}

func TestRelations(t *testing.T) {
	c, fake := start(t)
	servetest.Contains(t, c.OK("like_tweet", object{"tweet_id": 5, "like": false}), `"success":true`, "Unliked")
	servetest.Contains(t, c.OK("retweet", object{"tweet_id": 5, "retweet": false}), "Undid")
	servetest.Contains(t, c.OK("follow_user", object{"target_user_id": "@ann", "follow": false}), "Unfollowed user 2")
	servetest.Contains(t, c.OK("follow_user", object{"target_user_id": "3", "follow": true}), `"pending":true`)
	c.Fail("retweet", object{"tweet_id": "3", "retweet": true}, "not confirmed", `"success":false`)
	c.Fail("like_tweet", object{"tweet_id": "5/../6", "like": false}, "tweet_id")
	fake.Override("POST", webtest.Reply(http.StatusForbidden, `{"title":"Forbidden"}`))
	c.Fail("like_tweet", object{"tweet_id": "5", "like": true}, "self-serve")
	c.Fail("follow_user", object{"target_user_id": "2", "follow": true}, "self-serve")
}

func TestUploadChecksTypeAndSize(t *testing.T) {
	c, fake := start(t)
	for image, want := range map[string]string{
		encoded("<svg>", 0): "JPEG, PNG, GIF or WebP",
		encoded(png, 5<<20): "5 MiB",
		"not base64!":       "not base64",
		"":                  "give one of",
	} {
		c.Fail("upload_media", object{"image_base64": image}, want)
	}
	servetest.Equal(t, len(fake.Requests("")), 0)
	servetest.Equal(t, c.OK("upload_media", object{"image_base64": "data:image/jpeg;base64," + encoded(gif, 10)}), `{"media_id":"70"}`)
}

func TestALargeGIFGoesInChunks(t *testing.T) {
	c, fake := start(t, "TWITTER_ALLOW_PRIVATE_URLS=true")
	site := webtest.Serve(t, webtest.Reply(http.StatusOK, gif+strings.Repeat("\x00", 6<<20)))
	servetest.Equal(t, c.OK("upload_media", object{"image_url": site.URL}), `{"media_id":"71"}`)
	servetest.Equal(t, []int{len(fake.Requests("/append")), len(fake.Requests("GET /2/media"))}, []int{2, 1})
	servetest.Equal(t, site.Requests("")[0].Header.Get("Authorization"), "")
	fake.Override("/finalize", webtest.Reply(http.StatusOK,
		`{"data":{"id":"71","processing_info":{"state":"failed","error":{"message":"Too many frames"}}}}`))
	c.Fail("upload_media", object{"image_url": site.URL}, "Too many frames")
	site.Override("", http.NotFound)
	c.Fail("upload_media", object{"image_url": site.URL}, "image_url: not found")
	site.Override("", webtest.Flood)
	c.Fail("upload_media", object{"image_url": site.URL}, "too large")
}

func TestImageURLPassesTheGuard(t *testing.T) {
	c, fake := start(t)
	c.Fail("upload_media", object{"image_url": fake.URL}, "TWITTER_ALLOW_PRIVATE_URLS")
	servetest.Equal(t, len(fake.Requests("")), 0)
}
