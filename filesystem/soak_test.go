package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestSoak(t *testing.T) {
	servetest.Soak(t, server(), servetest.Samples{
		Likely: servetest.Values{
			"path": {".", "a", "b", "a/b.txt"}, "content": {"a\nb\n", "a\r\n"},
			"old": {"a"}, "new": {"b\n"}, "pat": {"a", "**"}, "source": {"a", "b"},
		},
	}, "FILESYSTEM_ROOTS=.")
}
