package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestSoak(t *testing.T) {
	servetest.Soak(t, server(), servetest.Samples{
		Likely: servetest.Values{"city": {"Paris", "Paris, TX"}},
	}, env(newFake(t).URL)...)
}
