package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestSoak(t *testing.T) {
	fake := newFake(t)
	servetest.Soak(t, server(), servetest.Samples{
		Likely: servetest.Values{"query": {"go"}},
		Only:   servetest.Values{"url": {fake.URL, fake.URL + "/missing", "", "file:///", 7}},
	}, append(env(fake.URL), "FETCH_ALLOW_PRIVATE_URLS=true")...)
}
