package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestSoak(t *testing.T) {
	servetest.Soak(t, server(), servetest.Samples{
		Likely: servetest.Values{"url": {"o/r#1", "o/r#2", "o/r#6"}, "owner": {"o"}, "repo": {"r"}, "number": {1, 2}},
	}, env(newFake(t).URL)...)
}
