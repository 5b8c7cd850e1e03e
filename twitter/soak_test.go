package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestSoak(t *testing.T) {
	servetest.Soak(t, server(), servetest.Samples{
		Likely: servetest.Values{"username": {"ann"}, "text": {"hi"}, "tweet_id": {"5"}, "tweets": {[]string{"one", "two"}}},
		Only:   servetest.Values{"image_url": {nil, "", "file:///"}},
	}, signedEnv(newFake(t).URL)...)
}
