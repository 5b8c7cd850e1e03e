package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestSoak(t *testing.T) {
	servetest.Soak(t, server(), servetest.Samples{
		Likely: servetest.Values{"query": {"pi"}, "item_id": {id(comedy)}, "series_id": {id(harbor)}},
	}, append(env(newFake(t).URL), "JELLYFIN_USERNAME=ana")...)
}
